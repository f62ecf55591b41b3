"""Numbers as people type them, with their units, alone or as sizes. Lists, containers and sentences share it."""

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from stowly.core.text import fold
from stowly.core.units import LENGTH_WORDS, OTHER_SPELLINGS, WEIGHT_WORDS

UNIT_WORDS: dict[str, str] = {
    **{fold(word): unit for word, unit in (LENGTH_WORDS | WEIGHT_WORDS).items()},
    **{fold(word): unit for unit, words in OTHER_SPELLINGS.items() for word in words.split()},
}

_LONGEST = 120
_FIGURE = re.compile(
    r"(?:(?:~|≈|ca\.?|approx\.?|x|'|[$€£¥]) ?)?"
    r"(?:(?:(?P<whole>\d+)[ -])?(?P<over>\d{1,2})/(?P<under>2|4|8|16|32)(?!\d)"
    r"|(?P<digits>[+-]?(?:\d+(?:[., ']\d+)*[.,]?|[.,]\d+))(?P<power>e[+-]?\d{1,2})?)"
    r" ?(?P<suffix>\D*)"
)
_FEET_AND_INCHES = re.compile(r"(\d+) ?(?:'|ft\.?)[ -]?(\d{1,2}(?:\.\d+)?) ?(?:\"|''|in\.?)")
_POUNDS_AND_OUNCES = re.compile(r"(\d+) ?lbs?\.?,? ?(\d{1,2}(?:\.\d+)?) ?oz\.?")
_AROUND_SIZES = re.compile(
    r"^(?:approx|ca)\.? ?| \(?(?:each|ea|approx)\.?\)?$| ?(?:/|per )(?:ctn|carton|box|pc|piece)$"
)
_ORDER = re.compile(r"\(?\b([lwhdb]) ?[x×*] ?([lwhdb]) ?[x×*] ?([lwhdbt])\b\)?:?")
_BARE_SIZES = re.compile(r"([0-9]+) ?[xX×*] ?([0-9]+) ?[xX×*] ?([0-9]+)")
_DIAMETER = re.compile(r"(?<![a-z])(?:diameter|diam|dia)(?![a-z])\.?|[φ⌀∅]")
_TIMES = re.compile(r"[x×*✕х]|\bby\b")
_LABEL = r"(length|width|height|depth|[lwhdbtpacдшвгø])"
_LABEL_BEFORE = re.compile(rf"\(?{_LABEL}\)? ?[:=.]? ?(?=\d)(.*)")
_LABEL_AFTER = re.compile(rf"(.*?(?:[\d\"' ]|[cm]m|in)) ?\(?{_LABEL}\)?(?: (\w+))?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/-]\d\d?[/-]20\d\d")
_PLAIN = str.maketrans({"’": "'", "′": "'", "”": '"', "“": '"', "⁄": "/", "−": "-"})


class Exact(str):
    """A workbook's number, whose point is a decimal point whatever the text around it uses. A unit may follow."""


@dataclass(frozen=True, slots=True)
class Figure:
    """A number's value if the decimal mark is a point and if it is a comma (None if it cannot be), and what follows."""

    by_point: Decimal | None
    by_comma: Decimal | None
    suffix: str = ""
    label: str = ""

    @property
    def unit(self) -> str | None:
        return UNIT_WORDS.get(self.suffix.partition(" ")[0].partition("/")[0].strip("."))

    @property
    def proves(self) -> str | None:
        """The decimal mark, if this number can only be written with one of them."""
        return "comma" if self.by_point is None else "point" if self.by_comma is None else None

    @property
    def ambiguous(self) -> bool:
        return self.proves is None and self.by_point != self.by_comma

    @property
    def roughly(self) -> float:
        """For comparing figures whose decimal mark is not yet known."""
        return float(self.value(None) or self.value("point") or 0)

    def value(self, mark: str | None) -> Decimal | None:
        if not self.ambiguous:
            return self.by_comma if self.by_point is None else self.by_point
        return self.by_point if mark == "point" else self.by_comma if mark == "comma" else None


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", re.sub("(?<=\\d)(?=[¼-¾⅛-⅞])", " ", text)).translate(_PLAIN)
    return text.lower().strip()


@lru_cache(2**16, typed=True)
def figure(text: str) -> Figure | None:
    if isinstance(text, Exact):
        number, _, unit = text.partition(" ")
        return Figure(Decimal(number), Decimal(number), unit) if Decimal(number).is_finite() else None
    if len(text) > _LONGEST or (text[:3].isalpha() and text[:3].lower() != "app"):
        return None
    if text.isascii() and text.isdecimal():
        return Figure(Decimal(text), Decimal(text))
    text = _plain(text)
    if feet := _FEET_AND_INCHES.fullmatch(text):
        inches = 12 * Decimal(feet[1]) + Decimal(feet[2])
        return Figure(inches, inches, "in")
    if pounds := _POUNDS_AND_OUNCES.fullmatch(text):
        ounces = 16 * Decimal(pounds[1]) + Decimal(pounds[2])
        return Figure(ounces, ounces, "oz")
    if not (match := _FIGURE.fullmatch(text)):
        return None
    suffix = fold(match["suffix"]).strip("()[] ")
    if match["over"]:
        value = Decimal(match["whole"] or 0) + Decimal(match["over"]) / Decimal(match["under"])
        return Figure(value, value, suffix) if int(match["over"]) < int(match["under"]) else None
    by_point, by_comma = (_value(match["digits"], match["power"] or "", *marks) for marks in (".,", ",."))
    return None if by_point is None and by_comma is None else Figure(by_point, by_comma, suffix)


def _value(digits: str, power: str, mark: str, grouping: str) -> Decimal | None:
    whole, _, fraction = digits.partition(mark)
    if not re.fullmatch(rf"[+-]?(\d*|[1-9]\d{{0,2}}([{grouping} ']\d{{3}})+)", whole) or re.search(r"\D", fraction):
        return None
    return Decimal(re.sub(r"[., ']", "", whole) + (f".{fraction}" if fraction else "") + power)


@lru_cache(2**14)
def three_figures(text: str) -> tuple[Figure, Figure, Figure] | None:
    """Such as "120x80x95 cm" or "L55 x W55 x H90". One unit at the end is that of all. "Ø60 x 90" gives its Ø twice."""
    if len(text) > _LONGEST:
        return None
    if bare := _BARE_SIZES.fullmatch(text):  # By far the commonest form.
        first, second, third = (Figure(Decimal(digits), Decimal(digits)) for digits in bare.groups())
        return first, second, third
    text = _DIAMETER.sub("ø", _AROUND_SIZES.sub("", _plain(text).rstrip(".")))
    if order := _ORDER.search(text):
        plain = three_figures(text.replace(order[0], " "))
        if plain is None or any(one.label for one in plain):
            return None
        first, second, third = (replace(one, label=label) for one, label in zip(plain, order.groups(), strict=True))
        return first, second, third
    if re.fullmatch(r"\d+-\d\d?/(?:2|4|8|16|32)\D*", text):  # One size, such as 15-3/4.
        return None
    if enclosed := re.fullmatch(r"\((.*)\) ?([a-z]*)", text):
        text = enclosed[1] + enclosed[2]
    for parts in (
        _TIMES.split(text),
        re.split(r"/|;|, |-", text),
        re.split(rf"[ ,;/]+(?={_LABEL[:1]}?:{_LABEL[1:]} ?[:=]? ?\d)", text),
    ):
        found = [_labelled(part.strip()) for part in parts[:4]]
        figures = [one for one in found if one is not None]
        is_round = len(figures) == 2 and [one.label for one in figures].count("ø") == 1
        if len(found) != len(figures) or not (is_round or len(figures) == 3) or _DATE.fullmatch(text):
            continue
        if len(units := {one.suffix for one in figures} - {""}) == 1 and figures[-1].suffix:
            figures = [replace(one, suffix=min(units)) for one in figures]
        if is_round:
            diameter, along = sorted(figures, key=lambda one: one.label != "ø")
            return diameter, diameter, along
        return figures[0], figures[1], figures[2]
    return None


def two_figures(text: str, between: str = _TIMES.pattern) -> tuple[Figure, Figure] | None:
    """Such as "120 x 80 cm"."""
    parts = re.split(between, _plain(text))
    if len(parts) != 2 or (first := figure(parts[0].strip())) is None or (second := figure(parts[1].strip())) is None:
        return None
    return replace(first, suffix=first.suffix or second.suffix), second


def _labelled(part: str) -> Figure | None:
    label = ""
    if before := _LABEL_BEFORE.fullmatch(part):
        label, part = before[1], before[2]
    elif after := _LABEL_AFTER.fullmatch(part):
        label, part = after[2], after[1] + (after[3] or "")
    found = figure(part)
    return replace(found, label=label[:1]) if found and (not found.suffix or found.suffix in UNIT_WORDS) else None
