"""From the searches' packings to boxes in loading order, and to the plan document."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from stowly.cargo import LoadedContainer, Unplaced
from stowly.cargo.charges import billed_weight, cost_of, gross_weight
from stowly.cargo.load import Load
from stowly.cargo.measures import DECIMAL_PLACES
from stowly.cargo.securing import securing_work
from stowly.core.arrays import IntArray
from stowly.core.units import MILLIMETRES
from stowly.packing.engine import in_loading_order
from stowly.packing.instance import BoxTypes, Instance, Packing
from stowly.packing.instance.grids import BOX_TYPE, EDGES, LOW, table
from stowly.packing.instance.scale import SLACK
from stowly.rules.terms import CompleteSets, SameContainer

_BOX_FIELDS = ("x", "y", "z", "length", "width", "height")


def to_load(packing: Packing) -> Load:
    """Each box is of the first item of its type."""
    boxes, rows = packing.bin_type.boxes, table(in_loading_order(packing))
    low, size = (rows[:, LOW] + packing.shift) / boxes.scale.factor, rows[:, EDGES] / boxes.scale.factor
    return Load(boxes.problem, packing.container, boxes.first_item[rows[:, BOX_TYPE]], low, size)


def named_loads(loads: list[Load], boxes: BoxTypes) -> list[Load]:
    """The same loads, with the boxes of each type handed to its items in turn."""
    if len(boxes) == len(boxes.of_item) or not loads:
        return loads
    items, box_type_of = boxes.problem.items, np.zeros(len(boxes.problem.items), np.int64)
    box_type_of[boxes.first_item] = np.arange(len(boxes))
    owners = [index for members in boxes.members for index in members]
    queue = np.repeat(owners, [items[index].pieces for index in owners])
    box_types = box_type_of[np.concatenate([load.kinds for load in loads])]
    counts = np.bincount(box_types, minlength=len(boxes))
    skipped = np.cumsum(boxes.quantity - counts) - (boxes.quantity - counts)
    named = np.empty(len(box_types), np.int64)
    named[np.argsort(box_types, kind="stable")] = queue[np.arange(len(box_types)) + np.repeat(skipped, counts)]
    parts = np.split(named, np.cumsum([len(load) for load in loads])[:-1])
    return [replace(load, kinds=kinds) for load, kinds in zip(loads, parts, strict=True)]


def loaded_container(load: Load) -> LoadedContainer:
    container, items, units = load.container, load.problem.items, load.problem.units
    inset = np.array(container.inset, float)
    low = (load.low + inset).round(DECIMAL_PLACES) if inset.any() else load.low
    rows = zip(load.kinds.tolist(), np.hstack([low, load.size]).tolist(), strict=True)
    boxes = [dict(zip(_BOX_FIELDS, row, strict=True), item=items[box_type].name) for box_type, row in rows]
    for index in np.flatnonzero(load.axes >= 0).tolist():
        boxes[index]["axis"] = "xyz"[load.axes[index]]
    weight = float(f"{load.weight.sum():.13g}")
    fields: dict[str, Any] = {
        "name": container.name,
        **{edge: float(getattr(container, edge)) for edge in _BOX_FIELDS[3:]},
        "boxes": boxes,
        "fill": round(load.fill, 6),
        "billed_weight": billed_weight(container, weight, units),
        "cost": container.tariff and cost_of(container, weight, units),
    }
    if load.centre_of_gravity is not None:
        fields["weight"] = weight
        fields["gross_weight"] = round(gross_weight(container, weight), DECIMAL_PLACES) if container.tare else None
        fields["centre_of_gravity"] = [float(f"{x:.6g}") for x in load.centre_of_gravity + inset]
    if not container.loads_from_above and units and units.length and len(load):
        taken = load.high[:, 0].max() - load.low[:, 0].min()
        fields["loading_metres"] = round(float(taken) * float(MILLIMETRES[units.length]) / 1000, 3)
    if load.crew:
        fields["securing"] = securing_work(load)
    return LoadedContainer.model_validate(fields)


def total_cost(loads: Iterable[Load]) -> float | None:
    costs = [cost_of(load.container, load.weight.sum(), load.problem.units) for load in loads]
    known = [cost for cost in costs if cost is not None]
    return round(math.fsum(known), DECIMAL_PLACES) if known else None


def left_out(missing: IntArray, loads: list[Load], instance: Instance) -> tuple[Unplaced, ...]:
    """`missing` counts the boxes of each item that the loads lack."""
    items = instance.problem.items
    return tuple(
        Unplaced(item=items[index].name, quantity=int(missing[index]), reason=_reason(instance, loads, index))
        for index in np.flatnonzero(missing).tolist()
    )


_CANNOT_FIT = {
    "rule": "cannot fit: a hard rule leaves it no place in any container",
    "weight": "cannot fit: one box is heavier than the payload",
    "forklift": "cannot fit: a forklift has too little room above or beside it to carry it in",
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
    hard = [term for term in instance.terms if term.hard]
    if any(isinstance(term, SameContainer) and term.labels[index] >= 0 for term in hard):
        return "no room found in the container that it must share"
    if any(isinstance(term, CompleteSets) and term.amounts[index] for term in hard):
        return "no room found as part of a complete set"
    return "no room found" + " within the hard rules" * bool(hard)


def _payload_is_full(load: Load, weight: float) -> bool:
    payload = load.container.max_weight
    return payload is not None and load.weight.sum() + weight > float(payload) * SLACK
