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
from stowly.packing.filling import Filling
from stowly.packing.fleet import rank
from stowly.packing.freight import Freight
from stowly.packing.grids import LOW, split, table
from stowly.packing.judging import beyond_kernels, compaction_axes, costs_of
from stowly.packing.kernels.layouts import begin
from stowly.packing.publish import left_out, loaded_container, to_loads
from stowly.packing.stowage import Stowage
from stowly.packing.verify import faults
from stowly.rules import Rulebook

_KEPT = 8
_SECONDS_BETWEEN_REPORTS = 0.2


@dataclass(eq=False)
class _Entry:
    stowages: list[Stowage]
    rank: tuple[float, ...]
    board: "Board"

    @cached_property
    def loads(self) -> list[Load]:
        return to_loads(self.stowages, self.board.freight)

    @cached_property
    def finish(self) -> tuple[float, ...]:
        """What decides between plans of one rank."""
        reach = sum(
            s.reach[a] / s.hold.extent[a] / 1e6**i for s in self.stowages for i, a in enumerate(compaction_axes(s.hold))
        )
        if not self.board.freight.all_terms:
            return (reach,)
        hard = any(beyond_kernels(stowage.hold) for stowage in self.stowages)
        return (*costs_of(self.loads, self.board.rulebook, hard), reach)

    def __lt__(self, other: "_Entry") -> bool:
        return self.rank < other.rank or (self.rank == other.rank and self.finish < other.finish)

    @cached_property
    def faults(self) -> list[str]:
        return faults(self.loads) or self.board.rulebook.broken(self.loads)


class Board:
    def __init__(self, freight: Freight, rulebook: Rulebook, seed: int, on_plan: Callable[[Plan], None] | None) -> None:
        self.freight, self.rulebook, self.seed, self.on_plan = freight, rulebook, seed, on_plan
        self._entries: list[_Entry] = []
        self._next_report = 0.0

    @property
    def best(self) -> list[Stowage]:
        return self._entries[-1].stowages

    @property
    def wishes_unmet(self) -> bool:
        return bool(self.freight.all_terms) and any(self._entries[-1].finish[:2])

    def offer(self, stowages: list[Stowage], better: bool = False) -> None:
        """Keep these stowages if they are the best yet, or are known to be `better`."""
        entry = _Entry(_in_plan_order(stowages), rank(self.freight, stowages), self)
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
        fallbacks.append(self._entry([_settled_only(s) for s in best.stowages if s.hold.ordinal is not None]))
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
                named = [kind for kind, item in enumerate(self.freight.problem.items) if item.name in report.items]
                for flags, load in zip(offending, entry.loads, strict=True) if not report.offenders else ():
                    flags |= np.isin(load.kinds, named)
            smaller = self._entry(list(map(_without_last, entry.stowages, entry.loads, offending)))
            if smaller.rank == entry.rank:
                break
            entry = smaller
        return entry

    def _entry(self, stowages: list[Stowage]) -> _Entry:
        used = [stowage for stowage in stowages if len(stowage.grids) or stowage.hold.ordinal is not None]
        return _Entry(used, rank(self.freight, used), self)

    def _document(self, entry: _Entry, optimal: bool) -> Plan:
        sources = {part for stowage in entry.stowages for part in stowage.source.split(" + ")}
        return Plan(
            containers=tuple(map(loaded_container, entry.loads)),
            unplaced=left_out(entry.loads, self.freight),
            rules=self.rulebook.reports(entry.loads),
            method=" + ".join(sorted(sources)) or None,
            optimal=optimal,
            seed=self.seed,
            problem=self.rulebook.listed_problem,
        )


def _in_plan_order(stowages: list[Stowage]) -> list[Stowage]:
    """Containers that were already started come first, in their own order; then the fullest."""
    return sorted(stowages, key=lambda s: (np.inf if s.hold.ordinal is None else s.hold.ordinal, -s.volume))


def _settled_only(stowage: Stowage) -> Stowage:
    return Stowage(stowage.hold, stowage.grids[: stowage.hold.fixed_counts.sum()])


def _without_last(stowage: Stowage, load: Load, offending: BoolArray) -> Stowage:
    """The load less the highest quarter of these boxes, and less whatever can then no longer stand."""
    hold, settled, boxes = stowage.hold, stowage.hold.fixed_counts.sum(), split(stowage.grids, 2, 1, 0)
    corners = np.round(load.low[offending] * hold.freight.scale.factor).astype(np.int64) - stowage.shift
    doomed = set(map(tuple, corners[np.argsort(-corners[:, 2])[: -(-len(corners) // 4)]].tolist()))
    boxes = boxes[[i < settled or tuple(low) not in doomed for i, low in enumerate(table(boxes)[:, LOW].tolist())]]
    filling = Filling(hold, stowage.counts)
    while True:
        filling.start.left[:] = filling.left
        if (stuck := begin(filling.setup, filling.start, filling.style, boxes)) < 0:
            return replace(stowage, grids=boxes)
        boxes = np.delete(boxes, stuck)
