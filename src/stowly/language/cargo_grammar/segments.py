"""Joins noun phrases into lists, and cuts a text into the segments that may each be a clause."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from stowly.language.cargo_grammar.names import Names, gram_of
from stowly.language.cargo_grammar.tokens import MEASURES, NOWHERE, PREPOSITIONS, Group, Token, first, kinds
from stowly.language.cargo_grammar.words import vocabulary

_LONGEST_RUN_ON = 30
_OF_BALANCE = "ALONG CROSS BOTHWAYS LEN PCT MIDDLE AXIS ACROSS ON COG"


@dataclass
class Segment:
    joints: set[str]  # what stands before it: STOP, COMMA, AND, OR, SO, BECAUSE and so on
    tokens: list[Token] = field(default_factory=list)

    def has(self, wanted: str) -> bool:
        return first(self.tokens, wanted) is not None

    @property
    def has_content(self) -> bool:
        return any(token.is_content for token in self.tokens)


def _list_from(tokens: list[Token], at: int) -> tuple[list[int], list[str]]:
    """Where the noun phrases of "A, B and C" stand, and the joint before each but the first."""
    places = [at]
    joints: list[str] = []
    while True:
        start = end = places[-1] + 1
        while end < len(tokens) and "COMMA AND OR NOR" in tokens[end]:
            end += 1
        joint = " ".join(sorted({kind for token in tokens[start:end] for kind in token.kinds}))
        while end < len(tokens) and (
            ("NUM" in tokens[end] and "ASIDE" in tokens[end])
            or (tokens[end].text == "no" and "NOT" in tokens[max(at - 1, 0)] and at > 0)
        ):
            end += 1
        if not joint or end == len(tokens) or "NP" not in tokens[end] or tokens[end].value.grade:
            return places, joints
        places.append(end)
        joints.append(joint)


def _says_more(tokens: list[Token]) -> bool:
    """Whether what follows a list is a predicate, so that the end of the list is the subject of a new clause."""
    for token in tokens:
        if token.is_joint or "EXCEPT WITHOUT EVEN" in token:
            return False
        if "VERB MUST MAY NOT BE DITTO UNKNOWN REASON" in token or (
            token.is_content and not token.kinds & (MEASURES | kinds("GAP BY ASPOSSIBLE HOLDER COURTESY"))
        ):
            return True
    return False


def _length_of_list(joints: list[str], before: list[Token], after: list[Token]) -> int:
    """How many of the noun phrases belong together: in "A on B, C on D" the list "B, C" is none."""
    whole = len(joints) + 1
    lead = next((token for token in reversed(before) if not token.is_mark or "FROM" in token), NOWHERE)
    if joints == ["COMMA"] and lead.kinds & PREPOSITIONS and not first(before, "NP VERB NOT"):
        return 1  # "On the sofa, towels only"
    if "EXCEPT" in lead and before[0] is lead and "COMMA" in joints and _says_more(after):
        return len(joints) - joints[::-1].index("COMMA")  # "Except for the towels, everything stays upright"
    if not joints or not _says_more(after):
        return whole
    closing = next((i for i, joint in enumerate(joints) if joint != "COMMA"), None)
    is_object = bool(lead.kinds & (PREPOSITIONS | {"EXCEPT"})) or (
        before[-1:] and "OF" in before[-1] and "LEN SIDE" in lead
    )
    if is_object and any(token.is_content or "FROM" in token for token in before):
        if closing is not None and closing + 1 < len(joints):
            return closing + 2
        if "BETWEEN" in lead and closing is not None:
            return whole
        return closing + 1 if closing is not None and "COMMA" in joints[closing] else 1
    if first(before, "VERB") or any(token.is_content for token in before):  # "Don't tip the drums, pumps by the door"
        if joints[-1] == "COMMA" or joints == ["AND COMMA"]:
            return whole - 1
        if "AND" in joints[-1] and first(after[:2], "MUST MAY BE NOT") and first(before, "NOT NUM"):
            return whole - 1
    return whole


def _joined(members: list[Token], either: bool, names: Names) -> Token:
    groups: list[Group] = [member.value for member in members]
    masks = [group.mask for group in groups]
    last = gram_of(members[-1].text)
    for index, member in enumerate(members[:-1]):  # "the red and blue shirts"
        words = [word for word in gram_of(member.text) if names.knows((word,))]
        shared = masks[index] & names.matching(last[-1:])
        bare = len(last) > 1 and last[0] != "the"
        if bare and len(words) == 1 and words[0] not in names.heads and last[-1] in names.heads and shared.any():
            masks[index] = shared
    group = Group(
        np.any(masks, axis=0), tuple(masks), each=groups[0].each, plural=True, members=tuple(groups), either=either
    )
    text = " ".join(member.text for member in members)
    return Token(kinds("NP"), members[0].start, members[-1].end, text, group)


def _with_apposition(tokens: list[Token], at: int, names: Names) -> tuple[Token, int]:
    """Such as "the cubes (cyan and magenta)", "the reds, large and small," and "the bread it": one noun phrase."""
    token, (joint, inner, *_) = tokens[at], [*tokens[at + 1 : at + 3], NOWHERE, NOWHERE]
    if "NP" in joint and joint.value.pronoun and not token.value.broad:
        return token, at + 1
    if "COMMA" not in joint or "NP" not in inner:
        return token, at
    places, joints = _list_from(tokens, at + 2)
    places = places[: joints.index("COMMA") + 1] if "COMMA" in joints and "BRACKET" not in joint else places
    members, closing = [tokens[place] for place in places], [*tokens, NOWHERE][places[-1] + 1]
    adjectives = len(members) > 1 and all("ADJECTIVE" in vocabulary().kinds(member.text) for member in members)
    shared = token.value.mask & _joined(members, False, names).value.mask
    if not (("BRACKET" in joint or adjectives) and "COMMA" in closing and shared.any()):
        return token, at
    return replace(token, end=members[-1].end, value=Group(shared, plural=True)), places[-1] + 1


def with_lists(tokens: list[Token], names: Names) -> list[Token]:
    """Each list as one NP, and each "except ..." as one mark."""
    found: list[Token] = []
    clause_start = at = 0
    while at < len(tokens):
        token = tokens[at]
        if "SELF" in token and found and "EXCEPT EVEN" in found[-1]:
            token = replace(token, kinds=kinds("EXCEPTION" if "EXCEPT" in found.pop() else "ASIDE"))
        elif "NP" in token and "SELF" not in token:
            token, at = _with_apposition(tokens, at, names)
            tokens = [*tokens[:at], token, *tokens[at + 1 :]]
            places, joints = _list_from(tokens, at)
            places = places[: _length_of_list(joints, found[clause_start:], tokens[places[-1] + 1 :][:12])]
            token = (
                _joined([tokens[place] for place in places], "OR" in joints[len(places) - 2], names)
                if len(places) > 1
                else token
            )
            at = places[-1]
            lead = len(found) - 1 - (bool(found) and "ASIDE FOR NOT" in found[-1])
            if lead >= 0 and "EXCEPT EVEN" in found[lead]:
                token = replace(
                    token, kinds=kinds("EXCEPTION" if "EXCEPT" in found[lead] else "ASIDE"), start=found[lead].start
                )
                del found[lead:]
        found.append(token)
        at += 1
        if token.is_joint and not first(tokens[at : at + 1], "EXCEPT"):
            clause_start = len(found)
    return found


def _turns(token: Token, so_far: list[Token], after: list[Token]) -> bool:
    """Whether a negation begins a new clause, as in "on the floor with nothing on top" or "upright not flat"."""
    content = [other for other in so_far if other.is_content and "UNKNOWN" not in other]
    auxiliary = (token.text.endswith(("nt", " not")) and token.text not in ("dont", "do not")) or (
        so_far[-1:] and "MUST MAY BE" in so_far[-1]
    )
    if "NOT" in token and (auxiliary or "THAN" in after[min(1, len(after) - 1)]):
        return False
    if "WITH" in token and not so_far:
        return "NOT" in after[0] or ("NP" in after[0] and _says_more(after[1:]))
    if "WITH" in token:
        return bool(content) and (
            "NOT" in after[0]
            or ("NP" in after[0] and _says_more(after[1:]) and "MIX TOGETHER HOLDER SHARE" not in content[-1])
        )
    return (
        "NOT" in token
        and bool(content)
        and not so_far[-1].kinds & PREPOSITIONS
        and any(
            other.is_content
            for other in after[: next(i for i, t in enumerate(after) if t.is_joint)]
            if not other.kinds & MEASURES
        )
    )


def segments_of(tokens: list[Token]) -> tuple[list[Segment], list[Token]]:
    """The segments, and the courtesies that were taken out."""
    segments, courtesies = [Segment({"STOP"})], []
    for index, token in enumerate(tokens):
        current, after = segments[-1], [*tokens[index + 1 : index + 14], NOWHERE]
        ranged = (
            "AND" in token
            and current.has("BETWEEN")
            and not current.has("AND")
            and (
                "PLACE LEN" in after[0]
                or ("THE A" in after[0] and "PLACE" in after[1])
                or "PLACE" in current.tokens[-1]
            )
        )
        floor = ("FLOOR DECK" in tokens[index - 1] and "ON" in after[0]) or (
            current.has("ON") and first(after[:4], "FLOOR DECK")
        )
        ranged |= bool("OR" in token and floor and not current.has("NOT"))
        if "COURTESY" in token:
            courtesies.append(token)
            if not current.tokens:
                current.joints.add("COURTESY")
        elif "BARRED" in token:
            current.tokens.append(replace(token, kinds=kinds("FORBIDDEN")))
        elif token.is_joint and not ranged:
            if current.tokens:
                segments.append(Segment(set()))
            segments[-1].joints |= token.kinds
        elif ("WITHOUT" in token and not ("NP" in after[0] and "BE" in after[1])) or _turns(
            token, current.tokens, after
        ):
            if current.tokens:
                segments.append(Segment({"COMMA"}))
            if "WITH" not in token:
                segments[-1].tokens.append(replace(token, kinds=kinds("NOT")))
        else:
            current.tokens.append(token)
    return _without_fragments(_with_objects([segment for segment in segments if segment.tokens])), courtesies


def _with_objects(segments: list[Segment]) -> list[Segment]:
    """In "not on, under or next to the pumps" all three share one object."""
    for segment, following in reversed(list(pairwise(segments))):
        dangling = (segment.tokens[-1].kinds & PREPOSITIONS and "APART TOUCH" not in segment.tokens[-1]) or (
            "ONTOP TOUCH" in segment.tokens[-1] and "OR" in following.joints
        )
        dangling = dangling and "SELF" not in following.tokens[-1]
        shared = len(following.tokens) == 2 and following.tokens[0].kinds & PREPOSITIONS and "NP" in following.tokens[1]
        if dangling and shared and "STOP" not in following.joints:
            segment.tokens.append(replace(following.tokens[1]))
            following.joints = {"OR"} if "AND" not in following.joints else following.joints
    return segments


def run_ons(segment: Segment) -> Iterator[tuple[Segment, Segment]]:
    """The ways to cut "heavy stuff low light stuff high" in two."""
    tokens = segment.tokens
    for cut in range(2, min(len(tokens) - 1, _LONGEST_RUN_ON)):
        closed = "NP" in tokens[cut - 1] or (
            tokens[cut - 1].is_content and not tokens[cut - 1].kinds & (PREPOSITIONS | MEASURES)
        )
        opens = (
            ("NP" in tokens[cut] and not first(tokens[:cut], "NOT"))
            or "NOT" in tokens[cut]
            or tokens[cut].text in ("keep", "put")
        )
        if (
            closed
            and opens
            and first(tokens[:cut], "NP")
            and all(any(t.is_content for t in half) for half in (tokens[:cut], tokens[cut:]))
        ):
            yield Segment(segment.joints | {"CUT"}, tokens[:cut]), Segment({"COMMA", "CUT"}, tokens[cut:])


def _without_fragments(segments: list[Segment]) -> list[Segment]:
    """Such as "if possible", "at most" and "except the pumps" join the clause that they belong to."""
    whole: list[Segment] = []
    waiting: Segment | None = None
    for index, segment in enumerate(segments):
        if waiting:
            segment, waiting = (
                Segment(waiting.joints | segment.joints & {"SO", "BECAUSE"}, waiting.tokens + segment.tokens),
                None,
            )
        last = index + 1 == len(segments)
        ends = last or "STOP" in segments[index + 1].joints
        previous = whole[-1] if whole else Segment(set())
        only_marks = all(token.is_mark for token in segment.tokens) and not segment.has("STACK STAND MUST LOAD SHIP")
        about_weight = previous.has("COG BALANCE WEIGHT AXLE") and all(
            token.is_mark or _OF_BALANCE in token for token in segment.tokens
        )
        about_axles = previous.has("AXLE") and segment.has("AXLE WT LEN") and not segment.has("NP")
        about_a_row = previous.has("ROW") and all(token.is_mark or "ALONG CROSS" in token for token in segment.tokens)
        about_a_gap = (
            previous.has("APART NEAR SEPARATE GAP OFF")
            and not previous.has("LEN")
            and all(token.is_mark or "LEN BY" in token for token in segment.tokens)
        )
        if (whole and (about_a_gap or about_weight or about_axles or about_a_row) and segment.has_content) or (
            only_marks and whole and (ends or not segment.joints & {"STOP", "AND", "BUT"}) and not segment.has("NOT")
        ):
            previous.tokens += segment.tokens
        elif only_marks and not last and not segment.has("NOT"):
            waiting = segment
        else:
            whole.append(segment)
    return whole
