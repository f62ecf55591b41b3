"""One hold being filled from some cargo: the arrays that the kernels work in, and the best load so far."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.core.errors import InputError
from stowly.packing.catalogue import Recipe, build_catalogue, is_flush
from stowly.packing.clock import WORK_PER_SECOND
from stowly.packing.hold import Hold
from stowly.packing.kernels import records as kernel
from stowly.packing.kernels.faces import MOST_FACES
from stowly.packing.kernels.greedy import Bench
from stowly.packing.kernels.layouts import begin
from stowly.packing.kernels.outcome import beats
from stowly.packing.kernels.records import SLACK, Catalogue, Layout, Record, Records, Solution, new_record
from stowly.packing.kernels.spots import MOST_SPOTS
from stowly.packing.lowering import Row
from stowly.packing.stowage import Stowage

INVALID = 1e9
"""The penalty of a solution that holds no valid load yet."""
SETUP_SECONDS = 3e-4
"""Nominal: what it takes to start or confine a filling."""
NO_DEADLINE = 2**62
_GRACE_SECONDS = 0.003
_MOST_SPACES = 8192
_PENALTY_PER_BOX = 8  # No soft penalty below this is worth the smallest box.

# Tuned on the first instances of the BR sets.
_PLAIN_STYLE = new_record(
    kernel.STYLE, phased=1, favourite=-1, allowance=np.inf, deadline=NO_DEADLINE, rank_x=1, rank_y=1, rank_z=2,
    contact=2.5, waste=1.5, level=0.1, overhang=3, snap=0.25, eagerness=2, aversion=3,
)  # fmt: skip


@dataclass(eq=False)
class Worker:
    """What one thread writes to."""

    node: Layout
    child: Layout
    bench: Bench
    best: Solution
    current: Solution

    @property
    def work(self) -> int:
        return int(self.node.tally.work + self.child.tally.work)

    def restyle(self, style: Record) -> None:
        """Take up a style, but keep this thread's own random numbers."""
        random = self.bench.style.random
        self.bench = self.bench._replace(style=style.copy())
        self.bench.style.random = random

    def allow(self, seconds: float) -> None:
        """Cut short any rollout that is still going after about this long."""
        self.bench.style.deadline = min(
            NO_DEADLINE, max(self.node.tally.work, self.child.tally.work) + (seconds + _GRACE_SECONDS) * WORK_PER_SECOND
        )


class Filling:
    def __init__(
        self,
        hold: Hold,
        cargo: IntArray,
        seed: int = 0,
        *,
        soft: bool = False,
        values: FloatArray | None = None,
        extra: Row | None = None,
    ) -> None:
        """`cargo` counts the loose boxes of each kind on offer, and `values` says what one of each is worth."""
        self.hold, self.seed = hold, seed
        self.cargo = cargo * hold.takes
        self.left = self.cargo + hold.fixed_counts
        self.setup = hold.setup(soft, values, extra)
        job, present = self.setup.job, self.left > 0
        job.least_x, job.least_y, job.least_z = hold.least_edges[present].min(0, initial=max(hold.extent)).tolist()
        self.value = float(self.left @ self.setup.kinds["value"])
        job.exchange = self.setup.kinds["value"][present].min(initial=self.value) / _PENALTY_PER_BOX
        smallest = hold.freight.volume[present].min(initial=hold.volume)
        self.capacity = int(min(self.left.sum(), hold.volume * SLACK / smallest)) + len(hold.fixed) + 2
        self.style = _PLAIN_STYLE.copy()
        if is_flush(self.setup):  # With no overhang, wide and level tops matter more than anything.
            self.style.rank_z, self.style.contact, self.style.waste, self.style.level = 6, 1.2, 0.7, 0.3
        if job.door and (job.phases > 1 or job.whole):
            self.style.rank_x, self.style.rank_z = 6, 1  # Wall by wall keeps phases apart, and leaves room to slide.
        self.recipe = Recipe(most=min(4000, 64 * self.capacity))
        self.workers: list[Worker] = []
        self.best = self._solution()
        self.source = "search"
        self.proved = False
        """Set by whoever knows that the best load cannot be beaten."""
        self.start = self.new_layout()
        self.confine(hold.extent)

    def confine(self, envelope: tuple[int, ...] | list[int]) -> None:
        """Start again within the envelope's (x, y, z)."""
        job = self.setup.job
        job.x, job.y, job.ceiling = envelope
        job.z = max(job.ceiling, self.hold.least_edges[self.left > 0, 2].max(initial=0) * self.hold.spreads)
        self.start.left[:] = self.left
        stuck = begin(self.setup, self.start, self.style, self.hold.fixed)
        if stuck >= 0:
            raise InputError(_why_stuck(self.hold, self.hold.fixed[stuck]))
        self.adopt(self.start.grids[: self.start.tally.grids], self.start.tally)
        self.best.tally.penalty = INVALID
        for worker in self.workers:
            worker.current.tally.value, worker.current.tally.grids = -1.0, 0
        # Working in from both ends only pays when the ends will meet, and it would scatter a part load.
        crowded = self.left @ self.hold.freight.volume > 0.8 * job.x * float(job.y) * job.ceiling
        hangs = crowded and not job.columns
        self.flips = (
            (1 if crowded and job.phases == 1 and not job.door else 0) + (2 if crowded else 0) + (4 if hangs else 0)
        )
        self.style.flips = self.flips

    def adopt(self, grids: Records, tally: Record) -> None:
        self.best = Solution(tally.copy(), self.best.grids)
        self.best.grids[: len(grids)] = grids

    def _solution(self) -> Solution:
        return Solution(new_record(kernel.TALLY), np.empty(self.capacity, kernel.GRID))

    def new_layout(self) -> Layout:
        spaces = min(_MOST_SPACES, 64 + 24 * self.capacity)
        return Layout(
            tally=new_record(kernel.TALLY),
            spaces=np.empty(spaces, kernel.SPACE),
            solids=np.empty(self.capacity, kernel.MOVE),
            grids=np.empty(self.capacity, kernel.GRID),
            columns=np.empty(self.capacity, kernel.COLUMN),
            contacts=np.empty(self.setup.job.loads * (1024 + 8 * self.capacity), kernel.CONTACT),
            pending=np.zeros(self.capacity // 64 + 1, np.uint64),
            levels=np.empty(kernel.LEVEL_BUCKETS, np.int32),
            left=np.empty_like(self.left),
            alive=np.empty(0, np.uint64),
            scratch=np.empty(max(spaces, self.capacity), np.int64),
        )

    @cached_property
    def catalogue(self) -> Catalogue:
        return build_catalogue(self.setup, self.hold.shapes, self.cargo, self.recipe)

    def use(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.__dict__.pop("catalogue", None)

    def crew(self, threads: int, moves: int = 1, blocks: bool = True) -> list[Worker]:
        """Workers that know the best load so far, with room to rank `moves` moves."""
        while len(self.workers) < threads:
            style = self.style.copy()
            style.random = (self.seed * 64 + len(self.workers)) * 1_000_003 % 2**31
            spots = np.zeros((MOST_SPOTS + len(self.left), 2), np.int64)
            bench = Bench(style, np.empty((6, MOST_FACES, 5)), spots, np.empty(0, kernel.MOVE))
            self.workers.append(Worker(self.new_layout(), self.new_layout(), bench, self._solution(), self._solution()))
            self.workers[-1].current.tally.value = -1.0
        words = self.catalogue.fits.shape[1] if blocks else 0
        for worker in self.workers[:threads]:
            if len(worker.node.alive) != words:
                worker.node = worker.node._replace(alive=np.empty(words, np.uint64))
                worker.child = worker.child._replace(alive=np.empty(words, np.uint64))
            if len(worker.bench.moves) < moves + 2:
                worker.bench = worker.bench._replace(moves=np.empty(moves + 2, kernel.MOVE))
            worker.best = Solution(self.best.tally.copy(), worker.best.grids)
        return self.workers[:threads]

    def collect(self, workers: list[Worker]) -> bool:
        """Keep the best load that any of them found, and say whether it is an improvement."""
        improved = False
        for worker in workers:
            if beats(worker.best.tally, self.best.tally):
                self.adopt(worker.best.grids[: worker.best.tally.grids], worker.best.tally)
                improved = True
        return improved

    @property
    def complete(self) -> bool:
        """Whether the best load holds all the cargo on offer, or all that any load can."""
        return self.proved or (not self.best.tally.boxes and self.best.tally.penalty < INVALID)

    def stowage(self) -> Stowage:
        tally = self.best.tally
        shift = (int(tally.shift_x), int(tally.shift_y), 0)
        return Stowage(self.hold, self.best.grids[: tally.grids].copy(), shift, self.source)


def _why_stuck(hold: Hold, grid: Record) -> str:
    freight = hold.freight
    place = ", ".join(f"{grid[axis] / freight.scale.factor:g}" for axis in ("x0", "y0", "z0"))
    return (
        f"The box of {freight.items[grid.kind].name!r} that is fixed at ({place}) in {hold.container.name!r} cannot "
        "stand there: it breaks a limit or another rule, or what is fixed beneath it might not carry it safely."
    )
