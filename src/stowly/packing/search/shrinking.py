"""The smallest carton that holds a load, for a container whose sizes are only the largest allowed."""

from dataclasses import replace

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine import SETUP_SECONDS, Knapsack
from stowly.packing.instance import Packing
from stowly.packing.instance.constraints import Op
from stowly.packing.instance.grids import HIGH, LOW, table
from stowly.packing.instance.scale import SLACK
from stowly.packing.search import bounds
from stowly.packing.search.arrangement import Arrangement
from stowly.packing.search.clock import Clock
from stowly.packing.search.single import fill_by_search

_MOST_LENGTHS = 150
_FIRST_EFFORT, _LAST_EFFORT = 2e-5, 1e-3  # Seconds for each box of the load, in one envelope.
_ENVELOPES_IN_A_ROUND = 400


class Shrinking:
    """Tries envelopes that are smaller than the best so far, with more effort whenever a round gains nothing."""

    def __init__(self, arrangement: Arrangement, seed: int) -> None:
        self.best, self.bin_type, self.cargo = arrangement, arrangement.bin_type, arrangement.cargo
        self.rng, self.exhaustive = np.random.default_rng(seed), True
        self.lengths = [self._lengths(axis) for axis in range(3)]
        shapes = self.bin_type.shapes[self.cargo[self.bin_type.shapes["box_type"]] > 0]
        self._edges = np.column_stack([shapes[edge] for edge in ("dx", "dy", "dz")])
        self._first_shapes = np.unique(shapes["box_type"], return_index=True)[1]

    def _lengths(self, axis: int) -> IntArray:
        """Those that a row of the cargo can have, unless something holds boxes apart."""
        extent, hard = self.bin_type.extent[axis], [each for each in self.bin_type.constraints if each.hard]
        settled = table(self.bin_type.fixed)[self.bin_type.fixed["box_type"] >= 0, HIGH][:, axis].max(initial=0)
        least = max(settled, self.bin_type.least_edges[self.cargo > 0, axis].max())
        if not self.bin_type.shrinks[axis]:
            return np.array([extent])
        spaced = any(each.op == Op.WITHIN or (each.op == Op.FORBID and each.fields["amount"]) for each in hard)
        lengths = None if spaced else bounds.Lengths(self.bin_type, self.cargo + self.bin_type.fixed_counts, axis).all()
        if lengths is None:
            self.exhaustive, lengths = False, np.geomspace(least, extent, _MOST_LENGTHS).astype(np.int64)
        lengths = np.unique(lengths[lengths >= least])
        self.exhaustive &= len(lengths) <= _MOST_LENGTHS
        return (
            lengths[np.unique(np.geomspace(1, len(lengths), _MOST_LENGTHS).round().astype(int) - 1)]
            if len(lengths) > _MOST_LENGTHS
            else lengths
        )

    def run(self, clock: Clock) -> bool:
        """True if no carton can be smaller."""
        boxes, effort = int(self.cargo.sum()), _FIRST_EFFORT
        needed = float(self.cargo @ self.bin_type.boxes.volume)
        while clock.left and effort <= _LAST_EFFORT * boxes:
            reach = np.where(self.bin_type.shrinks, self.best.packing.reach, self.bin_type.extent).astype(float)
            if not len(closest := self._envelopes(reach.prod(), reach)):
                return self.exhaustive
            # Most tries go to the envelopes just below the best, and some to a leap.
            leaps = self._envelopes(needed + self.rng.random() * (reach.prod() - needed), reach)
            tries = [*self.rng.permutation(leaps)[:8], *self.rng.permutation(closest)[:_ENVELOPES_IN_A_ROUND]]
            if not any(self._fits(envelope, clock.within(effort * boxes)) for envelope in tries if clock.left):
                effort *= 3
        return False

    def _envelopes(self, volume: float, reach: FloatArray) -> IntArray:
        """The tallest on each base that has less than this volume or, with as much, less board than `reach`."""
        x, y = (each.ravel() for each in np.meshgrid(*self.lengths[:2]))
        heights, base = self.lengths[2], x * y.astype(float)
        level = np.searchsorted(heights, volume * SLACK / base, "right") - 1
        board = base + heights[level] * (x + y.astype(float))
        level -= (base * heights[level] * SLACK >= volume) & (board * SLACK >= reach @ np.roll(reach, 1))
        found = np.column_stack([x, y, heights[level.clip(0)]])
        found = found[(level >= 0) & (base * found[:, 2] * SLACK >= self.cargo @ self.bin_type.boxes.volume)]
        takes = (self._edges <= found[:, None]).all(2)
        return found[np.logical_or.reduceat(takes, self._first_shapes, axis=1).all(1)]

    def _fits(self, envelope: IntArray, clock: Clock) -> bool:
        knapsack = Knapsack(
            self.bin_type, self.cargo, int(self.rng.integers(2**24)), soft=any(self.best.rule_costs[:2])
        )
        knapsack.confine(envelope.tolist())
        if (
            not self.exhaustive
        ):  # The envelope is rough, and working in from both ends would leave its slack in the middle.
            knapsack.style.flips = 0
        clock.charge(SETUP_SECONDS)
        fill_by_search(knapsack, clock, 1)
        return knapsack.complete and self.best.consider(_pushed_to_the_corner(knapsack.packing()))


def _pushed_to_the_corner(packing: Packing) -> Packing:
    bin_type, grids = packing.bin_type, packing.grids.copy()
    rows, margins = table(grids), bin_type.margins[grids["box_type"], None] * [1, 1, 0]
    slack = (rows[:, LOW] - margins).min(0).clip(0) * (bin_type.shrinks & (not len(bin_type.fixed))) * [1, 1, 0]
    rows[:, LOW] -= slack
    rows[:, HIGH] -= slack
    return replace(packing, grids=grids)
