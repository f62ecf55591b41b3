"""Where the model earns its time in `auto`: on a few dozen boxes that may fit together with hardly a gap.

Its proposals, repaired by annealing, race annealing from nothing under the lowest ceiling that the cargo's volume
allows. The model is consulted again only for as long as it is ahead.
"""

from dataclasses import replace

from stowly.diffusion import MAX_BOXES
from stowly.packing.diffusion.proposals import SECONDS_PER_BOX_STEP, Proposer
from stowly.packing.engine import Knapsack
from stowly.packing.search import bounds
from stowly.packing.search.annealing import anneal
from stowly.packing.search.clock import Clock
from stowly.packing.search.selection import BinSelection

_FEWEST_BOXES = 12  # Below this, annealing has tried everything before the model is loaded.
_TIGHT = 0.95
_CLOSE = 0.9  # Cargo of which annealing gets less than this under the ceiling is loose, and the model is lost on it.
_BATCH = 8
_MOST_FOR_A_FIRST_BATCH, _MOST_IN_ALL = 0.25, 0.75


def consult_model(selection: BinSelection, proposer: Proposer, clock: Clock) -> None:
    cargo, threads = selection.instance.loadable, selection.threads
    bin_type = next((bin_type for bin_type in selection.instance.bin_types if bounds.could_hold(bin_type, cargo)), None)
    if not _FEWEST_BOXES <= cargo.sum() <= MAX_BOXES or bin_type is None or bin_type.ordinal is not None:
        return
    batch_seconds = _BATCH * cargo.sum() * proposer.options.steps * SECONDS_PER_BOX_STEP / threads
    envelope = [
        *bin_type.extent[:2],
        int(min(bin_type.extent[2], bounds.least_reach(bin_type, cargo, 2, list(bin_type.extent)))),
    ]
    tight = cargo @ selection.instance.boxes.volume >= _TIGHT * envelope[0] * float(envelope[1]) * envelope[2] > 0
    if not tight or batch_seconds > _MOST_FOR_A_FIRST_BATCH * clock.left:
        return
    clock = clock.share(_MOST_IN_ALL)
    unaided, aided = (Knapsack(bin_type, cargo, proposer.settings.seed) for _ in range(2))
    for knapsack in (unaided, aided):
        knapsack.confine(envelope)
    anneal(unaided, clock.within(batch_seconds / 2), threads)
    winner = unaided.packing()
    if unaided.best.value < _CLOSE * unaided.value:
        return
    while not unaided.complete and not aided.complete and clock.left > batch_seconds:
        candidates = sorted(proposer.propose(aided, clock, threads, _BATCH), key=lambda candidate: candidate.standing)
        if candidates and not candidates[0].tally.boxes:
            winner = candidates[0].packing(aided)
            break
        for first in range(0, len(candidates) // 2, threads):
            starts = [candidate.grids for candidate in candidates[first : first + threads]]
            anneal(aided, clock.within(batch_seconds * threads / _BATCH), threads, starts)
            if aided.complete:
                break
        if aided.best.value <= unaided.best.value:
            break
        winner = replace(aided.packing(), source="diffusion + search")
    selection.consider([winner])
