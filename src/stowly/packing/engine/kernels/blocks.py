"""Making blocks, and the tables that find them quickly."""

import math

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine.kernels.compiler import inner, kernel
from stowly.packing.engine.kernels.geometry import scramble, set_bounds
from stowly.packing.engine.kernels.records import SIZE_LEVELS, SIZE_ROWS, Block, BlockList, Job, Setup
from stowly.packing.instance.bin_type import Shape
from stowly.packing.instance.grids import Grids
from stowly.packing.instance.records import Records
from stowly.packing.instance.scale import SLACK


@inner
def _next_count(count: int, most: int, growth: float) -> int:
    """Counts grow by a ratio, but never step over the most that fits."""
    return most + 1 if count == most else min(most, max(count + 1, int(count * growth)))


@kernel
def make_grids(
    setup: Setup, shapes: Records[Shape], left: IntArray, growth: float, blocks: Records[Block], parts: Grids
) -> int:
    """Blocks of one shape each. Returns their number, or -1 if there are more than `blocks` can hold."""
    job, count = setup.job, 0
    for s in range(len(shapes)):
        shape, box_type = shapes[s], setup.box_types[shapes[s].box_type]
        most = min(shape.most, left[shape.box_type])
        if box_type.weight * most > job.payload * SLACK:
            most = int(job.payload * SLACK / box_type.weight)
        nz, most_z = 1, min(most, shape.nz, job.z // shape.dz)
        while nz <= most_z:
            ny, most_y = 1, min(most // nz, shape.ny, job.y // shape.dy)
            while ny <= most_y:
                nx, most_x = 1, min(most // (ny * nz), shape.nx, job.x // shape.dx)
                while nx <= most_x:
                    if count == len(blocks):
                        return -1
                    block, part, boxes = blocks[count], parts[count], nx * ny * nz
                    part.box_type, part.dx, part.dy, part.dz = shape.box_type, shape.dx, shape.dy, shape.dz
                    part.nx, part.ny, part.nz = nx, ny, nz
                    set_bounds(part, 0, 0, 0, nx * shape.dx, ny * shape.dy, nz * shape.dz)
                    block.dx, block.dy, block.dz, block.top_x, block.top_y = part.x1, part.y1, part.z1, part.x1, part.y1
                    block.first, block.last, block.boxes, block.box_type = count, count + 1, boxes, shape.box_type
                    block.key = boxes * int(scramble(shape.box_type + 1) * 2**31)
                    block.volume = float(block.dx) * block.dy * block.dz
                    block.weight, block.value = boxes * box_type.weight, boxes * box_type.value
                    count += 1
                    nx = _next_count(nx, most_x, growth)
                ny = _next_count(ny, most_y, growth)
            nz = _next_count(nz, most_z, growth)
    return count


@inner
def _is_new(seen: IntArray, dx: int, dy: int, dz: int, key: int) -> bool:
    """Enter a block's size and contents in the hash set `seen`, and say whether they were missing."""
    mark = (key + dx % 1000003 * 7919 + dy % 1000003 * 15485863 + dz % 1000003 * 32452843867) * 2 + 1
    slot = mark % 2147483647 % len(seen)
    while seen[slot] and seen[slot] != mark:
        slot = (slot + 1) % len(seen)
    missing = seen[slot] == 0
    seen[slot] = mark
    return missing


@inner
def in_stock(left: IntArray, parts: Grids, a: Block, b: Block, both: bool) -> bool:
    """Whether the boxes left are enough for block `a`, or for `both` blocks."""
    enough = True
    for sign in (1, -1):
        for block in range(1 + both):
            for p in range(b.first if block else a.first, b.last if block else a.last):
                part = parts[p]
                left[part.box_type] -= sign * part.nx * part.ny * part.nz
                enough &= left[part.box_type] >= 0
    return enough


@inner
def _top_of(a: Block, b: Block, axis: int) -> tuple[int, int]:
    """The solid top of `a` joined to `b` along the axis."""
    if axis == 2:
        return b.top_x, b.top_y
    if a.dz == b.dz and axis == 0 and a.top_x == a.dx:
        return a.dx + b.top_x, min(a.top_y, b.top_y)
    if a.dz == b.dz and axis == 1 and a.top_y == a.dy:
        return min(a.top_x, b.top_x), a.dy + b.top_y
    return a.top_x, a.top_y


@inner
def _joined_size(a: Block, b: Block, axis: int) -> tuple[int, int, int]:
    dx = a.dx + b.dx if axis == 0 else max(a.dx, b.dx)
    dy = a.dy + b.dy if axis == 1 else max(a.dy, b.dy)
    return dx, dy, a.dz + b.dz if axis == 2 else a.dz


@inner
def _may_join(setup: Setup, a: Block, b: Block, axis: int, fill: float, overhang: float) -> bool:
    job, (dx, dy, dz) = setup.job, _joined_size(a, b, axis)
    if (dx > job.x) | (dy > job.y) | (dz > job.z) | ((a.volume + b.volume) * SLACK < fill * dx * dy * dz):
        return False
    own, other = setup.box_types[a.box_type], setup.box_types[b.box_type]
    if other.alone or other.phase != own.phase or a.weight + b.weight > job.payload * SLACK:
        return False
    return not (axis == 2 and job.supported and (b.dx > a.top_x * (1 + overhang) or b.dy > a.top_y * (1 + overhang)))


@inner
def _join(a: Block, b: Block, axis: int, block: Block, parts: Grids, first: int) -> None:
    """Make `block` of `b` after `a` along the axis, with its grids in `parts` from `first` on."""
    block.first = block.last = first
    for p in range(a.first, a.last):
        parts[block.last] = parts[p]
        block.last += 1
    for p in range(b.first, b.last):
        part = parts[p]
        x, y, z = part.x0 + a.dx * (axis == 0), part.y0 + a.dy * (axis == 1), part.z0 + a.dz * (axis == 2)
        parts[block.last] = part
        set_bounds(parts[block.last], x, y, z, part.x1 - part.x0, part.y1 - part.y0, part.z1 - part.z0)
        block.last += 1
    block.dx, block.dy, block.dz = _joined_size(a, b, axis)
    block.top_x, block.top_y = _top_of(a, b, axis)
    block.boxes, block.box_type, block.key = a.boxes + b.boxes, a.box_type, a.key + b.key
    block.volume, block.weight, block.value = a.volume + b.volume, a.weight + b.weight, a.value + b.value


@inner
def _first_from(rows: IntArray, row: int, least: float) -> int:
    """Where a sorted row reaches this value."""
    start, stop = 0, rows.shape[1]
    while start < stop:
        middle = (start + stop) // 2
        start, stop = (middle + 1, stop) if rows[row, middle] < least else (start, middle)
    return start


@kernel
def join_blocks(
    setup: Setup,
    left: IntArray,
    blocks: Records[Block],
    parts: Grids,
    counts: IntArray,
    partners: IntArray,
    seen: IntArray,
    fill: float,
    overhang: float,
) -> None:
    """One round of joining pairs that are at least `fill` solid, each with one block from `counts[0]` on.

    `counts` is (first new block, blocks, parts, pairs that may still be looked at) and is moved on. Row 0 of
    `partners` has the blocks in the order in which to take them; rows 1 and 2 have them by width and by height, and
    rows 3 and 4 those sizes.
    """
    job, fresh, known = setup.job, counts[0], counts[1]
    counts[0] = known
    for i in range(known if fresh == 0 else 0):
        _is_new(seen, blocks[i].dx, blocks[i].dy, blocks[i].dz, blocks[i].key)
    for turn in range(3 * known):
        i, axis = partners[0, turn // 3], turn % 3
        a = blocks[i]
        if setup.box_types[a.box_type].alone or counts[3] < 0:
            continue
        row, size = (1, a.dy) if axis == 2 else (2, a.dz)
        spread = 0.0 if job.supported and axis < 2 else 2.5 * (1 - fill)
        for place in range(_first_from(partners, row + 2, size * (1 - spread)), known):
            if partners[row + 2, place] > (size * (1 + spread) if axis == 2 else size):
                break
            counts[3] -= 1
            b = blocks[partners[row, place]]
            if max(i, partners[row, place]) < fresh or not _may_join(setup, a, b, axis, fill, overhang):
                continue
            dx, dy, dz = _joined_size(a, b, axis)
            if not in_stock(left, parts, a, b, True) or not _is_new(seen, dx, dy, dz, a.key + b.key):
                continue
            if counts[1] == len(blocks) or counts[2] + a.last - a.first + b.last - b.first > len(parts):
                counts[0] = counts[1]
                return
            _join(a, b, axis, blocks[counts[1]], parts, counts[2])
            counts[1], counts[2] = counts[1] + 1, blocks[counts[1]].last


@inner
def size_level(size: float, extent: int) -> int:
    return int(size * (SIZE_LEVELS / extent))


@inner
def size_rows(job: Job, dx: float, dy: float, dz: float) -> tuple[int, int, int]:
    """The rows of a block list's `fits` for these edges. The row before each has only blocks that are shorter."""
    return (
        1 + size_level(dx, job.length),
        1 + size_level(dy, job.width) + SIZE_ROWS,
        1 + size_level(dz, job.height) + 2 * SIZE_ROWS,
    )


@inner
def count_level(count: int) -> int:
    """Exact for small counts, and three levels to a doubling after that."""
    return count if count < 8 else 8 + int(3 * math.log2(count / 8))


@kernel
def count_stock_rows(left: IntArray, rows: IntArray) -> None:
    for box_type in range(len(left)):
        rows[box_type + 1] = rows[box_type] + count_level(left[box_type])


@inner
def _tabulate_rows(usable: FloatArray, shapes: Records[Shape], axis: int, extent: int) -> None:
    """The longest row of box edges that fits each length along the axis."""
    cells = usable.shape[1] - 1
    cell = max(1.0, extent / (cells - 1))
    usable[axis, cells] = 1 / cell
    for s in range(len(shapes)):
        step = max(1, int((shapes[s].dx, shapes[s].dy, shapes[s].dz)[axis] / cell))
        if step < cells and not usable[axis, step]:
            usable[axis, step] = step * cell
            for i in range(step + 1, cells):
                if usable[axis, i - step]:
                    usable[axis, i] = i * cell
    for i in range(1, cells):
        usable[axis, i] = max(usable[axis, i], usable[axis, i - 1])


@kernel
def index_blocks(setup: Setup, block_list: BlockList, shapes: Records[Shape], needs: IntArray) -> None:
    """Fill the block list's tables. `fits`, `usable` and `needs` must be zeros, and `stock` all ones."""
    job, fits, stock, rows = setup.job, block_list.fits, block_list.stock, block_list.stock_rows
    for b in range(len(block_list.blocks)):
        block, word, bit = block_list.blocks[b], b >> 6, np.uint64(1) << np.uint64(b & 63)
        for row in size_rows(job, float(block.dx), float(block.dy), float(block.dz)):
            fits[row, word] |= bit
        for p in range(block.first, block.last):
            part = block_list.parts[p]
            needs[part.box_type] += part.nx * part.ny * part.nz
        for p in range(block.first, block.last):
            box_type = block_list.parts[p].box_type
            for row in range(rows[box_type], min(rows[box_type + 1], rows[box_type] + count_level(needs[box_type]))):
                stock[row, word] &= ~bit
            needs[box_type] = 0
    for axis in range(3):
        for row in range(axis * SIZE_ROWS + 1, (axis + 1) * SIZE_ROWS):
            for word in range(fits.shape[1]):
                fits[row, word] |= fits[row - 1, word]
        _tabulate_rows(block_list.usable, shapes, axis, (job.length, job.width, job.height)[axis])
