"""How often the parser gives exactly the programs of the test files: python -m reader.measure [WEIGHTS]"""

import sys
from collections import Counter
from pathlib import Path

from reader import corpus
from stowly.language.notation import written
from stowly.language.parser import SHIPPED, Parser


def ranked(parser: Parser, example: corpus.Example) -> list[frozenset[str]]:
    chances: dict[frozenset[str], float] = {}
    for program, chance in parser.programs(example.task, example.text):
        said = statements(written(program))
        chances[said] = chances.get(said, 0) + chance
    return sorted(chances, key=lambda said: -chances[said])


def statements(program: str) -> frozenset[str]:
    """Neither case nor order counts."""
    return frozenset(program.lower().split(" ; "))


def main() -> None:
    parser, counts = Parser(Path(sys.argv[1]) if sys.argv[1:] else SHIPPED), Counter[tuple[str, int]]()
    for example in corpus.examples(corpus.TESTS):
        found, wanted = ranked(parser, example), statements(example.program)
        counts.update((example.task, first) for first in (0, 1, 3) if not first or wanted in found[:first])
    for task in ("pack", "place"):
        total, first, three = (counts[task, first] for first in (0, 1, 3))
        print(f"{task}: of {total}, {first / total:.1%} first and {three / total:.1%} in the first three")


if __name__ == "__main__":
    main()
