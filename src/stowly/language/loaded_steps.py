"""Sentences that say how far the crew has come with a plan, such as "steps 1 to 20 are loaded"."""

import re

from stowly.cargo import Plan
from stowly.cargo.load import loads_of
from stowly.cargo.steps import loading_steps
from stowly.core.errors import InputError
from stowly.rules.loaded import Loaded

_WHERE = r"(?: (?:of|in) (?:container|truck|trailer|van|pallet) (?P<{}>\d{{1,9}}))?"
_SENTENCE = re.compile(
    r"(?:steps? (?:(?P<first>\d{1,9}) ?(?:to|through|-|–) ?)?(?P<last>\d{1,9})|(?:the )?first (?P<count>\d{1,9}) steps)"
    + _WHERE.format("where")
    + r" (?:are|is|have been|has been) (?:already )?(?:loaded|done|in)(?: already)?"
    + _WHERE.format("where_after")
    + r"[.!]?"
)


def loaded_steps(sentence: str, plan: Plan | None) -> Loaded | None:
    """The rule that keeps the boxes of those steps where they are, or None if the sentence is about something else."""
    if not (said := _SENTENCE.fullmatch(" ".join(sentence.lower().split()))):
        return None
    refused = f'"{sentence}" was refused.'
    if plan is None:
        raise InputError(f"{refused} Steps belong to a plan, so give the saved plan as the cargo.")
    if int(said["first"] or 1) != 1:
        raise InputError(f"{refused} A container is loaded from step 1.")
    count = len(plan.containers)
    if not 1 <= (number := int(said["where"] or said["where_after"] or count == 1)) <= count:
        raise InputError(f'{refused} The plan has {count} containers. Say which, as in "... of container 1".')
    loaded, steps = plan.containers[number - 1], loading_steps(loads_of(plan)[number - 1])
    if not 1 <= (last := int(said["last"] or said["count"])) <= len(steps):
        raise InputError(f"{refused} That container has {len(steps)} steps.")
    ordinal = sum(earlier.name == loaded.name for earlier in plan.containers[: number - 1])
    return Loaded(boxes=loaded.boxes[: steps[last - 1].stop], container=loaded.name, ordinal=ordinal)
