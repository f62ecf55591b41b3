"""The best layer of one carton that recursive partitioning can find."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from stowly.core.arrays import IntArray
from stowly.packing.engine.kernels.partition import FIRST_PIECE, SECOND_PIECE, Partition, fill_counts

Rectangle = tuple[int, int, int, int]
"""Its low corner, and its sizes."""

_SECONDS_PER_SHAPE = 4e-7  # Nominal.
_MOST_SHAPES = 2_200_000  # Enough for about 100 cartons.
_MOST_POINTS = 127


def _table(both_ways: Sequence[str], one_way: Sequence[str] = ()) -> IntArray:
    """A cut is written as the ranges of p and q, and then each piece's own corner, its inner one and its outer one.

    Those are pairs from 0, p, x, X along the length and 0, q, y, Y across. A piece may be mirrored, or a rectangle.
    """
    written = (cut.replace(" ", "") for cut in (*both_ways, *one_way))
    cuts = np.array([[max("0pxX".find(mark), "0qyY".find(mark)) for mark in cut] for cut in written])
    across = [2, 3, 0, 1, *(column ^ 1 for column in range(FIRST_PIECE, cuts.shape[1]))]
    return np.vstack([cuts, cuts[: len(both_ways), across]])


# Four ways to take a rectangle off an L, and one to cut it into two. Further ones gained nothing on published cases.
_CUTS = _table(
    ["0x00 00pYpY p0xyXY", "xX00 00xypY p0XyXy", "0x00 p0XyXy 0Ypyx0", "000y 00xqXY xqXyXy"], ["0xyY 00pyXq xYpq0y"]
)
_CLOSING_CUTS = _table(["0000 00xYxY x0XYXY", "xX00 00xypY XYpyx0"], ["0000 00xyXY xyXYXY"])


@lru_cache(maxsize=1024)
def raster(extent: int, long: int, short: int) -> IntArray:
    """The only places at which a cut need be made, from 0 to the longest row of cartons that fits."""
    rows = np.arange(0, extent + 1, long)[:, None] + np.arange(0, extent + 1, short)
    rows = np.unique(rows[rows <= extent])
    return np.unique(rows[np.searchsorted(rows, extent - rows, "right") - 1])


def partition_seconds(length: int, width: int, long: int, short: int) -> float:
    """Nominal. Infinite if the layer is too large to try."""
    if max(length, width) // short > _MOST_POINTS:
        return np.inf
    points = [len(raster(extent, long, short)) for extent in (length, width)]
    shapes = (points[0] * points[1]) ** 2
    return _SECONDS_PER_SHAPE * shapes if shapes <= _MOST_SHAPES and max(points) <= _MOST_POINTS else np.inf


@lru_cache(maxsize=256)
def partitioned(length: int, width: int, long: int, short: int) -> tuple[Rectangle, ...]:
    """Rectangles that hold the most cartons when each has a plain grid."""
    if length < width:
        return tuple((y, x, dy, dx) for x, y, dx, dy in partitioned(width, length, long, short))
    xs, ys = raster(length, long, short), raster(width, long, short)
    counts = np.zeros((len(xs), len(ys)) * 2, np.int16)
    counts[:, :, 0, 0] = np.maximum(np.outer(xs // long, ys // short), np.outer(xs // short, ys // long))
    spans_x, spans_y = (np.searchsorted(points, abs(points[:, None] - points), "right") - 1 for points in (xs, ys))
    unit, choices = (float(long) * short) ** 0.5, np.full((*counts.shape, 5), -1, np.int8)
    work = Partition(
        xs / unit, ys / unit, spans_x, spans_y, _CUTS, _CLOSING_CUTS, np.zeros((2, 4), int), counts, choices
    )
    fill_counts(work)
    return tuple(_rectangles(work, xs, ys, (len(xs) - 1, len(ys) - 1, 0, 0)))


def _rectangles(work: Partition, xs: IntArray, ys: IntArray, shape: tuple[int, int, int, int]) -> Iterator[Rectangle]:
    outer_x, outer_y, inner_x, _ = shape
    cut, p, q, x, y = work.choices[shape].tolist()
    if cut < 0:
        if work.counts[shape]:
            yield 0, 0, int(xs[outer_x]), int(ys[outer_y])
        return
    row = (_CUTS if inner_x else _CLOSING_CUTS)[cut]
    for piece in (row[FIRST_PIECE:SECOND_PIECE], row[SECOND_PIECE:]):
        along, across = np.array([0, p, x, outer_x])[piece[::2]], np.array([0, q, y, outer_y])[piece[1::2]]
        own = _named(*work.spans_x[along[0], along[1:]], *work.spans_y[across[0], across[1:]])
        for low_x, low_y, dx, dy in _rectangles(work, xs, ys, own):
            low_x = -low_x - dx if along[2] < along[0] else low_x
            low_y = -low_y - dy if across[2] < across[0] else low_y
            yield int(xs[along[0]]) + low_x, int(ys[across[0]]) + low_y, dx, dy


def _named(inner_x: int, outer_x: int, inner_y: int, outer_y: int) -> tuple[int, int, int, int]:
    """An L with no notch, or with an arm of no thickness, is a rectangle."""
    if inner_x == outer_x or inner_y == outer_y:
        return outer_x, outer_y, 0, 0
    if not (inner_x and inner_y):
        return (inner_x, outer_y, 0, 0) if inner_x else (outer_x, inner_y, 0, 0)
    return outer_x, outer_y, inner_x, inner_y
