"""The corpus's lines. `python -m reader.corpus` prints those that break the notation."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stowly.language import notation
from stowly.language.notation import Span, Task, pieces

FOLDER = Path(__file__).parent / "corpus"
TESTS = "*-test.txt"
BRACED = re.compile(r"\{([^{}]+)\}")


class Example(NamedTuple):
    task: Task
    text: str
    program: str


def whole(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z]){re.escape(words)}(?![A-Za-z])", re.I)


def mentions(words: str, text: str) -> list[Span]:
    found = list(whole(words).finditer(text)) or re.finditer(re.escape(words), text, re.I)
    return [Span(match[0], *match.span()) for match in found]


def examples(pattern: str = "*.txt") -> Iterator[Example]:
    for path in sorted(FOLDER.glob(pattern)):
        for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
            text, _, program = line.rpartition("=>")
            yield Example("pack" if path.name.startswith("pack") else "place", text.strip(), " ".join(pieces(program)))


def faults() -> Iterator[str]:
    for example in examples():
        if missing := [words for words in BRACED.findall(example.program) if words.lower() not in example.text.lower()]:
            yield f"{example.text}: {{{missing[0]}}} is not in the text"
            continue
        try:
            notation.statements(example.task, notation.program_of(example.program, example.text))
        except ValueError as error:
            yield f"{example.text}: {error}"


if __name__ == "__main__":
    raise SystemExit("\n".join(faults()) or None)
