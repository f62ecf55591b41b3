"""Turning wanted positions into a feasible load, by the projection kernel."""

from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine import Keypoints, Knapsack, Layout, Outcome, Worker
from stowly.packing.instance import Packing
from stowly.packing.instance.grids import COUNTS, HIGH, Grids, table

_MOST_TRIES = 32
_WORK_PER_UNIT = 10_000  # At most about the time that sampling it took.
_URGENT_SHARE = 0.3
_LEAD_GROWTH = 1.5
# In edges, or squared edges, of a cube of the units' volume.
_SHAKE, _SINK, _FIRST_LEAD, _AVERSION = 0.04, 1.0, 0.02, 0.3


@dataclass(frozen=True)
class Candidate(Outcome):
    """A projected sample. `corners` has each unit's place, or -1."""

    corners: IntArray

    @property
    def standing(self) -> tuple[float, float, int]:
        return -float(f"{self.tally.value:.12g}"), round(self.tally.penalty, 9), int(self.grids["z1"].max(initial=0))

    def packing(self, knapsack: Knapsack) -> Packing:
        shift = (int(self.tally.shift_x), int(self.tally.shift_y), 0)
        return Packing(knapsack.bin_type, self.grids, shift, "diffusion")


def projected(
    start: Layout,
    worker: Worker,
    units: Grids,
    wanted: FloatArray,
    keypoints: Keypoints,
    leads: FloatArray | None = None,
    aversion: float = 0.0,
) -> Candidate:
    """The paper's Algorithm 1, once."""
    leads = np.zeros(len(units)) if leads is None else leads
    outcome, corners = worker.project(start, units, wanted, keypoints, leads, aversion)
    return Candidate(outcome.tally, outcome.built, corners)


def best_projection(
    knapsack: Knapsack,
    start: Layout,
    worker: Worker,
    units: Grids,
    wanted: FloatArray,
    keypoints: Keypoints,
    rng: np.random.Generator,
) -> Candidate:
    """The best of several projections of one sample, which cost far less than it did.

    Algorithm 1 leaves till last a unit that a rule or a gap keeps from its wanted place, and by then there is no room.
    So each further try is shaken a little, and gives a growing lead to the units that were left out or ended on top.
    """
    span = float(table(units)[:, HIGH].prod(1, float).sum()) ** (1 / 3)
    worth = knapsack.box_types["value"][units["box_type"]] * table(units)[:, COUNTS].prod(1)
    awaited = knapsack.awaited[units["box_type"]]
    leads, shaken, end = np.zeros(len(units)), wanted, worker.work + _WORK_PER_UNIT * len(units)
    aversion = _AVERSION * span**2
    tried: list[Candidate] = []
    while len(tried) < _MOST_TRIES and worker.work < end:
        tried.append(projected(start, worker, units, shaken, keypoints, leads, aversion))
        corners = tried[-1].corners
        trouble = corners[:, 0] < 0
        if not tried[-1].valid and awaited.any():  # A box still lacks the one that must go on it.
            trouble, aversion = awaited, _LEAD_GROWTH * aversion
        elif not trouble.any():
            tops = corners[:, 2] + units["z1"]
            trouble = tops == tops.max()
        urgent = trouble & (worth >= _URGENT_SHARE * worth[trouble].max())
        leads[urgent] = np.maximum(_LEAD_GROWTH * leads[urgent], _FIRST_LEAD * span**2)
        shaken = wanted + _SHAKE * span * rng.standard_normal(wanted.shape)
        shaken[:, 2] -= _SINK * span * rng.random() ** 2
    return min(tried, key=lambda candidate: candidate.standing)
