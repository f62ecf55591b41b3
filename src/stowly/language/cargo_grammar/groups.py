"""From the words of one noun phrase to the group of items that it stands for."""

from dataclasses import dataclass, field

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray
from stowly.language.cargo_grammar.names import Gram, Names
from stowly.language.cargo_grammar.tokens import NOWHERE, Group, Token, Unread, first

MODIFIERS = "ADJECTIVE COMPARATIVE SUPERLATIVE"


def grade_of(token: Token) -> tuple[str, int]:
    """The column and the sign of a word such as "lighter"."""
    return token.value[:-1], 1 if token.value[-1] == "+" else -1


def values_of(names: Names, column: str) -> FloatArray:
    """A box is as long as the longer edge of its base, whichever of the two the list calls its length."""
    if column == "length":
        return np.maximum(names.cargo.numbers("length"), names.cargo.numbers("width"))
    return names.cargo.known_numbers(column)


@dataclass
class Draft:
    """What has been read of one noun phrase."""

    names: Names
    mask: BoolArray
    words: list[Token] = field(default_factory=list)
    grams: list[Gram] = field(default_factory=list)
    epithets: list[Token] = field(default_factory=list)
    by: str | None = None
    pronoun: str | None = None
    tested: bool = False
    count: Token | None = None

    @classmethod
    def of(cls, names: Names) -> "Draft":
        return cls(names, names.present)

    def has(self, wanted: str) -> bool:
        return first(self.words, wanted) is not None

    def narrow(self, mask: BoolArray) -> None:
        self.mask, self.tested = self.mask & mask, True

    def group(self) -> Group:
        mask, grade, specific = self.mask, None, bool(self.grams or self.tested)
        sweeping = any("THING EVERYTHING NOTHING" in word and "UNIT NAME" not in word for word in self.words)
        if self.grams and not sweeping:  # "The wine" is no wine glass, but "the wine stuff" is.
            mask = self.names.narrowed(mask, self.grams, " ".join(word.text for word in self.words if "NAME" in word))
        packaging = first(self.words, "PACKAGING")
        if packaging and not (specific or self.pronoun or self.by or self.has("SUPERLATIVE")):
            raise Unread(f"No item is called {packaging.text!r}.")
        noun = next((word for word in reversed(self.words) if "NAME THING PACKAGING" in word), NOWHERE)
        plural = noun.text.endswith("s")
        for word in (word for word in self.words if MODIFIERS in word):
            mask = self._graded(mask, word)
            picks_one = "SUPERLATIVE" in word and not plural and noun.text not in ("stuff", "cargo", "freight")
            grade = None if specific or picks_one or self.count else grade_of(word)
        broad = not specific and not self.has(MODIFIERS)
        return Group(
            mask,
            broad=broad,
            rest=broad and self.has("REST OTHER") and not self.by,
            pronoun=self.pronoun,
            by=self.by,
            grade=grade,
            comparative=self.has("COMPARATIVE") and grade is not None,
            each=self.has("EACH"),
            plural=plural,
            consignment=any(gram in self.names.consignees for gram in self.grams),
            indefinite=self.has("A") and not plural,
            another=self.has("OTHER") and noun is NOWHERE and not self.has("EVERYTHING NOTHING REST COLUMN"),
        )

    def _graded(self, mask: BoolArray, word: Token) -> BoolArray:
        """The heaviest, the three heaviest, or the heavy ones: those beyond the median of the kinds in question."""
        if mask.sum() == 1:
            return mask
        column, sign = grade_of(word)
        values = np.where(mask, sign * values_of(self.names, column), np.nan)
        if np.isnan(values).all():
            raise Unread(f"These items have no {column}.")
        if "SUPERLATIVE" not in word and (beyond := values > np.nanmedian(values)).any():
            return beyond
        if not self.count:
            return values == np.nanmax(values)
        order = np.argsort(-values, kind="stable")[: mask.sum()]
        reached = np.cumsum(self.names.cargo.quantity[order]) == self.count.value
        return self.names.mask(order[: int(np.argmax(reached)) + 1 if reached.any() else int(self.count.value)])
