"""Tells a reason ("they leak") from a request that was not understood, which must never be set aside."""

from collections.abc import Sequence

from stowly.language.cargo_grammar.segments import Segment
from stowly.language.cargo_grammar.tokens import MEASURES

_SPATIAL = (
    "ON ONTOP ABOVE UNDER AHEAD BEHIND BESIDE TOUCH AGAINST NEAR APART PLACE MIDDLE CORNER TOGETHER SEPARATE UPRIGHT FLAT "
    "FIRST LAST STACK LOWER HIGHER BETWEEN LAYERS COG"
)


def is_remark(segments: Sequence[Segment], at: int) -> bool:
    segment = segments[at]
    tokens, opening = segment.tokens, segment.tokens[0]
    if "BECAUSE" in segment.joints:
        return True
    if (
        segment.has("CONDITION EXCEPT EXCEPTION")
        or ("VERB MUST NOT SOFT ONLY" in opening and not segment.has("BE"))
        or "VERB MUST" in opening
    ):
        return False
    if (
        at
        and segment.joints == {"AND"}
        and "BECAUSE" in segments[at - 1].joints
        and not segment.has(f"MUST {_SPATIAL}")
    ):
        return True
    measured = any(token.kinds & MEASURES and token.text != "a ton" and "ASIDE" not in token for token in tokens)
    if segment.joints & {"SO", "SOTHAT"} and at:  # A purpose: "so we can strap it".
        return (
            not measured
            and not segment.has("MUST")
            and ("SOTHAT" in segment.joints or segment.has("MAY NOT REASON BE WE"))
        )
    if (
        at + 1 < len(segments)
        and "SO" in segments[at + 1].joints
        and not (segment.has("MUST") and "NP" in opening and segment.has(_SPATIAL))
    ):
        return len(tokens) > 1
    if (segment.has("MUST ONLY MOST LEAST") and not segment.has("REASON")) or (
        measured and not segment.has("REASON WEIGHS")
    ):
        return False
    past = any(token.text in ("was", "were", "had", "last time", "broke") for token in tokens)
    if (segment.has(_SPATIAL) and not past) or (segment.has("MUST") and "NP" in opening):
        return False
    stated = "NP WE THE A WHICH" in opening and segment.has("BE HAVE WEIGHS") and not segment.has("VERB TO")
    pointed = "NP" in opening and opening.value.pronoun and len(tokens) > 1 and not segment.has("VERB")
    return bool((segment.has("REASON") and not (segment.has("VERB") and segment.has("NOT"))) or stated or pointed)
