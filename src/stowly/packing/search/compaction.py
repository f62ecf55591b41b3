"""Rearranging one container's boxes: to meet the soft rules, and to make the load compact."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from stowly.packing.engine import SETUP_SECONDS, Knapsack
from stowly.packing.instance import Packing
from stowly.packing.instance.constraints import Constraint, Op
from stowly.packing.instance.grids import Grids
from stowly.packing.objective import load_of
from stowly.packing.search import bounds
from stowly.packing.search.annealing import anneal
from stowly.packing.search.arrangement import Arrangement
from stowly.packing.search.beam import Beam
from stowly.packing.search.clock import Clock
from stowly.packing.search.single import FEW_BOXES
from stowly.rules.terms import Custom

_WORTH_REBUILDING = 0.015  # Of a truck's edge. A smaller gain is not worth a load that is harder to follow.
_ANY_PENALTY = 1e8
_FORMULA_ROUNDS = 8  # A formula's gradient is worked out afresh for each.
_FIRST_STEP = 0.6  # Of the way from a load's reach to its bound.
_FIRST_EFFORT = 1 / 40  # Of an axis's time, for one envelope.
# Shares of the time that is left.
_BEFORE_TIDYING = 0.7
_FIRST_AXIS = 0.6
_WITHOUT_WISHES, _FIRST_POLISH = 0.4, 0.35
_BEAM = 0.4


class Compaction:
    def __init__(self, arrangement: Arrangement, threads: int, seed: int) -> None:
        self.best, self.bin_type, self.threads = arrangement, arrangement.bin_type, threads
        self.rng = np.random.default_rng(seed)
        self.formulas = [term for term in self.bin_type.terms if isinstance(term, Custom) and term.cost]
        self.many = arrangement.cargo.sum() > FEW_BOXES

    def run(self, clock: Clock) -> None:
        best = self.best
        if best.proved or not best.cargo.any():
            return
        self._arrange(
            clock.share(_BEFORE_TIDYING if self.bin_type.crew or (self.bin_type.spreads and self.many) else 1.0)
        )
        if (self.many or self.bin_type.crew) and clock.left and not best.proved:
            # Lowering breaks blocks up, so what time is left goes on fewer, larger ones in the same room.
            knapsack = self._knapsack(self.bin_type.has_soft_constraints, clock)
            knapsack.confine(best.envelope(best.packing))
            anneal(knapsack, clock, self.threads, [best.packing.grids], -math.inf)
            if knapsack.complete:
                best.consider(knapsack.packing())

    def _arrange(self, clock: Clock) -> None:
        best = self.best
        if not self.bin_type.has_soft_constraints and not self.formulas:
            self._compact(clock, soft=False)
            return
        if not (best.rule_costs.broken or best.rule_costs.wishes):
            # A compact load usually can follow good practice too, and is quicker to find without it.
            compact = self._compact(clock.share(_WITHOUT_WISHES), soft=False)
            if compact.reach != best.packing.reach or any(best.rule_costs):
                self._polish(compact, best.envelope(compact), clock.share(_FIRST_POLISH))
        while clock.left and not best.proved:
            share, before = 1.0 if clock.left < 0.005 else 0.5, best.packing
            if any(best.rule_costs):
                self._polish(best.packing, list(self.bin_type.extent), clock.share(share))
            self._compact(clock.share(share if any(best.rule_costs) else 1.0), soft=True)
            clock.charge(SETUP_SECONDS)
            if best.packing is before and not any(best.rule_costs):
                return

    def _knapsack(self, soft: bool, clock: Clock) -> Knapsack:
        clock.charge(SETUP_SECONDS)
        extra = self._slope() if soft and self.formulas else None
        return Knapsack(self.bin_type, self.best.cargo, int(self.rng.integers(2**24)), soft=soft, extra=extra)

    def _slope(self) -> Constraint:
        """The formulas as a pull on each box type, by their gradient at the best load, which a kernel can follow."""
        load, boxes = load_of(self.best.packing), self.bin_type.boxes
        gradient, slopes = np.zeros((len(load), 3)), np.zeros((len(boxes), 3))
        for term in self.formulas:
            if term.gradient:
                own = term.gradient(load.centre[None], load.size[None], load.kinds)[0]
                gradient += min(term.weight, 100) * np.nan_to_num(own)
        np.add.at(slopes, [boxes.of_item[item] for item in load.kinds.tolist()], gradient * load.extent)
        slopes /= np.maximum(self.best.cargo, 1)[:, None]
        largest = np.abs(slopes).max()
        return Constraint(Op.PULL, slopes / largest if largest else self.rng.uniform(-1, 1, slopes.shape), 1.0)

    def _refill(self, knapsack: Knapsack, start: Grids | None, clock: Clock, penalty: float) -> None:
        """Search for a complete load with at most this penalty. With no `start`, the last search goes on."""
        if start is not None and self.many:
            beam = Beam(knapsack, self.threads)
            beam.greedy(clock)
            if not (knapsack.complete and knapsack.best.penalty <= penalty):
                beam.sweep(clock.share(_BEAM))
            if knapsack.complete and knapsack.best.penalty <= penalty:
                return
            # Cutting a load down loses less than the beam leaves out, unless the beam came close.
            if knapsack.complete or not knapsack.job.soft:
                start = knapsack.packing().grids
        anneal(knapsack, clock, self.threads, [] if start is None else [start], penalty)

    def _polish(self, packing: Packing, envelope: list[int], clock: Clock) -> None:
        """Lower the soft penalty within the envelope."""
        for rounds in range(_FORMULA_ROUNDS if self.formulas else 1, 0, -1):
            if not clock.left:
                return
            knapsack = self._knapsack(True, clock)
            knapsack.confine(envelope)
            anneal(knapsack, clock.within(0), 1, [packing.grids])
            self._refill(knapsack, packing.grids, clock.share(1 / rounds), _good_enough(knapsack))
            if knapsack.complete and self.best.consider(knapsack.packing()):
                packing = self.best.packing

    def _compact(self, clock: Clock, soft: bool) -> Packing:
        """Bring the ceiling or a wall in. Without `soft`, the result may be worse by the soft rules."""
        packing, axes = self.best.packing, self.best.axes
        knapsack = cache(lambda: self._knapsack(soft, clock))
        for axis in axes:
            packing = self._shorten(
                packing, axis, knapsack, clock.share(1.0 if axis == axes[-1] else _FIRST_AXIS), soft
            )
        return packing

    def _shorten(
        self, packing: Packing, axis: int, make_knapsack: Callable[[], Knapsack], clock: Clock, soft: bool
    ) -> Packing:
        """Step by step: a failure halves the step, and gives the next try more time."""
        best, floor, tried = self.best, self.best.floor(packing, axis), None
        step, effort = (packing.reach[axis] - floor) * _FIRST_STEP, clock.left * _FIRST_EFFORT
        least_step = _WORTH_REBUILDING * self.bin_type.extent[axis] * (self.bin_type.spreads and self.many)
        lengths = bounds.Lengths(self.bin_type, best.cargo + self.bin_type.fixed_counts, axis)
        while clock.left and packing.reach[axis] > floor:
            knapsack, envelope = make_knapsack(), best.envelope(packing, best.axes.index(axis))
            envelope[axis] = max(int(floor), lengths.at_most(packing.reach[axis] - max(1, int(step))))
            if envelope != tried:
                knapsack.confine(envelope)
                clock.charge(SETUP_SECONDS)
            penalty = (-math.inf if any(best.rule_costs) else _good_enough(knapsack)) if soft else _ANY_PENALTY
            self._refill(knapsack, packing.grids if envelope != tried else None, clock.within(effort), penalty)
            if knapsack.complete and (best.consider(knapsack.packing()) or not soft):
                packing = knapsack.packing()
                step = min(step, (packing.reach[axis] - floor) * _FIRST_STEP)
            else:
                step, effort = step / 2, min(clock.left, effort * (2 if envelope == tried else 1.3))
            tried = envelope
            if step < least_step and not knapsack.complete:
                break
        return packing


def _good_enough(knapsack: Knapsack) -> float:
    return -math.inf if knapsack.job.smooth else 0.0
