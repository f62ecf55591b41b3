"""Loads of one product, laid in whole layers that interlock where they can."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from stowly.packing.engine import Knapsack, may_slide, stackings
from stowly.packing.instance import Packing
from stowly.packing.instance.grids import HIGH, LOW, table
from stowly.packing.search.arrangement import Arrangement

_TRIES = 6
_CENTRED = 1e-3  # Less than any interlocking is worth.


def tidy(arrangement: Arrangement) -> None:
    """Interlock the load if that leaves it no higher, and set a pallet's load in the middle of its deck."""
    packing, bin_type = arrangement.packing, arrangement.bin_type
    container = bin_type.container
    if len(bin_type.fixed) or bin_type.judges_whole_loads or container.shrink or not container.loads_from_above:
        return
    for candidate in _interlocked(packing):
        if arrangement.consider(candidate):
            return
    if container.deck is not None and len(packing.grids):
        arrangement.consider(centred(packing))


def centred(packing: Packing) -> Packing:
    bin_type, rows = packing.bin_type, table(packing.grids)
    x, y, _ = ((bin_type.extent - rows[:, HIGH].max(0) - rows[:, LOW].min(0)) // 2).tolist()
    if bin_type.judges_whole_loads:  # It is already where its balance wants it.
        return packing
    shift = (x * may_slide(bin_type, 0), y * may_slide(bin_type, 1), 0)
    return replace(packing, shift=shift, neatness=max(packing.neatness, _CENTRED), sequence=None)


def _interlocked(packing: Packing) -> Iterator[Packing]:
    bin_type, present = packing.bin_type, np.flatnonzero(packing.counts)
    stacked = (packing.grids["z1"] > packing.grids["dz"]).any()
    if len(present) != 1 or not stacked or bin_type.boxes.problem.min_support == 0:
        return
    count = int(packing.counts.sum())
    ways = [way for way in stackings(bin_type, int(present[0]), packing.reach[2], count) if way.bond.bridging]
    if not ways:
        return
    knapsack = Knapsack(bin_type, packing.counts)
    for way in sorted(ways, key=lambda way: (way.layers_for(count) * way.shape.dz, -way.bond.bridging))[:_TRIES]:
        if (grids := knapsack.whole(way.grids(count, bin_type.extent))) is not None:
            yield Packing(bin_type, grids, source=packing.source, neatness=way.bond.bridging)
