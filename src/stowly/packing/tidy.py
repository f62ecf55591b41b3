"""Rearranging one container's boxes: to meet the soft rules, and to make the load compact."""

import math
from collections.abc import Callable

import numpy as np

from stowly.packing import bounds
from stowly.packing.annealing import anneal
from stowly.packing.beam import Beam
from stowly.packing.clock import Clock
from stowly.packing.filling import SETUP_SECONDS, Filling
from stowly.packing.judging import Judged, compaction_axes, formulas
from stowly.packing.kernels.records import Records
from stowly.packing.search import FEW_BOXES
from stowly.packing.stowage import Stowage
from stowly.rules import Rulebook

_WORTH_REBUILDING = 0.015  # Of a truck's edge. A smaller gain is not worth a load that is harder to follow.


class Tidy:
    def __init__(
        self, stowage: Stowage, rulebook: Rulebook, threads: int, seed: int, on_better: Callable[[Stowage], None]
    ) -> None:
        self.rulebook, self.threads, self.on_better = rulebook, threads, on_better
        self.rng = np.random.default_rng(seed)
        self.hold, self.cargo = stowage.hold, stowage.counts
        self.axes = compaction_axes(self.hold)
        self.best = Judged(stowage, rulebook)
        self._floors: dict[tuple[int, ...], float] = {}

    @property
    def proved(self) -> bool:
        """Whether no arrangement of these boxes is better."""
        stowage = self.best.stowage
        return not any(self.best.costs) and all(stowage.reach[axis] <= self._floor(stowage, axis) for axis in self.axes)

    def consider(self, stowage: Stowage) -> bool:
        judged = Judged(stowage, self.rulebook)
        better = (stowage.counts == self.cargo).all() and judged.standing < self.best.standing
        if better:
            self.best = judged
            self.on_better(stowage)
        return bool(better)

    def run(self, clock: Clock) -> None:
        if self.proved or not self.cargo.any():
            return
        followed_by_hand = self.cargo.sum() > FEW_BOXES
        self._arrange(clock.share(0.7 if self.hold.spreads and followed_by_hand else 1.0))
        if followed_by_hand and clock.left and not self.proved:
            # Lowering breaks blocks up, so what time is left goes on fewer, larger ones in the same room.
            filling = self._filling(self.hold.has_soft_rows, clock)
            filling.confine(self._envelope(self.best.stowage, len(self.axes)))
            anneal(filling, clock, self.threads, [self.best.stowage.grids], -math.inf)
            if filling.complete:
                self.consider(filling.stowage())

    def _arrange(self, clock: Clock) -> None:
        if not self.hold.has_soft_rows and not formulas(self.hold):
            self._compact(self.best.stowage, clock, soft=False)
            return
        if not any(self.best.costs[:2]):
            # A compact load usually can follow good practice too, and is quicker to find without it.
            compact = self._compact(self.best.stowage, clock.share(0.4), soft=False)
            self._polish(compact, self._envelope(compact, len(self.axes)), clock.share(0.35))
        while clock.left and not self.proved:
            share, before = 1.0 if clock.left < 0.005 else 0.5, self.best
            if any(self.best.costs):
                self._polish(self.best.stowage, list(self.hold.extent), clock.share(share))
            self._compact(self.best.stowage, clock.share(share if any(self.best.costs) else 1.0), soft=True)
            clock.charge(SETUP_SECONDS)
            if self.best is before and not any(self.best.costs):
                return

    def _envelope(self, stowage: Stowage, settled: int) -> list[int]:
        """The hold, cut to the load along the first `settled` of the axes that should be short."""
        return [stowage.reach[a] if a in self.axes[:settled] else self.hold.extent[a] for a in range(3)]

    def _floor(self, stowage: Stowage, axis: int) -> float:
        envelope = self._envelope(stowage, self.axes.index(axis))
        if (key := (axis, *envelope)) not in self._floors:
            self._floors[key] = bounds.least_reach(self.hold, self.cargo, axis, envelope)
        return self._floors[key]

    def _filling(self, soft: bool, clock: Clock) -> Filling:
        clock.charge(SETUP_SECONDS)
        extra = self.best.slope(self.rng) if soft else None
        return Filling(self.hold, self.cargo, int(self.rng.integers(2**24)), soft=soft, extra=extra)

    def _refill(self, filling: Filling, start: Records | None, clock: Clock, penalty: float) -> None:
        """Search for a complete load with at most this penalty. With no `start`, the last search goes on."""
        if start is not None and self.cargo.sum() > FEW_BOXES:
            beam = Beam(filling, self.threads)
            beam.greedy(clock)
            if not (filling.complete and filling.best.tally.penalty <= penalty):
                beam.sweep(clock.share(0.4))
            if filling.complete and filling.best.tally.penalty <= penalty:
                return
            # Cutting a load down loses less than the beam leaves out, unless the beam came close.
            if filling.complete or not filling.setup.job.soft:
                start = filling.stowage().grids
        anneal(filling, clock, self.threads, [] if start is None else [start], penalty)

    def _polish(self, stowage: Stowage, envelope: list[int], clock: Clock) -> None:
        """Lower the soft penalty within the envelope."""
        for rounds in range(8 if formulas(self.hold) else 1, 0, -1):
            if not clock.left:
                return
            filling = self._filling(True, clock)
            filling.confine(envelope)
            anneal(filling, clock.within(0), 1, [stowage.grids])
            self._refill(filling, stowage.grids, clock.share(1 / rounds), self._good_enough(filling))
            if filling.complete and self.consider(filling.stowage()):
                stowage = self.best.stowage

    def _good_enough(self, filling: Filling) -> float:
        return -math.inf if filling.setup.job.smooth else 0.0

    def _compact(self, stowage: Stowage, clock: Clock, soft: bool) -> Stowage:
        """Bring a wall or the ceiling in, step by step. Without `soft`, the result may be worse by the soft rules."""
        filling, coarse = None, self.hold.spreads and self.cargo.sum() > FEW_BOXES
        for index, axis in enumerate(self.axes):
            floor = self._floor(stowage, axis)
            turn = clock.share(1.0 if index + 1 == len(self.axes) else 0.6)
            step, effort, tried = (stowage.reach[axis] - floor) * 0.6, turn.left / 40, None
            lengths = bounds.Lengths(self.hold, self.cargo + self.hold.fixed_counts, axis)
            while turn.left and stowage.reach[axis] > floor:
                envelope = self._envelope(stowage, index)
                envelope[axis] = max(int(floor), lengths.at_most(stowage.reach[axis] - max(1, int(step))))
                filling = filling or self._filling(soft, clock)
                if envelope != tried:
                    filling.confine(envelope)
                    turn.charge(SETUP_SECONDS)
                penalty = (-math.inf if any(self.best.costs) else self._good_enough(filling)) if soft else 1e8
                self._refill(filling, stowage.grids if envelope != tried else None, turn.within(effort), penalty)
                if filling.complete and (self.consider(filling.stowage()) or not soft):
                    stowage = filling.stowage()
                    step = min(step, (stowage.reach[axis] - floor) * 0.6)
                else:
                    step, effort = step / 2, effort * (2 if envelope == tried else 1.3)
                tried = envelope
                if coarse and step < _WORTH_REBUILDING * self.hold.extent[axis] and not filling.complete:
                    break
        return stowage
