"""The order in which a packing's boxes are loaded, and the effort that it takes."""

import numpy as np

from stowly.packing.engine.kernels.effort import measure_effort
from stowly.packing.engine.kernels.order import loading_order
from stowly.packing.engine.setup import shared_setup
from stowly.packing.instance import Packing
from stowly.packing.instance.grids import LOADED, LOW, REAR, Grids, merged, split, table
from stowly.packing.instance.records import joined


def in_loading_order(packing: Packing) -> Grids:
    """Single boxes: wall by wall towards a door, or layer by layer from above. Those already loaded come first."""
    if packing.sequence is not None:
        return packing.sequence
    bin_type, is_loaded = packing.bin_type, packing.grids["before"] & LOADED != 0
    loaded, grids = _as_listed(packing.grids[is_loaded], bin_type.already_loaded), packing.grids[~is_loaded]
    if bin_type.container.loads_from_above:
        boxes = _sorted(split(grids, 0, 1, 2), "z0", "x0", "y0")
        return joined(loaded, _followable(boxes) if boxes["before"].any() else boxes)
    if bin_type.container.openings == ("rear",) and bin_type.crew and _all_by_forklift(packing):
        return joined(loaded, _box_by_box(_followable(_rows(grids))))
    if bin_type.crew:
        return joined(loaded, _box_by_box(_followable(grids, by_product=True)))
    walls = split(grids, 0, length=bin_type.extent[1] * 2 // 3)  # About as deep as a crew builds before stepping back.
    return joined(loaded, _box_by_box(_followable(_sorted(walls, "x0", "z0", "y0"))))


def _all_by_forklift(packing: Packing) -> bool:
    items = packing.bin_type.boxes.items
    return all(items[box_type].loaded_by == "forklift" for box_type in np.flatnonzero(packing.counts).tolist())


def _rows(grids: Grids) -> Grids:
    """From the front wall on, whatever the product: a forklift cannot work far down one lane beside another."""
    grids = grids.copy()
    grids["standoff"] -= grids["x0"]
    rows = split(grids, 0)
    rows["standoff"] += rows["x0"]
    return _sorted(rows, "x0", "z0", "y0")


def crew_effort(packing: Packing) -> float:
    """See `kernels.effort`. A saved plan is taken in its own order."""
    grids = packing.grids.copy() if packing.sequence is None else merged(packing.sequence)
    return measure_effort(shared_setup(packing.bin_type, False), grids, np.arange(len(grids)), *packing.shift[:2])


def _box_by_box(grids: Grids) -> Grids:
    """Each grid row by row from the far end, a row from the floor up, and a layer towards the side that has play."""
    grids = grids.copy()
    grids["depth"] = np.arange(len(grids))
    across = np.where(grids["way"] == REAR, grids["y0"], grids["x0"])
    direction, boxes = np.where(grids["sweep0"] < across, -1, 1), split(grids, 0, 1, 2)
    way, x, y, z = (boxes[field] for field in ("way", "x0", "y0", "z0"))
    along = np.choose(way, [x, -y, y, z])
    return boxes.take(np.lexsort([np.where(way == REAR, y, x) * direction[boxes["depth"]], z, along, boxes["depth"]]))


def _as_listed(loaded: Grids, listed: Grids) -> Grids:
    """Boxes that are already loaded keep the order of their list, as far as it can be followed."""
    if not len(loaded):
        return loaded
    turns = {tuple(corner): turn for turn, corner in enumerate(table(listed)[:, LOW].tolist())}
    return _followable(loaded.take(np.argsort([turns[tuple(low)] for low in table(loaded)[:, LOW].tolist()])))


def _sorted(grids: Grids, *fields: str) -> Grids:
    return grids.take(np.lexsort([grids[field] for field in reversed(fields)]))


def _followable(grids: Grids, by_product: bool = False) -> Grids:
    order = np.arange(len(grids))
    loading_order(grids, order, by_product)
    return grids.take(order)
