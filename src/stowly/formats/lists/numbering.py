"""Packages' numbers, such as "3-32", and how many packages they stand for."""

import re
from itertools import pairwise

from stowly.formats.lists.grid import Row
from stowly.formats.lists.table import ListError, Table, ask

_NUMBER = r"(?:\D{0,8}?)(\d{1,9})(?:/\d{1,9})?"
PACKAGE_RANGE = re.compile(rf"{_NUMBER} ?(?i:-+|–|—|~|～|\.\.+|to|thru|through|t/m|bis|à|a) ?{_NUMBER}")
ONE_OF_SEVERAL = re.compile(r"\d+ ?(?:/|of|von|de|di|van|sur) ?\d+")
# What a spreadsheet makes of 2-10.
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[-. ]+[^\W\d]{3}|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-\d\d")


def package_numbers(table: Table, row: Row) -> str:
    return "-".join(filter(None, (table.text(row, "package_numbers"), table.text(row, "last_package"))))


def numbered_count(table: Table, row: Row) -> int:
    count = 0
    for part in re.split(r" ?[,;&+] ?", package_numbers(table, row)):
        first, last = map(int, span.groups()) if (span := PACKAGE_RANGE.fullmatch(part)) else (1, 1)
        if not part or last < first or _DATE.fullmatch(part):
            raise ListError(f"{table.holds(row, 'package_numbers')}, where a number or a range such as 3-32 is needed.")
        count += last - first + 1
    return count


def are_successive_ranges(cells: list[str]) -> bool:
    """Such as 1-4, 5, 6-10, which number packages under any header."""
    spans = []
    for cell in cells:
        if not (span := re.fullmatch(r"(\d{1,9})(?: ?[-–~] ?(\d{1,9}))?", cell)):
            return False
        spans.append((int(span[1]), int(span[2] or span[1])))
    follow = all(after[0] == before[1] + 1 for before, after in pairwise([(0, 0), *spans]))
    return follow and len(spans) > 1 and any(last > first for first, last in spans)


def refuse_labels_as_ranges(table: Table, rows: list[Row]) -> None:
    """24-101 and 24-102 name two packages, and among ranges 11/15 may be one package or five."""
    texts = list(dict.fromkeys(package_numbers(table, row) for row in rows))
    starts = [text[: span.end(1)] for text in texts if (span := PACKAGE_RANGE.fullmatch(text))]
    shared = len(starts) == len(texts) > 1 and len(set(starts)) == 1
    slashed = [text for text in texts if "/" in text]
    mixed = bool(slashed) and all(map(ONE_OF_SEVERAL.fullmatch, slashed))
    if (shared or mixed) and "package_numbers" not in table.forced:
        index = table.fields["package_numbers"]
        raise ask(
            f"It is not clear whether {table.label(index)} holds ranges or the names of single packages.",
            {
                "a dash makes a range": {"package_numbers": table.reference(index)},
                "they are names": {"attribute": table.reference(index)},
            },
        )
