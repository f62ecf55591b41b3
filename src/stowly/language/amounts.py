"""Amounts as people say them: "1,5 m", "a metre and a half", "six foot two", "two thirds", "80 per cent"."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from stowly.core.amounts import figure
from stowly.core.units import FACTORS, LENGTH_WORDS, WEIGHT_WORDS, kind_of

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_NUMBERS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_NUMBERS |= {"single": 1, "couple": 2, "pair": 2, "pairs": 2, "double": 2, "twos": 2, "triple": 3, "threes": 3}
_FIRST = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINALS = [*_FIRST.split(), *(f"{word}th" for word, value in _NUMBERS.items() if 12 < value < 20)]
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000}
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_UNITS: dict[str, str] = {**LENGTH_WORDS, **WEIGHT_WORDS, "ton": "t", "tons": "t", "yard": "yd", "yards": "yd"}
_FACTORS = FACTORS | {"yd": 3 * FACTORS["ft"]}
_SMALLER = {"ft": "in", "m": "cm", "lb": "oz"}
_IDLE = {"a", "an", "and", "of", "the", "about", "full", "good", "clear", "whole", "per", "unit", "units"}
_WORD = re.compile(r"\d+[/⁄]\d+|\d{1,3}(?: \d{3})+\b|\d*[.,]?\d+(?:[.,]\d+)*|[^\W\d_]+|[%'\"″′”]")
_MOST_DIGITS = 12


@dataclass(frozen=True)
class Amount:
    """`kind` is "length" (in mm), "weight" (in kg), "share", "number", or "other" for a number of something else."""

    value: Decimal
    kind: str
    factor: Decimal = Decimal(1)  # The size of the unit in which it was said.


def read_ordinal(text: str) -> int | None:
    """Such as "ninth", "twelfth" and "21st"."""
    if digits := re.fullmatch(r"(\d{1,6})(?:st|nd|rd|th)?", text := text.lower()):
        return int(digits[1])
    return _ORDINALS.index(text) + 1 if text in _ORDINALS else None


def _digits(word: str) -> Decimal | None:
    over, _, under = word.replace("⁄", "/").partition("/")
    found = figure(over) if len(word) <= _MOST_DIGITS and word[-1].isdigit() else None
    value = found.value("point") if found else None
    return value if value is None or not under else value / int(under) if int(under) else None


def read_amount(text: str, short_tons: bool = False) -> Amount | None:
    words, said = _WORD.findall(text.lower()), _Said(short_tons)
    return said.amount() if all(said.take(word, words[at - 2 : at]) for at, word in enumerate(words)) else None


@dataclass
class _Said:
    """The words so far: figures that have their units, and then a number that has none yet."""

    short_tons: bool
    measures: list[tuple[Decimal, str]] = field(default_factory=list)
    number: Decimal | None = None
    is_share: bool = False
    is_plain: bool = True

    def take(self, word: str, before: list[str]) -> bool:
        """False if the word cannot follow."""
        if (value := _NUMBERS.get(word, _digits(word))) is not None:
            return self._add(Decimal(value), word.isalpha())
        if word in _SCALES:
            self.number, self.is_share = (self.number or Decimal(1)) * _SCALES[word], False
        elif parts := _FRACTIONS.get(word.removesuffix("s")):
            self._divide(parts, before == ["and", "a"])
        elif word in ("%", "percent", "cent", "pct") and self.number is not None:
            self.number, self.is_share = self.number / 100, True
        elif word in _UNITS:
            count, self.number = Decimal(1) if self.number is None else self.number, None
            is_short = self.short_tons and word in ("ton", "tons")
            self.measures.append((2000 * count, "lb") if is_short else (count, _UNITS[word]))
        elif word not in _IDLE and (self.number is not None or not self.measures):
            self.is_plain = False
        return not word[-1].isdigit()

    def _add(self, value: Decimal, spelt: bool) -> bool:
        """Only as in "1 1/2" and "twenty five" may a number follow another."""
        fits = self.number is None or value < 1 or (spelt and value < self.number and self.number % 10 == 0)
        self.number = (self.number or 0) + value
        return fits

    def _divide(self, parts: int, is_added: bool) -> None:
        if not is_added:
            self.number, self.is_share = (self.number or Decimal(1)) / parts, True
        elif self.number is None and self.measures:
            self.measures.append((Decimal(1) / parts, self.measures[-1][1]))
        else:
            self.number = (self.number or 0) + Decimal(1) / parts

    def amount(self) -> Amount | None:
        measures, number = self.measures, self.number
        if not measures:
            kind = "share" if self.is_share else "number" if self.is_plain else "other"
            return None if number is None else Amount(number, kind)
        if number is not None:  # As in "six foot two".
            measures = [*measures, (number, _SMALLER.get(measures[-1][1], ""))]
        kinds = {unit and ("length" if unit == "yd" else kind_of(unit)) for _, unit in measures}
        if len(kinds) > 1:
            return None
        total = sum((count * _FACTORS[unit] for count, unit in measures), Decimal())
        return Amount(total, kinds.pop(), _FACTORS[measures[0][1]])
