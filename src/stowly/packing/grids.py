"""Arrays of grid records, made and taken apart in NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from stowly.core.arrays import IntArray
from stowly.packing.kernels.records import GRID, Records

LOW, HIGH, KIND, EDGES, COUNTS = slice(0, 3), slice(3, 6), 6, slice(7, 10), slice(10, 13)


def table(grids: Records) -> IntArray:
    """The same memory as rows of integers, to be cut with the slices above."""
    return grids.view(np.int64).reshape(-1, len(GRID))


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


def split(grids: Records, *axes: int) -> Records:
    """Cut each grid into pieces one box long along these axes."""
    rows = table(grids)
    for axis in axes:
        counts = rows[:, COUNTS.start + axis]
        steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        rows = np.repeat(rows, counts, axis=0)
        rows[:, axis] += steps * rows[:, EDGES.start + axis]
        rows[:, HIGH.start + axis] = rows[:, axis] + rows[:, EDGES.start + axis]
        rows[:, COUNTS.start + axis] = 1
    return rows.view(GRID).ravel()
