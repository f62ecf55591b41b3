"""How far the crew has come with a plan, as in "steps 1 to 20 are loaded"."""

import re

from stowly.cargo import Plan
from stowly.cargo.load import loads_of
from stowly.cargo.steps import loading_steps
from stowly.core.errors import InputError
from stowly.language.amounts import read_amount
from stowly.language.notation import Phrase, Span
from stowly.rules.loaded import Loaded


def already_loaded(said: Phrase, plan: Plan | None) -> list[Loaded]:
    """The rules that keep those boxes where they are."""
    if plan is None or not plan.containers:
        raise InputError("Stowly does not know what is loaded. Give the saved plan as the cargo.")
    count = len(plan.containers)
    numbers = _numbers(said["container"]) if said["container"] else list(range(1, count + 1))
    if (said["done"] and len(numbers) > 1) or not 1 <= numbers[0] <= numbers[-1] <= count:
        raise InputError(f'The plan has {count} containers. Say which, as in "... of container 1".')
    return [_loaded(plan, number - 1, said["done"]) for number in numbers]


def _loaded(plan: Plan, index: int, span: Span | None) -> Loaded:
    loaded = plan.containers[index]
    boxes, ordinal = loaded.boxes, sum(earlier.name == loaded.name for earlier in plan.containers[:index])
    if span:
        (*first, last), steps = _numbers(span), loading_steps(loads_of(plan)[index])
        if first not in ([], [1]):
            raise InputError("A container is loaded from step 1.")
        if not 1 <= last <= len(steps):
            raise InputError(f"That container has {len(steps)} steps.")
        boxes = boxes[: steps[last - 1].stop]
    return Loaded(boxes=boxes, container=loaded.name, ordinal=ordinal)


def _numbers(span: Span) -> list[int]:
    amounts = map(read_amount, re.split(r"\bto\b|\bthrough\b|(?<=\d) ?[-–]", span.text))
    return [int(amount.value) if amount else 0 for amount in amounts]
