"""What no plan can beat, so that a search can stop."""

import math
from functools import lru_cache

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.freight import Freight
from stowly.packing.hold import Hold
from stowly.packing.kernels.records import SLACK
from stowly.packing.stowage import Stowage

_MOST_SUM_BITS = 2**17
_MOST_KINDS_PAIRED = 64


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

    def __init__(self, hold: Hold, cargo: IntArray, axis: int) -> None:
        counts, options = cargo.tolist(), dict[int, set[int]]()
        for kind, edge in zip(
            hold.shapes["kind"].tolist(), hold.shapes[("dx", "dy", "dz")[axis]].tolist(), strict=True
        ):
            if counts[kind]:
                options.setdefault(kind, set()).add(edge)
        self.step = math.gcd(*(edge for edges in options.values() for edge in edges)) or 1
        self.bits = None
        # Zones and fixed boxes can hold a load off the walls by any amount.
        if len(hold.fixed):
            self.step = 1
        elif hold.extent[axis] // self.step * max(1, len(options) // 256) <= _MOST_SUM_BITS:
            edges = tuple((tuple(sorted(e // self.step for e in each)), counts[kind]) for kind, each in options.items())
            self.bits = _sums(edges, hold.extent[axis] // self.step)

    def at_most(self, length: int) -> int:
        steps = max(0, length // self.step)
        return self.step * (steps if self.bits is None else (self.bits & ((2 << steps) - 1)).bit_length() - 1)

    def at_least(self, length: float) -> float:
        steps = math.ceil(length / SLACK / self.step)
        if self.bits is None:
            return steps * self.step
        above = self.bits >> steps
        return (steps + (above & -above).bit_length() - 1) * self.step if above else math.inf


def most_volume(hold: Hold, cargo: IntArray) -> float:
    """No load of this cargo in one such hold has more volume."""
    freight = hold.freight
    counts = np.minimum(cargo * hold.takes, hold.most_by_limits)
    room = math.prod(float(Lengths(hold, counts, axis).at_most(hold.extent[axis])) for axis in range(3))
    present = np.flatnonzero(counts)
    if len(present) == 1:
        return float(min(counts[present[0]], room * SLACK // freight.volume[present[0]]) * freight.volume[present[0]])
    order = present[np.argsort(freight.weight[present] / freight.volume[present])]
    weights, volumes = (np.cumsum([0, *(counts * each)[order]]) for each in (freight.weight, freight.volume))
    return float(min(room, volumes[-1] if weights[-1] <= hold.payload else np.interp(hold.payload, weights, volumes)))


def fewest_holds(hold: Hold, cargo: IntArray) -> float:
    """At least this many such holds are needed for all the cargo."""
    freight, present = hold.freight, cargo > 0
    if not hold.takes[present].all():
        return math.inf
    least, counts = hold.least_edges[present], cargo[present]
    need = max(
        cargo @ freight.volume / hold.volume,
        cargo @ freight.weight / hold.payload if hold.payload else 0,
        (counts / hold.most_by_limits[present]).max(initial=0),
        counts[(2 * least > hold.extent).all(1)].sum(),
    )
    if need <= 1 and 1 < len(least) <= _MOST_KINDS_PAIRED:
        clash = (least[:, None] + least <= hold.extent).sum(2) == 0
        need = 2 if clash.sum() > clash.trace() else need
    return math.ceil(need / SLACK)


def could_hold(hold: Hold, cargo: IntArray) -> bool:
    return float(cargo @ hold.freight.volume) <= hold.volume * SLACK and fewest_holds(hold, cargo) <= 1


def least_reach(hold: Hold, cargo: IntArray, axis: int, envelope: list[int]) -> float:
    """No arrangement of these boxes within the envelope's other two sides is shorter along the axis."""
    cargo = cargo + hold.fixed_counts
    present = cargo > 0
    least, volumes = hold.least_edges[present], (cargo * hold.freight.volume)[present]
    sides = [float(Lengths(hold, cargo, other).at_most(envelope[other])) for other in range(3)]
    if hold.spreads:  # What rises above the stacks takes no room from them.
        if axis == 2:
            return Lengths(hold, cargo, 2).at_least(_lowest_stacks(least[:, 2], volumes, sides[0] * sides[1]))
        sides[2] = max(sides[2], 1.0)
        volumes = volumes * np.minimum(1, sides[2] / least[:, 2])
    settled = hold.fixed[hold.fixed["kind"] >= 0][("x1", "y1", "z1")[axis]].max(initial=0)
    by_volume = volumes.sum() / max(1.0, math.prod(sides[:axis] + sides[axis + 1 :]))
    return Lengths(hold, cargo, axis).at_least(max(by_volume, least[:, axis].max(initial=0), settled))


def _lowest_stacks(heights: IntArray, volumes: FloatArray, floor: float) -> float:
    """The least h at which the cargo's volume below h fits over the floor; 0 if one layer might do."""
    order = np.argsort(heights)
    whole = np.cumsum(volumes[order])
    footprints = (volumes / heights)[order]
    free = floor - (footprints.sum() - np.cumsum(footprints))  # Not taken by the taller kinds.
    if footprints.sum() <= floor * SLACK or not (free > 0).any():
        return 0.0
    return float((whole[free > 0] / free[free > 0]).min())


def loadable(freight: Freight) -> IntArray:
    """The loose cargo that some hold can take."""
    return (
        freight.loose * np.any([hold.takes for hold in freight.holds], axis=0) if freight.holds else 0 * freight.loose
    )


def nothing_is_cheaper(freight: Freight, stowages: list[Stowage]) -> bool:
    """Whether no other choice of containers can place more of the cargo, or place it for less."""
    cargo, holds = loadable(freight), freight.holds
    placed = sum((stowage.counts for stowage in stowages), 0 * cargo)
    if (placed < cargo).any():
        if freight.levels.any() or len(stowages) < sum(hold.stock for hold in holds):
            return False
        return all(s.counts @ freight.volume * SLACK >= most_volume(s.hold, cargo) for s in stowages)
    chosen = [stowage.hold for stowage in stowages if stowage.hold.ordinal is None]
    if not chosen:
        return True
    if len(chosen) < len(stowages):
        return False
    if len(chosen) == 1:
        rivals = holds[: holds.index(chosen[0])]
        two_cost_more = 2 * holds[0].cost >= chosen[0].cost
        return two_cost_more and not any(could_hold(hold, cargo) for hold in rivals)
    if len(holds) > 1:
        return False
    return len(chosen) <= fewest_holds(holds[0], cargo) or (len(chosen) - 1) * most_volume(
        holds[0], cargo
    ) * SLACK < float(cargo @ freight.volume)
