"""Filling one hold with no model: a greedy start, then beam search and annealing as the time allows."""

import math
from collections.abc import Callable

from stowly.packing.annealing import anneal
from stowly.packing.beam import Beam
from stowly.packing.catalogue import Recipe
from stowly.packing.clock import Clock
from stowly.packing.filling import Filling

Fill = Callable[[Filling, Clock, int, Callable[[], None] | None], None]
"""A method: improve `filling.best` on so many threads until the time is up, and call back on each gain.

It makes one attempt even with no time, and returns early once all the cargo is in.
"""

FEW_BOXES = 40
_SECONDS_WORTH_JOINING = 0.04
_SECONDS_PER_BLOCK = 2e-6
_SECONDS_FOR_A_VALID_LOAD = 0.05


def search(filling: Filling, clock: Clock, threads: int, on_better: Callable[[], None] | None = None) -> None:
    beam = Beam(filling, threads, on_better)
    beam.greedy(clock)
    if filling.setup.job.whole:
        _find_any_valid(filling, beam, clock)
    if filling.complete or not clock.left:
        return
    boxes = filling.left.sum() - filling.best.tally.boxes
    if boxes > FEW_BOXES:
        if clock.left > _SECONDS_WORTH_JOINING:
            most = int(min(10_000, 2000 + 5000 * clock.left))
            filling.use(Recipe(most, fill=0.98, pairs=500 * most))
            clock.charge(_SECONDS_PER_BLOCK * most)
            beam.greedy(clock)
        for share in (0.04, 0.78):  # The first sweep learns how deep and how dear the second will be.
            beam.sweep(clock.share(share))
    if not filling.complete:
        anneal(filling, clock, threads, [filling.stowage().grids], on_better=on_better)


def _find_any_valid(filling: Filling, beam: Beam, clock: Clock) -> None:
    """A greedy load may break a term about the whole load. Some smaller one must be found, time or no time."""
    first = filling.start.tally.grids
    left, waiting, weight = filling.start.left, filling.hold.waiting, filling.workers[0].child.tally.weight
    while filling.best.tally.grids == first and left[waiting].any():
        left[waiting] //= 2
        beam.greedy(clock)
    while filling.best.tally.grids == first and weight > filling.setup.kinds["weight"].max() > 0:
        filling.style.allowance = weight = 0.8 * weight
        beam.greedy(clock)
    left[:] = filling.cargo
    filling.style.allowance = math.inf
    if filling.best.tally.grids == first:
        anneal(filling, Clock.start(_SECONDS_FOR_A_VALID_LOAD, by_work=True), 1)


def varied_search(filling: Filling, clock: Clock, threads: int, on_better: Callable[[], None] | None = None) -> None:
    """As `search`, but starting from a random load."""
    anneal(filling, clock.within(0), 1)
    if not filling.complete:
        search(filling, clock, threads, on_better)
