"""From the searches' packings to boxes in loading order, and to the plan document."""

from collections import Counter
from typing import Any

import numpy as np

from stowly.cargo import LoadedContainer, Unplaced
from stowly.cargo.load import Load
from stowly.core.arrays import IntArray
from stowly.core.units import MILLIMETRES
from stowly.packing.engine import in_loading_order
from stowly.packing.instance import BoxTypes, Instance, Packing
from stowly.packing.instance.grids import BOX_TYPE, EDGES, LOW, table
from stowly.packing.instance.scale import SLACK

_BOX_FIELDS = ("x", "y", "z", "length", "width", "height")


def to_loads(packings: list[Packing], boxes: BoxTypes) -> list[Load]:
    """The boxes of each box type are handed to its items in turn."""
    items = boxes.problem.items
    owners = [index for members in boxes.members for index in members]
    queue = np.repeat(owners, [items[index].quantity for index in owners])
    taken = np.cumsum(boxes.quantity) - boxes.quantity
    loads = []
    for packing in packings:
        rows = table(in_loading_order(packing))
        box_types = rows[:, BOX_TYPE]
        counts = np.bincount(box_types, minlength=len(taken))
        turn = np.empty(len(rows), np.int64)
        turn[np.argsort(box_types, kind="stable")] = np.arange(len(rows)) - np.repeat(
            np.cumsum(counts) - counts, counts
        )
        low, size = (rows[:, LOW] + packing.shift) / boxes.scale.factor, rows[:, EDGES] / boxes.scale.factor
        loads.append(Load(boxes.problem, packing.bin_type.container, queue[taken[box_types] + turn], low, size))
        taken = taken + counts
    return loads


def loaded_container(load: Load) -> LoadedContainer:
    container, items, units = load.container, load.problem.items, load.problem.units
    rows = zip(load.kinds.tolist(), np.hstack([load.low, load.size]).tolist(), strict=True)
    fields: dict[str, Any] = {
        "name": container.name,
        **dict(zip(_BOX_FIELDS[3:], load.extent.tolist(), strict=True)),
        "boxes": [dict(zip(_BOX_FIELDS, row, strict=True), item=items[box_type].name) for box_type, row in rows],
        "fill": round(float(load.size.prod(1).sum() / load.extent.prod()), 6),
    }
    if load.centre_of_gravity is not None:
        fields["weight"] = float(f"{load.weight.sum():.13g}")
        fields["centre_of_gravity"] = [float(f"{x:.6g}") for x in load.centre_of_gravity]
    if container.door and units and units.length and len(load):
        taken = load.high[:, 0].max() - load.low[:, 0].min()
        fields["loading_metres"] = round(float(taken) * float(MILLIMETRES[units.length]) / 1000, 3)
    return LoadedContainer.model_validate(fields)


def left_out(loads: list[Load], instance: Instance) -> tuple[Unplaced, ...]:
    placed = Counter(box_type for load in loads for box_type in load.kinds.tolist())
    return tuple(
        Unplaced(item=item.name, quantity=item.quantity - placed[index], reason=_reason(instance, loads, index))
        for index, item in enumerate(instance.problem.items)
        if placed[index] < item.quantity
    )


_CANNOT_FIT = {
    "rule": "cannot fit: a hard rule leaves it no place in any container",
    "weight": "cannot fit: one box is heavier than the payload",
    "door": "cannot fit: it does not pass the door in any way that it may stand",
    "size": "cannot fit: it is larger than the inside in every way that it may stand",
    "": "cannot fit: there is no container in stock",
}


def _reason(instance: Instance, loads: list[Load], index: int) -> str:
    box_type = instance.boxes.of_item[index]
    if not any(bin_type.takes[box_type] for bin_type in instance.bin_types):
        causes = {
            bin_type.refusal(box_type, size)
            for bin_type in instance.bin_types
            for size in instance.boxes.orientations[box_type]
        }
        return next(text for cause, text in _CANNOT_FIT.items() if cause in causes or not cause)
    if loads and all(_payload_is_full(load, instance.boxes.weight[box_type]) for load in loads):
        return "no room found: the payload is used up"
    if any(_is_grouped(grouping.values, box_type) for grouping in instance.boxes.together if grouping.hard):
        return "no room found in the container that it must share"
    if any(grouping.values[box_type] for grouping in instance.boxes.sets if grouping.hard):
        return "no room found as part of a complete set"
    ruled = any(term.hard for term in instance.terms)
    return "no room found" + " within the hard rules" * ruled


def _is_grouped(labels: IntArray, box_type: int) -> bool:
    return bool(labels[box_type] >= 0)


def _payload_is_full(load: Load, weight: float) -> bool:
    payload = load.container.max_weight
    return payload is not None and load.weight.sum() + weight > float(payload) * SLACK
