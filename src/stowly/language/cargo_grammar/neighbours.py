"""What phrases about how boxes stand to each other mean."""

from collections.abc import Sequence
from itertools import combinations

from stowly.core.arrays import BoolArray
from stowly.language.cargo_grammar.clause import Clause, meaning
from stowly.language.cargo_grammar.phrases import Phrase
from stowly.language.cargo_grammar.places import further
from stowly.language.cargo_grammar.tokens import Group, Unread
from stowly.rules import Rule
from stowly.rules.grouping import Together, Unmixed
from stowly.rules.relations import Apart, Clearance, InLine, Near, Never, Relative
from stowly.rules.unloading import UnloadBefore


def sides(clause: Clause, phrase: Phrase) -> list[tuple[Group, Group]]:
    """The pairs that a mutual relation is about: "A from B", "A and B", or "the As" among themselves."""
    other = clause.object_of(phrase)
    if other and not other.itself and not ("BETWEEN" in phrase and (other.parts or not clause.said)):
        if (
            other is not clause.subject
            and (other.mask == clause.subject.mask).all()
            and "NP" in phrase
            and phrase.all("NP")[0].value.pronoun
        ):
            raise Unread()
        return [(clause.subject, other)]
    group = other if other and not other.itself else clause.subject
    if group.parts:
        return [(Group(a), Group(b)) for a, b in combinations(group.parts, 2)]
    spoken_of = [mask for mask in clause.context.remarked if not (mask & group.mask).any()]
    if len(spoken_of) == 1 and not other and phrase.all("APART NEAR BESIDE") and "apart" not in phrase.tokens[-1].text:
        return [(group, Group(spoken_of[0]))]  # "The towels soak things up, keep the drums away"
    previous = clause.context.previous
    if (
        previous
        and previous.objects
        and not other
        and (not clause.said or (len(clause.context.topics) > 1 and "TOUCH" in phrase))
    ):
        return [(previous.subject, next(iter(previous.objects.values())))]  # "A beside B, so that they touch"
    return [(group, group)]


def in_direction(clause: Clause, other: Group, relation: str, face: str) -> list[Rule]:
    if (other.mask == clause.subject.mask).all():
        raise Unread()
    if clause.negated:
        if relation in ("in_front", "behind") and "EXACT" not in clause:
            front, rear = (clause.subject, other) if relation == "in_front" else (other, clause.subject)
            return [UnloadBefore(items=clause.select(rear), others=clause.select(front))]
        return [Never(items=clause.items, relation=relation, others=clause.select(other))]
    if "EXACT TOUCH BESIDE AGAINST" in clause or (
        clause.count(clause.subject) == clause.count(other) == 1 and not clause.soft
    ):
        return [Relative(items=clause.items, relation=relation, others=clause.select(other))]
    rules = [further(clause, face, other)]
    if relation in ("in_front", "behind"):
        front, rear = (clause.subject, other) if relation == "in_front" else (other, clause.subject)
        rules.append(UnloadBefore(items=clause.select(front), others=clause.select(rear)))
    return rules


@meaning
def end_on(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    other = clause.object_of(phrase)
    if other is None and not clause.negated:
        raise Unread("Say 'by the door' or 'at the headboard'.")
    return in_direction(
        clause, other or clause.topic, *(("in_front", "door") if "AHEAD" in phrase else ("behind", "front"))
    )


@meaning
def side_of(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    side = phrase.all("SIDE")[0].value
    return in_direction(clause, clause.object_of(phrase) or clause.topic, side, side)


def kept_apart(clause: Clause, phrase: Phrase, distance: float = 0.0) -> list[Rule]:
    rules: list[Rule] = []
    for one, other in sides(clause, phrase):
        if by := one.by or other.by:
            rules.append(Unmixed(items=clause.select(one), by=by, containers=False, distance=distance))
            continue
        if other.broad and not one.broad and not other.itself:
            other = Group(other.mask & ~one.mask)
        elif one.broad and not other.broad:
            one, other = other, Group(one.mask & ~other.mask)
        rules.append(Apart(items=clause.select(one), others=clause.select(other), distance=distance))
    return rules


def _fewer_first(clause: Clause, phrase: Phrase, one: Group, other: Group) -> tuple[Group, Group]:
    mutual = clause.object_of(phrase) is None or "SELF" in phrase
    if one.indefinite and not other.indefinite:
        return other, one
    return (
        (other, one)
        if (other.each and not one.each) or (mutual and clause.count(other) < clause.count(one) and clause.said)
        else (one, other)
    )


@meaning
def beside(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    previous, other = clause.context.previous, clause.object_of(phrase)
    if other and previous and previous.loading is False and clause.tokens[0].text == "without":
        return [
            UnloadBefore(items=clause.items, **{} if other.broad else {"others": clause.select(other)})
        ]  # "comes off without touching the rest"
    if clause.negated:
        return kept_apart(clause, phrase)
    if (
        len(clause.phrases) > 1
        and clause.object_of(phrase) is None
        and clause.means("side_of", "end_on", "together", "on", "place", "under")
        and (clause.objects or clause.means("together") or phrase.tokens[0].text != "side by side")
    ):
        return []
    rules: list[Rule] = []
    pairs = sides(clause, phrase)
    for one, other in pairs:
        if one is other or len(pairs) > 1:
            return [Together(items=clause.items, by=one.by)]
        one, other = _fewer_first(clause, phrase, one, other)
        rules.append(
            Relative(
                items=clause.select(one),
                relation="touching" if "TOUCH" in phrase else "beside",
                others=clause.select(other),
            )
        )
    return rules


@meaning
def near(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if clause.negated:
        return apart_by_some_way(clause, phrase)
    pairs = sides(clause, phrase)
    if pairs[0][0] is pairs[0][1]:
        return [Together(items=clause.items, by=clause.subject.by)]
    if "EXACT" in clause:
        return beside(clause, phrase)
    return [Near(items=clause.select(one), others=clause.select(other)) for one, other in pairs]


def apart_by_some_way(clause: Clause, phrase: Phrase) -> list[Rule]:
    """With no figure given, not touching is the rule, and a tenth of the container between them is a wish."""
    rules = kept_apart(clause, phrase)
    gap = float(max(max(container.size) for container in clause.cargo.problem.containers)) / 10
    return [*rules, *(rule.model_copy(update={"distance": gap, "hard": False}) for rule in rules)]


@meaning
def distance(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "LEN" not in phrase:
        clause.affirmed()
        return kept_apart(clause, phrase)
    gap = phrase.amount("LEN")
    if clause.bound("most" if "NEAR" in phrase else "least") == "least":
        return kept_apart(clause, phrase, gap)
    pairs = [(b, a) if a.indefinite and b.each else (a, b) for a, b in sides(clause, phrase)]
    if clause.object_of(phrase) is None or "SELF BETWEEN" in phrase:
        pairs += [(other, one) for one, other in pairs if one is not other]
    return [Near(items=clause.select(one), others=clause.select(other), distance=gap) for one, other in pairs]


@meaning
def clearance(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "LEN" not in phrase or not phrase.amount("LEN") or clause.bound("least") != "least":
        raise Unread("Say how much, as in 'leave 5 cm around the pumps'.", certain=True, vague=True)
    if "headroom" in (token.text for token in phrase.tokens):
        raise Unread("Say 'leave 10 cm clear below the ceiling'.", certain=True)
    return [Clearance(items=clause.select(clause.object_of(phrase) or clause.subject), distance=phrase.amount("LEN"))]


@meaning
def aligned(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    other = clause.object_of(phrase)
    mask: BoolArray = clause.subject.mask | other.mask if other else clause.subject.mask
    if "AXIS" in phrase:
        named = {token.value for token in phrase.all("AXIS")}
        axes = tuple(sorted(named if "SAME" in phrase else set("xyz") - named))
    elif "DOOR" in phrase:
        axes = ("x",)
    elif "COLUMNSTACK UPRIGHT" in phrase:
        axes = ("x", "y")
    elif "ROW" not in phrase:
        axes = ("z",)
    else:
        ends = (
            any(token.value in ("front", "door") for token in clause.tokens if "PLACE" in token) and "AGAINST" in clause
        )
        axes = ("x", "z") if "CROSS ACROSS BESIDE" in phrase or (ends and "ALONG" not in phrase) else ("y", "z")
    return [InLine(items=clause.select(mask), axes=axes)]
