"""Arrays of grid records, made and taken apart in NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from stowly.core.arrays import IntArray
from stowly.packing.kernels.records import GRID, Records

LOW, HIGH, KIND, EDGES, COUNTS = slice(0, 3), slice(3, 6), 6, slice(7, 10), slice(10, 13)


def table(grids: Records) -> IntArray:
    """The same memory as rows of integers, to be cut with the slices above."""
    return grids.view(np.int64).reshape(-1, GRID.itemsize // 8)


def make_grids(kinds: ArrayLike, lows: ArrayLike, edges: ArrayLike, counts: ArrayLike) -> Records:
    grids = np.zeros(np.size(kinds), GRID)
    rows = table(grids)
    if len(grids):
        rows[:, KIND], rows[:, LOW], rows[:, EDGES], rows[:, COUNTS] = kinds, lows, edges, counts
        rows[:, HIGH] = rows[:, LOW] + rows[:, EDGES] * rows[:, COUNTS]
    return grids


def single_boxes(kinds: ArrayLike, lows: ArrayLike, sizes: ArrayLike) -> Records:
    return make_grids(kinds, lows, sizes, 1)


def cuboids(bounds: IntArray) -> Records:
    """Zones of no kind, from rows of low and high corners."""
    return single_boxes(np.full(len(bounds), -1), bounds[:, :3], bounds[:, 3:] - bounds[:, :3])


def kind_counts(grids: Records, kinds: int) -> IntArray:
    return np.bincount(grids["kind"], grids["nx"] * grids["ny"] * grids["nz"], kinds).astype(np.int64)


def split(grids: Records, *axes: int, length: int = 0) -> Records:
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
    return rows.view(GRID).ravel()
