"""Finding what a sentence's nouns mean in an unlabelled scene, with a small model that sees one object at a time.

The model names each object once. Its name and the node's make a short list for a noun, and yes-or-no scores over
several views rank that list. Evidence is in log-odds: above 0, the object is more likely the noun than not.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stowly.core.errors import InputError
from stowly.placing.grounding.names import head_cost, is_guess, matches, named_exactly, role_of
from stowly.placing.grounding.viewpoint import Viewpoint
from stowly.placing.outline import Reference
from stowly.placing.scene.objects import SceneObject
from stowly.placing.vision.sightings import Sightings
from stowly.placing.vocabulary import Description, describe, in_group, singular

Doubts = dict[str, dict[str, float]]  # For each noun, the names of the things taken for it, with 0 for the best.

MOST_OBJECTS = 90
_SHORT_LIST = 6
_SMALLEST_FURNITURE = 0.35
_UNLIKE = 2.5  # Things that differ more in size are hardly of one kind.
_AS_LIKELY = 5.0
_COST_OF_DOUBT = 0.06
# The evidence of a name that is the noun, a broader word, or only a word for something like it.
_NAME_COSTS, _NAME_EVIDENCE = (0.0, 0.35, 0.5, 0.8), (5.0, 3.5, 1.0, 0.0)
_NAMED_OTHERWISE = -2.0
# "Is there" tells kinds apart best, but in a picture with neighbours it would be answered for them.
_FIRST_LOOK = ("alone", "Is there {} in the image?")
_LOOKS = (_FIRST_LOOK, ("alone", "Is this {}?"), ("in place", "Is this {}?"))
_LAST_LOOK = ("from another side", "Is this {}?")


def recognise(viewpoint: Viewpoint, references: Sequence[Reference], seen: Sightings, always: bool = False) -> Doubts:
    """Look for the nouns that labels and names do not settle; with `always`, for all that labels do not."""
    layout, nouns = viewpoint.layout, dict[str, Reference]()
    for reference in references:
        head = describe(reference.words).head
        if head not in ("", "one") and not role_of(reference) and not named_exactly(layout, reference):
            found = matches(layout, reference.words)
            # A sofa and its cushions may all be named after one material, `Sofa`.
            sizes = [thing.size.max() for thing in found]
            in_doubt = always or max(sizes, default=0) > _UNLIKE * min(sizes, default=0)
            if is_guess(layout, reference.words, found) or (
                in_doubt and not any(t.label or t.just_placed for t in found)
            ):
                nouns.setdefault(head, reference)
    things = _in_view(viewpoint) if nouns else []
    doubts = {noun: _doubts(_evidence(reference, things, seen)) for noun, reference in nouns.items()}
    # A sofa may pass for an armchair, but not in a sentence that has both.
    least = {t.name: min(d.get(t.name, np.inf) for d in doubts.values()) for t in things}
    return {noun: {name: doubt for name, doubt in own.items() if doubt == least[name]} for noun, own in doubts.items()}


def labels_from(doubts: Doubts) -> dict[str, str]:
    names = {name for found in doubts.values() for name in found}
    return {name: " and ".join(noun for noun, found in doubts.items() if name in found) for name in names}


def _in_view(viewpoint: Viewpoint) -> list[SceneObject]:
    layout = viewpoint.layout
    things = [t for t in layout.objects if not t.label and t not in layout.architecture and viewpoint.sees(t)]
    if (count := len({thing.likeness for thing in things})) > MOST_OBJECTS:
        raise InputError(
            f"The model would have to look at {count} different things, where the limit is {MOST_OBJECTS}. "
            "Narrow the view with --eye and --look-at, or run `stowly label` once."
        )
    return things


def _evidence(reference: Reference, things: list[SceneObject], seen: Sightings) -> dict[SceneObject, float]:
    """Of the things that pass for the noun. Copies of one model get one look between them."""
    asked = describe(reference.words)
    is_compound = len(reference.words) > 1 and not (asked.modifiers or asked.extras)
    noun = " ".join(map(singular, reference.words)) if is_compound else asked.head
    things = [t for t in things if t.size.max() > _SMALLEST_FURNITURE or not in_group(asked.head, "furniture")]
    models = {thing.likeness: thing for thing in things}.values()
    candidates = [_Candidate(thing, asked, noun, seen) for thing in models]
    passed = _passing([candidate for candidate in candidates if candidate.hint > 0]) or _passing(candidates)
    return {thing: passed[thing.likeness] for thing in things if thing.likeness in passed}


@dataclass
class _Candidate:
    thing: SceneObject
    asked: Description
    noun: str
    seen: Sightings

    def __post_init__(self) -> None:
        as_seen = replace(self.thing, name=self.seen.label(self.thing), aliases=())
        costs = [head_cost(self.asked, named) for named in (self.thing, as_seen)]
        weak, strong = sorted(0.0 if c is None else float(np.interp(c, _NAME_COSTS, _NAME_EVIDENCE)) for c in costs)
        otherwise = costs[1] is None and (as_seen.is_known or not strong)
        self.hint = strong + 0.3 * weak + _NAMED_OTHERWISE * otherwise
        # The odds of some nouns are low for everything, so they may rank what the model itself calls so, not veto it.
        self.is_called_so = costs[1] is not None and costs[1] <= _NAME_COSTS[1]

    def evidence(self, *looks: tuple[str, str]) -> float:
        noun = f"{'an' if self.noun[0] in 'aeiou' else 'a'} {self.noun}"
        return self.hint + float(np.mean([self.seen.odds(self.thing, view, ask.format(noun)) for view, ask in looks]))


def _passing(candidates: list[_Candidate]) -> dict[str, float]:
    """By likeness. Each further view costs seconds, so only the hopeful get a second, and close calls a third."""
    passed = {}
    for candidate in sorted(candidates, key=lambda c: -c.evidence(_FIRST_LOOK))[:_SHORT_LIST]:
        if candidate.is_called_so or candidate.evidence(_FIRST_LOOK) > -2:
            is_close = abs(candidate.evidence(*_LOOKS)) < 1
            if (evidence := candidate.evidence(*_LOOKS, *[_LAST_LOOK] * is_close)) > 0 or candidate.is_called_so:
                passed[candidate.thing.likeness] = evidence
    return passed


def _doubts(evidence: dict[SceneObject, float]) -> dict[str, float]:
    best = max(evidence.values(), default=0.0)
    return {thing.name: _COST_OF_DOUBT * (best - own) for thing, own in evidence.items() if own > best - _AS_LIKELY}
