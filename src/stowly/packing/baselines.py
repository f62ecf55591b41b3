"""The paper's baselines, as methods: orderings and scores over the shared keypoints and feasibility test."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.core.limits import MAX_BASELINE_BOXES, require_at_most
from stowly.packing.clock import WORK_PER_SECOND, Clock
from stowly.packing.filling import INVALID, Filling
from stowly.packing.grids import single_boxes
from stowly.packing.kernels.projection import EXTREME_POINTS, MAXIMAL_SPACES
from stowly.packing.kernels.records import TALLY, Solution, new_record
from stowly.packing.kernels.sequence import DEEPEST, FIRST, FURTHEST_FROM_TOP, LOWEST, TIGHTEST, place_in_turn
from stowly.packing.search import Fill

_POPULATION, _GENERATIONS = 40, 40
_ELITE, _MUTANTS, _INHERITANCE = 6, 6, 0.7
_SWAP_RATE = 0.3
_MOST_POINTS = 2**15

Breed = Callable[[FloatArray, np.random.Generator], FloatArray]
"""From a population (individuals, 2, boxes), best first, the children that replace all but its elite.

An individual has two keys from 0 to 1 for each box: one sorts the boxes into turns, and one picks its orientation.
"""


@dataclass(frozen=True)
class Baseline:
    keypoints: int
    merit: int
    window: int = 1
    """How many boxes compete for each place. If more than 1 they go by falling volume, and otherwise as listed."""
    breed: Breed | None = None

    def __call__(self, filling: Filling, clock: Clock, threads: int, on_better: Callable[[], None] | None) -> None:
        require_at_most(int(filling.cargo.sum()), MAX_BASELINE_BOXES, "boxes for a baseline (use --method auto)")
        decoder, rng = _Decoder(self, filling, clock, on_better), np.random.default_rng(filling.seed)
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
    """Builds the load that keys describe, and leaves the best valid one with the filling."""

    def __init__(
        self, baseline: Baseline, filling: Filling, clock: Clock, on_better: Callable[[], None] | None
    ) -> None:
        self._baseline, self._filling, self._clock, self._on_better = baseline, filling, clock, on_better
        shapes, freight = filling.hold.shapes, filling.hold.freight
        self._shapes = single_boxes(shapes["kind"], 0, np.column_stack([shapes[edge] for edge in ("dx", "dy", "dz")]))
        kinds = _listed_kinds(filling)
        if baseline.window > 1:
            kinds = kinds[np.argsort(-freight.volume[kinds], kind="stable")]
        first, last = (np.searchsorted(shapes["kind"], kinds, side) for side in ("left", "right"))
        self._ranges, self._ways = np.column_stack([first, last, first]), last - first
        self._phases = filling.setup.kinds["phase"][kinds]
        self.as_listed = np.array([np.arange(len(kinds)), np.zeros(len(kinds))], float)
        (self._worker,) = filling.crew(1, blocks=False)
        self._points, self._scores = np.empty((_MOST_POINTS, 4), np.int64), np.empty(2)
        self._best = (np.inf, np.inf)

    def standing(self, keys: FloatArray) -> tuple[float, float]:
        """Less is better: most worth, then lowest top."""
        baseline, filling, worker = self._baseline, self._filling, self._worker
        self._ranges[:, 2] = keys[1] * self._ways
        queue, before = self._ranges[np.lexsort((keys[0], self._phases))], worker.work
        result = Solution(new_record(TALLY, penalty=INVALID), worker.best.grids)
        place_in_turn(
            filling.setup, filling.start, worker.child, worker.bench, result, self._shapes, queue,
            baseline.keypoints, baseline.merit, baseline.window, self._points, self._scores,
        )  # fmt: skip
        self._clock.charge((worker.work - before) / WORK_PER_SECOND)
        standing = (-float(f"{self._scores[0]:.12g}"), float(self._scores[1]))
        if standing < self._best and result.tally.grids:
            self._best, filling.source = standing, next(name for name in BASELINES if BASELINES[name] is baseline)
            filling.adopt(result.grids[: result.tally.grids], result.tally)
            if self._on_better:
                self._on_better()
        return standing


def _listed_kinds(filling: Filling) -> IntArray:
    """The kind of each box on offer, in the order of the packing list."""
    freight, left, kinds = filling.hold.freight, filling.cargo.copy(), []
    for index, kind in sorted(freight.kind_of.items()):
        taken = min(left[kind], freight.problem.items[index].quantity)
        left[kind] -= taken
        kinds += [kind] * taken
    return np.array(kinds, np.int64)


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
    "first-fit": Baseline(EXTREME_POINTS, FIRST),
    "best-fit": Baseline(EXTREME_POINTS, TIGHTEST),
    "key-point": Baseline(EXTREME_POINTS, LOWEST, window=64),
    "dblf": Baseline(MAXIMAL_SPACES, DEEPEST),
    "brkga": Baseline(MAXIMAL_SPACES, FURTHEST_FROM_TOP, breed=_biased_crossover),
    "dblf-ga": Baseline(MAXIMAL_SPACES, DEEPEST, breed=_order_crossover),
}
