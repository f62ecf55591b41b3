"""Every way in which a plan can be invalid, apart from its rules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from stowly.cargo import discs
from stowly.cargo.legs import axle_loads
from stowly.cargo.load import Load
from stowly.cargo.problem import DEFAULT_SUPPORT
from stowly.packing.check.access import access
from stowly.packing.check.fault import Fault, Finding
from stowly.packing.check.stability import stands

_ROUNDING = 1e-11


def faults(loads: list[Load], loaded: Sequence[int] = ()) -> list[Fault]:
    """`loaded` counts the first boxes of each load that are in already, however they got there."""
    found = [
        Fault("stock", f"The plan uses {used} of {name!r}, but there are {count}.")
        for (name, count), used in Counter((load.container.name, load.container.count) for load in loads).items()
        if count is not None and used > count
    ]
    sound = set[tuple[Load, int]]()
    for index, load in enumerate(loads):
        if (key := (load, loaded[index] if loaded else 0)) not in sound:
            found += (own := load_faults(load, index, key[1]))
            sound |= set() if own else {key}
    return found


def load_faults(load: Load, container: int = 0, loaded: int = 0) -> list[Fault]:
    if not len(load):
        return []
    # Contacts mean nothing among boxes that overlap, and balance nothing among boxes that are not supported.
    found = geometry_faults(load, container)
    found = found or _failed(
        [*_stacking(load), *_company(load), *access(load, loaded), *_overhang(load, loaded), *_weights(load)],
        load,
        container,
    )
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
    for low, high in (obstacle.bounds for obstacle in load.container.obstacles or ()):
        inside = (np.minimum(load.high, high) - np.maximum(load.low, low)).min(1) > load.eps
        yield Finding("overlap", "{} runs into an obstacle", np.flatnonzero(inside))
    first, second, shared = load.neighbours
    overlaps = (shared > load.eps).all(1)
    if load.has_cylinders:
        overlaps &= discs.clearance(load.centre, load.size, load.axes, first, second) < -1e3 * load.eps
    yield Finding("overlap", "{} overlaps {}", first[overlaps], second[overlaps])


def _stacking(load: Load) -> Iterator[Finding]:
    least, (upper, lower, _) = load.problem.min_support, load.contacts
    enough = load.support > DEFAULT_SUPPORT + _ROUNDING if least is None else load.support >= float(least) - _ROUNDING
    yield Finding("support", "{} hangs in the air", np.flatnonzero(~enough & (load.support == 0)))
    yield Finding("support", "{} has too little of its base supported", np.flatnonzero(~enough & (load.support > 0)))
    if overhang := float(load.container.overhang or 0):
        on_deck = np.minimum(load.high, load.extent - overhang) - np.maximum(load.low, overhang)
        share = np.maximum(on_deck[:, :2], 0).prod(1) / load.size[:, :2].prod(1)
        off = load.on_floor & (share < (DEFAULT_SUPPORT if least is None else float(least)) - _ROUNDING)
        yield Finding("support", "{} has too little of its base on the deck", np.flatnonzero(off))
    yield Finding("order", "{} is loaded before {}, which carries it", upper[upper < lower], lower[upper < lower])
    crushed = load.of_items(lambda item: item.stackable)[lower] == 0
    yield Finding("crushed", "{} rests on {}, which is not stackable", upper[crushed], lower[crushed])
    limits = load.of_items(lambda item: np.inf if item.max_load is None else item.max_load)
    if np.isfinite(limits).any():
        overloaded = np.flatnonzero(load.carried > limits * (1 + _ROUNDING))
        yield Finding("crushed", "{} carries more than its max_load", overloaded)


def _company(load: Load) -> Iterator[Finding]:
    if len(load) > 1:
        yield Finding("alone", "{} must ship alone", np.flatnonzero(load.of_items(lambda item: bool(item.alone))))
    if pattern := load.container.pattern:
        upper, lower = load.stacked(askew=pattern == "column")
        bound = load.of_items(lambda item: load.container.can_follow(pattern, item)) > 0
        text = "{} is not " + ("interlocked with {}" if pattern == "interlock" else "in a column on {}")
        alike = bound[upper] & (load.kinds[upper] == load.kinds[lower])
        yield Finding("pattern", text, upper[alike], lower[alike])


def _overhang(load: Load, loaded: int) -> Iterator[Finding]:
    if load.crew is None or load.problem.min_support == 0 or load.size[:, :2].max() <= load.crew.overhang:
        return
    (upper, lower, _), low, high = load.contacts, load.high[:, :2].copy(), load.low[:, :2].copy()
    np.minimum.at(low, upper, load.low[lower, :2])
    np.maximum.at(high, upper, load.high[lower, :2])
    jutting = np.maximum(low - load.low[:, :2], load.high[:, :2] - high).max(1) > load.crew.overhang + load.eps
    boxes = np.flatnonzero(jutting & (load.support > 0) & ~load.on_floor & ~load.cradled)
    yield Finding("overhang", "{} sticks out too far past what carries it", boxes[boxes >= loaded])


def _weights(load: Load) -> Iterator[Finding]:
    payload, weight, say = load.container.max_weight, load.weight.sum(), partial(load.problem.say, "weight")
    if payload is not None and weight > float(payload) * (1 + _ROUNDING):
        text = f"the cargo weighs {say(weight)}, over the payload of {say(payload)}"
        yield Finding("payload", text, np.arange(len(load)))
    if axles := load.container.axles:
        for leg in axle_loads(load, float(axles.front_x), float(axles.rear_x)):
            when = "" if leg.after_stop is None else f" after stop {leg.after_stop}"
            for name, carried, most in (("front", leg.front, axles.front_most), ("rear", leg.rear, axles.rear_most)):
                if carried > float(most) * (1 + 1e-9):
                    text = f"the cargo puts {say(carried)} on the {name} axle{when}, over its limit of {say(most)}"
                    yield Finding("axles", text, np.arange(len(load)))


def _balance(load: Load) -> Iterator[Finding]:
    if load.problem.min_support != 0 and not stands(load):
        yield Finding("topples", "a stack topples", np.flatnonzero(load.support < 1 - _ROUNDING))
