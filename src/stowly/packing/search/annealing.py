"""Ruin and recreate, one chain on each thread."""

from collections.abc import Callable, Sequence
from itertools import cycle

from stowly.packing.engine import WORK_PER_SECOND, Knapsack, Worker
from stowly.packing.instance.grids import Grids
from stowly.packing.search.clock import Clock, in_parallel

_CALL_SECONDS = 0.01
_SECONDS_WORTH_A_THREAD = 0.002
# The temperature at the start and at the end: in boxes of mean value or, once all is in, in units of penalty.
SEARCHING, POLISHING = (0.15, 0.03), (1e-3, 1e-3)
MENDING = (-1e-6, -1e-6)  # Only a gain is accepted, so that nothing moves for no reason.


def anneal(
    knapsack: Knapsack,
    clock: Clock,
    threads: int,
    starts: Sequence[Grids] = (),
    penalty: float = 1e8,
    on_better: Callable[[], None] | None = None,
    heat: tuple[float, float] = SEARCHING,
) -> None:
    """Search until the time is up, or all the cargo is in with at most this soft penalty.

    The chains begin from `starts`, if given, and otherwise go on from where they were.
    """
    job = knapsack.job
    workers = knapsack.builders(threads if clock.left > _SECONDS_WORTH_A_THREAD else 1)
    for worker, grids in zip(workers, cycle(starts), strict=False):
        worker.start_from(grids)
    box_value = knapsack.value / max(1, knapsack.offered.sum())
    began, span = clock.now, clock.left
    while True:
        cooled = min(1.0, (clock.now - began) / span) if span else 1.0
        temperature = heat[0] * (heat[1] / heat[0]) ** cooled * (job.exchange if knapsack.complete else box_value)
        work = max(1, int(min(_CALL_SECONDS, span / 6, clock.left / 2 + 1e-4) * WORK_PER_SECOND))

        def run(worker: Worker, temperature: float = temperature, work: int = work) -> int:
            worker.allow(clock.left)
            return worker.recreate(knapsack.style.flips, temperature, penalty, work)

        clock.charge(3e-5 + max(in_parallel(run, workers)) / WORK_PER_SECOND)
        if knapsack.collect(workers) and on_better:
            on_better()
        if not clock.left or (knapsack.complete and knapsack.best.penalty <= penalty + 1e-9):
            return
