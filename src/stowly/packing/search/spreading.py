"""Keeping each product to two containers: it may be broken off in the first, and all the rest goes in the second."""

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.packing.instance import BinType, Packing

_SPARE = 1.6  # Times the free room. More on offer fills it better, and begins more products.
_LIKELY_FIT = 0.9
_BEGUN_FIRST = 6.0


class Spreading:
    def __init__(self, bound: BoolArray) -> None:
        self._bound = bound

    def _begun(self, bin_type: BinType, cargo: IntArray) -> BoolArray:
        """The products that have been in another container."""
        return self._bound & (cargo > 0) & (cargo < bin_type.boxes.quantity) & (bin_type.fixed_counts == 0)

    def urgency(self, bin_type: BinType, cargo: IntArray) -> FloatArray:
        return np.where(self._begun(bin_type, cargo), _BEGUN_FIRST, 1.0)

    def offer(self, bin_type: BinType, cargo: IntArray, rng: np.random.Generator) -> IntArray:
        """A few products: those that are in it already, begun ones that might fit whole, and then the largest."""
        volumes, begun = cargo * bin_type.takes * bin_type.boxes.volume * self._bound, self._begun(bin_type, cargo)
        room = bin_type.volume - float(bin_type.fixed_counts @ bin_type.boxes.volume)
        chosen, taken = ~self._bound, 0.0
        order = np.lexsort([-volumes * rng.uniform(0.5, 1, len(cargo)), ~begun, bin_type.fixed_counts == 0])
        for box_type in order[volumes[order] > 0].tolist():
            fits = taken + volumes[box_type] <= _LIKELY_FIT * room or (not taken and not len(bin_type.fixed))
            if fits or (not begun[box_type] and taken < _SPARE * room):
                chosen[box_type] = True
                taken += volumes[box_type] if fits else min(volumes[box_type], room / 2)
        return cargo * chosen

    def trim(self, packing: Packing, cargo: IntArray, offered: IntArray) -> None:
        """Take off the offer what would be broken off a second time, unless it fills a container by itself."""
        broken = self._begun(packing.bin_type, cargo) & (packing.counts > 0) & (packing.counts < cargo)
        if broken.any() and not len(packing.bin_type.fixed) and (offered[self._bound] > 0).sum() == broken.sum():
            broken[np.argmax(packing.counts * broken)] = False
        offered[broken] = 0
