"""Loading steps: a load's boxes, in their order, gathered into the rows, walls and layers that a crew builds."""

import math
from typing import NamedTuple

import numpy as np

from stowly.cargo.load import Load

# In arm's lengths.
_STEP_DEPTH, _WALL_DEPTH = 1.5, 0.7
_STEPS_IN_A_WALL = 10


class Step(NamedTuple):
    """Boxes `start` up to `stop` of a load: like boxes, standing alike, that fill a grid of `counts` along x, y, z."""

    start: int
    stop: int
    corner: tuple[float, float, float]
    counts: tuple[int, ...]


def loading_steps(load: Load) -> list[Step]:
    changes = (np.diff(load.kinds) != 0) | (np.diff(load.size, axis=0) != 0).any(1)
    ends = [*(np.flatnonzero(changes) + 1).tolist(), len(load)]
    low, size = load.low.tolist(), load.size.tolist()
    steps, start, depth = [], 0, _STEP_DEPTH * load.crew.reach if load.crew else None
    for end in ends:
        while start < end:
            steps.append(_longest_grid(low, size[start], start, end, depth))
            start = steps[-1].stop
    return steps


def _longest_grid(low: list[list[float]], size: list[float], start: int, end: int, depth: float | None) -> Step:
    """The most boxes from `start` on that fill a grid one box thick or, for a crew, no deeper than `depth`."""
    least = most = low[start]
    best = Step(start, start + 1, (least[0], least[1], least[2]), (1, 1, 1))
    for index in range(start + 1, end):
        count = index - start + 1
        least, most = list(map(min, least, low[index])), list(map(max, most, low[index]))
        cells = [(high - corner) / edge + 1 for corner, high, edge in zip(least, most, size, strict=True)]
        # A grid that is built row by row is whole again before it has doubled.
        too_large = min(cells) > 1 if depth is None else cells[0] > 1 and cells[0] * size[0] > depth
        if too_large or count > 2 * (best.stop - start) + 2:
            break
        counts = tuple(map(round, cells))
        if math.prod(counts) == count and math.dist(cells, counts) < 1e-6:
            best = Step(start, index + 1, (least[0], least[1], least[2]), counts)
    return best


def walls(load: Load, steps: list[Step]) -> list[range]:
    """The steps of each wall of a crew's load. A new wall begins on the floor, well ahead of where the last one did,
    or where it would hide another product from the wall's picture.
    """
    assert load.crew
    starts = [0]
    for index, step in enumerate(steps):
        wall, (x, _, z) = steps[starts[-1] : index], step.corner
        ahead = wall and not z and x >= wall[0].corner[0] + _WALL_DEPTH * load.crew.reach
        if ahead or len(wall) >= _STEPS_IN_A_WALL or any(_hides(load, step, earlier) for earlier in wall):
            starts.append(index)
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(steps)], strict=True) if start < stop]


def _hides(load: Load, step: Step, other: Step) -> bool:
    """Whether, seen from the door, it covers the middle of another product's step."""
    low, high = load.low[step.start : step.stop, 1:].min(0), load.high[step.start : step.stop, 1:].max(0)
    middle = load.centre[other.start : other.stop, 1:].mean(0)
    return bool(load.kinds[step.start] != load.kinds[other.start] and ((low < middle) & (middle < high)).all())


def step_of_boxes(steps: list[Step]) -> list[int]:
    """For each box, the index of its step."""
    return [index for index, step in enumerate(steps) for _ in range(step.start, step.stop)]
