"""Numbers and their units, in the problem's own units."""

import re
from decimal import Decimal

from stowly.cargo import Units
from stowly.core.amounts import figure
from stowly.core.units import LENGTH_WORDS, WEIGHT_WORDS, convert_length, convert_weight
from stowly.language.cargo_grammar.tokens import Unread

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split()) if value},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_FRACTIONS = {
    "half": 2,
    "third": 3,
    "thirds": 3,
    "quarter": 4,
    "quarters": 4,
    "fifth": 5,
    "fifths": 5,
    "tenth": 10,
    "tenths": 10,
}
UNIT_WORDS = {*LENGTH_WORDS, *WEIGHT_WORDS, "ton", "tons"}
_NOT_AFTER_INCHES = {"a", "an", "any", "each", "every", "one", "the", "total", "all"}
_MOST_DIGITS = 12


def _digits(word: str) -> Decimal | None:
    found = figure(word) if len(word) <= _MOST_DIGITS and re.fullmatch(r"[0-9.,]*[0-9]", word) else None
    return found.value("point") if found else None


def _number(words: list[str], at: int) -> tuple[Decimal, int] | None:
    word, after = words[at], words[at + 1]
    if word in ("half", "quarter"):  # "half a metre", "a half metre", "a quarter of a metre"
        unit = next(index for index in range(at + 1, len(words)) if words[index] not in ("of", "a", "an"))
        return (Decimal(1) / _FRACTIONS[word], unit) if words[unit] in UNIT_WORDS and len(words[unit]) > 2 else None
    if word == "a" and after in ("full", "good", "clear", "whole") and words[at + 2] in UNIT_WORDS - {"in"}:
        return Decimal(1), at + 2
    if word == "couple" or (word, after) == ("a", "couple"):
        end = at + 1 + (word == "a")
        return Decimal(2), end + (words[end] == "of")
    if word == "a" and after in ("half", "quarter") and (part := _number(words, at + 1)):
        return part
    if word == "a" and after in ("fifth", "tenth", "quarter") and words[at + 2] == "of":
        return Decimal(1), at + 1
    if word in ("a", "an") and (after in _SCALES or (after in UNIT_WORDS and len(after) > 2)):
        value = Decimal(1)
    elif word in NUMBER_WORDS:
        value = Decimal(NUMBER_WORDS[word])
        if value >= 20 and NUMBER_WORDS.get(after, 10) < 10:
            value, at = value + NUMBER_WORDS[after], at + 1
    elif (digits := _digits(word)) is not None:
        value = digits
    else:
        return None
    at += 1
    if words[at] in _SCALES:
        value, at = value * _SCALES[words[at]], at + 1
        if (more := _number(words, at + (words[at] == "and"))) and more[0] < value and words[more[1] - 1].isalpha():
            value, at = value + more[0], more[1]
    if words[at : at + 3] == ["and", "a", "half"]:
        value, at = value + Decimal("0.5"), at + 3
    return value, at


def read_measure(words: list[str], start: int, units: Units | None) -> tuple[str, float | Unread, int] | None:
    """The kinds, value and end of a measure that starts there. The value may be the reason why it cannot be used."""
    words = [*words[start : start + 16], *[""] * 6]
    if not (found := _number(words, 0)):
        return None
    value, at = found
    if words[at] == "(" and _digits(words[at + 1]) == value and words[at + 2] == ",":  # "two (2)"
        at += 3
    unit, units = words[at], units or Units()
    if unit in _FRACTIONS and value < _FRACTIONS[unit]:
        return "FRACTION PCT", float(value) / _FRACTIONS[unit], start + at + 1
    if unit in ("%", "percent", "pct") or words[at : at + 2] == ["per", "cent"]:
        return "PCT", float(value) / 100, start + at + 1 + (unit == "per")
    if unit in LENGTH_WORDS and not (unit == "in" and words[at + 1] in _NOT_AFTER_INCHES):
        if units.length is None:
            return "LEN", _no_units("lengths", unit), start + at + 1
        length = convert_length(value, LENGTH_WORDS[unit], units.length)
        if words[at + 1 : at + 4] == ["and", "a", "half"]:
            length, at = length + convert_length(Decimal("0.5"), LENGTH_WORDS[unit], units.length), at + 3
        elif (
            LENGTH_WORDS[unit] == "ft"
            and (inches := _digits(words[at + 1]))
            and LENGTH_WORDS.get(words[at + 2]) == "in"
        ):
            length, at = length + convert_length(inches, "in", units.length), at + 2
        return "LEN", float(length), start + at + 1
    if unit in WEIGHT_WORDS or unit in ("ton", "tons"):
        if units.weight is None:
            return "WT", _no_units("weights", unit), start + at + 1
        if words[at + 1 : at + 4] == ["and", "a", "half"]:
            value, at = value + Decimal("0.5"), at + 3
        if unit not in WEIGHT_WORDS:  # Those who weigh in pounds mean the short ton.
            value, unit = (value * 2000, "lb") if units.weight in ("lb", "oz") else (value, "t")
        return "WT", float(convert_weight(value, WEIGHT_WORDS[unit], units.weight)), start + at + 1
    if unit in ("unit", "units") and units.length is None:
        return "LEN", float(value), start + at + 1
    bare = "NUM ONE" if value == 1 else "NUM"
    return f"{bare} LEN" if units.length is None and words[0] != "one" else bare, float(value), start + at


def _no_units(what: str, unit: str) -> Unread:
    return Unread(
        f"The problem does not say what unit its {what} are in, so {unit!r} cannot be converted. Give it units.",
        certain=True,
    )
