"""Which boxes meet which, in time that grows with the number of pairs that do."""

import numpy as np

from stowly.core.arrays import FloatArray, IntArray

_ALL_PAIRS_UP_TO = 48
_PAIRS_AT_ONCE = 1_000_000
_MOST_STRIPS = 64


def meeting(low: FloatArray, high: FloatArray) -> tuple[IntArray, IntArray]:
    """Each pair of boxes, once, in which neither begins beyond the other's end on any axis. Corners are (n, 3).

    Two axes are cut into cells. Within a cell, each box is tested against those that begin before it ends on the third.
    """
    count = len(low)
    if count <= _ALL_PAIRS_UP_TO:
        begun = (low[:, None] <= high).all(2)
        first, second = np.nonzero(np.triu(begun & begun.T, 1))
        return first, second
    lengths, spans = np.maximum(high - low, 0).mean(0), np.ptp(low, axis=0)
    *cut, swept = np.argsort(spans / np.maximum(lengths, 1e-300)).tolist()
    order = np.argsort(low[:, swept], kind="stable")
    low, high = low[order].T.copy(), high[order].T.copy()

    boxes, cells, opens = np.arange(count), np.zeros(count, np.int64), np.zeros(count, np.int64)
    for bit, axis in enumerate(cut):
        strips = np.arange(1, _MOST_STRIPS) * max(2 * lengths[axis], spans[axis] / _MOST_STRIPS) + low[axis].min()
        begins, ends = np.searchsorted(strips, low[axis]), np.searchsorted(strips, high[axis])
        rows, steps = _runs(np.maximum(ends - begins, 0)[boxes] + 1)
        boxes, opens = boxes[rows], opens[rows] | (steps == 0) << bit
        cells = cells[rows] * _MOST_STRIPS + begins[boxes] + steps
    by_cell = np.argsort(cells, kind="stable")
    boxes, opens, offsets = boxes[by_cell], opens[by_cell], cells[by_cell] * count
    passed = np.searchsorted(low[swept], high[swept], "right")[boxes]
    followers = np.maximum(np.searchsorted(offsets + boxes, offsets + passed) - np.arange(1, len(boxes) + 1), 0)

    found = []
    for batch in np.array_split(np.arange(len(boxes)), 1 + followers.sum() // _PAIRS_AT_ONCE):
        rows, steps = _runs(followers[batch])
        first, second = batch[rows], batch[rows] + 1 + steps
        # Two boxes may share several cells. They count in the first, where on each axis one of them begins.
        once = opens[first] | opens[second] == 3
        first, second = boxes[first[once]], boxes[second[once]]
        for axis in cut:
            close = (low[axis, first] <= high[axis, second]) & (low[axis, second] <= high[axis, first])
            first, second = first[close], second[close]
        found.append((order[first], order[second]))
    return np.concatenate([pair[0] for pair in found]), np.concatenate([pair[1] for pair in found])


def _runs(lengths: IntArray) -> tuple[IntArray, IntArray]:
    """For runs of these lengths, end to end: which run each place is in, and how far into it."""
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return rows, np.arange(len(rows)) - (np.cumsum(lengths) - lengths)[rows]
