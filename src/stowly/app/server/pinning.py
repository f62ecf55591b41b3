"""From boxes that the user points at to the rules that keep them in place, and back."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from stowly.cargo import Box, Plan
from stowly.cargo.load import loads_of
from stowly.core.errors import InputError
from stowly.rules import Rule
from stowly.rules.loaded import Loaded


def pin_rules(plan: Plan, pins: Sequence[tuple[int, int]]) -> list[Rule]:
    """A rule for each container, holding the (container, box) `pins` and whatever carries them."""
    for container, box in pins:
        if not (0 <= container < len(plan.containers) and 0 <= box < len(plan.containers[container].boxes)):
            raise InputError(f"Cannot pin [{container}, {box}]: the plan has no such box. Both count from 0.")
    rules: list[Rule] = []
    already = set(pinned_boxes(plan))
    for index, (loaded, load) in enumerate(zip(plan.containers, loads_of(plan), strict=True)):
        held = {box for container, box in pins if container == index}
        if not held:
            continue
        upper, lower, _ = load.contacts
        downwards = np.argsort(-load.low[upper, 2])
        for above, below in zip(upper[downwards].tolist(), lower[downwards].tolist(), strict=True):
            if above in held:
                held.add(below)
        if boxes := tuple(loaded.boxes[box] for box in sorted(held) if (index, box) not in already):
            ordinal = sum(earlier.name == loaded.name for earlier in plan.containers[:index])
            rules.append(Loaded(boxes=boxes, container=loaded.name, ordinal=ordinal, pinned=True))
    return rules


def pinned_boxes(plan: Plan) -> Iterator[tuple[int, int]]:
    """The (container, box) of each box that one of the plan's rules holds in place."""
    for report in plan.rules:
        rule: dict[str, Any] = report.rule
        if rule["rule"] != "loaded":
            continue
        name, held = rule.get("container", plan.problem.holders[0].name), set(map(Box.from_dict, rule["boxes"]))
        alike = [index for index, loaded in enumerate(plan.containers) if loaded.name == name]
        for index in alike[: rule.get("ordinal", 0) + 1][-1:]:
            yield from ((index, box) for box, placed in enumerate(plan.containers[index].boxes) if placed in held)
