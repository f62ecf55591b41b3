"""From the parser's programs to one reading: act when sure, ask when not, and refuse what fits nothing."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, Protocol, TypeVar

from stowly.core.errors import Choice, InputError, UnsureError
from stowly.core.limits import MAX_SENTENCE_CHARACTERS, require_at_most
from stowly.language import notation
from stowly.language.notation import THEN, Phrase, Program, Span, Task, Word
from stowly.language.parser import LONGEST_TEXT, shipped_parser

T = TypeVar("T")
_MEANS = " => "
_MOST_CHOICES, _MOST_GUESSES, _MOST_JOINED, _MOST_CLAUSES_TRIED = 3, 2, 8, 3
_WORTH_OFFERING, _SETTLED = 0.02, 0.9
_UNUSABLE, _MISSED = 0.4, 2.0  # How much a rival counts that cannot be used here, and one that asks for more.
_UNFOUND = 0.05  # Stands for the rivals that the search did not find.
_LOOSE_END = 0.3  # How much of its probability a reading keeps for each name or figure that it does not explain.
_USUAL_TOKENS = 64  # The corpus has few texts that are longer.
_FULL_STOP, _COMMA = re.compile(r"[.!?;] "), re.compile(", ")
_TELLING = re.compile(r"(?i)\b(?!the\b)[^\W\d]+")
_FIGURE = re.compile(r"(?i)\d[\d.,]* ?(%|(?:[cm]?m|kg|lbs?|ft|inch\w*|foot|feet|met[re]+s?|kilos?|high)\b)")
CLAUSE = re.compile(r"(?:(?! because | so that | since )(?:[^.,;:!?()\n]|[.,](?=\d)))+")


class Guess(InputError):
    """The span names nothing for certain, but may stand for any of these words."""

    def __init__(self, cause: str, span: Span, words: Sequence[str]) -> None:
        super().__init__(cause)
        self.span, self.words = span, words


@dataclass(frozen=True)
class Meaning(Generic[T]):
    """A program, grounded. Two with the same `gist` differ in nothing that is worth a question."""

    value: T
    gist: frozenset[Hashable]
    words: str
    loose_ends: int = 0
    rules: tuple[dict[str, Any], ...] = ()


class Ground(Protocol[T]):
    """The cargo or the scene that a text is about."""

    task: Task
    odds: float  # How many times likelier than its strongest rival a reading must be, to be acted on.
    advice: str

    def meaning(self, statements: list[Phrase], text: str) -> Meaning[T]:
        """Raises InputError if the statements cannot be used here."""


@dataclass(frozen=True)
class Understood(Generic[T]):
    value: T
    sentence: str
    set_aside: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Reading(Generic[T]):
    program: Program
    meaning: Meaning[T]
    chance: float
    is_guess: bool

    def choice(self, sentence: str) -> Choice:
        return Choice(self.meaning.words, sentence + _MEANS + notation.written(self.program), self.meaning.rules)


def understand(sentence: str, ground: Ground[T]) -> Understood[T]:
    """The sentence may bring its own program, as a line of the corpus and the text of a `Choice` do."""
    require_at_most(len(sentence), MAX_SENTENCE_CHARACTERS, "characters in one sentence")
    sentence, program = _with_program(sentence, ground.task)
    text = _plain(sentence)
    if not (text or program):
        raise InputError(ground.advice)
    if not program:
        reading = _chosen(sentence, text, ground)
        return Understood(reading.meaning.value, sentence, tuple(_idle_clauses(text, reading.program, ground.task)))
    try:
        return Understood(_meaning(program, text, ground).value, sentence)
    except InputError as error:
        raise InputError(f'"{sentence}" cannot be used. {error}') from None


def _plain(sentence: str) -> str:
    # The space keeps "1½" from becoming "11/2".
    text = unicodedata.normalize("NFKC", re.sub("(?<=\\d)(?=[¼-¾])", " ", sentence)).replace("’", "'")
    lines = (" ".join("".join(c if c.isprintable() else " " for c in line).split()) for line in text.splitlines())
    return re.sub(r"(?<![.,;:!?])\n", ". ", "\n".join(filter(None, lines))).replace("\n", " ")


def _with_program(sentence: str, task: Task) -> tuple[str, Program]:
    text, _, line = sentence.rpartition(_MEANS)
    if text:
        with suppress(ValueError):  # People write arrows too.
            notation.statements(task, program := notation.program_of(line, _plain(text)))
            return text, program
    return sentence, ()


def _meaning(program: Program, text: str, ground: Ground[T]) -> Meaning[T]:
    statements = notation.statements(ground.task, program)
    if any(statement["verb"] == "cannot" for statement in statements):
        raise InputError(ground.advice)
    return ground.meaning(statements, text)


def _chosen(sentence: str, text: str, ground: Ground[T]) -> _Reading[T]:
    found: list[_Reading[T]] = []
    refusals: list[tuple[float, str]] = []
    for program, chance in _programs(text, ground.task):
        try:
            found += _grounded(program, chance, text, ground)
        except InputError as error:
            refusals.append((chance * (1 if "cannot" in program else _UNUSABLE), str(error)))
        if len(found) == 1 and not found[0].is_guess and found[0].chance > _SETTLED:
            break
    ranked = _merged(found)
    if ranked and _stands_out(*ranked, refused=sum(chance for chance, _ in refusals), odds=ground.odds):
        return ranked[0]
    offered = [reading for reading in ranked if reading.chance >= _WORTH_OFFERING][:_MOST_CHOICES]
    weight, cause = max(refusals, default=(0, ground.advice))
    if offered and (cause == ground.advice or offered[0].chance > weight):  # Why a likelier one fails helps more.
        raise UnsureError(sentence, [reading.choice(sentence) for reading in offered])
    raise InputError(f'"{sentence}" was not understood. {cause}')


def _stands_out(best: _Reading[T], *others: _Reading[T], refused: float, odds: float) -> bool:
    """A reading that only asks for less agrees with the best. One that asks for more warns of a missed request."""
    agreeing, rival, gist = best.chance, 0.0, best.meaning.gist
    for other in others:
        if frozenset() < other.meaning.gist < gist:
            agreeing += other.chance
        else:
            rival = max(rival, other.chance * (_MISSED if other.meaning.gist > gist else 1))
    return not best.is_guess and agreeing >= odds * (rival + refused + _UNFOUND)


def _merged(readings: list[_Reading[T]]) -> list[_Reading[T]]:
    """One for each gist, likeliest first."""
    alike: dict[Hashable, list[_Reading[T]]] = {}
    for reading in sorted(readings, key=lambda reading: (reading.is_guess, -reading.chance)):
        alike.setdefault(reading.meaning.gist, []).append(reading)
    groups = [(same[0], sum(one.chance for one in same)) for same in alike.values()]
    return sorted((replace(first, chance=chance) for first, chance in groups), key=lambda reading: -reading.chance)


def _programs(text: str, task: Task) -> Iterable[tuple[Program, float]]:
    """A long text is read in parts, and their programs are joined."""
    parser, parts = shipped_parser(), list(_parts(text))
    if len(parts) == 1:
        return parser.programs(task, text)
    joined: list[tuple[Program, float]] = [((), 1.0)]
    for start, part in parts:
        own = [(_shifted(program, start), chance) for program, chance in parser.programs(task, part)]
        own = [(() if program[0] == "nothing" else (THEN, *program), chance) for program, chance in own]
        longer = [(first + then, p * q) for first, p in joined for then, q in own]
        joined = sorted(longer, key=lambda pair: -pair[1])[:_MOST_JOINED]
    return [(program[1:] or ("nothing",), chance) for program, chance in joined]


def _parts(text: str, start: int = 0) -> Iterator[tuple[int, str]]:
    """Halves the text between sentences, or at a comma if it must, until each part is short enough."""
    length = shipped_parser().length(text)
    breaks = spans_of(_FULL_STOP, text) or (spans_of(_COMMA, text) if length > LONGEST_TEXT else [])
    if breaks and length > _USUAL_TOKENS:
        cut = min((one.end for one in breaks), key=lambda at: abs(2 * at - len(text)))
        yield from _parts(text[:cut].rstrip(), start)
        yield from _parts(text[cut:], start + cut)
    elif length > LONGEST_TEXT:
        raise InputError(f'"{text[:60]}..." is too long to read at once. Give it as several sentences.')
    else:
        yield start, text


def _shifted(program: Program, by: int) -> Program:
    return tuple(Span(w.text, w.start + by, w.end + by) if isinstance(w, Span) else w for w in program)


def _grounded(program: Program, chance: float, text: str, ground: Ground[T], guesses: int = 0) -> list[_Reading[T]]:
    """The program's reading, or one for each guess at a name in it."""
    try:
        meaning = _meaning(program, text, ground)
    except Guess as guess:
        found = []
        for rank, words in enumerate(guess.words if guesses < _MOST_GUESSES else (), 1):
            amended = tuple(replace(guess.span, text=words) if word == guess.span else word for word in program)
            with suppress(InputError):
                found += _grounded(amended, chance / 2**rank, text, ground, guesses + 1)
        if not found:
            raise
        return found
    figures = sum(is_unread(figure, program) for figure in spans_of(_FIGURE, text))
    # With no word that the parser knows, as in "frobnicate the pumps", any reading is a guess.
    frame = (word.text for word in spans_of(_TELLING, text) if is_unread(word, program))
    is_guess = guesses > 0 or not any(map(shipped_parser().knows, frame))
    return [_Reading(program, meaning, chance * _LOOSE_END ** (meaning.loose_ends + figures), is_guess)]


def is_unread(words: Span, program: Iterable[Word]) -> bool:
    return not any(isinstance(span, Span) and span.start < words.end and words.start < span.end for span in program)


def spans_of(pattern: re.Pattern[str], text: str) -> list[Span]:
    return [Span(match[0].strip(), *match.span()) for match in pattern.finditer(text) if match[0].strip()]


def _idle_clauses(text: str, program: Program, task: Task) -> Iterator[str]:
    """Those without which the text is read the same."""
    parts = spans_of(CLAUSE, text)
    bare = [part for part in parts if is_unread(part, program)]
    for part in bare[:_MOST_CLAUSES_TRIED] if len(parts) > 1 and shipped_parser().length(text) <= _USUAL_TOKENS else ():
        shorter = (text[: part.start].rstrip(" ,(") + text[part.end :]).strip(" .,;:!?")
        other, _ = next(shipped_parser().programs(task, shorter), ((), 0))
        if notation.written(other).lower() == notation.written(program).lower():
            yield part.text
