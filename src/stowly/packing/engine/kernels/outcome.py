"""What a finished layout is worth, under the terms that only a whole load can decide."""

import math

from numba.extending import register_jitable

from stowly.packing.engine.kernels.compiler import inlined, inner
from stowly.packing.engine.kernels.layouts import copy_tally
from stowly.packing.engine.kernels.records import (
    AXLES,
    BALANCE,
    LOAD,
    SUPPORT,
    Job,
    Layout,
    Setup,
    Snapshot,
    Tally,
    Term,
)
from stowly.packing.engine.kernels.terms import breaches, drift
from stowly.packing.instance.scale import SLACK

_SOFT_BALANCE = 20.0  # Missing a soft range by the container's whole edge counts as this many boxes out of place.
_CLUTTER = 0.06  # Once everything is in, a load of fewer grids is easier for a crew to follow.


@inlined
def _allowed_centre(term: Term, weight: float) -> tuple[float, float]:
    if term.op == BALANCE:
        return term.low, term.high
    span = term.high - term.low
    return term.high - span * term.front_most / weight, term.low + span * term.rear_most / weight


@inlined
def _balance(setup: Setup, layout: Layout, axis: int, movable: int) -> int:
    """Charge the layout for its centre of gravity along the axis, after sliding it by the amount returned."""
    job, tally = setup.job, layout.tally
    extent = (job.length, job.width, job.height)[axis]
    moment, nearest, furthest = 0.0, extent, 0
    for g in range(tally.grids):
        a = layout.grids[g]
        low, high = (a.x0, a.y0, a.z0)[axis], (a.x1, a.y1, a.z1)[axis]
        moment += setup.box_types[a.box_type].weight * a.nx * a.ny * a.nz * (low + high) / 2
        nearest, furthest = min(nearest, low), max(furthest, high)
    centre, shift = moment / tally.weight, 0
    for t in range(job.terms - 1, -1, -1):  # Hard terms come first, so they have the last word.
        term = setup.terms[t]
        if term.op >= BALANCE and term.axis == axis and movable:
            least, most = _allowed_centre(term, tally.weight)
            wanted = min(
                max(float(shift), math.ceil(max(least - centre, -extent))), math.floor(min(most - centre, extent))
            )
            shift = max(-nearest, min(int(wanted), extent - furthest))
    for t in range(job.terms):
        term = setup.terms[t]
        if term.op >= BALANCE and term.axis == axis:
            least, most = _allowed_centre(term, tally.weight)
            miss = max(least - centre - shift, centre + shift - most) / extent
            if miss > 1e-13 and term.weight == math.inf:
                tally.broken += tally.value * (0.01 + 2 * miss)
            elif miss > 1e-13:
                tally.penalty += term.weight * (0.1 + _SOFT_BALANCE * miss)
    return shift


@inlined
def _overburdened(setup: Setup, layout: Layout, t: int) -> int:
    """Columns that break a soft limit on load or support."""
    term, found = setup.terms[t], 0
    for c in range(layout.tally.columns):
        column = layout.columns[c]
        if setup.keys[t, column.box_type, 0] > 0:
            if term.op == LOAD:
                found += (
                    column.carried + setup.box_types[column.box_type].weight * (column.count - 1) > term.amount * SLACK
                )
            elif column.z0:
                found += column.resting * SLACK < term.amount * (column.x1 - column.x0) * (column.y1 - column.y0)
    return found


@inlined
def worth(job: Job, tally: Tally) -> float:
    clutter = 0.0 if tally.boxes else _CLUTTER * tally.grids
    return tally.value - tally.broken - job.exchange * (tally.penalty + clutter)


@register_jitable
def beats(tally: Tally, other: Tally) -> bool:
    """More value; or as much and a lower penalty; or the same and fewer grids."""
    if tally.value > other.value * SLACK or tally.value * SLACK < other.value:
        return tally.value > other.value
    if abs(tally.penalty - other.penalty) > 1e-9:
        return tally.penalty < other.penalty
    return tally.grids < other.grids


@inlined
def keep(layout: Layout, solution: Snapshot) -> None:
    copy_tally(layout.tally, solution.tally)
    for g in range(layout.tally.grids):
        solution.grids[g] = layout.grids[g]


@inner
def conclude(setup: Setup, layout: Layout, best: Snapshot) -> float:
    """The layout's worth. It replaces `best` if it is valid and beats it."""
    job, tally = setup.job, layout.tally
    tally.broken = tally.penalty = 0.0
    tally.shift_x = tally.shift_y = 0
    balanced = False
    for t in range(job.terms):
        term = setup.terms[t]
        if term.op in (BALANCE, AXLES):
            balanced = True
        elif term.op in (LOAD, SUPPORT):
            tally.penalty += term.weight * _overburdened(setup, layout, t)
        elif term.late or term.weight < math.inf:
            for g in range(tally.grids):
                broken = breaches(term, setup.keys, t, setup.regions, layout.grids, g, tally.grids)
                if term.weight < math.inf:
                    tally.penalty += broken * term.weight
                else:
                    tally.broken += 1.5 * broken * setup.box_types[layout.grids[g].box_type].value
            tally.work += tally.grids * (8 + tally.grids) // 32
    if balanced and tally.weight > 0:
        for axis in range(3):
            shift = _balance(setup, layout, axis, (job.movable_x, job.movable_y, 0)[axis])
            tally.shift_x += shift * (axis == 0)
            tally.shift_y += shift * (axis == 1)
    if job.smooth:
        for g in range(tally.grids):
            tally.penalty += drift(setup, layout.grids, g, tally.grids)
    if not tally.broken and beats(tally, best.tally):
        keep(layout, best)
    return worth(job, tally)
