"""Loading steps: the plan's boxes, in their order, gathered into the rows, walls and layers that a crew builds."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stowly.cargo.load import Load
from stowly.formats.wording import Measures, listed

_DIRECTIONS = ("deep", "across", "high")


class Step(NamedTuple):
    """Boxes `start` up to `stop` of a load: like boxes, standing alike, that fill a grid of `counts` along x, y, z."""

    start: int
    stop: int
    corner: tuple[float, float, float]
    counts: tuple[int, ...]


@dataclass(frozen=True)
class Instruction:
    """A step in words."""

    step: Step
    kind: int
    what: str
    arrangement: str
    standing: str
    place: tuple[str, str, str]
    """Along, across and up."""


def loading_steps(load: Load) -> list[Step]:
    changes = (np.diff(load.kinds) != 0) | (np.diff(load.size, axis=0) != 0).any(1)
    ends = [*(np.flatnonzero(changes) + 1).tolist(), len(load)]
    low, size = load.low.tolist(), load.size.tolist()
    steps, start = [], 0
    for end in ends:
        while start < end:
            steps.append(_longest_grid(low, size[start], start, end))
            start = steps[-1].stop
    return steps


def _longest_grid(low: list[list[float]], size: list[float], start: int, end: int) -> Step:
    """The most boxes from `start` on that fill a grid one box thick."""
    least = most = low[start]
    best = Step(start, start + 1, (least[0], least[1], least[2]), (1, 1, 1))
    for index in range(start + 1, end):
        count = index - start + 1
        least, most = list(map(min, least, low[index])), list(map(max, most, low[index]))
        cells = [(high - corner) / edge + 1 for corner, high, edge in zip(least, most, size, strict=True)]
        # A grid that is built row by row is whole again before it has doubled.
        if min(cells) > 1 or count > 2 * (best.stop - start) + 2:
            break
        counts = tuple(map(round, cells))
        if math.prod(counts) == count and math.dist(cells, counts) < 1e-6:
            best = Step(start, index + 1, (least[0], least[1], least[2]), counts)
    return best


def instructions(load: Load) -> list[Instruction]:
    say, steps = Measures.of(load.problem.units), loading_steps(load)
    kinds, sizes = load.kinds.tolist(), load.size.tolist()
    written = []
    for step, carriers in zip(steps, _carriers(load, steps), strict=True):
        item, size = load.problem.items[kinds[step.start]], sizes[step.start]
        x, y, z = step.corner
        tipped = not math.isclose(size[2], item.height)
        height = f"{say.length(z)} up" + (f" on {listed(carriers, 2)}" if carriers else "") if z else "on the floor"
        place = (
            f"{say.length(x)} from the front wall" if x else "at the front wall",
            f"{say.length(y)} from the left" if y else "at the left",
            height,
        )
        grid = (f"{count} {word}" for count, word in zip(step.counts, _DIRECTIONS, strict=True) if count > 1)
        standing = ("tipped, " if tipped else "") + say.size(size)
        what = f"{step.stop - step.start:,} × {item.name}"
        written.append(Instruction(step, kinds[step.start], what, " × ".join(grid), standing, place))
    return written


def step_of_boxes(steps: list[Step]) -> list[int]:
    """For each box, the index of its step."""
    return [index for index, step in enumerate(steps) for _ in range(step.start, step.stop)]


def _carriers(load: Load, steps: list[Step]) -> list[list[str]]:
    """For each step, the names of the earlier items that it rests on."""
    step_of = np.array(step_of_boxes(steps), np.int64)
    upper, lower, _ = load.contacts
    between_steps = step_of[upper] != step_of[lower]
    pairs = set(zip(step_of[upper[between_steps]].tolist(), load.kinds[lower[between_steps]].tolist(), strict=True))
    names: list[list[str]] = [[] for _ in steps]
    for step, kind in sorted(pairs):
        names[step].append(load.problem.items[kind].name)
    return names
