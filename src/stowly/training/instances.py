"""DiffusionPack's instances: blocks cut into boxes (CSD) and boxes of random sizes (RSD). Needs no torch."""

import numpy as np

from stowly.core.arrays import IntArray
from stowly.core.errors import InputError

BIN = (10, 10, 10)
PAPER_SETS = ("csd16", "csd32", "rsd16", "rsd32")


def paper_instances(name: str, count: int, seed: int) -> IntArray:
    """Sizes (count, n, 3) of boxes for `BIN`. CSD cuts a 10 x 10 x h block, h in 4..10; RSD draws edges from 2..5."""
    if name not in PAPER_SETS:
        raise InputError(f"There is no set called {name!r}. Choose from {', '.join(PAPER_SETS)}.")
    rng, boxes = np.random.default_rng([seed, PAPER_SETS.index(name)]), int(name[3:])
    if name.startswith("rsd"):
        return rng.integers(2, 6, (count, boxes, 3))
    blocks = np.tile(BIN, (count, 1))
    blocks[:, 2] = rng.integers(4, 11, count)
    _, sizes = cut_blocks(blocks, np.full(count, boxes), np.ones(count, np.int64), boxes, rng)
    # The order of cutting would tell an online method where each box came from.
    order = rng.random((count, boxes, 1)).argsort(1)
    return np.take_along_axis(sizes, order, 1)


def cut_blocks(
    blocks: IntArray, pieces: IntArray, least_edge: IntArray, slots: int, rng: np.random.Generator
) -> tuple[IntArray, IntArray]:
    """Guillotine-cut each block (count, 3) into up to `pieces` boxes (Laterre et al., 2018).

    Large boxes and long edges are cut more often. Gives corners and sizes, (count, slots, 3); spare slots are 0.
    """
    corners, sizes = np.zeros((2, len(blocks), slots, 3), np.int64)
    odds = np.zeros((len(blocks), slots), np.int64)

    def reweigh(rows: IntArray, box: IntArray | int) -> None:
        x, y, z = sizes[rows, box].T
        odds[rows, box] = x * y * z * (np.maximum(np.maximum(x, y), z) >= 2 * least_edge[rows])

    sizes[:, 0] = blocks
    reweigh(np.arange(len(blocks)), 0)
    for new in range(1, slots):
        rows = np.flatnonzero((pieces > new) & odds[:, :new].any(1))
        box, least = _draw(odds[rows, :new], rng), least_edge[rows]
        edges = sizes[rows, box]
        axis = _draw(edges * (edges >= 2 * least[:, None]), rng)
        at = rng.integers(least, sizes[rows, box, axis] - least + 1)
        corners[rows, new], sizes[rows, new] = corners[rows, box], edges
        corners[rows, new, axis] += at
        sizes[rows, new, axis] -= at
        sizes[rows, box, axis] = at
        reweigh(rows, box)
        reweigh(rows, new)
    return corners, sizes


def _draw(odds: IntArray, rng: np.random.Generator) -> IntArray:
    """A column of each row, in proportion to its odds."""
    running = odds.cumsum(1)
    return (running > rng.integers(running[:, -1:])).argmax(1)
