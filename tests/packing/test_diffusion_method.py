import threading

import numpy as np
import pytest

import stowly
from stowly.diffusion import load_denoiser
from stowly.packing.settings import KEYPOINTS, DiffusionSettings
from stowly.training.instances import BIN, paper_cuts, paper_instances
from stowly.training.teacher import Projector, box_problem
from stowly.training.validation import Instances


def sampled(problem, rules=(), **settings):
    diffusion = DiffusionSettings(**{"candidates": 4, "steps": 10} | settings)
    return stowly.pack(problem, method="diffusion", rules=rules, diffusion=diffusion, threads=2)


def cut_block(seed=0):
    return box_problem(paper_instances("csd16", 1, seed)[0], BIN)


@pytest.mark.parametrize(("name", "margin"), [("csd16", 20), ("rsd16", 8)])
def test_the_model_beats_random_layouts_under_the_same_projection(name, margin):
    instances, rng = Instances.of_paper(name, 8, 11), np.random.default_rng(0)
    model, random = (instances.utilisation(instances.propose(source, 4, 10, rng)) for source in (load_denoiser(), None))
    assert model.mean() > random.mean() + margin


@pytest.mark.parametrize("keypoints", ["ep", "ems"])
def test_projection_recovers_a_packing_from_shaken_positions(keypoints):
    (corners,), (sizes,) = paper_cuts("csd16", 1, 2)
    shaken = corners + np.random.default_rng(0).uniform(-0.2, 0.2, (5, *corners.shape))
    assert (Projector(sizes, np.array(BIN)).project(shaken, keypoints) == corners).all()


@pytest.mark.parametrize("keypoints", KEYPOINTS)
@pytest.mark.parametrize("project_last", [1, 3, "all"])
def test_every_setting_of_the_paper_gives_a_valid_plan(keypoints, project_last):
    plan = sampled(cut_block(), candidates=2, steps=5, keypoints=keypoints, project_last=project_last, renoise=False)
    assert stowly.check(plan) == []
    assert plan.box_count >= 12


def test_hard_rules_hold_with_their_boxes_in():
    rules = [
        {"rule": "relative", "relation": "under", "items": "0", "others": "1"},
        {"rule": "against", "wall": "door", "items": "2"},
        {"rule": "nothing_on", "items": "3"},
    ]
    sizes = np.array([[4, 4, 3], [3, 3, 2], *paper_instances("rsd16", 1, 1)[0, :10]])
    plan = sampled(box_problem(sizes, BIN), rules)
    assert stowly.check(plan) == []
    assert not plan.unplaced


def test_the_model_builds_round_boxes_whose_place_is_settled():
    def utilisation(corners, sizes, **settings):
        fields = ("x", "y", "z", "length", "width", "height")
        boxes = [
            {"item": str(box), **dict(zip(fields, [*corners[box].tolist(), *sizes[box].tolist()], strict=True))}
            for box in np.flatnonzero(corners[:, 2] == 0)[:3]
        ]
        plan = sampled(box_problem(sizes, BIN), [{"rule": "loaded", "boxes": boxes, "pinned": True}], **settings)
        assert stowly.check(plan) == []
        return plan.utilisation

    blocks = list(zip(*paper_cuts("csd16", 8, 4), strict=True))
    steered = np.mean([utilisation(*block) for block in blocks])
    blind = np.mean([utilisation(*block, guidance=0, inpaint=False) for block in blocks])
    assert steered > blind + 0.05


def test_guidance_lowers_the_boxes_that_should_be_low():
    names = list("01234")

    def height(seed, guidance):
        plan = sampled(cut_block(seed), [{"rule": "towards", "direction": "floor", "items": names}], guidance=guidance)
        return np.mean([box.z for box in plan.containers[0].boxes if box.item in names])

    assert sum(height(seed, 1.5) for seed in range(3)) < 0.7 * sum(height(seed, 0) for seed in range(3))


def long_list():
    rng = np.random.default_rng(1)
    edges = ("length", "width", "height")
    items = [
        {"name": f"carton {kind}", **dict(zip(edges, rng.integers(25, 70, 3), strict=True)), "quantity": 40}
        for kind in range(10)
    ]
    return {"containers": [{"name": "20ft", "length": 590, "width": 235, "height": 239}], "items": items}


def test_a_long_list_goes_in_as_blocks_and_repeats_with_its_seed():
    plan, again = (stowly.pack(long_list(), method="diffusion", work=0.1, threads=2) for _ in range(2))
    assert stowly.check(plan) == []
    assert plan.containers[0].fill > 0.65
    assert plan == again


def test_stopping_at_once_still_gives_a_full_valid_plan():
    stop = threading.Event()
    stop.set()
    plan = stowly.pack(long_list(), method="diffusion", seconds=600, stop=stop)
    assert stowly.check(plan) == []
    assert plan.containers[0].fill > 0.5
