"""Where training layouts come from: blocks cut into boxes, and random cargo packed by the search. Needs no torch."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from stowly.core.arrays import FloatArray, IntArray
from stowly.diffusion import model_unit
from stowly.training.instances import BIN, cut_blocks, loose_cartons, tight_cartons
from stowly.training.teacher import pack_lowest

Layouts = NDArray[np.float32]
"""(count, slots, 6): centres, then sizes, in model units. Spare slots have sizes of 0."""


class Source(ABC):
    chunk: int
    """Layouts in one `make`: some tens of milliseconds of work."""
    searches: bool

    @abstractmethod
    def make(self, slots: int, rng: np.random.Generator) -> Layouts: ...


def layouts_of(corners: NDArray[np.number], sizes: NDArray[np.number], floors: NDArray[np.number]) -> Layouts:
    """From corners and sizes (count, slots, 3) and floors (count, 2), all in one unit."""
    unit = model_unit(sizes, floors)
    return np.concatenate([(corners + sizes / 2) / unit, sizes / unit], 2, dtype=np.float32)


def box_counts(slots: int, count: int, rng: np.random.Generator) -> IntArray:
    """Mostly full layouts, and none that would fit in the next smaller number of slots."""
    fewest = 2 if slots <= 16 else slots // 2 + 1
    return slots - ((slots - fewest + 1) * rng.random(count) ** 2.5).astype(np.int64)


class Cuts(Source):
    """Two thirds are on the paper's grid of 10. The rest are on any grid, some with play between the boxes."""

    chunk, searches = 2048, False

    def make(self, slots: int, rng: np.random.Generator) -> Layouts:
        count = self.chunk
        scale = np.exp(rng.uniform(np.log(8), np.log(200), count))
        blocks = (scale[:, None] * np.exp(rng.uniform(-0.5, 0.5, (count, 3)))).astype(np.int64)
        least_edge = np.maximum(1, scale // 12).astype(np.int64)
        paper = rng.random(count) < 0.67
        blocks[paper] = BIN
        blocks[:, 2] = np.where(paper & (rng.random(count) > 0.15), rng.integers(4, 11, count), blocks[:, 2])
        least_edge = np.where(paper, 1 + (rng.random(count) < 0.1), least_edge)
        corners, sizes = cut_blocks(blocks, box_counts(slots, count, rng), least_edge, slots, rng)
        loose = sizes[(play := ~paper & (scale > 40) & (rng.random(count) < 0.4)), :, :2]
        sizes[play, :, :2] = loose - (loose * 0.12 * rng.random(loose.shape)).astype(np.int64)
        return layouts_of(corners, sizes, blocks[:, :2])


class Taught(Source):
    """Cargo that the search packs as fully, then as low, as it can. The boxes that went in are the instance."""

    chunk, searches = 8, True

    @abstractmethod
    def cargo(self, boxes: int, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
        """Sizes (about `boxes`, 3), of which at least one fits, and the container's extent (3,)."""

    def example(self, boxes: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Corners and sizes in an order in which they can be placed, and the floor."""
        sizes, extent = self.cargo(boxes, rng)
        corners = pack_lowest(sizes, extent, int(rng.integers(2**31)))
        order = np.argsort(corners[:, 2], kind="stable")
        order = order[corners[order, 2] >= 0]
        return corners[order].astype(float), sizes[order].astype(float), extent[:2].astype(float)

    def make(self, slots: int, rng: np.random.Generator) -> Layouts:
        (corners, sizes), floors = np.zeros((2, self.chunk, slots, 3)), np.zeros((self.chunk, 2))
        for row, boxes in enumerate(box_counts(slots, self.chunk, rng)):
            low, size, floors[row] = self.example(int(boxes), rng)
            corners[row, : len(low)], sizes[row, : len(low)] = low[:slots], size[:slots]
        return layouts_of(corners, sizes, floors)


def _under_low_ceiling(sizes: IntArray, floor: IntArray, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Too little room for all, so that what the search chooses packs tightly."""
    gapless = model_unit(sizes[None], floor)[0, 0, 2]
    return sizes, np.append(floor, max(round(gapless * rng.uniform(0.95, 1.25)), sizes[:, 2].max()))


class RandomSizes(Taught):
    """The paper's RSD, on its floor of 10 and on others."""

    def cargo(self, boxes: int, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
        side = BIN[0] if boxes <= 32 and rng.random() < 0.7 else rng.integers(8, 15)
        sizes = rng.integers(2, 6, (int(boxes * rng.uniform(1, 1.25)), 3))
        return _under_low_ceiling(sizes, np.array([side, side]), rng)


class Cartons(Taught):
    """Real-sized cargo that must all go in, and now and then a choice of cartons that fill a space tightly."""

    def cargo(self, boxes: int, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
        if rng.random() < 0.25:
            return _under_low_ceiling(*tight_cartons(int(boxes * rng.uniform(1, 1.25)), rng), rng)
        return loose_cartons(boxes, rng)


GENERATORS: dict[str, Source] = {"csd": Cuts(), "rsd": RandomSizes(), "cartons": Cartons()}
