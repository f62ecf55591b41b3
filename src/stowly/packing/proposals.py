"""DiffusionPack's Algorithm 2 on real cargo: sample, project, prune and select."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.diffusion import Denoiser, load_denoiser, model_unit, sample
from stowly.packing.clock import Clock, in_parallel
from stowly.packing.filling import Filling, Worker
from stowly.packing.grids import HIGH, table
from stowly.packing.kernels.layouts import begin
from stowly.packing.kernels.projection import project
from stowly.packing.kernels.records import TALLY, Layout, Record, Records, Solution, new_record
from stowly.packing.sections import BEST_UNITS, Cutter, Section
from stowly.packing.settings import KEYPOINTS, Settings
from stowly.packing.stowage import Stowage
from stowly.rules.steering import Steering

SECONDS_PER_BOX_STEP = 3.5e-5  # One core's time for one box of one candidate in one step.
_USUAL_BATCH = 8
_MOST_POINTS = 4096


@dataclass(frozen=True)
class Candidate:
    """A projected sample. `corners` has each unit's place, or -1; an invalid load has no `grids`."""

    tally: Record
    grids: Records
    corners: IntArray
    built: Records

    @property
    def standing(self) -> tuple[float, float, int]:
        return -float(f"{self.tally.value:.12g}"), round(self.tally.penalty, 9), int(self.grids["z1"].max(initial=0))

    def stowage(self, filling: Filling) -> Stowage:
        return Stowage(filling.hold, self.grids, (int(self.tally.shift_x), int(self.tally.shift_y), 0), "diffusion")


class Proposer:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.options = settings, settings.diffusion
        self.rng = np.random.default_rng(settings.seed)

    @cached_property
    def denoiser(self) -> Denoiser:
        return load_denoiser(self.settings.weights, self.settings.device, self.settings.cores)

    def fill(self, filling: Filling, clock: Clock, threads: int, on_better: Callable[[], None] | None = None) -> None:
        """The `diffusion` method, as a `Fill`."""
        filling.source = "diffusion"
        while True:
            best = min(self.propose(filling, clock, threads), key=lambda candidate: candidate.standing, default=None)
            if best and (best.tally.value > filling.best.tally.value or filling.best.tally.penalty >= 1e9):
                filling.adopt(best.grids, best.tally)
                if on_better:
                    on_better()
            if filling.complete or not clock.left or self.options.candidates:
                return

    def propose(self, filling: Filling, clock: Clock, threads: int, batch: int = _USUAL_BATCH) -> list[Candidate]:
        """The valid loads of one batch. With several sections, each builds on the best candidate of the last."""
        cutter, start = Cutter(filling, self.rng), filling.start
        valid: list[Candidate] = []
        room = float(np.prod(cutter.extent))
        while True:
            volume = filling.hold.freight.volume
            spare = room - (filling.left - start.left) @ volume
            units_left = np.ceil(start.left / np.maximum(cutter.most, 1)) @ (cutter.most > 0)
            to_come = max(1.0, units_left * min(1.0, spare / max(start.left @ volume, 1.0)) / (1.5 * BEST_UNITS))
            turn = clock.share(1 / to_come)
            count, steps = self._batch(min(units_left, 1.5 * BEST_UNITS), turn, threads, batch)
            if (section := cutter.section(start.left, count)) is None:
                return valid
            # The last gaps of a full hold are nothing like a floor that the model knows.
            wanted = self._sample(filling, start, section, steps, turn, threads) if spare > 0.25 * room else None
            candidates = self._project(filling, start, section, wanted, threads)
            clock.charge(1e-3)
            valid = [candidate for candidate in candidates if len(candidate.grids)] or valid
            index = min(range(count), key=lambda i: _density(candidates[i], section))
            chosen, units = candidates[index], section.units[index]
            whole = (
                start is filling.start
                and (units["nx"] * units["ny"] * units["nz"]).sum() == len(units) == filling.cargo.sum()
            )
            if whole or (clock.stopped and valid):
                return valid
            cutter.note(units, chosen.corners[:, 0] >= 0)
            start = filling.new_layout() if start is filling.start else start
            start.left[:] = filling.left
            zones = filling.hold.fixed[filling.hold.fixed["kind"] < 0]
            begin(filling.setup, start, filling.style, np.concatenate([chosen.built, zones], dtype=zones.dtype))

    def _batch(self, units: float, clock: Clock, threads: int, usual: int) -> tuple[int, int]:
        """(candidates, steps) that fit the time. With none, it is still worth a few steps."""
        if self.options.candidates:
            return self.options.candidates, self.options.steps
        if self.settings.device != "cpu":
            return 128, self.options.steps
        affordable = clock.left / (SECONDS_PER_BOX_STEP * max(units, 4))
        steps = int(min(self.options.steps, max(2, affordable)))
        return threads * int(np.clip(affordable / steps, 1, max(1, usual // threads))), steps

    def _sample(
        self, filling: Filling, start: Layout, section: Section, steps: int, clock: Clock, threads: int
    ) -> FloatArray:
        """Wanted low corners, (candidates, n, 3)."""
        options, hold, sizes = self.options, filling.hold, section.sizes()
        unit, factor = model_unit(sizes, section.floor), hold.freight.scale.factor
        items = hold.freight.first_item[section.units[0]["kind"]]
        weights = np.array([item.weight or 0 for item in hold.freight.problem.items], float)
        steering = Steering(hold.terms, items, sizes / factor, np.array(hold.extent) / factor, weights)

        def real(centres: FloatArray) -> FloatArray:
            return (centres * unit + section.origin) / factor

        def guide(centres: FloatArray) -> FloatArray | None:
            gradient = steering.gradient(real(centres))
            return None if gradient is None else gradient * unit

        def inpaint(centres: FloatArray) -> FloatArray:
            return (steering.inpaint(real(centres)) * factor - section.origin) / unit

        def snap(centres: FloatArray) -> FloatArray:
            wanted = real(centres) * factor - sizes / 2
            corners = np.array([each.corners for each in self._project(filling, start, section, wanted, threads)])
            return np.where(corners < 0, centres, (corners + sizes / 2 - section.origin) / unit)

        last = steps if options.project_last == "all" else options.project_last
        centres = sample(
            self.denoiser, sizes / unit, steps, self.rng, renoise=options.renoise, guidance=options.guidance,
            guide=guide if options.guidance and steering.guides else None,
            inpaint=inpaint if options.inpaint and steering.inpaints else None,
            project=snap if last > 1 else None, project_last=last,
            should_stop=lambda: clock.stopped or not (options.candidates or clock.by_work or clock.left),
        )  # fmt: skip
        clock.charge(SECONDS_PER_BOX_STEP * sizes[..., 0].size * steps / threads)
        return real(centres) * factor - sizes / 2

    def _project(
        self, filling: Filling, start: Layout, section: Section, wanted: FloatArray | None, threads: int
    ) -> list[Candidate]:
        family = KEYPOINTS.index(self.options.keypoints)
        workers = filling.crew(min(threads, len(section.units)), blocks=False)
        targets = np.zeros_like(section.sizes()) if wanted is None else np.ascontiguousarray(wanted, float)

        def run(thread: int) -> list[Candidate]:
            points = np.empty((_MOST_POINTS, 4), np.int64)
            own = zip(section.units[thread :: len(workers)], targets[thread :: len(workers)], strict=True)
            return [projected(filling, start, workers[thread], units, target, family, points) for units, target in own]

        shares = in_parallel(run, range(len(workers)))
        return [shares[index % len(workers)][index // len(workers)] for index in range(len(section.units))]


def projected(
    filling: Filling, start: Layout, worker: Worker, units: Records, wanted: FloatArray, family: int, points: IntArray
) -> Candidate:
    result = Solution(new_record(TALLY, penalty=1e9), worker.best.grids)
    corners, layout = np.empty((len(units), 3), np.int64), worker.child
    project(
        filling.setup, start, layout, worker.bench, result, units, wanted, np.zeros(len(units)), family, points, corners
    )
    built = layout.grids[: layout.tally.grids].copy()
    return Candidate(result.tally, built[: result.tally.grids], corners, built)


def _density(candidate: Candidate, section: Section) -> tuple[float, float]:
    """Lower is better: most volume, then nearest the origin."""
    rows = table(candidate.built)
    volumes = (rows[:, HIGH] - rows[:, :3]).astype(float).prod(1)
    return -float(volumes.sum()), float(volumes @ rows[:, [3, 5]].sum(1))
