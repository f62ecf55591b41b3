"""One container's load, as the searches pass it around."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stowly.core.arrays import IntArray
from stowly.packing.grids import HIGH, kind_counts, table
from stowly.packing.hold import Hold
from stowly.packing.kernels.records import Records


@dataclass(frozen=True, eq=False)
class Stowage:
    """`grids` stand in an order in which they can be placed again. The plan slides them all by `shift`."""

    hold: Hold
    grids: Records
    shift: tuple[int, int, int] = (0, 0, 0)
    source: str = "search"

    @cached_property
    def counts(self) -> IntArray:
        """Boxes of each kind, less those whose place was already settled."""
        return kind_counts(self.grids, len(self.hold.fixed_counts)) - self.hold.fixed_counts

    @cached_property
    def volume(self) -> float:
        return float((self.counts + self.hold.fixed_counts) @ self.hold.freight.volume)

    @cached_property
    def reach(self) -> list[int]:
        """How far the load extends along each axis, before it is slid. Where it spreads, the height is its stacks'."""
        highs = table(self.grids)[:, HIGH].copy()
        if self.hold.spreads:
            highs[highs[:, 2] == self.hold.least_edges[self.grids["kind"], 2], 2] = 0
        return np.max(highs, axis=0, initial=0).tolist()
