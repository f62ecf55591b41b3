"""Ranking the blocks that could go in a space.

A block scores its value, less for many boxes, times powers of the share of its surface that touches something and of
the share of the space that stays usable (Araya and others' VCS), with a preference for tops level with a neighbour's.
"""

import math

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.kernels.bits import lowest_bit
from stowly.packing.kernels.blocks import in_stock, size_level
from stowly.packing.kernels.compiler import inlined, inner
from stowly.packing.kernels.faces import (
    BOTTOM,
    TOUCH,
    Triple,
    contact_above_base,
    most_contact,
    platform,
    survey,
    touching,
)
from stowly.packing.kernels.geometry import scramble, set_bounds
from stowly.packing.kernels.records import SIZE_LEVELS, SLACK, Catalogue, Layout, Record, Records, Setup
from stowly.packing.kernels.spots import try_block

_MANY_BOXES = 80
_MANY_KINDS, _PATIENCE = 400, 600  # Among so many kinds, one of the next few hundred blocks is as good as any.
_ROUGHLY = 0.97  # Areas here only sieve; the feasibility test has the exact word.
_SNAP_MARGIN = 0.04  # of a base, beyond the support needed, for a block to overhang towards the corner


@inlined
def _usable(usable: FloatArray, axis: int, edge: float, rest: float) -> float:
    """Share of `edge + rest` that boxes can still fill, once `edge` is taken."""
    if rest <= 0:
        return 1.0
    return (edge + usable[axis, int(rest * usable[axis, usable.shape[1] - 1])]) / (edge + rest)


@inlined
def _misplacement(job: Record, kind: Record, space: Record, size: Triple) -> float:
    """From 0 to 1, how much the pulls mind a block at its best place in the space. With no pull it is a half."""
    dx, dy, dz = size
    x = space.x0 + dx / 2 if kind.pull_x > 0 else space.x1 - dx / 2
    y = space.y0 + dy / 2 if kind.pull_y > 0 else space.y1 - dy / 2
    along = kind.pull_x * (x / job.x - 0.5) + kind.pull_y * (y / job.y - 0.5)
    return 0.5 + along + kind.pull_z * ((space.z0 + dz / 2) / job.z - 0.5)


@inlined
def _power(base: float, exponent: float) -> float:
    """`base ** exponent` for bases up to 1, by straight lines between whole exponents."""
    result = 1.0
    for _ in range(int(exponent)):
        result *= base
    return result * (1 + (exponent - int(exponent)) * (base - 1))


@inlined
def _taste(job: Record, style: Record, space: Record, kind: Record, block: Record, b: int, size: Triple) -> float:
    """A factor of at most 1 for what the style and the pulls think of block `b`."""
    factor = 1.0
    if style.noise:
        factor *= _power(scramble(style.salt + 7919 * block.kind) * scramble(style.salt + b) ** 0.5, style.noise)
    if style.favourite >= 0 and block.kind != style.favourite:
        factor *= 1e-3
    if style.eagerness:
        factor *= _power(0.5 + 0.5 * kind.lead, style.eagerness)
    if job.smooth:
        factor *= math.exp(-style.aversion * _misplacement(job, kind, space, size))
    return factor


@inlined
def _settle(faces: FloatArray, style: Record, size: Triple, x: float, y: float, needed: float) -> Triple:
    """(x, y, area of base touched), once a small gap to the space's corner is closed, if enough still carries it."""
    dx, dy, dz = size
    snapped_x, snapped_y = (0.0 if x <= style.snap * dx else x), (0.0 if y <= style.snap * dy else y)
    base = touching(faces, BOTTOM, TOUCH * dz, snapped_x, dx, snapped_y, dy)[0]
    if base >= needed + _SNAP_MARGIN * dx * dy or (x == snapped_x and y == snapped_y):
        return snapped_x, snapped_y, base
    return x, y, touching(faces, BOTTOM, TOUCH * dz, x, dx, y, dy)[0]


@inlined
def _locate(move: Record, space: Record, block: Record, x: int, y: int) -> None:
    low_x = space.x1 - x - block.dx if space.flip & 1 else space.x0 + x
    low_y = space.y1 - y - block.dy if space.flip & 2 else space.y0 + y
    set_bounds(move, low_x, low_y, space.z1 - block.dz if space.flip & 4 else space.z0, block.dx, block.dy, block.dz)


@inlined
def _insert(moves: Records, found: int) -> None:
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
def rank_blocks(
    setup: Setup,
    catalogue: Catalogue,
    layout: Layout,
    style: Record,
    space: Record,
    faces: FloatArray,
    spots: IntArray,
    moves: Records,
    wanted: int,
) -> int:
    """Put the best feasible moves, at most `wanted`, in `moves`. Returns how many, or -1 if no block is small enough.

    `moves` needs one spare row. Rows of `spots` past the spots themselves are scratch, one for each kind.
    """
    job, tally, alive, fits, usable = setup.job, layout.tally, layout.alive, catalogue.fits, catalogue.usable
    length, width, height = float(space.x1 - space.x0), float(space.y1 - space.y0), float(space.z1 - space.z0)
    room = (length, width, height)
    row_x = size_level(space.x1 - space.x0, job.length)
    row_y = size_level(space.y1 - space.y0, job.width) + SIZE_LEVELS + 1
    row_z = size_level(space.z1 - space.z0, job.height) + 2 * (SIZE_LEVELS + 1)
    on_tops = job.supported and space.z0 > 0
    start_x = float(space.x1 - space.anchor_x if space.flip & 1 else space.anchor_x - space.x0)
    start_y = float(space.y1 - space.anchor_y if space.flip & 2 else space.anchor_y - space.y0)
    end_x, end_y, carrying = length, width, math.inf
    found, floor, looked, patience = -1, 0.0, 0, math.inf
    ruled, large = job.terms > 0 or job.loads, tally.boxes + tally.grids > _MANY_BOXES
    visit, kind_rows = tally.work + 1, len(spots) - len(setup.kinds)
    for word in range(len(alive)):
        bits = alive[word] & fits[row_x, word] & fits[row_y, word] & fits[row_z, word]
        if bits and found < 0:
            found = 0
            survey(setup, layout, space, faces)
            if on_tops:
                end_x, end_y, carrying = platform(faces, length, width)
        if bits and (catalogue.blocks[word << 6].promise <= floor or looked > patience):
            break
        while bits:
            b = (word << 6) + lowest_bit(bits)
            bit = bits & ~(bits - np.uint64(1))
            bits ^= bit
            block = catalogue.blocks[b]
            dx, dy, dz, kind = float(block.dx), float(block.dy), float(block.dz), setup.kinds[block.kind]
            size, needed = (dx, dy, dz), kind.support * dx * dy
            looked += 1
            if (dx > length) | (dy > width) | (dz > height) | (_ROUGHLY * needed > carrying):
                continue
            if space.z0 + block.dz > job.ceiling and (space.z0 or block.dz > kind.lowest):
                continue
            x, y = min(start_x, length - dx), min(start_y, width - dy)
            upwards = dz / height if kind.bare else _usable(usable, 2, dz, height - dz)
            kept = _usable(usable, 0, dx, end_x - x - dx) * _usable(usable, 1, dy, end_y - y - dy) * upwards
            score = block.promise * _taste(job, style, space, kind, block, b, size) * _power(kept, style.waste)
            surface = 2 * (dx * dy + dx * dz + dy * dz)
            if score * _power(most_contact(room, size, x, y) / surface, style.contact) <= floor:
                continue
            looked += 4
            x, y, base = _settle(faces, style, size, x, y, needed)
            if on_tops and base < _ROUGHLY * needed and not (kind.guided and (block.boxes == 1 or not large)):
                continue
            contact, level = contact_above_base(faces, room, size, x, y)
            score *= _power(max((base + contact) / surface, 0.05), style.contact)
            if job.supported and height - dz >= job.least_z:
                score *= 1 - style.level * (1 - min(1.0, level / min(dx, dy)))
                score *= _power(block.top_x * (block.top_y / (dx * dy)), style.overhang)
            if score <= floor:
                continue
            closed = style.phased and kind.phase > tally.phase
            if (
                closed
                or tally.weight + block.weight > min(job.payload * SLACK, style.allowance)
                or not in_stock(layout.left, catalogue.parts, block, block, False)
            ):
                alive[word] &= ~bit
                continue
            move = moves[found]
            move.block, move.flip, move.phase = b, space.flip, tally.phase
            _locate(move, space, block, int(x), int(y))
            # One stackable grid on the floor, loaded from above and under no terms, cannot fail the test.
            if ruled or job.door or (job.columns and (space.z0 or block.last - block.first > 1 or not kind.stackable)):
                # After the terms refuse a block, only much smaller ones of its kind are tried here.
                retry = spots[kind_rows + block.kind]
                if ruled and retry[0] == visit and block.boxes > retry[1]:
                    continue
                penalty = try_block(setup, layout, catalogue.parts, block.first, block.last, space, move, spots)
                if not penalty < math.inf:
                    if math.isnan(penalty):
                        retry[0], retry[1] = visit, 0
                    elif block.boxes > (1 if large else 4) and block.last - block.first == 1:
                        retry[0], retry[1] = visit, block.boxes * (2 if large else 3) // 4
                    continue
                if penalty:
                    score *= math.exp(-style.aversion * min(2.0, penalty / math.sqrt(block.boxes)))
                    if score <= floor:
                        continue
            move.score = score
            _insert(moves, found)
            found = min(found + 1, wanted)
            if found == wanted:
                floor = moves[found - 1].score
                if len(setup.kinds) > _MANY_KINDS:
                    patience = min(patience, looked + _PATIENCE)
    tally.work += 4 + (looked + len(alive) + tally.solids) // 8
    return found
