"""The order in which a packing's boxes are loaded."""

import numpy as np

from stowly.packing.engine.kernels.order import loading_order
from stowly.packing.instance import Packing
from stowly.packing.instance.grids import LOADED, LOW, Grids, split, table
from stowly.packing.instance.records import joined


def in_loading_order(packing: Packing) -> Grids:
    """Single boxes: wall by wall towards a door, or layer by layer from above. Those already loaded come first."""
    if packing.sequence is not None:
        return packing.sequence
    bin_type, is_loaded = packing.bin_type, packing.grids["before"] & LOADED != 0
    loaded, grids = _as_listed(packing.grids[is_loaded], bin_type.already_loaded), packing.grids[~is_loaded]
    if bin_type.container.door is None:
        boxes = _sorted(split(grids, 0, 1, 2), "z0", "x0", "y0")
        return joined(loaded, _followable(boxes) if boxes["before"].any() else boxes)
    walls = split(grids, 0, length=bin_type.extent[1] * 2 // 3)  # About as deep as a crew builds before stepping back.
    return joined(loaded, split(_followable(_sorted(walls, "x0", "z0", "y0")), 0, 2, 1))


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
