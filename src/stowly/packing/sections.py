"""Real cargo as the model can take it: at most a few dozen units, in fixed orientations, over one stretch of floor."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.diffusion import MAX_BOXES
from stowly.packing.filling import Filling
from stowly.packing.grids import COUNTS, HIGH, table
from stowly.packing.kernels.records import Records

_UNITS = (12, 20, 32)  # The model takes 64, but is at its best up to here.
_BLOCKS_IN_A_LOAD = (5, 8, 12, 16)
_USUAL_FILL = 0.85


@dataclass(frozen=True)
class Section:
    """Each candidate's units (candidates, n), and the floor (length, width) at `origin` that the model puts them on."""

    units: Records
    origin: FloatArray
    floor: FloatArray

    @cached_property
    def sizes(self) -> FloatArray:
        """(candidates, n, 3)."""
        return table(self.units)[:, HIGH].reshape(*self.units.shape, 3).astype(float)


class Cutter:
    """Cuts what is left of a filling's cargo into sections, merging like cartons into blocks when there are many."""

    def __init__(self, filling: Filling, rng: np.random.Generator) -> None:
        self.filling, self.rng = filling, rng
        job, volume = filling.setup.job, filling.hold.freight.volume
        self.extent = np.array([job.x, job.y, job.z], float)
        catalogue = filling.catalogue
        blocks = catalogue.blocks[catalogue.blocks["last"] - catalogue.blocks["first"] == 1]
        self._grids = catalogue.parts.take(blocks["first"][np.lexsort([blocks["boxes"], blocks["kind"]])])
        self._boxes = table(self._grids)[:, COUNTS].prod(1)
        self._starts = np.searchsorted(self._grids["kind"], np.arange(len(volume) + 1))
        shapes = np.bincount(filling.hold.shapes["kind"], minlength=len(volume))
        self.as_listed = bool(filling.cargo.sum() <= MAX_BOXES and (shapes[filling.cargo > 0] == 1).all())
        """The paper's own case: the model takes all the boxes at once, and none can turn."""
        # No one way to cut suits every cargo, so each batch tries another.
        single = self.as_listed or (filling.cargo.sum() <= MAX_BOXES and rng.random() < 0.3)
        self.units = MAX_BOXES if single else int(rng.choice(_UNITS))
        """In a usual section."""
        self._alike, self._tiling, self._blocks_first = rng.choice([0.5, 0.95]), rng.choice([0, 6, 12]), rng.integers(2)
        room = min(filling.cargo @ volume, self.extent.prod())
        most = 1 if single else np.maximum(1, room / rng.choice(_BLOCKS_IN_A_LOAD) // volume)
        self.most = np.where(np.diff(self._starts), most, 0).astype(np.int64)
        """The most boxes of each kind in one unit; 0 once the kind has been given up."""

    def section(self, left: IntArray, candidates: int) -> Section | None:
        """The next units in loading phase, large ones first, for what is `left` of the cargo."""
        filling, volume = self.filling, self.filling.hold.freight.volume
        kinds = np.flatnonzero(left * self.most)
        if not len(kinds):
            return None
        traits = filling.setup.kinds[kinds]
        bulky = traits["value"] * self.rng.uniform(0.5, 1, len(kinds))
        if self._blocks_first:
            bulky *= np.minimum(left[kinds], self.most[kinds])
        kinds = kinds[np.lexsort([-bulky, -traits["lead"], traits["phase"]])]
        limit = MAX_BOXES if left[kinds].sum() <= 1.5 * self.units else self.units
        picks: list[IntArray] = []
        for kind in kinds[:limit].tolist():
            rest, own = int(left[kind]), self._boxes[self._starts[kind] : self._starts[kind + 1]]
            while rest and len(picks) < limit:
                boxes = int(own[np.searchsorted(own, min(rest, self.most[kind]), "right") - 1])
                count = min(rest // boxes, limit - len(picks))
                picks += list(self._shapes(self._starts[kind] + np.flatnonzero(own == boxes), count, candidates))
                rest -= boxes * count
        units = self._grids.take(np.transpose(picks).copy())
        filled = (filling.left - left) @ volume / self.extent.prod() / _USUAL_FILL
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

    def _located(self, units: Records, filled: float, whole: bool) -> Section:
        length, width, height = self.extent
        longest, _, tallest = table(units)[:, HIGH].max(0)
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

    def note(self, units: Records, placed: BoolArray) -> None:
        """Kinds whose units found no place are cut smaller next time."""
        for unit in units[~placed]:
            self.most[unit.kind] = min(self.most[unit.kind], unit.nx * unit.ny * unit.nz // 2)
