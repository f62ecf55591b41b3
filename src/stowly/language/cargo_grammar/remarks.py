"""Tells a remark ("they leak") from a request that was not understood, which must never be set aside."""

from collections.abc import Sequence

from stowly.language.cargo_grammar.segments import Segment
from stowly.language.cargo_grammar.tokens import MEASURES, NOWHERE, Stream, Token, first

_ARRANGING = (
    "ON ONTOP ABOVE UNDER AHEAD BEHIND BESIDE TOUCH AGAINST NEAR APART MIDDLE CORNER TOGETHER SEPARATE UPRIGHT FLAT "
    "STACK LOWER HIGHER BETWEEN LAYERS COG AXIS ROW LEVEL ALONG CROSS TOWARDS DITTO ONSIDE ONEND OVERHANG BEFORE AFTER "
    "UNSTACKABLE DOUBLE SINGLE REACHABLE SUPPORTED ONEDGE"
)
_OF_THE_WHOLE_LOAD = (
    "STACK DOUBLE COG BALANCE LOPSIDED TOPHEAVY OVERHANG OVERLOAD AXLE SIDELOADING LOADED MOVE MIX SPLIT ON TIP"
)
_EFFECTS = ("makes", "keeps", "gives", "lets", "saves", "helps", "stops", "avoids", "means", "speeds", "given")
_BARE_WORDS = 3


def is_about_people(segment: Segment) -> bool:
    """True of "the forklift can't reach high", which asks for nothing although the grammar could read it."""
    subject = next((token for token in segment.tokens if "THE" not in token and token.text != "no"), NOWHERE)
    if "WE" not in subject or subject.text in ("you", "u") or _has_a_figure(segment):
        return False
    wishes = segment.has("MUST SOFT NEEDLESS UNKNOWN") or any(
        _is_cargo(token) or "PRO" in token for token in segment.tokens
    )
    return not wishes and segment.has("NOT") and not segment.has(_OF_THE_WHOLE_LOAD)


def is_remark(segments: Sequence[Segment], at: int, after_one: bool) -> bool:
    """Asked only of a segment that the grammar could not read. `after_one`: it follows a remark about cargo."""
    segment = segments[at]
    before = segments[at - 1] if at else None
    after = segments[at + 1] if at + 1 < len(segments) else Segment({"STOP"})
    if "BECAUSE" in segment.joints:  # One that is a whole sentence may have run on into the request.
        return not ("STOP" in segment.joints & after.joints and segment.has("CARGO") and _arranges(segment))
    if "NP" in segment.tokens[0] and "WHICH" in Stream(segment.tokens)[1] and not segment.has("BE PAST"):
        return False  # "Anything that could leak" names cargo, and says nothing of it.
    if "SO" in after.joints and len(segment.tokens) > 1 and "CUT" not in segment.joints:
        return _is_premise(segment)
    if after_one and "AND" in segment.joints and "UNKNOWN REASON" in segment.tokens[0] and not segment.has("TASK"):
        return not _arranges(segment) and not _has_a_figure(segment)  # "Bananas ripen and brown the lettuce"
    if (
        "CUT" in segment.joints
        or segment.has("EXCEPTION DITTO")
        or (segment.has("EXCEPT") and segment.tokens[0].text not in ("its", "theyre"))
        or "CONDITION" in segment.tokens[0]
    ):
        return False
    if before and "BECAUSE" in before.joints and segment.joints & {"AND", "OR"} and not _asks(segment):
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
    if before and segment.joints & {"SO", "SOTHAT"}:
        return _is_purpose(segment)
    contrasts = before and segment.tokens[0].text == "not" and segment.has("UNKNOWN") and not segment.has("NP")
    if _is_narrative(segment) or (contrasts and not segment.has("PLACE STACK") and "UNKNOWN" in segment.tokens[1]):
        return True
    if _is_a_heading(segment, after) or _tells_of_a_mishap(segment, before, after) or _is_someones_business(segment):
        return True
    if "OR" in segment.joints and _is_a_consequence(segment):
        return True
    if _asks(segment):
        return False
    return _is_statement(segment, after) or _is_a_bare_word(segment, before, after)


def _is_cargo(token: Token) -> bool:
    return "NP" in token and not token.value.broad and not token.value.pronoun


def _is_pronoun(token: Token) -> bool:
    return "WE" in token or ("NP" in token and token.value.pronoun is not None)


def _is_copula(token: Token) -> bool:
    return "BE" in token or token.text in ("its", "theyre")


def _has_a_figure(segment: Segment) -> bool:
    """Of a kind that a rule could take, unlike "150 years"."""
    pairs = zip(segment.tokens, [*segment.tokens[1:], NOWHERE], strict=True)
    figures = (
        t for t, unit in pairs if t.kinds & MEASURES and "ASIDE" not in t and not ("NUM" in t and "UNKNOWN" in unit)
    )
    return any(token.text not in ("a ton", "a tonne", "one") for token in figures)


def _arranges(segment: Segment) -> bool:
    """Whether it has words for where things go. "It's on promo" has none."""
    words = [token for token in segment.tokens if "THE A" not in token]
    describes = (segment.has("BE") or (words[:1] and words[0].text in ("its", "theyre"))) and not segment.has("VERB TO")
    return any(
        ("AT IN TO BY OFF UP DOWN" in word and "PLACE" in following)
        or (
            _ARRANGING in word
            and not (describes and "UNKNOWN" in following)
            and not ("ON ABOVE" in word and following.kinds == {"HOLDER", "ASIDE"})
        )
        for word, following in zip(words, [*words[1:], NOWHERE], strict=False)
    )


def _commands(segment: Segment) -> bool:
    """Whether it opens as an order does, with a known verb or with "<word> the ..."."""
    opening, second, *_ = [*segment.tokens, NOWHERE]
    takes_an_object = "THE A WE NP HOLDER" in second or second.text.startswith(("the ", "a "))
    if opening.text in _EFFECTS:  # "Makes the count quicker"
        return False
    if "NOT" in opening:
        return opening.text not in ("no", "nothing", "nobody", "not") or segment.has("NP")
    return (
        "VERB MUST SOFT ONLY" in opening
        or opening.text == "have"
        or ("UNKNOWN" in opening and takes_an_object and not segment.has("BE HAVE"))
    )


def _asks(segment: Segment) -> bool:
    about_people = "WE" in segment.tokens[0] and not segment.has("NP")
    if about_people and segment.has("UNKNOWN REASON") and not segment.has("SOFT") and not _has_a_figure(segment):
        return segment.has("MUST") and _arranges(segment)
    figure = _has_a_figure(segment) and not (segment.has("WEIGHS") and not segment.has("MOST"))
    return (
        _commands(segment)
        or _arranges(segment)
        or figure
        or (
            segment.has("NOT")
            and segment.has("PARTICIPLE TASK")
            and segment.has("TO") | ("be" in {t.text for t in segment.tokens})
        )
        or any(
            "MUST ONLY SOFT" in token and "REASON" not in token and not ("ONLY" in token and _is_copula(before))
            for before, token in zip([NOWHERE, *segment.tokens], segment.tokens, strict=False)
        )
    )


def _is_a_heading(segment: Segment, after: Segment) -> bool:
    """Such as "One wall each: ..." or "For the tongue weight, ...", before a clause that stands alone."""
    opens = "COLON" in after.joints or (
        "FOR" in segment.tokens[0] and after.joints == {"COMMA"} and segment.has("WEIGHT STABLE REASON")
    )
    plain = not (segment.has("NP NOT TASK VERB") or _has_a_figure(segment) or segment.has("UNDER ABOVE BESIDE NEAR"))
    return opens and plain and after.has("NP COG WEIGHT") and after.has_content


def _tells_of_a_mishap(segment: Segment, before: Segment | None, after: Segment) -> bool:
    """Such as "Syrup leaks if it is laid down", where a neighbouring clause says what to do about that cargo."""
    subject, *rest = segment.tokens
    verb = next(
        (token for token in rest if "MAY BE FETCH TO" not in token and token.text not in ("will", "tend")), NOWHERE
    )
    if "NP" not in subject or (subject.value.broad and not subject.value.pronoun) or segment.has("MUST ONLY SOFT"):
        return False
    happens = "REASON COVER" in verb or (
        verb.text in ("leave", "leaves") and "UNKNOWN REASON" in [*rest, NOWHERE, NOWHERE][1]
    )
    happens |= verb is rest[0] and (segment.has("CONDITION") and "UNKNOWN TIP" in verb) if rest else False
    happens |= (
        bool(rest)
        and "UNKNOWN" in rest[0]
        and "PARTICIPLE" not in rest[0]
        and not _arranges(segment)
        and not segment.has("VERB BE MAY")
    )
    happens |= bool(rest) and "FETCH" in rest[0] and segment.has("CONDITION") and not segment.has("UNLOAD")
    if not happens or "TASK" in verb or any("LEN WT" in token for token in rest):
        return False
    if subject.value.pronoun:
        return True
    nouns = [token.value for neighbour in (before, after) if neighbour for token in neighbour.tokens if "NP" in token]
    return any(noun.pronoun or (noun.mask & subject.value.mask).any() for noun in nouns) or (
        not after.has("NP") and after.has_content
    )


def _is_someones_business(segment: Segment) -> bool:
    """Such as "Acme only want to sign once": a person does something, and no cargo, place or figure comes into it."""
    subject, *rest = [token for token in segment.tokens if "THE" not in token] or [NOWHERE]
    person = "PARTY" in subject or ("WE" in subject and subject.text not in ("you", "u"))
    if person and rest and rest[0].text in ("cant", "cannot", "wont") and first(rest[1:2], "FETCH REACH UNKNOWN"):
        return not _has_a_figure(segment) and not segment.has("CARGO TASK")  # "my lads can't lift them overhead"
    plain = not (first(rest, "NP HOLDER BE") or _arranges(segment) or _has_a_figure(segment))
    return person and plain and any("TO" in a or a.text.endswith(" to") for a in rest) and segment.has("UNKNOWN")


def _is_a_consequence(segment: Segment) -> bool:
    """Such as "... or the bottom one gives out", "... or the driver will refuse it"."""
    opening, *rest = segment.tokens
    happens = any(
        "REASON" in token or token.text in ("will", "ll") or ("UNKNOWN" in token and token.text.endswith("s"))
        for token in rest[1:-1] + [t for t in rest[-1:] if "REASON" in t]
    )
    return "THE WE NP" in opening and happens and not segment.has("MUST SOFT TASK") and not _has_a_figure(segment)


def _is_narrative(segment: Segment) -> bool:
    """Such as "We lost two trays last week", "they'll refuse them if they have been laid down", "or they warp"."""
    opening = segment.tokens[0]
    if _commands(segment) or segment.has("MUST SOFT"):
        return False
    foretells = opening.text in ("theyll", "itll", "theyd", "youll") or (
        "OR" in segment.joints and _is_pronoun(opening)
    )
    goes_on = _is_pronoun(opening) and any("UNKNOWN" in t and t.text.endswith("ing") for t in segment.tokens[1:3])
    return goes_on or segment.has("PAST") or (foretells and segment.has("UNKNOWN REASON"))


def _is_premise(segment: Segment) -> bool:
    """What stands before "so" is a reason, unless it is plainly an order itself."""
    if segment.tokens[0].text in ("nobody", "no one"):
        return True
    absent = "UNKNOWN" in Stream(segment.tokens)[int("THE" in segment.tokens[0])]
    if _commands(segment) or (
        segment.has("MUST")
        and (absent or _is_cargo(segment.tokens[0]))
        and _arranges(segment)
        and not segment.has("FROM")
    ):
        return False
    described = segment.has("BE HAVE PAST REASON UNLOAD WE MUST FIRST LAST CONDITION")
    return described or not (_arranges(segment) and any(map(_is_cargo, segment.tokens)))


def _is_purpose(segment: Segment) -> bool:
    """Such as "so we can strap it", but not "so keep it chilled" or "so that they share an x"."""
    opening = segment.tokens[0]
    if _commands(segment) or _has_a_figure(segment) or (segment.has("MUST") and "WE" not in opening):
        return False
    if ("WE THE" in opening and segment.has("MAY NOT")) or segment.has("REASON"):
        return True
    return not _arranges(segment) and not segment.has("SAME") and not _is_cargo(opening)


def _is_statement(segment: Segment, after: Segment) -> bool:
    opening, second, *_ = [*segment.tokens, NOWHERE]
    if segment.has("REASON") or opening.text in _EFFECTS:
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
    if orders and not (_is_pronoun(opening) and verb and verb.text.startswith(("make", "get", "give", "do"))):
        return False
    if _is_pronoun(opening) or (
        segment.has("BE HAVE WEIGHS MAY")
        and not ("TO" in second or (segment.has("TO") and "NP" in opening and segment.tokens[-1].text.endswith("ed")))
    ):
        return True
    if _is_cargo(opening):  # "Bath bombs crumble. Don't stack them."
        return (
            "UNKNOWN" in second
            and not second.text.endswith("ed")
            and (len(segment.tokens) == 2 or any(map(_is_pronoun, after.tokens)))
        )
    acts = any("UNKNOWN" in token and token.text.endswith("s") for token in segment.tokens[1:-1])
    return acts and not any(map(_is_cargo, segment.tokens))  # "The roller door hangs down"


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
