"""The best solution so far. Nothing leaves here without passing the verifier and the hard rules."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from stowly.cargo import Plan
from stowly.cargo.load import Load
from stowly.core.arrays import BoolArray
from stowly.core.errors import InputError
from stowly.packing.engine import Knapsack
from stowly.packing.instance import Instance, Packing
from stowly.packing.instance.grids import LOW, split, table
from stowly.packing.objective import Solution
from stowly.packing.search.draft import Draft

_KEPT = 8
_SECONDS_BETWEEN_REPORTS = 0.2


class Incumbent:
    def __init__(self, instance: Instance, seed: int, on_plan: Callable[[Plan], None] | None) -> None:
        self.instance, self._seed, self._on_plan = instance, seed, on_plan
        self._history: list[Solution] = []
        """The best is last. The others are there in case it fails the verifier."""
        self._checked: list[Solution] = []
        self._next_report = 0.0

    @property
    def best(self) -> Solution:
        return self._history[-1]

    def offer(self, packings: Sequence[Packing]) -> bool:
        """Keep these packings if they are the best yet, and say whether they are."""
        solution = Solution(self.instance, _in_plan_order(packings))
        if self._history and not solution < self.best:
            return False
        self._history = [*self._history[-_KEPT:], solution]
        if self._on_plan and (began := time.perf_counter()) >= self._next_report:
            if not (draft := Draft(solution)).faults:
                self._on_plan(draft.plan(self._seed, optimal=False))
            now = time.perf_counter()
            self._next_report = now + max(_SECONDS_BETWEEN_REPORTS, 10 * (now - began))
        return True

    def offer_if_valid(self, packings: Sequence[Packing]) -> bool:
        """For packings that no search vouches for. The answer will be no worse than any that is valid."""
        solution = Solution(self.instance, _in_plan_order(packings))
        if (solution.placed > self.instance.loose).any() or Draft(solution).faults:
            return False
        self._checked.append(solution)
        self.offer(packings)
        return True

    def plan(self, optimal: bool) -> Plan:
        if not (draft := Draft(self.best)).faults:
            return draft.plan(self._seed, optimal)
        settled = self._solution([_settled_only(p) for p in self.best.packings if p.bin_type.ordinal is not None])
        for solution in sorted([*self._history[:-1], *self._checked, self._without_offenders(self.best), settled]):
            if not (draft := Draft(solution)).faults:
                return draft.plan(self._seed, optimal=False)
        raise InputError("No valid plan keeps the boxes that are fixed in place. " + " ".join(Draft(settled).faults))

    def _without_offenders(self, solution: Solution) -> Solution:
        """The solution less the boxes that break a hard rule which no kernel can see."""
        rulebook = self.instance.rulebook
        while breaches := rulebook.breaches(solution.loads):
            offending = [np.zeros(len(load), bool) for load in solution.loads]
            for statement, verdict in breaches:
                for index, box in verdict.offenders:
                    offending[index][box] = True
                for flags, load in zip(offending, solution.loads, strict=True) if not verdict.offenders else ():
                    flags |= statement.rule.matched(rulebook.cargo)[load.kinds]
            smaller = self._solution(list(map(_without_highest, solution.packings, solution.loads, offending)))
            if smaller.rank == solution.rank:
                break
            solution = smaller
        return solution

    def _solution(self, packings: list[Packing]) -> Solution:
        return Solution(self.instance, _in_plan_order(packings))


def _in_plan_order(packings: Sequence[Packing]) -> list[Packing]:
    """Containers that were already started come first, in their own order; then the fullest. Empty ones drop out."""
    used = (packing for packing in packings if len(packing.grids) or packing.bin_type.ordinal is not None)
    return sorted(used, key=lambda p: (np.inf if p.bin_type.ordinal is None else p.bin_type.ordinal, -p.volume))


def _settled_only(packing: Packing) -> Packing:
    return Packing(packing.bin_type, packing.grids[: packing.bin_type.fixed_counts.sum()])


def _without_highest(packing: Packing, load: Load, offending: BoolArray) -> Packing:
    """The load less the highest quarter of these boxes, and less whatever can then no longer stand."""
    bin_type, boxes = packing.bin_type, split(packing.loose_grids, 2, 1, 0)
    corners = np.round(load.low[offending] * bin_type.boxes.scale.factor).astype(np.int64) - packing.shift
    doomed = set(map(tuple, corners[np.argsort(-corners[:, 2])[: -(-len(corners) // 4)]].tolist()))
    boxes = boxes[np.array([tuple(low) not in doomed for low in table(boxes)[:, LOW].tolist()], bool)]
    return replace(packing, grids=Knapsack(bin_type, packing.counts).feasible_part(boxes), sequence=None)
