"""What a list leaves open, as data, and the refusals that carry it."""

from collections.abc import Mapping
from dataclasses import dataclass

from stowly.core.errors import InputError

Entries = Mapping[str, str]  # What `--columns` takes.
Choices = Mapping[str, Entries]  # By a label that says what the entries mean.
IGNORE_REMARKS = {"Go on without it": {"remarks": "ignore"}}


@dataclass(frozen=True)
class Column:
    """How one column was read. With no field it is kept as an attribute."""

    index: int
    header: str
    samples: tuple[str, ...]
    field: str | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Answer:
    label: str
    columns: Entries  # To add to those given so far.
    cargo: str  # Such as "400 boxes, 4.6 t, 16.2 m³". Empty if it is not known.

    def __str__(self) -> str:
        return f"{self.label}: {self.cargo}" if self.cargo else self.label


@dataclass(frozen=True)
class Question:
    text: str
    answers: tuple[Answer, ...]


class ListError(InputError):
    """A refused list, with its columns as far as they were read and, if an answer would settle it, the question."""

    def __init__(self, message: str, question: Question | None = None, columns: tuple[Column, ...] = ()) -> None:
        super().__init__(message)
        self.question, self.columns = question, columns

    @property
    def choices(self) -> dict[str, dict[str, str]]:
        return {answer.label: dict(answer.columns) for answer in self.question.answers} if self.question else {}


class Unclear(ListError):
    """A question whose answers have not been tried yet. The `guesses` are offered only if they give cargo."""

    def __init__(self, cause: str, choices: Choices, guesses: Choices | None = None) -> None:
        super().__init__(cause)
        self.offered, self.guesses = choices, guesses or {}


class Contradiction(Unclear):
    """The list as it was read disagrees with its own figures, or with physics."""
