"""One container's load, as the searches pass it around."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from stowly.cargo import Container
from stowly.core.arrays import IntArray
from stowly.packing.instance.bin_type import BinType
from stowly.packing.instance.grids import BOX_TYPE, EDGES, HIGH, LOW, Grids, box_counts, split, table

Place = tuple[object, ...]
"""A box, and where it stands in which type of container."""


@dataclass(frozen=True, eq=False)
class Packing:
    """`grids` stand in an order in which they can be placed again. The plan slides them all by `shift`."""

    bin_type: BinType
    grids: Grids
    shift: tuple[int, int, int] = (0, 0, 0)
    source: str = "search"
    sequence: Grids | None = None
    """Single boxes in the loading order of the saved plan that this was read from."""
    neatness: float = 0.0
    """From 0 to 1, how well its layers interlock. Only the stage that lays them says."""

    @property
    def loose_grids(self) -> Grids:
        """Boxes whose place was already settled come first, each as a grid of its own. These are the rest."""
        return self.grids[int(self.bin_type.fixed_counts.sum()) :]

    @cached_property
    def counts(self) -> IntArray:
        """Boxes of each box type, less those whose place was already settled."""
        return box_counts(self.grids, len(self.bin_type.fixed_counts)) - self.bin_type.fixed_counts

    @cached_property
    def volume(self) -> float:
        return float((self.counts + self.bin_type.fixed_counts) @ self.bin_type.boxes.volume)

    @cached_property
    def weight(self) -> float:
        return float((self.counts + self.bin_type.fixed_counts) @ self.bin_type.boxes.weight)

    @cached_property
    def container(self) -> Container:
        """As it is used: cut down to the load, if it shrinks."""
        bin_type, container = self.bin_type, self.bin_type.container
        if not (container.shrink and len(self.grids)):
            return container
        margins = bin_type.margins[self.grids["box_type"], None] * [1, 1, 0]
        room = np.where(bin_type.shrinks, (table(self.grids)[:, HIGH] + margins).max(0), bin_type.extent).tolist()
        factor, padding = bin_type.boxes.scale.factor, container.padding or 0
        return container.resized(*(Decimal(edge) / factor + 2 * padding for edge in room))

    @cached_property
    def fullness(self) -> float:
        """By volume or by weight, whichever is more."""
        bin_type = self.bin_type
        weight = float(self.counts @ bin_type.boxes.weight)
        return max(self.volume / bin_type.volume, weight / max(bin_type.payload, 1e-300))

    @cached_property
    def places(self) -> Counter[Place]:
        rows = table(split(self.grids, 0, 1, 2))
        cells = np.column_stack([rows[:, BOX_TYPE], rows[:, LOW] + self.shift, rows[:, EDGES]])
        return Counter((self.bin_type.container.name, *box) for box in cells.tolist())

    @cached_property
    def reach(self) -> list[int]:
        """How far the load extends along each axis, before it is slid. Where it spreads, the height is its stacks'."""
        highs = table(self.grids)[:, HIGH].copy()
        if self.bin_type.spreads:
            highs[highs[:, 2] == self.bin_type.least_edges[self.grids["box_type"], 2], 2] = 0
        return np.max(highs, axis=0, initial=0).tolist()
