"""Rearranging one container's boxes: to meet the soft rules, and to make the load compact."""

import math
from collections.abc import Callable

import numpy as np

from stowly.packing.engine import SETUP_SECONDS, Knapsack
from stowly.packing.instance import Packing
from stowly.packing.instance.grids import Grids
from stowly.packing.objective import Judged, compaction_axes, formulas
from stowly.packing.search import bounds
from stowly.packing.search.annealing import anneal
from stowly.packing.search.beam import Beam
from stowly.packing.search.clock import Clock
from stowly.packing.search.single import FEW_BOXES
from stowly.rules import Rulebook

_WORTH_REBUILDING = 0.015  # Of a truck's edge. A smaller gain is not worth a load that is harder to follow.


class Compaction:
    def __init__(
        self, packing: Packing, rulebook: Rulebook, threads: int, seed: int, on_better: Callable[[Packing], None]
    ) -> None:
        self.rulebook, self.threads, self.on_better = rulebook, threads, on_better
        self.rng = np.random.default_rng(seed)
        self.bin_type, self.cargo = packing.bin_type, packing.counts
        self.axes = compaction_axes(self.bin_type)
        self.best = Judged(packing, rulebook)
        self._floors: dict[tuple[int, ...], float] = {}

    @property
    def proved(self) -> bool:
        """Whether no arrangement of these boxes is better."""
        packing = self.best.packing
        return not any(self.best.costs) and all(packing.reach[axis] <= self._floor(packing, axis) for axis in self.axes)

    def consider(self, packing: Packing) -> bool:
        judged = Judged(packing, self.rulebook)
        better = (packing.counts == self.cargo).all() and judged.standing < self.best.standing
        if better:
            self.best = judged
            self.on_better(packing)
        return bool(better)

    def run(self, clock: Clock) -> None:
        if self.proved or not self.cargo.any():
            return
        followed_by_hand = self.cargo.sum() > FEW_BOXES
        self._arrange(clock.share(0.7 if self.bin_type.spreads and followed_by_hand else 1.0))
        if followed_by_hand and clock.left and not self.proved:
            # Lowering breaks blocks up, so what time is left goes on fewer, larger ones in the same room.
            knapsack = self._knapsack(self.bin_type.has_soft_constraints, clock)
            knapsack.confine(self._envelope(self.best.packing, len(self.axes)))
            anneal(knapsack, clock, self.threads, [self.best.packing.grids], -math.inf)
            if knapsack.complete:
                self.consider(knapsack.packing())

    def _arrange(self, clock: Clock) -> None:
        if not self.bin_type.has_soft_constraints and not formulas(self.bin_type):
            self._compact(self.best.packing, clock, soft=False)
            return
        if not any(self.best.costs[:2]):
            # A compact load usually can follow good practice too, and is quicker to find without it.
            compact = self._compact(self.best.packing, clock.share(0.4), soft=False)
            self._polish(compact, self._envelope(compact, len(self.axes)), clock.share(0.35))
        while clock.left and not self.proved:
            share, before = 1.0 if clock.left < 0.005 else 0.5, self.best
            if any(self.best.costs):
                self._polish(self.best.packing, list(self.bin_type.extent), clock.share(share))
            self._compact(self.best.packing, clock.share(share if any(self.best.costs) else 1.0), soft=True)
            clock.charge(SETUP_SECONDS)
            if self.best is before and not any(self.best.costs):
                return

    def _envelope(self, packing: Packing, settled: int) -> list[int]:
        """The hold, cut to the load along the first `settled` of the axes that should be short."""
        return [packing.reach[a] if a in self.axes[:settled] else self.bin_type.extent[a] for a in range(3)]

    def _floor(self, packing: Packing, axis: int) -> float:
        envelope = self._envelope(packing, self.axes.index(axis))
        if (key := (axis, *envelope)) not in self._floors:
            self._floors[key] = bounds.least_reach(self.bin_type, self.cargo, axis, envelope)
        return self._floors[key]

    def _knapsack(self, soft: bool, clock: Clock) -> Knapsack:
        clock.charge(SETUP_SECONDS)
        extra = self.best.slope(self.rng) if soft else None
        return Knapsack(self.bin_type, self.cargo, int(self.rng.integers(2**24)), soft=soft, extra=extra)

    def _refill(self, knapsack: Knapsack, start: Grids | None, clock: Clock, penalty: float) -> None:
        """Search for a complete load with at most this penalty. With no `start`, the last search goes on."""
        if start is not None and self.cargo.sum() > FEW_BOXES:
            beam = Beam(knapsack, self.threads)
            beam.greedy(clock)
            if not (knapsack.complete and knapsack.best.penalty <= penalty):
                beam.sweep(clock.share(0.4))
            if knapsack.complete and knapsack.best.penalty <= penalty:
                return
            # Cutting a load down loses less than the beam leaves out, unless the beam came close.
            if knapsack.complete or not knapsack.job.soft:
                start = knapsack.packing().grids
        anneal(knapsack, clock, self.threads, [] if start is None else [start], penalty)

    def _polish(self, packing: Packing, envelope: list[int], clock: Clock) -> None:
        """Lower the soft penalty within the envelope."""
        for rounds in range(8 if formulas(self.bin_type) else 1, 0, -1):
            if not clock.left:
                return
            knapsack = self._knapsack(True, clock)
            knapsack.confine(envelope)
            anneal(knapsack, clock.within(0), 1, [packing.grids])
            self._refill(knapsack, packing.grids, clock.share(1 / rounds), self._good_enough(knapsack))
            if knapsack.complete and self.consider(knapsack.packing()):
                packing = self.best.packing

    def _good_enough(self, knapsack: Knapsack) -> float:
        return -math.inf if knapsack.job.smooth else 0.0

    def _compact(self, packing: Packing, clock: Clock, soft: bool) -> Packing:
        """Bring a wall or the ceiling in, step by step. Without `soft`, the result may be worse by the soft rules."""
        knapsack, coarse = None, self.bin_type.spreads and self.cargo.sum() > FEW_BOXES
        for index, axis in enumerate(self.axes):
            floor = self._floor(packing, axis)
            turn = clock.share(1.0 if index + 1 == len(self.axes) else 0.6)
            step, effort, tried = (packing.reach[axis] - floor) * 0.6, turn.left / 40, None
            lengths = bounds.Lengths(self.bin_type, self.cargo + self.bin_type.fixed_counts, axis)
            while turn.left and packing.reach[axis] > floor:
                envelope = self._envelope(packing, index)
                envelope[axis] = max(int(floor), lengths.at_most(packing.reach[axis] - max(1, int(step))))
                knapsack = knapsack or self._knapsack(soft, clock)
                if envelope != tried:
                    knapsack.confine(envelope)
                    turn.charge(SETUP_SECONDS)
                penalty = (-math.inf if any(self.best.costs) else self._good_enough(knapsack)) if soft else 1e8
                self._refill(knapsack, packing.grids if envelope != tried else None, turn.within(effort), penalty)
                if knapsack.complete and (self.consider(knapsack.packing()) or not soft):
                    packing = knapsack.packing()
                    step = min(step, (packing.reach[axis] - floor) * 0.6)
                else:
                    step, effort = step / 2, effort * (2 if envelope == tried else 1.3)
                tried = envelope
                if coarse and step < _WORTH_REBUILDING * self.bin_type.extent[axis] and not knapsack.complete:
                    break
        return packing
