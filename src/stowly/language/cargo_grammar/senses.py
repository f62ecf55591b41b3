"""Settles the words whose neighbours tell their meaning, by the patterns of `senses.txt`."""

from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from stowly.language.cargo_grammar.names import Names
from stowly.language.cargo_grammar.tokens import JOINTS, NOWHERE, Token, first, kinds
from stowly.language.cargo_grammar.words import entries

_LOOK_BACK = 10


class _Place(NamedTuple):
    wanted: frozenset[str]
    sign: str

    def takes(self, token: Token) -> bool:
        return (token.text in self.wanted or not self.wanted.isdisjoint(token.kinds)) != (self.sign == "!")


class _Sense(NamedTuple):
    kinds: frozenset[str]
    before: list[_Place]
    word: _Place
    after: list[_Place]

    def fits(self, so_far: list[Token], after: list[Token]) -> bool:
        behind = zip(reversed(self.before), [*reversed(so_far), *[NOWHERE] * 3], strict=False)
        if not all(
            any(map(place.takes, so_far)) if place.sign == "~" else place.takes(token) for place, token in behind
        ):
            return False
        return all(place.takes(token) for place, token in zip(self.after, [*after, *[NOWHERE] * 3], strict=False))


def _place(text: str) -> _Place:
    wanted = frozenset(text.strip("!~<>").replace("_", " ").split("/"))
    return _Place(wanted | JOINTS if "JOINT" in wanted else wanted, text[0])


@cache
def _senses() -> list[_Sense]:
    senses = []
    for head, patterns in entries("senses.txt"):
        for pattern in patterns:
            places = [_place(text) for text in pattern.split()]
            at = [place.sign for place in places].index("<")
            senses.append(_Sense(kinds(head), places[:at], places[at], places[at + 1 :]))
    return senses


def in_context(tokens: list[Token], names: Names) -> list[Token]:
    """The tokens with their meanings settled, and without those that have none."""
    tokens = [token for token in tokens if token.kinds != {"SKIP"}]
    settled: list[Token] = []
    for index, token in enumerate(tokens):
        so_far, after = settled[-_LOOK_BACK:], tokens[index + 1 : index + 1 + _LOOK_BACK]
        if token.text == "but" and _excepts(so_far, after):
            token = replace(token, kinds=kinds("EXCEPT"))
        elif token.text == "top" and so_far and _ends_a_name(so_far[-1], "top", names):
            token = replace(token, kinds=kinds("THING"))
        elif "NAME" not in token:
            fitting = (sense.kinds for sense in _senses() if sense.word.takes(token) and sense.fits(so_far, after))
            token = replace(token, kinds=next(fitting, token.kinds))
        settled.append(token)
    return settled


def _excepts(so_far: list[Token], after: list[Token]) -> bool:
    """True of "nothing on the eggs but towels", and not of "... but towels go anywhere"."""
    rest = list(takewhile(lambda other: "STOP COMMA" not in other, after))
    bare = all("NAME THING PACKAGING THE A OTHER AND OR NOT FOR SELF ADJECTIVE" in other for other in rest)
    return bool(bare and first(rest, "NAME SELF") and first(so_far, "EVERYTHING NOTHING ALL THING"))


def _ends_a_name(before: Token, ending: str, names: Names) -> bool:
    """True of "the glass top" where there is a glass tabletop."""
    named = names.cargo.names(names.matching(before.value)) if "NAME" in before else []
    return any(word.endswith(ending) for name in named for word in name.casefold().split())
