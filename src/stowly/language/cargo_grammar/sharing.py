"""What phrases about keeping things together, and about sharing containers, mean."""

from collections.abc import Sequence

from stowly.language.cargo_grammar.clause import Clause, meaning
from stowly.language.cargo_grammar.neighbours import apart_by_some_way, kept_apart, sides
from stowly.language.cargo_grammar.phrases import Phrase
from stowly.language.cargo_grammar.stacking import max_load
from stowly.language.cargo_grammar.tokens import Group, Stream, Unread
from stowly.rules import Rule
from stowly.rules.grouping import OneContainer, PerContainer, Together, Unmixed, WholeSets
from stowly.rules.relations import Apart, Near, Never, Relative
from stowly.rules.unloading import UnloadInTurn


def _groups(clause: Clause, phrase: Phrase) -> list[Group]:
    """The subject and the object as one group, or each part alone where the clause says "each" or "their own"."""
    group, other = clause.subject, clause.object_of(phrase)
    if other and group.broad and not group.by:
        raise Unread()
    if other and not other.itself:
        return [Group(group.mask | other.mask, by=group.by or other.by)]
    if group.parts and not clause.negated and ("EACH OWN SEPARATE" in clause or group.each):
        return [Group(part) for part in group.parts]
    return [group]


def kept_together(clause: Clause, phrase: Phrase) -> list[Rule]:
    travelling = "SHIP" in clause or "TOGETHER BLOCK" not in phrase
    kind = OneContainer if clause.several_containers and travelling and "BLOCK" not in phrase else Together
    return [kind(items=clause.select(group), by=group.by) for group in _groups(clause, phrase)]


def in_different_containers(clause: Clause, phrase: Phrase) -> list[Rule]:
    rules: list[Rule] = []
    for one, other in sides(clause, phrase):
        if by := one.by or other.by:
            rules.append(Unmixed(items=clause.select(one), by=by))
        elif (
            one is other
            and "SELF" not in phrase
            and not one.each
            and not phrase.tokens[-1].text.endswith("s")
            and not clause.negated
        ):
            earlier = [topic for topic in clause.context.topics if not (topic.mask & one.mask).any()]
            rest = earlier[0].mask if earlier and clause.context.mentioned else clause.others_than(one)
            rules.append(Never(items=clause.select(one), relation="with", others=clause.select(rest)))
        elif one is other:
            rules.append(PerContainer(items=clause.select(one), count=1))
        else:
            first, second = (one.mask & ~other.mask, other.mask) if one.broad else (one.mask, other.mask & ~one.mask)
            rules.append(Never(items=clause.select(first), relation="with", others=clause.select(second)))
    return rules


def _not_together(clause: Clause, phrase: Phrase) -> list[Rule]:
    if not (clause.subject.parts or clause.subject.by or clause.objects or clause.count(clause.subject) == 2):
        raise Unread("Say how many one container may hold, or how far apart they must be.")
    return in_different_containers(clause, phrase) if clause.several_containers else kept_apart(clause, phrase)


@meaning
def together(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if clause.negated:
        return _not_together(clause, phrase)
    if clause.means("same_container") and "BLOCK TOUCH" not in phrase:
        return []
    return kept_together(clause, phrase)


@meaning
def mix(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "LEN" in phrase:
        if not clause.subject.by or clause.bound("most") != "most":
            raise Unread()
        return [UnloadInTurn(by=clause.subject.by, overlap=phrase.amount("LEN"))]
    if clause.only and not clause.negated:
        (one, other), *_ = sides(clause, phrase)
        one, other = (other, one) if clause.only == "subject" else (one, other)
        return [
            Never(
                items=clause.select(one),
                relation="with",
                others=clause.select(clause.others_than(Group(one.mask | other.mask))),
            )
        ]
    return _not_together(clause, phrase) if clause.negated else kept_together(clause, phrase)


@meaning
def same_container(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if any(token.text == "another" or ("NP" in token and token.value.comparative) for token in clause.tokens):
        raise Unread()
    if clause.negated:
        all_on_one = "ONE" in phrase or any(token.text.startswith("all ") for token in clause.tokens)
        if all_on_one and not clause.subject.parts and clause.object_of(phrase) is None and not clause.subject.by:
            return [PerContainer(items=clause.items, count=max(clause.count(clause.subject) - 1, 1))]
        return in_different_containers(clause, phrase)
    if "CARRY" in phrase and "NP" not in phrase:
        if not clause.subject.by:
            raise Unread()
        return own_container(clause, phrase)
    other = clause.object_of(phrase)
    if other and clause.subject.each:
        return [Relative(items=clause.items, relation="with", others=clause.select(other))]
    return [OneContainer(items=clause.select(group), by=group.by) for group in _groups(clause, phrase)]


@meaning
def different_containers(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if clause.negated:
        return [OneContainer(items=clause.select(group), by=group.by) for group in _groups(clause, phrase)]
    return in_different_containers(clause, phrase)


@meaning
def earlier_container(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    """Such as "Batteries in one crate, and no acid in that one"."""
    if clause.said is None or not clause.context.topics:
        raise Unread()
    if clause.negated:
        others = clause.select(clause.said.mask & ~clause.topic.mask)
        return [Never(items=others, relation="with", others=clause.select(clause.topic))]
    return [OneContainer(items=clause.select(clause.said.mask | clause.topic.mask))]


@meaning
def own_container(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    group = clause.subject
    if group.by:
        return [Unmixed(items=clause.items, by=group.by)]
    if "PER" in phrase or ("HOLDER" not in phrase and not clause.several_containers):
        raise Unread()
    rules: list[Rule] = [PerContainer(items=clause.items, count=1)] if group.each and not group.parts else []
    for part in _groups(clause, phrase) if "EACH" in clause else [group]:
        rules.append(Never(items=clause.select(part), relation="with", others=clause.select(clause.others_than(part))))
    return rules


@meaning
def split(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if not clause.negated:
        if (clause.subject.parts and "HOLDER" in phrase) or clause.subject.by:
            return in_different_containers(clause, phrase)
        raise Unread("Say how many one container may hold, as in 'at most 2 per pallet'.", vague=True)
    kind = OneContainer if clause.several_containers or "HOLDER" in phrase else Together
    group = clause.subject
    parts = [Group(part) for part in group.parts] if group.either else [group]
    return [kind(items=clause.select(part), by=part.by) for part in parts]


@meaning
def per_container(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    kind = "WT" if "WT" in phrase else "NUM"
    if kind == "WT" and "ON" in phrase and "NP" in phrase:  # "25 kg on any case" is on top of the case.
        return max_load(clause, phrase)
    amount = Phrase(
        "", tuple(phrase.all(kind)[-1:] if "HOLDER PER ON" in phrase.tokens[0] else phrase.all(kind))
    ).amount(kind)
    if clause.negated and "MOST LEAST" not in clause and kind == "NUM" and amount > 1:
        amount -= 1  # "never two in one box"
    elif clause.bound("most") != "most":
        raise Unread("Stowly can limit what one container holds, but not ask for a least amount.", certain=True)
    elif kind == "NUM" and "STRICT" in clause and not clause.negated:
        amount -= 1
    group = clause.said or (clause.everything if kind == "WT" else clause.subject_or_all)
    if group.by:
        if amount != 1:
            raise Unread()
        return [Unmixed(items=clause.select(group), by=group.by)]
    if kind == "WT":
        return [PerContainer(items=clause.select(group), total_weight=amount)]
    if amount < 1 or amount != int(amount) or (group is clause.everything and "THING NP" not in clause):
        raise Unread()
    return [PerContainer(items=clause.select(group), count=int(amount))]


@meaning
def sets(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    group = clause.subject_or_all
    by = group.by or (clause.names.column("set") or clause.names.column("kit") if group.broad else None)
    return [WholeSets(items=clause.select(group), by=by)]


@meaning
def single_product(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    return [Unmixed(by="name", hard=False)]


@meaning
def apart(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    last = phrase.tokens[-1]
    if last.text == "separate" and "HOLDER" in Stream(clause.tokens)[clause.tokens.index(last) + 1]:
        raise Unread()  # It is the trailers that are separate.
    if clause.negated:
        return _near_instead(clause, phrase) if "FAR" in phrase else kept_together(clause, phrase)
    if "SEPARATE" in phrase and clause.several_containers and ("SHIP LOAD" in clause or clause.subject.by):
        return in_different_containers(clause, phrase)
    if clause.object_of(phrase) is None and not clause.subject.parts and not clause.subject.by and "SEPARATE" in phrase:
        return [Apart(items=clause.items, others=clause.select(clause.others_than(clause.subject)))]
    return (
        apart_by_some_way(clause, phrase)
        if "FAR" in phrase or "well" in phrase.tokens[0].text
        else kept_apart(clause, phrase)
    )


def _near_instead(clause: Clause, phrase: Phrase) -> list[Rule]:
    return [Near(items=clause.select(one), others=clause.select(other)) for one, other in sides(clause, phrase)]
