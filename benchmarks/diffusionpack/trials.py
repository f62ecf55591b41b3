"""One method on a few instances of one set. Every result is verified, and runs on one core."""

import copy
import time
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from mixes import mix

import stowly
from stowly.cargo import Plan
from stowly.cargo.load import Load, loads_of
from stowly.core.arrays import FloatArray, IntArray
from stowly.diffusion import Chain, Denoiser, load_denoiser
from stowly.packing.check.verify import faults
from stowly.packing.settings import KEYPOINTS
from stowly.training.instances import BIN
from stowly.training.teacher import Projector, box_problem
from stowly.training.validation import Instances, select

LAST_STEPS = (10, 5, 2)
Scores = dict[str, float]


class Batch(NamedTuple):
    """Instances `first` to `last` of the `count` that a seed gives."""

    name: str
    seed: int
    count: int
    first: int
    last: int

    @property
    def instances(self) -> Instances:
        whole = _whole_set(self.name, self.count, self.seed)
        return Instances(*(part[self.first : self.last] for part in whole))

    @property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.first, 7])


class Model(NamedTuple):
    weights: str | None = None
    device: str = "cpu"


_whole_set = cache(Instances.of_paper)


@cache
def _denoiser(model: Model) -> Denoiser:
    denoiser = load_denoiser(model.weights, model.device, threads=1)
    if model.device != "cpu":  # A minute of compiling pays for itself over thousands of batches.
        denoiser.network.compile_parts()
    return denoiser


@cache
def _warm(method: str, weights: str | None) -> None:
    """Compiling a baseline and loading the model are not part of a call's time."""
    stowly.pack(box_problem(np.array([[1, 1, 1]]), BIN), method=method, weights=weights, work=0, threads=1)
    if method in ("auto", "diffusion"):
        load_denoiser(weights)


def _scores(load: Load, sizes: IntArray) -> Scores:
    volume = load.size.prod(1).sum()
    return {
        "ur": 100 * volume / load.extent[:2].prod() / load.high[:, 2].max(),
        "stable": 100.0 * ((load.support > 0.7).all() and not faults([load])),
        "placed": 100 * volume / sizes.prod(1).sum(),
    }


def _scores_of(plan: Plan, sizes: IntArray) -> Scores:
    return _scores(loads_of(plan)[0], sizes) if plan.box_count else {"ur": 0.0, "stable": 0.0, "placed": 0.0}


def _selected(projector: Projector, wanted: FloatArray, keypoints: str = "ems") -> Scores:
    sizes, problem = projector.sizes, projector.problem
    candidates = projector.project(wanted, keypoints)
    corners = candidates[select(candidates, sizes, np.array(BIN))[0]]
    order = np.argsort(corners[:, 2], kind="stable")
    order = order[corners[order, 2] >= 0]
    return _scores(Load(problem, problem.containers[0], order, corners[order] * 1.0, sizes[order] * 1.0), sizes)


def packed(batch: Batch, row: str, options: dict[str, Any]) -> Iterator[tuple[str, Scores]]:
    """Through `stowly.pack`, as a user would call it in a warm process."""
    _warm(options["method"], options.get("weights"))
    for sizes in batch.instances.sizes:
        problem, began = box_problem(sizes, BIN), time.perf_counter()
        plan = stowly.pack(problem, seed=batch.seed, **{"threads": 1} | options)
        seconds = time.perf_counter() - began
        yield row, _scores_of(plan, sizes) | {"seconds": seconds}


def sampled(batch: Batch, row: str, model: Model | None, candidates: int, steps: int) -> Iterator[tuple[str, Scores]]:
    """With re-noising and one projection at the end. With no model, the layouts are random."""
    instances = batch.instances
    wanted = instances.propose(model and _denoiser(model), candidates, steps, batch.rng)
    for sizes, corners in zip(instances.sizes, wanted, strict=True):
        yield row, _selected(Projector(sizes, np.array(BIN)), corners)


def as_published(
    batch: Batch, model: Model, candidates: int, steps: int, each_step: bool = False
) -> Iterator[tuple[str, Scores]]:
    """The paper's DDPM. Rows that differ only in their last steps share all the steps before those."""
    instances = batch.instances
    projectors = [Projector(sizes, np.array(BIN)) for sizes in instances.sizes]

    def snap(centres: FloatArray) -> FloatArray:
        wanted = instances.corners(centres)
        corners = np.array([projector.project(each) for projector, each in zip(projectors, wanted, strict=True)])
        moves = np.where(corners < 0, 0, corners - wanted) / instances.unit[:, None]
        return centres + moves.reshape(centres.shape)

    def finish(chain: Chain, row: str, keypoints: str = "ems") -> Iterator[tuple[str, Scores]]:
        while chain.steps_left:
            chain.step(project=snap if chain.steps_left > 1 else None)
        for projector, wanted in zip(projectors, instances.corners(chain.centres()), strict=True):
            yield row, _selected(projector, wanted, keypoints)

    chain = Chain(_denoiser(model), instances.model_sizes(candidates), steps, batch.rng, renoise=False)
    if each_step:
        yield from finish(chain, "Each step")
        return
    while chain.steps_left:
        if chain.steps_left in LAST_STEPS:
            yield from finish(copy.copy(chain), f"Last {chain.steps_left} steps")
        chain.step()
    for keypoints in KEYPOINTS:
        yield from finish(chain, f"Diffusion-{keypoints.upper()}", keypoints)


def preferred(batch: Batch, row: str, options: dict[str, Any], soft: bool = False) -> Iterator[tuple[str, Scores]]:
    """Under a mix of preferences; with `soft`, all of them are wishes.

    Success needs every hard preference to hold and every box that one names to be in, since leaving a box out
    would meet any of them. Not all of RSD fits, so the named boxes are given priority.
    """
    for index, sizes in enumerate(batch.instances.sizes, batch.first):
        wishes = mix(batch.name, batch.count, batch.seed, index)
        rules = [*(rule | {"hard": not soft} for rule in wishes.hard), wishes.soft]
        first = {"rule": "priority", "items": sorted(wishes.named)}
        plan = stowly.pack(wishes.problem, rules=[*rules, first], seed=batch.seed, **options)
        reports, placed = plan.rules[: len(rules)], {box.item for bin in plan.containers for box in bin.boxes}
        success = wishes.named <= placed and all(report.met for report in reports[:-1]) and not stowly.check(plan)
        score = np.mean([report.score for report in reports if not report.hard])
        yield row, _scores_of(plan, sizes) | {"success": 100.0 * success, "soft": 100 * float(score)}
