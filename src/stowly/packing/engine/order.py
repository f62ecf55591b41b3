"""The order in which a packing's boxes are loaded."""

import numpy as np

from stowly.packing.engine.kernels.order import loading_order
from stowly.packing.instance import Packing
from stowly.packing.instance.grids import Grids, split
from stowly.rules.terms import Fixed


def in_loading_order(packing: Packing) -> Grids:
    """Single boxes: wall by wall towards a door, or layer by layer from above. Those already loaded come first."""
    bin_type, grids = packing.bin_type, packing.grids.copy()
    loaded = all(term.loaded for term in bin_type.terms if isinstance(term, Fixed))
    grids["depth"] = np.arange(len(grids)) >= bin_type.fixed_counts.sum() * loaded
    if bin_type.container.door is None:
        boxes = split(grids, 0, 1, 2)
        return boxes.take(np.lexsort([boxes[key] for key in ("y0", "x0", "z0", "depth")]))
    walls = split(grids, 0, length=bin_type.extent[1] * 2 // 3)  # About as deep as a crew builds before stepping back.
    walls = walls.take(np.lexsort([walls[key] for key in ("y0", "z0", "x0", "depth")]))
    order = np.arange(len(walls))
    loading_order(walls, order)
    return split(walls.take(order), 0, 2, 1)
