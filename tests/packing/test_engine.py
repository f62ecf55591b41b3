"""The kernels, called directly, against the verifier and against slow twins."""

import math
from itertools import permutations, product

import numba
import numpy as np
import pytest
from problems import hold, item

from stowly.cargo import Problem
from stowly.cargo.load import Load
from stowly.packing import warmup
from stowly.packing.check.verify import load_faults
from stowly.packing.engine import Knapsack
from stowly.packing.engine.kernels.linking import KernelCompiler
from stowly.packing.engine.kernels.terms import relates
from stowly.packing.instance import Instance
from stowly.packing.instance.grids import BOX_TYPE, EDGES, HIGH, LOW, make_grids, single_boxes, split, table
from stowly.packing.instance.records import joined
from stowly.packing.settings import Settings
from stowly.rules import Rulebook
from stowly.rules.neighbours import related
from stowly.rules.terms import Pairs, Relation


@numba.njit(pipeline_class=KernelCompiler)
def grids_relate(grids, relation, distance):
    """Only compiled code can call an inner kernel."""
    return relates(grids[0], grids[1], relation, distance, False)


def knapsack_for(container, items, **fields):
    problem = Problem.from_dict({"containers": [container], "items": items, "good_practice": False, **fields})
    instance = Instance(Rulebook(problem))
    return Knapsack(instance.bin_types[0], instance.loose)


def as_load(knapsack, grids):
    boxes, rows = knapsack.bin_type.boxes, table(split(grids, 0, 1, 2))
    kinds, low, size = boxes.first_item[rows[:, BOX_TYPE]], rows[:, LOW].astype(float), rows[:, EDGES].astype(float)
    return Load(boxes.problem, knapsack.bin_type.container, kinds, low, size)


def dropped_at_random(knapsack, rng, tries):
    """Pairs of (boxes so far, one more that has fallen onto them from above)."""
    shapes, extent = knapsack.bin_type.shapes, np.array(knapsack.bin_type.extent)
    grids = single_boxes([], 0, 0)
    for shape in rng.choice(shapes, tries):
        size = np.array([shape.dx, shape.dy, shape.dz])
        low, rows = rng.integers(extent - size + 1), table(grids)
        beneath = ((rows[:, LOW] < low + size) & (low < rows[:, HIGH]))[:, :2].all(1)
        low[2] = rows[beneath, HIGH][:, 2].max(initial=0)
        if low[2] + size[2] <= extent[2]:
            more = joined(grids, single_boxes([shape.box_type], low, size))
            accepted = knapsack.rebuild(knapsack.start, more) is None
            yield more, accepted
            grids = more if accepted else grids


def mixed_cargo(rng, **fields):
    return [
        item(str(n), *rng.integers(1, 4, 3).tolist(), 200, weight=int(rng.integers(1, 9)), **fields) for n in range(5)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_what_the_feasibility_test_accepts_is_valid(seed):
    rng = np.random.default_rng(seed)
    knapsack = knapsack_for(hold(6, 5, 9), mixed_cargo(rng, max_load=14), min_support=0.4)
    loads = [grids for grids, accepted in dropped_at_random(knapsack, rng, 150) if accepted]
    assert table(loads[-1])[:, LOW][:, 2].any()
    assert not any(load_faults(as_load(knapsack, grids)) for grids in loads)


@pytest.mark.parametrize("seed", range(10))
def test_with_full_support_it_refuses_only_what_is_invalid(seed):
    rng = np.random.default_rng(seed)
    knapsack = knapsack_for(hold(6, 5, 9, max_weight=120), mixed_cargo(rng, max_load=9), min_support=1)
    for grids, accepted in dropped_at_random(knapsack, rng, 100):
        assert accepted == (not load_faults(as_load(knapsack, grids)))


@pytest.mark.parametrize("seed", range(5))
def test_the_spaces_are_the_maximal_empty_cuboids(seed):
    rng, extent = np.random.default_rng(seed), (4, 4, 3)
    knapsack = knapsack_for(hold(*extent), [item("unit", 1, 1, 1, 9)], min_support=0)
    cells = np.column_stack(np.unravel_index(rng.permutation(math.prod(extent))[:6], extent))
    assert knapsack.rebuild(knapsack.start, single_boxes(np.zeros(6), cells, 1)) is None
    spans = [[(a, b) for a in range(edge) for b in range(a + 1, edge + 1)] for edge in extent]
    cuboids = np.array([np.transpose(each) for each in product(*spans)])
    empty = cuboids[~((cuboids[:, :1] <= cells) & (cells < cuboids[:, 1:])).all(2).any(1)]
    within = ((empty[:, None, 0] >= empty[:, 0]) & (empty[:, None, 1] <= empty[:, 1])).all(2)
    spaces = knapsack.start.spaces[: knapsack.start.tally.spaces]
    found = {(s.x0, s.y0, s.z0, s.x1, s.y1, s.z1) for s in spaces}
    assert found == set(map(tuple, empty[within.sum(1) == 1].reshape(-1, 6).tolist()))


@pytest.mark.parametrize("relation", Relation)
def test_relations_between_grids_are_those_between_their_boxes(relation):
    rng = np.random.default_rng(relation)
    knapsack = knapsack_for(hold(20, 20, 20), [item("a", 2, 2, 1, 99), item("b", 3, 3, 2, 99)], min_support=0)
    pairs, seen = Pairs.between(np.array([True, False]), np.array([False, True])), set()
    for _ in range(400):
        grids = make_grids([0, 1], rng.integers(0, 5, (2, 3)), [[2, 2, 1], [3, 3, 2]], rng.integers(1, 3, (2, 3)))
        rows = table(grids)
        if all((rows[a, LOW] < rows[b, HIGH]).all() for a, b in permutations(range(2))):
            continue
        expected = related(as_load(knapsack, grids), pairs, relation, 2.0, inclusive=False).any()
        assert grids_relate(grids, int(relation), 2.0) == expected
        seen.add(bool(expected))
    assert True in seen


@pytest.mark.skipif(Settings().cores < 2, reason="One core has no use for a helper.")
def test_a_second_process_can_compile_the_later_kernels():
    warmup.warm_up()
    compilation = warmup._Compilation()
    compilation.on_start(None)
    compilation.wait()
    assert compilation._helper.returncode == 0
