"""Where the model earns its time in `auto`: on a few dozen boxes that may fit together with hardly a gap.

Its proposals, repaired by annealing, race annealing from nothing under the lowest ceiling that the cargo's volume
allows. The model is consulted again only for as long as it is ahead.
"""

from dataclasses import replace

from stowly.diffusion import MAX_BOXES
from stowly.packing import bounds
from stowly.packing.annealing import anneal
from stowly.packing.clock import Clock
from stowly.packing.filling import Filling
from stowly.packing.fleet import Fleet
from stowly.packing.proposals import SECONDS_PER_BOX_STEP, Proposer

_FEWEST_BOXES = 12  # Below this, annealing has tried everything before the model is loaded.
_TIGHT = 0.95
_CLOSE = 0.9  # Cargo of which annealing gets less than this under the ceiling is loose, and the model is lost on it.
_BATCH = 8
_MOST_FOR_A_FIRST_BATCH, _MOST_IN_ALL = 0.25, 0.75


def consult_model(fleet: Fleet, proposer: Proposer, clock: Clock) -> None:
    cargo, threads = fleet.cargo, fleet.threads
    hold = next((hold for hold in fleet.freight.holds if bounds.could_hold(hold, cargo)), None)
    if not _FEWEST_BOXES <= cargo.sum() <= MAX_BOXES or hold is None or hold.ordinal is not None:
        return
    batch_seconds = _BATCH * cargo.sum() * proposer.options.steps * SECONDS_PER_BOX_STEP / threads
    envelope = [*hold.extent[:2], int(min(hold.extent[2], bounds.least_reach(hold, cargo, 2, list(hold.extent))))]
    tight = cargo @ fleet.freight.volume >= _TIGHT * envelope[0] * float(envelope[1]) * envelope[2] > 0
    if not tight or batch_seconds > _MOST_FOR_A_FIRST_BATCH * clock.left:
        return
    clock = clock.share(_MOST_IN_ALL)
    unaided, aided = (Filling(hold, cargo, proposer.settings.seed) for _ in range(2))
    for filling in (unaided, aided):
        filling.confine(envelope)
    anneal(unaided, clock.within(batch_seconds / 2), threads)
    winner = unaided.stowage()
    if unaided.best.tally.value < _CLOSE * unaided.value:
        return
    while not unaided.complete and not aided.complete and clock.left > batch_seconds:
        candidates = sorted(proposer.propose(aided, clock, threads, _BATCH), key=lambda candidate: candidate.standing)
        if candidates and not candidates[0].tally.boxes:
            winner = candidates[0].stowage(aided)
            break
        for first in range(0, len(candidates) // 2, threads):
            starts = [candidate.grids for candidate in candidates[first : first + threads]]
            anneal(aided, clock.within(batch_seconds * threads / _BATCH), threads, starts)
            if aided.complete:
                break
        if aided.best.tally.value <= unaided.best.tally.value:
            break
        winner = replace(aided.stowage(), source="diffusion + search")
    fleet.consider([winner])
