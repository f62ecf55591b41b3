"""What a finished layout is worth, under the terms that only a whole load can decide."""

import math

from numba.extending import register_jitable

from stowly.packing.engine.kernels.access import needed_span
from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.effort import effort_of
from stowly.packing.engine.kernels.layouts import copy_tally
from stowly.packing.engine.kernels.records import (
    AXLES,
    BALANCE,
    LOAD,
    NEARBY,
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


@inner
def _still_to_come(job: Job, tally: Tally) -> tuple[float, float, int]:
    """Of cargo that will fit beyond the horizon if it packs as the rest did: its weight, its middle and its end."""
    if job.horizon >= job.length or not tally.gain:
        return 0.0, 0.0, 0
    start, end = job.horizon * tally.value / tally.gain, job.horizon * job.total / tally.gain
    share = 1.0 if end <= job.length else max(0.0, job.length - start) / max(end - start, 1.0)
    end = min(end, job.length)
    return share * (job.total_weight - tally.weight), (start + end) / 2, int(end)


@inner
def _allowed_shifts(setup: Setup, layout: Layout, term: Term) -> tuple[float, float]:
    """The least and the most by which the load may slide along the term's axis. Axles must hold on every leg."""
    least, most, moment, weight = -math.inf, math.inf, 0.0, 0.0
    if term.axis == 0:
        weight, middle, _ = _still_to_come(setup.job, layout.tally)
        moment = weight * middle
    legs = setup.job.legs if term.op == AXLES else 1
    for leg in range(legs - 1, -1, -1):
        for g in range(layout.tally.grids):
            a = layout.grids[g]
            if legs == 1 or setup.box_types[a.box_type].leg == leg:
                own = setup.box_types[a.box_type].weight * a.nx * a.ny * a.nz
                weight += own
                moment += own * (a.x0 + a.x1, a.y0 + a.y1, a.z0 + a.z1)[term.axis] / 2
        if weight > 0:
            span = term.high - term.low
            low = term.high - span * term.front_most / weight if term.op == AXLES else term.low
            high = term.low + span * term.rear_most / weight if term.op == AXLES else term.high
            least, most = max(least, low - moment / weight), min(most, high - moment / weight)
    return least, most


@inner
def _balance(setup: Setup, layout: Layout, axis: int, movable: int) -> int:
    """Charge the layout for its centre of gravity along the axis, after sliding it by the amount returned."""
    job, tally = setup.job, layout.tally
    extent = (job.length, job.width, job.height)[axis]
    nearest, furthest, shift = extent, _still_to_come(job, tally)[2] * (axis == 0), 0
    for g in range(tally.grids * movable):
        low, high = needed_span(job, setup.box_types[layout.grids[g].box_type], layout.grids[g], axis)
        nearest, furthest = min(nearest, low), max(furthest, high)
    # First the slide, in which hard terms have the last word as they come first. Then the charges.
    for turn in range(-job.terms * movable, job.terms):
        term = setup.terms[-1 - turn if turn < 0 else turn]
        if term.op < BALANCE or term.axis != axis:
            continue
        least, most = _allowed_shifts(setup, layout, term)
        miss = max(least - shift, shift - most) / extent
        if turn < 0:
            # A load that stands off its wall anyway goes to the centre line, or leaves its axles a margin.
            if job.void < least < most and (axis == 1 or term.op == AXLES):
                least = min(math.inf if axis else least + job.void, (least + most) / 2)
            wanted = min(max(shift, math.ceil(max(least, -extent))), math.floor(min(most, extent)))
            shift = max(-nearest, min(wanted, extent - furthest))
        elif miss > 1e-13 and term.weight == math.inf:
            tally.broken += tally.value * (0.01 + 2 * miss)
        elif miss > 1e-13:
            tally.penalty += term.weight * (0.1 + _SOFT_BALANCE * miss)
    return shift


@inner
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


@inner
def _value_before(setup: Setup, layout: Layout, x: int) -> float:
    value = 0.0
    for g in range(layout.tally.grids):
        a = layout.grids[g]
        value += setup.box_types[a.box_type].value * a.ny * a.nz * max(0, min(x, a.x1) - a.x0) / a.dx
    return value


@inner
def _charge_unfinished(setup: Setup, layout: Layout) -> None:
    """A product that was broken off will take another run in another place. If it must be in one, it is stranded."""
    job, tally = setup.job, layout.tally
    for sign in (-1, 1):  # Each is marked as it is charged, and then the marks are taken off.
        for g in range(tally.grids):
            box_type = layout.grids[g].box_type
            if sign * layout.left[box_type] < 0 and box_type != tally.product:
                tally.effort += (sign < 0) * (1 + job.place_cost + job.clustered * job.stranded_cost)
                layout.left[box_type] *= -1


@inner
def worth(job: Job, tally: Tally) -> float:
    clutter = 0.0 if tally.boxes else _CLUTTER * tally.grids
    if job.crewed:
        effort = tally.effort + _CLUTTER * tally.grids
        return tally.gain - tally.broken - job.exchange * tally.penalty - job.effort_price * effort
    return tally.value - tally.broken - job.exchange * (tally.penalty + clutter)


@register_jitable
def beats(tally: Tally, other: Tally) -> bool:
    """The objective, as far as one bin's kernels can tell it: merit, then penalty, then effort, then grids."""
    if tally.merit > other.merit * SLACK or tally.merit * SLACK < other.merit:
        return tally.merit > other.merit
    if abs(tally.penalty - other.penalty) > 1e-9:
        return tally.penalty < other.penalty
    return (tally.effort, tally.grids) < (other.effort, other.grids)


@inner
def keep(layout: Layout, solution: Snapshot) -> None:
    copy_tally(layout.tally, solution.tally)
    for g in range(layout.tally.grids):
        solution.grids[g] = layout.grids[g]


@inner
def _charge_breaches(setup: Setup, layout: Layout, t: int) -> None:
    term, tally = setup.terms[t], layout.tally
    for g in range(tally.grids):
        broken = breaches(term, setup.keys, t, setup.regions, layout.grids, g, tally.grids)
        if term.weight < math.inf:
            tally.penalty += broken * term.weight
        else:
            tally.broken += 1.5 * broken * setup.box_types[layout.grids[g].box_type].value
    tally.work += tally.grids * (8 + tally.grids) // 32


@inner
def conclude(setup: Setup, layout: Layout, best: Snapshot) -> float:
    """The layout's worth. It replaces `best` if it is valid and beats it."""
    job, tally = setup.job, layout.tally
    tally.broken = tally.penalty = 0.0
    tally.shift_x = tally.shift_y = 0
    balanced, foresees = False, job.horizon < job.length
    tally.gain = _value_before(setup, layout, job.horizon) if foresees else tally.value
    for t in range(job.terms):
        term = setup.terms[t]
        if term.op in (BALANCE, AXLES):
            balanced = True
        elif term.op in (LOAD, SUPPORT):
            tally.penalty += term.weight * _overburdened(setup, layout, t)
        elif term.late or term.weight < math.inf:
            _charge_breaches(setup, layout, t)
    if balanced and tally.weight > 0:
        for axis in range(1 if foresees else 3):
            shift = _balance(setup, layout, axis, (job.movable_x, job.movable_y, 0)[axis])
            tally.shift_x += shift * (axis == 0)
            tally.shift_y += shift * (axis == 1)
    if job.smooth:
        for g in range(tally.grids):
            tally.penalty += drift(setup, layout.grids, g, tally.grids)
    if job.crewed:
        tally.effort = effort_of(setup, layout.grids, tally.grids, layout.indices, tally.shift_x, tally.shift_y)
        if foresees and job.total < job.x * float(job.y) * job.z:  # Otherwise the rest may just stay out.
            _charge_unfinished(setup, layout)
        tally.work += tally.grids * (8 + min(tally.grids, NEARBY)) // 8
    # However much trouble a load is, it beats an empty container.
    tally.merit = max(tally.value - job.effort_price * tally.effort * (tally.boxes > 0), tally.value / 2)
    if not (tally.broken or foresees) and beats(tally, best.tally):
        keep(layout, best)
    return worth(job, tally)
