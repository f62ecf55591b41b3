"""The parts of a packing statement, grounded in the cargo: which items, how much, which way."""

import re
from decimal import Decimal

import numpy as np

from stowly.cargo import Units
from stowly.core.arrays import BoolArray
from stowly.core.errors import InputError
from stowly.core.units import FACTORS
from stowly.language.amounts import Amount, read_amount, read_ordinal
from stowly.language.cargo_names import Names
from stowly.language.notation import Phrase, Span, Word
from stowly.language.pallet_words import VEHICLES, is_pallets
from stowly.language.reading import Guess

# The column that each word is about, and whether more or less of it is meant.
_MEASURES = {
    **dict.fromkeys(("heaviest", "heavy", "over"), ("weight", 1)),
    **dict.fromkeys(("lightest", "light", "under"), ("weight", -1)),
    **dict.fromkeys(("largest", "large"), ("volume", 1)),
    **dict.fromkeys(("smallest", "small"), ("volume", -1)),
    **dict.fromkeys(("tallest", "tall", "taller"), ("height", 1)),
    **dict.fromkeys(("longest", "long", "longer"), ("longest edge", 1)),
    "shorter": ("height", -1),
}
_KINDS = {"weight": "weight", "max_load": "weight"} | dict.fromkeys(
    ("length", "width", "height", "longest edge"), "length"
)
_KEYS = {"product": "name", "stop": "stop", "footprint": "base", "size": "size", "shape": "base"}
_TWO_WORDS = re.compile(r" [^\W\d]+ [^\W\d]{3,}")
_OR_MORE = re.compile(r"\w+(?:\+| (?:\w+ )?or (?:more|over|higher)\b)", re.IGNORECASE)
_VEHICLE = re.compile(VEHICLES, re.IGNORECASE)


class Terms:
    """For one program. It keeps track of the items that have been spoken of, which are not "the rest"."""

    def __init__(self, names: Names, statements: list[Phrase], text: str, earlier: BoolArray) -> None:
        self.names, self.cargo, self.units = names, names.cargo, names.cargo.problem.units or Units()
        self.named, self._text, self._earlier = np.zeros_like(earlier), text, earlier
        self._spans = [span for statement in statements for span in statement.spans()]

    def items(self, selection: Phrase, besides: BoolArray | None = None) -> BoolArray:
        """With `besides`, "the rest" is everything but those."""
        spoken_of = besides if besides is not None else self.named if self.named.any() else self._earlier
        chosen, left_out = ([self._term(term, ~spoken_of) for term in selection.every(s)] for s in ("terms", "but"))
        mask = np.any(chosen, 0) & ~np.any(left_out, 0)
        if not mask.any():
            raise InputError("No item is left that fits those words.")
        for part in (*chosen, *left_out):
            self.named |= part & (part != self.names.present).any()
        return mask

    def _term(self, term: Phrase, rest: BoolArray) -> BoolArray:
        name, mask = term["name"], self.names.present
        if isinstance(name, Span) and self.cargo.problem.pallets and is_pallets(name.text):
            if term["grade"] or term["extreme"] or term["limits"]:
                raise InputError("Pallets cannot be chosen by weight or size before they are built. Name their cargo.")
            name = "all"
        mask = self.names.items(name) if isinstance(name, Span) else mask & rest if name == "rest" else mask
        mask = mask & self.names.items(term["also"]) if term["also"] else mask
        for limit in term.every("limits"):
            mask = mask & self._within(limit)
        if not mask.any():
            raise InputError("No item fits those words.")
        if word := term["grade"]:
            if (called := mask & self.names.called(word)).any():
                return called
            values = self._signed(word)
            middle = np.nanmedian(values[mask])
            mask = beyond if (beyond := mask & (values > middle)).any() else mask & (values >= middle)
        if word := term["extreme"]:
            values, count = self._signed(word), self.count(term["how_many"]) if term["how_many"] else 1
            order = np.flatnonzero(mask)[np.argsort(-values[mask])]
            last = min(int(np.searchsorted(np.cumsum(self.cargo.quantity[order]), count)), len(order) - 1)
            mask = mask & (values >= values[order[last]])
        return mask

    def _numbers(self, column: str) -> np.ndarray:
        if column == "longest edge":
            return np.array([float(max(item.size)) for item in self.cargo.items])
        return self.cargo.known_numbers(column)

    def _signed(self, word: str) -> np.ndarray:
        column, sign = _MEASURES[word]
        return sign * self._numbers(self.heaviness if column == "weight" else column)

    @property
    def heaviness(self) -> str:
        """Where nothing has a weight, volume stands for it, as in DiffusionPack."""
        return "volume" if np.isnan(self.cargo.weight).all() else "weight"

    def _within(self, limit: Phrase) -> BoolArray:
        (column, sign), span = _MEASURES[limit["test"]], limit["amount"]
        column = self.names.column(limit["column"]) if limit["column"] else column
        values = sign * self._numbers(column)
        if (amount := self.amount(span)) is None:  # "heavier than the pumps"
            self.named |= (others := self.names.items(span))
            bound = values[others].max()
        else:
            bound = sign * (
                self.measure(span, _KINDS[column]) if column in _KINDS else float(amount.value / amount.factor)
            )
        return values >= bound if limit["inclusive"] else values > bound

    def amount(self, word: Word) -> Amount | None:
        return read_amount(word.text if isinstance(word, Span) else word, short_tons=self.units.weight in ("lb", "oz"))

    def measure(self, span: Span, kind: str) -> float:
        """In the problem's unit. A bare number has the unit of the nearest that has one, or that."""
        amount, unit = self.amount(span), getattr(self.units, kind)
        if amount and amount.kind == "number" and (rest := _TWO_WORDS.match(self._text, span.end)):
            longer = self.amount(span.text + rest[0])  # As in "three loading metres".
            amount = (
                longer if longer and longer.kind == kind and longer.value == amount.value * longer.factor else amount
            )
        if amount is None or amount.kind not in (kind, "number"):
            raise InputError(f'"{span.text}" is not a {kind}.')
        if unit is None:
            if amount.kind == kind:
                raise InputError(
                    f'The problem has no unit of {kind}, so "{span.text}" cannot be converted. Give it units.'
                )
            return float(amount.value)
        factor = Decimal(1)
        if amount.kind == "number" and amount.value:
            nearby = map(self.amount, sorted(self._spans, key=lambda other: abs(other.start - span.start)))
            factors = [other.factor for other in nearby if other and other.kind == kind]
            if not factors and self.units.length == "mm":  # A list's units become mm and kg, whatever it was typed in.
                usual = ("cm", "mm", "in") if kind == "length" else ("kg", "lb")
                raise Guess(f'"{span.text}" needs its unit.', span, [f"{span.text} {one}" for one in usual])
            factor = factors[0] if factors else FACTORS[unit]
        return float(amount.value * factor / FACTORS[unit])

    def length(self, word: Word | None) -> float | None:
        return self.measure(word, "length") if isinstance(word, Span) else None

    def share(self, word: Word) -> float | None:
        amount = self.amount(word)
        return float(amount.value) if amount and amount.kind == "share" else None

    def count(self, word: Word) -> int:
        if isinstance(word, Span) and not word.text.isdigit() and (rank := read_ordinal(word.text)):
            # A third tier may be the last that is allowed, or the first that is not.
            raise Guess(f'"{word.text}" is not a count.', word, [str(rank - 1), str(rank)])
        amount = self.amount(word)
        if amount is None or amount.kind not in ("number", "other") or amount.value % 1 or not amount.value:
            raise InputError(f'"{getattr(word, "text", word)}" is not a count.')
        # Every count is a most, and "never three or more" allows two.
        is_too_many = isinstance(word, Span) and amount.value > 1 and _OR_MORE.match(self._text, word.start)
        return int(amount.value) - bool(is_too_many)

    def column(self, word: Word) -> str:
        return self.names.column(word) if isinstance(word, Span) else _KEYS[word]

    def direction(self, word: str) -> str:
        if word == "back":  # The back of a van is its doors, and that of a box or a store its far end.
            return "door" if any(_VEHICLE.search(one.name) for one in self.cargo.problem.holders) else "front"
        return word.replace("_", " ")
