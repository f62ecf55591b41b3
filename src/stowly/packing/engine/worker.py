"""One thread's arrays, and the kernels that it can run in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine.kernels import records as kernel
from stowly.packing.engine.kernels.beam import expand
from stowly.packing.engine.kernels.faces import MOST_FACES
from stowly.packing.engine.kernels.projection import Keypoints, project
from stowly.packing.engine.kernels.records import BlockList, Layout, Move, Scratch, Setup, Snapshot, Style, Tally
from stowly.packing.engine.kernels.recreate import recreate
from stowly.packing.engine.kernels.sequence import Merit, place_in_turn
from stowly.packing.engine.kernels.spots import MOST_SPOTS
from stowly.packing.instance.grids import Grid, Grids
from stowly.packing.instance.records import Records, blank_records, new_record

WORK_PER_SECOND = 30e6
"""About how many of the kernels' units of work one core does in a second."""
INVALID = 1e9
"""The penalty of a snapshot that holds no valid load yet."""
NEVER = 2**61

_GRACE_SECONDS = 0.003
_MOST_SPACES = 8192
_MOST_POINTS_PROJECTED, _MOST_POINTS_IN_TURN = 4096, 2**15


@dataclass(frozen=True)
class Outcome:
    """What one construction built, whether or not the terms about the whole load accept it."""

    tally: Tally
    built: Grids

    @property
    def valid(self) -> bool:
        return self.tally.penalty < INVALID

    @property
    def grids(self) -> Grids:
        """Empty if the load is not valid."""
        return self.built[: self.tally.grids]


def new_layout(setup: Setup, capacity: int) -> Layout:
    """With room for `capacity` grids."""
    spaces = min(_MOST_SPACES, 64 + 24 * capacity)
    return Layout(
        tally=new_record(Tally),
        spaces=blank_records(kernel.Space, spaces),
        solids=blank_records(Move, capacity),
        grids=blank_records(Grid, capacity),
        columns=blank_records(kernel.Column, capacity),
        contacts=blank_records(kernel.Contact, setup.job.loads * (1024 + 8 * capacity)),
        pending=np.zeros(capacity // 64 + 1, np.uint64),
        levels=np.empty(kernel.LEVEL_BUCKETS, np.int32),
        left=np.empty(len(setup.box_types), np.int64),
        alive=np.empty(0, np.uint64),
        indices=np.empty(max(2 * spaces + 1, capacity), np.int64),
    )


def new_snapshot(capacity: int) -> Snapshot:
    return Snapshot(new_record(Tally), blank_records(Grid, capacity))


class Worker:
    """Builds on `start`, which it never changes. `expand` and `recreate` leave their best load in `best`."""

    _block_list: BlockList

    def __init__(self, setup: Setup, start: Layout, style: Style) -> None:
        capacity = len(start.grids)
        self._setup, self._start = setup, start
        self._node, self._child = new_layout(setup, capacity), new_layout(setup, capacity)
        spots, retries = np.zeros((MOST_SPOTS, 2), np.int64), np.zeros((len(setup.box_types), 2), np.int64)
        self._scratch = Scratch(style, np.empty((6, MOST_FACES, 5)), spots, retries, blank_records(Move, 3))
        self.best, self._current = new_snapshot(capacity), new_snapshot(capacity)
        self.start_from(start.grids[:0])

    @property
    def work(self) -> int:
        return int(self._node.tally.work + self._child.tally.work)

    @property
    def last_built(self) -> Tally:
        return self._child.tally

    def prepare(self, block_list: BlockList, moves: int) -> None:
        """Make room to build from these blocks, and to rank so many moves."""
        self._block_list, words = block_list, block_list.fits.shape[1]
        if len(self._node.alive) != words:
            self._node = self._node._replace(alive=np.empty(words, np.uint64))
            self._child = self._child._replace(alive=np.empty(words, np.uint64))
        if len(self._scratch.moves) < moves + 2:
            self._scratch = self._scratch._replace(moves=blank_records(Move, moves + 2))

    def restyle(self, style: Style) -> None:
        """Take up a style, but keep this thread's own random numbers."""
        random = self._scratch.style.random
        self._scratch = self._scratch._replace(style=style.copy())
        self._scratch.style.random = random

    def allow(self, seconds: float) -> None:
        """Cut short any rollout that is still going after about this long."""
        done = max(self._node.tally.work, self._child.tally.work)
        self._scratch.style.deadline = int(min(NEVER, done + (seconds + _GRACE_SECONDS) * WORK_PER_SECOND))

    def start_from(self, grids: Grids) -> None:
        """Let `recreate` begin with as much of these grids as is feasible."""
        grids = grids[: len(self._current.grids)]
        self._current.grids[: len(grids)] = grids
        self._current.tally.grids, self._current.tally.value = len(grids), -1.0

    def expand(
        self, moves: Records[Move], paths: IntArray, tasks: IntArray, children: Records[Move], worths: FloatArray
    ) -> None:
        """For each task (path, first, last), value those ranks of the moves after `moves[paths[path]]` by a rollout.

        The moves go in that path's row of `children` and their worths in `worths`, where missing ones stay as they
        were. A finite worth is taken as known.
        """
        layouts = self._start, self._node, self._child
        expand(self._setup, self._block_list, *layouts, self._scratch, self.best, moves, paths, tasks, children, worths)

    def recreate(self, flips: int, temperature: float, penalty: float, work: int) -> int:
        """Ruin and recreate for `work` units, or until all is in with at most this penalty. Returns the work done."""
        before = self.work
        recreate(
            self._setup, self._block_list, self._start, self._child, self._scratch, self._current, self.best,
            flips, temperature, penalty, work,
        )  # fmt: skip
        return self.work - before

    def project(
        self, start: Layout, units: Grids, wanted: FloatArray, keypoints: Keypoints, leads: FloatArray, aversion: float
    ) -> tuple[Outcome, IntArray]:
        """Add `units` (grids at the origin) to `start`, as near to their `wanted` low corners (n, 3) as is feasible.

        `leads` (n,) come off the squared distances, so that a unit which would find no room later can go sooner; each
        unit of soft penalty adds `aversion` to them. Also returns each unit's corner, or -1 if it found no place.
        """
        result, corners = self._no_result(), np.empty((len(units), 3), np.int64)
        project(
            self._setup, start, self._child, self._scratch, result, units, wanted, leads, aversion, int(keypoints),
            self._points[:_MOST_POINTS_PROJECTED], corners,
        )  # fmt: skip
        return self._outcome(result), corners

    def place_in_turn(
        self, shapes: Grids, queue: IntArray, keypoints: Keypoints, merit: Merit, window: int
    ) -> tuple[Outcome, float, float]:
        """Place the boxes of `queue` one after another. Also returns the load's worth and its top.

        A row of `queue` is a box's range in `shapes` (single boxes at the origin) and the shape to try first; the rows
        are used up. The next `window` boxes compete for a place, and the earlier wins a tie. If none finds one, they
        are left out.
        """
        result, scores = self._no_result(), np.empty(2)
        place_in_turn(
            self._setup, self._start, self._child, self._scratch, result, shapes, queue, int(keypoints), int(merit),
            window, self._points, scores,
        )  # fmt: skip
        return self._outcome(result), float(scores[0]), float(scores[1])

    @cached_property
    def _points(self) -> IntArray:
        return np.empty((_MOST_POINTS_IN_TURN, 4), np.int64)

    def _no_result(self) -> Snapshot:
        return Snapshot(new_record(Tally, penalty=INVALID), self.best.grids)

    def _outcome(self, result: Snapshot) -> Outcome:
        return Outcome(result.tally, self._child.grids[: self._child.tally.grids].copy())
