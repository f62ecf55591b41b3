"""Real cargo as the model can take it: at most a few dozen units, in fixed orientations, over one stretch of floor."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.diffusion import MAX_BOXES
from stowly.packing.engine import Knapsack
from stowly.packing.instance.grids import COUNTS, HIGH, Grids, table
from stowly.packing.instance.records import joined

_UNITS = (12, 20, 32)  # The model takes 64, but is at its best up to here.
_BLOCKS_IN_A_LOAD = (5, 8, 12, 16)
_USUAL_FILL = 0.85


@dataclass(frozen=True)
class Section:
    """Each candidate's n units, and the floor (length, width) at `origin` that the model puts them on."""

    units: list[Grids]
    origin: FloatArray
    floor: FloatArray

    @cached_property
    def sizes(self) -> FloatArray:
        """(candidates, n, 3)."""
        return np.array([table(own)[:, HIGH] for own in self.units], float)


class Cutter:
    """Cuts what is left of a knapsack's cargo into sections, merging like cartons into blocks when there are many."""

    def __init__(self, knapsack: Knapsack, rng: np.random.Generator) -> None:
        self.knapsack, self.rng = knapsack, rng
        job, volume = knapsack.job, knapsack.bin_type.boxes.volume
        self.extent = np.array([job.x, job.y, job.z], float)
        block_list = knapsack.block_list
        blocks = block_list.blocks[block_list.blocks["last"] - block_list.blocks["first"] == 1]
        self._grids = block_list.parts.take(blocks["first"][np.lexsort([blocks["boxes"], blocks["box_type"]])])
        self._boxes = table(self._grids)[:, COUNTS].prod(1)
        self._starts = np.searchsorted(self._grids["box_type"], np.arange(len(volume) + 1))
        shapes = np.bincount(knapsack.bin_type.shapes["box_type"], minlength=len(volume))
        self.as_listed = bool(knapsack.cargo.sum() <= MAX_BOXES and (shapes[knapsack.cargo > 0] == 1).all())
        """The paper's own case: the model takes all the boxes at once, and none can turn."""
        # No one way to cut suits every cargo, so each batch tries another.
        single = self.as_listed or (knapsack.cargo.sum() <= MAX_BOXES and rng.random() < 0.3)
        self.units = MAX_BOXES if single else int(rng.choice(_UNITS))
        """In a usual section."""
        self._alike, self._tiling, self._blocks_first = rng.choice([0.5, 0.95]), rng.choice([0, 6, 12]), rng.integers(2)
        room = min(knapsack.cargo @ volume, self.extent.prod())
        most = 1 if single else np.maximum(1, room / rng.choice(_BLOCKS_IN_A_LOAD) // volume)
        self.most = np.where(np.diff(self._starts), most, 0).astype(np.int64)
        """The most boxes of each box type in one unit; 0 once the box type has been given up."""

    def section(self, left: IntArray, candidates: int) -> Section | None:
        """The next units in loading phase, large ones first, for what is `left` of the cargo."""
        knapsack, volume = self.knapsack, self.knapsack.bin_type.boxes.volume
        box_types = np.flatnonzero(left * self.most)
        if not len(box_types):
            return None
        traits = knapsack.box_types[box_types]
        bulky = traits["value"] * self.rng.uniform(0.5, 1, len(box_types))
        if self._blocks_first:
            bulky *= np.minimum(left[box_types], self.most[box_types])
        box_types = box_types[np.lexsort([-bulky, -traits["lead"], traits["phase"]])]
        limit = MAX_BOXES if left[box_types].sum() <= 1.5 * self.units else self.units
        picks: list[IntArray] = []
        for box_type in box_types[:limit].tolist():
            rest, own = int(left[box_type]), self._boxes[self._starts[box_type] : self._starts[box_type + 1]]
            while rest and len(picks) < limit:
                boxes = int(own[np.searchsorted(own, min(rest, self.most[box_type]), "right") - 1])
                count = min(rest // boxes, limit - len(picks))
                picks += list(self._shapes(self._starts[box_type] + np.flatnonzero(own == boxes), count, candidates))
                rest -= boxes * count
        units = list(self._grids.take(np.transpose(picks).copy()))
        filled = (knapsack.offered - left) @ volume / self.extent.prod() / _USUAL_FILL
        return self._located(units, filled, whole=self._boxes[[pick[0] for pick in picks]].sum() == left.sum())

    def _shapes(self, rows: IntArray, count: int, candidates: int) -> IntArray:
        """(count, candidates) of these grids. Squat ones stack best, as do those that tile the floor, all one way."""
        if len(rows) == 1:
            return np.full((count, candidates), rows[0])
        sizes = table(self._grids)[rows, HIGH].astype(float)
        chances = (sizes[:, :2].min(1) / sizes.max(1)) ** 2
        chances *= (1 - self.extent % sizes / self.extent)[:, :2].prod(1) ** self._tiling
        drawn = self.rng.choice(rows, (count, candidates), p=chances / chances.sum())
        return np.where(self.rng.random(drawn.shape) < self._alike, drawn[:1], drawn)

    def _located(self, units: list[Grids], filled: float, whole: bool) -> Section:
        length, width, height = self.extent
        longest, _, tallest = table(joined(*units))[:, HIGH].max(0)
        bulk, origin = table(units[0])[:, HIGH].prod(1, float).sum(), np.zeros(3)
        if whole and not filled:
            # The model has only seen floors that its cargo covers.
            length = min(length, max(longest, bulk / (width * tallest * 0.7)))
        elif length > 1.5 * height:
            stretch = min(length, max(longest, bulk / (width * height * _USUAL_FILL)))
            origin[0], length = min(filled * length, length - stretch), stretch
        else:
            origin[2] = min(filled, 1.0) * height
        return Section(units, origin, np.array([length, width]))

    def note(self, units: Grids, placed: BoolArray) -> None:
        """Box types whose units found no place are cut smaller next time."""
        for unit in units[~placed]:
            self.most[unit.box_type] = min(self.most[unit.box_type], unit.nx * unit.ny * unit.nz // 2)
