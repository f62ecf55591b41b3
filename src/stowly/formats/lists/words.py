"""What the words of a header or a cell mean, by the vocabulary file."""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from stowly.core.amounts import UNIT_WORDS, figure
from stowly.core.text import fold, unaccented
from stowly.core.units import FACTORS, kind_of

_UNSPACED = "\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff"
FIRST_UNSPACED = "\u0e00"  # These scripts put no space between words.
_THREE_LETTERS = re.compile(
    r"(?<![^\W\d_])([^\W\d_])\s*[x×*хX]\s*([^\W\d_])\s*[x×*хX]\s*([^\W\d_])(?=[cm]m\b|\b|[\d_])"
)
_WORD = re.compile(r"[^\W_]+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=Do|No|Is|To|Of)(?=[A-Z][a-z])")
_ONE_EDGE_TWICE = re.compile(r"\b(?:[BW] ?/ ?(?=[BW]\b)|([LH]) ?/ ?(?=\1\b))")  # In two languages, as in "B / W".
_INCHES = re.compile(r"[(\[]in\b(?! [^\W\d])|\bin[.)\]]")  # "Length (in)", unlike "Length (in cm)".
_LEGEND = re.compile(r"\([^()]*\)|\b\w+ ?/ ?\w+$")
PACKAGES = ("package", "carton", "pallet", "crate", "carrier")
QUALIFIERS = (*PACKAGES, "product", "outer", "inner", "gross", "each", "per", "unit", "piece", "door")
AXES = ("length", "width", "height", "depth", "diameter")
_RUN_TOGETHER = ("hlw", "dhw", "bhl", "bht", "dhl", "bdh", "вдш", "вгш")  # As in "Size (HWD)", sorted.
_WRAPPED = re.compile(rf"\bwith(out)?((?: (?:{'|'.join(PACKAGES)}))*)")
_NUMBER_WORDS = {"dozen": 12, "doz": 12, "hundred": 100, "thousand": 1000}
_SEVERAL = re.compile(
    rf"(?P<before>\D*?)(?P<number>1[., ]000|[1-9]\d{{0,3}}|\b(?:{'|'.join(_NUMBER_WORDS)})\b) ?(?P<word>\w*)"
)
_LONGEST_HEADER = 200
_LONGEST_PHRASE = 4


def spaced(text: str) -> str:
    """Folded, with a space in place of all punctuation."""
    return " ".join(_WORD.findall(fold(text)))


VOCABULARY: dict[str, dict[str, list[str]]] = {
    section: {key: re.split(r",\s*", unaccented(words)) for key, words in entries.items()}
    for section, entries in tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8")).items()
}
CELL_WORDS = {key: frozenset(words) for key, words in VOCABULARY["cells"].items()}

_CONCEPTS: dict[str, list[str]] = {}
for _key, _words in VOCABULARY["headers"].items():
    for _word in _words:
        _CONCEPTS.setdefault(_word, []).extend(_key.split())


@cache
def _tokens(ascii_only: bool) -> re.Pattern[str]:
    """The pattern for all scripts is slow to compile, and most lists do without it."""
    rest = r"""\d+|[#/”%]|"(?![א-ת])"""  # In Hebrew, a quotation mark shortens a word.
    if ascii_only:
        return re.compile(f"(?:m|ft)3|[a-z]+|{rest}")
    known = sorted((word for word in [*_CONCEPTS, *UNIT_WORDS] if word >= FIRST_UNSPACED), key=len, reverse=True)
    return re.compile("|".join([*known, f"[{_UNSPACED}]", "(?:m|ft)3", rf"[^\W\d_{_UNSPACED}]+", rest]))


@cache
def pattern(section: str, *keys: str) -> re.Pattern[str]:
    """Finds the words under these keys, or under all, in `spaced` text. The longest that fits is taken."""
    entries = VOCABULARY[section]
    words = {"*".join(map(spaced, word.split("*"))) for key in keys or entries for word in entries[key]}
    ordered = sorted(words, key=lambda word: (-len(word), word))
    apart = "|".join(word for word in ordered if word < FIRST_UNSPACED and word[0] != "*")
    endings = "|".join(word[1:] for word in ordered if word[0] == "*")
    whole = "|".join(filter(None, [apart, endings and f"*(?:{endings})"])).replace("*", r"\w*")
    together = [word for word in ordered if word >= FIRST_UNSPACED]
    return re.compile("|".join([rf"\b(?:{whole})\b"] * bool(whole) + together))


@dataclass(frozen=True)
class Heading:
    """A header's concepts in order, its lone letters (as in L x W x H), and how many words meant nothing."""

    concepts: tuple[str, ...]
    letters: str
    unknown: int
    length_unit: str | None
    weight_unit: str | None
    edges: tuple[str, ...]  # The words and letters that may name edges, in order.

    def has(self, *concepts: str) -> bool:
        return any(map(self.concepts.__contains__, concepts))

    def only(self, *concepts: str) -> bool:
        return not self.unknown and all(concept in concepts for concept in self.concepts)

    @property
    def per(self) -> frozenset[str]:
        """What follows "per" or a slash."""
        return frozenset(self.concepts[self.concepts.index("per") :] if self.has("per") else ())

    @property
    def level(self) -> int:
        """Cartons (0) go in crates (1), and both go on pallets (2). Of "Cartons per pallet", it is the pallet's."""
        words = self.per or self.concepts
        return 2 if "pallet" in words or "carrier" in words else int("crate" in words)

    @property
    def axis(self) -> str:
        """The word or the initial of the one size that it names, if any."""
        if self.has(*AXES):
            return next(word for word in self.concepts if word in AXES) if self.unknown <= 2 else ""
        lone = len(self.letters) == 1 and not self.weight_unit
        return self.letters if lone and (self.length_unit or self.only("size", *QUALIFIERS)) else ""

    @property
    def is_parts_of_one(self) -> bool:
        """Such as "Cartons per set"."""
        return self.has("package") and len(self.per) == 2 and bool(self.per & {"piece", "product", "unit"})

    def unit(self, kind: str) -> str | None:
        return self.length_unit if kind == "length" else self.weight_unit


@lru_cache(4096)
def heading(text: str) -> Heading:
    text = _ONE_EDGE_TWICE.sub("", text[:_LONGEST_HEADER]).replace(" w/o ", " without ").replace(" w/ ", " with ")
    foreign, _, translated = text.partition(" / ")
    if translated and heading(foreign).unknown and heading(translated).has("count", "weight", "size", *AXES):
        return replace(heading(f"{foreign} {translated}"), unknown=heading(translated).unknown)  # In two languages.
    initials = _THREE_LETTERS.search(text)
    initials = initials if initials and initials[1] < FIRST_UNSPACED else None  # There, a letter is a word.
    text = _CAMEL_JOINT.sub(" ", text.replace(initials[0], " ") if initials else text)
    folded = _LEGEND.sub(_without_legend, fold(text.replace("Ø", " diameter ") if re.match(r"Ø\b", text) else text))
    return _Words(fold("".join(initials.groups())) if initials else "", folded).read()


class _Words:
    """Goes through a header's words, the longest known phrase first. `initials` are those of an "L x W x H"."""

    def __init__(self, initials: str, text: str) -> None:
        self._text, self._tokens = text, _tokens(text.isascii()).findall(text)
        self._letters, self._edges, self._initials = initials, list(initials), initials
        self._concepts, self._units, self._unknown = list[str](), list[str](), 0

    def read(self) -> Heading:
        position = 0
        while position < len(self._tokens):
            length, known = _phrase_at(self._tokens, position)
            if (position, self._tokens[0]) == (0, "en"):  # In Turkish, unlike in "Longueur en cm".
                known = ["width"]
            if length > 1 or not self._take_sign(position, known):
                self._take_phrase(known)
            position += length
        units = self._all_units()
        lengths = {unit for unit in units if kind_of(unit) == "length"}
        # A header such as "cm/in" settles nothing.
        length_unit, weight_unit = (found.pop() if len(found) == 1 else None for found in (lengths, units - lengths))
        measured = bool(units or len(self._letters) in (1, 3) or self._has("weight", "size", *AXES))
        concepts = _unwrapped(self._concepts, measured)
        return Heading(concepts, self._letters, self._unknown, length_unit, weight_unit, tuple(self._edges))

    def _take_sign(self, position: int, known: list[str]) -> bool:
        """Whether the token is a unit, an initial or a mark, and so no word."""
        token = self._tokens[position]
        if token == "in":
            self._take_in(self._tokens[position + 1 :])
        elif token in UNIT_WORDS and token not in ("t", "г"):
            self._units.append(UNIT_WORDS[token])
        elif len(token) == 1 and token.isalpha() and (token in "lwhdbtpacxyzдшвг" or not known):
            self._letters += token
            self._edges += [] if self._initials else [token]
        elif "".join(sorted(token)) in _RUN_TOGETHER and not self._letters:
            self._letters, self._edges = token, list(token)
        elif token in ("/", "#"):
            self._concepts.append("per" if token == "/" else "number")
        else:
            return False
        return True

    def _take_in(self, after: list[str]) -> None:
        if not after or _INCHES.search(self._text):
            self._units.append("in")
        elif "package" in _CONCEPTS.get(after[0], ()) and not after[0].endswith("s"):
            self._concepts.append("per")  # "Pcs in bundle", unlike "Qty in bundles".

    def _take_phrase(self, known: list[str]) -> None:
        if not known:
            self._unknown += 1
        elif known[0] in FACTORS:
            self._units.append(known[0])
        else:
            self._concepts += [concept for concept in known if concept != "filler"]
            if not self._initials:
                self._edges += [concept for concept in known if concept in AXES and concept not in self._edges]

    def _all_units(self) -> set[str]:
        """A lone "t" is tonnes only after a weight, and "mt" beside a size is metres."""
        units, last = set(self._units), self._letters[-1:]
        if last in ("t", "г") and last in self._tokens[1:] and self._has("weight", "gross", "net", "load"):
            units.add(UNIT_WORDS[last])
        sized = not self._has("weight") and (self._letters or self._has("size", *AXES))
        in_metres = sized and not CELL_WORDS["metres"].isdisjoint(self._tokens)
        return {"m" if unit == "t" and in_metres else unit for unit in units}

    def _has(self, *concepts: str) -> bool:
        return any(concept in self._concepts for concept in concepts)


def _unwrapped(concepts: list[str], measured: bool) -> tuple[str, ...]:
    """A figure "with packaging" is gross, and one "without" is net. A "packed" count is what was shipped."""
    plain = _WRAPPED.sub(lambda said: said[2] and ("net" if said[1] else "packed"), " ".join(concepts)).split()
    return tuple(("gross" if measured else "shipped") if concept == "packed" else concept for concept in plain)


@lru_cache(2**16, typed=True)
def is_number(text: str) -> bool:
    """Whether this is a bare number, or one with a unit of measure or of counting."""
    found = figure(text)
    return found is not None and (not found.suffix or found.unit is not None or counts(found.suffix))


def counts(suffix: str) -> bool:
    """Whether this word after a number says what is counted, as in "30 ctns"."""
    words = " ".join(word for word in suffix.split() if word not in CELL_WORDS["make"])
    meaning = heading(words.replace("dozen", "twelves"))  # As a header, it is Dutch for boxes.
    known = meaning.has("package", "piece", "unit", "each") and not (meaning.unknown or meaning.weight_unit)
    return known or suffix in ("x", "st", "st.", "u", "un")


@lru_cache(1024)
def weighed_together(header: str) -> int:
    """How many things a weight is of: 100 under "kg/100" or "Weight 100 pcs", but 1 under "kg/ctn (12 pcs)"."""
    if not (found := _SEVERAL.match(fold(header))) or (before := heading(found["before"])).has("package"):
        return 1
    per = before.concepts[-1:] == ("per",) and UNIT_WORDS.get(found["word"]) in (None, "in")
    if per or heading(found["word"]).has("piece", "unit", "package"):
        return _NUMBER_WORDS.get(found["number"]) or int(re.sub(r"\D", "", found["number"]))
    return 1


def _without_legend(match: re.Match[str]) -> str:
    """The "não" of "Empilhável (sim/não)" denies nothing."""
    words = set(_WORD.findall(match[0]))
    answers = words & CELL_WORDS["yes"] and words & CELL_WORDS["no"] and len(words & {"t", "f", "o", "s"}) < len(words)
    return " " if answers and words <= CELL_WORDS["yes"] | CELL_WORDS["no"] | {"or", "blank"} else match[0]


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
