"""How one sample became a load, for people to watch."""

from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.diffusion.projection import Candidate
from stowly.packing.instance import BinType
from stowly.packing.instance.grids import HIGH, Grids, table


@dataclass(frozen=True)
class Take:
    """One section's n units, each a box or a block of like boxes, in the problem's units."""

    items: IntArray
    """(n,), into the film's `names`."""
    sizes: FloatArray
    guesses: FloatArray
    """(steps, n, 3): the low corners at each step of the denoising."""
    projected: FloatArray
    """(n, 3): where the projection put them; negative for one that found no place."""

    @classmethod
    def of(cls, bin_type: BinType, units: Grids, guesses: list[FloatArray], candidate: Candidate) -> "Take":
        boxes, factor = bin_type.boxes, bin_type.boxes.scale.factor
        lengths = (table(units)[:, HIGH], np.array(guesses), candidate.corners)
        return cls(boxes.first_item[units["box_type"]], *(each / factor for each in lengths))


@dataclass(frozen=True)
class Film:
    size: tuple[float, ...]
    """Of the container."""
    names: list[str]
    takes: list[Take]
    """Each is built on those before it."""

    @classmethod
    def of(cls, bin_type: BinType, takes: list[Take]) -> "Film":
        names = [item.name for item in bin_type.boxes.problem.items]
        return cls(tuple(map(float, bin_type.container.size)), names, takes)

    @property
    def steps(self) -> int:
        return sum(len(take.guesses) for take in self.takes)
