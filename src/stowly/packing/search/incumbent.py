"""The best plans so far. Nothing leaves here without passing the verifier and the hard rules."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stowly.cargo import Plan
from stowly.cargo.load import Load
from stowly.core.arrays import BoolArray
from stowly.core.errors import InputError
from stowly.packing.check.verify import faults
from stowly.packing.engine import Knapsack
from stowly.packing.instance import Instance, Packing
from stowly.packing.instance.grids import LOW, split, table
from stowly.packing.objective import beyond_kernels, compaction_axes, costs_of, rank
from stowly.packing.publish import left_out, loaded_container, to_loads
from stowly.rules import Rulebook

_KEPT = 8
_SECONDS_BETWEEN_REPORTS = 0.2


@dataclass(eq=False)
class _Entry:
    packings: list[Packing]
    rank: tuple[float, ...]
    incumbent: "Incumbent"

    @cached_property
    def loads(self) -> list[Load]:
        return to_loads(self.packings, self.incumbent.instance.boxes)

    @cached_property
    def finish(self) -> tuple[float, ...]:
        """What decides between plans of one rank."""
        reach = sum(
            s.reach[a] / s.bin_type.extent[a] / 1e6**i
            for s in self.packings
            for i, a in enumerate(compaction_axes(s.bin_type))
        )
        if not self.incumbent.instance.terms:
            return (reach,)
        hard = any(beyond_kernels(packing.bin_type) for packing in self.packings)
        return (*costs_of(self.loads, self.incumbent.rulebook, hard), reach)

    def __lt__(self, other: "_Entry") -> bool:
        return self.rank < other.rank or (self.rank == other.rank and self.finish < other.finish)

    @cached_property
    def faults(self) -> list[str]:
        return [fault.words for fault in faults(self.loads)] or self.incumbent.rulebook.broken(self.loads)


class Incumbent:
    def __init__(
        self, instance: Instance, rulebook: Rulebook, seed: int, on_plan: Callable[[Plan], None] | None
    ) -> None:
        self.instance, self.rulebook, self.seed, self.on_plan = instance, rulebook, seed, on_plan
        self._entries: list[_Entry] = []
        self._next_report = 0.0

    @property
    def best(self) -> list[Packing]:
        return self._entries[-1].packings

    @property
    def wishes_unmet(self) -> bool:
        return bool(self.instance.terms) and any(self._entries[-1].finish[:2])

    def offer(self, packings: list[Packing], better: bool = False) -> None:
        """Keep these packings if they are the best yet, or are known to be `better`."""
        entry = _Entry(_in_plan_order(packings), rank(self.instance, packings), self)
        if self._entries and not better and not entry < self._entries[-1]:
            return
        self._entries = [*self._entries[-_KEPT:], entry]
        if self.on_plan and (began := time.perf_counter()) >= self._next_report and not entry.faults:
            self.on_plan(self._document(entry, optimal=False))
            now = time.perf_counter()
            self._next_report = now + max(_SECONDS_BETWEEN_REPORTS, 10 * (now - began))

    def plan(self, optimal: bool) -> Plan:
        best = self._entries[-1]
        if not best.faults:
            return self._document(best, optimal)
        fallbacks = [*self._entries[:-1], self._without_offenders(best)]
        fallbacks.append(self._entry([_settled_only(s) for s in best.packings if s.bin_type.ordinal is not None]))
        for entry in sorted(fallbacks):
            if not entry.faults:
                return self._document(entry, optimal=False)
        raise InputError("No valid plan keeps the boxes that are fixed in place. " + " ".join(fallbacks[-1].faults))

    def _without_offenders(self, entry: _Entry) -> _Entry:
        """The plan less the boxes that break a hard rule which no kernel can see."""
        while self.rulebook.broken(entry.loads):
            unmet = [report for report in self.rulebook.reports(entry.loads) if report.hard and not report.met]
            offending = [np.zeros(len(load), bool) for load in entry.loads]
            for report in unmet:
                for index, box in report.offenders:
                    offending[index][box] = True
                named = [
                    box_type for box_type, item in enumerate(self.instance.problem.items) if item.name in report.items
                ]
                for flags, load in zip(offending, entry.loads, strict=True) if not report.offenders else ():
                    flags |= np.isin(load.kinds, named)
            smaller = self._entry(list(map(_without_last, entry.packings, entry.loads, offending)))
            if smaller.rank == entry.rank:
                break
            entry = smaller
        return entry

    def _entry(self, packings: list[Packing]) -> _Entry:
        used = [packing for packing in packings if len(packing.grids) or packing.bin_type.ordinal is not None]
        return _Entry(used, rank(self.instance, used), self)

    def _document(self, entry: _Entry, optimal: bool) -> Plan:
        sources = {part for packing in entry.packings for part in packing.source.split(" + ")}
        return Plan(
            containers=tuple(map(loaded_container, entry.loads)),
            unplaced=left_out(entry.loads, self.instance),
            rules=self.rulebook.reports(entry.loads),
            method=" + ".join(sorted(sources)) or None,
            optimal=optimal,
            seed=self.seed,
            problem=self.rulebook.listed_problem,
        )


def _in_plan_order(packings: list[Packing]) -> list[Packing]:
    """Containers that were already started come first, in their own order; then the fullest."""
    return sorted(packings, key=lambda s: (np.inf if s.bin_type.ordinal is None else s.bin_type.ordinal, -s.volume))


def _settled_only(packing: Packing) -> Packing:
    return Packing(packing.bin_type, packing.grids[: packing.bin_type.fixed_counts.sum()])


def _without_last(packing: Packing, load: Load, offending: BoolArray) -> Packing:
    """The load less the highest quarter of these boxes, and less whatever can then no longer stand."""
    bin_type, settled, boxes = packing.bin_type, packing.bin_type.fixed_counts.sum(), split(packing.grids, 2, 1, 0)
    corners = np.round(load.low[offending] * bin_type.boxes.scale.factor).astype(np.int64) - packing.shift
    doomed = set(map(tuple, corners[np.argsort(-corners[:, 2])[: -(-len(corners) // 4)]].tolist()))
    boxes = boxes[[i < settled or tuple(low) not in doomed for i, low in enumerate(table(boxes)[:, LOW].tolist())]]
    knapsack = Knapsack(bin_type, packing.counts)
    while True:
        if (stuck := knapsack.rebuild(knapsack.start, boxes)) is None:
            return replace(packing, grids=boxes)
        boxes = boxes[np.arange(len(boxes)) != stuck]
