"""Instances: DiffusionPack's cut blocks (CSD) and random sizes (RSD), and orders of cartons. Needs no torch."""

import numpy as np

from stowly.core.arrays import IntArray
from stowly.core.errors import InputError

BIN = (10, 10, 10)
PAPER_SETS = ("csd16", "csd32", "rsd16", "rsd32")
_FLOORS = ((1200, 800), (1200, 1000), (1219, 1016), (800, 700), (600, 400), (400, 300), (2350, 2350))


def paper_instances(name: str, count: int, seed: int) -> IntArray:
    """Sizes (count, n, 3) of boxes for `BIN`. CSD cuts a 10 x 10 x h block, h in 4..10; RSD draws edges from 2..5."""
    if name not in PAPER_SETS:
        raise InputError(f"There is no set called {name!r}. Choose from {', '.join(PAPER_SETS)}.")
    if name.startswith("csd"):
        return paper_cuts(name, count, seed)[1]
    return _generator(name, seed).integers(2, 6, (count, int(name[3:]), 3))


def paper_cuts(name: str, count: int, seed: int) -> tuple[IntArray, IntArray]:
    """The corners that the boxes of a CSD set were cut from, and their sizes."""
    rng, boxes = _generator(name, seed), int(name[3:])
    blocks = np.tile(BIN, (count, 1))
    blocks[:, 2] = rng.integers(4, 11, count)
    corners, sizes = cut_blocks(blocks, np.full(count, boxes), np.ones(count, np.int64), boxes, rng)
    # The order of cutting would tell an online method where each box came from.
    order = rng.random((count, boxes, 1)).argsort(1)
    return np.take_along_axis(corners, order, 1), np.take_along_axis(sizes, order, 1)


def _generator(name: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, PAPER_SETS.index(name)])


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


def loose_cartons(boxes: int, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Sizes (boxes, 3) of a mixed order in millimetres, and the extent of a space with height to spare.

    The floor is a pallet's, a shipping carton's or a container section's. A few kinds make up most of the order, and
    it would stand from one to five layers high. Some orders keep to the 600 x 400 module, as groceries do.
    """
    floor = np.array(_FLOORS[rng.integers(len(_FLOORS))] if rng.random() < 0.7 else rng.integers(300, 2400, 2))
    floor = np.minimum(floor, 3 * floor.min())
    kinds = 1 + int(boxes * rng.random() ** 1.3)
    side = np.sqrt(floor.prod() / max(2.5, boxes / rng.uniform(1, 5)))
    shapes = side * np.exp(rng.normal(0, rng.uniform(0.05, 0.3), (kinds, 1)) + rng.normal(0, 0.2, (kinds, 3)))
    shapes *= [1.15, 0.8, rng.uniform(0.55, 1)]
    if rng.random() < 0.35:
        sides = np.array([floor.max(), floor.min()])
        modular = sides / np.maximum(1, np.rint(sides / shapes[:, :2])) * rng.uniform(0.95, 1, (kinds, 1))
        shapes[:, :2] = np.where(rng.random((kinds, 1)) < 0.75, modular, shapes[:, :2])
    step = rng.choice([1, 5, 10, 50 if side > 250 else 10])
    shapes = np.clip(shapes // step * step, step, floor.min()).astype(np.int64)
    sizes = _some_turned(shapes, rng.choice(kinds, boxes, p=rng.dirichlet(np.full(kinds, 2.0))), rng)
    return sizes, np.append(floor, sizes[:, 2].sum())


def tight_cartons(boxes: int, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Sizes (boxes, 3) that would about fill a cube, and a floor (2,)."""
    kinds, step = 1 + int(boxes * rng.random() ** 2), 1 if rng.random() < 0.6 else 5
    shapes = 100 * rng.uniform(0.8, 1.2) / boxes ** (1 / 3) * np.exp(rng.uniform(-0.55, 0.45, (kinds, 3)))
    shapes = np.clip(shapes // step * step, step, 80).astype(np.int64)
    return _some_turned(shapes, rng.integers(kinds, size=boxes), rng), np.array([rng.integers(80, 241), 100])


def _some_turned(shapes: IntArray, kinds: IntArray, rng: np.random.Generator) -> IntArray:
    turned = (rng.random(len(shapes)) < 0.5)[kinds] ^ (rng.random(len(kinds)) < 0.5 * rng.random())
    return np.where(turned[:, None], shapes[kinds][:, [1, 0, 2]], shapes[kinds])
