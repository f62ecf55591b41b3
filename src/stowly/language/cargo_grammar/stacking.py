"""What phrases about stacking mean."""

from collections.abc import Sequence

from stowly.language.cargo_grammar.clause import Clause, meaning
from stowly.language.cargo_grammar.phrases import Phrase
from stowly.language.cargo_grammar.places import on_top
from stowly.language.cargo_grammar.tokens import Group, Unread
from stowly.rules import Rule
from stowly.rules.direction import Further, Graded
from stowly.rules.grouping import Together
from stowly.rules.permission import Allow, AsUsual
from stowly.rules.position import OffFloor, OnFloor
from stowly.rules.relations import InLine, Never, Relative
from stowly.rules.stacking import MaxLayers, MaxLoad, MinSupport, NoHeavierOnLighter, NothingOn, StackAlike

_MOST_LAYERS = 200


def _floor_holds(clause: Clause, group: Group) -> bool:
    area = (clause.cargo.quantity * clause.cargo.numbers("footprint"))[group.mask].sum()
    return bool(area <= 0.7 * max(float(kind.length * kind.width) for kind in clause.cargo.problem.containers))


def _never_on(clause: Clause, upper: Group, lower: Group, relation: str = "on") -> list[Rule]:
    if (upper.grade and (lower.grade or (upper.comparative and lower.broad))) or (lower.comparative and lower.grade):
        column, sign = upper.grade or (lower.grade[0], -lower.grade[1])  # type: ignore[index]
        if sign < 0:
            raise Unread()
        return [NoHeavierOnLighter(by=column)]
    if upper.comparative and upper.grade:  # "nothing heavier on the pumps"
        values = upper.grade[1] * clause.cargo.known_numbers(upper.grade[0])
        upper = Group(clause.names.present & (values > values[lower.mask].min()))
    if upper.by and upper.broad and not lower.broad and not lower.by:  # "no other kind of thing on the rods"
        others = any(
            token.text.startswith(("other", "any other", "no other", "a different")) for token in clause.tokens
        )
        return [NothingOn(items=clause.select(lower), other_than=clause.select(lower) if others else None)]
    if by := upper.by or lower.by:
        return [StackAlike(items=clause.select(upper), by=by)]
    if upper.broad and not lower.broad:
        spared = clause.others_than(upper)
        return [NothingOn(items=clause.select(lower), other_than=clause.select(spared) if spared.any() else None)]
    sweeping = (lower.mask == clause.names.present).all() or (lower.rest and _floor_holds(clause, upper))
    if lower.broad and sweeping and not lower.itself:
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
    if not lower.broad and (clause.said is None or clause.said.broad):
        return [Allow(items=clause.select(lower), what="stacking")]
    return [AsUsual(items=clause.select(lower), what="permitted")]


def _stacked(clause: Clause, upper: Group, lower: Group, direct: bool, upper_is_subject: bool) -> list[Rule]:
    if clause.negated:
        return _never_on(clause, upper, lower, "on" if direct else "over")
    if clause.only:
        return _only_on(clause, upper, lower)
    if clause.permits:
        return _permitted_on(clause, lower)
    if (upper.grade and lower.grade) or ((upper.grade or lower.grade) and (upper.broad or lower.broad)):
        column, sign = lower.grade or (upper.grade[0], -upper.grade[1])  # type: ignore[index]
        graded = Graded(by=column, direction="floor" if sign > 0 else "ceiling")
        return (
            [graded, NoHeavierOnLighter(by=column, hard="MUST" in clause or (upper.comparative and lower.comparative))]
            if sign > 0
            else [graded]
        )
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
        some = any(token.text.startswith(("something", "other")) for token in clause.objects)
        return [OffFloor(items=clause.items)] if some else on_top(clause)
    above, below = clause.select(upper), clause.select(lower)
    if not direct and "EXACT" not in clause and clause.count(upper) + clause.count(lower) > 2:
        return [
            Never(items=below, relation="over", others=above),
            Further(items=above, direction="ceiling", than=below),
        ]
    each_lower = (
        (lower.each and not upper.each) or (upper.indefinite and not lower.indefinite) or lower is clause.holder
    )
    if each_lower or (
        not upper_is_subject and not upper.each and not lower.indefinite and clause.count(lower) < clause.count(upper)
    ):
        return [Relative(items=below, relation="under", others=above)]
    return [Relative(items=above, relation="on", others=below)]


@meaning
def on(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    lower, upper = clause.object_of(phrase) or clause.counterpart, clause.said
    if lower and "OR" in phrase and ("MAY" not in clause or clause.only):
        return [Never(items=clause.items, relation="on", others=clause.select(clause.others_than(lower)))]
    if lower and lower.broad and "WHOLLY PCT" in clause and not clause.negated:
        return [
            MinSupport(items=clause.select(clause.subject_or_all), share=phrase.amount("PCT") if "PCT" in phrase else 1)
        ]
    if lower is None:
        if upper is None:
            if "STACK MAY" in clause or ("LOAD" in clause and clause.negated and "BE" not in clause):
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
        if clause.permits:
            return [AsUsual(items=clause.items, what="permitted")]
        if "ABOVE" in phrase and (clause.negated or phrase.tokens[0].text == "over"):
            raise Unread()
        return [OnFloor(items=clause.items)] if clause.negated else on_top(clause)
    if upper is None:
        passive = "BE" in clause or any(
            "VERB" in token and token.text.split()[0].endswith("ed") for token in clause.tokens
        )
        impersonal = "STACK LOAD" in clause and not passive and (clause.negated or "MAY" in clause)
        upper = (
            clause.everything if impersonal or not clause.context.topics or lower is clause.topic else clause.subject
        )
    return _stacked(clause, upper, lower, "ABOVE" not in phrase, True)


@meaning
def under(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    upper = clause.object_of(phrase) or clause.counterpart
    if upper is None and not clause.subject.broad and not clause.holder:
        if clause.subject.grade:
            return _stacked(clause, clause.everything, clause.subject, True, False)
        return [NothingOn(items=clause.items)] if clause.negated else [OnFloor(items=clause.items)]
    upper = upper or clause.topic
    if clause.only and not clause.negated:
        clause.only = "object" if clause.only == "subject" else "subject"
    if upper is clause.holder and not clause.negated and not clause.only:
        if clause.subject.broad:  # "They need something under them"
            return [OffFloor(items=clause.select(upper))]
        return [Relative(items=clause.select(upper), relation="on", others=clause.items)]
    direct = "BELOW" not in phrase and (not clause.negated or "EXACT" in clause or clause.subject.broad or upper.broad)
    return _stacked(clause, upper, clause.subject, direct or "EXACT" in clause, False)


@meaning
def vice_versa(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    previous = clause.context.previous
    if not (previous and previous.means("on", "off", "under") and previous.said and previous.objects):
        raise Unread()
    if not (clause.negated or previous.means("off")):
        raise Unread()
    one, other = previous.said, next(iter(previous.objects.values()))
    return _never_on(clause, *((other, one) if previous.means("on", "off") else (one, other)))


@meaning
def off(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    return _never_on(clause, clause.subject, clause.object_of(phrase) or clause.topic)


@meaning
def layers(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "INTWOS" in phrase and "STACK ONLY MOST" not in clause:
        raise Unread()
    if "DOUBLE" in phrase:
        most = phrase.amount("DOUBLE") - clause.negated
    else:
        most = 1 if "SINGLE" in phrase else phrase.amount("NUM INTWOS")
        if clause.negated and "MOST LEAST THAN" not in clause:
            most -= 1  # "never three high"
        elif clause.bound("most") != "most":
            raise Unread("Stowly can limit the layers, but not ask for a least number of them.", certain=True)
        elif not clause.negated and "STRICT" in clause:
            most -= 1
    if not 1 <= most <= _MOST_LAYERS or most != int(most):
        raise Unread()
    about = clause.object_of(phrase) if "WITH" in phrase else None
    return [MaxLayers(items=clause.select(about or clause.subject_or_all), most=int(most))]


@meaning
def max_load(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if len(phrase.tokens) == 1 and "for" not in "".join(token.text for token in clause.tokens if "MOST" in token):
        raise Unread("Say whether that is on top of each box, or in each container.")  # "good for 20 kg" is clear
    lower = next((group for group in reversed(clause.objects.values()) if not group.broad), None)
    if ("REASON" not in phrase and clause.bound("most") != "most") or (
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
    return _stacked(clause, other or clause.everything, clause.subject, True, True)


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
