"""Ranking the blocks that could go in a space.

A block scores its value, less for many boxes, times powers of the share of its surface that touches something and of
the share of the space that stays usable (Araya and others' VCS), with a preference for tops level with a neighbour's.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from stowly.cargo.handling import SLENDER
from stowly.core.arrays import FloatArray
from stowly.packing.engine.kernels.bits import lowest_bit
from stowly.packing.engine.kernels.blocks import in_stock, size_rows
from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.faces import (
    BOTTOM,
    TOUCH,
    Triple,
    contact_above_base,
    most_contact,
    platform,
    survey,
    touching,
)
from stowly.packing.engine.kernels.geometry import scramble, set_bounds
from stowly.packing.engine.kernels.records import (
    NEARBY,
    Block,
    BlockList,
    BoxType,
    Job,
    Layout,
    Move,
    Scratch,
    Setup,
    Space,
    Style,
)
from stowly.packing.engine.kernels.runs import ANYHOW, only_type, side_gap, suits_temper
from stowly.packing.engine.kernels.spots import try_block
from stowly.packing.instance.records import Records
from stowly.packing.instance.scale import SLACK

_PASSED_OVER = -1.0
_MANY_BOXES = 80
_ROUGHLY = 0.97  # Areas here only sieve; the feasibility test has the exact word.
_SNAP_MARGIN = 0.04  # of a base, beyond the support needed, for a block to overhang towards the corner


Pair = tuple[float, float]
Rows = tuple[int, int, int]


class Site(NamedTuple):
    """A space as blocks are scored in it. Lengths run from its anchored corner."""

    room: Triple
    start_x: float
    start_y: float
    end_x: float  # How far the tops beneath it reach.
    end_y: float
    carrying: float  # Their area.
    largest: Triple  # No block with a longer edge fits, or is carried.
    on_tops: bool
    crowded: bool  # The load has so many boxes that no single one is worth much searching.


@inner
def _surface(size: Triple) -> float:
    dx, dy, dz = size
    return 2 * (dx * dy + dx * dz + dy * dz)


@inner
def _usable(usable: FloatArray, axis: int, edge: float, rest: float) -> float:
    """Share of `edge + rest` that boxes can still fill, once `edge` is taken."""
    if rest <= 0:
        return 1.0
    return (edge + usable[axis, int(rest * usable[axis, usable.shape[1] - 1])]) / (edge + rest)


@inner
def _misplacement(job: Job, box_type: BoxType, space: Space, size: Triple) -> float:
    """From 0 to 1, how much the pulls mind a block at its best place in the space. With no pull it is a half."""
    dx, dy, dz = size
    x = space.x0 + dx / 2 if box_type.pull_x > 0 else space.x1 - dx / 2
    y = space.y0 + dy / 2 if box_type.pull_y > 0 else space.y1 - dy / 2
    along = box_type.pull_x * (x / job.x - 0.5) + box_type.pull_y * (y / job.y - 0.5)
    return 0.5 + along + box_type.pull_z * ((space.z0 + dz / 2) / job.z - 0.5)


@inner
def _power(base: float, exponent: float) -> float:
    """`base ** exponent` for bases up to 1, by straight lines between whole exponents."""
    result = 1.0
    for _ in range(int(exponent)):
        result *= base
    return result * (1 + (exponent - int(exponent)) * (base - 1))


@inner
def _taste(job: Job, style: Style, space: Space, box_type: BoxType, block: Block, b: int, size: Triple) -> float:
    """A factor of at most 1 for what the style and the pulls think of block `b`."""
    factor = 1.0
    if style.noise:
        factor *= _power(scramble(style.salt + 7919 * block.box_type) * scramble(style.salt + b) ** 0.5, style.noise)
    if style.favourite >= 0 and block.box_type != style.favourite:
        factor *= 1e-3
    if style.eagerness:
        factor *= _power(0.5 + 0.5 * box_type.lead, style.eagerness)
    if job.smooth:
        factor *= math.exp(-style.aversion * _misplacement(job, box_type, space, size))
    return factor


@inner
def _settle(faces: FloatArray, style: Style, size: Triple, x: float, y: float, needed: float) -> Triple:
    """(x, y, area of base touched), once a small gap to the space's corner is closed, if enough still carries it."""
    dx, dy, dz = size
    snapped_x, snapped_y = (0.0 if x <= style.snap * dx else x), (0.0 if y <= style.snap * dy else y)
    base = touching(faces, BOTTOM, TOUCH * dz, snapped_x, dx, snapped_y, dy)[0]
    if base >= needed + _SNAP_MARGIN * dx * dy or (x == snapped_x and y == snapped_y):
        return snapped_x, snapped_y, base
    return x, y, touching(faces, BOTTOM, TOUCH * dz, x, dx, y, dy)[0]


@inner
def _locate(move: Move, space: Space, block: Block, x: int, y: int) -> None:
    low_x = space.x1 - x - block.dx if space.flip & 1 else space.x0 + x
    low_y = space.y1 - y - block.dy if space.flip & 2 else space.y0 + y
    set_bounds(move, low_x, low_y, space.z1 - block.dz if space.flip & 4 else space.z0, block.dx, block.dy, block.dz)


@inner
def _insert(moves: Records[Move], found: int) -> None:
    """Move `moves[found]` up to its place by score."""
    place = found
    while place and moves[place - 1].score < moves[found].score:
        place -= 1
    if place < found:
        moves[found + 1] = moves[found]
        for i in range(found, place, -1):
            moves[i] = moves[i - 1]
        moves[place] = moves[found + 1]


@inner
def _drop_lesser_twin(block_list: BlockList, moves: Records[Move], found: int) -> int:
    """Keep one move for each shape, so that the beam tries other products. Negative if `moves[found]` is the lesser."""
    new = block_list.parts[block_list.blocks[moves[found].block].first]
    for i in range(found):
        old = block_list.parts[block_list.blocks[moves[i].block].first]
        if (old.box_type, old.dx, old.dy) == (new.box_type, new.dx, new.dy):
            if moves[i].score >= moves[found].score:
                return -found
            for j in range(i, found):
                moves[j] = moves[j + 1]
            return found - 1
    return found


@inner
def _site(setup: Setup, layout: Layout, space: Space, faces: FloatArray) -> Site:
    """Also lists in `faces` what lies against the space."""
    length, width, height = float(space.x1 - space.x0), float(space.y1 - space.y0), float(space.z1 - space.z0)
    start_x = float(space.x1 - space.anchor_x if space.flip & 1 else space.anchor_x - space.x0)
    start_y = float(space.y1 - space.anchor_y if space.flip & 2 else space.anchor_y - space.y0)
    on_tops = setup.job.supported > 0 and space.z0 > 0
    survey(setup, layout, space, faces)
    x0, x1, y0, y1, carrying = platform(faces, length, width) if on_tops else (0.0, length, 0.0, width, math.inf)
    carried = max(1e-9, _ROUGHLY * setup.job.least_support)
    largest = min(length, max(0.0, x1 - x0) / carried), min(width, max(0.0, y1 - y0) / carried), height
    crowded = layout.tally.boxes + layout.tally.grids > _MANY_BOXES
    return Site((length, width, height), start_x, start_y, x1, y1, carrying, largest, on_tops, crowded)


@inner
def _score_alone(setup: Setup, block_list: BlockList, style: Style, space: Space, site: Site, b: int) -> Pair:
    """What block `b` scores before its contacts count, and the most that it can with them. 0 if it cannot go here."""
    job, block, usable = setup.job, block_list.blocks[b], block_list.usable
    box_type, (length, width, height) = setup.box_types[block.box_type], site.room
    size = dx, dy, dz = float(block.dx), float(block.dy), float(block.dz)
    if (dx > length) | (dy > width) | (dz > height) | (_ROUGHLY * (box_type.support * dx * dy) > site.carrying):
        return 0.0, 0.0
    if space.z0 + block.dz > job.ceiling and (space.z0 or block.dz > box_type.lowest):
        return 0.0, 0.0
    x, y = min(site.start_x, length - dx), min(site.start_y, width - dy)
    upwards = dz / height if box_type.bare else _usable(usable, 2, dz, height - dz)
    kept = _usable(usable, 0, dx, site.end_x - x - dx) * _usable(usable, 1, dy, site.end_y - y - dy) * upwards
    score = block.promise * _taste(job, style, space, box_type, block, b, size) * _power(kept, style.waste)
    if style.gap < 1:
        part = block_list.parts[block.first]
        leaves_a_tower = block.dz > SLENDER * part.dy and side_gap(part, width - y - dy) > job.void
        score *= style.gap if leaves_a_tower else 1.0
    return score, score * _power(most_contact(site.room, size, x, y) / _surface(size), style.contact)


@inner
def _score_in_place(setup: Setup, scratch: Scratch, site: Site, block: Block, score: float) -> Triple:
    """(score, x, y) once the block has settled among its neighbours. The score is 0 if too little would carry it."""
    job, style, box_type = setup.job, scratch.style, setup.box_types[block.box_type]
    size = dx, dy, dz = float(block.dx), float(block.dy), float(block.dz)
    x, y, needed = (
        min(site.start_x, site.room[0] - dx),
        min(site.start_y, site.room[1] - dy),
        box_type.support * dx * dy,
    )
    x, y, base = _settle(scratch.faces, style, size, x, y, needed)
    may_move = box_type.guided and (block.boxes == 1 or not site.crowded)
    if site.on_tops and base < _ROUGHLY * needed and not may_move:
        return 0.0, x, y
    contact, level = contact_above_base(scratch.faces, site.room, size, x, y)
    score *= _power(max((base + contact) / _surface(size), 0.05), style.contact)
    if job.supported and site.room[2] - dz >= job.least_z:
        score *= 1 - style.level * (1 - min(1.0, level / min(dx, dy)))
        score *= _power(block.top_x * (block.top_y / (dx * dy)), style.overhang)
    return score, x, y


@inner
def _available(setup: Setup, block_list: BlockList, layout: Layout, style: Style, block: Block) -> bool:
    """A block that is not will not be until the next phase."""
    box_type = setup.box_types[block.box_type]
    if style.phased and (box_type.opens if block.loose else box_type.phase) > layout.tally.phase:
        return False
    if layout.tally.weight + block.weight > min(setup.job.payload * SLACK, style.allowance):
        return False
    return in_stock(layout.left, block_list.parts, block, block, False)


@inner
def _approval(
    setup: Setup,
    block_list: BlockList,
    layout: Layout,
    scratch: Scratch,
    space: Space,
    site: Site,
    move: Move,
    visit: int,
) -> float:
    """From 0 to 1, what the feasibility test and the soft terms make of a move, which may shift to a better spot."""
    job, block = setup.job, block_list.blocks[move.block]
    ruled, joined = job.terms > 0 or job.loads or job.crewed, block.last - block.first > 1
    stacks = job.columns and (space.z0 or joined or not setup.box_types[block.box_type].stackable)
    if not (ruled or job.ordered or stacks):
        return 1.0
    if not suits_temper(setup, layout, scratch.style, block, move):
        return _PASSED_OVER
    # After the terms refuse a block, only much smaller ones of its type are tried in this visit to the space.
    retry = scratch.retries[block.box_type]
    if ruled and retry[0] == visit and block.boxes > retry[1]:
        return _PASSED_OVER
    tally = layout.tally
    tally.in_order = (tally.grids + block.last - block.first) * (max(tally.temper, scratch.style.temper) < ANYHOW)
    penalty = try_block(setup, layout, block_list.parts, block.first, block.last, space, move, scratch.spots)
    tally.in_order = 0
    if penalty < math.inf:
        return math.exp(-scratch.style.aversion * min(2.0, penalty / math.sqrt(block.boxes))) if penalty else 1.0
    if math.isnan(penalty):
        retry[0], retry[1] = visit, 0
    elif block.boxes > (1 if site.crowded else 4) and not joined:
        retry[0], retry[1] = visit, block.boxes * (2 if site.crowded else 3) // 4
    return 0.0


@inner
def _within(block_list: BlockList, rows: Rows, word: int) -> Any:
    """The bits of one word of blocks that are within the size levels in `rows`."""
    return block_list.fits[rows[0], word] & block_list.fits[rows[1], word] & block_list.fits[rows[2], word]


@inner
def _on_offer(block_list: BlockList, layout: Layout, rows: Rows, without: int, word: int) -> Any:
    """As `_within`, of the blocks that may be in stock. `without` is -1, or a row of `stock` to leave out."""
    bits = layout.alive[word] & _within(block_list, rows, word)
    return bits if without < 0 else bits & ~block_list.stock[without, word]


@inner
def _rows_short_of_far_sides(job: Job, site: Site) -> Rows:
    length, width, height = site.room
    reaching = 1 / (1 + TOUCH)
    x, y, z = size_rows(job, (length - site.start_x) * reaching, (width - site.start_y) * reaching, height * reaching)
    return x - 1, y - 1, z - 1


@inner
def _enter(block_list: BlockList, moves: Records[Move], found: int, wanted: int, varied: bool) -> int:
    """Give `moves[found]` its rank, and return how many moves are ranked now."""
    found = _drop_lesser_twin(block_list, moves, found) if varied else found
    if found < 0:
        return -found
    _insert(moves, found)
    return min(found + 1, wanted)


@inner
def rank_blocks(
    setup: Setup, block_list: BlockList, layout: Layout, scratch: Scratch, space: Space, wanted: int
) -> int:
    """Put the best feasible moves, at most `wanted`, in `scratch.moves`, which needs one spare row.

    Returns how many, or -1 if no block is small enough. The cheap tests come first, and blocks are sorted by their
    promise, so most are never looked at.
    """
    job, tally, moves, style, words = setup.job, layout.tally, scratch.moves, scratch.style, len(layout.alive)
    rows = size_rows(job, float(space.x1 - space.x0), float(space.y1 - space.y0), float(space.z1 - space.z0))
    only, first = only_type(tally), 0
    without = block_list.stock_rows[only] if only >= 0 and len(block_list.stock) else -1
    while first < words and not _on_offer(block_list, layout, rows, without, first):
        first += 1
    if first == words:
        tally.work += 4 + words // 8
        return -1
    site, visit = _site(setup, layout, space, scratch.faces), tally.work + 1
    rows, short = size_rows(job, *site.largest), _rows_short_of_far_sides(job, site)
    half_touching = _power(0.5, style.contact)  # The most that a block which is short of every far side can be.
    found, floor, looked, patience, refusals = 0, 0.0, 0, math.inf, style.refusals
    for word in range(first, words):
        bits = _on_offer(block_list, layout, rows, without, word)
        if not bits:
            continue
        promise = block_list.blocks[word << 6].promise
        if promise <= floor or looked > patience or refusals <= 0:
            break
        if promise * half_touching <= floor:
            bits &= ~_within(block_list, short, word)
        while bits and refusals > 0:
            b, bit = (word << 6) + lowest_bit(bits), bits & ~(bits - np.uint64(1))
            bits ^= bit
            block, move = block_list.blocks[b], moves[found]
            score, most = _score_alone(setup, block_list, style, space, site, b)
            looked += 1 + 4 * (most > floor)
            score, x, y = _score_in_place(setup, scratch, site, block, score) if most > floor else (0.0, 0.0, 0.0)
            if score <= floor:
                continue
            if not _available(setup, block_list, layout, style, block):
                layout.alive[word] &= ~bit
                continue
            move.block, move.flip, move.phase = b, space.flip, tally.phase
            _locate(move, space, block, int(x), int(y))
            move.score = score * _approval(setup, block_list, layout, scratch, space, site, move, visit)
            if found or tally.grids:  # To give up on an empty container would load nothing at all.
                refusals -= 8 * (move.score == 0) + (move.score < 0)
            if move.score > floor:
                found = _enter(block_list, moves, found, wanted, wanted > 1 and style.loyal > 0 and only < 0)
                if found == wanted:
                    floor, patience = moves[found - 1].score, min(patience, looked + style.patience)
    tally.work += 4 + (looked + words + min(tally.solids, NEARBY)) // 8
    return found
