"""Every way in which a plan can be invalid, apart from its rules."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from stowly.cargo import Plan
from stowly.cargo.load import Load, loads_of
from stowly.cargo.problem import DEFAULT_SUPPORT
from stowly.core.arrays import IntArray
from stowly.packing.check.fault import Fault, Finding
from stowly.packing.check.stability import stands

_ROUNDING = 1e-11


def plan_faults(plan: Plan) -> list[Fault]:
    problem = plan.problem
    types, wanted = {c.name: c for c in problem.containers}, {item.name: item.quantity for item in problem.items}
    counted = Counter(box.item for container in plan.containers for box in container.boxes)
    for left in plan.unplaced:
        counted[left.item] += left.quantity
    found = [Fault("names", f"The problem has no item called {name!r}.") for name in counted.keys() - wanted.keys()]
    for index, loaded in enumerate(plan.containers):
        if loaded.name not in types:
            found.append(Fault("names", f"the problem has no container called {loaded.name!r}", index))
        elif (loaded.length, loaded.width, loaded.height) != tuple(map(float, types[loaded.name].size)):
            found.append(Fault("names", f"it does not have the sizes of {loaded.name!r}", index))
    if found:
        return found
    return [
        Fault("quantity", f"The plan accounts for {counted[name]} of {name!r}, placed or left out, but there are {n}.")
        for name, n in wanted.items()
        if counted[name] != n
    ] + faults(loads_of(plan))


def faults(loads: list[Load]) -> list[Fault]:
    found = [
        Fault("stock", f"The plan uses {used} of {container.name!r}, but there are {container.count}.")
        for container, used in Counter(load.container for load in loads).items()
        if container.count is not None and used > container.count
    ]
    return found + [fault for index, load in enumerate(loads) for fault in load_faults(load, index)]


def load_faults(load: Load, container: int = 0) -> list[Fault]:
    if not len(load):
        return []
    # Contacts mean nothing among boxes that overlap, and balance nothing among boxes that are not supported.
    found = geometry_faults(load, container)
    found = found or _failed([*_stacking(load), *_access(load), *_weights(load)], load, container)
    return found or _failed(_balance(load), load, container)


def geometry_faults(load: Load, container: int = 0) -> list[Fault]:
    """Those that a box has whatever its neighbours carry and whenever it is loaded."""
    return _failed(_geometry(load), load, container) if len(load) else []


def _failed(findings: Iterable[Finding], load: Load, container: int) -> list[Fault]:
    return [finding.fault(load, container) for finding in findings if len(finding.boxes)]


def _geometry(load: Load) -> Iterator[Finding]:
    present, index = np.unique(load.kinds, return_inverse=True)
    allowed = np.array([(load.problem.items[kind].orientations() * 6)[:6] for kind in present.tolist()], float)
    turned = np.abs(allowed[index] - load.size[:, None]).max(2).min(1) > load.eps
    outside = ((load.low < -load.eps) | (load.high > load.extent + load.eps)).any(1)
    yield Finding("orientation", "{} has sizes or an orientation that its item does not allow", np.flatnonzero(turned))
    yield Finding("outside", "{} is not inside the container", np.flatnonzero(outside))
    if door := load.container.door:
        stuck = (load.size[:, 1:] > np.array([door.width, door.height], float) + load.eps).any(1)
        yield Finding("door", "{} does not pass the door", np.flatnonzero(stuck))
    first, second, shared = load.neighbours
    overlaps = (shared > load.eps).all(1)
    yield Finding("overlap", "{} overlaps {}", first[overlaps], second[overlaps])


def _stacking(load: Load) -> Iterator[Finding]:
    least, (upper, lower, _) = load.problem.min_support, load.contacts
    enough = load.support > DEFAULT_SUPPORT + _ROUNDING if least is None else load.support >= float(least) - _ROUNDING
    yield Finding("support", "{} hangs in the air", np.flatnonzero(~enough & (load.support == 0)))
    yield Finding("support", "{} has too little of its base supported", np.flatnonzero(~enough & (load.support > 0)))
    yield Finding("order", "{} is loaded before {}, which carries it", upper[upper < lower], lower[upper < lower])
    present, index = np.unique(load.kinds, return_inverse=True)
    items = [load.problem.items[kind] for kind in present.tolist()]
    crushed = ~np.array([item.stackable for item in items])[index[lower]]
    yield Finding("crushed", "{} rests on {}, which is not stackable", upper[crushed], lower[crushed])
    if any(item.max_load is not None for item in items):
        limits = np.array([np.inf if item.max_load is None else item.max_load for item in items], float)[index]
        overloaded = np.flatnonzero(load.carried > limits * (1 + _ROUNDING))
        yield Finding("crushed", "{} carries more than its max_load", overloaded)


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
            late = further < nearer
            yield Finding("walled in", "{} is walled in by {}, which is loaded earlier", nearer[late], further[late])
        blocks = stops[further] > stops[nearer]
        yield Finding("stops", "{} is for a later stop but blocks {}", further[blocks], nearer[blocks])


def _weights(load: Load) -> Iterator[Finding]:
    payload, weight = load.container.max_weight, load.weight.sum()
    if payload is not None and weight > float(payload) * (1 + _ROUNDING):
        yield Finding("payload", f"the cargo weighs {weight:g}, over the payload of {payload}", np.arange(len(load)))


def _balance(load: Load) -> Iterator[Finding]:
    if load.problem.min_support != 0 and not stands(load):
        yield Finding("topples", "a stack topples", np.flatnonzero(load.support < 1 - _ROUNDING))
