import numpy as np
import pytest

from stowly.rules import terms
from stowly.rules.steering import Steering
from stowly.rules.terms import Compare, Pairs, Region, Relation

EXTENT = np.array([120.0, 80.0, 100.0])
KINDS = np.array([0, 1, 2, 2, 3, 3, 3, 4])
WEIGHTS = np.array([30.0, 5.0, 12.0, 1.0, 8.0])
SOME = np.array([True, False, True, False, False])
A_AND_B = Pairs.between(np.arange(5) == 0, np.arange(5) == 1)
SOME_AND_REST = Pairs.between(SOME, ~SOME)
HEAVIER = Pairs(WEIGHTS, WEIGHTS, Compare.GREATER)
FLOOR = Region(low_max=(np.inf, np.inf, 0))
DOOR = Region(high_min=(120, -np.inf, -np.inf))
POSITIONAL = [
    relation for relation in Relation if relation not in (Relation.WITH, Relation.SQUARELY_ON, Relation.ASKEW_ON)
]

GUIDING = [
    *(terms.Require(Pairs.between(~SOME, np.arange(5) == 2), relation, 4.0, weight=2) for relation in POSITIONAL),
    *(terms.Forbid(HEAVIER, relation, 4.0) for relation in POSITIONAL),
    terms.Within(SOME, (FLOOR, DOOR), weight=1),
    terms.Fixed(2, (0, 0, 0), (20, 20, 20)),
    terms.KeepClear((40, 0, 0), (80, 50, 100)),
    terms.LoadLimit(SOME, 10),
    terms.LayerLimit(~SOME, 2),
    terms.Aligned(SOME, 1, weight=1),
    terms.Attract(SOME_AND_REST, -1, weight=3),
    terms.Cluster(np.array([0, 0, -1, 1, 1])),
    terms.Pull(np.outer(WEIGHTS, [0, 0.1, 1]), weight=1),
    terms.Pull(np.outer(SOME, [1, 1, 0]), (0.5, 0.5, 0), weight=1),
    terms.Compact("short", weight=1),
    terms.Balance(1, 10, 12),
    terms.Axles(0, 100, 70, 20),
    terms.Custom(lambda centres, *_: (centres[..., 2] / 100) ** 2, lambda centres, *_: centres * [0, 0, 2e-4]),
]


def scattered(*rules, batch=12):
    rng = np.random.default_rng(4)
    sizes = rng.uniform(10, 40, (batch, len(KINDS), 3))
    centres = rng.uniform(sizes / 2, EXTENT - sizes / 2)
    return Steering(rules, KINDS, sizes, EXTENT, WEIGHTS), centres, sizes


def label(term):
    return f"{type(term).__name__}-{term.relation.name}" if hasattr(term, "relation") else type(term).__name__


@pytest.mark.parametrize("term", GUIDING, ids=label)
def test_gradient_matches_finite_differences_and_leads_downhill(term):
    steering, centres, _ = scattered(term)
    gradient = steering.gradient(centres)
    assert np.abs(gradient).max() > 1e-5
    for box, axis in np.ndindex(len(KINDS), 3):
        nudge = np.zeros_like(centres)
        nudge[:, box, axis] = 1e-5
        slope = (steering.cost(centres + nudge) - steering.cost(centres - nudge)) / 2e-5
        np.testing.assert_allclose(gradient[:, box, axis], slope, atol=1e-7)
    assert steering.cost(centres - gradient).sum() < steering.cost(centres).sum()


@pytest.mark.parametrize(
    ("relation", "axis", "side"),
    [
        (Relation.ON, 2, 1),
        (Relation.UNDER, 2, -1),
        (Relation.IN_FRONT, 0, 1),
        (Relation.BEHIND, 0, -1),
        (Relation.LEFT, 1, -1),
        (Relation.RIGHT, 1, 1),
    ],
)
def test_inpainting_puts_faces_together_and_moves_no_other_box(relation, axis, side):
    steering, centres, sizes = scattered(terms.Require(A_AND_B, relation))
    moved = steering.inpaint(centres)
    offset, reach = moved[:, 0] - moved[:, 1], (sizes[:, 0] + sizes[:, 1]) / 2
    np.testing.assert_allclose(offset[:, axis], side * reach[:, axis])
    assert (np.delete(reach - np.abs(offset), axis, 1) > 0).all()
    np.testing.assert_allclose(moved[:, 2:], centres[:, 2:])


def test_a_box_follows_its_partner_into_a_region():
    steering, centres, sizes = scattered(terms.Require(A_AND_B, Relation.ON), terms.Within(np.arange(5) == 1, (FLOOR,)))
    low = steering.inpaint(centres) - sizes / 2
    np.testing.assert_allclose(low[:, 1, 2], 0, atol=1e-9)
    np.testing.assert_allclose(low[:, 0, 2], sizes[:, 1, 2])


def test_inpainting_clears_a_zone_without_leaving_the_container():
    steering, centres, sizes = scattered(terms.KeepClear((0, 0, 0), (50, 80, 100)))
    assert (steering.inpaint(centres) - sizes / 2)[..., 0].min() == pytest.approx(50)


def test_each_loaded_box_takes_a_box_of_its_own():
    steering, centres, _ = scattered(terms.Fixed(2, (0, 0, 0), (20, 20, 20)), terms.Fixed(2, (20, 0, 0), (20, 20, 20)))
    np.testing.assert_allclose(steering.inpaint(centres)[0, 2:4], [[10, 10, 10], [30, 10, 10]])


def test_inpainting_aligns():
    steering, centres, sizes = scattered(terms.Aligned(SOME, 0))
    marks = (
        steering.inpaint(centres)[:, [0, 2, 3], 0] + np.array([-0.5, 0, 0.5])[:, None, None] * sizes[:, [0, 2, 3], 0]
    )
    np.testing.assert_allclose(np.ptp(marks, axis=2).min(0), 0, atol=1e-9)


def test_an_inpainted_term_leaves_no_gradient_for_the_sampler_to_magnify():
    steering, centres, _ = scattered(terms.Require(A_AND_B, Relation.ON))
    assert not steering.gradient(steering.inpaint(centres).astype(np.float32)).any()


def test_soft_terms_inpaint_nothing():
    steering, centres, _ = scattered(terms.Within(SOME, (FLOOR,), weight=1))
    assert steering.guides
    assert not steering.inpaints
    np.testing.assert_array_equal(steering.inpaint(centres), centres)


def test_terms_that_ignore_positions_or_match_no_box_steer_nothing():
    nobody = np.zeros(5, bool)
    steering, centres, _ = scattered(
        terms.CountLimit(WEIGHTS, 50),
        terms.Forbid(A_AND_B, Relation.WITH),
        terms.Require(Pairs.between(SOME, nobody), Relation.ON),
        terms.Within(nobody, (FLOOR,)),
        terms.Cluster(np.full(5, -1)),
    )
    assert steering.gradient(centres) is None
    assert not steering.inpaints


def test_a_callers_function_cannot_poison_the_sample():
    def broken(centres, sizes, kinds):
        centres[:, 0] = np.nan
        centres[:, 1] = 7
        return centres

    steering, centres, _ = scattered(terms.Custom(inpaint=broken))
    moved = steering.inpaint(centres)
    np.testing.assert_array_equal(moved[:, 0], centres[:, 0])
    assert (moved[:, 1] == 7).all()
