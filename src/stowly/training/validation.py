"""Sample, project and select on instances that training never saw, many problems to a batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.diffusion import Denoiser, model_unit, sample
from stowly.training.instances import BIN, PAPER_SETS, loose_cartons, paper_instances
from stowly.training.sources import Taught
from stowly.training.teacher import Projector

_SEED = 20_000_003
_ROWS_AT_ONCE = 2048


class Instances(NamedTuple):
    sizes: IntArray  # (count, n, 3); 0 is padding
    extents: IntArray  # (count, 3)

    @classmethod
    def of_paper(cls, name: str, count: int, seed: int) -> "Instances":
        return cls(paper_instances(name, count, seed), np.tile(BIN, (count, 1)))

    @classmethod
    def padded(cls, problems: Sequence[tuple[IntArray, IntArray]]) -> "Instances":
        most = max(len(sizes) for sizes, _ in problems)
        padded = [np.pad(sizes, ((0, most - len(sizes)), (0, 0))) for sizes, _ in problems]
        return cls(np.array(padded), np.array([extent for _, extent in problems]))

    @property
    def unit(self) -> FloatArray:
        return model_unit(self.sizes, self.extents[:, :2])

    def model_sizes(self, candidates: int) -> FloatArray:
        """(count * candidates, n, 3), in model units."""
        return np.repeat(self.sizes / self.unit, candidates, 0)

    def corners(self, centres: FloatArray) -> FloatArray:
        """(count, candidates, n, 3) in real units, from the sampler's centres."""
        return centres.reshape(len(self.sizes), -1, *centres.shape[1:]) * self.unit[:, None] - self.sizes[:, None] / 2

    def propose(
        self, denoiser: Denoiser | None, candidates: int, steps: int, rng: np.random.Generator, renoise: bool = True
    ) -> FloatArray:
        """Wanted corners (count, candidates, n, 3). With no denoiser they are random: the no-model control."""
        sizes = self.model_sizes(candidates)
        if denoiser is None:
            return self.corners(sizes / 2 + rng.random(sizes.shape) * (1 - sizes))
        parts = np.split(sizes, range(_ROWS_AT_ONCE, len(sizes), _ROWS_AT_ONCE))
        return self.corners(np.concatenate([sample(denoiser, part, steps, rng, renoise=renoise) for part in parts]))

    def utilisation(self, wanted: FloatArray) -> FloatArray:
        """UR in percent of each instance's best candidate, once projected."""
        rates = []
        for sizes, extent, corners in zip(self.sizes, self.extents, wanted, strict=True):
            real = sizes[:, 0] > 0
            rates.append(select(Projector(sizes[real], extent).project(corners[:, real]), sizes[real], extent)[1])
        return np.array(rates)


def select(corners: IntArray, sizes: IntArray, extent: IntArray) -> tuple[int, float]:
    """Of candidates (c, n, 3), -1 where a box is left out: the one with most volume, then lowest top; and its UR."""
    placed = corners[..., 0] >= 0
    volumes, tops = placed @ sizes.prod(1, float), np.where(placed, corners[..., 2] + sizes[:, 2], 1).max(1)
    best = int(np.lexsort((tops, -volumes))[0])
    return best, float(100 * volumes[best] / tops[best] / extent[:2].prod(dtype=float))


class Validator:
    """The paper's sets, orders of loose cartons, and parts of the user's own lists."""

    def __init__(self, cargo: Taught | None, max_boxes: int, thorough: bool) -> None:
        count, self._steps = (128, 16) if thorough else (8, 8)
        rng, boxes = np.random.default_rng(_SEED), min(24, max_boxes)
        names = [name for name in PAPER_SETS if int(name[3:]) <= max_boxes]
        self._families = {name: Instances.of_paper(name, count, _SEED) for name in names}
        for name, draw in {"cartons": loose_cartons, **({"cargo": cargo.cargo} if cargo else {})}.items():
            self._families[name] = Instances.padded([draw(boxes, rng) for _ in range(count)])

    def utilisation(self, denoiser: Denoiser | None, candidates: int = 8) -> dict[str, float]:
        rng = np.random.default_rng(_SEED)
        return {
            name: round(float(family.utilisation(family.propose(denoiser, candidates, self._steps, rng)).mean()), 1)
            for name, family in self._families.items()
        }
