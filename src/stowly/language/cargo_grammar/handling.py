"""What phrases about orientation, unloading and priority mean."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from stowly.core.arrays import BoolArray
from stowly.language.cargo_grammar.clause import Clause, meaning
from stowly.language.cargo_grammar.neighbours import in_direction
from stowly.language.cargo_grammar.phrases import Phrase
from stowly.language.cargo_grammar.stacking import stackable
from stowly.language.cargo_grammar.tokens import Unread
from stowly.rules import Rule
from stowly.rules.direction import Graded
from stowly.rules.orientation import Orientation
from stowly.rules.permission import Allow, AsUsual
from stowly.rules.selection import EVERYTHING
from stowly.rules.stacking import StackAlike
from stowly.rules.unloading import LoadInTurn, MustGo, UnloadBefore, UnloadInTurn

# The way that each kind of word asks for, and the way that its negation does.
_WAYS = {
    "ONEND": ("on_end", "upright"),
    "ONSIDE DOWN": ("on_side", "upright"),
    "TIP": (None, "upright"),
    "UPRIGHT STAND": ("upright", "on_side"),
    "FLAT": ("flat", "on_edge"),
    "ONEDGE": ("on_edge", "flat"),
    "ALONG": ("lengthwise", "crosswise"),
    "CROSS": ("crosswise", "lengthwise"),
    "ASLISTED": ("as_listed", None),
    "TURN": (None, "as_listed"),
}


def _freed(clause: Clause) -> list[Rule]:
    group = clause.subject_or_all
    free = np.array([item.rotation == "any" and item.vertical is None for item in clause.cargo.items])
    # A sweeping remark does not overrule a list that tells which items may be tipped.
    if group.broad and free.any():
        return [AsUsual(items=clause.select(group), what="permitted")]
    return [Allow(items=clause.select(group), what="tipping")]


@meaning
def orientation(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    group = clause.subject_or_all
    if "ANYWAY" in phrase or (clause.permits):
        clause.affirmed()
        return (
            _freed(clause) if "ANYWAY TIP ONSIDE" in phrase else [AsUsual(items=clause.select(group), what="permitted")]
        )
    if "FLAT" in phrase and "STAND" in clause and clause.means("place"):
        return []
    way = next(ways for kinds, ways in _WAYS.items() if kinds in phrase)[clause.negated]
    if "TURN" in phrase and clause.only and not clause.negated:
        way = way or "upright"
    if way is None:
        raise Unread()
    items = [clause.cargo.items[kind] for kind in np.flatnonzero(group.mask)]
    already_flat = all(item.height == min(item.size) for item in items)
    if clause.negated and "FLAT" in phrase and not any(item.height == min(item.size) for item in items):
        way = "upright"
    elif (way == "on_side" and "DOWN" in phrase) or (way == "on_side" and phrase.tokens[-1].text.endswith("down")):
        way = "flat" if already_flat or "ONSIDE" in phrase else way
    elif clause.negated and "ONEND" in phrase and any(item.height == max(item.size) for item in items):
        way = "on_side"
    return [Orientation(items=clause.select(group), way=way)]


@meaning
def anywhere(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if len(clause.phrases) > 1:
        return []
    clause.affirmed()
    return [AsUsual(items=clause.items, what="permitted")]


def _before(clause: Clause, first: BoolArray, later: BoolArray) -> list[Rule]:
    if not (later & ~first).any():
        raise Unread()
    rest = (later | first)[clause.names.present].all()
    return [UnloadBefore(items=clause.select(first), **{} if rest else {"others": clause.select(later & ~first)})]


def _loaded(clause: Clause, these: BoolArray, when: Literal["before", "after"], others: BoolArray) -> list[Rule]:
    if not (others & ~these).any():
        raise Unread()
    rest = (others | these)[clause.names.present].all()
    named = EVERYTHING if rest else clause.select(others & ~these)
    return [LoadInTurn(items=clause.select(these), when=when, others=named)]


def continued(clause: Clause, parts: Sequence[BoolArray], earlier: Sequence[BoolArray], loading: bool) -> list[Rule]:
    """Rules that put each part after all that came before it in a sequence of loading or unloading."""
    rules, sequence = [], list(earlier)
    for part in parts:
        if sequence:
            so_far = np.any(sequence, axis=0)
            rules += _loaded(clause, part, "after", so_far) if loading else _before(clause, so_far & ~part, part)
        sequence.append(part)
    clause.sequence, clause.loading = tuple(sequence), loading
    return rules


def _is_loading(clause: Clause) -> bool:
    goes_in = any("VERB" in token and token.text.startswith(("go", "put", "plac", "stow")) for token in clause.tokens)
    if "UNLOAD ROUTE STOPWORD REACHABLE OFF" in clause or any(
        token.text.endswith(("need", "needs")) for token in clause.tokens
    ):
        return False
    if "LOAD LOADORDER STACK" in clause or (goes_in and clause.context.loading is None):
        return True
    # Customers and stops come in the order of delivery.
    if clause.context.loading is None and clause.said and clause.said.consignment:
        return False
    if clause.context.loading is None:
        raise Unread("It could mean loaded first or unloaded first. Say which.", certain=True)
    return clause.context.loading


@meaning
def order(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    loading, other = _is_loading(clause), clause.object_of(phrase)
    if "ROUTE LOADORDER ORDERWORD" in phrase:
        if clause.said is None or clause.said.broad:
            return in_turn(clause, phrase)
        clause.affirmed()
        return continued(clause, clause.subject.parts or (clause.subject.mask,), (), loading)
    if other is None:
        clause.affirmed()
    group = clause.subject
    if "NEXT" in phrase or ("AFTER" in phrase and other is None):
        return continued(clause, [group.mask], clause.context.sequence, loading)
    sooner = ("AFTER" not in phrase and ("FIRST BEFORE AHEAD" in phrase)) != clause.negated
    if group.grade and loading and other is None:
        return [Graded(by=group.grade[0], direction="floor" if (group.grade[1] > 0) == sooner else "ceiling")]
    rest = other.mask if other else clause.others_than(group)
    clause.sequence, clause.loading = (*clause.context.sequence, group.mask) if other is None else (), loading
    if loading:
        return _loaded(clause, group.mask, "before" if sooner else "after", rest)
    return _before(clause, group.mask, rest) if sooner else _before(clause, rest & ~group.mask, group.mask)


@meaning
def in_turn(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    groups = [group for group in (clause.said, *clause.objects.values()) if group]
    if clause.negated != ("MOVE" in phrase):
        raise Unread()
    by = next((group.by for group in groups if group.by), None)
    if "MOVE" in phrase and by is None and not groups[-1].broad:
        return _before(clause, groups[-1].mask, groups[-2].mask)
    if "ROUTE" in phrase and clause.said and not clause.said.broad:
        return order(clause, phrase)
    if clause.context.sequence and "CLEANBREAK" not in phrase:
        return []  # The sentence before gave the order.
    return [UnloadInTurn(by=by or "stop", overlap=0 if "CLEANBREAK" in phrase else None)]


@meaning
def reachable(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if clause.negated and clause.tokens[0].text == "without":
        return moving(clause, phrase)
    clause.affirmed()
    group = clause.subject
    clause.loading = False
    if "UNLOAD" in phrase and "FIRST DOOR" not in phrase:
        clause.sequence = (group.mask,)
        if "MAY MUST" not in clause:
            return []
    if group.by:
        return [UnloadInTurn(by=group.by)]
    return _before(clause, group.mask, clause.others_than(group))


@meaning
def moving(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    """Such as "... without moving the pumps"."""
    previous, other = clause.context.previous, clause.object_of(phrase) or clause.said
    if not clause.negated or previous is None or previous.loading is not False or other is None:
        raise Unread()
    if other.by or previous.subject.by:
        return in_turn(clause, Phrase("in_turn", phrase.tokens)) if "MOVE" in phrase else []
    return _before(clause, previous.subject.mask, other.mask)


@meaning
def blocks(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    other = clause.object_of(phrase)
    if not clause.negated:
        if other is None or "BETWEEN" not in phrase:
            raise Unread()
        return in_direction(clause, other, "in_front", "door")
    if other is None:
        blocked, blocker = clause.topic if clause.subject.broad else clause.subject, clause.everything
    elif len(clause.objects) > 1:
        blocked, blocker = clause.objects.values()
    elif "BY BEHIND WITH" in phrase:
        blocked, blocker = clause.subject, other
    else:
        blocked, blocker = other, clause.said or clause.everything
    if by := blocked.by or blocker.by:
        return [UnloadInTurn(by=by)]
    return _before(clause, blocked.mask, blocker.mask)


@meaning
def priority(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if (
        "TODAY" in phrase
        and len(clause.phrases) > 1
        and phrase.tokens[0].text.startswith(("today", "must go", "go", "in the ", "on this", "in this"))
    ):
        return []
    if "LEFTOUT" in phrase and not clause.negated and "MAY" not in clause:
        raise Unread("To leave items out, take them off the list or set their quantity to 0.", certain=True)
    optional = "NEEDLESS" in clause or ("TODAY" not in phrase) != clause.negated
    if (
        "TODAY" in phrase
        and clause.negated
        and "priority" not in phrase.tokens[0].text
        and phrase.tokens[0].text != "urgent"
    ):
        raise Unread()
    if clause.subject.broad and clause.subject.mask[clause.names.present].all() and clause.names.present.sum() > 1:
        raise Unread("A priority for everything changes nothing. Name the items that matter most.")
    return [MustGo(items=clause.items, level=-1 if optional else 1)]


def by_its_verb(clause: Clause) -> list[Rule]:
    """A clause with no phrase: "don't stack the pumps", "drums travel standing", "the eggs must go"."""
    verbs = [token for token in clause.tokens if "VERB" in token]
    if "STACK" in clause and (clause.negated or "MAY" in clause):
        if clause.subject_or_all.by and not clause.negated:
            return [StackAlike(by=clause.subject.by)]
        clause.said = clause.subject_or_all
        return list(stackable(clause, Phrase("stackable", ())))
    if "STACK" in clause and clause.subject.by:
        return [StackAlike(items=clause.items, by=clause.subject.by)]
    if "STAND LAY" in clause:
        kind = "UPRIGHT" if "STAND" in clause else "ONSIDE" if clause.negated else "FLAT"
        return list(orientation(clause, Phrase("orientation", (replace(verbs[0], kinds=frozenset({kind})),))))
    leaves = any("SHIP LOAD" in verb or verb.text in ("go", "goes") for verb in verbs)
    if (
        leaves
        and "MUST" in clause
        and not clause.negated
        and clause.said
        and not clause.said.broad
        and "IN TO FOR AT FROM UP DOWN" not in clause
    ):
        return [MustGo(items=clause.items)]
    raise Unread()
