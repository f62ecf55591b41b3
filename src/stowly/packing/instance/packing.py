"""One container's load, as the searches pass it around."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stowly.core.arrays import IntArray
from stowly.packing.instance.bin_type import BinType
from stowly.packing.instance.grids import HIGH, Grids, box_counts, table


@dataclass(frozen=True, eq=False)
class Packing:
    """`grids` stand in an order in which they can be placed again. The plan slides them all by `shift`."""

    bin_type: BinType
    grids: Grids
    shift: tuple[int, int, int] = (0, 0, 0)
    source: str = "search"

    @cached_property
    def counts(self) -> IntArray:
        """Boxes of each box type, less those whose place was already settled."""
        return box_counts(self.grids, len(self.bin_type.fixed_counts)) - self.bin_type.fixed_counts

    @cached_property
    def volume(self) -> float:
        return float((self.counts + self.bin_type.fixed_counts) @ self.bin_type.boxes.volume)

    @cached_property
    def reach(self) -> list[int]:
        """How far the load extends along each axis, before it is slid. Where it spreads, the height is its stacks'."""
        highs = table(self.grids)[:, HIGH].copy()
        if self.bin_type.spreads:
            highs[highs[:, 2] == self.bin_type.least_edges[self.grids["box_type"], 2], 2] = 0
        return np.max(highs, axis=0, initial=0).tolist()
