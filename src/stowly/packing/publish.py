"""From the searches' stowages to boxes in loading order, and to the plan document."""

from collections import Counter
from typing import Any

import numpy as np

from stowly.cargo import LoadedContainer, Unplaced
from stowly.cargo.load import Load
from stowly.core.arrays import IntArray
from stowly.core.units import MILLIMETRES
from stowly.packing.freight import Freight
from stowly.packing.grids import EDGES, KIND, LOW, split, table
from stowly.packing.kernels.order import loading_order
from stowly.packing.kernels.records import SLACK, Records
from stowly.packing.stowage import Stowage
from stowly.rules.terms import Fixed

_BOX_FIELDS = ("x", "y", "z", "length", "width", "height")


def _in_loading_order(stowage: Stowage) -> Records:
    """Single boxes: wall by wall towards a door, or layer by layer from above. Those already loaded come first."""
    hold, grids = stowage.hold, stowage.grids.copy()
    loaded = all(term.loaded for term in hold.terms if isinstance(term, Fixed))
    grids["depth"] = np.arange(len(grids)) >= hold.fixed_counts.sum() * loaded
    if hold.container.door is None:
        boxes = split(grids, 0, 1, 2)
        return boxes.take(np.lexsort([boxes[key] for key in ("y0", "x0", "z0", "depth")]))
    walls = split(grids, 0, length=hold.extent[1] * 2 // 3)  # About as deep as a crew builds before stepping back.
    walls = walls.take(np.lexsort([walls[key] for key in ("y0", "z0", "x0", "depth")]))
    order = np.arange(len(walls))
    loading_order(walls, order)
    return split(walls.take(order), 0, 2, 1)


def to_loads(stowages: list[Stowage], freight: Freight) -> list[Load]:
    """The boxes of each kind are handed to its items in turn."""
    items = freight.problem.items
    owners = [index for members in freight.members for index in members]
    queue = np.repeat(owners, [items[index].quantity for index in owners])
    taken = np.cumsum(freight.quantity) - freight.quantity
    loads = []
    for stowage in stowages:
        rows = table(_in_loading_order(stowage))
        kinds = rows[:, KIND]
        counts = np.bincount(kinds, minlength=len(taken))
        turn = np.empty(len(rows), np.int64)
        turn[np.argsort(kinds, kind="stable")] = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
        low, size = (rows[:, LOW] + stowage.shift) / freight.scale.factor, rows[:, EDGES] / freight.scale.factor
        loads.append(Load(freight.problem, stowage.hold.container, queue[taken[kinds] + turn], low, size))
        taken = taken + counts
    return loads


def loaded_container(load: Load) -> LoadedContainer:
    container, items, units = load.container, load.problem.items, load.problem.units
    rows = zip(load.kinds.tolist(), np.hstack([load.low, load.size]).tolist(), strict=True)
    fields: dict[str, Any] = {
        "name": container.name,
        **dict(zip(_BOX_FIELDS[3:], load.extent.tolist(), strict=True)),
        "boxes": [dict(zip(_BOX_FIELDS, row, strict=True), item=items[kind].name) for kind, row in rows],
        "fill": round(float(load.size.prod(1).sum() / load.extent.prod()), 6),
    }
    if load.centre_of_gravity is not None:
        fields["weight"] = float(f"{load.weight.sum():.13g}")
        fields["centre_of_gravity"] = [float(f"{x:.6g}") for x in load.centre_of_gravity]
    if container.door and units and units.length and len(load):
        taken = load.high[:, 0].max() - load.low[:, 0].min()
        fields["loading_metres"] = round(float(taken) * float(MILLIMETRES[units.length]) / 1000, 3)
    return LoadedContainer.model_validate(fields)


def left_out(loads: list[Load], freight: Freight) -> tuple[Unplaced, ...]:
    placed = Counter(kind for load in loads for kind in load.kinds.tolist())
    return tuple(
        Unplaced(item=item.name, quantity=item.quantity - placed[index], reason=_reason(freight, loads, index))
        for index, item in enumerate(freight.problem.items)
        if placed[index] < item.quantity
    )


_CANNOT_FIT = {
    "rule": "cannot fit: a hard rule leaves it no place in any container",
    "weight": "cannot fit: one box is heavier than the payload",
    "door": "cannot fit: it does not pass the door in any way that it may stand",
    "size": "cannot fit: it is larger than the inside in every way that it may stand",
    "": "cannot fit: there is no container in stock",
}


def _reason(freight: Freight, loads: list[Load], index: int) -> str:
    kind = freight.kind_of[index]
    if not any(hold.takes[kind] for hold in freight.holds):
        causes = {hold.refusal(kind, size) for hold in freight.holds for size in freight.orientations[kind]}
        return next(text for cause, text in _CANNOT_FIT.items() if cause in causes or not cause)
    if loads and all(_payload_is_full(load, freight.weight[kind]) for load in loads):
        return "no room found: the payload is used up"
    if any(_is_grouped(grouping.values, kind) for grouping in freight.together if grouping.hard):
        return "no room found in the container that it must share"
    if any(grouping.values[kind] for grouping in freight.sets if grouping.hard):
        return "no room found as part of a complete set"
    ruled = any(term.hard for term in freight.all_terms)
    return "no room found" + " within the hard rules" * ruled


def _is_grouped(labels: IntArray, kind: int) -> bool:
    return bool(labels[kind] >= 0)


def _payload_is_full(load: Load, weight: float) -> bool:
    payload = load.container.max_weight
    return payload is not None and load.weight.sum() + weight > float(payload) * SLACK
