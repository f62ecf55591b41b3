"""Seeded random problems, held against the verifier and against brute force."""

import json
import os
import subprocess
import sys
import threading
from itertools import product

import numpy as np
import pytest
from problems import boxes_of, hold, item, packed
from random_problems import random_problem, random_shipment

import stowly
from stowly.cargo import Problem
from stowly.cargo.load import Load
from stowly.packing.check.verify import faults
from stowly.packing.search.draft import Draft
from stowly.packing.search.incumbent import Incumbent

UNSEEN_BY_KERNELS = ("formula", "further")


@pytest.fixture
def offered(monkeypatch):
    """The faults of everything that the searches offered, so that the incumbent's safety net hides none."""
    found, offer = [], Incumbent.offer

    def checked(
        incumbent,
        packings,
    ):
        better = offer(incumbent, packings)
        found.extend(Draft(incumbent.best).faults)
        return better

    monkeypatch.setattr(Incumbent, "offer", checked)
    return found


@pytest.mark.parametrize("seed", range(60))
def test_pallets_cylinders_and_parcels_are_valid_at_every_stage(seed, offered):
    problem = random_shipment(seed, rules=seed // 2 % 3)
    try:
        plan = stowly.pack(problem, method="search", work=0.02, threads=1)
    except stowly.InputError as error:
        assert "cannot hold" in str(error) or "contradict" in str(error) or "has none" in str(error)
        return
    assert stowly.check(json.loads(json.dumps(plan.to_dict()))) == []
    if not any(rule["rule"] in UNSEEN_BY_KERNELS for rule in problem["rules"]):
        assert offered == []


@pytest.mark.parametrize("seed", range(120))
def test_searches_offer_only_valid_plans(seed, offered):
    problem = random_problem(seed, 12 if seed % 6 else 60, rules=seed % 4)
    try:
        plan = stowly.pack(problem, method="search", work=0.01, threads=1 + seed % 2)
    except stowly.InputError as error:
        assert "rule" in str(error)
        return
    assert stowly.check(plan.to_dict()) == []
    if not any(rule["rule"] in UNSEEN_BY_KERNELS for rule in problem["rules"]):
        assert offered == []


@pytest.mark.parametrize("seed", range(30))
def test_whatever_fits_is_placed_when_containers_are_unlimited(seed):
    problem = random_problem(seed)
    problem["containers"][0]["count"] = None
    plan = stowly.pack(problem, method="search", work=0, threads=1)
    assert plan.box_count
    assert all(left.reason.startswith("cannot fit") for left in plan.unplaced) or len(problem["containers"]) > 1


def best_by_brute_force(problem):
    """(volume, -height) of the best valid load, over every whole-number position and orientation."""
    container, best = problem.containers[0], (0, 0)
    extent = [int(edge) for edge in container.size]
    poses = [
        [
            (*low, *size)
            for size in np.array(one.orientations(), int).tolist()
            for low in product(*(range(room - edge + 1) for room, edge in zip(extent, size, strict=True)))
        ]
        for one in problem.items
    ]
    for choice in product(*([None, *own] for own in poses)):
        chosen = sorted((pose[2], kind, pose) for kind, pose in enumerate(choice) if pose)
        rows = [pose for *_, pose in chosen]
        standing = (sum(r[3] * r[4] * r[5] for r in rows), -max((r[2] + r[5] for r in rows), default=0))
        if standing <= best or any(
            all(a[axis] < b[axis] + b[axis + 3] and b[axis] < a[axis] + a[axis + 3] for axis in range(3))
            for index, a in enumerate(rows)
            for b in rows[:index]
        ):
            continue
        table, kinds = np.array(rows, float), np.array([kind for _, kind, _ in chosen])
        if not faults([Load(problem, container, kinds, table[:, :3], table[:, 3:])]):
            best = standing
    return best


@pytest.mark.parametrize("seed", range(20))
def test_tiny_problems_reach_the_optimum(seed):
    rng = np.random.default_rng(seed)
    items = [item(str(index), *rng.integers(1, 4, 3).tolist(), stackable=rng.random() > 0.2) for index in range(4)]
    plan = packed(hold(3, 3, 4), items, work=0.02)
    boxes = boxes_of(plan)
    found = sum(box.length * box.width * box.height for box in boxes), -max(box.z + box.height for box in boxes)
    assert found == best_by_brute_force(Problem.from_dict(plan.problem.to_dict()))


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_lines_and_edges_does_not_matter(seed):
    problem = random_problem(seed)
    turned = [
        {**one, "length": one["width"], "width": one["length"]} if one["rotation"] != "none" else one
        for one in problem["items"]
    ]
    other = {**problem, "items": turned[::-1], "containers": problem["containers"][::-1]}
    first, second = (stowly.pack(each, work=0.02, threads=1) for each in (problem, other))
    assert first.containers == second.containers


@pytest.mark.parametrize("threads", [1, 2])
def test_a_seed_and_a_budget_of_work_repeat_exactly(threads):
    problem = {"containers": [hold(200, 100, 100)], "items": random_problem(3, 40)["items"]}
    first, second = (stowly.pack(problem, work=0.3, threads=threads, seed=1) for _ in range(2))
    assert first == second


def test_stopping_returns_the_best_plan_so_far():
    stop, seen = threading.Event(), []

    def on_plan(plan):
        seen.append(plan)
        stop.set()

    problem = {"containers": [hold(200, 100, 100)], "items": random_problem(3, 40)["items"]}
    plan = stowly.pack(problem, seconds=3600, on_plan=on_plan, stop=stop)
    assert plan.box_count >= seen[0].box_count > 0
    assert stowly.check(plan) == []


def test_uncompiled_kernels_give_the_same_plan():
    """In plain Python every index is checked, and nothing overflows in silence."""
    problems = [random_problem(seed, 3, rules=2) for seed in (1, 2, 6)]
    script = (
        "import json, sys, stowly\n"
        "plans = [stowly.pack(p, method='search', work=0.002, threads=1) for p in json.load(sys.stdin)]\n"
        "print(json.dumps([plan.to_dict() for plan in plans]))"
    )
    run = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", script],
        input=json.dumps(problems), capture_output=True, text=True, env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
    )  # fmt: skip
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == [
        stowly.pack(p, method="search", work=0.002, threads=1).to_dict() for p in problems
    ]
