"""Filling one bin with no model: a greedy start, then beam search and annealing as the time allows."""

import math
from collections.abc import Callable

from stowly.packing.engine import Knapsack, Recipe
from stowly.packing.search.annealing import anneal
from stowly.packing.search.beam import Beam
from stowly.packing.search.clock import Clock

Fill = Callable[[Knapsack, Clock, int, Callable[[], None] | None], None]
"""A method: improve `knapsack.best` on so many threads until the time is up, and call back on each gain.

It makes one attempt even with no time, and returns early once all the cargo is in.
"""

FEW_BOXES = 40
# A short sweep learns how deep and how dear the long one will be. Annealing gets the rest, for the last few gaps.
_SWEEP_SHARES = (0.03, 0.9)
_PACED_SWEEP_SHARES = (0.12, 0.9)  # The short one often gets all the cargo in.
_CLUSTERED_SWEEP_SHARES = (0.15, 0.3, 0.5, 0.9)  # One stranded box spoils a sweep, so there are more of them.
_SECONDS_WORTH_JOINING = 0.04
_SECONDS_PER_BLOCK = 2e-6
_LAYERS_SHARE = 0.7
_SECONDS_FOR_A_VALID_LOAD, _OF_THOSE_PER_BOX = 0.05, 0.001


def fill_by_search(knapsack: Knapsack, clock: Clock, threads: int, on_better: Callable[[], None] | None = None) -> None:
    beam = Beam(knapsack, threads, on_better)
    beam.greedy(clock)
    if knapsack.job.crewed and not knapsack.complete:
        knapsack.build_anyhow()  # One container more would be worse than any disorder.
        beam.greedy(clock)
    if knapsack.job.whole:
        _find_any_valid(knapsack, beam, clock)
    if not knapsack.complete and clock.left and (seconds := knapsack.seek_layers(_LAYERS_SHARE * clock.left)):
        clock.charge(seconds)
        beam.greedy(clock)
    if knapsack.complete or not clock.left:
        return
    boxes = knapsack.offered.sum() - knapsack.best.boxes
    if boxes > FEW_BOXES and knapsack.job.crewed:
        for share in _CLUSTERED_SWEEP_SHARES if knapsack.job.clustered else _PACED_SWEEP_SHARES:
            beam.sweep(clock.share(share))
    elif boxes > FEW_BOXES:
        if clock.left > _SECONDS_WORTH_JOINING:
            most = int(min(10_000, 2000 + 5000 * clock.left))
            knapsack.use(Recipe(most, fill=0.98, pairs=500 * most))
            clock.charge(_SECONDS_PER_BLOCK * most)
            beam.greedy(clock)
        for share in _SWEEP_SHARES:
            beam.sweep(clock.share(share))
    if not knapsack.complete:
        anneal(knapsack, clock, threads, [knapsack.packing().grids], on_better=on_better)


def _find_any_valid(knapsack: Knapsack, beam: Beam, clock: Clock) -> None:
    """A greedy load may break a term about the whole load. Some smaller one must be found, time or no time."""
    left, waiting, weight = knapsack.start.left, knapsack.bin_type.waiting, knapsack.workers(1)[0].last_built.weight
    while not knapsack.has_load and left[waiting].any():
        left[waiting] //= 2
        beam.greedy(clock)
    while not knapsack.has_load and weight > knapsack.box_types["weight"].max() > 0:
        knapsack.style.allowance = weight = 0.8 * weight
        beam.greedy(clock)
    left[:] = knapsack.cargo
    knapsack.style.allowance = math.inf
    if not knapsack.has_load:
        seconds = min(_SECONDS_FOR_A_VALID_LOAD, _OF_THOSE_PER_BOX * knapsack.offered.sum())
        anneal(knapsack, Clock.start(seconds, by_work=True), 1)


def fill_by_varied_search(
    knapsack: Knapsack, clock: Clock, threads: int, on_better: Callable[[], None] | None = None
) -> None:
    """As `fill_by_search`, but starting from a random load."""
    anneal(knapsack, clock.within(0), 1)
    if not knapsack.complete:
        fill_by_search(knapsack, clock, threads, on_better)
