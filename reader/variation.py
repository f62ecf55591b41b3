"""Examples varied afresh each time that they are drawn, so that the parser learns the frame and not the names."""

import random
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from reader.corpus import BRACED, Example, whole
from stowly.language.notation import pieces

_NUMBER = (
    r"\d|\b(an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|fifty|hundred|half|couple)\b"
)
_UNITS = {
    "length": r"(?<![a-z])(mm|cms?|m|met(re|er)s?|centi\w+|milli\w+|ft|foot|feet|in|inch|inches|units?|yards?)$|[\"']$",
    "weight": r"(?<![a-z])(kgs?|kilo\w*|g|grams?|t|tons?|tonnes?|lbs?|pounds?|oz)$",
}
_BEFORE_A_NAME = ("+", "except", "but", "than", "to", "from", "before")
_JOINTS = (". ", ". ", ". Also ", "; ", ", and ", ". And ", ", ")


def _sort_of(task: str, span: str, before: list[str]) -> Hashable:
    """Spans of one sort can stand in for each other. None: the word itself carries meaning."""
    verb = next(word for word in before if word not in ("wish", "not"))
    if re.search(_NUMBER, span) and (units := [name for name, unit in _UNITS.items() if re.search(unit, span)]):
        return units[0]
    if task == "place":
        is_fixed = re.search(r"wall|floor|ceiling|room|shel|^me$|^you$|camera|(th|\d(st|nd|rd))$", span)
        return None if is_fixed else (task, verb if verb in ("object", "on", "in") else "", span.endswith("s"))
    is_name = before[-1] in (verb, *_BEFORE_A_NAME) or (verb in ("must", "never") and before[-1] != "where")
    if not is_name or verb in ("unmixed", "unload_in_turn", "graded", "keep_clear"):
        return None
    return task, "code" if re.search(r"\d", span) else span.endswith("s")


def _sorts(example: Example) -> dict[str, Hashable]:
    found: dict[str, Hashable] = {}
    before: list[str] = []
    for piece in pieces(example.program.lower()):
        if piece[0] == "{":
            found.setdefault(piece[1:-1], _sort_of(example.task, piece[1:-1], before))
        before = [] if piece == ";" else [*before, piece]
    return found


def _slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    start, letter, rest = word[:at], word[at], word[at + 1 :]
    return rng.choice([start + rest, start + 2 * letter + rest, start + rest[0] + letter + rest[1:]])


class Variation:
    """Swaps names and amounts, joins texts and adds typing slips."""

    def __init__(self, examples: Sequence[Example], rng: random.Random) -> None:
        self.examples, self.rng = examples, rng
        self.packing = [example for example in examples if example.task == "pack"]
        pools = defaultdict(set)
        for example in dict.fromkeys(examples):
            for span, sort in _sorts(example).items():
                pools[sort].add(span)
        self.pools = {sort: sorted(spans) for sort, spans in pools.items()}

    def draw(self) -> Example:
        rng = self.rng
        task, text, program = self._swapped(rng.choice(self.examples))
        while task == "pack" and len(text) < 140 and rng.random() < 0.2:
            _, more, then = self._swapped(rng.choice(self.packing))
            text = text.rstrip(".") + (" " if text[-1] in "?!" else rng.choice(_JOINTS)) + more
            asked = [part for part in (program, then) if part.split()[0] != "nothing"] or [max(program, then)]
            program = "cannot" if "cannot" in asked else " ; ".join(asked)
        if rng.random() < 0.3:
            spans = program.lower()
            text = re.sub(
                r"[A-Za-z]{4,}",
                lambda m: m[0] if m[0].lower() in spans or rng.random() > 0.08 else _slip(m[0], rng),
                text,
            )
        if rng.random() < 0.3:
            text = text.rstrip(".") if text.endswith(".") else text + "."
        return Example(task, text, program)

    def _swapped(self, example: Example) -> Example:
        sorts = _sorts(example)
        for span, sort in sorts.items():
            overlaps = any(span != other and (span in other or other in span) for other in sorts)
            if not sort or overlaps or self.rng.random() > 0.5:
                continue
            new = self.rng.choice(self.pools[sort])
            text, count = whole(span).subn(new.replace("\\", r"\\"), example.text)
            program = BRACED.sub(lambda m: f"{{{new}}}" if m[1].lower() == span else m[0], example.program)  # noqa: B023
            is_intact = all(words.lower() in text.lower() for words in BRACED.findall(program))
            if count and is_intact and new not in example.text.lower():
                example = Example(example.task, text, program)
        return example
