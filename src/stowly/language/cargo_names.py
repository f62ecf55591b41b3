"""Which items, column or containers some words stand for: by spelling, and failing that by meaning."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
from rapidfuzz import distance, process

from stowly.core.arrays import BoolArray
from stowly.core.text import fold
from stowly.core.units import LENGTH_WORDS, WEIGHT_WORDS
from stowly.language.amounts import read_amount, read_ordinal
from stowly.language.notation import Span
from stowly.language.parser import shipped_parser
from stowly.language.reading import Guess, spans_of
from stowly.rules.selection import COLUMNS, Catalogue, listed

_WORD = re.compile(r"[^\W\d_]+|\d+")
_ENDINGS = {"ies?$": "y", "(?<=[la])ves?$": "f", "(?<=ni)(ves|fe)$": "f", "(?<=ss|sh|ch)es$": "", "(?<=[xo])es?$": ""}
_ENDINGS["(?<![su])s$"] = ""
_TICKS = ("true", "false", "yes", "no", "y", "n")
_ALIKE, _CONTRASTING = 0.28, 0.15  # Cosines between the meanings of two words.


def _in_digits(word: str) -> str:
    amount = read_amount(word)
    return str(read_ordinal(word) or (amount.value if amount and amount.kind == "number" else word))


@lru_cache(2**16)
def _stem(word: str) -> str:
    """A form that a noun and its plural share."""
    changed = (re.sub(ending, singular, word) for ending, singular in _ENDINGS.items() if len(word) > 2)
    return next((form for form in changed if form != word), word)


def stems(text: str) -> list[str]:
    return [_stem(word) for word in _WORD.findall(fold(text).replace("'s", ""))]


_DATA = tomllib.loads(files(__package__).joinpath("cargo_words.toml").read_text("utf-8"))
_VAGUE, _PACKAGING = set(stems(_DATA["vague"])), {*stems(_DATA["packaging"]), *LENGTH_WORDS, *WEIGHT_WORDS}
_COLOURS = set(_DATA["colours"].split())
_SYNONYMS = {word: group for group in map(stems, _DATA["synonyms"].split(",")) for word in group}
_GROUPS = {word: stems(members) for words, members in _DATA["groups"].items() for word in stems(words)}


def _is_telling(word: str) -> bool:
    return word not in _VAGUE and word not in _PACKAGING and word.isalpha() and len(word) > 1


def _head(name: str) -> str:
    """The noun that says what an item is: "oil" in "olive oil tins 5L (boxed)"."""
    words = stems(re.split(r"(?<=.)(?:[,:(]| - | for | with )", name)[0])
    return next(filter(_is_telling, reversed(words)), "")


def _is_slip(typed: str, meant: str) -> bool:
    """As against another word one letter away: "chains" are not "chairs"."""
    if re.sub(r"(.)\1", r"\1", typed) == re.sub(r"(.)\1", r"\1", meant) or sorted(typed) == sorted(meant):
        return len(typed) > 3
    return typed[0] == meant[0] and len(meant) > 4 and shipped_parser().length(typed) > 3


def _is_short_for(short: str, word: str) -> bool:
    """As "amp" is for "amplifier", "copier" for "photocopier", "genny" for "generator", and "wooden" for "wood"."""
    pet = re.fullmatch(r"(..+?)(.)\2[oy]", short)
    return (
        (len(short) >= 3 and word.startswith(short) and len(word) >= max(len(short) + 3, 7))
        or (len(short) >= 4 and word.endswith(short) and len(word) >= len(short) + 3)
        or (len(word) >= 5 and short.startswith(word) and len(short) >= len(word) + 4)
        or bool(pet and word.startswith(pet[1] + pet[2]))
        or (len(word) >= 3 and short.removeprefix(word) in ("en", "d", "ed", "y", "ic", "al", "ing"))
    )


class Names:
    def __init__(self, cargo: Catalogue) -> None:
        self.cargo, self.present = cargo, cargo.quantity > 0
        self._named: dict[str, set[int]] = defaultdict(set)
        self._labelled: dict[str, set[int]] = defaultdict(set)  # by tags, and by the values in further columns
        self._whole: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for kind in np.flatnonzero(self.present).tolist():
            item = cargo.items[kind]
            values = (str(value) for value in item.attributes.values() if value is not None)
            labels = cargo.marks[kind].union(value for value in values if fold(value) not in _TICKS)
            self._whole[tuple(stems(item.name))].add(kind)
            for index, text in ((self._named, item.name), *((self._labelled, label) for label in labels)):
                for word in _handles(text):
                    index[word].add(kind)
        self._all = set(np.flatnonzero(self.present).tolist())
        self._words = sorted({*self._named, *self._labelled})

    def items(self, span: Span) -> BoolArray:
        """Raises a Guess where the words are only like those of some items."""
        alternatives = re.split(r" (?:or|and|&) |/", span.text)
        found = self._kinds(span.text)
        if not found and len(alternatives) > 1 and all(each := [self._kinds(words) for words in alternatives]):
            found = set().union(*each)
        if found:
            return self._mask(found)
        cause = f'No item is called "{span.text}". The items are {listed(self.cargo.names(self.present))}.'
        raise Guess(cause, span, self._guesses(stems(span.text)))

    def _kinds(self, text: str) -> set[int]:
        words = stems(text)
        alike = self._whole.get(tuple(words), ())
        if exact := {kind for kind in alike if fold(self.cargo.items[kind].name) == fold(text)}:
            return exact | self._labelled.get(" ".join(words), set())
        if found := self._by_column(words):
            return found
        if words[:1] == ["non"] and (others := self._kinds(" ".join(words[1:]))):
            return self._all - others
        said = {word: self._known(word) for word in self._joined(words)}
        return (self._having(said) or self._described(said)) if said else set()

    def mentions(self, text: str) -> list[tuple[Span, list[int]]]:
        """The words of the text that say what some items are, and those items."""
        words = spans_of(_WORD, text)
        return [(word, list(kinds)) for word in words if (kinds := self._heads.get(_stem(fold(word.text))))]

    def called(self, word: str) -> BoolArray:
        return self._mask(self._with(word))

    def column(self, span: Span) -> str:
        if column := self._column(stems(span.text)):
            return column
        cause = f'No column is called "{span.text}". Add it to the list.'
        raise Guess(cause, span, _alike(stems(span.text), list(self.cargo.attributes)))

    def containers(self, span: Span) -> list[str]:
        """Those whose names share most with the words."""
        problem = self.cargo.problem
        said, names = (
            set(stems(span.text)) - {"the"},
            [one.name for one in (*problem.containers, *(problem.pallets or ()))],
        )
        said |= {other for word in said for other in _SYNONYMS.get(word, ())}
        fits = {name: (len(said & set(_handles(name))), fold(name) == fold(span.text)) for name in names}
        if not max(fits.values())[0]:
            raise Guess(f'No container is called "{span.text}".', span, names[:3] if len(names) > 1 else [])
        return [name for name in names if fits[name] == max(fits.values())]

    def _mask(self, kinds: set[int]) -> BoolArray:
        mask = np.zeros_like(self.present)
        mask[list(kinds)] = True
        return mask

    def _with(self, word: str) -> set[int]:
        return self._named.get(word, set()) | self._labelled.get(word, set())

    @cached_property
    def _heads(self) -> dict[str, set[int]]:
        heads = defaultdict(set)
        for kind in np.flatnonzero(self.present).tolist():
            heads[_head(self.cargo.items[kind].name)].add(kind)
        return heads

    def _are(self, noun: str) -> set[int]:
        """The items that are such a thing, as "gin glasses" are not gin. It may be two words, run together."""
        kinds = self._named.get(noun, set())
        return {kind for kind in kinds if noun not in stems(self.cargo.items[kind].name)} | self._heads.get(noun, set())

    def _joined(self, words: list[str]) -> list[str]:
        """The "book case" is the bookcase."""
        for at, (first, second) in enumerate(pairwise(words)):
            if not self._with(first) & self._with(second) and (
                self._with(joined := first + second) or joined in _GROUPS
            ):
                return [*words[:at], joined, *words[at + 2 :]]
        return words

    def _column(self, words: list[str]) -> str | None:
        said = {word for word in words if word not in ("id", "no", "number", "name", "ref", "code", "the")}
        if said & {"stop", "drop"} and not said & set(self.cargo.attributes):
            return "stop"
        columns = [*self.cargo.attributes.values(), *COLUMNS]
        for wanted in (said, {other for word in said for other in _SYNONYMS.get(word, ())}):
            if fitting := [column for column in columns if wanted & set(stems(column))]:
                return max(fitting, key=lambda column: (len(wanted & set(stems(column))), -len(stems(column))))
        return "name" if said & {"product", "sku", "item", "kind", "type", "model", "part"} else None

    def _by_column(self, words: list[str]) -> set[int]:
        """Such as "stop 2", "the last drop" and "lot M07"."""
        for column_word, value in ((words[:1], words[1:]), (words[-1:], words[:-1])) if len(words) > 1 else ():
            column = "stop" if column_word == ["delivery"] else self._column(column_word)
            if column is None or (column != "stop" and column in COLUMNS):
                continue
            values = [[] if one is None else stems(str(one)) for one in self.cargo.values(column)]
            wanted = {_in_digits(word) if column == "stop" else word for word in value} - {
                "st",
                "nd",
                "rd",
                "th",
            }
            if column == "stop" and wanted & {"last", "final"}:
                wanted = {str(max(item.stop or 0 for item in self.cargo.items))}
            if found := {kind for kind, own in enumerate(values) if wanted <= set(own) and own and self.present[kind]}:
                return found
        return set()

    def _known(self, word: str) -> list[str]:
        """The words of the list that this one certainly stands for."""
        if self._with(word) or word in _VAGUE:
            return [word, *(other for other in _SYNONYMS.get(word, ()) if other in self._labelled)]
        if others := [other for other in (*_SYNONYMS.get(word, ()), _in_digits(word)) if self._with(other)]:
            return others
        if members := [member for member in _GROUPS.get(word, ()) if self._are(member)]:
            return members
        near = process.extract(word, self._words, scorer=distance.OSA.distance, score_cutoff=1 + (len(word) > 8))
        tests: list[tuple[Callable[[str, str], bool], list[str]]] = [
            (_is_slip, [one for one, *_ in near]),
            (_is_short_for, self._words),
        ]
        for fits, candidates in tests if word.isalpha() and word not in _PACKAGING else ():
            if (meant := [one for one in candidates if fits(word, one)]) and len(
                {frozenset(self._with(one)) for one in meant}
            ) == 1:
                return meant
        return []

    def _having(self, said: dict[str, list[str]]) -> set[int]:
        """The items that have all the telling words, and as many of the others as leave some."""
        kinds = {word: set().union(*map(self._with, forms)) for word, forms in said.items()}
        needed = [word for word in said if word not in _VAGUE | _PACKAGING or (len(word) == 1 and kinds[word])]
        needed = needed or [word for word in said if word not in _VAGUE]
        found = self._all.intersection(*(kinds[word] for word in needed))
        is_a_label = bool(needed) and all(any(form in self._labelled for form in said[word]) for word in needed)
        for word in said:
            if not (is_a_label and word in _VAGUE):  # "Acme's boxes" are all of Acme's goods.
                found = found & kinds[word] or found
        # "The wine" is not the wine glasses.
        nouns = next((said[word] for word in reversed(said) if _is_telling(word)), [])
        if meant := found & set().union(*map(self._are, nouns)):
            return meant | found & set().union(*(self._labelled.get(noun, ()) for noun in nouns))
        return found

    def _described(self, said: dict[str, list[str]]) -> set[int]:
        """Where one word is more than the list says, as in "mucky tools" or, by a tag, "controlled drugs"."""
        extra = [word for word, forms in said.items() if not forms and word not in _PACKAGING]
        rest = {word: forms for word, forms in said.items() if word not in extra}
        if len(extra) != 1 or not extra[0].isalpha() or extra[0] in _COLOURS or not any(map(_is_telling, rest)):
            return set()
        found = self._having(rest)
        if list(said)[-1] in extra:
            return found if all(word in self._labelled for word in filter(_is_telling, rest)) else set()
        # A word like one that the item has instead tells them apart: "frozen peas" are not the fresh peas.
        own = [word for name in self.cargo.names(self._mask(found)) for word in stems(name) if word not in rest]
        return found if len(found) == 1 and not _alike(extra, list(filter(_is_telling, own)), _CONTRASTING) else set()

    def _guesses(self, words: list[str]) -> list[str]:
        """The part of the phrase that is known, and the words of the list that are most like the rest."""
        known = {word: self._known(word) for word in words if word not in _VAGUE}
        parts, unknown = [forms[0] for forms in known.values() if forms], [w for w in known if not known[w]]
        guesses = [" ".join(parts)] if parts and set.intersection(*map(self._with, parts)) else parts[::-1]
        return [*guesses, *_alike(unknown, [word for word in self._words if word.isalpha() and word not in _VAGUE])][:3]


def _handles(text: str) -> Iterator[str]:
    """Its words, each two of them run together ("lawnmower"), and initials ("BP" for "blood pressure monitor")."""
    yield from (words := stems(text))
    yield from (first + second for first, second in pairwise(words) if (first + second).isalpha())
    for count in (2, 3):
        if len(words) >= count and all(len(word) > 3 for word in words[:count]):
            initials = "".join(word[0] for word in words[:count])
            yield from [initials] * (initials not in _VAGUE | _PACKAGING)


def _alike(said: list[str], candidates: list[str], least: float = _ALIKE) -> list[str]:
    """The two candidates that are nearest in meaning or in spelling, if they are near."""
    if not said or not candidates:
        return []
    vectors = shipped_parser().meanings([*said, *candidates])
    spelling = process.cdist(said, candidates, scorer=distance.OSA.normalized_similarity) - 0.3
    likeness = np.maximum(vectors[: len(said)] @ vectors[len(said) :].T, spelling).max(0)
    return [candidates[at] for at in np.argsort(-likeness)[:2] if likeness[at] >= least]
