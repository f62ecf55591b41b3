"""A pallet that is only part built, to take up the payload that whole ones leave."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from stowly.cargo import Plan, Problem
from stowly.cargo.charges import gross_weight
from stowly.cargo.load import Load, loads_in
from stowly.packing.instance.box_types import priorities
from stowly.packing.pallets.building import Built
from stowly.rules import Rulebook


def may_be_overweight(problem: Problem) -> bool:
    """Whether the containers' payload may run out. The pallets are taken to add a tenth at most."""
    if not problem.containers or any(None in (each.count, each.max_weight) for each in problem.containers):
        return False
    payload = sum((each.count or 0) * (each.max_weight or 0) for each in problem.containers)
    return 1.1 * float(sum((item.weight or 0) * item.pieces for item in problem.items)) > payload


def with_part_pallet(built: dict[str, Built], book: Rulebook, plan: Plan) -> list[Built] | None:
    """With a pallet that stayed behind cut down to a weight that could go, in place of any of a lower priority.

    `book` is the one by which these pallets, under their labels, were loaded.
    """
    items, loads = book.problem.items, loads_in(book.problem, plan.containers)
    levels = priorities(book.problem, book.terms(book.problem.containers[0]))
    loaded = Counter(box.item for container in plan.containers for box in container.boxes)
    for kind in np.argsort(-levels, kind="stable").tolist():
        whole = built.get(items[kind].name)
        if whole is None or whole.count is None or whole.count <= loaded[items[kind].name]:
            continue
        kept = ((load.container.max_weight or 0, load.weight[levels[load.kinds] >= levels[kind]]) for load in loads)
        if part := _within(whole.load, max((float(most) - weights.sum() for most, weights in kept), default=0)):
            # Of one product, each container may get such a pallet.
            behind = (whole.count - loaded[items[kind].name]) * len(whole.load)
            parts = 1 if np.ptp(whole.load.kinds) else min(len(loads), behind // len(part))
            left = whole.count - math.ceil(parts * len(part) / len(whole.load))
            others = [each for each in built.values() if each is not whole]
            return [*others, Built(part, parts), *[Built(whole.load, left)] * (left > 0)]
    return None


def _within(load: Load, most: float) -> Load | None:
    """Its first boxes, which stand without the rest. None unless the weight cuts it short."""
    count = int(np.searchsorted(gross_weight(load.container, 0) + load.weight.cumsum(), most, side="right"))
    if not 0 < count < len(load):
        return None
    return replace(load, kinds=load.kinds[:count], low=load.low[:count], size=load.size[:count])
