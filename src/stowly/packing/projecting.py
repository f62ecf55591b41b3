"""Turning wanted positions into a feasible load, by the projection kernel."""

from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.filling import INVALID, Filling, Worker
from stowly.packing.grids import COUNTS, HIGH, table
from stowly.packing.kernels.projection import project
from stowly.packing.kernels.records import TALLY, Layout, Record, Records, Solution, new_record
from stowly.packing.stowage import Stowage

MOST_POINTS = 4096

_MOST_TRIES = 32
_WORK_PER_UNIT = 10_000  # At most about the time that sampling it took.
_URGENT_SHARE = 0.3
_LEAD_GROWTH = 1.5
# In edges, or squared edges, of a cube of the units' volume.
_SHAKE, _SINK, _FIRST_LEAD, _AVERSION = 0.04, 1.0, 0.02, 0.3


@dataclass(frozen=True)
class Candidate:
    """A projected sample. `corners` has each unit's place, or -1; an invalid load has no `grids`."""

    tally: Record
    grids: Records
    corners: IntArray
    built: Records

    @property
    def standing(self) -> tuple[float, float, int]:
        return -float(f"{self.tally.value:.12g}"), round(self.tally.penalty, 9), int(self.grids["z1"].max(initial=0))

    def stowage(self, filling: Filling) -> Stowage:
        return Stowage(filling.hold, self.grids, (int(self.tally.shift_x), int(self.tally.shift_y), 0), "diffusion")


def projected(
    filling: Filling,
    start: Layout,
    worker: Worker,
    units: Records,
    wanted: FloatArray,
    family: int,
    points: IntArray,
    leads: FloatArray | None = None,
    aversion: float = 0.0,
) -> Candidate:
    """The paper's Algorithm 1, once."""
    result = Solution(new_record(TALLY, penalty=INVALID), worker.best.grids)
    corners, layout = np.empty((len(units), 3), np.int64), worker.child
    leads = np.zeros(len(units)) if leads is None else leads
    project(filling.setup, start, layout, worker.bench, result, units, wanted, leads, aversion, family, points, corners)
    built = layout.grids[: layout.tally.grids].copy()
    return Candidate(result.tally, built[: result.tally.grids], corners, built)


def best_projection(
    filling: Filling,
    start: Layout,
    worker: Worker,
    units: Records,
    wanted: FloatArray,
    family: int,
    points: IntArray,
    rng: np.random.Generator,
) -> Candidate:
    """The best of several projections of one sample, which cost far less than it did.

    Algorithm 1 leaves till last a unit that a rule or a gap keeps from its wanted place, and by then there is no room.
    So each further try is shaken a little, and gives a growing lead to the units that were left out or ended on top.
    """
    setup = filling.setup
    span = float(table(units)[:, HIGH].prod(1, float).sum()) ** (1 / 3)
    worth = setup.kinds["value"][units["kind"]] * table(units)[:, COUNTS].prod(1)
    awaited = np.isfinite(setup.keys[setup.terms["late"] > 0][:, units["kind"], 1]).sum(0) > 0
    leads, shaken, end = np.zeros(len(units)), wanted, worker.work + _WORK_PER_UNIT * len(units)
    aversion = _AVERSION * span**2
    tried: list[Candidate] = []
    while len(tried) < _MOST_TRIES and worker.work < end:
        tried.append(projected(filling, start, worker, units, shaken, family, points, leads, aversion))
        corners = tried[-1].corners
        trouble = corners[:, 0] < 0
        if tried[-1].tally.penalty >= INVALID and awaited.any():  # A box still lacks the one that must go on it.
            trouble, aversion = awaited, _LEAD_GROWTH * aversion
        elif not trouble.any():
            tops = corners[:, 2] + units["z1"]
            trouble = tops == tops.max()
        urgent = trouble & (worth >= _URGENT_SHARE * worth[trouble].max())
        leads[urgent] = np.maximum(_LEAD_GROWTH * leads[urgent], _FIRST_LEAD * span**2)
        shaken = wanted + _SHAKE * span * rng.standard_normal(wanted.shape)
        shaken[:, 2] -= _SINK * span * rng.random() ** 2
    return min(tried, key=lambda candidate: candidate.standing)
