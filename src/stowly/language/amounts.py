"""Amounts as people say them: "1,5 m", "a metre and a half", "six foot two", "two thirds", "80 per cent"."""

import re
from dataclasses import dataclass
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
    words, number, is_share, is_plain = _WORD.findall(text.lower()), None, False, True
    measures: list[tuple[Decimal, str]] = []
    for at, word in enumerate(words):
        if (value := _NUMBERS.get(word, _digits(word))) is not None:
            if number is not None and not (value < 1 or (word.isalpha() and value < number and number % 10 == 0)):
                return None
            number = (number or 0) + Decimal(value)
        elif word[-1].isdigit():
            return None
        elif word in _SCALES:
            number, is_share = (number or Decimal(1)) * _SCALES[word], False
        elif parts := _FRACTIONS.get(word.removesuffix("s")):
            if words[at - 2 : at] != ["and", "a"]:
                number, is_share = (number or Decimal(1)) / parts, True
            elif number is None and measures:
                measures.append((Decimal(1) / parts, measures[-1][1]))
            else:
                number = (number or 0) + Decimal(1) / parts
        elif word in ("%", "percent", "cent", "pct") and number is not None:
            number, is_share = number / 100, True
        elif word in _UNITS:
            count, unit = Decimal(1) if number is None else number, _UNITS[word]
            measures.append((2000 * count, "lb") if short_tons and word in ("ton", "tons") else (count, unit))
            number = None
        elif word not in _IDLE and (number is not None or not measures):
            is_plain = False
    if not measures:
        return None if number is None else Amount(number, "share" if is_share else "number" if is_plain else "other")
    if number is not None:
        measures.append((number, _SMALLER.get(measures[-1][1], "")))
    kinds = {unit and ("length" if unit == "yd" else kind_of(unit)) for _, unit in measures}
    if len(kinds) > 1:
        return None
    total = sum((count * _FACTORS[unit] for count, unit in measures), Decimal())
    return Amount(total, kinds.pop(), _FACTORS[measures[0][1]])
