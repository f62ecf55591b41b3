"""Tells a remark ("they leak") from a request that was not understood, which must never be set aside."""

from collections.abc import Sequence
from itertools import takewhile

from stowly.language.cargo_grammar.form import EFFECTS, arranges, asks, commands, has_a_figure, is_cargo, is_pronoun
from stowly.language.cargo_grammar.segments import Segment
from stowly.language.cargo_grammar.tokens import NOWHERE, Stream, Token, first

_OF_THE_WHOLE_LOAD = (
    "STACK DOUBLE COG BALANCE LOPSIDED TOPHEAVY OVERHANG OVERLOAD AXLE SIDELOADING LOADED MOVE MIX SPLIT ON TIP"
)
_NOBODY = ("nobody", "no one")
_BARE_WORDS = 3


def is_about_people(segment: Segment) -> bool:
    """True of "the forklift can't reach high", which asks for nothing although the grammar could read it."""
    subject = next((token for token in segment.tokens if "THE" not in token and token.text != "no"), NOWHERE)
    if "WE" not in subject or subject.text in ("you", "u") or (has_a_figure(segment) and not segment.has("REACH")):
        return False
    wishes = segment.has("MUST SOFT NEEDLESS UNKNOWN") or any(
        is_cargo(token) or "PRO" in token for token in segment.tokens
    )
    return not wishes and segment.has("NOT") and not segment.has(_OF_THE_WHOLE_LOAD)


def needs_a_rule(segments: Sequence[Segment], at: int) -> list[Token]:
    """The cargo that a remark names. If no rule of the text is about it, the remark was more likely a request."""
    segment, after = segments[at], segments[at + 1 : at + 2]
    if "BECAUSE" in segment.joints or segment.has("PAST") or (after and "SO" in after[0].joints):
        return []
    subject = takewhile(lambda token: "BE" not in token, segment.tokens)
    return [token for token in subject if is_cargo(token) and not token.value.grade][:1]


def is_remark(segments: Sequence[Segment], at: int, after_one: bool) -> bool:
    """Asked only of a segment that the grammar could not read. `after_one`: it follows a remark about cargo."""
    segment = segments[at]
    before = segments[at - 1] if at else None
    after = segments[at + 1] if at + 1 < len(segments) else Segment({"STOP"})
    if "BECAUSE" in segment.joints:  # One that is a whole sentence may have run on into the request.
        return not ("STOP" in segment.joints & after.joints and segment.has("CARGO") and arranges(segment))
    if "NP" in segment.tokens[0] and "WHICH" in Stream(segment.tokens)[1] and not segment.has("BE PAST"):
        return False  # "Anything that could leak" names cargo, and says nothing of it.
    verb = Stream(segment.tokens)[int(segment.tokens[0].text == "will")]
    if after_one and "AND" in segment.joints and "UNKNOWN REASON" in verb and not segment.has("TASK"):
        return not arranges(segment) and not has_a_figure(segment)  # "Bananas ripen and brown the lettuce"
    if "SO" in after.joints and len(segment.tokens) > 1 and "CUT" not in segment.joints:
        return _is_premise(segment)
    if (
        "CUT" in segment.joints
        or segment.has("EXCEPTION DITTO")
        or (segment.has("EXCEPT") and segment.tokens[0].text not in ("its", "theyre"))
        or "CONDITION" in segment.tokens[0]
    ):
        return False
    if before and "BECAUSE" in before.joints and segment.joints & {"AND", "OR"} and not asks(segment):
        return True
    greeted = "COURTESY" in segment.joints or any("COURTESY" in earlier.joints for earlier in segments[1:at])
    greeted &= segment.has("UNKNOWN AXIS")
    if (
        greeted
        and len(segment.tokens) <= _BARE_WORDS
        and not segment.has("NP VERB MUST PLACE")
        and "THE" not in segment.tokens[0]
    ):
        return not segment.joints & {"AND", "OR"} and not segment.has("ON UPRIGHT")  # a signature
    if segment.has("MOST") and (has_a_figure(segment) or segment.has("HIGH LAYERS PER")):
        return False
    if before and segment.joints & {"SO", "SOTHAT"}:
        return _is_purpose(segment)
    contrasts = before and segment.tokens[0].text == "not" and segment.has("UNKNOWN") and not segment.has("NP")
    if _is_narrative(segment) or (contrasts and not segment.has("PLACE STACK") and "UNKNOWN" in segment.tokens[1]):
        return True
    if _is_a_heading(segment, after) or _tells_of_a_mishap(segment, before, after) or _is_someones_business(segment):
        return True
    if "OR" in segment.joints and _is_a_consequence(segment):
        return True
    if asks(segment):
        return False
    return _is_statement(segment, after) or _is_a_bare_word(segment, before, after)


def _is_a_heading(segment: Segment, after: Segment) -> bool:
    """Such as "One wall each: ..." or "For the tongue weight, ...", before a clause that stands alone."""
    opens = "COLON" in after.joints or (
        "FOR" in segment.tokens[0] and after.joints == {"COMMA"} and segment.has("WEIGHT STABLE REASON")
    )
    plain = not (segment.has("NP NOT TASK VERB") or has_a_figure(segment) or segment.has("UNDER ABOVE BESIDE NEAR"))
    return opens and plain and after.has("NP COG WEIGHT") and after.has_content


def _goes_wrong(segment: Segment) -> bool:
    """Whether the verb after the subject tells of something that happens, and not of where a thing goes."""
    rest = Stream(segment.tokens[1:])
    at = rest.past(0, "MAY BE FETCH TO")
    at += rest[at].text in ("will", "would")
    if "TASK" in rest[at] or segment.has("MUST ONLY SOFT LEN WT"):
        return False
    if "REASON COVER" in rest[at] or (rest[at].text in ("leave", "leaves") and "UNKNOWN REASON" in rest[at + 1]):
        return True
    if segment.has("CONDITION"):
        return "UNKNOWN TIP FETCH" in rest[0] and not segment.has("UNLOAD")
    acts = "UNKNOWN" in rest[at] and "PARTICIPLE" not in rest[at] and not segment.has("BE MAY")
    return acts and not arranges(segment) and not first(segment.tokens[at + 2 :], "VERB")


def _tells_of_a_mishap(segment: Segment, before: Segment | None, after: Segment) -> bool:
    """Such as "Syrup leaks if it is laid down", where a neighbouring clause says what to do about that cargo."""
    subject = segment.tokens[0]
    if "NP HOLDER" not in subject or not _goes_wrong(segment):
        return False
    if not is_cargo(subject):
        return "PRO" in subject or "NP" not in subject or subject.value.rest
    nouns = [token.value for neighbour in (before, after) if neighbour for token in neighbour.tokens if "NP" in token]
    linked = any(noun.pronoun or (noun.mask & subject.value.mask).any() for noun in nouns)
    return linked or (after.has_content and not after.has("NP"))


def _is_someones_business(segment: Segment) -> bool:
    """Such as "Acme only want to sign once" and "my lads can't lift them overhead"."""
    subject, verb, *rest = [*(token for token in segment.tokens if "THE" not in token), NOWHERE, NOWHERE]
    if (subject.text in _NOBODY or ("WE" in subject and "NOT" in verb)) and segment.has("REASON"):
        return not arranges(segment) and not has_a_figure(segment)  # "nobody wants a spill"
    if "PARTY WE" not in subject or subject.text in ("you", "u") or has_a_figure(segment):
        return False
    if verb.text in ("cant", "cannot", "wont") and "FETCH REACH UNKNOWN" in rest[0]:
        return not segment.has("CARGO TASK")
    intends = any(token.text.split()[-1] == "to" for token in segment.tokens) and segment.has("UNKNOWN")
    return intends and not first([verb, *rest], "NP HOLDER BE") and not arranges(segment)


def _is_a_consequence(segment: Segment) -> bool:
    """Such as "... or the bottom one gives out", "... or the driver will refuse it"."""
    opening, *rest = segment.tokens
    acts = any(
        token.text in ("will", "ll") or ("UNKNOWN" in token and token.text.endswith("s")) for token in rest[1:-1]
    )
    happens = acts or first(rest, "REASON") is not None
    return "THE WE NP" in opening and happens and not segment.has("MUST SOFT TASK") and not has_a_figure(segment)


def _is_narrative(segment: Segment) -> bool:
    """Such as "We lost two trays last week", "they'll refuse them if they have been laid down", "or they warp"."""
    opening = segment.tokens[0]
    if commands(segment) or segment.has("MUST SOFT"):
        return False
    foretells = opening.text in ("theyll", "itll", "theyd", "youll") or ("OR" in segment.joints and is_pronoun(opening))
    goes_on = is_pronoun(opening) and any("UNKNOWN" in t and t.text.endswith("ing") for t in segment.tokens[1:3])
    return goes_on or segment.has("PAST") or (foretells and segment.has("UNKNOWN REASON"))


def _is_premise(segment: Segment) -> bool:
    """What stands before "so" is a reason, unless it is plainly an order itself."""
    if segment.tokens[0].text in _NOBODY or "WE" in Stream(segment.tokens)[int(segment.tokens[0].text == "no")]:
        return True
    absent = "UNKNOWN" in Stream(segment.tokens)[int("THE" in segment.tokens[0])]
    if commands(segment) or (
        segment.has("MUST")
        and (absent or is_cargo(segment.tokens[0]))
        and arranges(segment)
        and not segment.has("FROM")
    ):
        return False
    described = segment.has("BE HAVE PAST REASON UNLOAD WE MUST FIRST LAST CONDITION")
    described |= segment.has("FETCH") and segment.has("PARTICIPLE")  # "it gets kicked"
    return described or not (arranges(segment) and any(map(is_cargo, segment.tokens)))


def _is_purpose(segment: Segment) -> bool:
    """Such as "so we can strap it", but not "so keep it chilled" or "so that they share an x"."""
    opening, words = segment.tokens[0], Stream(segment.tokens)
    if opening.text in _NOBODY or ("PRO" in opening and "NOT" in words[1] and "MOVE REASON" in words[2]):
        return True
    if commands(segment) or has_a_figure(segment) or (segment.has("MUST") and "WE" not in opening):
        return False
    placed = "SOTHAT" in segment.joints and segment.has("PLACE") and arranges(segment)
    if placed and "NP EACH ALL" in opening and not segment.has("NOT MAY WE"):
        return False
    if ("WE THE" in opening and segment.has("MAY NOT")) or segment.has("REASON"):
        return True
    return not arranges(segment) and not segment.has("SAME") and not is_cargo(opening)


def _is_statement(segment: Segment, after: Segment) -> bool:
    opening, second, *_ = [*segment.tokens, NOWHERE]
    if segment.has("REASON") or opening.text in EFFECTS:
        return True
    if second is NOWHERE or segment.joints & {"OR", "NOR"}:
        return False
    # "The eggs travel chilled" and "the eggs are to be kept cold" are orders.
    verb = first(segment.tokens, "VERB")
    if verb and not segment.has("CARGO PRO LOAD UNLOAD SHIP STACK TASK") and "THE A UNKNOWN" in opening:
        return "FETCH" in verb or (
            not segment.has("FIRST LAST IN AT TO BY WITH PLACE TODAY LOW HIGH")
            and not verb.text.startswith(("go", "stay", "ride"))
        )  # "the table gets set up first"
    orders = verb is not None and not verb.text.endswith("ing") and "WE" not in opening
    if orders and not (is_pronoun(opening) and verb and verb.text.startswith(("make", "get", "give", "do"))):
        return False
    if is_pronoun(opening) or (
        (segment.has("BE HAVE WEIGHS MAY") or any(token.text in ("isnt", "arent") for token in segment.tokens))
        and not ("TO" in second or (segment.has("TO") and "NP" in opening and segment.tokens[-1].text.endswith("ed")))
    ):
        return True
    if is_cargo(opening):  # "Bath bombs crumble. Don't stack them."
        return (
            "UNKNOWN" in second
            and not second.text.endswith("ed")
            and (len(segment.tokens) == 2 or any(map(is_pronoun, after.tokens)))
        )
    acts = any("UNKNOWN" in token and token.text.endswith("s") for token in segment.tokens[1:-1])
    return acts and not any(map(is_cargo, segment.tokens))  # "The roller door hangs down"


def _is_a_bare_word(segment: Segment, before: Segment | None, after: Segment) -> bool:
    """Such as "(mice!)", "and thin" or a signature; not what could be one more item of a list, or "chilled"."""
    tokens = segment.tokens
    if len(tokens) > _BARE_WORDS or not segment.has("UNKNOWN") or tokens[0].text.endswith("ed"):
        return False
    if "THE" in tokens[0] or any(
        "VERB NOT TASK" in token or not (token.is_mark or "UNKNOWN" in token) for token in tokens
    ):
        return False
    if before is None:  # A name or a heading, unless it could be the first of a list of items.
        if "AND" in after.joints:
            return False
        return "STOP" in after.joints or "OF FOR" in tokens[0] or "VERB NOT SOFT MUST" in after.tokens[0]
    if "AND" in segment.joints:
        return before.has("BE") and not before.has("MUST VERB") and "ADJECTIVE UNKNOWN" in before.tokens[-1]
    goes_on_a_list = "NP" in before.tokens[-1] and not segment.joints & {"STOP", "BRACKET"}
    return not goes_on_a_list and "OR" not in segment.joints and ("STOP" in after.joints or "NP" not in after.tokens[0])
