"""What the reader's stages hand to each other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from stowly.core.arrays import BoolArray

Span = tuple[int, int]


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Words that colour a whole clause, or only join its phrases. A phrase may step over them.
MARKS = kinds(
    "SOFT MUST MAY NOT FORBIDDEN NEEDLESS ONLY EXCEPTION EXACT WHOLLY VERB BE HAVE WE OF IN AT TO FOR FROM UP DOWN "
    "THE A EACH ANY ALL MOST LEAST WHICH ASIDE DITTO"
)
JOINTS = kinds("STOP COMMA AND OR NOR BUT THEN SO SOTHAT BECAUSE")
MEASURES = kinds("LEN WT NUM PCT")
# A noun phrase after one of these is its object, never the subject of the clause.
PREPOSITIONS = kinds(
    "ON ABOVE UNDER AHEAD BEHIND BESIDE TOUCH AGAINST NEAR OFF APART WITH FROM THAN BETWEEN AROUND BEFORE AFTER BY AS "
    "TOWARDS OBSTRUCT MOVE"
)


@dataclass(frozen=True, eq=False)
class Token:
    kinds: frozenset[str]
    start: int
    end: int
    text: str = ""
    value: Any = None

    def __contains__(self, wanted: str) -> bool:
        """Whether it is of one of the kinds, given with spaces between."""
        return not self.kinds.isdisjoint(wanted.split())

    @property
    def is_mark(self) -> bool:
        return not self.kinds.isdisjoint(MARKS)

    @property
    def is_joint(self) -> bool:
        return not self.kinds.isdisjoint(JOINTS)

    @property
    def is_content(self) -> bool:
        return not (self.is_mark or self.is_joint or "NP EXCEPT" in self)


_LONGEST_RUN = 12
NOWHERE = Token(kinds("STOP"), 0, 0)


def first(tokens: Iterable[Token], wanted: str) -> Token | None:
    return next((token for token in tokens if wanted in token), None)


def span_of(tokens: Sequence[Token]) -> Span:
    return min(token.start for token in tokens), max(token.end for token in tokens)


@dataclass(frozen=True, eq=False)
class Group:
    """What a noun phrase stands for."""

    mask: BoolArray
    parts: tuple[BoolArray, ...] = ()  # of "A, B and C", in order
    members: tuple["Group", ...] = ()
    either: bool = False  # "A or B"
    broad: bool = False  # "anything", "the boxes": no item was named
    rest: bool = False  # "everything else"
    pronoun: str | None = None  # "one", "many" or "any", until the clause resolves it
    itself: bool = False  # "each other", "their own kind"
    by: str | None = None  # "each customer", "boxes of the same size"
    grade: tuple[str, int] | None = None  # "heavy things" is ("weight", 1)
    comparative: bool = False  # "a heavier box"
    each: bool = False
    plural: bool = False
    indefinite: bool = False  # "a towel"
    consignment: bool = False  # "Acme": it was named by a customer, a stop or the like
    another: bool = False  # "on another", with no noun


class Unread(Exception):
    """A clause that the grammar cannot account for.

    It is `certain` when it was understood and no other reading will do, and `vague` when it would do as the
    lead-in to a clause that gives the figure.
    """

    def __init__(self, cause: str = "", *, certain: bool = False, vague: bool = False) -> None:
        super().__init__(cause)
        self.cause, self.certain, self.vague = cause, certain, vague


class Stream:
    """Tokens that can be looked at on either side of a place, with NOWHERE beyond the ends."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens

    def __getitem__(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else NOWHERE

    def past(self, index: int, wanted: str) -> int:
        return next((at for at in range(index, index + _LONGEST_RUN) if wanted not in self[at]), index + _LONGEST_RUN)

    def spanning(self, names: str, start: int, end: int, value: object = None) -> Token:
        text = " ".join(token.text for token in self.tokens[start:end])
        return Token(kinds(names), self[start].start, self[end - 1].end, text, value)
