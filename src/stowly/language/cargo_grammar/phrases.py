"""Matches the patterns of `phrases.txt` against a clause's tokens. Every token that is no mark must be taken."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from stowly.language.cargo_grammar.tokens import Token, Unread, first
from stowly.language.cargo_grammar.words import entries


class _Element(NamedTuple):
    kinds: frozenset[str]
    optional: bool
    repeats: bool


@dataclass(frozen=True)
class Phrase:
    meaning: str
    tokens: tuple[Token, ...]

    def __contains__(self, wanted: str) -> bool:
        return first(self.tokens, wanted) is not None

    def all(self, wanted: str) -> list[Token]:
        return [token for token in self.tokens if wanted in token]

    def amount(self, wanted: str) -> float:
        value = self.all(wanted)[0].value
        if isinstance(value, Unread):
            raise value
        return float(1 / 3 if value is None and wanted == "FRACTION" else value or (1 if value is None else 0))


@cache
def _patterns() -> dict[str, list[tuple[int, str, tuple[_Element, ...]]]]:
    """By the kinds of token that they can start with."""
    starting = defaultdict(list)
    listed = ((meaning, pattern) for meaning, patterns in entries("phrases.txt") for pattern in patterns)
    for rank, (meaning, pattern) in enumerate(listed):
        elements = tuple(
            _Element(frozenset(part.rstrip("?*").split("/")), part[-1] in "?*", part[-1] == "*")
            for part in pattern.split()
        )
        for element in elements:
            for kind in element.kinds:
                starting[kind].append((rank, meaning, elements))
            if not element.optional:
                break
    return dict(starting)


def _matches(
    elements: Sequence[_Element], tokens: Sequence[Token], at: int, opening: bool
) -> Iterator[tuple[int, ...]]:
    if not elements:
        yield ()
        return
    element = elements[0]
    for index in range(at, len(tokens)):
        if element.kinds & tokens[index].kinds:
            for rest in _matches(elements if element.repeats else elements[1:], tokens, index + 1, False):
                yield (index, *rest)
            break
        if opening or not tokens[index].is_mark:
            break
    if element.optional:
        yield from _matches(elements[1:], tokens, at, opening)


def cover(tokens: Sequence[Token]) -> list[Phrase] | None:
    """The fewest phrases that account for these tokens, or None."""

    @cache
    def from_here(at: int) -> tuple[Phrase, ...] | None:
        if at == len(tokens):
            return ()
        candidates = {
            (-taken[-1], -len(taken), rank, meaning, taken)
            for kind in tokens[at].kinds
            for rank, meaning, elements in _patterns().get(kind, ())
            for taken in _matches(elements, tokens, at, True)
            if taken
        }
        covers = [
            (Phrase(meaning, tuple(tokens[index] for index in taken)), *rest)
            for *_, meaning, taken in sorted(candidates)
            if (rest := from_here(taken[-1] + 1)) is not None
        ]
        skipping = from_here(at + 1) if tokens[at].is_mark else None
        return min(covers if skipping is None else [*covers, skipping], key=len, default=None)

    found = from_here(0)
    return None if found is None else list(found)
