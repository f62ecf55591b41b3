"""Making packings fit an instance that has changed."""

from collections.abc import Sequence

from stowly.core.arrays import IntArray
from stowly.packing.engine import SETUP_SECONDS, Knapsack
from stowly.packing.instance import Packing
from stowly.packing.instance.grids import merged, overlapping, shifted, split
from stowly.packing.search.annealing import MENDING, SEARCHING, anneal
from stowly.packing.search.clock import Clock
from stowly.packing.search.loader import Loader, Turn

_TRIES = 24
_MOST_BOXES_ONE_BY_ONE = 3000  # In a larger load, a box that breaks a rule takes its whole grid with it.


def repaired(
    packings: Sequence[Packing], loader: Loader, gently: bool, threads: int, seed: int, clock: Clock
) -> list[Packing]:
    """Keep each box that may stay, and put the others, and any new cargo, where there is room.

    If `gently`, few of the boxes that may stay are moved to make room. The packings must be of the loader's instance.
    The result may still break a rule about several containers.
    """
    mended = [_feasible_part(packing) for packing in packings]
    for index in sorted(range(len(mended)), key=lambda i: (packings[i].volume == mended[i].volume, mended[i].fullness)):
        packing, spare = mended[index], loader.instance.loadable - sum(each.counts for each in mended)
        if spare.any() or packing.bin_type.judges_whole_loads:
            turn = clock.share(1 / len(mended))
            mended[index] = _refilled(packing, spare.clip(0), gently, threads, seed, turn)
    return loader.complete(mended, Turn(clock, 0.0, loader.instance.boxes.volume), may_give_up=False)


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
