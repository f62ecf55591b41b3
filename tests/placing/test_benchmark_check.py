"""The benchmark's check must find each fault, or its figures mean nothing."""

import numpy as np
import pytest
from made_scenes import FLOOR, block, table, write

from benchmarks.placing.check import Check
from stowly.scenes.transforms import scaling, translation, turn

TRUTH = translation((0.6, 0.75, 0))
TASK = {"kind": "surface", "support": ["Table"], "tags": ["facing"], "front": 0}


@pytest.mark.parametrize(
    ("pose", "impossible", "unasked"),
    [
        (TRUTH, [], []),
        (TRUTH @ scaling(1.1), ["is distorted"], []),
        (TRUTH @ turn(np.pi / 2), [], ["faces another way"]),
        (translation((0.6, 0.77, 0)), ["is not held"], []),
        (translation((0.6, 0.75, 0.19)), ["cuts into something"], []),
        (translation((0.845, 0.75, 0)), ["topples"], []),
        (translation((-0.5, 0.75, 0)), [], ["is too far"]),
        (translation((2, 0, 0)), [], ["is on another support", "is too far"]),
        (translation((-3, 0, -3)), ["is buried"], ["is on another support", "is too far"]),
    ],
)
def test_each_fault_is_named(tmp_path, pose, impossible, unasked):
    others = block("Radio", (0.55, 0.75, 0.2), (0.65, 0.85, 0.3)), block("Plinth", (-3.5, -0.05, -3.5), (-2.5, 1, -2.5))
    scene = write(tmp_path / "s.glb", FLOOR, table("Table", 0, 0), *others)
    thing = write(tmp_path / "o.glb", block("Box", (-0.1, 0, -0.1), (0.1, 0.2, 0.1)))
    verdict = Check(TASK, scene, thing, TRUTH)(pose)
    assert (verdict.impossible, verdict.unasked) == (impossible, unasked)
