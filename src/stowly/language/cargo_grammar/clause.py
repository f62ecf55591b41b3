"""One clause: its subject, its phrases and its marks, with pronouns and exceptions resolved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from stowly.cargo import Plan
from stowly.core.arrays import BoolArray
from stowly.language.cargo_grammar.names import Names
from stowly.language.cargo_grammar.phrases import Phrase, cover
from stowly.language.cargo_grammar.tokens import NOWHERE, PREPOSITIONS, Group, Stream, Token, Unread, first, kinds
from stowly.rules import Rule, Selection

_LONGEST_CLAUSE = 60
_MUTUAL = {"apart", "distance", "beside", "near", "together", "mix", "same_container", "different_containers"}


@dataclass(frozen=True)
class Context:
    """What earlier clauses leave to later ones."""

    names: Names
    earlier_plan: Plan | None = None
    topics: tuple[Group, ...] = ()  # what a pronoun may mean, likeliest first
    mentioned: tuple[BoolArray, ...] = ()  # the subjects so far in this text
    remarked: tuple[BoolArray, ...] = ()  # what the remark just before spoke of
    place: Token | None = None  # what "it" may mean: a place that was spoken of last, with no item in its way
    previous: "Clause | None" = None  # in this sentence
    last: "Clause | None" = None  # in any sentence
    strangers: bool = False  # the text has unknown words, so what it leaves unnamed may be an absent item
    soft: bool = False  # the sentence opened with "if possible"
    sequence: tuple[BoolArray, ...] = ()  # of "A first, then B"
    loading: bool | None = None  # that sequence is one of loading, not of unloading


@dataclass
class Clause:
    context: Context
    tokens: Sequence[Token]
    phrases: list[Phrase]
    said: Group | None  # the subject, if the clause has one of its own
    negated: bool
    soft: bool
    only: str | None  # "subject" in "only A on B", "object" in "A only on B"
    holder: Group | None = None  # "A" in "A must have nothing on it"
    objects: dict[Token, Group] = field(default_factory=dict)
    sequence: tuple[BoolArray, ...] = ()
    loading: bool | None = None
    inherits: bool = False  # its subject turned out to be the topic

    def __post_init__(self) -> None:
        self.names, self.cargo = self.context.names, self.context.names.cargo
        self.everything = Group(self.names.present, broad=True)

    def __contains__(self, wanted: str) -> bool:
        return first(self.tokens, wanted) is not None

    def precedes(self, token: Token, other: Token) -> bool:
        return self.tokens.index(token) < self.tokens.index(other)

    def means(self, *meanings: str) -> bool:
        return any(phrase.meaning in meanings for phrase in self.phrases)

    @property
    def topic(self) -> Group:
        if self.holder or self.context.topics:
            return self.holder or self.context.topics[0]
        if self.names.present.sum() == 1:
            return Group(self.names.present)
        raise Unread("It does not say which items it is about. Name them.", certain=True)

    @property
    def subject(self) -> Group:
        self.inherits = self.said is None
        return self.said or self.topic

    @property
    def subject_or_all(self) -> Group:
        """For what can be asked of a whole load. An earlier sentence's subject carries over to handling only."""
        handling = self.means("orientation", "layers", "stackable", "place") or not self.phrases
        carried = self.context.mentioned and (self.context.previous is not None or handling or self.context.remarked)
        return self.subject if carried or self.said else self.everything

    def object_of(self, phrase: Phrase) -> Group | None:
        return next((self.objects[token] for token in phrase.tokens if token in self.objects and "NP" in token), None)

    @property
    def counterpart(self) -> Group | None:
        """The glassware, in "the towels protect the glassware, so put them underneath"."""
        others = [mask for mask in self.context.remarked if not (mask & self.subject.mask).any()]
        return Group(others[0]) if len(others) == 1 and len(self.context.remarked) > 1 else None

    def select(self, group: Group | BoolArray) -> Selection:
        mask = group.mask if isinstance(group, Group) else group
        if not mask.any():
            raise Unread("It leaves no item to apply to.")
        return Selection() if (mask == self.names.present).all() and mask.sum() > 1 else self.cargo.selecting(mask)

    @property
    def items(self) -> Selection:
        return self.select(self.subject)

    def others_than(self, group: Group) -> BoolArray:
        return self.names.present & ~group.mask

    def count(self, group: Group) -> int:
        return int(self.cargo.quantity[group.mask].sum())

    @property
    def several_containers(self) -> bool:
        return sum(2 if kind.count is None else kind.count for kind in self.cargo.problem.containers) > 1

    @property
    def permits(self) -> bool:
        """True of "it may", and not of "it may only", "it may not" or the polite "if it could"."""
        may = any("MAY" in token and token.text != "could" for token in self.tokens)
        return may and not (self.negated or self.only or "MUST SOFT" in self)

    def bound(self, usual: str) -> str:
        """Such as "most" or "least": what the clause says of its measure, with "not more than" as "most"."""
        said = {"least" if "LEAST" in token else "most" for token in self.tokens if "MOST LEAST" in token}
        said |= {"least" for token in self.tokens if "HIGHER FURTHER TALLER" in token and "THAN" in self}
        said |= {"most" for token in self.tokens if "LOWER NEARER" in token and "THAN" in self}
        if len(said) == 1 and "STRICT WITHIN THAN" not in self:
            return said.pop()  # "nowhere near it, a metre at least"
        if len(said) > 1 or (self.negated and not said):
            raise Unread("It is not clear whether the figure is a least or a most.")
        bound = said.pop() if said else usual
        return {"most": "least", "least": "most"}[bound] if self.negated else bound

    def affirmed(self) -> None:
        if self.negated:
            raise Unread("Stowly has no rule for the opposite of this. Say what you do want.")


Meaning = Callable[[Clause, Phrase], Sequence[Rule]]
MEANINGS: dict[str, Meaning] = {}


def meaning(function: Meaning) -> Meaning:
    """Registers what the phrases that `phrases.txt` lists under the function's name mean."""
    MEANINGS[function.__name__] = function
    return function


def _is_object(tokens: Sequence[Token], index: int) -> bool:
    before = [token for token in tokens[:index] if not token.is_mark or "FROM OF" in token][-2:]
    lead, last = [NOWHERE, NOWHERE, *before][-2:]
    return bool(last.kinds & PREPOSITIONS) or (
        "OF" in last and ("LEN SIDE" in lead or ("TOP" in lead and not first(tokens, "LEN")))
    )


def _split(tokens: Sequence[Token]) -> tuple[Token | None, Token | None, list[Phrase]]:
    """The holder, the subject and the phrases."""
    free = [
        token
        for index, token in enumerate(tokens)
        if "NP" in token and "SELF" not in token and not _is_object(tokens, index)
    ]
    sure = [token for token in free if "HOLDER" not in token]
    trials: list[tuple[Token | None, Token | None]] = [(None, token) for token in sure]
    vague = [(None, token) for token in free if "HOLDER" in token]
    trials += [(None, None), *vague] if first(tokens, "WT EVENWEIGHTS CHEAPEST") else [*vague, (None, None)]
    points_back = any(
        "NP" in token and token.value.pronoun for token in tokens
    ) or "ONTOP ABOVE UNDER BESIDE AHEAD BEHIND" in next((t for t in reversed(tokens) if not t.is_mark), NOWHERE)
    if len(free) > 1 and points_back and (first(tokens, "HAVE") or free[1].value.broad):
        trials.append((free[0], free[1]))
    covers = ((*trial, cover([token for token in tokens if token not in trial])) for trial in trials)
    found = [(holder, subject, phrases) for holder, subject, phrases in covers if phrases is not None]
    if not found:
        raise Unread()
    return min(found, key=lambda split: len(split[2]))


def _referent(group: Group, context: Context, holder: Group | None, subject: Group | None) -> Group:
    if group.members:
        members = [_referent(member, context, holder, subject) for member in group.members]
        if any(member.pronoun or member.itself or member.rest for member in group.members):
            named = np.any([member.mask & (not member.rest) for member in members], axis=0)
            parts = tuple(member.mask & ~named if member.rest else member.mask for member in members)
            return replace(group, mask=np.any(parts, axis=0), parts=parts)
        if any(member.by for member in group.members):
            raise Unread()
    if not group.pronoun:
        return group
    if holder:
        return holder
    if group.pronoun == "there" and context.last and context.last.objects:
        return next(iter(context.last.objects.values()))
    if group.pronoun == "all":
        spoken_of = context.remarked or context.mentioned
        if len(spoken_of) > 1:
            return Group(np.any(spoken_of, axis=0), spoken_of, plural=True)
    topics = [topic for topic in context.topics if subject is None or (topic.mask != subject.mask).any()]
    if group.pronoun == "many":
        quantity = context.names.cargo.quantity
        topics = [topic for topic in topics if quantity[topic.mask].sum() > 1] or topics
    elif group.pronoun == "one":
        topics = [topic for topic in topics[:2] if not topic.plural] or topics
    if topics:
        return replace(topics[0], each=group.each)
    if subject and not subject.broad:
        return subject
    if context.names.present.sum() == 1 or (group.pronoun == "one" and not subject and not context.mentioned):
        return Group(context.names.present, broad=True)
    raise Unread("It does not say which items it is about. Name them.", certain=True)


def _scope_of_only(tokens: Sequence[Token], subject: Token | None) -> str | None:
    if (only := first(tokens, "ONLY")) is None:
        return None
    before = subject is not None and (
        "FOCUS" in only
        or tokens.index(only) < tokens.index(subject)
        or (list(tokens[-2:]) == [subject, only] and len(tokens) > 2)
    )
    return "subject" if before and not first(tokens, "NUM WT SETS SELF") else "object"


def _with_places_for_pronouns(tokens: Sequence[Token], place: Token | None) -> Sequence[Token]:
    """In "away from the door, at least 1 m from it" and "the floor is wet, so keep them off it", "it" is a place."""
    if place is None or len(tokens) < 2 or tokens[-1].text != ("them" if place.text.endswith("s") else "it"):
        return tokens
    points = "FROM OF AGAINST TOUCH OFF NEAR APART" in tokens[-2] and not (
        "TOP" in place or ("OF" in tokens[-2] and "FLOOR" in place)
    )
    return [*tokens[:-1], place] if points else tokens


def _pointing_back(token: Token, context: Context) -> Token:
    """Such as "those boxes", once the text has named some."""
    if "NP" in token and "those" in token.text.split() and context.mentioned and not token.value.pronoun:
        group = token.value
        if group.broad and not (group.by or group.rest):
            return replace(token, kinds=kinds("NP PRO"), value=replace(group, pronoun="many"))
    return token


def _after_stacking(token: Token, meant: Group, clause: Clause) -> Group:
    """After "A on B", "nothing else on them" means B, and any other "on them" could mean either."""
    last, before = clause.context.last, Stream(clause.tokens)[clause.tokens.index(token) - 1]
    if not (token.value.pronoun and "ON ABOVE" in before and last and last.said and last.objects):
        return meant
    if not last.means("on", "off"):
        return meant
    lower = next(iter(last.objects.values()))
    agrees = (clause.count(lower) > 1) if token.value.pronoun in ("many", "all") else not lower.plural
    if last.said.broad or lower.broad or not agrees or (meant.mask != last.said.mask).any():
        return meant
    if clause.said and clause.said.rest:
        return lower
    raise Unread("It is not clear what the pronoun means. Name the items.", certain=True)


def _require_another(token: Token, meant: Group, clause: Clause) -> None:
    """A pronoun that could only mean the other side of the relation, or "it" for several, points to something else."""
    subject, last = clause.said, clause.context.last
    twice = len(meant.parts) == 2 and (meant.parts[0] == meant.parts[1]).all()
    same = token.value.pronoun and subject and not subject.broad and (meant.mask == subject.mask).all()
    a_place = token.text == "it" and meant.plural and subject and not subject.broad and last and "PLACE" in last
    if twice or a_place or (same and "BETWEEN AROUND WT HAVE PCT NUM GAP" not in clause):
        raise Unread("It is not clear what the pronoun means. Name the items.")


def read_clause(tokens: Sequence[Token], joints: set[str], context: Context) -> Clause:
    if unknown := first(tokens, "UNKNOWN"):
        raise unknown.value if isinstance(unknown.value, Unread) else Unread()
    if len(tokens) > _LONGEST_CLAUSE:
        raise Unread()
    tokens = [_pointing_back(token, context) for token in _with_places_for_pronouns(tokens, context.place)]
    holder_token, subject_token, phrases = _split(tokens)
    holder = _referent(holder_token.value, context, None, None) if holder_token else None
    subject = _referent(subject_token.value, context, None, None) if subject_token else None
    mutual = any(phrase.meaning in _MUTUAL and "NP" not in phrase for phrase in phrases)
    if mutual and len(context.remarked) > 1 and (subject_token is None or subject_token.value.pronoun):
        subject = _referent(Group(context.names.present, pronoun="all"), context, None, None)
    negations = sum("NOT FORBIDDEN" in token for token in tokens)
    previous = context.previous
    if (
        negations == 2
        and any(token.text in ("dont", "aint", "cant", "not") for token in tokens)
        and any(token.text in ("no", "nothing") for token in tokens[1:])
    ):
        negations = 1  # "don't put nothing on it"
    if negations > 1:
        raise Unread("It has two negations. Say it with one.")
    if joints & {"OR", "NOR"} and previous and not negations:
        if not previous.negated and "NOR" not in joints and "MAY" not in previous:
            raise Unread("Stowly cannot choose between alternatives. Ask for one of them.")
        negations = int(previous.negated or "NOR" in joints)
        if subject is None:
            subject, holder = previous.said or (previous.topic if previous.inherits else None), previous.holder
        elif subject_token and subject_token.value.pronoun and previous.said:
            subject = subject if previous.said.broad else previous.said
    if subject is None and "WHICH" in tokens[0] and previous:
        ending = previous.tokens[-1]
        subject = ending.value if "EXCEPTION" in ending else next(reversed(previous.objects.values()), None)
    soft = first(tokens, "SOFT") is not None or (
        context.soft and not ("BUT" in joints or (first(tokens, "NOT") and first(tokens, "MUST")))
    )
    clause = Clause(
        context, tokens, phrases, subject, bool(negations), soft, _scope_of_only(tokens, subject_token), holder
    )
    for token in tokens:
        if "NP" in token and token not in (holder_token, subject_token):
            implied = subject or (
                context.topics[0]
                if context.topics and not first(tokens, "STACK NOT WT MAY ONLY") and not first(tokens, "BETWEEN AROUND")
                else None
            )
            taken = next(iter(clause.objects.values()), None)  # "don't block them with these"
            meant = _referent(token.value, context, holder, taken if taken and not subject else implied)
            clause.objects[token] = _after_stacking(token, meant, clause)
            _require_another(token, clause.objects[token], clause)
    _resolve_the_rest(clause)
    for token in tokens:
        if "EXCEPTION" in token:
            _except(clause, token, subject_token)
    return clause


def _resolve_the_rest(clause: Clause) -> None:
    """Such as "Everything else" is all but the other side of the clause, or all but what was spoken of before."""
    others = [group for group in clause.objects.values() if not group.broad]
    for token, group in clause.objects.items():
        if group.itself or (group.another and not clause.subject_or_all.broad):
            clause.objects[token] = replace(group, mask=clause.subject_or_all.mask, itself=True)
        elif group.rest and not clause.subject_or_all.broad:
            clause.objects[token] = replace(group, mask=clause.others_than(clause.subject_or_all))
    if clause.said and clause.said.rest:
        spoken_of = [group.mask for group in others] or list(clause.context.mentioned)
        previous, last = clause.context.previous, clause.context.last
        if others and last and any((group.mask == others[0].mask).all() for group in last.objects.values()):
            previous = last
        if clause.holder:
            spoken_of = [clause.holder.mask]
        elif others and previous and previous.said and not previous.said.broad and previous.means("on"):
            spoken_of.append(previous.said.mask)  # "Towels on the sofa, and nothing else on it"
        elif not others and clause.negated and clause.context.topics:
            spoken_of = [clause.topic.mask]
        if spoken_of:
            clause.said = replace(clause.said, mask=clause.said.mask & ~np.any(spoken_of, axis=0))


def _except(clause: Clause, token: Token, subject_token: Token | None) -> None:
    """Take the exception out of the noun phrase that it follows, or else out of the widest one that holds it."""
    left_out = token.value
    if left_out.itself or left_out.pronoun:
        named = [group for group in (clause.holder, clause.said, *clause.objects.values()) if group and not group.broad]
        left_out = named[0] if named else clause.topic
    sides: list[tuple[Token | None, Group]] = [(None, clause.said or clause.everything), *clause.objects.items()]
    holding = [
        (at, group) for at, group in sides if (group.mask & left_out.mask).any() and (group.mask & ~left_out.mask).any()
    ]
    if not holding:
        if (clause.said and clause.said.rest) or (token.start > 0 and "except" in token.text):
            return
        raise Unread("The exception is not among the items that it is an exception to.")
    before = clause.tokens[max(clause.tokens.index(token) - 1, 0)]
    adjoining = [
        (at, group) for at, group in holding if (at or subject_token) is before and (group.broad or at is None)
    ]
    at, group = (adjoining or sorted(holding, key=lambda side: not side[1].broad))[0]
    narrowed = replace(group, mask=group.mask & ~left_out.mask, parts=(), grade=None)
    if "MAY" in clause and group.broad and not clause.negated and not clause.only:
        # "It may go with anything but bleach" asks that it not go with bleach.
        clause.negated, narrowed = True, left_out
    if at is None:
        clause.said = narrowed
    else:
        clause.objects[at] = narrowed
