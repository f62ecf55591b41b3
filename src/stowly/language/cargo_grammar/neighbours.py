"""What phrases about how boxes stand to each other mean."""

from collections.abc import Sequence
from itertools import combinations

from stowly.core.arrays import BoolArray
from stowly.language.cargo_grammar.clause import Clause, meaning
from stowly.language.cargo_grammar.phrases import Phrase
from stowly.language.cargo_grammar.places import further, on_top
from stowly.language.cargo_grammar.tokens import Group, Unread
from stowly.rules import Rule
from stowly.rules.direction import Further, Graded
from stowly.rules.grouping import Together, Unmixed
from stowly.rules.permission import Allow, AsUsual
from stowly.rules.position import OnFloor
from stowly.rules.relations import Apart, Clearance, InLine, Near, Never, Relative
from stowly.rules.stacking import MaxLayers, MaxLoad, MinSupport, NoHeavierOnLighter, NothingOn, StackAlike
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
    previous = clause.context.previous
    if (
        previous
        and previous.objects
        and not other
        and (not clause.said or (len(clause.context.topics) > 1 and "TOUCH" in phrase))
    ):
        return [(previous.subject, next(iter(previous.objects.values())))]  # "A beside B, so that they touch"
    return [(group, group)]


def _never_on(clause: Clause, upper: Group, lower: Group, relation: str = "on") -> list[Rule]:
    if (upper.grade and (lower.grade or (upper.comparative and lower.broad))) or (lower.comparative and upper.broad):
        column, sign = upper.grade or (lower.grade[0], -lower.grade[1])  # type: ignore[index]
        if sign < 0:
            raise Unread()
        return [NoHeavierOnLighter(by=column)]
    if upper.comparative and upper.grade:  # "nothing heavier on the pumps"
        values = upper.grade[1] * clause.cargo.known_numbers(upper.grade[0])
        upper = Group(clause.names.present & (values > values[lower.mask].min()))
    if by := upper.by or lower.by:
        return [StackAlike(items=clause.select(upper), by=by)]
    if upper.broad and not lower.broad:
        spared = clause.others_than(upper)
        return [NothingOn(items=clause.select(lower), other_than=clause.select(spared) if spared.any() else None)]
    if lower.broad and (lower.mask == clause.names.present).all() and not lower.itself:
        return [OnFloor(items=clause.select(upper))]
    return [Never(items=clause.select(upper), relation=relation, others=clause.select(lower))]


def _only_on(clause: Clause, upper: Group, lower: Group) -> list[Rule]:
    if (
        by := lower.by
        or upper.by
        or ("name" if lower.itself and (upper.broad or not upper.parts or "kind" in clause.tokens[-1].text) else None)
    ):
        return [StackAlike(items=clause.select(upper), by=by)]
    if (lower.comparative and lower.grade and lower.grade[1] > 0) or (
        upper.comparative and upper.grade and upper.grade[1] < 0 and lower.broad
    ):
        return [NoHeavierOnLighter(by=(lower.grade or upper.grade)[0])]  # type: ignore[index]
    if clause.only == "subject":
        return [NothingOn(items=clause.select(lower), other_than=clause.select(upper))]
    if "STACK MAY" in clause or (upper.mask & lower.mask).any():
        return [Never(items=clause.select(upper), relation="on", others=clause.select(clause.others_than(lower)))]
    return [Relative(items=clause.select(upper), relation="on", others=clause.select(lower))]


def _permitted_on(clause: Clause, lower: Group) -> list[Rule]:
    barred = any(not clause.cargo.items[kind].stackable for kind in lower.mask.nonzero()[0])
    if barred and not lower.broad and (clause.said is None or clause.said.broad):
        return [Allow(items=clause.select(lower), what="stacking")]
    return [AsUsual(items=clause.select(lower), what="permitted")]


def _stacked(clause: Clause, upper: Group, lower: Group, direct: bool, upper_is_subject: bool) -> list[Rule]:
    if clause.negated:
        return _never_on(clause, upper, lower, "on" if direct else "over")
    if clause.only:
        return _only_on(clause, upper, lower)
    if "MAY NEEDLESS" in clause:
        return _permitted_on(clause, lower)
    if (upper.grade and lower.grade) or ((upper.grade or lower.grade) and (upper.broad or lower.broad)):
        column, sign = lower.grade or (upper.grade[0], -upper.grade[1])  # type: ignore[index]
        graded = Graded(by=column, direction="floor" if sign > 0 else "ceiling")
        return [graded, NoHeavierOnLighter(by=column, hard="MUST" in clause)] if sign > 0 else [graded]
    if lower.by or upper.by:
        return [StackAlike(items=clause.select(upper), by=lower.by or upper.by)]
    if lower.itself:
        return [InLine(items=clause.select(upper), axes=("x", "y")), Together(items=clause.select(upper))]
    if upper.broad and not lower.broad:
        if not upper.rest and upper.mask[lower.mask].all():
            raise Unread()
        return [OnFloor(items=clause.select(lower))]
    if lower.broad and upper.broad:
        raise Unread()
    if lower.broad and upper_is_subject:
        return on_top(clause)
    above, below = clause.select(upper), clause.select(lower)
    if not direct and "EXACT" not in clause and clause.count(upper) + clause.count(lower) > 2:
        return [
            Never(items=below, relation="over", others=above),
            Further(items=above, direction="ceiling", than=below),
        ]
    each_lower = (lower.each and not upper.each) or lower is clause.holder
    if each_lower or (not upper_is_subject and not upper.each and clause.count(lower) < clause.count(upper)):
        return [Relative(items=below, relation="under", others=above)]
    return [Relative(items=above, relation="on", others=below)]


@meaning
def on(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    lower, upper = clause.object_of(phrase), clause.said
    if lower and "OR" in phrase and ("MAY" not in clause or clause.only):
        return [Never(items=clause.items, relation="on", others=clause.select(clause.others_than(lower)))]
    if lower and lower.broad and "WHOLLY" in clause and not clause.negated:
        return [MinSupport(items=clause.select(clause.subject_or_all))]
    if lower is None:
        if upper is None:
            if "STACK" in clause or "MAY" in clause:
                return _stacked(clause, clause.everything, clause.topic, True, False)
        elif (
            clause.holder
            or (upper.broad and (clause.negated or "MAY" in clause))
            or clause.only == "subject"
            or (clause.negated and clause.context.topics and "VERB MUST" not in clause)
        ):
            return _stacked(clause, upper, clause.topic, True, False)
        elif clause.negated and "STACK" in clause and "BE" in clause:
            return [NothingOn(items=clause.items)]
        if "MAY" in clause and not clause.negated and not clause.only:
            return [AsUsual(items=clause.items, what="permitted")]
        return [OnFloor(items=clause.items)] if clause.negated else on_top(clause)
    if upper is None:
        impersonal = "STACK LOAD" in clause and "BE" not in clause and (clause.negated or "MAY" in clause)
        upper = (
            clause.everything if impersonal or not clause.context.topics or lower is clause.topic else clause.subject
        )
    return _stacked(clause, upper, lower, "ABOVE" not in phrase, True)


@meaning
def under(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    upper = clause.object_of(phrase)
    if upper is None and not clause.subject.broad and not clause.holder:
        if clause.subject.grade:
            return _stacked(clause, clause.everything, clause.subject, True, False)
        return [NothingOn(items=clause.items)] if clause.negated else [OnFloor(items=clause.items)]
    upper = upper or clause.topic
    if clause.only and not clause.negated:
        clause.only = "object" if clause.only == "subject" else "subject"
    if upper is clause.holder and not clause.negated and not clause.only:
        return [Relative(items=clause.select(upper), relation="on", others=clause.items)]
    direct = "BELOW" not in phrase and (not clause.negated or "EXACT" in clause or clause.subject.broad or upper.broad)
    return _stacked(clause, upper, clause.subject, direct or "EXACT" in clause, False)


@meaning
def off(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    return _never_on(clause, clause.subject, clause.object_of(phrase) or clause.topic)


def _in_direction(clause: Clause, other: Group, relation: str, face: str) -> list[Rule]:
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
    return _in_direction(
        clause, other or clause.topic, *(("in_front", "door") if "AHEAD" in phrase else ("behind", "front"))
    )


@meaning
def side_of(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    side = phrase.all("SIDE")[0].value
    return _in_direction(clause, clause.object_of(phrase) or clause.topic, side, side)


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
    return (
        (other, one)
        if (other.each and not one.each) or (mutual and clause.count(other) < clause.count(one) and clause.said)
        else (one, other)
    )


@meaning
def beside(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if clause.negated:
        return kept_apart(clause, phrase)
    if (
        len(clause.phrases) > 1
        and clause.object_of(phrase) is None
        and clause.means("side_of", "end_on", "together", "on")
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
def apart(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    from stowly.language.cargo_grammar import sharing

    if clause.negated:
        return near_instead(clause, phrase) if "FAR" in phrase else sharing.kept_together(clause, phrase)
    if "SEPARATE" in phrase and clause.several_containers and ("SHIP LOAD" in clause or clause.subject.by):
        return sharing.in_different_containers(clause, phrase)
    if clause.object_of(phrase) is None and not clause.subject.parts and not clause.subject.by and "SEPARATE" in phrase:
        return [Apart(items=clause.items, others=clause.select(clause.others_than(clause.subject)))]
    return (
        apart_by_some_way(clause, phrase)
        if "FAR" in phrase or "well" in phrase.tokens[0].text
        else kept_apart(clause, phrase)
    )


def near_instead(clause: Clause, phrase: Phrase) -> list[Rule]:
    return [Near(items=clause.select(one), others=clause.select(other)) for one, other in sides(clause, phrase)]


@meaning
def distance(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "LEN" not in phrase:
        clause.affirmed()
        return kept_apart(clause, phrase)
    gap = phrase.amount("LEN")
    if clause.bound("most" if "NEAR" in phrase else "least") == "least":
        return kept_apart(clause, phrase, gap)
    pairs = sides(clause, phrase)
    if clause.object_of(phrase) is None or "SELF BETWEEN" in phrase:
        pairs += [(other, one) for one, other in pairs if one is not other]
    return [Near(items=clause.select(one), others=clause.select(other), distance=gap) for one, other in pairs]


@meaning
def clearance(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "LEN" not in phrase or not phrase.amount("LEN") or clause.bound("least") != "least":
        raise Unread("Say how much, as in 'leave 5 cm around the pumps'.", certain=True)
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


@meaning
def layers(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "DOUBLE" in phrase:
        most = phrase.amount("DOUBLE") - clause.negated
    else:
        most = 1 if "SINGLE" in phrase else phrase.amount("NUM")
        if clause.negated and "MOST LEAST THAN" not in clause:
            most -= 1  # "never three high"
        elif clause.bound("most") != "most":
            raise Unread("Stowly can limit the layers, but not ask for a least number of them.", certain=True)
        elif not clause.negated and "STRICT" in clause:
            most -= 1
    if most < 1 or most != int(most):
        raise Unread()
    about = clause.object_of(phrase) if "WITH" in phrase else None
    return [MaxLayers(items=clause.select(about or clause.subject_or_all), most=int(most))]


@meaning
def max_load(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    lower = clause.object_of(phrase)
    if clause.bound("most") != "most" or (
        lower and clause.said and not clause.said.broad and (lower.mask != clause.said.mask).any()
    ):
        raise Unread()
    return [MaxLoad(items=clause.select(lower or clause.subject), most=phrase.amount("WT"))]


@meaning
def bears(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    other = clause.object_of(phrase)
    if "CARRY" not in phrase:
        return _stacked(clause, clause.everything, other or clause.subject, True, False)
    if other and other.rest:
        other = Group(other.mask, broad=True)
    clause.only = clause.only and "subject"
    return _stacked(clause, other or clause.everything, clause.subject, True, False)


@meaning
def stackable(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "COVER" in phrase and not clause.negated:
        raise Unread()
    if clause.negated == ("UNSTACKABLE" in phrase):
        return _permitted_on(clause, clause.subject)
    return _never_on(clause, clause.object_of(phrase) or clause.everything, clause.subject)


@meaning
def support(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    items = clause.select(clause.said or clause.everything)
    if "OVERHANG" in phrase:
        if "PCT" not in phrase and clause.negated:
            return [MinSupport(items=items)]
        if "PCT" not in phrase or clause.bound("most") != "most":
            raise Unread("To allow more overhang than usual, set the problem's min_support.", certain=True)
        return [MinSupport(items=items, share=round(1 - phrase.amount("PCT"), 9))]
    if "NUM" in phrase and clause.bound("least") == "least":
        return [MinSupport(items=items, share=phrase.amount("NUM"))]
    if "PCT" not in phrase:
        clause.affirmed()
        return [MinSupport(items=items)] if "WHOLLY" in clause else [AsUsual(what="stable")]
    if clause.bound("least") != "least":
        raise Unread()
    return [MinSupport(items=items, share=phrase.amount("PCT"))]
