"""The errors that users see."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


class InputError(ValueError):
    """The input or a preference was refused. The message names the cause and, where there is one, the fix."""


@dataclass(frozen=True)
class Choice:
    """One reading of a sentence. Give `text` in its place to have it read so. For packing it has `rules`."""

    words: str
    text: str
    rules: tuple[dict[str, Any], ...] = ()


class UnsureError(InputError):
    """The sentence may mean any of the choices, which have the likeliest first. One alone is only a guess."""

    def __init__(self, sentence: str, choices: Sequence[Choice]) -> None:
        super().__init__(sentence, choices)
        self.sentence, self.choices = sentence, tuple(choices)

    @property
    def question(self) -> str:
        return f'It is not certain what "{self.sentence}" means.'

    def __str__(self) -> str:
        listed = (f"  {n}. {choice.words}\n     {choice.text}" for n, choice in enumerate(self.choices, 1))
        return "\n".join([f"{self.question} Reword it, or give the line under your choice in its place.", *listed])


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the import of an optional dependency, so that its absence names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra ({error.name} is missing). "
            f'In your Stowly checkout, run: pip install ".[{extra}]"'
        ) from error
