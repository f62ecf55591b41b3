"""The page's preferences. Each entry is what the user added at once: a sentence with its rules, or one typed rule."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, JsonValue

from stowly.app.server.exchange import refusal_of
from stowly.cargo import Plan, Problem
from stowly.core.documents import Document
from stowly.core.errors import InputError
from stowly.language.preferences import read_preferences
from stowly.rules import Rulebook, Statement
from stowly.rules.registry import read_rule

if TYPE_CHECKING:
    from stowly.models import Model


class Entry(Document):
    sentence: str | None = None
    rules: tuple[dict[str, JsonValue], ...] = Field((), description="Typed rules: what the sentence was read as")
    set_aside: tuple[str, ...] = ()
    read: bool = Field(False, description="Read the sentence now. If that fails, any `rules` that it has still stand")

    @property
    def statements(self) -> list[Statement]:
        origin: Literal["sentence", "rule"] = "sentence" if self.sentence else "rule"
        return [Statement(read_rule(rule), origin, self.sentence, self.set_aside) for rule in self.rules]


def statements_of(entries: Iterable[Entry]) -> list[Statement]:
    return [statement for entry in entries for statement in entry.statements]


def reviewed(
    entries: Sequence[Entry], problem: Problem, previous: Plan | None, model: "Model | None"
) -> list[dict[str, Any]]:
    """For each entry, its rules and their readings, or its refusal. Of two that conflict, the later is refused."""
    answers: dict[int, dict[str, Any]] = {}
    read: dict[int, list[Statement]] = {}
    for index, entry in enumerate(entries):
        try:
            read[index] = _read(entry, problem, previous, model)
        except InputError as error:
            answers[index] = refusal_of(error)

    def accept(indices: Sequence[int], before: list[Statement]) -> list[Statement]:
        """Halving finds a refused entry among thousands in a few tries."""
        statements = [*before, *(statement for index in indices for statement in read[index])]
        try:
            cargo = Rulebook(problem, statements).cargo
        except InputError as error:
            if len(indices) > 1:
                return accept(indices[len(indices) // 2 :], accept(indices[: len(indices) // 2], before))
            answers[indices[0]] = refusal_of(error)
            return before
        for index in indices:
            answers[index] = {
                "rules": [statement.rule.to_dict() for statement in read[index]],
                "readings": [statement.rule.words(cargo) for statement in read[index]],
                "set_aside": read[index][0].set_aside,
            }
        return statements

    if read:
        accept(list(read), [])
    return [answers[index] for index in range(len(entries))]


def _read(entry: Entry, problem: Problem, previous: Plan | None, model: "Model | None") -> list[Statement]:
    statements = entry.statements
    if entry.read and entry.sentence:
        try:
            # What a model has read once is not sent to it again.
            statements = read_preferences([entry.sentence], problem, None if statements else model, previous)
        except InputError:
            if not statements:
                raise
    if not statements:
        raise InputError("This preference is empty.")
    return statements
