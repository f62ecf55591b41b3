"""What the words of a header or a cell mean, by the vocabulary file."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any

from stowly.core.units import LENGTH_WORDS, MILLIMETRES, WEIGHT_WORDS

_LETTERS_WITHOUT_DECOMPOSITION = str.maketrans({"ł": "l", "ø": "o", "æ": "ae", "ı": "i", "đ": "d", "№": "no"})
_UNSPACED = "\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff"
_THREE_LETTERS = re.compile(r"(?<![^\W\d_])([^\W\d_])\s*[x×*хX]\s*([^\W\d_])\s*[x×*хX]\s*([^\W\d_])(?![^\W\d_])")
_CAMEL_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_LONGEST_HEADER = 200
_LONGEST_PHRASE = 4


@lru_cache(4096)
def fold(text: str) -> str:
    """Without case, accents and repeated spaces."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(text.casefold().translate(_LETTERS_WITHOUT_DECOMPOSITION).split())


def spaced(text: str) -> str:
    """Folded, with a space in place of all punctuation."""
    return " ".join(re.findall(r"[^\W_]+", fold(text)))


VOCABULARY: dict[str, dict[str, list[str]]] = {
    section: {key: [fold(word) for word in words.split(",")] for key, words in entries.items()}
    for section, entries in tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8")).items()
}
CELL_WORDS = {key: frozenset(words) for key, words in VOCABULARY["cells"].items()}
UNIT_WORDS: dict[str, Any] = {
    **{fold(word): unit for word, unit in (LENGTH_WORDS | WEIGHT_WORDS).items()},
    **{word: unit for unit, words in VOCABULARY["units"].items() for word in words},
    "''": "in",
}

_CONCEPTS: dict[str, list[str]] = {}
for _key, _words in VOCABULARY["headers"].items():
    for _word in _words:
        _CONCEPTS.setdefault(_word, []).extend(_key.split())

_UNSPACED_WORDS = sorted((w for w in [*_CONCEPTS, *UNIT_WORDS] if re.match(f"[{_UNSPACED}]", w)), key=len, reverse=True)
_TOKEN = re.compile(
    "|".join([*_UNSPACED_WORDS, f"[{_UNSPACED}]", r"(?:m|ft)3", rf"[^\W\d_{_UNSPACED}]+", r'\d+|[#/"”%]'])
)


def kind_of(unit: str) -> str:
    return "length" if unit in MILLIMETRES else "weight"


@dataclass(frozen=True)
class Heading:
    """A header's concepts in order, its lone letters (as in L x W x H), and how many words meant nothing."""

    concepts: tuple[str, ...]
    letters: str
    unknown: int
    length_unit: str | None
    weight_unit: str | None

    def has(self, *concepts: str) -> bool:
        return any(concept in self.concepts for concept in concepts)

    def only(self, *concepts: str) -> bool:
        return not self.unknown and all(concept in concepts for concept in self.concepts)

    def unit(self, kind: str) -> str | None:
        return self.length_unit if kind == "length" else self.weight_unit


@lru_cache(4096)
def heading(text: str) -> Heading:
    text = _CAMEL_JOINT.sub(" ", _THREE_LETTERS.sub(r"\1 \2 \3", text[:_LONGEST_HEADER]))
    tokens = _TOKEN.findall(fold(text.replace("Ø", " diameter ") if re.match(r"Ø\b", text) else text))
    concepts: list[str] = []
    letters, unknown, units = "", 0, []
    position = 0
    while position < len(tokens):
        length, known = _phrase_at(tokens, position)
        token = tokens[position]
        if position == 0:
            known = [concept for concept, words in VOCABULARY["first_words"].items() if token in words] or known
        position += length
        if length == 1 and token in UNIT_WORDS and token not in ("t", "г"):
            # "Length in cm" and "Length (in)" differ.
            if token != "in" or position == len(tokens) or re.search(r"(?i)[(\[]in\b|\bin[.)\]]", text):
                units.append(UNIT_WORDS[token])
        elif length == 1 and len(token) == 1 and token.isalpha() and (token in "lwhdbtpacxyzдшвг" or not known):
            letters += token
        elif token in ("/", "#"):
            concepts.append("per" if token == "/" else "number")
        elif known:
            concepts += [concept for concept in known if concept != "filler"]
        else:
            unknown += 1
    if letters[-1:] in ("t", "г") and tokens[0] != letters[-1] and {"weight", "gross", "net", "load"} & set(concepts):
        units.append(UNIT_WORDS[letters[-1]])
    lengths = {unit for unit in units if kind_of(unit) == "length"}
    weights = set(units) - lengths
    # A header such as "cm/in" settles nothing.
    length_unit, weight_unit = (found.pop() if len(found) == 1 else None for found in (lengths, weights))
    return Heading(tuple(concepts), letters, unknown, length_unit, weight_unit)


def _phrase_at(tokens: list[str], position: int) -> tuple[int, list[str]]:
    """How many tokens the longest known phrase here takes, and its concepts."""
    for length in range(min(_LONGEST_PHRASE, len(tokens) - position), 1, -1):
        phrase = " ".join(token for token in tokens[position : position + length] if token != "/")
        if phrase in _CONCEPTS and "/" not in (tokens[position], tokens[position + length - 1]):
            return length, _CONCEPTS[phrase]
    return 1, _CONCEPTS.get(tokens[position]) or _compound(tokens[position])


@lru_cache(4096)
def _compound(word: str) -> list[str]:
    """The concepts of a word made wholly of known words, such as Kartongewicht."""
    for cut in range(min(len(word) - 2, 20), 2, -1):
        first, rest = _CONCEPTS.get(word[:cut]), word[cut:]
        if first and "filler" not in first:
            for tail in (rest, rest.removeprefix("s")):
                last = _CONCEPTS.get(tail) if len(tail) > 2 or tail in ("nr", "no", "id", "wt") else None
                if last := last or _compound(tail):
                    return first + last
    return []
