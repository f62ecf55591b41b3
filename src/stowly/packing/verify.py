"""The independent check of a plan, in plain NumPy. It shares nothing with the kernels."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from stowly.cargo import Plan
from stowly.cargo.load import Load, loads_of
from stowly.cargo.problem import DEFAULT_SUPPORT
from stowly.core.arrays import IntArray
from stowly.packing.stability import stands

_ROUNDING = 1e-11

Finding = tuple[str, IntArray] | tuple[str, IntArray, IntArray]
"""What is wrong, with a {} for each array of boxes."""


def plan_faults(plan: Plan) -> list[str]:
    """Every way in which a plan document is invalid for its problem, apart from its rules."""
    problem = plan.problem
    types, wanted = {c.name: c for c in problem.containers}, {item.name: item.quantity for item in problem.items}
    counted = Counter(box.item for container in plan.containers for box in container.boxes)
    for left in plan.unplaced:
        counted[left.item] += left.quantity
    found = [f"The problem has no item called {name!r}." for name in counted.keys() - wanted.keys()]
    for number, loaded in enumerate(plan.containers, 1):
        if loaded.name not in types:
            found.append(f"The problem has no container called {loaded.name!r}.")
        elif (loaded.length, loaded.width, loaded.height) != tuple(map(float, types[loaded.name].size)):
            found.append(f"Container {number} does not have the sizes of {loaded.name!r}.")
    if found:
        return found
    return [
        f"The plan accounts for {counted[name]} of {name!r}, placed or left out, but there are {quantity}."
        for name, quantity in wanted.items()
        if counted[name] != quantity
    ] + faults(loads_of(plan))


def faults(loads: list[Load]) -> list[str]:
    found = [
        f"The plan uses {used} of {container.name!r}, but there are {container.count}."
        for container, used in Counter(load.container for load in loads).items()
        if container.count is not None and used > container.count
    ]
    for number, load in enumerate(loads, 1):
        found += [f"Container {number}: {fault}." for fault in _load_faults(load)]
    return found


def _load_faults(load: Load) -> list[str]:
    if not len(load):
        return []
    found = [_worded(load, *finding) for finding in _geometry(load) if len(finding[1])]
    if found:
        return found  # Contacts mean nothing among boxes that overlap.
    found = [_worded(load, *finding) for finding in (*_stacking(load), *_access(load)) if len(finding[1])]
    payload = load.container.max_weight
    if payload is not None and load.weight.sum() > float(payload) * (1 + _ROUNDING):
        found.append(f"the cargo weighs {load.weight.sum():g}, over the payload of {payload}")
    if not found and load.problem.min_support != 0 and not stands(load):
        found.append("a stack topples")
    return found


def _worded(load: Load, text: str, *boxes: IntArray) -> str:
    names = (f"box {each[0] + 1} ({load.problem.items[load.kinds[each[0]]].name!r})" for each in boxes)
    return text.format(*names) + (f" (and {len(boxes[0]) - 1} more like it)" if len(boxes[0]) > 1 else "")


def _geometry(load: Load) -> Iterator[Finding]:
    present, index = np.unique(load.kinds, return_inverse=True)
    allowed = np.array([(load.problem.items[kind].orientations() * 6)[:6] for kind in present.tolist()], float)
    turned = np.abs(allowed[index] - load.size[:, None]).max(2).min(1) > load.eps
    outside = ((load.low < -load.eps) | (load.high > load.extent + load.eps)).any(1)
    yield "{} has sizes or an orientation that its item does not allow", np.flatnonzero(turned)
    yield "{} is not inside the container", np.flatnonzero(outside)
    if door := load.container.door:
        stuck = (load.size[:, 1:] > np.array([door.width, door.height], float) + load.eps).any(1)
        yield "{} does not pass the door", np.flatnonzero(stuck)
    first, second, shared = load.neighbours
    overlaps = (shared > load.eps).all(1)
    yield "{} overlaps {}", first[overlaps], second[overlaps]


def _stacking(load: Load) -> Iterator[Finding]:
    least, (upper, lower, _) = load.problem.min_support, load.contacts
    enough = load.support > DEFAULT_SUPPORT + _ROUNDING if least is None else load.support >= float(least) - _ROUNDING
    yield "{} has too little of its base supported", np.flatnonzero(~enough)
    yield "{} is loaded before {}, which carries it", upper[upper < lower], lower[upper < lower]
    present, index = np.unique(load.kinds, return_inverse=True)
    items = [load.problem.items[kind] for kind in present.tolist()]
    crushed = ~np.array([item.stackable for item in items])[index[lower]]
    yield "{} rests on {}, which is not stackable", upper[crushed], lower[crushed]
    if any(item.max_load is not None for item in items):
        limits = np.array([np.inf if item.max_load is None else item.max_load for item in items], float)[index]
        yield "{} carries more than its max_load", np.flatnonzero(load.carried > limits * (1 + _ROUNDING))


def _in_line(load: Load, axis: int) -> tuple[IntArray, IntArray]:
    """(further, nearer) for the pairs of which the first lies beyond the second along the axis."""
    reach = np.full(3, -2 * load.eps)
    reach[axis] = load.extent[axis]
    first, second = load.pairs_within(reach)
    beyond = load.low[first, axis] > load.low[second, axis]
    return np.where(beyond, first, second), np.where(beyond, second, first)


def _access(load: Load) -> Iterator[Finding]:
    way_in = 0 if load.container.door else 2
    present, index = np.unique(load.kinds, return_inverse=True)
    stops = np.array([load.problem.items[kind].stop for kind in present.tolist()], float)[index]
    several_stops = len(set(stops[~np.isnan(stops)].tolist())) > 1
    for axis in (0, 2) if several_stops else (way_in,):
        further, nearer = _in_line(load, axis)
        if axis == way_in:
            yield "{} is walled in by {}, which is loaded earlier", nearer[further < nearer], further[further < nearer]
        blocks = stops[further] > stops[nearer]
        yield "{} is for a later stop but blocks {}", further[blocks], nearer[blocks]
