"""Nouns: what kind of thing a phrase, a label or a node's name speaks of."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_DATA = tomllib.loads(files(__package__).joinpath("nouns.toml").read_text("utf-8"))
_IRREGULAR = {"shelves": "shelf", "knives": "knife", "leaves": "leaf", "tomatoes": "tomato", "canvas": "canvas"}
_ENDS_THE_HEAD = {"with", "of", "in", "on", "for", "from", "by", "near", "showing", "holding", "that", "under"}
_EMPTY = {"a", "an", "the", "and", "mesh", "geo", "geometry", "visual", "node", "object", "sm", "lod", "grp", "xform"}
_LONGEST_NAME = 3


def _listed(text: str) -> list[str]:
    return [name for name in text.split(", ") if name]


KIND_OF = {name: names[0] for names in map(_listed, [*_DATA["kinds"], *_DATA["rooms"]]) for name in names}
COVERS = {kind: set(_listed(narrower)) for kind, narrower in _DATA["covers"].items()}
ALIKE = [set(_listed(group)) for group in _DATA["groups"]["alike"]]
GROUPS = {name: set(_listed(", ".join(lines))) for name, lines in _DATA["groups"].items()}
LEVEL_OF = {word: level for level, words in _DATA["levels"].items() for word in _listed(words)}
HUNG_AT: dict[str, float] = _DATA["hung_at"]
ARCHITECTURE = ("floor", "wall", "ceiling")
ROOM_FURNITURE = {_listed(names)[0]: _listed(furniture) for names, furniture in _DATA["rooms"].items()}
COLOUR_OF = {word: family for family, words in _DATA["colours"].items() for word in words.split()}
HUES = set(list(_DATA["colours"])[:6])


def singular(word: str) -> str:
    if word in _IRREGULAR or word.endswith(("ss", "us", "is")) or len(word) < 3:
        return _IRREGULAR.get(word, word)
    if word.endswith(("ches", "shes", "sses", "xes")):
        return word[:-2]
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def split_words(text: str) -> tuple[str, ...]:
    """Lower-case words, also from `CamelCase_02::names`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return tuple(re.findall(r"[^\W\d_]+", spaced.lower()))


@dataclass(frozen=True)
class Description:
    """Terms are kinds where the vocabulary has one, else single words. `extras` follow "with" or the like."""

    heads: tuple[str, ...] = ()
    modifiers: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    words: frozenset[str] = frozenset()

    @property
    def head(self) -> str:
        return self.heads[-1] if self.heads else ""

    @property
    def terms(self) -> set[str]:
        return {*self.heads, *self.modifiers, *self.extras, *self.words}


@cache
def describe(words: tuple[str, ...]) -> Description:
    singles = [
        singular(word) for word in words if len(word) > 1 or (word == "l" and len(words) > 2 and "shaped" in words)
    ]
    terms, start = list[str](), 0
    while start < len(singles):
        spans = (singles[start : start + length] for length in range(_LONGEST_NAME, 0, -1))
        span = next((span for span in spans if " ".join(span) in KIND_OF), singles[start : start + 1])
        terms.append(KIND_OF.get(" ".join(span), span[0]))
        start += len(span)
    for index, term in enumerate(terms[:-2]):
        if term in GROUPS["collections"] and terms[index + 1] == "of":
            terms = terms[:index] + terms[index + 2 :]
            break
    cut = next((i for i, term in enumerate(terms) if i and term in _ENDS_THE_HEAD), len(terms))
    joined = [terms[i - 1] for i in range(1, cut) if terms[i] == "and" and terms[i - 1] in KIND_OF]
    main, extras = ([t for t in part if t not in _EMPTY | _ENDS_THE_HEAD] for part in (terms[:cut], terms[cut:]))
    modifiers = tuple(term for term in main[:-1] if term not in joined)
    return Description((*joined, *main[-1:]), modifiers, tuple(extras), frozenset(singles))


def name_words(name: str) -> tuple[str, ...]:
    """Of a node's or a file's name. Catalogues put the noun first, as in `lamp_table` and `Chair_Office`."""
    words = split_words(name.rpartition("::")[2])
    words = tuple("items" if word in ("objects", "things") else word for word in words)  # `Table_objects` is no table.
    said = [singular(word) for word in words if len(word) > 1 and word not in _EMPTY]
    is_turned_round = len(said) == 2 and " ".join(said) not in KIND_OF and " ".join(said[::-1]) in KIND_OF
    return tuple(said[::-1]) if is_turned_round else words


def in_group(kind: str, *groups: str) -> bool:
    return any(kind in GROUPS[group] for group in groups)


def mismatch(asked: str, found: str) -> float | None:
    """How badly a thing of kind `found` answers to the word `asked`: 0 is perfectly, None not at all."""
    if asked == found:
        return 0.0
    if found in COVERS.get(asked, ()):
        return 0.05
    if asked in COVERS.get(found, ()):
        return 0.35
    return 0.5 if any(asked in group and found in group for group in ALIKE) else None
