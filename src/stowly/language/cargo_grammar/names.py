"""The words by which a problem's items can be called: parts of names, tags and the values in further columns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from stowly.core.arrays import BoolArray
from stowly.core.units import LENGTH_WORDS, WEIGHT_WORDS
from stowly.language.cargo_grammar.words import entries, split, stem, vocabulary
from stowly.rules.selection import Catalogue

Gram = tuple[str, ...]
LONGEST = 8
_CUTS = ("wheel", "wedge", "fillet", "thigh", "breast", "wing", "joint")  # A "cheddar wheel" is cheddar.
_PET_NAME = re.compile(r"(..+?)(.)\2(?:o|y|ie)s?")  # "gennies", "trannies"
_VOWELS = set("aeiou")
_DESTINATIONS = {
    "customer",
    "client",
    "consignee",
    "destination",
    "site",
    "store",
    "shop",
    "recipient",
    "school",
    "ward",
    "pub",
    "branch",
    "depot",
    "town",
    "city",
    "village",
}
_OWNERS = {"owner", "lender", "supplier", "vendor", "shipper", "grower", "department", "project", "job"}
_SIZE_WORDS = {
    *LENGTH_WORDS,
    *WEIGHT_WORDS,
    "l",
    "ml",
    "cl",
    "x",
    "ltr",
    "litre",
    "liter",
    "gal",
    "v",
    "w",
    "kw",
    "ct",
    "xl",
}


@cache
def _categories() -> dict[str, set[str]]:
    return {stem(word): set(map(stem, members)) for head, members in entries("categories.txt") for word in head.split()}


def plain_words(text: str) -> list[str]:
    return [word.text for word in split(text) if word.text[-1].isalnum()]


def gram_of(text: str) -> Gram:
    return tuple(map(stem, plain_words(text)))


class Names:
    def __init__(self, cargo: Catalogue) -> None:
        self.cargo = cargo
        self.present = cargo.quantity > 0
        self.named: dict[Gram, list[int]] = defaultdict(list)  # every run of words in a name
        self.labelled: dict[Gram, list[int]] = defaultdict(list)  # the same for tags and values
        self.consignees: dict[Gram, list[int]] = defaultdict(list)
        self.owners: dict[Gram, list[int]] = defaultdict(list)  # values of any column that says whose an item is
        self.whole: dict[Gram, list[int]] = defaultdict(list)
        self.heads: dict[str, list[int]] = defaultdict(list)
        self.words: set[str] = set()
        self.compounds: set[str] = set()
        self.columns = {gram_of(column): column for column in cargo.attributes}
        labels: dict[tuple[str, str], list[int]] = defaultdict(list)
        for kind in np.flatnonzero(self.present).tolist():
            item = cargo.items[kind]
            self._index(self.named, item.name, [kind])
            self.whole[gram_of(item.name)].append(kind)
            self.heads[_head(item.name)].append(kind)
            values = [(column, str(value)) for column, value in item.attributes.items() if value not in (None, "")]
            values += [(word, str(item.stop)) for word in ("stop", "drop", "delivery") if item.stop is not None]
            for label in (*(("", mark) for mark in cargo.marks[kind]), *values):
                labels[label].append(kind)
        for (column, value), kinds in labels.items():
            if value.casefold() not in ("true", "false", "yes", "no", "y", "n"):
                if (len(value) > 2 and column not in ("stop", "drop", "delivery")) or not value.isdigit():
                    self._index(self.labelled, value, kinds)
                if set(gram_of(column)) & _DESTINATIONS:
                    self._index(self.consignees, value, kinds)
                if set(gram_of(column)) & (_DESTINATIONS | _OWNERS):
                    self._index(self.owners, value, kinds)
                for name in (column, column.split()[0]) if column.strip() else ():
                    self.labelled[gram_of(name) + gram_of(value)] += kinds
        self.words.update(word for column in cargo.attributes for word in plain_words(column))
        self.stems = {stem(word) for word in self.words | self.compounds}
        for category, members in _categories().items():
            kinds = [kind for member in members for kind in self.heads.get(member, ())]
            kinds += [kind for member in members for cut in _CUTS for kind in self.named.get((member, cut), ())]
            kinds += [kind for member in members & self.compounds for kind in self.named[(member,)]]
            if kinds and self.stems.isdisjoint([category, *vocabulary().synonyms.get(category, ())]):
                self.labelled[(category,)] = kinds
                self.stems.add(category)
        self.containers = [(container.name, gram_of(container.name)) for container in cargo.problem.containers]

    def _index(self, index: dict[Gram, list[int]], text: str, kinds: list[int]) -> None:
        words = plain_words(text)
        self.words.update(words)
        gram = tuple(map(stem, words))
        for start in range(len(gram)):
            for end in range(start + 1, min(start + LONGEST, len(gram)) + 1):
                index[gram[start:end]] += kinds
        index[gram] += kinds
        for before, after in pairwise(words):
            if (before + after).isalpha():  # "lawnmower" for "Lawn mower"
                index[(stem(before + after),)] += kinds
                self.compounds.add(before + after)
        for count in (2, 3):  # "BP" for "blood pressure monitor"
            initials = "".join(word[0] for word in words[:count])
            spelt_out = len(words) >= count and all(len(word) > 3 for word in words[:count])
            if (
                spelt_out
                and not _VOWELS & set(initials)
                and initials not in _SIZE_WORDS
                and not vocabulary().kinds(initials)
            ):
                index[(initials,)] += kinds

    def mask(self, kinds: Iterable[int]) -> BoolArray:
        mask = np.zeros_like(self.present)
        mask[list(kinds)] = True
        return mask

    def knows(self, gram: Gram) -> bool:
        return gram in self.named or gram in self.labelled

    def matching(self, gram: Gram) -> BoolArray:
        return self.mask([*self.named.get(gram, ()), *self.labelled.get(gram, ())])

    def narrowed(self, mask: BoolArray, grams: Sequence[Gram], typed: str) -> BoolArray:
        """Of the items that share these words, those that are meant: "the wine" is not the wine glasses."""
        whole = self.mask(self.whole.get(sum(grams, ()), ())) & mask
        labelled = self.mask(self.labelled.get(grams[-1], ())) & mask
        if any(plain_words(name) == typed.split() for name in self.cargo.names(whole)):
            return whole | labelled
        nouns = [word for gram in grams for word in gram if not _is_packaging(word)]
        headed = self.mask(self.heads.get(nouns[-1], ())) & mask if nouns else whole
        return headed | labelled if headed.any() else mask

    def unabridged(self, typed: str) -> str | None:
        """The one word of the list that "amp", "copier" or "wooden" is a form of."""
        short = stem(typed)
        pet = _PET_NAME.fullmatch(typed)
        forms = [
            word
            for word in self.words
            if (len(short) >= 3 and stem(word).startswith(short) and len(stem(word)) >= len(short) + 4)
            or (pet and word.startswith(pet[1] + pet[2]) and len(word) > len(typed))
            or (len(short) >= 6 and word == typed + "e")
            or (len(short) >= 4 and stem(word).endswith(short) and len(stem(word)) >= len(short) + 3)
            or (len(word) >= 3 and typed.removeprefix(stem(word)) in ("en", "d", "ed", "y", "ic", "al", "ing"))
            or stem(word) == short + "ue"
        ]
        return min(forms) if len({stem(word) for word in forms}) == 1 else None

    def is_all_said(self, mask: BoolArray, grams: Sequence[Gram]) -> bool:
        """Whether these words leave out nothing that describes the one item: "pump" does of "water pump"."""
        said = set(sum(grams, ()))
        return mask.sum() == 1 and all(word in said or _is_vague(word) for word in gram_of(self.cargo.names(mask)[0]))

    def ends_a_word(self, mask: BoolArray, ending: str) -> bool:
        """True of "book" in "the maths books", where there are maths textbooks."""
        return all(any(word.endswith(ending) for word in gram_of(name)) for name in self.cargo.names(mask))

    def column(self, word: str) -> str | None:
        """The further column that a word such as "client" stands for."""
        for candidate in (word, *vocabulary().synonyms.get(word, ())):
            for gram, column in self.columns.items():
                if gram[:1] == (candidate,) and set(gram[1:]) <= {"id", "no", "number", "name", "ref", "code", "nr"}:
                    return column
        return None

    def is_container_word(self, word: str) -> bool:
        return any(stem(word) in gram for _, gram in self.containers)


def _is_packaging(word: str) -> bool:
    return any(not vocabulary().kinds(form).isdisjoint(("PACKAGING", "UNIT")) for form in (word, word + "s"))


def _head(name: str) -> str:
    """The noun that says what the item is: "oil" in "olive oil tins 5L (boxed)"."""
    words = [word.text for word in split(name)]
    end = next((i for i, word in enumerate(words) if i and word in (",", ":", "(", "for", "with")), len(words))
    nouns = (word for word in reversed(words[:end]) if not _is_vague(word) and word not in vocabulary().colours)
    return stem(next(nouns, ""))


def _is_vague(word: str) -> bool:
    sized = word in _SIZE_WORDS or "ADJECTIVE" in vocabulary().kinds(word)
    return sized or not word.isalpha() or len(word) == 1 or _is_packaging(stem(word))
