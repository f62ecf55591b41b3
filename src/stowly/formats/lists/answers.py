"""Trying a question's answers: to settle it where only one is possible, and else to show the cargo of each."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from stowly.core import limits
from stowly.formats.lists.grid import Sheet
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


def read_lines(content: bytes, filename: str, options: Options, most_rows: int = limits.MAX_LIST_ROWS) -> Lines:
    sheets = read_sheets(content, filename, options.settings.get("encoding"))
    trials = _Trials(sheets, filename, most_rows)
    try:
        return trials.read(options)
    except Unclear as unclear:
        question = Question(str(unclear), trials.answers(unclear, options))
        raise ListError(_in_words(question, options), question, unclear.columns) from None


class _Trials:
    def __init__(self, sheets: list[Sheet], filename: str, most_rows: int) -> None:
        self._lines: Callable[[Options], Lines] = lambda options: lines_of(sheets, filename, options, most_rows)
        self._left = min(_MOST_TRIALS, _MOST_ROWS_TRIED // sum(len(sheet.rows) for sheet in sheets))

    def read(self, options: Options) -> Lines:
        try:
            return self._lines(options)
        except Unclear as unclear:
            if not unclear.provable:
                raise
            outcomes = {label: self._outcome(options.answered(entries)) for label, entries in unclear.offered.items()}
            possible = [label for label, outcome in outcomes.items() if not isinstance(outcome, Contradiction)]
            if len(possible) != 1 or possible[0] not in unclear.provable:
                raise
            if isinstance(outcome := outcomes[possible[0]], ListError):
                raise outcome from None
            return outcome

    def _outcome(self, options: Options) -> Lines | ListError:
        try:
            return self.read(options)
        except ListError as error:
            return error

    def answers(self, unclear: Unclear, options: Options) -> tuple[Answer, ...]:
        answers: list[Answer] = []
        seen: set[_Cargo] = set()
        for label, entries in {**unclear.offered, **unclear.guesses}.items():
            guess, untried = label not in unclear.offered, self._left <= 0
            cargoes = self._cargoes(options.answered(entries), guess)
            if not guess or untried or cargoes - seen:
                answers.append(Answer(label, entries, _described(cargoes) if self._left >= 0 else ""))
                seen |= cargoes
        return tuple(answers)

    def _cargoes(self, options: Options, guess: bool) -> set[_Cargo]:
        """Several, if a further question follows."""
        self._left -= 1
        if self._left < 0:
            return set()
        outcome = self._outcome(options)
        if isinstance(outcome, Lines):
            with suppress(ListError):
                return {_cargo(outcome)}
        elif isinstance(outcome, Unclear) and not (guess and isinstance(outcome, Contradiction)):
            further = (options.answered(entries) for entries in outcome.offered.values())
            return {cargo for one in further for cargo in self._cargoes(one, guess)}
        return set()


def _cargo(read: Lines) -> _Cargo:
    for line in read.lines:
        if line.fault and not line.order:
            raise line.fault
    items = [line.item for line in read.lines if not line.fault]
    weight = sum((item["weight"] or 0) * item["quantity"] for item in items) if read.units["weight"] else 0
    volume = sum(i["length"] * i["width"] * i["height"] * i["quantity"] for i in items) if read.units["length"] else 0
    kept_clear = sum(item["quantity"] for item in items if not item["stackable"])
    return _Cargo(sum(item["quantity"] for item in items), Decimal(weight), Decimal(volume) / 10**9, kept_clear)


def _described(cargoes: set[_Cargo]) -> str:
    if not cargoes:
        return ""
    boxes, weights, volumes, kept_clear = zip(*cargoes, strict=True)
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


def _in_words(question: Question, options: Options) -> str:
    """Each option repeats what was given, since a command takes only one --columns."""
    lines = (f"  {option_for(options.answered(one.columns).entries)}  {one}" for one in question.answers)
    return "\n".join([f"{question.text} Add one of these:", *lines])
