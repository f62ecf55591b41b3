"""Making packings fit an instance that has changed."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from stowly.core.arrays import IntArray
from stowly.packing.engine import SETUP_SECONDS, Knapsack
from stowly.packing.instance import Instance, Packing
from stowly.packing.instance.grids import merged, overlapping, shifted, split
from stowly.packing.search.annealing import MENDING, SEARCHING, anneal
from stowly.packing.search.clock import Clock
from stowly.packing.search.loader import Loader, Turn

_TRIES = 24
_FIRST_ROUND, _SECONDS_PER_TRADE, _MOST_TRADES, _DEARER = 0.1, 0.015, 30, 1.25
_MOST_BOXES_ONE_BY_ONE = 3000  # In a larger load, a box that breaks a rule takes its whole grid with it.


def repaired(
    packings: Sequence[Packing], loader: Loader, gently: bool, threads: int, seed: int, clock: Clock
) -> list[Packing]:
    """Keep each box that may stay, and put the others, and any new cargo, where there is room.

    If `gently`, few of the boxes that may stay are moved to make room. The packings must be of the loader's instance.
    The result may still break a rule about several containers.
    """
    mended = [_feasible_part(packing) for packing in packings]
    order = sorted(range(len(mended)), key=lambda i: (packings[i].volume == mended[i].volume, mended[i].fullness))
    instance, trades = loader.instance, len(mended) > 1 and not gently
    for index in order:
        if (spare := _spare(instance, mended)).any() or mended[index].bin_type.judges_whole_loads:
            turn = clock.share((_FIRST_ROUND if trades else 1) / len(mended))
            mended[index] = _refilled(mended[index], spare, gently, threads, seed, turn)
    if trades:
        mended = _traded(instance, mended, threads, seed, clock)
    return loader.complete(mended, Turn(clock, 0.0, instance.boxes.volume), may_give_up=False)


def _spare(instance: Instance, packings: Sequence[Packing]) -> IntArray:
    return (instance.loadable - sum(packing.counts for packing in packings)).clip(0)


def _traded(instance: Instance, packings: list[Packing], threads: int, seed: int, clock: Clock) -> list[Packing]:
    """Boxes that stay out grow in value, until some container takes them in place of boxes that another can take."""
    values, best = instance.boxes.volume.copy(), list(packings)
    seconds = max(_SECONDS_PER_TRADE, clock.left / _MOST_TRADES)
    for turn, index in enumerate(cycle(range(len(packings)))):
        if not clock.left or not (spare := _spare(instance, packings)).any():
            break
        values *= np.where(spare > 0, _DEARER, 1)
        packing = packings[index]
        knapsack = Knapsack(packing.bin_type, packing.counts + spare, seed + turn, values=values)
        clock.charge(SETUP_SECONDS)
        anneal(knapsack, clock.within(seconds), threads, [packing.grids])
        packings[index] = knapsack.packing()
        best = list(max(best, packings, key=lambda each: sum(one.volume for one in each)))
    return best


def _refilled(packing: Packing, spare: IntArray, gently: bool, threads: int, seed: int, clock: Clock) -> Packing:
    """With as much of the `spare` cargo as will go in. If `gently`, the try that moves fewest boxes for that."""
    tries = []
    for attempt in range(_TRIES if gently else 1):
        knapsack = Knapsack(packing.bin_type, packing.counts + spare, seed + attempt)
        if gently:  # Sliding would move every box.
            knapsack.job.movable_x = knapsack.job.movable_y = 0
        clock.charge(SETUP_SECONDS)
        anneal(
            knapsack, clock.share(0.5 if gently else 1), threads, [packing.grids], heat=MENDING if gently else SEARCHING
        )
        refilled = knapsack.packing()
        tries.append((-refilled.volume, moved := (packing.places - refilled.places).total(), attempt, refilled))
        if not clock.left or (knapsack.complete and not moved):
            break
    return min(tries)[-1]


def _feasible_part(packing: Packing) -> Packing:
    bin_type, grids = packing.bin_type, shifted(packing.loose_grids, packing.shift)
    knapsack, grids = Knapsack(bin_type, packing.counts), grids[~overlapping(grids, bin_type.fixed)]
    kept = Packing(bin_type, knapsack.feasible_part(grids), source=packing.source)
    if kept.volume < packing.volume and packing.counts.sum() <= _MOST_BOXES_ONE_BY_ONE:
        boxes = Packing(bin_type, knapsack.feasible_part(split(grids, 0, 2, 1))).loose_grids
        kept = Packing(bin_type, knapsack.feasible_part(merged(boxes)), source=packing.source)
    return kept
