"""Which items, column or containers some words stand for: by spelling, and failing that by meaning."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
_ALIKE, _RELATED, _FAINT = 0.28, 0.17, 0.05  # Cosines between the meanings of two words.
_NARROW = 10  # A group with no more members than this is taken to be complete.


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


def _terms(text: str) -> list[str]:
    return ["".join(stems(term)) for term in text.split() if term != "/"]


_DATA = tomllib.loads(files(__package__).joinpath("cargo_words.toml").read_text("utf-8"))
_VAGUE, _PACKAGING = set(stems(_DATA["vague"])), {*stems(_DATA["packaging"]), *LENGTH_WORDS, *WEIGHT_WORDS}
_COLOURS, _MISLEADING = set(_terms(_DATA["colours"])), set(_terms(_DATA["misleading"]))
_GROUPS = {word: _terms(members) for words, members in _DATA["groups"].items() for word in _terms(words)}
_SENSES: dict[str, list[list[str]]] = {}
for _words in _DATA["synonyms"].split(","):
    for _word in _terms(_words):
        _SENSES.setdefault(_word, []).append(_terms(_words.partition("/")[0]))
_LISTED = {*_VAGUE, *_PACKAGING, *_SENSES, *_GROUPS}.union(*_GROUPS.values())


def _synonyms(word: str) -> set[str]:
    return {word}.union(*_SENSES.get(word, ()))


def _members(word: str) -> set[str]:
    """What is a kind of it, however far down."""
    found: set[str] = set()
    while more := {kind for one in (word, *found) for kind in _GROUPS.get(one, ())} - found:
        found |= more
    return found.union(*(senses[0] for one in found if len(senses := _SENSES.get(one, [])) == 1))


def _is_telling(word: str) -> bool:
    return word not in _VAGUE and word not in _PACKAGING and word.isalpha() and len(word) > 1


def _head(name: str) -> str:
    """The noun that says what an item is: "oil" in "olive oil tins 5L (boxed)"."""
    words = stems(re.split(r"(?<=.)(?:[,:(]| - | for | with )", name)[0])
    heads = [pair if (pair := before + word) in _MISLEADING else word for before, word in pairwise(["", *words])]
    return max(filter(_is_telling, reversed(heads)), key=lambda word: word not in _COLOURS, default="")


def _is_slip(typed: str, meant: str) -> bool:
    """As against another word one letter away: "chains" are not "chairs"."""
    if re.sub(r"(.)\1", r"\1", typed) == re.sub(r"(.)\1", r"\1", meant) or sorted(typed) == sorted(meant):
        return len(typed) > 3
    return typed[0] == meant[0] and len(meant) > 4 and shipped_parser().length(typed) > 3


def _is_short_for(short: str, word: str) -> bool:
    """As "daff" is for "daffodil", "copier" for "photocopier", and "wooden" for "wood"."""
    return (
        (len(short) >= 3 and word.startswith(short) and len(word) >= max(len(short) + 3, 7))
        or (len(short) >= 4 and word.endswith(short) and len(word) >= len(short) + 3)
        or (len(word) >= 5 and short.startswith(word) and len(short) >= len(word) + 4)
        or (len(word) >= 3 and short.removeprefix(word) in ("en", "d", "ed", "y", "ic", "al", "ing"))
    )


class Names:
    def __init__(self, cargo: Catalogue) -> None:
        self.cargo, self.present = cargo, cargo.quantity > 0
        self._named: dict[str, set[int]] = defaultdict(set)
        self._labelled: dict[str, set[int]] = defaultdict(set)  # by tags, and by the values in further columns
        self._whole: dict[tuple[str, ...], set[int]] = defaultdict(set)
        self._all = set(np.flatnonzero(self.present).tolist())
        for kind in self._all:
            item = cargo.items[kind]
            values = (str(value) for value in item.attributes.values() if value is not None)
            labels = cargo.marks[kind].union(value for value in values if fold(value) not in _TICKS)
            self._whole[tuple(stems(item.name))].add(kind)
            for index, text in ((self._named, item.name), *((self._labelled, label) for label in labels)):
                for word in _handles(text):
                    index[word].add(kind)
        self._words = sorted({*self._named, *self._labelled})

    def items(self, span: Span) -> BoolArray:
        """Raises a Guess where the words are only like those of some items."""
        found = self._kinds(span.text)
        if not found and all(each := list(map(self._kinds, re.split(r" (?:or|and|&) |/", span.text)))):
            found = set().union(*each)
        if found and (ways := self._extents(stems(span.text), found)):
            raise Guess(f'It is not clear which items "{span.text}" takes in.', span, ways)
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
        names = [one.name for one in (*self.cargo.problem.containers, *(self.cargo.problem.pallets or ()))]
        said = set().union(*map(_synonyms, stems(span.text))) - {"the"}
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
        for kind in self._all:
            heads[_head(self.cargo.items[kind].name)].add(kind)
        return heads

    def _are(self, noun: str) -> set[int]:
        """The items that are such a thing, as "gin glasses" are not gin. It may be two words, run together."""
        kinds = self._named.get(noun, set())
        return {kind for kind in kinds if noun not in stems(self.cargo.items[kind].name)} | self._heads.get(noun, set())

    def _joined(self, words: list[str]) -> list[str]:
        """The "book case" is the bookcase."""
        for at, (first, second) in enumerate(pairwise(words)):
            joined = first + second
            if not self._with(first) & self._with(second) and (self._with(joined) or self._meant(joined)):
                return [*words[:at], joined, *words[at + 2 :]]
        return words

    def _column(self, words: list[str]) -> str | None:
        said = {word for word in words if word not in ("id", "no", "number", "name", "ref", "code", "the")}
        if said & {"stop", "drop"} and not said & set(self.cargo.attributes):
            return "stop"
        columns = [*self.cargo.attributes.values(), *COLUMNS]
        for wanted in (said, said.union(*map(_synonyms, said))):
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
            wanted = {_in_digits(word) if column == "stop" else word for word in value} - {"st", "nd", "rd", "th"}
            if column == "stop" and wanted & {"last", "final"}:
                wanted = {str(max(item.stop or 0 for item in self.cargo.items))}
            if found := {kind for kind, own in enumerate(values) if wanted <= set(own) and own and self.present[kind]}:
                return found
        return set()

    def _meant(self, word: str) -> list[list[str]]:
        """For each meaning of the word, the words of the list that are the same thing or a kind of it."""
        found = {}
        for sense in _SENSES.get(word, [[word]]):
            words = [*filter(self._with, sense), *filter(self._are, _members(word) | _members(sense[0]))]
            found[frozenset(self._any(words))] = sorted(words)
        return list(filter(None, found.values()))

    def _any(self, words: Iterable[str]) -> set[int]:
        return set().union(*map(self._with, words))

    def _known(self, word: str) -> list[str]:
        """The words of the list that this one certainly stands for."""
        others = {word} if word in self._heads else _synonyms(word)
        if labels := [other for other in others if other in self._labelled]:
            return [word, *labels]
        if self._with(word) or word in _VAGUE:
            return [word, *filter(self._are, _members(word) | others - {word})]
        if senses := self._meant(word):
            return senses[0] if len(senses) == 1 else []
        if self._with(digits := _in_digits(word)):
            return [digits]
        near = process.extract(word, self._words, scorer=distance.OSA.distance, score_cutoff=1 + (len(word) > 8))
        meant = [one for one, *_ in near if _is_slip(word, one)]
        meant = meant or [one for one in self._words if _is_short_for(word, one)]
        is_clear = len({frozenset(self._with(one)) for one in meant}) == 1
        return meant if is_clear and word.isalpha() and word not in _PACKAGING else []

    def _having(self, said: dict[str, list[str]]) -> set[int]:
        """The items that have all the telling words, and as many of the others as leave some."""
        kinds = {word: self._any(forms) for word, forms in said.items()}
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
        return found if len(found) == 1 and not _alike(extra, list(filter(_is_telling, own)), _RELATED) else set()

    def _extents(self, words: list[str], found: set[int]) -> list[str]:
        """A wide group with and without the unlisted things that may belong to it, if there are any."""
        if not words or len(members := _members(group := words[-1])) <= _NARROW or self._with(group):
            return []
        known = [word for word in words[:-1] if self._with(word) >= found]
        others = self._all.intersection(*map(self._with, known)) - found
        strangers = [head for head, kinds in self._heads.items() if head and head not in _LISTED and kinds & others]
        # Whatever is chilled may be "chilled food", however little its name shows it.
        doubtful = strangers[:3] if known else _alike([group, *filter(self._are, members)], strangers, _RELATED)
        sure = [head for head, kinds in self._heads.items() if kinds & found]
        ways = (sure + doubtful, sure) if doubtful else ()
        return [" or ".join(" ".join([*known, head]) for head in heads) for heads in ways]

    def _guesses(self, words: list[str]) -> list[str]:
        """The part of the phrase that is known, and the words of the list that are most like the rest."""
        known = {word: self._known(word) for word in words if word not in _VAGUE}
        parts, unknown = [forms for forms in known.values() if forms], [w for w in known if not known[w]]
        kinds = [[one] for word in unknown for one in sorted(_members(word)) if self._with(one)]
        senses = [sense for word in unknown for sense in self._meant(word)]
        guesses = [" or ".join(sorted(set(forms))) for forms in (*senses, *parts[::-1], *kinds)]
        # Of a rare word the vectors know little, so that even a faint likeness is worth offering.
        least = _ALIKE if _LISTED.issuperset(unknown) else _FAINT
        guesses += _alike(unknown, [word for word in self._words if _is_telling(word) and len(word) > 2], least)
        return list({frozenset(self._any(guess.split())): guess for guess in guesses[::-1]}.values())[::-1][:3]


def _handles(text: str) -> Iterator[str]:
    """Its words, each two of them run together ("lawnmower"), and initials ("BP" for "blood pressure monitor")."""
    yield from (words := stems(text))
    yield from (first + second for first, second in pairwise(words) if first.isalpha())
    for count in (2, 3):
        if len(words) >= count and all(len(word) > 3 for word in words[:count]):
            initials = "".join(word[0] for word in words[:count])
            yield from [initials] * (initials not in _LISTED)


def _alike(said: list[str], candidates: list[str], least: float = _ALIKE) -> list[str]:
    """The few candidates that are nearest in meaning or in spelling, if they are near."""
    if not said or not candidates:
        return []
    vectors = shipped_parser().meanings([*said, *candidates])
    spelling = process.cdist(said, candidates, scorer=distance.OSA.normalized_similarity) - 0.3
    likeness = np.maximum(vectors[: len(said)] @ vectors[len(said) :].T, spelling).max(0)
    return [candidates[at] for at in np.argsort(-likeness)[:3] if likeness[at] >= least]
