"""Making packings fit an instance that has changed, while moving little."""

from collections.abc import Sequence

from stowly.packing.engine import Knapsack
from stowly.packing.instance import Packing
from stowly.packing.instance.grids import merged, overlapping, shifted, split
from stowly.packing.search.annealing import MENDING, anneal
from stowly.packing.search.clock import Clock
from stowly.packing.search.loader import Loader, Turn

_MOST_BOXES_ONE_BY_ONE = 3000  # In a larger load, a box that breaks a rule takes its whole grid with it.


def repaired(packings: Sequence[Packing], loader: Loader, threads: int, seed: int, clock: Clock) -> list[Packing]:
    """Keep each box that may stay, and put the others, and any new cargo, where there is room.

    The packings must be of the loader's instance. The result may still break a rule about several containers.
    """
    mended = [_feasible_part(packing) for packing in packings]
    for index in sorted(range(len(mended)), key=lambda i: (packings[i].volume == mended[i].volume, mended[i].fullness)):
        packing, spare = mended[index], loader.instance.loadable - sum(each.counts for each in mended)
        if spare.any() or packing.bin_type.judges_whole_loads:
            knapsack = Knapsack(packing.bin_type, packing.counts + spare.clip(0), seed)
            knapsack.job.movable_x = knapsack.job.movable_y = 0  # Sliding would move every box.
            anneal(knapsack, clock.share(1 / len(mended)), threads, [packing.grids], heat=MENDING)
            mended[index] = knapsack.packing()
    return loader.complete(mended, Turn(clock, 0.0, loader.instance.boxes.volume), may_give_up=False)


def _feasible_part(packing: Packing) -> Packing:
    bin_type, grids = packing.bin_type, shifted(packing.loose_grids, packing.shift)
    knapsack, grids = Knapsack(bin_type, packing.counts), grids[~overlapping(grids, bin_type.fixed)]
    kept = Packing(bin_type, knapsack.feasible_part(grids), source=packing.source)
    if kept.volume < packing.volume and packing.counts.sum() <= _MOST_BOXES_ONE_BY_ONE:
        boxes = Packing(bin_type, knapsack.feasible_part(split(grids, 0, 2, 1))).loose_grids
        kept = Packing(bin_type, knapsack.feasible_part(merged(boxes)), source=packing.source)
    return kept
