"""A solution on its way to being a plan: with its items named, verified, and written as a document."""

from functools import cached_property

import numpy as np

from stowly.cargo import Plan
from stowly.packing.objective import Solution
from stowly.packing.publish import left_out, loaded_container, named_loads, total_cost


class Draft:
    def __init__(self, solution: Solution) -> None:
        self._instance, self._packings = solution.instance, solution.packings
        self._loads = named_loads(solution.loads, solution.instance.boxes)

    @cached_property
    def faults(self) -> list[str]:
        return self._instance.rulebook.faults(self._loads)

    def plan(self, seed: int, optimal: bool) -> Plan:
        rulebook, loads = self._instance.rulebook, self._loads
        quantity = rulebook.cargo.quantity
        missing = quantity - np.bincount([kind for load in loads for kind in load.kinds.tolist()], None, len(quantity))
        sources = {part for packing in self._packings for part in packing.source.split(" + ")}
        return Plan(
            containers=tuple(map(loaded_container, loads)),
            unplaced=left_out(missing, loads, self._instance),
            rules=rulebook.reports(loads, missing),
            cost=total_cost(loads),
            method=" + ".join(sorted(sources)) or None,
            optimal=optimal,
            seed=seed,
            problem=rulebook.listed_problem,
        )
