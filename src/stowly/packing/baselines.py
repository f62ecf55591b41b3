"""The paper's baselines, as methods: orderings and scores over the shared keypoints and feasibility test."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.core.limits import MAX_BASELINE_BOXES, require_at_most
from stowly.packing.engine import WORK_PER_SECOND, Keypoints, Knapsack, Merit
from stowly.packing.instance.grids import single_boxes
from stowly.packing.search.clock import Clock
from stowly.packing.search.single import Fill

_POPULATION, _GENERATIONS = 40, 40
_ELITE, _MUTANTS, _INHERITANCE = 6, 6, 0.7
_SWAP_RATE = 0.3

Breed = Callable[[FloatArray, np.random.Generator], FloatArray]
"""From a population (individuals, 2, boxes), best first, the children that replace all but its elite.

An individual has two keys from 0 to 1 for each box: one sorts the boxes into turns, and one picks its orientation.
"""


@dataclass(frozen=True)
class Baseline:
    keypoints: Keypoints
    merit: Merit
    window: int = 1
    """How many boxes compete for each place. If more than 1 they go by falling volume, and otherwise as listed."""
    breed: Breed | None = None

    def __call__(self, knapsack: Knapsack, clock: Clock, threads: int, on_better: Callable[[], None] | None) -> None:
        require_at_most(int(knapsack.cargo.sum()), MAX_BASELINE_BOXES, "boxes for a baseline (use --method auto)")
        decoder, rng = _Decoder(self, knapsack, clock, on_better), np.random.default_rng(knapsack.seed)
        if self.breed is None:
            decoder.standing(decoder.as_listed)
            return
        population = rng.random((_POPULATION, *decoder.as_listed.shape))
        standings: list[tuple[float, float]] = []
        for _ in range(_GENERATIONS):
            for keys in population[len(standings) :]:
                standings.append(decoder.standing(keys))
                if not clock.left:
                    return
            order = sorted(range(_POPULATION), key=standings.__getitem__)
            population, standings = population[order], [standings[index] for index in order[:_ELITE]]
            population[_ELITE:] = self.breed(population, rng)


class _Decoder:
    """Builds the load that keys describe, and leaves the best valid one with the knapsack."""

    def __init__(
        self, baseline: Baseline, knapsack: Knapsack, clock: Clock, on_better: Callable[[], None] | None
    ) -> None:
        self._baseline, self._knapsack, self._clock, self._on_better = baseline, knapsack, clock, on_better
        shapes, boxes = knapsack.bin_type.shapes, knapsack.bin_type.boxes
        self._shapes = single_boxes(
            shapes["box_type"], 0, np.column_stack([shapes[edge] for edge in ("dx", "dy", "dz")])
        )
        box_types = _listed_types(knapsack)
        if baseline.window > 1:
            box_types = box_types[np.argsort(-boxes.volume[box_types], kind="stable")]
        first, last = (np.searchsorted(shapes["box_type"], box_types, side) for side in ("left", "right"))
        self._ranges, self._ways = np.column_stack([first, last, first]), last - first
        self._phases = knapsack.box_types["phase"][box_types]
        self.as_listed = np.array([np.arange(len(box_types)), np.zeros(len(box_types))], float)
        (self._worker,) = knapsack.workers(1)
        self._best = (np.inf, np.inf)

    def standing(self, keys: FloatArray) -> tuple[float, float]:
        """Less is better: most worth, then lowest top."""
        baseline, knapsack, worker = self._baseline, self._knapsack, self._worker
        self._ranges[:, 2] = keys[1] * self._ways
        queue, before = self._ranges[np.lexsort((keys[0], self._phases))], worker.work
        result, worth, top = worker.place_in_turn(
            self._shapes, queue, baseline.keypoints, baseline.merit, baseline.window
        )
        self._clock.charge((worker.work - before) / WORK_PER_SECOND)
        standing = (-float(f"{worth:.12g}"), top)
        if standing < self._best and result.tally.grids:
            self._best, knapsack.source = standing, next(name for name in BASELINES if BASELINES[name] is baseline)
            knapsack.adopt(result.grids, result.tally)
            if self._on_better:
                self._on_better()
        return standing


def _listed_types(knapsack: Knapsack) -> IntArray:
    """The box type of each box on offer, in the order of the packing list."""
    boxes, left, box_types = knapsack.bin_type.boxes, knapsack.cargo.copy(), []
    for index, box_type in sorted(boxes.of_item.items()):
        taken = min(left[box_type], boxes.problem.items[index].pieces)
        left[box_type] -= taken
        box_types += [box_type] * taken
    return np.array(box_types, np.int64)


def _biased_crossover(population: FloatArray, rng: np.random.Generator) -> FloatArray:
    """BRKGA (Gonçalves and Resende, 2013): an elite parent gives most keys, and a few children are wholly random."""
    count = _POPULATION - _ELITE
    elite, other = population[rng.integers(_ELITE, size=count)], population[rng.integers(_ELITE, _POPULATION, count)]
    children = np.where(rng.random(elite.shape) < _INHERITANCE, elite, other)
    children[:_MUTANTS] = rng.random(children[:_MUTANTS].shape)
    return children


def _order_crossover(population: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Parents won by tournament: one gives its first turns and the other orders the rest; then two boxes may swap."""
    count, boxes = _POPULATION - _ELITE, population.shape[2]
    first, second = population[rng.integers(_POPULATION, size=(2, count, 2)).min(2)]
    kept = first[:, :1] < rng.random((count, 1, 1))
    children = np.where(kept, first, second + np.array([[1], [0]]))
    children[:, 0] = children[:, 0].argsort(1).argsort(1) / boxes
    rows = np.flatnonzero(rng.random(count) < _SWAP_RATE)
    one, another = rng.integers(boxes, size=(2, len(rows)))
    children[rows, 0, one], children[rows, 0, another] = children[rows, 0, another], children[rows, 0, one]
    children[rows, 1, one] = rng.random(len(rows))
    return children


BASELINES: dict[str, Fill] = {
    "first-fit": Baseline(Keypoints.EXTREME_POINTS, Merit.FIRST),
    "best-fit": Baseline(Keypoints.EXTREME_POINTS, Merit.TIGHTEST),
    "key-point": Baseline(Keypoints.EXTREME_POINTS, Merit.LOWEST, window=64),
    "dblf": Baseline(Keypoints.MAXIMAL_SPACES, Merit.DEEPEST),
    "brkga": Baseline(Keypoints.MAXIMAL_SPACES, Merit.FURTHEST_FROM_TOP, breed=_biased_crossover),
    "dblf-ga": Baseline(Keypoints.MAXIMAL_SPACES, Merit.DEEPEST, breed=_order_crossover),
}
