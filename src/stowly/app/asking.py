"""Questions about a list or a sentence, asked on the spot in a terminal, and the answers saved for a list's layout."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from stowly.app.terminal import Terminal
from stowly.core.errors import Choice, InputError, UnsureError
from stowly.formats.lists import ListError, Question
from stowly.formats.lists.options import as_text, option_for, read_options
from stowly.formats.saved_answers import Entries, lasting, save_answers, saved_answers

_T = TypeVar("_T")


def with_answers(cargo: Path, columns: str | None, remember: bool, read: Callable[[str], _T]) -> _T:
    """What `read` gives once the list has no more questions. Without a terminal, the first is the refusal."""
    terminal, given = Terminal(stderr=True), read_options(None, columns).entries
    saved = [] if remember else saved_answers(cargo, given)
    if saved:
        terminal.say(f"Using the answers saved for this layout: {option_for(saved)}. --remember replaces them.", "dim")
    answers: Entries = []
    while True:
        try:
            result = read(as_text([*saved, *given, *answers]))
            break
        except ListError as error:
            # A list from a pipe cannot be read again.
            if not (error.question and _is_attended()) or cargo.is_fifo():
                raise
            answers += _answer(error.question, terminal)
    if answers:
        terminal.say(f"To give these answers at once, add {option_for([*given, *answers])}", "dim")
    if remember or (lasting(answers) and _typed("Remember for lists with the same headers? [y/N]") in ("y", "yes")):
        terminal.say(f"The answers are saved in {save_answers(cargo, [*saved, *given, *answers])}", "dim")
    return result


def choose_reading(unsure: UnsureError) -> Choice:
    """Without a terminal, the choices are the refusal."""
    if not _is_attended():
        raise unsure
    terminal = Terminal(stderr=True)
    choice = unsure.choices[_picked(unsure.question, [choice.words for choice in unsure.choices], terminal)]
    terminal.say(f"To have it read so at once, give: {choice.text}", "dim")
    return choice


def _is_attended() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _answer(question: Question, terminal: Terminal) -> Entries:
    return list(question.answers[_picked(question.text, question.answers, terminal)].columns.items())


def _picked(question: str, answers: Sequence[object], terminal: Terminal) -> int:
    terminal.say(question, "bold")
    numbers = [str(number) for number in range(1, len(answers) + 1)]
    for number, answer in zip(numbers, answers, strict=True):
        terminal.say(f"  {number}. {answer}")
    while (choice := _typed(f"Type {' or '.join(numbers)}, or nothing to stop:")) not in numbers:
        if not choice:
            raise InputError("The question was not answered, so nothing was done.")
    return numbers.index(choice)


def _typed(prompt: str) -> str:
    print(prompt, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower()
