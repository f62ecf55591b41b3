"""How a problem is to be solved."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal

from stowly.cargo.handling import crew_for
from stowly.core.errors import InputError
from stowly.core.files import PathLike
from stowly.core.limits import MAX_SECONDS
from stowly.rules import Rulebook

KEYPOINTS = ("cp", "ep", "ems")
_MOST_THREADS = 256
_FEW_FOR_A_CREW = 12


@dataclass(frozen=True)
class DiffusionSettings:
    """The sampler and projection. With `candidates`, exactly one batch of so many is drawn for each container."""

    candidates: int | None = None
    steps: int = 16
    keypoints: str = "ems"
    project_last: int | Literal["all"] = 1
    renoise: bool = True
    guidance: float = 1.5
    inpaint: bool = True
    on_film: Callable[[Any], None] | None = field(default=None, compare=False)
    """Sees how each batch's best sample came about, as a `packing.diffusion.film.Film`."""

    def __post_init__(self) -> None:
        if self.keypoints not in KEYPOINTS:
            raise InputError(f"There are no keypoints called {self.keypoints!r}. Choose from {', '.join(KEYPOINTS)}.")
        _require_between("steps", self.steps, 1, 500)
        _require_between("candidates", self.candidates, 1, 4096)
        _require_between("guidance", self.guidance, 0, 1000, Real)
        if self.project_last != "all":
            _require_between("project_last", self.project_last, 1, 500)


@dataclass(frozen=True)
class Settings:
    method: str = "auto"
    seconds: float | None = None
    work: float | None = None
    seed: int = 0
    threads: int | None = None
    weights: PathLike | None = None
    device: str = "cpu"
    diffusion: DiffusionSettings = field(default_factory=DiffusionSettings)
    varied: bool = False
    """Even the first, greedy attempt follows the seed, so that an easy problem has more than one answer."""

    def __post_init__(self) -> None:
        _require_between("seconds", self.seconds, 0, MAX_SECONDS, Real)
        _require_between("work", self.work, 0, MAX_SECONDS, Real)
        _require_between("seed", self.seed, 0, 2**63)
        _require_between("threads", self.threads, 1, _MOST_THREADS)
        if self.seconds is not None and self.work is not None:
            raise InputError("Give a budget in seconds or in work, not both.")

    @property
    def cores(self) -> int:
        allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.threads or min(allowed or 1, _MOST_THREADS)

    def budget(self, rulebook: Rulebook) -> float:
        """Seconds, real or nominal. The default grows with the job, and leaves time for rules and for a crew."""
        ruled = any(statement.origin != "good practice" for statement in rulebook.statements)
        boxes, containers = rulebook.problem.box_count, rulebook.problem.containers
        given = self.seconds if self.work is None else self.work
        crewed = boxes > _FEW_FOR_A_CREW and any(crew_for(rulebook.problem, c) for c in containers)
        unbounded = any(item.quantity is None for item in rulebook.problem.items) or any(c.shrink for c in containers)
        staged = crewed or bool(rulebook.problem.pallets)
        least = 3.0 if staged else 2.0 if ruled or unbounded or self.method == "diffusion" else 0.005
        least = max(least, 0.1 * any(container.tariff for container in containers))
        most = 8 if rulebook.problem.pallets else 10  # Pallets are mostly built in one pass.
        return max(least, most * min(1, boxes / 300) ** 1.5) if given is None else given


def _require_between(name: str, value: object, least: float, most: float, kind: type = Integral) -> None:
    if value is not None and not (isinstance(value, kind) and least <= value <= most):  # type: ignore[operator]
        number = "a whole number" if kind is Integral else "a number"
        raise InputError(f"{name} must be {number} from {least:,} to {most:,}, not {value!r}.")
