"""Packages' numbers, such as "3-32", and how many packages they stand for."""

import re
from collections.abc import Iterable
from itertools import pairwise

_NUMBER = r"(?:\D{0,8}?)(\d{1,9})(?:/\d{1,9})?"
RANGE = re.compile(rf"{_NUMBER} ?(?i:-+|–|—|~|～|\.\.+|to|thru|through|t/m|bis|à|a|al) ?{_NUMBER}")
ONE_OF = re.compile(r"\d+ ?(?:/|of|von|de|di|van|sur) ?\d+")
_SEPARATOR = re.compile(r" ?[,;&+] ?")
# What a spreadsheet makes of 2-10.
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[-. ]+[^\W\d]{3}|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-\d\d")


def numbered_count(text: str) -> int | None:
    """Of such as "1-10, 21-25", or None if that is no way to number packages."""
    count = 0
    for part in _SEPARATOR.split(text):
        span = RANGE.fullmatch(part)
        packages = int(span[2]) - int(span[1]) + 1 if span else 1
        if not part or packages < 1 or _DATE.fullmatch(part):
            return None
        count += packages
    return count


def shared_start(cells: Iterable[str]) -> int:
    """Or 0. With one, such as 24-101 and 24-102, they are no ranges."""
    starts = [(span.string[: span.start(1)], int(span[1])) for span in map(RANGE.fullmatch, set(cells)) if span]
    return starts[0][1] if len(starts) > 1 == len(set(starts)) else 0


def are_successive_ranges(cells: list[str]) -> bool:
    """Such as 1-4, 5, 6-10, which number packages under any header."""
    last = 0
    for cell in cells:
        span = re.fullmatch(r"(\d{1,9})(?: ?[-–~] ?(\d{1,9}))?", cell)
        if not span or int(span[1]) != last + 1:
            return False
        last = int(span[2] or span[1])
    return last > len(cells) > 1


def are_line_numbers(cells: list[str]) -> bool:
    """1, 2, 3 or 10, 20, 30. Each may stand on several rows, and they may start again under a heading."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    if len(numbers) < len(cells) or len(set(numbers)) < 3:
        return False
    step = 10 if numbers[0] == 10 else 1
    return all(after - before in (0, step) or after == step == numbers[0] for before, after in pairwise(numbers))
