"""Where cargo goes on pallets and those into containers: which of the two a statement is about."""

import re
from typing import Literal

from stowly.core.errors import InputError
from stowly.language.notation import Phrase

VEHICLES = "van|truck|trailer|lorry|luton|wagon|sprinter|transit|artic"
_PALLET = r"\b(?:pallets?|skids?|plts?)\b(?! (?:jack|truck|wrap))"
_ONE = r"per|by|an?|any|each|every|one|1|single|same|own|that|which\w*|no|another"
_SEVERAL = r"different|separate|over|across|between|several|two|mixed|rainbow|pure|straight|mono\S*|single\S*|own|same"
_HOLDS = re.compile(
    rf"(?:\b(?:{_ONE}) (?!\S+ (?:pallets|skids))|\b(?:{_SEVERAL})[ -]|/ ?)(?:\S+ )?{_PALLET}(?! of (?!\w+ own))"
)
_CARRIERS = f"{VEHICLES}|lorries|container|vehicle|shipment|(?:per|a|one|same|every|each) load"
_VEHICLE = re.compile(rf"(?<!pallet )\b(?:{_CARRIERS}|(?:travel|ride)s? (?:with|together))s?\b")
_UNDERFOOT = re.compile(rf"\b(?:on|onto|in|per|to|above) (?:(?:the|a|each|every|any|their) )?{_PALLET}")
# The trade says "double stack" of pallets.
_IN_TWO_TIERS = re.compile(r"^(?!.*\b(?:carton|box|case)).*\bdouble[- ]?(?:stack|deck)")
_BREAK = re.compile(r"[.,;:!?](?: |$)| (?:and|but|so|because) ")
_ADVICE = 'Say in a sentence of its own what holds "per pallet" or "per truck".'


def is_pallets(words: str) -> bool:
    """Whether they name no cargo but the pallets."""
    return re.fullmatch(rf"(?:(?:whole|full|loaded|built) )?{_PALLET}", words.lower()) is not None


def among(said: Phrase, text: str) -> Literal["boxes", "pallets"] | None:
    """The boxes of each pallet, as in "500 kg per pallet", or whole pallets, as in "don't stack the tea pallets"."""
    text = text.lower()
    stretch, of_pallets = _stretch(said, text), _names_pallets(said, text)
    mentioned = re.search(_PALLET, stretch)
    if said["verb"] == "off_floor":  # Unlike "not on the bottom".
        return None if re.search("floor|ground", stretch) else "pallets" if of_pallets else "boxes"
    if not _speaks_of_a_holder(said):
        unnamed = not (said["items"] and said["items"].spans()) and not _UNDERFOOT.search(stretch)
        return "pallets" if of_pallets or (unnamed and mentioned) or _IN_TWO_TIERS.search(stretch) else None
    vehicle = _VEHICLE.search(stretch)
    if _HOLDS.search(stretch) and not vehicle:
        return "boxes"
    if of_pallets and _VEHICLE.search(text):
        return "pallets"
    if mentioned or of_pallets or (not vehicle and _HOLDS.search(text)):
        raise InputError(f"It may be about each pallet or about each container. {_ADVICE}")
    return None


def _speaks_of_a_holder(said: Phrase) -> bool:
    sharing = said["verb"] in ("same_container", "per_container", "unmixed") and not said["touching"]
    return sharing or said["relation"] == "with"


def _stretch(said: Phrase, text: str) -> str:
    """The clauses that a statement points into. One that points at nothing may stand anywhere."""
    if not (spans := said.spans()):
        return text
    first, last = min(span.start for span in spans), max(span.end for span in spans)
    start = max((found.end() for found in _BREAK.finditer(text, 0, first)), default=0)
    return text[start : found.start() if (found := _BREAK.search(text, last)) else None]


def _names_pallets(said: Phrase, text: str) -> bool:
    """As "pallets", "the tea pallets" and "pallets of tea" do."""
    return any(
        re.search(_PALLET, span.text.lower())
        or re.match(rf"(?:'s?)? {_PALLET}", text[span.end :])
        or re.search(rf"{_PALLET} (?:of|for|with|from) (?:the )?$", text[: span.start])
        for slot in ("items", "others")
        for span in (said[slot].spans() if said[slot] else ())
    )
