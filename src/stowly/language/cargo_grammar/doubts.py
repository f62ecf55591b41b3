"""Readings that fit the grammar and yet are too likely to be wrong. They are declined."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

import numpy as np

from stowly.language.cargo_grammar.clause import Clause
from stowly.language.cargo_grammar.names import Names
from stowly.language.cargo_grammar.tokens import PREPOSITIONS, Span, Stream, Token, Unread, first, span_of
from stowly.rules import Rule

RETRACTION = re.compile(
    r"[.,;!(-] *(?:\w+ )?((?:scratch|strike|ignore|forget|cancel|disregard) that|never ?mind) *(?:[.,;:!)-]|$)",
    re.IGNORECASE,
)
_ABOUT_ITEMS = ("priority", "orientation", "place", "on", "under", "layers", "reachable", "order", "away_from_place")


def require_no_doubt(clause: Clause) -> None:
    if _widens(clause):
        raise Unread("It is not clear whether it means the whole load. Name the items.")
    if _lifts_what_was_kept_down(clause):
        raise Unread("It is not clear what the pronoun means. Name the items.", certain=True)
    if _splits_a_name(clause):
        raise Unread("No item has all of these words in its name or tags.")
    if _takes_an_adverb_for_a_wall(clause) or _takes_a_place_for_a_container(clause) or _negates_with_a_reply(clause):
        raise Unread()
    if any(one.text == "not" and other.text == "only" for one, other in pairwise(clause.tokens)):
        raise Unread("Leave out 'not only', and ask for both things.")
    if any(_waives(one, other) for one, other in pairwise(clause.tokens)):
        raise Unread("It is not clear whether this forbids or merely allows. Say 'must not' or 'need not'.")
    if any(_excepts_one_box(token, clause) for token in clause.tokens):
        raise Unread("An exception applies to all the boxes of an item. Give that one box its own line in the list.")


def _waives(one: Token, other: Token) -> bool:
    """True of "we do not require it", which forbids nothing."""
    return "NOT" in one and "MUST" in other and other.text.startswith(("requir", "need", "insist", "demand"))


def _excepts_one_box(token: Token, clause: Clause) -> bool:
    if "EXCEPTION" not in token or clause.negated:
        return False
    return (token.text.startswith("one of ") or token.value.indefinite) and clause.count(token.value) > 1


def _widens(clause: Clause) -> bool:
    """Whether "all of it" or "these boxes" would be the whole load, where the text has spoken of less."""
    context = clause.context
    pointing = any(
        "NP" in token
        and token.value.broad
        and not (token.value.pronoun or token.value.by)
        and (token.text in ("all of it", "it all") or {"these", "those"} & set(token.text.split()))
        for token in clause.tokens
    )
    return pointing and bool(context.mentioned or context.strangers) and clause.means(*_ABOUT_ITEMS)


def _lifts_what_was_kept_down(clause: Clause) -> bool:
    """In "no drums on the towels, they go on top", "they" are hardly the drums."""
    last = clause.context.last
    if not (last and last.negated and last.means("on") and last.said and last.objects and clause.said):
        return False
    lifts = "PRO" in clause and "ONTOP HIGH" in clause and not clause.negated
    return lifts and bool((clause.said.mask == last.said.mask).all())


def _splits_a_name(clause: Clause) -> bool:
    """In "over the plush toys", "toys" is not the subject and "the plush" the object."""
    return any(
        "CARGO" in one and "CARGO" in other and 0 <= other.start - one.end <= 1 and one in clause.objects
        for one, other in pairwise(clause.tokens)
    )


def _takes_an_adverb_for_a_wall(clause: Clause) -> bool:
    """True of "we will be back for them" and "we have two left", but not of "pumps left, drums right"."""
    words = Stream(clause.tokens)
    for at, word in enumerate(clause.tokens):
        before = words[at - 1]
        if "PLACE" not in word or word.text not in ("back", "left", "right") or "NP VERB BE HAVE" not in before:
            continue
        if not any(phrase.meaning == "place" and phrase.tokens == (word,) for phrase in clause.phrases):
            continue
        verb = first(reversed(clause.tokens[:at]), "VERB")
        returns = word.text == "back" and verb and not verb.text.startswith(("push", "keep", "kept", "slid", "shov"))
        further = len(clause.phrases) > 1 and (words[at + 1].kinds & PREPOSITIONS or "IN AT" in words[at + 1])
        if not further and (returns or "BE" in before or "HAVE FOR" in clause):
            return True
    return False


def _takes_a_place_for_a_container(clause: Clause) -> bool:
    """In "pumps on one side, drums on the other", the other is a side."""
    last = clause.context.last
    bare = any("DIFFERENT" in token and token.text in ("other", "another") for token in clause.tokens[-1:])
    return bool(bare and last and last.means("place", "corner", "stretch", "aligned", "on", "together"))


def _negates_with_a_reply(clause: Clause) -> bool:
    """The "no" of "No, on top" negates nothing that follows it."""
    opening, *rest = clause.tokens
    return opening.text == "no" and bool(rest) and rest[0].start > opening.end + 1


def _exceptions(tokens: Sequence[Token]) -> Iterator[Span]:
    for at, token in enumerate(tokens):
        if "EXCEPT" in token:
            listed = takewhile(lambda other: "STOP" not in other and not other.is_content, tokens[at + 1 :])
            yield span_of([token, *listed])


def left_out(tokens: Sequence[Token], aside: Sequence[Span], rules: Sequence[Rule], names: Names) -> Token | None:
    """The first item that the text names, outside what is set aside, and that no rule tells from the others."""
    named = [noun for noun in tokens if "CARGO" in noun and not noun.value.grade]
    unruled = [*aside, *_exceptions(tokens)]
    asked = [noun for noun in named if not any(start <= noun.start < end for start, end in unruled)]
    if not asked or any(rule.rule == "as_usual" for rule in rules):  # A permission keeps only one of its sides.
        return None
    masks = [names.cargo.mask(selection) for rule in rules for selection in rule.selections()]
    narrow = [mask for mask in masks if not mask[names.present].all()]
    spoken_of = np.any([noun.value.mask for noun in named], axis=0)
    # "Only on the pumps" is a rule about all that is no pump.
    if spoken_of[names.present].all() or any((mask | spoken_of)[names.present].all() for mask in narrow):
        return None
    return next((noun for noun in asked if not any((mask & noun.value.mask).any() for mask in narrow)), None)
