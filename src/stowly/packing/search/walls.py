"""Rebuilding loads of many boxes wall by wall, so that the crew has as little trouble as can be found."""

import math
from contextlib import suppress

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.core.errors import InputError
from stowly.packing.engine import Knapsack
from stowly.packing.instance import BinType, Instance
from stowly.packing.instance.constraints import Op
from stowly.packing.instance.scale import SLACK
from stowly.packing.objective import Solution, compaction_axes
from stowly.packing.search.annealing import POLISHING, anneal
from stowly.packing.search.arrangement import Arrangement
from stowly.packing.search.beam import Beam
from stowly.packing.search.clock import Clock
from stowly.packing.search.incumbent import Incumbent
from stowly.packing.search.sharing import Sharing
from stowly.rules.terms import Custom

_FILLS = (0.72, 0.79, 0.86)  # Ceilings are tried at which the cargo would fill the whole length so well.
_WORTH_LOWERING = 0.9  # Of the height.
_TRIAL = 0.08  # Of the time, for a narrow sweep under each ceiling.
_SWEEP = 0.88  # Of what is then left, for a wide one under the best. Annealing gets the rest.
_WALL_DEPTH, _LARGE_BOX, _SMALL_LOT = 0.2, 0.4, 0.1
_FEWEST_BOXES = 100
_UNEVEN = 0.05  # Containers whose fills differ by less are left as they are.
_MOST_SPREAD = 12


def builds_walls(bin_type: BinType, cargo: IntArray) -> bool:
    """Few boxes, and wishes that vary with position, are better served by compacting and annealing."""
    smooth = any(each.op in (Op.PULL, Op.ATTRACT) for each in bin_type.constraints)
    formulas = any(isinstance(term, Custom) for term in bin_type.terms)
    return bool(bin_type.crew and cargo.sum() > _FEWEST_BOXES and not smooth and not formulas)


def rebuild_walls(arrangement: Arrangement, firm: Instance, threads: int, seed: int, clock: Clock) -> None:
    """`firm` is the instance with the wishes that are met made hard."""
    bin_type, adopt = firm.counterpart(arrangement.bin_type), arrangement.instance.adopt
    if arrangement.proved:
        return
    knapsack = _swept(bin_type, arrangement.cargo, arrangement.axes[0] == 0, threads, seed, clock.share(_SWEEP))
    if knapsack.complete:
        arrangement.consider(adopt(knapsack.packing()))
    if clock.left and not arrangement.proved:
        starts = [arrangement.packing.grids if knapsack.complete else knapsack.packing().grids]
        knapsack.confine(bin_type.extent)
        anneal(knapsack, clock, threads, starts, -math.inf, heat=POLISHING)
        if knapsack.complete:
            arrangement.consider(adopt(knapsack.packing()))


def _swept(bin_type: BinType, cargo: IntArray, short: bool, threads: int, seed: int, clock: Clock) -> Knapsack:
    """Under the best ceiling. Unless it is to be `short`, a load may be low, to reach into balance and to the door."""
    (length, width, height), volume = bin_type.extent, (cargo + bin_type.fixed_counts) @ bin_type.boxes.volume
    lower = [math.ceil(volume / (fill * length * width)) for fill in _FILLS if not short]
    beams: list[Beam] = []
    for ceiling in (ceilings := [height, *(each for each in lower if each < _WORTH_LOWERING * height)]):
        if beams and not clock.left:
            break
        knapsack = Knapsack(bin_type, cargo, seed, soft=True, values=_urgency(bin_type, cargo))
        with suppress(InputError):  # Boxes that are fixed in place may be higher.
            knapsack.confine([length, width, ceiling])
            beams.append(beam := Beam(knapsack, threads, to_the_end=True))
            beam.greedy(clock)
            beam.sweep(clock.share(_TRIAL * (len(ceilings) > 1)))
    best = min(beams, key=lambda beam: _promise(beam.knapsack))
    best.sweep(clock)
    return best.knapsack


def _urgency(bin_type: BinType, cargo: IntArray) -> FloatArray:
    """Values by which large boxes and small lots go in sooner. A short look ahead would leave them till last."""
    volume, (_, width, height) = bin_type.boxes.volume, bin_type.extent
    wall = _WALL_DEPTH * width * width * height
    return volume * (1 + _LARGE_BOX * np.sqrt(volume / wall) + _SMALL_LOT * np.maximum(0, 1 - cargo * volume / wall))


def _promise(knapsack: Knapsack) -> tuple[float, float, float, int]:
    best = knapsack.best
    return 0.0 if knapsack.complete else knapsack.value - best.value, best.penalty, best.effort, knapsack.job.ceiling


def is_uneven(solution: Solution) -> bool:
    """Whether some containers are crammed, while another has room that could be spent on order."""
    packings = solution.packings
    walled = all(packing.bin_type.crew for packing in packings) and any(
        builds_walls(packing.bin_type, packing.counts) for packing in packings
    )
    if not (walled and 1 < len(packings) <= _MOST_SPREAD) or any(solution.missing) or solution.instance.to_keep:
        return False
    return bool(np.ptp([packing.fullness for packing in packings]) > _UNEVEN)


def spread_evenly(incumbent: Incumbent, firm: Instance, threads: int, seed: int, clock: Clock) -> None:
    """Offer the same containers again, filled about equally, with few products split among them."""
    sharing, volume = Sharing(firm), firm.boxes.volume
    if not sharing.free or sharing.has_needs or not clock.left:
        return
    fleet, cargo, packings = [firm.counterpart(p.bin_type) for p in incumbent.best.packings], firm.loadable, []
    for index, bin_type in enumerate(fleet):
        share = bin_type.volume / sum(each.volume for each in fleet[index:])
        portion = _portion(cargo * bin_type.takes, volume, share * float(cargo @ volume))
        short = compaction_axes(bin_type)[0] == 0
        packing = _swept(bin_type, portion, short, threads, seed, clock.share(share)).packing()
        packings.append(incumbent.instance.adopt(packing))
        cargo = cargo - packing.counts
    if not cargo.any():
        incumbent.offer(packings)


def _portion(cargo: IntArray, volume: FloatArray, wanted: float) -> IntArray:
    """Whole products, large and small alike, up to about the wanted volume. One may be split to make it up."""
    order = np.argsort(-cargo * volume, kind="stable")
    order = order[np.argsort(np.arange(len(order)) * 0.6180339887 % 1)]
    portion = np.zeros_like(cargo)
    for box_type in order.tolist():
        if cargo[box_type] * volume[box_type] <= wanted * SLACK:
            portion[box_type], wanted = cargo[box_type], wanted - cargo[box_type] * volume[box_type]
    largest = np.argmax((cargo - portion) * volume)
    if wanted > _UNEVEN / 2 * (portion @ volume):
        portion[largest] = min(cargo[largest], portion[largest] + math.ceil(wanted / volume[largest]))
    return portion
