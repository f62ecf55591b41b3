"""DiffusionPack's Algorithm 2 on real cargo: sample, project, prune and select."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.diffusion import MAX_BOXES, Denoiser, load_denoiser, model_unit, sample
from stowly.packing.diffusion.film import Film, Take
from stowly.packing.diffusion.projection import Candidate, best_projection, projected
from stowly.packing.diffusion.sections import Cutter, Section
from stowly.packing.engine import WORK_PER_SECOND, Keypoints, Knapsack, Layout
from stowly.packing.instance import BinType
from stowly.packing.instance.grids import HIGH, LOW, table
from stowly.packing.instance.records import joined
from stowly.packing.search.arrangement import Arrangement
from stowly.packing.search.clock import Clock, in_parallel
from stowly.packing.settings import KEYPOINTS, Settings
from stowly.rules.steering import Steering
from stowly.rules.terms import Fixed

SECONDS_PER_BOX_STEP = 4e-5
"""Nominal: one core's time for one box of one candidate in one step."""

_USUAL_BATCH, _GPU_BATCH = 8, 128
_FEWEST_STEPS = 2
_SAMPLING_SHARE = 0.7  # Of a section's time; projection takes the rest.
_SECTION_SECONDS = 1e-3
_LAST_GAPS = 0.25  # Of a bin's volume.


class Proposer:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.options = settings, settings.diffusion
        self.rng = np.random.default_rng(settings.seed)
        self._pace = SECONDS_PER_BOX_STEP  # Follows the clock, so that batches fit on a slow or busy machine too.

    @cached_property
    def denoiser(self) -> Denoiser:
        return load_denoiser(self.settings.weights, self.settings.device, self.settings.cores)

    def fill(self, knapsack: Knapsack, clock: Clock, threads: int, on_better: Callable[[], None] | None = None) -> None:
        """The `diffusion` method, as a `Fill`."""
        knapsack.source, standing = "diffusion", None
        while True:
            best = min(self.propose(knapsack, clock, threads), key=lambda candidate: candidate.standing, default=None)
            if best and (standing is None or best.standing < standing):
                standing = best.standing
                knapsack.adopt(best.grids, best.tally)
                if on_better:
                    on_better()
            if knapsack.complete or not clock.left or self.options.candidates:
                return

    def resample(self, arrangement: Arrangement, clock: Clock, threads: int) -> None:
        """The `diffusion` method's way to arrange a container: more samples of the same boxes."""
        knapsack = Knapsack(arrangement.bin_type, arrangement.cargo, soft=True)
        while clock.left and not arrangement.proved:
            for candidate in self.propose(knapsack, clock, threads):
                arrangement.consider(candidate.packing(knapsack))

    def propose(self, knapsack: Knapsack, clock: Clock, threads: int, batch: int = _USUAL_BATCH) -> list[Candidate]:
        """The valid loads of one batch. With several sections, each builds on the best candidate of the last."""
        takes: list[Take] = []
        valid = self._propose(knapsack, clock, threads, batch, takes)
        if self.options.on_film and takes:
            self.options.on_film(Film.of(knapsack.bin_type, takes))
        return valid

    def _propose(
        self, knapsack: Knapsack, clock: Clock, threads: int, batch: int, takes: list[Take]
    ) -> list[Candidate]:
        cutter, start, volume = Cutter(knapsack, self.rng), knapsack.start, knapsack.bin_type.boxes.volume
        room, zones = float(cutter.extent.prod()), knapsack.bin_type.fixed[knapsack.bin_type.fixed["box_type"] < 0]
        # With no terms the paper's case gets the paper's projection, once for each sample.
        once = cutter.as_listed and not knapsack.job.terms
        valid: list[Candidate] = []
        while True:
            spare = room - float((knapsack.offered - start.left) @ volume)
            units_left = float(np.ceil(start.left / np.maximum(cutter.most, 1)) @ (cutter.most > 0))
            to_come = units_left * min(1.0, spare / max(float(start.left @ volume), 1.0)) / cutter.units
            turn = clock.share(1 / max(1.0, to_come))
            count, steps = self._batch(min(units_left, cutter.units), turn, threads, batch)
            if (section := cutter.section(start.left, count)) is None:
                clock.charge(_SECTION_SECONDS)
                return valid
            # The last gaps of a full bin are nothing like a floor that the model knows, so they fill from the corner.
            modelled = start is knapsack.start or (spare > _LAST_GAPS * room and not clock.stopped)
            *noisy, wanted = (
                self._sample(knapsack, start, section, steps, turn, threads) if modelled else [0 * section.sizes]
            )
            candidates = self._project(
                knapsack, start, section, wanted, clock, threads, once or not (turn.left or self.options.candidates)
            )
            valid = [candidate for candidate in candidates if len(candidate.grids)] or valid
            if cutter.as_listed and not noisy:
                return valid
            index = min(range(count), key=lambda index: _looseness(candidates[index]))
            if noisy:
                guesses = [corners[index] for corners in (*noisy, wanted)]
                takes.append(Take.of(knapsack.bin_type, section.units[index], guesses, candidates[index]))
            if cutter.as_listed:
                return valid
            cutter.note(section.units[index], candidates[index].corners[:, 0] >= 0)
            start = knapsack.new_layout() if start is knapsack.start else start
            if knapsack.rebuild(start, joined(candidates[index].built, zones)) is not None:
                return valid

    def _batch(self, units: float, clock: Clock, threads: int, usual: int) -> tuple[int, int]:
        """(candidates, steps) that fit the time. With none, it is still worth a few steps."""
        if self.options.candidates:
            return self.options.candidates, self.options.steps
        if self.settings.device != "cpu":
            return (_GPU_BATCH, self.options.steps) if clock.left else (_GPU_BATCH, _FEWEST_STEPS)
        affordable = _SAMPLING_SHARE * clock.left / (self._pace * max(units, 4))
        steps = int(min(self.options.steps, max(_FEWEST_STEPS, affordable)))
        return threads * int(np.clip(affordable / steps, 1, max(1, usual // threads))), steps

    def _sample(
        self, knapsack: Knapsack, start: Layout, section: Section, steps: int, clock: Clock, threads: int
    ) -> list[FloatArray]:
        """Wanted low corners, (candidates, n, 3), come last. For a film, those of each step are before them."""
        options, bin_type, denoiser = self.options, knapsack.bin_type, self.denoiser
        sizes, steering = _as_shown(bin_type, section)
        unit, factor = model_unit(sizes, section.floor), bin_type.boxes.scale.factor
        loose = np.s_[:, -len(section.units[0]) :]

        def real(centres: FloatArray) -> FloatArray:
            return (centres * unit + section.origin) / factor

        def guide(centres: FloatArray) -> FloatArray | None:
            gradient = steering.gradient(real(centres))
            return None if gradient is None else gradient * unit

        def inpaint(centres: FloatArray) -> FloatArray:
            return (steering.inpaint(real(centres)) * factor - section.origin) / unit

        def snap(centres: FloatArray) -> FloatArray:
            wanted = (real(centres) * factor - sizes / 2)[loose]
            found = self._project(knapsack, start, section, wanted, clock, threads, once=True)
            corners = np.array([candidate.corners for candidate in found])
            centres[loose] += np.where(corners < 0, 0, corners - wanted) / unit
            return centres

        last, began = steps if options.project_last == "all" else options.project_last, clock.now
        # Strong guidance serves wishes and weak guidance tightness, so batches differ and selection decides.
        guidance = options.guidance * (1.0 if options.candidates else self.rng.uniform(0.3, 1))
        noisy: list[FloatArray] = []
        centres = sample(
            denoiser, sizes / unit, steps, self.rng, renoise=options.renoise, guidance=guidance,
            guide=guide if options.guidance and steering.guides else None,
            inpaint=inpaint if options.inpaint and steering.inpaints else None,
            project=snap if last > 1 else None, project_last=last, watch=noisy.append if options.on_film else None,
            should_stop=lambda: clock.stopped or not (options.candidates or clock.by_work or clock.left),
        )  # fmt: skip
        box_steps = sizes[..., 0].size * steps / threads
        clock.charge(SECONDS_PER_BOX_STEP * box_steps)
        if steps > _FEWEST_STEPS and not clock.by_work:
            self._pace = (self._pace + (clock.now - began) / box_steps) / 2
        return [(real(each) * factor - sizes / 2)[loose] for each in (*noisy, centres)]

    def _project(
        self,
        knapsack: Knapsack,
        start: Layout,
        section: Section,
        wanted: FloatArray,
        clock: Clock,
        threads: int,
        once: bool,
    ) -> list[Candidate]:
        keypoints, wanted = Keypoints(KEYPOINTS.index(self.options.keypoints)), np.ascontiguousarray(wanted, float)
        workers = knapsack.workers(min(threads, len(wanted)))
        rngs, work_before = self.rng.spawn(len(workers)), sum(worker.work for worker in workers)

        def run(thread: int) -> list[Candidate]:
            found = []
            for index in range(thread, len(wanted), len(workers)):
                given = start, workers[thread], section.units[index], wanted[index], keypoints
                found.append(projected(*given) if once else best_projection(knapsack, *given, rngs[thread]))
            return found

        shares = in_parallel(run, range(len(workers)))
        work = sum(worker.work for worker in workers) - work_before
        clock.charge(_SECTION_SECONDS + work / WORK_PER_SECOND / len(workers))
        return [shares[index % len(workers)][index // len(workers)] for index in range(len(wanted))]


def _as_shown(bin_type: BinType, section: Section) -> tuple[FloatArray, Steering]:
    """The sizes that the model sees, and their steering. Fixed boxes come first, if it can take them all too."""
    boxes, sizes, factor = bin_type.boxes, section.sizes, bin_type.boxes.scale.factor
    fixed = [term for term in bin_type.terms if isinstance(term, Fixed) and term.ordinal == bin_type.ordinal]
    if len(fixed) + sizes.shape[1] > MAX_BOXES or tuple(section.floor) != bin_type.extent[:2]:
        fixed = []
    settled = np.reshape([term.size for term in fixed], (1, -1, 3)) * float(factor)
    sizes = np.concatenate([np.repeat(settled, len(sizes), 0), sizes], 1)
    items = np.array([*(term.kind for term in fixed), *boxes.first_item[section.units[0]["box_type"]]])
    weights = np.zeros(len(boxes.problem.items))
    weights[boxes.first_item] = boxes.weight
    terms = [*fixed, *(term for term in bin_type.terms if not isinstance(term, Fixed))]
    return sizes, Steering(terms, items, sizes / factor, np.array(bin_type.extent) / factor, weights)


def _looseness(candidate: Candidate) -> tuple[bool, float, float]:
    """Lower is better to build on: valid, with most volume, and then low."""
    rows = table(candidate.built)
    volumes = (rows[:, HIGH] - rows[:, LOW]).prod(1, float)
    return not candidate.valid, -float(volumes.sum()), float(volumes @ candidate.built["z1"])
