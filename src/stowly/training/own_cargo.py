"""A warehouse's own packing lists and saved plans, as a source of layouts."""

import operator
from collections.abc import Sequence

import numpy as np

from stowly.cargo import Container, Plan, Problem
from stowly.cargo.load import Load, loads_of
from stowly.core.arrays import FloatArray, IntArray
from stowly.core.errors import InputError
from stowly.training.sources import Taught

_GRID = 10_000  # Steps along a floor's longer side: finer than the model can tell.
_MOST_FILL = 0.9


class _Stock:
    """The boxes of one list that fit one container, on a grid."""

    def __init__(self, problem: Problem, container: Container) -> None:
        scale = _GRID / float(max(container.size[:2]))
        self.extent = np.maximum(1, np.ceil(np.array(container.size, float) * scale - 1e-6)).astype(np.int64)
        self.shapes: list[IntArray] = []
        quantities = []
        for item in problem.items:
            fitting = [size for size in item.orientations() if all(map(operator.le, size, container.size))]
            if fitting and item.pieces:
                self.shapes.append(np.maximum(1, np.array(fitting, float) * scale).astype(np.int64))
                quantities.append(item.pieces)
        self.kinds = np.repeat(np.arange(len(quantities)), quantities)

    def draw(self, boxes: int, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
        kinds = rng.choice(self.kinds, min(boxes, len(self.kinds)), replace=False)
        usual, mixed = rng.integers(6, size=len(self.shapes)), 0.5 * rng.random()
        turns = np.where(rng.random(len(kinds)) < mixed, rng.integers(6, size=len(kinds)), usual[kinds])
        sizes = np.array([self.shapes[k][turn % len(self.shapes[k])] for k, turn in zip(kinds, turns, strict=True)])
        extent = self.extent.copy()
        if len(kinds) < len(self.kinds):  # Part of a large load is packed as a section of its container.
            needed = sizes.prod(1, float).sum() / extent[1:].prod() / rng.uniform(0.5, _MOST_FILL)
            extent[0] = min(extent[0], max(needed, 2 * sizes[:, 0].max()))
        return sizes, extent


class OwnCargo(Taught):
    """The search packs random parts of the lists. Plans are shown as they are, up to a step of their loading."""

    def __init__(self, documents: Sequence[Problem | Plan]) -> None:
        problems = [document.problem if isinstance(document, Plan) else document for document in documents]
        stocks = [_Stock(problem, container) for problem in problems for container in problem.containers]
        self._stocks = [stock for stock in stocks if stock.shapes]
        plans = [document for document in documents if isinstance(document, Plan)]
        self._loads = [_arrays(load) for plan in plans for load in loads_of(plan) if len(load)]
        self._shown_share = len(plans) / len(documents) if self._loads else 0
        if not self._stocks:
            raise InputError("No box of the cargo to train on fits its container. Check the sizes and their units.")

    def cargo(self, boxes: int, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
        return self._stocks[rng.integers(len(self._stocks))].draw(boxes, rng)

    def example(self, boxes: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray, FloatArray]:
        if rng.random() >= self._shown_share:
            return super().example(boxes, rng)
        corners, sizes, floor = self._loads[rng.integers(len(self._loads))]
        if len(sizes) > boxes:
            corners, sizes = corners[:boxes] - corners[:boxes].min(0), sizes[:boxes]
            floor = (corners + sizes).max(0)[:2]
        return corners, sizes, floor


def _arrays(load: Load) -> tuple[FloatArray, FloatArray, FloatArray]:
    return load.low, load.size, load.extent[:2]
