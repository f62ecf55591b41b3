"""Satisfiable mixes of the paper's preferences: each is read off a witness, a valid packing that no method sees."""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from stowly.cargo import Problem
from stowly.cargo.load import Load
from stowly.core.arrays import IntArray
from stowly.rules import Rulebook, Statement, read_rules
from stowly.training.instances import BIN, paper_cuts, paper_instances
from stowly.training.teacher import box_problem, pack_lowest

HARD_RULES = 3
Rule = dict[str, Any]


class Mix(NamedTuple):
    problem: Problem
    hard: list[Rule]
    soft: Rule

    @property
    def named(self) -> set[str]:
        return {name for rule in self.hard for part in ("items", "others") for name in rule.get(part, ())}


def mix(name: str, count: int, seed: int, index: int) -> Mix:
    """Three hard preferences of different families and one soft one, for the `index`-th of `count` instances."""
    rng, sizes = np.random.default_rng([seed, index]), paper_instances(name, count, seed)[index]
    if name.startswith("csd"):
        corners = paper_cuts(name, count, seed)[0][index]
    else:
        corners = pack_lowest(sizes, np.array(BIN), int(rng.integers(2**31)))
    placed = np.flatnonzero(corners[:, 0] >= 0)
    placed = placed[np.argsort(corners[placed, 2], kind="stable")]
    # Mirrored at random, so that the preferences do not favour the corner from which a search starts.
    corners[:, :2] = np.where(rng.random(2) < 0.5, BIN[:2] - corners[:, :2] - sizes[:, :2], corners[:, :2])
    problem = _weighed(box_problem(sizes, BIN))
    witness = Load(problem, problem.containers[0], placed, corners[placed].astype(float), sizes[placed].astype(float))
    hard: list[Rule] = []
    for family in rng.permutation(len(_FAMILIES)):
        true = (rule for rule in _FAMILIES[family](_names(placed, rng), rng) if _holds(rule, witness))
        if len(hard) < HARD_RULES and (rule := next(true, None)):
            hard.append(rule)
    return Mix(problem, hard, {"rule": "graded"} if rng.random() < 0.5 else _group(witness, rng))


def _weighed(problem: Problem) -> Problem:
    """Volume stands for weight, as in the paper."""
    items = [item.to_dict() | {"weight": item.volume} for item in problem.items]
    return Problem.from_dict(problem.to_dict() | {"items": items})


def _names(placed: IntArray, rng: np.random.Generator) -> list[str]:
    return [str(box) for box in rng.permutation(placed)]


def _holds(rule: Rule, witness: Load) -> bool:
    return not Rulebook(witness.problem, [Statement(*read_rules([rule]))]).broken([witness])


def _region(names: list[str], rng: np.random.Generator) -> Iterator[Rule]:
    wall = ("front", "door", "left", "right")[rng.integers(4)]
    rule, boxes = (({"rule": "on_floor"}, 2), ({"rule": "against", "wall": wall}, 2), ({"rule": "in_corner"}, 1))[
        rng.integers(3)
    ]
    return (rule | {"items": list(chosen)} for chosen in combinations(names, boxes))


def _fragile(names: list[str], rng: np.random.Generator) -> Iterator[Rule]:
    return ({"rule": "nothing_on", "items": list(chosen)} for chosen in combinations(names, 2))


def _pairs(rule: Rule, names: list[str]) -> Iterator[Rule]:
    return (rule | {"items": [first], "others": [second]} for first, second in permutations(names, 2))


def _stacked(names: list[str], rng: np.random.Generator) -> Iterator[Rule]:
    return _pairs({"rule": "relative", "relation": ("on", "under")[rng.integers(2)]}, names)


def _adjacent(names: list[str], rng: np.random.Generator) -> Iterator[Rule]:
    return _pairs({"rule": "relative", "relation": ("in_front", "behind", "left", "beside")[rng.integers(4)]}, names)


def _near(names: list[str], rng: np.random.Generator) -> Iterator[Rule]:
    return _pairs({"rule": "near", "distance": 1}, names)


def _apart(names: list[str], rng: np.random.Generator) -> Iterator[Rule]:
    return _pairs({"rule": "apart", "distance": 3}, names)


def _aligned(names: list[str], rng: np.random.Generator) -> Iterator[Rule]:
    axis = "xyz"[rng.integers(3)]
    return ({"rule": "aligned", "items": list(chosen), "axes": [axis]} for chosen in combinations(names, 3))


def _group(witness: Load, rng: np.random.Generator) -> Rule:
    groups = ({"rule": "together", "items": list(chosen)} for chosen in combinations(_names(witness.kinds, rng), 4))
    return next(group for group in groups if _holds(group, witness)) | {"hard": False}


_FAMILIES = (_region, _fragile, _stacked, _adjacent, _near, _apart, _aligned)
