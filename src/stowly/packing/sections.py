"""Real cargo as the model can take it: at most a few dozen units, in fixed orientations, over one stretch of floor."""

from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.filling import Filling
from stowly.packing.grids import HIGH, table
from stowly.packing.kernels.records import Records

BEST_UNITS = 32  # The model takes 64, but is at its best up to here.
_USUAL_FILL = 0.85


@dataclass(frozen=True)
class Section:
    """Each candidate's units, and the floor (length, width) at `origin` on which the model arranges them."""

    units: list[Records]
    origin: FloatArray
    floor: FloatArray

    def sizes(self) -> FloatArray:
        """(candidates, n, 3), padded with zeros."""
        sizes = np.zeros((len(self.units), max(map(len, self.units)), 3))
        for row, units in zip(sizes, self.units, strict=True):
            row[: len(units)] = table(units)[:, HIGH]
        return sizes


class Cutter:
    """Cuts what is left of a filling's cargo into sections, merging like cartons into blocks when there are many."""

    def __init__(self, filling: Filling, rng: np.random.Generator) -> None:
        self.filling, self.rng = filling, rng
        job, volume = filling.setup.job, filling.hold.freight.volume
        self.extent = np.array([job.x, job.y, job.z], float)
        catalogue = filling.catalogue
        blocks = catalogue.blocks[catalogue.blocks["last"] - catalogue.blocks["first"] == 1]
        self._grids = catalogue.parts.take(blocks["first"][np.lexsort([blocks["boxes"], blocks["kind"]])])
        self._boxes = self._grids["nx"] * self._grids["ny"] * self._grids["nz"]
        self._starts = np.searchsorted(self._grids["kind"], np.arange(len(volume) + 1))
        room = min(filling.cargo @ volume, self.extent.prod())
        few = filling.cargo.sum() <= 1.5 * BEST_UNITS
        self.most = np.where(np.diff(self._starts), 1 if few else np.maximum(1, room / 16 // volume), 0).astype(
            np.int64
        )
        """The most boxes of each kind in one unit; 0 once the kind has been given up."""

    def section(self, left: IntArray, candidates: int) -> Section | None:
        """The next units in loading phase, large ones first, for what is `left` of the cargo."""
        filling, volume = self.filling, self.filling.hold.freight.volume
        placed, room = (filling.left - left) @ volume, self.extent.prod()
        kinds = np.flatnonzero(left * self.most)
        if not len(kinds):
            return None
        traits = filling.setup.kinds[kinds]
        kinds = kinds[
            np.lexsort([-traits["value"] * self.rng.uniform(0.5, 1, len(kinds)), -traits["lead"], traits["phase"]])
        ]
        limit = 2 * BEST_UNITS if left[kinds].sum() <= 1.5 * BEST_UNITS else BEST_UNITS
        counts: list[tuple[int, int]] = []
        for kind in kinds[:limit].tolist():
            rest = int(left[kind])
            while rest and len(counts) < limit:
                own = self._boxes[self._starts[kind] : self._starts[kind + 1]]
                boxes = int(own[np.searchsorted(own, min(rest, self.most[kind]), "right") - 1])
                counts.append((kind, boxes))
                rest -= boxes
        options = [self._options(kind, boxes) for kind, boxes in counts]
        picks = np.array([self.rng.choice(rows, candidates, p=chances) for rows, chances in options]).T
        units = [self._grids.take(row) for row in picks]
        bulk = sum(volume[kind] * boxes for kind, boxes in counts)
        return self._located(units, placed / room / _USUAL_FILL, bulk, whole=sum(n for _, n in counts) == left.sum())

    def _options(self, kind: int, boxes: int) -> tuple[IntArray, FloatArray]:
        """The grids of so many boxes, and their chances: squat and compact ones stack best."""
        rows = np.arange(self._starts[kind], self._starts[kind + 1])
        rows = rows[self._boxes[rows] == boxes]
        sizes = table(self._grids)[rows, HIGH].astype(float)
        chances = (sizes[:, :2].min(1) / sizes.max(1)) ** 2
        return rows, chances / chances.sum()

    def _located(self, units: list[Records], filled: float, bulk: float, whole: bool) -> Section:
        length, width, height = self.extent
        longest, _, tallest = np.max([table(each)[:, HIGH].max(0) for each in units], axis=0)
        origin = np.zeros(3)
        if whole and not filled:
            # The model has only seen floors that its cargo covers.
            length = min(length, max(longest, bulk / (width * tallest * 0.7)))
        elif length > 1.5 * height:
            stretch = min(length, max(longest, bulk / (width * height * _USUAL_FILL)))
            origin[0], length = min(filled * length, length - stretch), stretch
        else:
            origin[2] = min(filled, 1.0) * height
        return Section(units, origin, np.array([length, width]))

    def note(self, units: Records, placed: np.ndarray) -> None:
        """Kinds whose units found no place are cut smaller next time."""
        for unit in units[~placed]:
            self.most[unit.kind] = min(self.most[unit.kind], unit.nx * unit.ny * unit.nz // 2)
