"""Ranking the blocks that could go in a space.

A block scores its value, less for many boxes, times powers of the share of its surface that touches something and of
the share of the space that stays usable (Araya and others' VCS), with a preference for tops level with a neighbour's.
Coordinates here start at the space's anchored corner and grow into the space.
"""

import math

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.kernels.bits import lowest_bit
from stowly.packing.kernels.blocks import in_stock, size_level
from stowly.packing.kernels.compiler import inlined, inner
from stowly.packing.kernels.geometry import bucket_of, footprints_overlap, scramble, set_bounds
from stowly.packing.kernels.records import SIZE_LEVELS, SLACK, Catalogue, Layout, Record, Records, Setup
from stowly.packing.kernels.spots import try_block

MOST_FACES = 48
_MANY_BOXES = 80
_MANY_KINDS, _PATIENCE = 400, 600  # Among so many kinds, one of the next few hundred blocks is as good as any.
_TOUCH = 0.04  # A gap of up to this share of the block's edge counts as contact.
_BOTTOM = 4  # Faces are numbered 2 * axis, plus 1 for the far side.


@inlined
def _local(low: int, high: int, start: int, end: int, flipped: int) -> tuple[float, float]:
    return (float(end - high), float(end - low)) if flipped else (float(low - start), float(high - start))


@inlined
def _add_face(faces: FloatArray, face: int, gap: float, u: tuple[float, float], v: tuple[float, float]) -> None:
    """Row 0 of each face holds its count; the others (gap, u0, u1, v0, v1) of a rectangle beyond it."""
    count = int(faces[face, 0, 0])
    if count + 1 < MOST_FACES:
        faces[face, 0, 0] = row = count + 1
        faces[face, row, 0], faces[face, row, 1], faces[face, row, 2] = gap, u[0], u[1]
        faces[face, row, 3], faces[face, row, 4] = v[0], v[1]


@inlined
def _merge_last_tops(faces: FloatArray) -> None:
    """Join the newest two tops while they form a rectangle, so that a grid's columns become one."""
    row = int(faces[_BOTTOM, 0, 0])
    while row > 1:
        a, b = faces[_BOTTOM, row - 1], faces[_BOTTOM, row]
        same_u, same_v = a[1] == b[1] and a[2] == b[2], a[3] == b[3] and a[4] == b[4]
        if not ((same_u and (a[3] == b[4] or a[4] == b[3])) or (same_v and (a[1] == b[2] or a[2] == b[1]))):
            break
        a[1], a[2], a[3], a[4] = min(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3]), max(a[4], b[4])
        row -= 1
    faces[_BOTTOM, 0, 0] = row


@inlined
def _survey(setup: Setup, layout: Layout, space: Record, faces: FloatArray) -> None:
    """List what lies against each face of the space."""
    job, flip = setup.job, space.flip
    length, width, height = float(space.x1 - space.x0), float(space.y1 - space.y0), float(space.z1 - space.z0)
    on_tops = job.supported and space.z0 > 0
    walls = (
        _local(0, job.x, space.x0, space.x1, flip & 1),
        _local(0, job.y, space.y0, space.y1, flip & 2),
        _local(0, job.z, space.z0, space.z1, flip & 4),
    )
    everywhere = (0.0, math.inf)
    for face in range(6):
        faces[face, 0, 0] = 0
        size = (length, width, height)[face >> 1]
        gap = walls[face >> 1][1] - size if face & 1 else -walls[face >> 1][0]
        if gap <= _TOUCH * size and not (on_tops and face == _BOTTOM):
            _add_face(faces, face, gap, everywhere, everywhere)
    reach_x, reach_y, reach_z = int(_TOUCH * length), int(_TOUCH * width), int(_TOUCH * height)
    for i in range(layout.tally.solids):
        a = layout.solids[i]
        gap_x, gap_y = max(a.x0 - space.x1, space.x0 - a.x1), max(a.y0 - space.y1, space.y0 - a.y1)
        gap_z = max(a.z0 - space.z1, space.z0 - a.z1)
        if (
            (gap_x > reach_x)
            | (gap_y > reach_y)
            | (gap_z > reach_z)
            | (int(gap_x < 0) + int(gap_y < 0) + int(gap_z < 0) != 2)
        ):
            continue
        x, y = _local(a.x0, a.x1, space.x0, space.x1, flip & 1), _local(a.y0, a.y1, space.y0, space.y1, flip & 2)
        z = _local(a.z0, a.z1, space.z0, space.z1, flip & 4)
        if gap_x >= 0:
            _add_face(faces, int(x[1] > 0), float(gap_x), y, z)
        elif gap_y >= 0:
            _add_face(faces, 2 + int(y[1] > 0), float(gap_y), x, z)
        elif z[1] > 0 or not on_tops:
            _add_face(faces, 4 + int(z[1] > 0), float(gap_z), x, y)
    c = layout.levels[bucket_of(space.z0)] if on_tops else -1
    while c >= 0:
        a = layout.columns[c]
        c = a.next
        if a.z1 == space.z0 and footprints_overlap(a, space) and setup.kinds[a.kind].stackable:
            x, y = _local(a.x0, a.x1, space.x0, space.x1, flip & 1), _local(a.y0, a.y1, space.y0, space.y1, flip & 2)
            _add_face(faces, _BOTTOM, 0.0, x, y)
            _merge_last_tops(faces)


@inlined
def _touching(
    faces: FloatArray, face: int, gap: float, u: float, du: float, v: float, dv: float
) -> tuple[float, float]:
    """Area of a block's face within `gap` of something, and the length of its upper edge that is level with that."""
    area = level = 0.0
    for row in range(1, int(faces[face, 0, 0]) + 1):
        if faces[face, row, 0] <= gap:
            along = max(0.0, min(u + du, faces[face, row, 2]) - max(u, faces[face, row, 1]))
            area += along * max(0.0, min(v + dv, faces[face, row, 4]) - max(v, faces[face, row, 3]))
            level += along * (faces[face, row, 4] == dv)
    return min(area, du * dv), level


@inlined
def _usable(usable: FloatArray, axis: int, edge: float, rest: float) -> float:
    """Share of `edge + rest` that boxes can still fill, once `edge` is taken."""
    if rest <= 0:
        return 1.0
    return (edge + usable[axis, int(rest * usable[axis, usable.shape[1] - 1])]) / (edge + rest)


@inlined
def _misplacement(job: Record, kind: Record, space: Record, dx: float, dy: float, dz: float) -> float:
    """From 0 to 1, how much the pulls mind a block at its best place in the space. With no pull it is a half."""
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
            _survey(setup, layout, space, faces)
            if on_tops:
                end_x = end_y = carrying = 0.0
                for row in range(1, int(faces[_BOTTOM, 0, 0]) + 1):
                    top = faces[_BOTTOM, row]
                    end_x, end_y = max(end_x, min(length, top[2])), max(end_y, min(width, top[4]))
                    carrying += (min(length, top[2]) - max(0.0, top[1])) * (min(width, top[4]) - max(0.0, top[3]))
        if bits and (catalogue.blocks[word << 6].promise <= floor or looked > patience):
            break
        while bits:
            b = (word << 6) + lowest_bit(bits)
            bit = bits & ~(bits - np.uint64(1))
            bits ^= bit
            block = catalogue.blocks[b]
            dx, dy, dz, kind = float(block.dx), float(block.dy), float(block.dz), setup.kinds[block.kind]
            needed = 0.97 * kind.support * dx * dy
            looked += 1
            if (dx > length) | (dy > width) | (dz > height) | (needed > carrying):
                continue
            if space.z0 + block.dz > job.ceiling and (space.z0 or block.dz > kind.lowest):
                continue
            x, y = min(start_x, length - dx), min(start_y, width - dy)
            score = block.promise
            if style.noise:
                score *= _power(scramble(style.salt + 7919 * block.kind) * scramble(style.salt + b) ** 0.5, style.noise)
            if style.favourite >= 0 and block.kind != style.favourite:
                score *= 1e-3
            if style.eagerness:
                score *= _power(0.5 + 0.5 * kind.lead, style.eagerness)
            if job.smooth:
                score *= math.exp(-style.aversion * _misplacement(job, kind, space, dx, dy, dz))
            upwards = dz / height if kind.bare else _usable(usable, 2, dz, height - dz)
            score *= _power(
                _usable(usable, 0, dx, end_x - x - dx) * _usable(usable, 1, dy, end_y - y - dy) * upwards, style.waste
            )
            gap_x, gap_y, gap_z = _TOUCH * dx, _TOUCH * dy, _TOUCH * dz
            surface = 2 * (dx * dy + dx * dz + dy * dz)
            # A face with open space before it touches nothing, which rules most blocks out cheaply.
            most = dy * dz * (1 + (length - x - dx <= gap_x)) + dx * dz * (1 + (width - y - dy <= gap_y))
            most += dx * dy * (1 + (height - dz <= gap_z))
            if score * _power(most / surface, style.contact) <= floor:
                continue
            looked += 4
            snapped_x, snapped_y = (0.0 if x <= style.snap * dx else x), (0.0 if y <= style.snap * dy else y)
            base = _touching(faces, _BOTTOM, gap_z, snapped_x, dx, snapped_y, dy)[0]
            if base >= needed / 0.97 + 0.04 * dx * dy:
                x, y = snapped_x, snapped_y
            elif x != snapped_x or y != snapped_y:
                base = _touching(faces, _BOTTOM, gap_z, x, dx, y, dy)[0]
            if on_tops and base < needed and not (kind.guided and (block.boxes == 1 or not large)):
                continue
            near_x, far_x = (
                _touching(faces, 0, gap_x - x, y, dy, 0.0, dz),
                _touching(faces, 1, gap_x - (length - x - dx), y, dy, 0.0, dz),
            )
            near_y, far_y = (
                _touching(faces, 2, gap_y - y, x, dx, 0.0, dz),
                _touching(faces, 3, gap_y - (width - y - dy), x, dx, 0.0, dz),
            )
            above = _touching(faces, 5, gap_z - (height - dz), x, dx, y, dy)[0]
            contact = base + above + near_x[0] + far_x[0] + near_y[0] + far_y[0]
            score *= _power(max(contact / surface, 0.05), style.contact)
            if job.supported and height - dz >= job.least_z:
                level = min(1.0, (near_x[1] + far_x[1] + near_y[1] + far_y[1]) / min(dx, dy))
                score *= (1 - style.level * (1 - level)) * _power(
                    block.top_x * (block.top_y / (dx * dy)), style.overhang
                )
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
            set_bounds(
                move,
                space.x1 - int(x) - block.dx if space.flip & 1 else space.x0 + int(x),
                space.y1 - int(y) - block.dy if space.flip & 2 else space.y0 + int(y),
                space.z1 - block.dz if space.flip & 4 else space.z0,
                block.dx,
                block.dy,
                block.dz,
            )
            if ruled or (job.columns and (space.z0 or block.last - block.first > 1 or not kind.stackable)):
                # After the terms refuse a block, only much smaller ones of its kind are tried here.
                retry = spots[kind_rows + block.kind]
                if ruled and retry[0] == visit and block.boxes > retry[1]:
                    continue
                penalty = try_block(setup, layout, catalogue.parts, block.first, block.last, space, move, spots)
                if not penalty < math.inf:
                    if penalty != math.inf:
                        retry[0], retry[1] = visit, 0
                    elif block.boxes > (1 if large else 4) and block.last - block.first == 1:
                        retry[0], retry[1] = visit, block.boxes * (2 if large else 3) // 4
                    continue
                if penalty:
                    score *= math.exp(-style.aversion * min(2.0, penalty / math.sqrt(block.boxes)))
                    if score <= floor:
                        continue
            move.score = score
            place = found
            while place and moves[place - 1].score < score:
                place -= 1
            if place < found:
                moves[found + 1] = move
                for i in range(found, place, -1):
                    moves[i] = moves[i - 1]
                moves[place] = moves[found + 1]
            found = min(found + 1, wanted)
            if found == wanted:
                floor = moves[found - 1].score
                if len(setup.kinds) > _MANY_KINDS:
                    patience = min(patience, looked + _PATIENCE)
    tally.work += 4 + (looked + len(alive) + tally.solids) // 8
    return found
