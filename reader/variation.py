"""Examples varied afresh each time that they are drawn, so that the parser learns the frame and not the names."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path

from reader.corpus import BRACED, Example, mentions, whole
from stowly.language.notation import Span, pieces
from stowly.language.reading import is_unread

_NUMBER = (
    r"\d|\b(an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|fifty|hundred|half|couple)\b"
)
_UNITS = {
    "length": r"(?<![a-z])(mm|cms?|m|met(re|er)s?|centi\w+|milli\w+|ft|foot|feet|in|inch|inches|units?|yards?)$|[\"']$",
    "weight": r"(?<![a-z])(kgs?|kilo\w*|g|grams?|t|tons?|tonnes?|lbs?|pounds?|oz)$",
}
_BEFORE_A_NAME = ("+", "except", "but", "than", "to", "from", "before")
_JOINTS = (". ", ". ", ". Also ", "; ", ", and ", ". And ", ", ", " and ", " - ")
_HOLDS = re.compile(r"(^|; )(object|on|in|hang|tucked|height|cannot|nothing)\b|others")
_ABOUT_ONE_NAME = re.compile(r"(?:wish )?\w+ \{([^}]+)\}(?! (of|over|under|\w+est)\b| \+)")
_QUALIFIED = r" (of|where|over \{\d|under \{\d|heav|light|larg|small|tall|long|short)"
_WORDINGS = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))


def _alternatives(text: str) -> list[str]:
    return [words.strip() for words in text.split("|")]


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


def _joined(first: str, joint: str, second: str) -> str:
    return first.rstrip(".") + (" " if first[-1] in "?!" else joint) + second


def _subject(example: Example) -> str | None:
    """What a pronoun after the text would stand for: the first name, if every statement is about it."""
    if example.task == "place":
        return found[1] if (found := re.match(r"object \{(.+?)\}", example.program)) else None
    names = {found and found[1] for found in map(_ABOUT_ONE_NAME.match, example.program.split(" ; "))}
    if len(names) > 1 or not (name := names.pop()) or not _sorts(example)[name.lower()]:
        return None
    starts = {words: mentions(words, example.text)[0].start for words in BRACED.findall(example.program)}
    return name if starts[name] == min(starts.values()) else None


def _about(example: Example, name: str) -> Example | None:
    """The text with a pronoun for its subject, which the program calls `name`."""
    if not (own := _subject(example)) or (example.task == "pack" and not own.endswith("s")):
        return None
    found = list(re.finditer(rf"(?i)(?:^|\b(?:all )?(?:the|this) ){re.escape(own)}(?![\w'])", example.text))
    if len(found) != 1 or len(mentions(own, example.text)) != 1:
        return None
    start, end = found[0].span()
    pronoun = ("them" if start else "they") if name.endswith("s") else "it"
    text = example.text[:start] + pronoun + example.text[end:]
    return Example(example.task, text, example.program.replace(f"{{{own}}}", f"{{{name}}}"))


class Variation:
    """Swaps names, amounts and wordings, lengthens lists, joins texts, and adds remarks and typing slips."""

    def __init__(self, examples: Sequence[Example], rng: random.Random) -> None:
        self.examples, self.rng = examples, rng
        packing = [example for example in examples if example.task == "pack"]
        placing = [example for example in examples if example.task == "place" and not _HOLDS.search(example.program)]
        self.sequels = {"pack": packing, "place": placing}
        pools = defaultdict(set)
        for example in dict.fromkeys(examples):
            for span, sort in _sorts(example).items():
                pools[sort].add(span)
        self.pools = {sort: sorted(spans) for sort, spans in pools.items()}
        self.rewordings = {
            task: [
                (whole(words), _alternatives(others))
                for usual, others in (_WORDINGS["both"]["rewordings"] | _WORDINGS[task]["rewordings"]).items()
                for words in _alternatives(usual)
            ]
            for task in self.sequels
        }

    def draw(self) -> Example:
        rng, example = self.rng, self._swapped(self.rng.choice(self.examples))
        for chance, change in ((0.08, self._listed), (0.25, self._continued), (0.2, self._remarked)):
            example = change(example) if rng.random() < chance and len(example.text) < 140 else example
        task, text, program = self._reworded(example)
        if rng.random() < 0.2:
            spans = program.lower()
            text = re.sub(
                r"[A-Za-z]{4,}",
                lambda m: m[0] if m[0][:4].lower() in spans or rng.random() > 0.08 else _slip(m[0], rng),
                text,
            )
        if rng.random() < 0.3:
            text = text.rstrip(".") if text.endswith(".") else text + "."
        return Example(task, text, program)

    def _listed(self, example: Example) -> Example:
        """One name becomes a list of two to four."""
        sort = ("pack", True)
        names = [name for name, own in _sorts(example).items() if own == sort]
        if not names or len(found := mentions(self.rng.choice(names), example.text)) != 1:
            return example
        *middle, last = more = self.rng.sample(self.pools[sort], min(self.rng.randint(1, 3), len(self.pools[sort])))
        before, after, term = example.text[: found[0].end], example.text[found[0].end :], f"{{{found[0].text}}}"
        is_qualified = re.search(re.escape(term) + _QUALIFIED, example.program)
        if is_qualified or after.startswith("'") or any(words in example.text.lower() for words in more):
            return example
        the = self.rng.choice(["", "the "])
        joint = "or" if re.search(r"(?i)\b(no|not|nothing|never)\b|n't", before) else "and"
        text = "".join([before, *(f", {the}{words}" for words in middle), f" {joint} {the}{last}", after])
        program = example.program.replace(term, " + ".join([term, *(f"{{{words}}}" for words in more)]))
        return example if term not in example.program else Example("pack", text, program)

    def _continued(self, example: Example) -> Example:
        """With a second text, which may speak of the first one's subject as "it"."""
        if not (sequels := self.sequels[example.task]):
            return example
        tries = [self.rng.choice(sequels) for _ in range(8)]
        name = _subject(example) if self.rng.random() < 0.6 else None
        then = next(filter(None, (name and _about(one, name) for one in tries)), None) or self._swapped(tries[0])
        programs = (example.program, then.program)
        asked = [part for part in programs if part.split()[0] != "nothing"] or [max(programs)]
        text = _joined(example.text, self.rng.choice(_JOINTS), then.text)
        return Example(example.task, text, "cannot" if "cannot" in asked else " ; ".join(asked))

    def _remarked(self, example: Example) -> Example:
        rng, remarks, name = self.rng, _WORDINGS[example.task]["remarks"], _subject(example)
        if not name or rng.random() < 0.4:
            remark = rng.choice(_alternatives(remarks["after"]))
            return example._replace(text=_joined(example.text, rng.choice([", ", ", ", ". ", " - "]), remark))
        story = rng.choice(_alternatives(remarks["before"]))
        example = (_about(example, name) if "~" in story else None) or example
        joint = rng.choice([". ", ", so ", ", ", ": "])
        return example._replace(text=_joined(story.replace("~", name), joint, example.text))

    def _reworded(self, example: Example) -> Example:
        text, spans = example.text, BRACED.findall(example.program)
        for usual, others in self.rewordings[example.task]:
            found = usual.search(text)
            taken = (at for words in spans for at in mentions(words, text))
            if found and self.rng.random() < 0.35 and is_unread(Span(found[0], *found.span()), taken):
                text = text[: found.start()] + self.rng.choice(others) + text[found.end() :]
        return example._replace(text=text)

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
