"""Reads a text clause by clause. Each one becomes rules, is set aside as a reason, or has the whole text declined."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from stowly.cargo import Plan, Problem
from stowly.core.errors import InputError
from stowly.language.cargo_grammar import handling, neighbours, places, sharing, whole_load  # noqa: F401
from stowly.language.cargo_grammar.advice import explain
from stowly.language.cargo_grammar.clause import MEANINGS, Clause, Context, read_clause
from stowly.language.cargo_grammar.lexer import readings
from stowly.language.cargo_grammar.names import Names
from stowly.language.cargo_grammar.nouns import NounReader
from stowly.language.cargo_grammar.remarks import is_remark
from stowly.language.cargo_grammar.segments import Segment, run_ons, segments_of, with_lists
from stowly.language.cargo_grammar.tokens import MEASURES, Group, Token, Unread, first
from stowly.rules import Rule, Statement
from stowly.rules.permission import AsUsual
from stowly.rules.selection import Catalogue

_QUOTES = str.maketrans("‘’`´“”″′", "''''\"\"\"'")
_MOST_MERGED = 3
_MOST_CUTS = 12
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


@dataclass(frozen=True)
class _Progress:
    context: Context
    rules: tuple[Rule, ...] = ()
    aside: tuple[tuple[int, int], ...] = ()


class Reader:
    """Reads texts about one cargo in turn, so that "them" may point back to the text before."""

    def __init__(self, problem: Problem, earlier_plan: Plan | None = None) -> None:
        self._context = Context(Names(Catalogue(problem)), earlier_plan)

    def read(self, sentence: str) -> list[Statement]:
        text = unicodedata.normalize("NFKC", sentence.translate(_QUOTES))
        text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
        names, failures = self._context.names, []
        for tokens in readings(text, names):
            segments, courtesies = segments_of(with_lists(NounReader(tokens, names).read(), names))
            attempt = _Attempt(segments, [_MOST_CUTS])
            progress = attempt.read_from(0, _Progress(replace(self._context, previous=None, mentioned=(), soft=False)))
            if progress and progress.rules:
                self._context = progress.context
                spans = sorted([*progress.aside, *((token.start, token.end) for token in courtesies)])
                aside = tuple(text[start:end] for start, end in spans)
                return [Statement(rule, "sentence", sentence, aside) for rule in _tidied(progress.rules)]
            failures.append(attempt.failure)
        raise InputError(explain(sentence, text, *failures[0], names))


def _tidied(rules: Sequence[Rule]) -> list[Rule]:
    """Each rule once, and a mere permission only where nothing else was asked."""
    real = [rule for rule in rules if not (isinstance(rule, AsUsual) and rule.what == "permitted")]
    return list(dict.fromkeys(real or rules))


class _Attempt:
    def __init__(self, segments: list[Segment], budget: list[int]) -> None:
        self._budget = budget
        self.segments = segments
        self.failure: tuple[list[Token], Unread] = ([], Unread())
        self._furthest = -1
        self._dead_ends: set[int] = set()

    def read_from(self, at: int, progress: _Progress) -> _Progress | None:
        """Commas also stand inside clauses, so a segment that is no clause is tried together with the next."""
        if at == len(self.segments):
            return progress
        if at in self._dead_ends:
            return None
        segment, context = self.segments[at], progress.context
        if "STOP" in segment.joints:
            context = replace(context, previous=None, soft=False)
        tokens: list[Token] = []
        errors = []
        for end, part in enumerate(self.segments[at : at + _MOST_MERGED], at + 1):
            if tokens and (
                part.joints - {"COMMA", "WITHIN"}
                or (
                    any("NP" in token for token in tokens)
                    and part.has("NP")
                    and part.has("VERB")
                    and first(tokens, "VERB")
                )
            ):
                break
            tokens += part.tokens
            try:
                rules, after = _understand(tokens, segment.joints, context, progress.rules)
            except Unread as error:
                errors.append(error)
                continue
            if done := self.read_from(end, replace(progress, context=after, rules=tuple(rules))):
                return done
        if (
            (errors and not errors[0].certain)
            or "BECAUSE" in segment.joints
            or (errors and not segment.has("MUST VERB"))
        ):
            if is_remark(self.segments, at):
                span = (segment.tokens[0].start, segment.tokens[-1].end)
                named = [token.value for token in segment.tokens if "NP" in token and not token.value.broad]
                if named and ("BECAUSE" not in segment.joints or context.previous is None):
                    context = replace(
                        context, topics=(named[0], *context.topics[:3]), mentioned=(*context.mentioned, named[0].mask)
                    )
                context = replace(context, remarked=tuple(group.mask for group in named))
                if done := self.read_from(at + 1, replace(progress, context=context, aside=(*progress.aside, span))):
                    return done
        for halves in run_ons(segment) if errors and not segment.has("UNKNOWN") else ():
            cut = _Attempt([*self.segments[:at], *halves, *self.segments[at + 1 :]], self._budget)
            self._budget[0] -= 1
            if self._budget[0] > 0 and (done := cut.read_from(at, progress)):
                return done
        if errors and at > self._furthest:
            self._furthest, self.failure = (
                at,
                (segment.tokens, next((error for error in errors if error.cause), errors[0])),
            )
        self._dead_ends.add(at)
        return None


def _understand(
    tokens: list[Token], joints: set[str], context: Context, earlier: Sequence[Rule]
) -> tuple[list[Rule], Context]:
    try:
        clause = read_clause(tokens, joints, context)
        if "BECAUSE" in joints and not (
            clause.phrases and {phrase.meaning for phrase in clause.phrases} <= _ABOUT_ORDER
        ):
            raise Unread()
        rules = _rules_of(clause, joints)
        if "BECAUSE" in joints and not rules:
            raise Unread()
    except InputError as error:
        raise Unread(str(error), certain=True) from None
    except ValueError:  # A figure outside what the rule takes.
        raise Unread("A figure in it is out of range.", certain=True) from None
    if clause.soft:
        rules = [
            rule.model_copy(update={"hard": False}) if rule.rule not in ("loaded", "allow", "as_usual") else rule
            for rule in rules
        ]
    named = [
        group
        for group in (clause.holder, clause.said, *clause.objects.values())
        if group and (not group.broad or group.by)
    ]
    if clause.inherits and clause.context.topics:
        named.insert(0, clause.topic)
    if clause.only == "subject":
        named.reverse()
    opens_softly = clause.soft and (context.soft or "SOFT" in tokens[0] or "SOFT" in tokens[min(1, len(tokens) - 1)])
    after = replace(
        context,
        topics=(*named, *context.topics)[:4],
        mentioned=(*context.mentioned, *(group.mask for group in named[:1])),
        previous=clause,
        last=clause,
        remarked=(),
        soft=opens_softly,
        sequence=clause.sequence or context.sequence,
        loading=context.loading if clause.loading is None else clause.loading,
    )
    if (
        "AXIS" in clause
        and clause.means("aligned")
        and context.previous
        and context.previous.means("aligned")
        and "AXIS" not in context.previous
    ):
        earlier = earlier[:-1]  # "Align them, so that they have the same x" says which way.
    if clause.means("moving") and rules and context.previous and "FIRST" not in context.previous:
        earlier = earlier[:-1] if earlier and earlier[-1].rule == "unload_before" else earlier
    return [*earlier, *rules], after


def _rules_of(clause: Clause, joints: set[str]) -> list[Rule]:
    context = clause.context
    if not clause.phrases:
        return _without_a_phrase(clause, joints)
    if clause.negated and sum(phrase.meaning not in ("anywhere", "priority") for phrase in clause.phrases) > 1:
        if not all(phrase.meaning == "orientation" for phrase in clause.phrases):
            raise Unread("It is not clear how far the negation reaches. Give each thing its own clause.")
    measured = any(token.kinds & MEASURES or "HALFWAY SINGLE DOUBLE FRACTION" in token for token in clause.tokens)
    if "MOST LEAST" in clause and not measured:
        raise Unread()
    if "NEEDLESS" in clause and not clause.means("priority"):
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
        permitted = "MAY" in clause and not ("MUST" in clause or clause.negated or clause.only or measured)
        if permitted and phrase.meaning not in _KNOW_PERMISSION:
            rules.append(AsUsual(items=clause.select(clause.subject_or_all), what="permitted"))
        elif clause.only == "subject" and phrase.meaning not in _KNOW_ONLY:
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
    """ "Towels on the sofa. Nothing else!" makes the clause before one with "only"."""
    model = clause.context.last
    if model is None or model.negated or not model.said:
        raise Unread()
    return [] if model.only else _rules_of(replace(model, only="subject"), set())
