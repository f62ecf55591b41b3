"""What no plan can beat, so that a search can stop."""

import math
from functools import lru_cache

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.instance import BinType
from stowly.packing.instance.scale import SLACK

_MOST_SUM_BITS = 2**17
_MOST_TYPES_PAIRED = 64


@lru_cache(maxsize=1024)
def _sums(edges: tuple[tuple[tuple[int, ...], int], ...], extent: int) -> int:
    """Bit n is set if some boxes in a row, each with one of its edges, are n long."""
    sums, mask = 1, (2 << extent) - 1
    for options, count in edges:
        for _ in range(min(count, extent // options[0])):
            grown = sums
            for edge in options:
                grown |= sums << edge
            if grown & mask == sums:
                break
            sums = grown & mask
    return sums


class Lengths:
    """The lengths that a row of this cargo can have along one axis. A pushed-together load ends at one of them."""

    def __init__(self, bin_type: BinType, cargo: IntArray, axis: int) -> None:
        counts, options = cargo.tolist(), dict[int, set[int]]()
        for box_type, edge in zip(
            bin_type.shapes["box_type"].tolist(), bin_type.shapes[("dx", "dy", "dz")[axis]].tolist(), strict=True
        ):
            if counts[box_type]:
                options.setdefault(box_type, set()).add(edge)
        self.step = math.gcd(*(edge for edges in options.values() for edge in edges)) or 1
        self.bits = None
        # Zones and fixed boxes can hold a load off the walls by any amount, and staggered cylinders end anywhere.
        if len(bin_type.fixed) or cargo[bin_type.boxes.diameter > 0].sum() > 1:
            self.step = 1
        elif bin_type.extent[axis] // self.step * max(1, len(options) // 256) <= _MOST_SUM_BITS:
            edges = tuple(
                (tuple(sorted(e // self.step for e in each)), counts[box_type]) for box_type, each in options.items()
            )
            self.bits = _sums(edges, bin_type.extent[axis] // self.step)

    def at_most(self, length: int) -> int:
        steps = max(0, length // self.step)
        return self.step * (steps if self.bits is None else (self.bits & ((2 << steps) - 1)).bit_length() - 1)

    def all(self) -> IntArray | None:
        """None if they are too many to list."""
        return None if self.bits is None else self.step * np.flatnonzero(np.array(list(f"{self.bits:b}"[::-1])) == "1")

    def at_least(self, length: float) -> float:
        steps = math.ceil(length / SLACK / self.step)
        if self.bits is None:
            return steps * self.step
        above = self.bits >> steps
        return (steps + (above & -above).bit_length() - 1) * self.step if above else math.inf


def most_volume(bin_type: BinType, cargo: IntArray) -> float:
    """No load of this cargo in one such bin has more volume."""
    boxes = bin_type.boxes
    counts = np.minimum(cargo * bin_type.takes, bin_type.most_by_limits)
    room = math.prod(float(Lengths(bin_type, counts, axis).at_most(bin_type.extent[axis])) for axis in range(3))
    present = np.flatnonzero(counts)
    if len(present) == 1:
        box_type = int(present[0])
        most = min(
            counts[box_type], room * SLACK // boxes.volume[box_type], _most_in_layers(bin_type, box_type, counts)
        )
        return float(most * boxes.volume[box_type])
    order = present[np.argsort(boxes.weight[present] / boxes.volume[present])]
    weights, volumes = (np.cumsum([0, *(counts * each)[order]]) for each in (boxes.weight, boxes.volume))
    return float(
        min(room, volumes[-1] if weights[-1] <= bin_type.payload else np.interp(bin_type.payload, weights, volumes))
    )


def _most_in_layers(bin_type: BinType, box_type: int, cargo: IntArray) -> float:
    """Boxes that all stand equally high can sink into layers, and each of those holds only whole bases."""
    heights = np.unique(bin_type.shapes["dz"][bin_type.shapes["box_type"] == box_type])
    if len(heights) > 1 or len(bin_type.fixed):
        return math.inf
    floor = math.prod(float(Lengths(bin_type, cargo, axis).at_most(bin_type.extent[axis])) for axis in (0, 1))
    stacks = bin_type.stackable[box_type] or bin_type.boxes.problem.min_support == 0
    layers = bin_type.extent[2] // heights[0] if stacks else 1
    in_a_layer = floor * SLACK // (bin_type.boxes.volume[box_type] / heights[0])
    return math.inf if bin_type.lying.any() else float(layers * in_a_layer)


def fewest_bins(bin_type: BinType, cargo: IntArray) -> float:
    """At least this many such bins are needed for all the cargo."""
    boxes, present = bin_type.boxes, cargo > 0
    if not bin_type.takes[present].all():
        return math.inf
    # Cylinders can pass each other where their bounds cannot.
    least, counts = bin_type.least_edges[present] * (boxes.diameter[present, None] == 0), cargo[present]
    need = max(
        cargo @ boxes.volume / bin_type.volume,
        cargo @ boxes.weight / bin_type.payload if bin_type.payload else 0,
        (counts / bin_type.most_by_limits[present]).max(initial=0),
        counts[(2 * least > bin_type.extent).all(1)].sum(),
    )
    if need <= 1 and 1 < len(least) <= _MOST_TYPES_PAIRED:
        clash = (least[:, None] + least <= bin_type.extent).sum(2) == 0
        need = 2 if clash.sum() > clash.trace() else need
    return math.ceil(need / SLACK)


def could_hold(bin_type: BinType, cargo: IntArray) -> bool:
    return float(cargo @ bin_type.boxes.volume) <= bin_type.volume * SLACK and fewest_bins(bin_type, cargo) <= 1


def least_reach(bin_type: BinType, cargo: IntArray, axis: int, envelope: list[int]) -> float:
    """No arrangement of these boxes within the envelope's other two sides is shorter along the axis."""
    cargo = cargo + bin_type.fixed_counts
    present = cargo > 0
    least, volumes = bin_type.least_edges[present], (cargo * bin_type.boxes.volume)[present]
    sides = [float(Lengths(bin_type, cargo, other).at_most(envelope[other])) for other in range(3)]
    if bin_type.spreads:  # What rises above the stacks takes no room from them.
        if axis == 2:
            return Lengths(bin_type, cargo, 2).at_least(_lowest_stacks(least[:, 2], volumes, sides[0] * sides[1]))
        sides[2] = max(sides[2], 1.0)
        volumes = volumes * np.minimum(1, sides[2] / least[:, 2])
    settled = bin_type.fixed[bin_type.fixed["box_type"] >= 0][("x1", "y1", "z1")[axis]].max(initial=0)
    by_volume = volumes.sum() / max(1.0, math.prod(sides[:axis] + sides[axis + 1 :]))
    return Lengths(bin_type, cargo, axis).at_least(max(by_volume, least[:, axis].max(initial=0), settled))


def _lowest_stacks(heights: IntArray, volumes: FloatArray, floor: float) -> float:
    """The least h at which the cargo's volume below h fits over the floor; 0 if one layer might do."""
    order = np.argsort(heights)
    whole = np.cumsum(volumes[order])
    footprints = (volumes / heights)[order]
    free = floor - (footprints.sum() - np.cumsum(footprints))  # Not taken by the taller box types.
    if footprints.sum() <= floor * SLACK or not (free > 0).any():
        return 0.0
    return float((whole[free > 0] / free[free > 0]).min())
