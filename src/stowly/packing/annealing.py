"""Ruin and recreate, one chain on each thread."""

from collections.abc import Callable, Sequence
from itertools import cycle

from stowly.packing.clock import WORK_PER_SECOND, Clock, in_parallel
from stowly.packing.filling import Filling, Worker
from stowly.packing.kernels.records import Records
from stowly.packing.kernels.recreate import recreate

_CALL_SECONDS = 0.01
_SECONDS_WORTH_A_THREAD = 0.002
_HOT, _COLD = 0.15, 0.03  # In boxes of mean value or, once all is in, in units of penalty.


def _suggest(worker: Worker, grids: Records) -> None:
    """Start the worker's chain from as much of these grids as is feasible."""
    grids = grids[: len(worker.current.grids)]
    worker.current.grids[: len(grids)] = grids
    worker.current.tally.grids, worker.current.tally.value = len(grids), -1.0


def anneal(
    filling: Filling,
    clock: Clock,
    threads: int,
    starts: Sequence[Records] = (),
    penalty: float = 1e8,
    on_better: Callable[[], None] | None = None,
) -> None:
    """Search until the time is up, or all the cargo is in with at most this soft penalty.

    The chains begin from `starts`, if given, and otherwise go on from where they were.
    """
    job = filling.setup.job
    workers = filling.crew(threads if clock.left > _SECONDS_WORTH_A_THREAD else 1)
    for worker, grids in zip(workers, cycle(starts), strict=False):
        _suggest(worker, grids)
    box_value = filling.value / max(1, filling.left.sum())
    began, span = clock.now, clock.left
    while True:
        cooled = min(1.0, (clock.now - began) / span) if span else 1.0
        heat = _HOT * (_COLD / _HOT) ** cooled
        temperature = heat * (job.exchange if filling.complete else box_value)
        work = max(1, int(min(_CALL_SECONDS, span / 6, clock.left / 2 + 1e-4) * WORK_PER_SECOND))

        def run(worker: Worker, temperature: float = temperature, work: int = work) -> int:
            before = worker.work
            worker.allow(clock.left)
            recreate(
                filling.setup, filling.catalogue, filling.start, worker.child, worker.bench, worker.current,
                worker.best, filling.flips, temperature, penalty, work,
            )  # fmt: skip
            return worker.work - before

        clock.charge(3e-5 + max(in_parallel(run, workers)) / WORK_PER_SECOND)
        if filling.collect(workers) and on_better:
            on_better()
        if not clock.left or (filling.complete and filling.best.tally.penalty <= penalty + 1e-9):
            return
