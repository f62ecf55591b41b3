"""The culled search for related boxes, against a pair-by-pair twin."""

import numpy as np
import pytest
from rule_helpers import cubes

from stowly.cargo.load import Load
from stowly.rules import neighbours
from stowly.rules.terms import Compare, Pairs, Relation


def stands(relation, distance, a_low, a_high, b_low, b_high):
    gap = np.maximum(a_low - b_high, b_low - a_high)
    crosses, beyond = gap < 0, a_low >= b_high
    meets = [gap[axis] == 0 and crosses.sum() == 2 for axis in range(3)]
    shared = np.minimum(a_high, b_high) - np.maximum(a_low, b_low)
    over = crosses[0] and crosses[1] and beyond[2]
    return {
        Relation.ON: meets[2] and beyond[2],
        Relation.UNDER: meets[2] and not beyond[2],
        Relation.IN_FRONT: meets[0] and beyond[0],
        Relation.BEHIND: meets[0] and not beyond[0],
        Relation.LEFT: meets[1] and not beyond[1],
        Relation.RIGHT: meets[1] and beyond[1],
        Relation.BESIDE: meets[0] or meets[1],
        Relation.TOUCHING: any(meets),
        Relation.NEAR: np.linalg.norm(np.maximum(gap, 0)) < distance,
        Relation.OVER: over,
        Relation.BLOCKING: over or (crosses[1] and crosses[2] and beyond[0]),
        Relation.PAST: a_high[0] - b_low[0] > distance,
        Relation.WITH: True,
        Relation.CROWDING: crosses[2] and gap[0] < distance and gap[1] < distance,
        Relation.SQUARELY_ON: meets[2] and beyond[2] and np.prod(shared[:2]) > 0.9 * np.prod((a_high - a_low)[:2]),
        Relation.ASKEW_ON: meets[2]
        and beyond[2]
        and (a_low[:2].tolist(), a_high[:2].tolist()) != (b_low[:2].tolist(), b_high[:2].tolist()),
    }[relation]


@pytest.mark.parametrize("compare", Compare)
@pytest.mark.parametrize("relation", Relation)
def test_related_boxes_match_a_pairwise_check(relation, compare, monkeypatch):
    monkeypatch.setattr(neighbours, "_BLOCK", 4)
    monkeypatch.setattr(neighbours, "_PARTNERS_AT_ONCE", 3)
    rng = np.random.default_rng([relation, compare])
    low = 2.0 * np.column_stack(np.unravel_index(rng.choice(75, 24, replace=False), (5, 5, 3)))
    problem, kinds = cubes(), rng.integers(0, 3, 24)
    load = Load(problem, problem.containers[0], kinds, low, rng.choice([1.0, 2.0, 2.0, 2.0], (24, 3)))
    pairs = Pairs(np.array([2.0, 1.0, np.nan]), np.array([1.0, 1.0, 0.0]), compare)
    expected = [
        any(
            a != b
            and pairs.hold(kinds[a], kinds[b])
            and stands(relation, 2, low[a], load.high[a], low[b], load.high[b])
            for b in range(24)
        )
        for a in range(24)
    ]
    assert neighbours.related(load, pairs, relation, 2.0, inclusive=False).tolist() == expected
