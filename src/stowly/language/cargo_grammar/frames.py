"""Reads a clause whose words leave one meaning, in whatever order they come, by the frames of `frames.txt`."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from stowly.language.cargo_grammar.names import Names
from stowly.language.cargo_grammar.paraphrases import worded
from stowly.language.cargo_grammar.tokens import MEASURES, Span, Stream, Token, first, kinds, span_of
from stowly.language.cargo_grammar.words import lines

_MOST_STRANGERS = 3
_MOST_TOKENS = 25
_BARS = "MINUS TASK PAST EXCEPTION EXCEPT DITTO NEEDLESS"
_PLACING = "ON ABOVE UNDER AHEAD BEHIND BESIDE TOUCH AGAINST NEAR OFF APART WITH FROM THAN BETWEEN IN AT TO BY PER"


class _Frame(NamedTuple):
    stance: str
    sides: str
    needs: list[frozenset[str]]
    allows: frozenset[str]
    wording: str


@cache
def _frames() -> list[_Frame]:
    frames = []
    for line in lines("frames.txt"):
        head, _, rest = line.partition(": ")
        needed, allowed, wording = re.split(" with | => ", rest, maxsplit=2)
        needs = [frozenset(choice.split("/")) for choice in needed.split()]
        stance, sides = head.split()
        frames.append(_Frame(stance, sides, needs, kinds(allowed).union(*needs), wording))
    return frames


def _stances(tokens: list[Token]) -> set[str]:
    """What the clause says: "yes" or "no", and of a figure that it is a "most", a "least" or a "bare" one."""
    negations = sum("NOT FORBIDDEN" in token for token in tokens)
    mishap = first(tokens, "COVER TIP") or any(token.kinds == {"REASON"} for token in tokens)
    compares = first(tokens, "THAN") is not None
    bounds = {
        ("LEAST HIGHER FURTHER TALLER" in token, "STRICT WITHIN" in token or "MOST LEAST" not in token)
        for token in tokens
        if "MOST LEAST" in token or (compares and "HIGHER FURTHER TALLER LOWER NEARER" in token)
    }
    if negations > 1 or len({least for least, _ in bounds}) > 1:
        return set()
    if not bounds:
        permits = first(tokens, "MAY") and not first(tokens, "MUST ONLY")
        return set() if mishap else {"no"} if negations else {"bare"} if permits else {"yes", "bare"}
    least, strict = max(bounds)
    if negations or mishap:
        return {"most" if least else "least"} if strict else set()
    return set() if strict and not least and first(tokens, "NUM") else {"least" if least else "most"}


def _may_be_an_item(stream: Stream, at: int, sides: list[Token]) -> bool:
    """Whether an unknown word stands where cargo or a place would: "on the trolley", "the chocolate fountain is"."""
    lead = at - 1
    while "THE A ANY EACH ALL UNKNOWN" in stream[lead]:
        lead -= 1
    if stream[at].value is not None or "CARGO THING HOLDER" in stream[stream.past(at, "UNKNOWN")]:
        return True
    if len(stream[at].text) < 3 or "MUST MAY NOT" in stream[at + 1]:
        return True
    if "THE A" in stream[at - 1] and "WEIGHT GAP HEIGHT COG SEPARATE" not in stream[at + 1] and sides:
        return True
    if stream[at - 1] in sides:
        return "NP THE A" not in stream[at + 1] and not stream[at].text.endswith(("ing", "ed"))
    if first(stream.tokens, "COG") or (not sides and "BY FOR" in stream[lead] and first(stream.tokens, "HEIGHT")):
        return lead < 0
    return _PLACING in stream[lead] or not sides


def framed(tokens: list[Token], names: Names) -> Iterator[tuple[list[Token], list[Span]]]:
    """The clause in a frame's plain wording, and the unknown words that this sets aside."""
    named = [token for token in tokens if "NP" in token and (not token.value.broad or token.value.by)]
    sides = named or [token for token in tokens if "PRO" in token][:1]
    strangers = [at for at, token in enumerate(tokens) if "UNKNOWN" in token]
    if (
        len(tokens) > _MOST_TOKENS
        or len(strangers) > _MOST_STRANGERS
        or first(tokens, _BARS)
        or any("DIFFERENT" in token and token.text in ("other", "another") for token in tokens)
        or (named and any("FROM" in lead and "PRO" in token for lead, token in pairwise(tokens)))
        or any(_may_be_an_item(Stream(tokens), at, sides) for at in strangers)
    ):
        return
    stances = _stances(tokens)
    figures = [token for token in tokens if token.kinds & MEASURES and "ASIDE" not in token]
    count = "2" if len(sides) == 1 and sides[0].value.parts else "3" if len(sides) > 2 else str(len(sides))
    rest = [token for at, token in enumerate(tokens) if at not in strangers and token not in sides]
    for frame in _frames():
        fits = (
            stances & set(frame.stance.split("/"))
            and (count in frame.sides or (len(sides) == 1 and "1" in frame.sides))
            and (len(sides) < 2 or "2" in frame.sides)
            and all(any(token.kinds & need for token in rest) for need in frame.needs)
            and all(token.kinds & frame.allows or token.is_mark or "PRO" in token for token in rest)
            and ("DIFFERENT" in frame.allows or not first(rest, "DIFFERENT"))
            and sum("ONE" not in token for token in figures) <= 1
        )
        if fits:
            yield _worded(frame, tokens, sides, names), [span_of([tokens[at]]) for at in strangers]


def _worded(frame: _Frame, tokens: list[Token], sides: list[Token], names: Names) -> list[Token]:
    wording = re.sub(r"\[(.*)\]", r"\1" if len(sides) > 1 else "", frame.wording).split()  # "[from Y]"
    parts = {"X": sides[:1], "Y": sides[1:]}
    for kind in filter(str.isupper, wording):
        taken = [token for token in tokens if kind in token and "ASIDE" not in token]
        parts.setdefault(kind, [token for token in taken if "ONE" not in token] or taken[:1])
    return [*(token for token in tokens if "SOFT" in token), *worded(wording, parts, span_of(tokens), names)]
