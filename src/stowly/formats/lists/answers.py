"""Trying a question's answers: to show the cargo that each would give."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from stowly.core import limits
from stowly.formats.lists.lines import Lines, lines_of
from stowly.formats.lists.options import Options, option_for
from stowly.formats.lists.questions import Answer, Contradiction, ListError, Question, Unclear
from stowly.formats.lists.sheets import read_sheets

# Every answer costs a reading, so those of a long list are not all tried.
_MOST_TRIALS, _MOST_ROWS_TRIED = 60, 100_000


class _Cargo(NamedTuple):
    boxes: int
    kilograms: Decimal
    cubic_metres: Decimal
    kept_clear: int
    weight: Decimal  # With or without a unit, to tell answers apart.


def read_lines(content: bytes, filename: str, options: Options, most_rows: int = limits.MAX_LIST_ROWS) -> Lines:
    sheets = read_sheets(content, filename, options.settings.get("encoding"))
    read = partial(lines_of, sheets, filename, most_rows=most_rows)
    trials = _Trials(read, min(_MOST_TRIALS, _MOST_ROWS_TRIED // sum(len(sheet.rows) for sheet in sheets)))
    try:
        return _with_possible_mark(read, options)
    except Unclear as unclear:
        question = Question(str(unclear), tuple(trials.answers(unclear, options)))
        # Each option repeats what was given, since a command takes only one --columns.
        lines = (f"  {option_for(options.answered(one.columns).entries)}  {one}" for one in question.answers)
        raise ListError("\n".join([f"{unclear} Add one of these:", *lines]), question, unclear.columns) from None


def _with_possible_mark(read: Callable[[Options], Lines], options: Options) -> Lines:
    """A decimal mark stands if it gives the cargo, and the other contradicts physics or the list's figures."""
    try:
        return read(options)
    except Unclear as unclear:
        possible: list[Lines | ListError] = []
        for entries in (entries for entries in unclear.offered.values() if "decimal" in entries):
            try:
                possible.append(read(options.answered(entries)))
            except ListError as error:
                possible += [] if isinstance(error, Contradiction) else [error]
        if len(possible) == 1 and isinstance(possible[0], Lines):
            return possible[0]
        raise


@dataclass
class _Trials:
    read: Callable[[Options], Lines]
    left: int

    def answers(self, unclear: Unclear, options: Options) -> Iterator[Answer]:
        seen: set[_Cargo | None] = set()
        for label, entries in {**unclear.offered, **unclear.guesses}.items():
            guess = label not in unclear.offered
            cargoes = self._cargoes(options.answered(entries), guess)
            if not guess or cargoes - seen:
                known = {cargo for cargo in cargoes if cargo}
                yield Answer(label, entries, _described(known) if known and known == cargoes else "")
                seen |= known

    def _cargoes(self, options: Options, guess: bool, further: int = 1) -> set[_Cargo | None]:
        """Several, if a further question follows. None stands for any that is not known yet."""
        self.left -= 1
        try:
            return {_cargo(self.read(options)) if self.left >= 0 else None}
        except Unclear as unclear:
            if guess and isinstance(unclear, Contradiction):
                return set()
            answered = map(options.answered, unclear.offered.values())
            return set().union(*(self._cargoes(one, guess, further - 1) for one in answered)) if further else {None}
        except ListError:
            return set()


def _cargo(read: Lines) -> _Cargo:
    for line in read.lines:
        if line.fault and not line.order:
            raise line.fault
    items = [line.item for line in read.lines if not line.fault]
    weight = Decimal(sum((item["weight"] or 0) * item["quantity"] for item in items))
    volume = Decimal(sum(item["length"] * item["width"] * item["height"] * item["quantity"] for item in items)) / 10**9
    boxes, kept_clear = sum(i["quantity"] for i in items), sum(i["quantity"] for i in items if not i["stackable"])
    return _Cargo(boxes, weight * bool(read.units["weight"]), volume * bool(read.units["length"]), kept_clear, weight)


def _described(cargoes: set[_Cargo]) -> str:
    boxes, weights, volumes, kept_clear, _ = zip(*cargoes, strict=True)
    parts = [
        _span(boxes, "{:,}".format) + (" box" if max(boxes) == 1 else " boxes"),
        max(weights) and _span(weights, lambda kg: f"{_short(kg / 1000)} t" if kg >= 1000 else f"{_short(kg)} kg"),
        max(volumes) and _span(volumes, _short) + " m³",
        max(kept_clear) and _span(kept_clear, "{:,}".format) + " with nothing on top",
    ]
    return ", ".join(filter(None, parts))


def _span(values: Iterable[Decimal], say: Callable[[Decimal], str]) -> str:
    ordered = list(dict.fromkeys(map(say, sorted(values))))
    return " or ".join(ordered) if len(ordered) < 3 else f"{ordered[0]} to {ordered[-1]}"


def _short(value: Decimal) -> str:
    return f"{Decimal(f'{value:.3g}').normalize():,f}"
