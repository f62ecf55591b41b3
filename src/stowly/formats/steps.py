"""Loading steps in words."""

import math
from dataclasses import dataclass

import numpy as np

from stowly.cargo.load import Load
from stowly.cargo.steps import Step, loading_steps, step_of_boxes
from stowly.formats.wording import Measures, listed, size_of
from stowly.packing.check.access import ways_in

_DIRECTIONS = ("deep", "across", "high")
_AXES = ("lying lengthwise", "lying crosswise", "upright")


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
    means: str
    """How the boxes are brought in, unless that is by hand through the usual opening."""


def instructions(load: Load) -> list[Instruction]:
    say, steps = Measures.of(load.problem), loading_steps(load)
    kinds, sizes = load.kinds.tolist(), load.size.tolist()
    written, ways = [], ways_in(load)
    for step, carriers in zip(steps, _carriers(load, steps), strict=True):
        item, size = load.problem.items[kinds[step.start]], sizes[step.start]
        x, y, z = np.add(step.corner, np.array(load.container.inset, float)).tolist()
        tipped = not math.isclose(size[2], item.height)
        height = f"{say.length(z)} up" + (f" on {listed(carriers, 2)}" if carriers else "") if z else "on the floor"
        place = (
            f"{say.length(x)} from the front wall" if x else "at the front wall",
            f"{say.length(y)} from the left" if y else "at the left",
            height,
        )
        grid = (f"{count} {word}" for count, word in zip(step.counts, _DIRECTIONS, strict=True) if count > 1)
        standing = ("tipped, " if tipped else "") + say.size(size)
        if item.is_cylinder:
            standing = f"{_AXES[load.axes[step.start]]}, {size_of(item, say)}"
        what = f"{step.stop - step.start:,} × {item.name}"
        side = ways[step.start]
        means = ["forklift"] * bool(load.lifted[step.start]) + [f"from the {side}"] * (
            side != load.container.openings[0]
        )
        written.append(Instruction(step, kinds[step.start], what, " × ".join(grid), standing, place, ", ".join(means)))
    return written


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
