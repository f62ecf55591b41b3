"""Stowly's own search and projection, for bare arrays of boxes that do not turn. Corners of -1 mean left out."""

import numpy as np

from stowly.cargo import Container, Item, Plan, Problem
from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.diffusion.projection import projected
from stowly.packing.engine import Keypoints, Knapsack
from stowly.packing.instance import Instance
from stowly.packing.instance.grids import single_boxes
from stowly.packing.settings import KEYPOINTS, Settings
from stowly.packing.solve import solve, start_clock
from stowly.rules import Rulebook

_WORK_PER_BOX = 3e-4  # Nominal seconds.


def box_problem(sizes: IntArray, extent: IntArray | tuple[int, int, int]) -> Problem:
    """One closed bin, and an item for each box, named by its index."""
    edges = ("length", "width", "height")
    items = [
        Item(name=str(index), rotation="none", **dict(zip(edges, size, strict=True)))
        for index, size in enumerate(sizes.tolist())
    ]
    container = Container(name="bin", **dict(zip(edges, map(int, extent), strict=True)))
    return Problem(containers=(container,), items=tuple(items), good_practice=False)


def corners_in(plan: Plan) -> IntArray:
    """(n, 3), of a plan for a `box_problem`."""
    corners = np.full((len(plan.problem.items), 3), -1)
    for container in plan.containers:
        for box in container.boxes:
            corners[int(box.item)] = round(box.x), round(box.y), round(box.z)
    return corners


def pack_lowest(sizes: IntArray, extent: IntArray, seed: int) -> IntArray:
    """Corners (n, 3) of the fullest, then lowest, packing that a few milliseconds of search find."""
    settings = Settings("search", work=_WORK_PER_BOX * len(sizes), seed=seed, threads=1)
    return corners_in(solve(Rulebook(box_problem(sizes, extent), []), settings, start_clock(settings, None)))


class Projector:
    def __init__(self, sizes: IntArray, extent: IntArray) -> None:
        self.sizes, self.problem = sizes, box_problem(sizes, extent)
        instance = Instance(Rulebook(self.problem))
        self._knapsack = Knapsack(instance.bin_types[0], instance.loose)
        self._units = single_boxes([instance.boxes.of_item[index] for index in range(len(sizes))], 0, sizes)

    def project(self, wanted: FloatArray, keypoints: str = "ems") -> IntArray:
        """Feasible corners for each candidate's wanted ones, (candidates, n, 3)."""
        knapsack, family = self._knapsack, Keypoints(KEYPOINTS.index(keypoints))
        (worker,) = knapsack.workers(1)
        return np.array(
            [
                projected(knapsack.start, worker, self._units, corners, family).corners
                for corners in np.ascontiguousarray(wanted)
            ]
        )
