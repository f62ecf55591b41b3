"""The most like rectangles that a rectangle holds, by cutting it into L shapes (Lins, Lins and Morabito 2003).

A *shape* (X, Y, x, y) is the union of [0, X] by [0, y] and [0, x] by [0, Y], as indices into each axis's raster points.
A whole rectangle is kept as (X, Y, 0, 0). The ways to cut a shape in two are a table, which `engine.partition` writes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine.kernels.compiler import inner, kernel

# A cut's columns: the ranges of its two free coordinates, then six coordinates for each of its two pieces.
P_LOW, P_HIGH, Q_LOW, Q_HIGH, FIRST_PIECE, SECOND_PIECE = 0, 1, 2, 3, 4, 10


class Partition(NamedTuple):
    xs: FloatArray  # The raster points, in units in which one box has an area of 1.
    ys: FloatArray
    spans_x: IntArray  # (xs, xs): the last raster point within the distance between two.
    spans_y: IntArray
    cuts: IntArray
    closing_cuts: IntArray  # Of the rectangle around a shape.
    marks: IntArray  # (2, 4): what a cut's coordinates stand for on each axis: 0, the free one, inner and outer.
    counts: NDArray[np.int16]  # By shape. A rectangle must start with the count of its plain grid.
    choices: NDArray[np.int8]  # By shape: the best (cut, p, q, x, y). Left as it is where no cut beats the grid.


@inner
def _count_of(work: Partition, cuts: IntArray, c: int, piece: int) -> Any:
    xs, ys = work.marks[0], work.marks[1]
    corner_x, corner_y = xs[cuts[c, piece]], ys[cuts[c, piece + 1]]
    inner_x, inner_y = work.spans_x[corner_x, xs[cuts[c, piece + 2]]], work.spans_y[corner_y, ys[cuts[c, piece + 3]]]
    outer_x, outer_y = work.spans_x[corner_x, xs[cuts[c, piece + 4]]], work.spans_y[corner_y, ys[cuts[c, piece + 5]]]
    if inner_x == outer_x or inner_y == outer_y:
        return work.counts[outer_x, outer_y, 0, 0]
    if inner_x == 0:
        return work.counts[outer_x, inner_y, 0, 0]
    return work.counts[outer_x, outer_y, inner_x, inner_y] if inner_y else work.counts[inner_x, outer_y, 0, 0]


@inner
def _improve(work: Partition, cuts: IntArray, x: int, y: int, area: float) -> None:
    """Try these cuts for the shape with the marked outer corner and this inner one."""
    xs, ys = work.marks[0], work.marks[1]
    best, choice = work.counts[xs[3], ys[3], x, y], work.choices[xs[3], ys[3], x, y]
    for c in range(len(cuts)):
        for p in range(xs[cuts[c, P_LOW]], xs[cuts[c, P_HIGH]] + 1):
            for q in range(ys[cuts[c, Q_LOW]], ys[cuts[c, Q_HIGH]] + 1):
                if best + 1 > area + 1e-9:
                    return
                xs[1], ys[1] = p, q
                count = _count_of(work, cuts, c, FIRST_PIECE) + _count_of(work, cuts, c, SECOND_PIECE)
                if count > best:
                    best = work.counts[xs[3], ys[3], x, y] = count
                    choice[0], choice[1], choice[2], choice[3], choice[4] = c, p, q, xs[2], ys[2]


@kernel
def fill_counts(work: Partition) -> None:
    for outer_x in range(1, len(work.xs)):
        for outer_y in range(1, len(work.ys)):
            work.marks[0, 3], work.marks[1, 3] = outer_x, outer_y
            length, width, whole = work.xs[outer_x], work.ys[outer_y], work.marks[0, 0]
            for x in range(1, outer_x):
                for y in range(1, outer_y):
                    work.marks[0, 2], work.marks[1, 2] = x, y
                    _improve(work, work.cuts, x, y, length * width - (length - work.xs[x]) * (width - work.ys[y]))
                    _improve(work, work.closing_cuts, whole, whole, length * width)
