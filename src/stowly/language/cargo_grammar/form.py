"""The form of a segment, as far as it shows without knowing all of its words."""

from stowly.language.cargo_grammar.segments import Segment
from stowly.language.cargo_grammar.tokens import MEASURES, NOWHERE, Token

_ARRANGING = (
    "ON ONTOP ABOVE UNDER AHEAD BEHIND BESIDE TOUCH AGAINST NEAR APART MIDDLE CORNER TOGETHER SEPARATE UPRIGHT FLAT "
    "STACK LOWER HIGHER BETWEEN LAYERS COG AXIS ROW LEVEL ALONG CROSS TOWARDS DITTO ONSIDE ONEND OVERHANG BEFORE AFTER "
    "UNSTACKABLE DOUBLE SINGLE REACHABLE SUPPORTED ONEDGE"
)
EFFECTS = ("makes", "keeps", "gives", "lets", "saves", "helps", "stops", "avoids", "means", "speeds", "given")


def is_cargo(token: Token) -> bool:
    return "NP" in token and not token.value.broad and not token.value.pronoun


def is_pronoun(token: Token) -> bool:
    return "WE" in token or ("NP" in token and token.value.pronoun is not None)


def _is_copula(token: Token) -> bool:
    return "BE" in token or token.text in ("its", "theyre")


def has_a_figure(segment: Segment) -> bool:
    """Of a kind that a rule could take, unlike "150 years"."""
    pairs = zip(segment.tokens, [*segment.tokens[1:], NOWHERE], strict=True)
    figures = (
        t for t, unit in pairs if t.kinds & MEASURES and "ASIDE" not in t and not ("NUM" in t and "UNKNOWN" in unit)
    )
    return any(token.text not in ("a ton", "a tonne", "one") for token in figures)


def arranges(segment: Segment) -> bool:
    """Whether it has words for where things go. "It's on promo" has none."""
    words = [token for token in segment.tokens if "THE A" not in token]
    describes = (segment.has("BE") or (words[:1] and words[0].text in ("its", "theyre"))) and not segment.has("VERB TO")
    return any(
        ("LOW HIGH" in word and " " in word.text)
        or ("AT IN TO BY OFF UP DOWN" in word and "PLACE" in following and following.value != "opposite")
        or (
            _ARRANGING in word
            and not (describes and "UNKNOWN" in following)
            and not ("ON ABOVE" in word and following.kinds == {"HOLDER", "ASIDE"})
        )
        for word, following in zip(words, [*words[1:], NOWHERE], strict=False)
    )


def commands(segment: Segment) -> bool:
    """Whether it opens as an order does, with a known verb or with "<word> the ..."."""
    opening, second, *_ = [*segment.tokens, NOWHERE]
    takes_an_object = "THE A WE NP HOLDER" in second or second.text.startswith(("the ", "a "))
    if opening.text in EFFECTS:  # "Makes the count quicker"
        return False
    if "NOT" in opening:
        return opening.text not in ("no", "nothing", "nobody", "not") or segment.has("NP")
    return (
        "VERB MUST SOFT ONLY" in opening
        or opening.text == "have"
        or ("UNKNOWN" in opening and takes_an_object and not segment.has("BE HAVE"))
    )


def asks(segment: Segment) -> bool:
    about_people = "WE" in segment.tokens[0] and not segment.has("NP")
    if about_people and segment.has("UNKNOWN REASON") and not segment.has("SOFT") and not has_a_figure(segment):
        return segment.has("MUST") and arranges(segment)
    figure = has_a_figure(segment) and not (segment.has("WEIGHS") and not segment.has("MOST"))
    passive = any(token.text == "be" for token in segment.tokens) and segment.has("PARTICIPLE TASK")
    forbids = passive and segment.has("NOT")  # "are not to be jostled"
    return (
        commands(segment)
        or arranges(segment)
        or figure
        or forbids
        or any(
            "MUST ONLY SOFT" in token and "REASON" not in token and not ("ONLY" in token and _is_copula(before))
            for before, token in zip([NOWHERE, *segment.tokens], segment.tokens, strict=False)
        )
    )
