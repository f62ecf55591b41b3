"""One bin to be filled with the most valuable of some cargo, and the best load found for it so far."""

from functools import cached_property

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.core.errors import InputError
from stowly.packing.engine.blocks import Recipe, build_block_list, is_flush
from stowly.packing.engine.kernels.layouts import begin
from stowly.packing.engine.kernels.outcome import beats
from stowly.packing.engine.kernels.records import BlockList, BoxType, Job, Layout, Snapshot, Style, Tally
from stowly.packing.engine.kernels.runs import ANYHOW, AT_THE_FRONT, IN_ORDER
from stowly.packing.engine.patterns import main_products
from stowly.packing.engine.setup import setup_for
from stowly.packing.engine.stacking import spend_on_layers
from stowly.packing.engine.worker import INVALID, NEVER, Worker, new_layout, new_snapshot
from stowly.packing.instance import BinType, Packing
from stowly.packing.instance.constraints import Constraint
from stowly.packing.instance.grids import Grid, Grids, overlapping
from stowly.packing.instance.records import Records, joined, new_record
from stowly.packing.instance.scale import FAR, SLACK

SETUP_SECONDS = 3e-4
"""Nominal: what it takes to start or confine a knapsack."""
_PENALTY_PER_BOX = 8  # No soft penalty below this is worth the smallest box.

# Tuned on the first instances of the BR sets.
_PLAIN_STYLE = new_record(
    Style, phased=1, favourite=-1, allowance=np.inf, deadline=NEVER, patience=NEVER, refusals=NEVER,
    rank_x=1, rank_y=1, rank_z=2, contact=2.5, waste=1.5, level=0.1, overhang=3, snap=0.25, eagerness=2, aversion=3,
    temper=ANYHOW, laxest=ANYHOW, gap=1,
)  # fmt: skip
# For a crew. Tuned on random loads; see benchmarks/crew.py.
_WALL_DEPTH = 0.6  # Of the reach: how far a block's last row may stand out from its first.
_LEAST_PRICE = 0.0012  # A run of a product is worth at least this length of container, in its widths.
_RUNS_PER_PENALTY, _SMOOTH_RUNS = 10.0, 1.0  # A wish that is never met in full must leave some room for order.
_MANY_TYPES, _PATIENCE = 400, 600  # Among so many box types, one of the next few hundred blocks is as good as any.


class Knapsack:
    def __init__(
        self,
        bin_type: BinType,
        cargo: IntArray,
        seed: int = 0,
        *,
        soft: bool = False,
        values: FloatArray | None = None,
        extra: Constraint | None = None,
    ) -> None:
        """`cargo` counts the loose boxes of each type on offer, and `values` says what one of each is worth."""
        self.bin_type, self.seed = bin_type, seed
        self.cargo = cargo * bin_type.takes
        self.offered = self.cargo + bin_type.fixed_counts
        self._setup = setup_for(bin_type, soft, extra)
        self.job: Job = self._setup.job
        self.box_types: Records[BoxType] = self._setup.box_types
        if values is not None:
            self.box_types["value"] = values
        job, present = self.job, self.offered > 0
        job.least_x, job.least_y, job.least_z = bin_type.least_edges[present].min(0, initial=max(bin_type.extent))
        self.value = float(self.offered @ self.box_types["value"])
        """Of all that is on offer."""
        job.total, job.total_weight = self.value, float(self.offered @ bin_type.boxes.weight)
        job.exchange = self.box_types["value"][present].min(initial=self.value) / _PENALTY_PER_BOX
        smallest = bin_type.boxes.volume[present].min(initial=bin_type.volume)
        self._capacity = int(min(self.offered.sum(), bin_type.volume * SLACK / smallest)) + len(bin_type.fixed) + 2
        self.style = self._first_style()
        self._recipe = Recipe(most=min(4000, 64 * self._capacity))
        if job.crewed:
            self._recipe = Recipe(most=min(12_000, 64 * self._capacity), depth=int(_WALL_DEPTH * job.reach))
            room = _LEAST_PRICE * float(job.width) ** 2 * job.height
            # It is the cargo of the lowest priority that stays out, so a run is weighed against room for that.
            levels = bin_type.boxes.levels
            filler = self.offered * (levels == levels[present].min(initial=levels.max()))
            density = float(filler @ self.box_types["value"]) / max(1.0, float(filler @ bin_type.boxes.volume))
            self._least_price = room * density
            self.build_for_crew()
        self._workers: list[Worker] = []
        self._best = new_snapshot(self._capacity)
        self.source = "search"
        self.proved = False
        """Set by whoever knows that the best load cannot be beaten."""
        self.start = self.new_layout()
        self.confine(bin_type.extent)

    def _first_style(self) -> Style:
        style = _PLAIN_STYLE.copy()
        if len(self.box_types) > _MANY_TYPES:
            style.patience = _PATIENCE
        if is_flush(self._setup):  # With no overhang, the floor is covered first, and a snug fit matters less.
            style.rank_z, style.contact, style.waste, style.overhang = 6, 1.2, 0.7, 1
        if self.job.door and (self.job.phases > 1 or self.job.whole):
            style.rank_x, style.rank_z = 6, 1  # Wall by wall keeps phases apart, and leaves room to slide.
        return style

    def build_for_crew(self, price: float = 1.0, mixing: bool = False) -> None:
        """Build wall by wall and product by product or, if `mixing`, with whichever product fits best.

        The crew's effort costs `price` times as much room as it does when cargo is being left out.
        """
        job, style, effort_price = self.job, self.style, price * self._least_price
        job.effort_price, job.exchange = (
            effort_price,
            (_SMOOTH_RUNS if job.smooth else _RUNS_PER_PENALTY) * effort_price,
        )
        style.rank_x, style.rank_y, style.rank_z, style.lag, style.refusals = (
            6,
            1,
            1,
            0 if job.clustered else 2 * job.reach // 3,
            120,
        )
        mixing = mixing and not job.clustered  # A product that is broken off could not be joined up again.
        style.loyal, style.temper, style.gap, style.patience = (
            (0, IN_ORDER, 0.5, 300) if mixing else (1, AT_THE_FRONT, 0.1, 80)
        )
        # What a rule sends away from the front of the work can only be fitted in out of turn. Once it is in, every
        # space would be searched in vain under each stricter temper.
        pinned = self.bin_type.fixed_counts.sum() > len(self.bin_type.already_loaded)
        style.laxest = IN_ORDER
        if pinned or self.box_types["guided"].any():
            style.temper = style.laxest = ANYHOW

    def build_anyhow(self) -> None:
        """Fill every gap that the crew can get at, however often they must change product."""
        self.build_for_crew(mixing=True)
        self.style.temper = self.style.laxest = ANYHOW

    def look_to(self, horizon: int | None) -> None:
        """Stop rollouts about this far along, or let them go to the end. No load is kept while there is a horizon."""
        self.job.horizon = FAR if horizon is None else horizon

    def confine(self, envelope: tuple[int, ...] | list[int]) -> None:
        """Start again within the envelope's (x, y, z)."""
        job, bin_type = self.job, self.bin_type
        job.x, job.y, job.ceiling = envelope
        job.z = max(job.ceiling, bin_type.least_edges[self.offered > 0, 2].max(initial=0) * bin_type.spreads)
        if (stuck := self.rebuild(self.start, bin_type.fixed)) is not None:
            raise InputError(_why_stuck(bin_type, bin_type.fixed[stuck]))
        self.adopt(self.start.grids[: self.start.tally.grids], self.start.tally)
        self.best.penalty = INVALID
        for worker in self._workers:
            worker.start_from(bin_type.fixed[:0])
        # Working in from both ends only pays when the ends will meet, and it would scatter a part load.
        crowded = self.offered @ bin_type.boxes.volume > 0.8 * job.x * float(job.y) * job.ceiling
        both_ends = (job.phases == 1 and not job.door, not job.crewed, not job.columns)
        self.style.flips = sum(1 << axis for axis in range(3) if crowded and both_ends[axis])

    def new_layout(self) -> Layout:
        return new_layout(self._setup, self._capacity)

    def rebuild(self, layout: Layout, grids: Grids) -> int | None:
        """Make the layout hold just these grids and zones. Returns the first that may not stand there, if any."""
        layout.left[:] = self.offered
        stuck = begin(self._setup, layout, self.style, grids)
        return stuck if stuck >= 0 else None

    def feasible_part(self, grids: Grids) -> Grids:
        """The fixed boxes, and those of these grids that may still stand where they are. They must overlap nothing."""
        self.rebuild(layout := self.new_layout(), joined(self.bin_type.fixed, grids))
        return layout.grids[: layout.tally.grids].copy()

    def whole(self, grids: Grids) -> Grids | None:
        """As `feasible_part`, but None unless every one may stand. Terms about the whole load are not tested."""
        feasible = self.feasible_part(grids[~overlapping(grids, self.bin_type.fixed)])
        return feasible if len(feasible) == len(grids) + self.bin_type.fixed_counts.sum() else None

    @cached_property
    def block_list(self) -> BlockList:
        return build_block_list(self._setup, self.bin_type, self.cargo, self._recipe)

    def use(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self.__dict__.pop("block_list", None)

    def seek_layers(self, seconds: float) -> float:
        """Offer better layers of the main products, if this time is enough to find any. Returns the nominal time."""
        if spent := spend_on_layers(self.bin_type, self.cargo * main_products(self.bin_type, self.cargo), seconds):
            self.use(self._recipe)
        return spent

    @property
    def awaited(self) -> BoolArray:
        """The box types that some box needs as a partner, and that can only come after it."""
        return np.isfinite(self._setup.keys[self._setup.terms["late"] > 0][:, :, 1]).sum(0) > 0

    def workers(self, threads: int) -> list[Worker]:
        while len(self._workers) < threads:
            style = self.style.copy()
            style.random = (self.seed * 64 + len(self._workers)) * 1_000_003 % 2**31
            self._workers.append(Worker(self._setup, self.start, style))
        return self._workers[:threads]

    def builders(self, threads: int, moves: int = 1) -> list[Worker]:
        """Workers that know the blocks and the best load so far, with room to rank `moves` moves."""
        for worker in (workers := self.workers(threads)):
            worker.prepare(self.block_list, moves)
            worker.best = Snapshot(self.best.copy(), worker.best.grids)
        return workers

    def collect(self, workers: list[Worker]) -> bool:
        """Keep the best load that any of them found, and say whether it is an improvement."""
        improved = False
        for worker in workers:
            if beats(worker.best.tally, self.best):
                self.adopt(worker.best.grids[: worker.best.tally.grids], worker.best.tally)
                improved = True
        return improved

    def adopt(self, grids: Grids, tally: Tally) -> None:
        self._best = Snapshot(tally.copy(), self._best.grids)
        self._best.grids[: len(grids)] = grids

    @property
    def best(self) -> Tally:
        return self._best.tally

    @property
    def has_load(self) -> bool:
        """Whether the best load adds anything to the boxes that are fixed."""
        return self.best.grids > self.start.tally.grids

    @property
    def complete(self) -> bool:
        """Whether the best load holds all the cargo on offer, or all that any load can."""
        return self.proved or (not self.best.boxes and self.best.penalty < INVALID)

    def packing(self) -> Packing:
        shift = (int(self.best.shift_x), int(self.best.shift_y), 0)
        return Packing(self.bin_type, self._best.grids[: self.best.grids].copy(), shift, self.source)


def _why_stuck(bin_type: BinType, grid: Grid) -> str:
    boxes = bin_type.boxes
    place = ", ".join(f"{at / boxes.scale.factor:g}" for at in (grid.x0, grid.y0, grid.z0))
    return (
        f"The box of {boxes.items[grid.box_type].name!r} that is fixed at ({place}) in {bin_type.container.name!r} "
        "cannot stand there: it breaks a limit or another rule, or what is fixed beneath it might not carry it safely."
    )
