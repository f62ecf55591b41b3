"""Tells a reason ("they leak") from a request that was not understood, which must never be set aside."""

from collections.abc import Sequence
from itertools import pairwise

from stowly.language.cargo_grammar.segments import Segment
from stowly.language.cargo_grammar.tokens import MEASURES, NOWHERE, Token

_ARRANGING = (
    "ON ONTOP ABOVE UNDER AHEAD BEHIND BESIDE TOUCH AGAINST NEAR APART MIDDLE CORNER TOGETHER SEPARATE UPRIGHT FLAT "
    "FIRST LAST STACK LOWER HIGHER BETWEEN LAYERS COG AXIS ROW LEVEL ALONG CROSS TOWARDS DITTO ONSIDE ONEND"
)
_SHORT = 4


def is_remark(segments: Sequence[Segment], at: int) -> bool:
    segment, opening = segments[at], segments[at].tokens[0]
    following = segments[at + 1].joints if at + 1 < len(segments) else {"STOP"}
    if "BECAUSE" in segment.joints:
        return True
    if segment.has("EXCEPT EXCEPTION") or "CONDITION VERB MUST" in opening or segment.joints & {"OR", "NOR"}:
        return at > 0 and "BECAUSE" in segments[at - 1].joints and "OR" in segment.joints
    if segment.joints & {"SO", "SOTHAT"} and at:
        return _is_purpose(segment)
    if "SO" in following and len(segment.tokens) > 1:
        described = segment.has("BE PAST REASON UNLOAD WE") and not (segment.has("MUST") and _is_cargo(opening))
        return described or not (_arranges(segment) and any(map(_is_cargo, segment.tokens)))
    if segment.has("MUST") and ("NP UNKNOWN THE" in opening or segment.has("NP")) and "WE" not in opening:
        return False
    if "COURTESY" in segment.joints and "STOP" in following and at and not segment.has("NP VERB"):
        return True
    pointed_at = at + 1 < len(segments) and any("NP" in t and t.value.pronoun for t in segments[at + 1].tokens)
    if (
        pointed_at
        and _is_cargo(opening)
        and "UNKNOWN" in [*segment.tokens, NOWHERE][1]
        and not (_arranges(segment) or _has_a_figure(segment) or segment.tokens[1].text.endswith("ed"))
    ):
        return True  # "Bath bombs crumble. Don't stack them."
    if segment.has("PAST") or _foretells(segment):
        return True
    if _arranges(segment) and not (_is_about_people(segment) and segment.has("UNKNOWN REASON")):
        return False
    if segment.has("CONDITION ONLY") or (_has_a_figure(segment) and not segment.has("REASON WEIGHS")):
        return False
    if at and "AND" in segment.joints and "BECAUSE" in segments[at - 1].joints:
        return True
    return _is_statement(segment) or _is_a_bare_word(segment, segments[at - 1] if at else None, following)


def _is_cargo(token: Token) -> bool:
    return "NP" in token and not token.value.broad and not token.value.pronoun


def _has_a_figure(segment: Segment) -> bool:
    return any(
        t.kinds & MEASURES and t.text not in ("a ton", "a tonne", "one") and "ASIDE" not in t for t in segment.tokens
    )


def _arranges(segment: Segment) -> bool:
    words = [token for token in segment.tokens if "THE A" not in token]
    placed = any("AT IN TO BY OFF UP DOWN" in a and "PLACE" in b for a, b in pairwise(words))
    idiom = (segment.has("BE") or segment.tokens[0].text in ("its", "theyre")) and not segment.has(
        "VERB TO"
    )  # "it's on promo"
    following = [*words[1:], NOWHERE]
    return placed or any(
        _ARRANGING in a and not (idiom and "UNKNOWN" in b) for a, b in zip(words, following, strict=False)
    )


def _is_about_people(segment: Segment) -> bool:
    """ "I hurt my back on the last one": it names no cargo and asks for nothing."""
    return "WE" in segment.tokens[0] and not segment.has("MUST SOFT NOT") and not any(map(_is_cargo, segment.tokens))


def _foretells(segment: Segment) -> bool:
    """ "they'll refuse them if they have been laid down"."""
    opening = segment.tokens[0]
    return opening.text in ("theyll", "itll", "theyd", "youll") and segment.has("UNKNOWN REASON")


def _is_purpose(segment: Segment) -> bool:
    """ "so we can strap it", but not "so that they share an x"."""
    if _has_a_figure(segment) or (segment.has("MUST") and "WE" not in segment.tokens[0]):
        return False
    if ("WE THE" in segment.tokens[0] and segment.has("MAY NOT")) or segment.has("REASON"):
        return "NOT" not in segment.tokens[0]
    if _arranges(segment) or segment.has("SAME") or ("NOT" in segment.tokens[0] and segment.has("VERB")):
        return False
    return "SOTHAT" in segment.joints or segment.has("MAY NOT BE WE")


def _is_statement(segment: Segment) -> bool:
    opening, second, *_ = [*segment.tokens, NOWHERE]
    if segment.has("REASON"):
        return not ("NOT" in opening and segment.has("VERB"))
    if "WE" in opening or ("NP" in opening and opening.value.pronoun):
        return (
            second is not NOWHERE
            and not segment.has("MUST SOFT")
            and not (
                "VERB" in second
                and second.text in ("go", "goes", "stay", "stays", "travel", "travels", "ride", "rides")
            )
        )
    if "NP THE A WHICH UNKNOWN BE HOLDER PLACE" in opening and segment.has("BE HAVE WEIGHS"):
        return not segment.has("VERB TO") or any(
            token.text.endswith("ing") for token in segment.tokens if "VERB" in token
        )
    # "The roller door hangs down"; with cargo as its subject, it might be an order.
    acts = any("UNKNOWN" in token and token.text.endswith("s") for token in segment.tokens[2:-1])
    return opening.text.split()[0] == "the" and not _is_cargo(opening) and acts and not segment.has("VERB NOT")


def _is_a_bare_word(segment: Segment, before: Segment | None, following: set[str]) -> bool:
    """ "(mice!)", "For this trial," or a signature. Not what could go on a list of items, nor an order."""
    tokens = segment.tokens
    if (
        len(tokens) > _SHORT
        or segment.has("VERB NOT MUST SOFT THE")
        or any(map(_is_cargo, tokens))
        or not segment.has("UNKNOWN")
    ):
        return False
    if "FOR" in tokens[0] and tokens[1].text in ("this", "that", "today", "todays"):
        return True
    if any(not token.is_mark and "UNKNOWN" not in token for token in tokens) or tokens[0].text.endswith("ed"):
        return False
    if "COURTESY" in segment.joints:
        return True
    listed = before is None or ("NP" in before.tokens[-1] and not segment.joints & {"STOP", "BRACKET"})
    return (
        not listed
        and "STOP" in following
        and "AND" not in segment.joints
        and len(tokens) <= 2
        and ("STOP" not in segment.joints or len(tokens) == 1)
    )
