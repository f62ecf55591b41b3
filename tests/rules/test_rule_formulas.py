import contextlib
import random

import numpy as np
import pytest
from rule_helpers import book, cubes, placed

from stowly import InputError
from stowly.cargo import Plan
from stowly.rules import CostFunction, InpaintFunction, Rulebook
from stowly.rules.expression import Expression

PROBLEM = cubes(a={"quantity": 1}, b={"quantity": 1})
KINDS, SIZES = np.array([0, 1, 2, 2]), np.full((2, 4, 3), 2.0)
CENTRES = np.random.default_rng(0).uniform(1, 9, (2, 4, 3))


def term_of(rule):
    return book(PROBLEM, rule).terms(PROBLEM.containers[0])[0]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * 3 - 4 / 2", 5),
        ("-2^2 + 2**3^2", 508),
        ("max(1, x, 2) - min(abs(-4), hypot(3, 4))", -1),
        ("x <= 1", 2),
        ("0 <= x <= 5", 0),
        ("x >= 5 and x == 4", 3),
        ("x >= 5 or x <= 2.5", 0.5),
    ],
)
def test_arithmetic(text, value):
    assert Expression(text)(lambda name: np.array(3.0)) == value


@pytest.mark.parametrize(
    "cost",
    ["__import__('os')", "x.__class__", "x +", "x < 1", "min(1)", "(" * 500, "-" * 500 + "1", "a.x", "colour", ""],
)
def test_what_is_no_formula_is_refused(cost):
    with pytest.raises(InputError):
        book(PROBLEM, {"rule": "formula", "cost": cost})


def test_any_text_is_refused_or_has_a_finite_cost():
    rng, accepted = random.Random(0), 0
    pieces = [
        "x",
        "z1",
        "weight",
        "L",
        "0",
        "2",
        "1e999",
        ".5",
        "+",
        "-",
        "*",
        "/",
        "^",
        "(",
        ")",
        ",",
        "<=",
        "and",
        "max(",
        "log(",
        "sqrt(",
        "é",
        "²",
        "'",
    ]
    for _ in range(3000):
        with contextlib.suppress(InputError):
            term = term_of({"rule": "formula", "cost": " ".join(rng.choices(pieces, k=rng.randint(1, 6)))})
            assert np.isfinite(term.cost(CENTRES, SIZES, KINDS)).all()
            assert np.isfinite(term.gradient(CENTRES, SIZES, KINDS)).all()
            accepted += 1
    assert accepted > 100


def test_the_gradient_of_a_pair_formula_is_the_analytic_one():
    term = term_of({"rule": "formula", "cost": "a.weight * distance^2", "items": {}, "others": {}})
    weight = np.array([9, 3, 1, 1])
    expected = (2 * (weight[:, None] + weight)[..., None] * (CENTRES[:, :, None] - CENTRES[:, None])).sum(2)
    np.testing.assert_allclose(term.gradient(CENTRES, SIZES, KINDS), expected, rtol=1e-6)


def a_low(centroids, dimensions, index_dict):
    costs = centroids[..., 0] * 0
    costs[:, index_dict["a"]] = (centroids[:, index_dict["a"], 2] - dimensions[:, index_dict["a"], 2] / 2) ** 2
    return costs


def a_low_in_torch(centroids, dimensions, index_dict):
    return a_low(centroids, dimensions, index_dict).relu()


@pytest.mark.parametrize("function", [a_low, a_low_in_torch])
def test_a_callers_cost_is_differenced_or_differentiated(function):
    if function is a_low_in_torch:
        pytest.importorskip("torch")
    expected = np.zeros_like(CENTRES)
    expected[:, 0, 2] = 2 * (CENTRES[:, 0, 2] - 1)
    term = term_of(CostFunction(function=function))
    np.testing.assert_allclose(term.gradient(CENTRES, SIZES, KINDS), expected, atol=1e-6)
    assert not term.cost(CENTRES, SIZES, np.full(4, 2)).any()
    rulebook = book(PROBLEM, CostFunction(function=function))
    assert rulebook.cost(placed(PROBLEM, "a000 b002")) < rulebook.cost(placed(PROBLEM, "b000 a002"))


def test_a_callers_own_gradient_is_used():
    term = term_of(CostFunction(function=a_low, gradient=lambda centroids, *_: np.ones_like(centroids), unit_cube=True))
    np.testing.assert_allclose(term.gradient(CENTRES, SIZES, KINDS), 0.1)


def a_on_b(centroids, dimensions, index_dict):
    centroids[:, index_dict["a"]] = centroids[:, index_dict["b"]] + [0, 0, 2]
    return centroids


def test_an_inpainting_function_holds_where_it_would_move_nothing():
    rulebook = book(PROBLEM, InpaintFunction(function=a_on_b))
    assert not rulebook.broken(placed(PROBLEM, "b000 a002"))
    assert rulebook.broken(placed(PROBLEM, "b000 a200"))


def test_a_saved_plan_says_that_a_function_cannot_be_rechecked():
    reports = book(PROBLEM, InpaintFunction(function=a_on_b)).reports(placed(PROBLEM, "b000 a002"))
    saved = Rulebook.from_plan(Plan.from_dict(Plan(containers=(), rules=reports, problem=PROBLEM).to_dict()))
    assert "cannot be rechecked" in reports[0].note
    assert saved.unchecked[0].startswith("a_on_b")
    with pytest.raises(InputError, match="Pass it again"):
        Rulebook(PROBLEM, saved.statements)
