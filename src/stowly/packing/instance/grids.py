"""Grids of like boxes, made and taken apart in NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from stowly.core.arrays import BoolArray, IntArray
from stowly.packing.instance.records import Bounds, Records, dtype_of, from_rows, new_records


class Grid(Bounds):
    """A solid array of nx by ny by nz like boxes, each dx by dy by dz. Box type -1 is a zone to keep clear."""

    box_type: int
    dx: int
    dy: int
    dz: int
    nx: int
    ny: int
    nz: int
    depth: int  # Scratch, for whichever kernel is running.
    front: int  # The greatest x1 of this grid and those listed before it.
    back: int  # No grid from this one on has to precede a grid that ends by here.
    # The rest says what must be loaded after it, and is set when it is placed. Spans run across its way in.
    way: int  # The opening that it comes through.
    sweep0: int  # The span that must be empty, at its own height, all the way to the opening.
    sweep1: int
    lane0: int  # The span that must be empty from floor to roof, from the standoff to the opening.
    lane1: int
    standoff: int
    before: int  # It goes in before any grid that has one of these bits in its `after`.
    after: int


Grids = Records[Grid]

REAR, LEFT_SIDE, RIGHT_SIDE, TOP = range(4)
LOADED = 1 << 62
"""The bit that puts boxes which are already loaded before all others."""

LOW, HIGH, BOX_TYPE, EDGES, COUNTS = slice(0, 3), slice(3, 6), 6, slice(7, 10), slice(10, 13)


def table(grids: Grids) -> IntArray:
    """The same memory as rows of integers, to be cut with the slices above."""
    return np.asarray(grids).view(np.int64).reshape(-1, dtype_of(Grid).itemsize // 8)


def make_grids(box_types: ArrayLike, lows: ArrayLike, edges: ArrayLike, counts: ArrayLike) -> Grids:
    grids = new_records(Grid, np.size(box_types))
    rows = table(grids)
    if len(grids):
        rows[:, BOX_TYPE], rows[:, LOW], rows[:, EDGES], rows[:, COUNTS] = box_types, lows, edges, counts
        rows[:, HIGH] = rows[:, LOW] + rows[:, EDGES] * rows[:, COUNTS]
    return grids


def single_boxes(box_types: ArrayLike, lows: ArrayLike, sizes: ArrayLike) -> Grids:
    return make_grids(box_types, lows, sizes, 1)


def clear_zones(bounds: IntArray) -> Grids:
    """From rows of low and high corners."""
    return single_boxes(np.full(len(bounds), -1), bounds[:, :3], bounds[:, 3:] - bounds[:, :3])


def box_counts(grids: Grids, box_types: int) -> IntArray:
    return np.bincount(grids["box_type"], grids["nx"] * grids["ny"] * grids["nz"], box_types).astype(np.int64)


def split(grids: Grids, *axes: int, length: int = 0) -> Grids:
    """Cut each grid along these axes into pieces of up to `length`, and at least one box."""
    rows = table(grids)
    for axis in axes:
        edge, count = EDGES.start + axis, COUNTS.start + axis
        most = np.maximum(1, length // rows[:, edge])
        pieces = -(-rows[:, count] // most)
        rows, most = np.repeat(rows, pieces, axis=0), np.repeat(most, pieces)
        before = most * (np.arange(len(rows)) - np.repeat(np.cumsum(pieces) - pieces, pieces))
        rows[:, count] = np.minimum(most, rows[:, count] - before)
        rows[:, axis] += before * rows[:, edge]
        rows[:, HIGH.start + axis] = rows[:, axis] + rows[:, count] * rows[:, edge]
    return from_rows(Grid, rows)


def merged(boxes: Grids) -> Grids:
    """The reverse of `split(grids, 0, 2, 1)`: neighbours in the order become one grid wherever they form one."""
    rows = table(boxes)
    for axis in (1, 2, 0, 2):  # Layers that were loaded one after another can only be stacked once they are whole.
        others = [part.start + other for part in (LOW, HIGH) for other in range(3) if other != axis]
        alike = [*others, BOX_TYPE, *range(EDGES.start, EDGES.stop)]
        joins = (rows[1:, alike] == rows[:-1, alike]).all(1) & (rows[1:, axis] == rows[:-1, HIGH.start + axis])
        starts = np.flatnonzero(np.append(True, ~joins)[: len(rows)])
        counts, rows = np.add.reduceat(rows[:, COUNTS.start + axis], starts), rows[starts]
        rows[:, COUNTS.start + axis] = counts
        rows[:, HIGH] = rows[:, LOW] + rows[:, EDGES] * rows[:, COUNTS]
    return from_rows(Grid, rows)


def shifted(grids: Grids, shift: tuple[int, int, int]) -> Grids:
    rows = table(grids)
    return make_grids(rows[:, BOX_TYPE], rows[:, LOW] + shift, rows[:, EDGES], rows[:, COUNTS])


def overlapping(grids: Grids, others: Grids) -> BoolArray:
    """Whether each grid shares any room with one of the others."""
    rows, found = table(grids), np.zeros(len(grids), bool)
    for other in table(others):
        found |= ((rows[:, LOW] < other[HIGH]) & (other[LOW] < rows[:, HIGH])).all(1)
    return found
