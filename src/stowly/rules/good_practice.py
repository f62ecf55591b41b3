"""The soft rules that every plan has unless the user drops or hardens them."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from stowly.cargo.container import Container
from stowly.core.arrays import BoolArray
from stowly.rules.rule import Rule
from stowly.rules.selection import Catalogue
from stowly.rules.terms import Balance, Compare, Forbid, Pairs, Relation, Term

Practice = Literal["heavy-on-light", "centre-of-gravity", "fragile"]
PRACTICES: tuple[Practice, ...] = get_args(Practice)
MUCH_HEAVIER = 2.0
OFF_CENTRE = 0.1  # of the length and of the width
_WORDS = {
    "heavy-on-light": "no box rests on one of less than half its weight",
    "centre-of-gravity": "centre of gravity in the lower half, and within 10% of the middle",
    "fragile": "nothing rests on what is marked fragile",
}


class GoodPractice(Rule):
    """One of the default rules, by name. Give it to harden it or to change its weight."""

    rule: Literal["good_practice"] = "good_practice"
    _stage = "both"
    hard: bool = False
    name: Practice

    def words(self, cargo: Catalogue) -> str:
        vehicles = self.name == "centre-of-gravity" and any(container.axles for container in cargo.problem.containers)
        return f"{_WORDS[self.name]}{', except along a vehicle with axles' * vehicles} ({self.name})"

    def matched(self, cargo: Catalogue) -> BoolArray:
        chosen = np.array(["fragile" in marks for marks in cargo.marks]) if self.name == "fragile" else cargo.weight > 0
        return chosen & (cargo.quantity > 0)

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        chosen = self.matched(cargo)
        if self.name == "fragile":
            return [Forbid(Pairs.between(np.ones_like(chosen), chosen), Relation.ON)]
        if self.name == "heavy-on-light":
            weight = np.where(chosen, cargo.weight, np.nan)
            if not np.fmax.reduce(weight) > MUCH_HEAVIER * np.fmin.reduce(weight):
                return []
            return [Forbid(Pairs(weight, weight * MUCH_HEAVIER, Compare.GREATER), Relation.ON)]
        if container.shrink:  # It has no room in which to move the weight.
            return []
        length, width, height = map(float, container.size)
        near, far = 0.5 - OFF_CENTRE, 0.5 + OFF_CENTRE
        # A vehicle's axles say where its weight belongs along the length, and that is seldom the middle.
        return [
            *([] if container.axles else [Balance(0, near * length, far * length)]),
            Balance(1, near * width, far * width),
            Balance(2, 0, height / 2),
        ]
