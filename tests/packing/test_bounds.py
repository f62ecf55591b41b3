"""Bounds, "optimal" and "cannot fit" are claims of certainty, so each is tried against brute force."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from problems import hold, item, packed

from stowly.cargo import Problem
from stowly.packing.instance import Instance
from stowly.packing.search import bounds
from stowly.rules import Rulebook


def tiny_problem(seed, types=1):
    """Without support, so that whatever fits is valid."""
    rng = np.random.default_rng(seed)
    items = [
        item(str(n), *rng.integers(1, 4, 3).tolist(), int(rng.integers(1, 3)), weight=int(rng.integers(1, 5)))
        for n in range(3)
    ]
    containers = [
        hold(*rng.integers(2, 5, 3).tolist(), name=f"bin {n}", count=None, cost=int(rng.integers(2, 9)))
        | {"max_weight": int(rng.integers(3, 16))}
        for n in range(types)
    ]
    return Problem.from_dict({"containers": containers, "items": items, "min_support": 0, "good_practice": False})


@cache
def fit(extent, boxes, taken=0):
    """Whether the boxes, each a tuple of its allowed sizes, fit in the cells that are not taken."""
    if not boxes:
        return True
    return any(not cells & taken and fit(extent, boxes[1:], taken | cells) for cells in poses(extent, boxes[0]))


@cache
def poses(extent, sizes):
    return [
        sum(1 << int(np.ravel_multi_index(np.add(low, cell), extent)) for cell in np.ndindex(size))
        for size in sizes
        for low in product(*(range(room - edge + 1) for room, edge in zip(extent, size, strict=True)))
    ]


def loads_that_fit(problem, container, extent=None):
    """Every count of the items that one such container can take."""
    extent = tuple(map(int, extent or container.size))
    sizes = [tuple(tuple(map(int, size)) for size in one.orientations()) for one in problem.items]
    return [
        counts
        for counts in product(*(range(one.quantity + 1) for one in problem.items))
        if np.dot(counts, [one.weight for one in problem.items]) <= container.max_weight
        and np.dot(counts, [one.volume for one in problem.items]) <= np.prod(extent)
        and fit(extent, tuple(own for own, count in zip(sizes, counts, strict=True) for _ in range(count)))
    ]


def cheapest(problem, cargo):
    """(cost, containers) of the best plan for these counts of the items."""
    loads = [
        (float(c.cost), counts) for c in problem.containers for counts in loads_that_fit(problem, c) if any(counts)
    ]

    @cache
    def best(left):
        rests = [(cost, tuple(np.subtract(left, counts).tolist())) for cost, counts in loads]
        options = [(cost + best(rest)[0], 1 + best(rest)[1]) for cost, rest in rests if min(rest) >= 0]
        return min(options, default=(np.inf, np.inf)) if any(left) else (0, 0)

    return best(tuple(cargo))


@pytest.mark.parametrize("seed", range(25))
def test_no_packing_beats_a_bound(seed):
    problem = tiny_problem(seed)
    instance, (container,) = Instance(Rulebook(problem)), problem.containers
    (bin_type,), quantities = instance.bin_types, [one.quantity for one in problem.items]
    fitting = loads_that_fit(problem, container)
    most = max(np.dot(counts, [one.volume for one in problem.items]) for counts in fitting)
    assert bounds.most_volume(bin_type, instance.loose) >= most - 1e-9
    assert bounds.fewest_bins(bin_type, instance.loose) <= cheapest(problem, quantities)[1]
    for height in range(1, int(container.height) + 1):
        if tuple(quantities) in loads_that_fit(problem, container, (*container.size[:2], height)):
            assert bounds.least_reach(bin_type, instance.loose, 2, list(bin_type.extent)) <= height


@pytest.mark.parametrize("seed", range(40))
def test_small_plans_are_the_cheapest_and_leave_out_only_what_cannot_fit(seed):
    problem = tiny_problem(seed, types=3)
    document = problem.to_dict()
    plan = packed(document.pop("containers"), document.pop("items"), work=0.05, **document)
    alone = np.eye(3, dtype=int).tolist()
    possible = [cheapest(problem, one)[0] < np.inf for one in alone]
    assert {left.item for left in plan.unplaced} == {str(n) for n in range(3) if not possible[n]}
    assert all(left.reason.startswith("cannot fit") for left in plan.unplaced)
    costs = {container.name: float(container.cost) for container in problem.containers}
    found = sum(costs[container.name] for container in plan.containers), len(plan.containers)
    best = cheapest(problem, [one.quantity * fits for one, fits in zip(problem.items, possible, strict=True)])
    assert found == best if plan.optimal else found >= best
