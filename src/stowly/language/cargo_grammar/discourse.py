"""From one clause to its rules, and to what it leaves for the next."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from stowly.core.errors import InputError
from stowly.language.cargo_grammar import handling, sharing  # noqa: F401  - they register meanings
from stowly.language.cargo_grammar.clause import MEANINGS, Clause, Context, read_clause
from stowly.language.cargo_grammar.doubts import require_no_doubt
from stowly.language.cargo_grammar.phrases import Phrase
from stowly.language.cargo_grammar.segments import Segment
from stowly.language.cargo_grammar.tokens import MEASURES, Group, Stream, Token, Unread, first
from stowly.rules import Rule
from stowly.rules.permission import AsUsual

# Meanings that deal with "may" and "only" themselves.
_KNOW_PERMISSION = {
    "on",
    "under",
    "bears",
    "stackable",
    "orientation",
    "anywhere",
    "priority",
    "support",
    "reachable",
    "cheapest",
}
_KNOW_ONLY = {"on", "under", "bears", "mix", "sets"}
_ABOUT_ORDER = {"order", "reachable", "in_turn", "moving", "blocks"}
_NEVER_SOFT = {"loaded", "allow", "as_usual"}
_OFTEN_STRAY = {"aligned", "place_than", "beside", "under", "end_on", "bears", "stable", "middle", "mix", "moving"}
_TOPICS_KEPT = 4


def understand(
    tokens: list[Token], joints: set[str], context: Context, earlier: Sequence[Rule]
) -> tuple[list[Rule], Context]:
    try:
        clause = read_clause(tokens, joints, context)
        if "BECAUSE" in joints and not (
            clause.phrases and {phrase.meaning for phrase in clause.phrases} <= _ABOUT_ORDER
        ):
            raise Unread()
        if context.strangers and _is_unattached(clause):
            raise Unread("It does not say which items it is about. Name them.")
        require_no_doubt(clause)
        rules = _rules_of(clause, joints)
        if "BECAUSE" in joints and not rules:
            raise Unread()
    except InputError as error:
        raise Unread(str(error), certain=True) from None
    except ValueError:  # A figure outside what the rule takes.
        raise Unread("A figure in it is out of range.", certain=True) from None
    if clause.soft:
        rules = [rule if rule.rule in _NEVER_SOFT else rule.model_copy(update={"hard": False}) for rule in rules]
    return [*(earlier[:-1] if _refines(clause, earlier) else earlier), *rules], _after(clause)


def _is_unattached(clause: Clause) -> bool:
    """Whether it asks what is asked of single items, with none to ask it of: "the piano is heavy, so upright"."""
    if not clause.means("orientation", "layers", "place", "blocks", "reachable", "different_containers"):
        return False
    if clause.said:
        return clause.said.broad and "PRO" in clause and all(group.broad for group in clause.objects.values())
    return not clause.context.topics and not any(not group.broad for group in clause.objects.values())


def _refines(clause: Clause, earlier: Sequence[Rule]) -> bool:
    """Whether it replaces the rule before: "align them, so that they share an x", "get it out without moving B"."""
    previous = clause.context.previous
    if previous is None or not earlier:
        return False
    if previous.means("apart") and "SEPARATE" in previous.tokens[-1] and previous.said and not previous.said.parts:
        # "Ship them separately, one per truck" parts them from each other only.
        return clause.means("per_container") and "ONE" in clause and not (clause.said or previous.objects)
    if earlier[-1].rule == "aligned":
        return "AXIS" in clause and clause.means("aligned") and "AXIS" not in previous
    return (
        earlier[-1].rule == "unload_before"
        and clause.tokens[0].text == "without"
        and clause.means("moving", "reachable", "beside")
        and "FIRST" not in previous
    )


def _after(clause: Clause) -> Context:
    context = clause.context
    inherited = context.topics[0] if clause.inherits and context.topics else None
    groups = (clause.holder, inherited, clause.said, *clause.objects.values())
    named = [group for group in groups if group and (not group.broad or group.by)]
    if clause.only == "subject":
        named.reverse()
    return replace(
        context,
        topics=(*named, *context.topics)[:_TOPICS_KEPT],
        mentioned=(*context.mentioned, *(group.mask for group in named[:1])),
        previous=clause,
        last=clause,
        remarked=(),
        place=None
        if clause.objects or (clause.means("place") and "FLOOR" in clause)
        else first(reversed(clause.tokens), "PLACE"),
        soft=clause.soft and (context.soft or first(clause.tokens[:2], "SOFT") is not None),
        sequence=clause.sequence or context.sequence,
        loading=context.loading if clause.loading is None else clause.loading,
    )


def _is_a_quality(token: Token, segment: Segment) -> bool:
    """The "light" of "they are only light" is no cargo."""
    return token is not segment.tokens[0] and token.value.grade is not None and segment.has("BE PRO")


def after_remark(segment: Segment, context: Context) -> Context:
    """A remark makes no rule, but "them" may point to what it spoke of."""
    named = [
        token.value
        for token in segment.tokens
        if "NP" in token and not token.value.broad and not _is_a_quality(token, segment)
    ]
    words = Stream(segment.tokens)
    subject = takewhile(lambda token: "BE" not in token, segment.tokens)
    if "THE THIS" in words[0] and "UNKNOWN" in words[1] and not first(subject, "NP"):
        named = [group for group in named if group.consignment]  # "The cakes are delicate" is not about the glass.
    if not named and "THE THIS" in words[0] and "UNKNOWN" in words[1] and "BECAUSE" not in segment.joints:
        context = replace(context, topics=(), mentioned=())  # The next "it" may well be that unknown thing.
    if named and ("BECAUSE" not in segment.joints or context.previous is None):
        topics = (named[0], *context.topics)[:_TOPICS_KEPT]
        context = replace(context, topics=topics, mentioned=(*context.mentioned, named[0].mask))
    place = None if any(not group.plural for group in named) else first(reversed(segment.tokens), "PLACE")
    return replace(
        context,
        remarked=(*context.remarked, *(group.mask for group in named)),
        place=place or (None if named else context.place),
    )


def _is_obliged(clause: Clause) -> bool:
    """In "only the drums have to", the others are free to."""
    return any("MUST" in token and token.text.startswith(("has", "have", "need")) for token in clause.tokens)


def _is_stray(clause: Clause, phrase: Phrase, measured: bool) -> bool:
    """A lone word among other phrases may be no rule of its own: "the 24 inch line", "bed it on the towels"."""
    word, *more = phrase.tokens
    if measured and "TOP" in phrase and phrase.meaning == "place":  # "40 kg on its top"
        return True
    if more:
        return False
    if phrase.meaning == "place" and "PLACE" in word:
        led = first(clause.tokens[: clause.tokens.index(word)][-3:], "IN AT TO UP DOWN EXACT")
        return not led and " " not in word.text and (measured or word is not clause.tokens[-1])
    return measured and phrase.meaning in _OFTEN_STRAY


def _rules_of(clause: Clause, joints: set[str]) -> list[Rule]:
    context = clause.context
    if not clause.phrases:
        return _without_a_phrase(clause, joints)
    if (
        clause.negated
        and sum(phrase.meaning not in ("anywhere", "priority", "orientation") for phrase in clause.phrases)
        + clause.means("orientation")
        > 1
    ):
        raise Unread("It is not clear how far the negation reaches. Give each thing its own clause.")
    measured = any(
        token.kinds & MEASURES or "HALFWAY SINGLE DOUBLE FRACTION INTWOS" in token for token in clause.tokens
    )
    if "MOST LEAST" in clause and not measured:
        raise Unread()
    if len(clause.phrases) > 1 and any(_is_stray(clause, phrase, measured) for phrase in clause.phrases):
        raise Unread()
    if "NEEDLESS" in clause and not clause.means("priority"):
        if any(token.text.startswith(("not all", "not every")) for token in clause.tokens) and "MUST" not in clause:
            raise Unread("Say how many, as in 'at most 2 per pallet'.")
        return [AsUsual(items=clause.select(clause.subject_or_all), what="permitted")]
    if (
        "THEN" in joints
        and context.sequence
        and clause.said
        and clause.means("order", "reachable")
        and "LAST" not in clause
        and not clause.objects
    ):
        return handling.continued(clause, [clause.said.mask], context.sequence, bool(context.loading))
    rules: list[Rule] = []
    for phrase in clause.phrases:
        permitted = clause.permits and not measured and not (phrase.meaning == "order" and "UNLOAD" in clause)
        if permitted and phrase.meaning not in _KNOW_PERMISSION:
            rules.append(AsUsual(items=clause.select(clause.subject_or_all), what="permitted"))
        elif clause.only == "subject" and phrase.meaning not in _KNOW_ONLY and not _is_obliged(clause):
            clause.affirmed()
            others = replace(clause, said=Group(clause.others_than(clause.subject)), negated=True, only=None)
            rules += MEANINGS[phrase.meaning](others, phrase)
        else:
            rules += MEANINGS[phrase.meaning](clause, phrase)
    return rules


def _without_a_phrase(clause: Clause, joints: set[str]) -> list[Rule]:
    context, previous = clause.context, clause.context.previous
    if clause.said and "THEN" in joints and context.sequence:
        return handling.continued(clause, [clause.said.mask], context.sequence, bool(context.loading))
    if clause.said and clause.said.rest and clause.negated and "STACK" not in clause and context.topics:
        return _nothing_else(clause)
    if clause.said and context.last and ("DITTO" in clause or "NOR" in joints):
        model = context.last
        clause.phrases, clause.objects, clause.negated = model.phrases, model.objects, model.negated
        clause.tokens, clause.only, clause.soft = model.tokens, model.only, model.soft or clause.soft
        if model.said is None or model.said.broad:  # "Nothing on the eggs, and the same for the glass"
            clause.objects, clause.said = dict.fromkeys(model.objects, clause.said), model.said
        return _rules_of(clause, set()) if clause.phrases else handling.by_its_verb(clause)
    if previous and "MAY" in clause and clause.said and "VERB" not in clause and not clause.negated:
        raise Unread("Give the exception with 'except', as in 'nothing on the eggs except the towels'.", certain=True)
    return handling.by_its_verb(clause)


def _nothing_else(clause: Clause) -> list[Rule]:
    """Such as "Towels on the sofa. Nothing else!" makes the clause before one with "only"."""
    model = clause.context.last
    if model is None or model.negated or not model.said or not model.means("on", "under", "bears", "mix", "place"):
        raise Unread()
    focus = "object" if model.means("under", "bears") else "subject"  # Either way, the upper boxes are limited.
    return [] if model.only else _rules_of(replace(model, only=focus), set())
