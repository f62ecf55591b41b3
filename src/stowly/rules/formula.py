"""The open-ended rule: a cost written as arithmetic over a box or a pair."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from stowly.cargo.container import Container
from stowly.cargo.load import Load
from stowly.core import limits
from stowly.core.arrays import FloatArray, IntArray
from stowly.core.errors import InputError
from stowly.rules.expression import Expression
from stowly.rules.rule import Rule, Verdict
from stowly.rules.selection import EVERYTHING, Catalogue, Selection
from stowly.rules.terms import Custom, Term

# Each as (axis, share of the centre, share of the size).
_GEOMETRY = {
    name: (axis, *shares)
    for axis, names in enumerate(("x x0 x1 length", "y y0 y1 width", "z z0 z1 height"))
    for name, shares in zip(names.split(), ((1, 0), (1, -0.5), (1, 0.5), (0, 1)), strict=True)
}
_EDGES = {"L": 0, "W": 1, "H": 2}
_STEP = 1e-6  # of the container's edge, for central differences
_ZERO = 1e-9
_UNDEFINED = 1e30
_PAIRS_AT_ONCE = 250_000
_parsed = lru_cache(maxsize=256)(Expression)


def cost_verdict(costs: Sequence[FloatArray], hard: bool) -> Verdict:
    """From the cost of each box of each load. A hard cost must be 0; a soft one is only to be as low as it can."""
    total, count = sum(float(cost.sum()) for cost in costs), sum(map(len, costs))
    offenders = tuple((i, box) for i, cost in enumerate(costs) for box in np.flatnonzero(cost > _ZERO).tolist())
    mean = total / max(count, 1)
    # On a log scale, so that costs of any size still rank plans.
    score = 1 / (1 + np.log1p(mean)) if mean >= 0 else 1 + np.log1p(-mean)
    return Verdict(not offenders, float(score), offenders if hard else (), f"its cost is {total:.6g}")


class Formula(Rule):
    """A cost for each box, or with `others` for each pair, to be as low as possible; when hard, it must be 0.

    Names: x y z (centre), x0 y0 z0 and x1 y1 z1 (low and high corner), length width height (as placed), weight, volume,
    any column of numbers, and L W H (the container). In a pair, a.x is of `items`, b.x is of `others`, and distance is
    between their centres. Operators: + - * / ^ <= >= == and or. A comparison costs the amount by which it fails.
    Functions: abs sqrt exp log relu min max hypot. Example: "weight * z / H".
    """

    rule: Literal["formula"] = "formula"
    _stage = "pallet"
    hard: bool = False
    cost: str = Field(max_length=limits.MAX_SENTENCE_CHARACTERS)
    items: Selection = EVERYTHING
    others: Selection | None = None

    @field_validator("cost")
    @classmethod
    def _parses(cls, text: str) -> str:
        _parsed(text)
        return text

    def words(self, cargo: Catalogue) -> str:
        who = cargo.say(self.items) + (f" with {cargo.say(self.others)}" if self.others else "")
        return f"{who}: {'no' if self.hard else 'least'} cost from {self.cost}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        bound = _BoundFormula(self, cargo, container)
        return [Custom(bound.cost, bound.gradient)]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        bound = {name: _BoundFormula(self, cargo, cargo.container(name)) for name in {s.container.name for s in loads}}
        costs = [bound[load.container.name].cost(load.centre[None], load.size[None], load.kinds)[0] for load in loads]
        return cost_verdict(costs, self.hard)


class _BoundFormula:
    """A formula with its names resolved for one cargo and one type of container."""

    def __init__(self, rule: Formula, cargo: Catalogue, container: Container) -> None:
        self.expression = _parsed(rule.cost)
        self.extent = np.array(container.size, float)
        self.first = cargo.mask(rule.items)
        self.second = cargo.mask(rule.others) if rule.others else None
        self.columns: dict[str, FloatArray] = {}
        spelt = {column.replace(" ", "_"): column for column in cargo.attributes}
        for name in sorted(self.expression.names - set(_EDGES)):
            owner, _, word = name.rpartition(".")
            if name == "distance" and rule.others:
                continue
            if owner not in (("a", "b") if rule.others else ("",)):
                fix = f"Write a.{word} or b.{word}." if rule.others else "Give `others` to speak of a pair."
                raise InputError(f"The formula cannot use {name!r}. {fix}")
            if word not in _GEOMETRY:
                self.columns[word] = cargo.known_numbers(spelt.get(word.casefold(), word))
                lacking = np.isnan(self.columns[word]) & (self.second if owner == "b" else self.first)
                if lacking.any():
                    raise InputError(f"The formula uses {word}, but {cargo.names(lacking)[0]!r} has no number there.")

    def _look_up(self, boxes: dict[str, tuple[FloatArray, FloatArray, IntArray]], name: str) -> FloatArray:
        if name in _EDGES:
            return self.extent[_EDGES[name]]
        if name == "distance" and "a" in boxes:
            return np.linalg.norm(boxes["a"][0] - boxes["b"][0], axis=-1)
        owner, _, word = name.rpartition(".")
        centres, sizes, kinds = boxes[owner]
        if word not in _GEOMETRY:
            return self.columns[word][kinds]
        axis, of_centre, of_size = _GEOMETRY[word]
        return of_centre * centres[..., axis] + of_size * sizes[..., axis]

    def _value(self, **boxes: tuple[FloatArray, FloatArray, IntArray]) -> FloatArray:
        value = self.expression(partial(self._look_up, boxes))
        return np.where(np.isfinite(value), np.clip(value, -_UNDEFINED, _UNDEFINED), _UNDEFINED)

    def _sums(
        self, first: FloatArray, second: FloatArray, sizes: FloatArray, kinds: IntArray
    ) -> tuple[FloatArray, FloatArray]:
        """Cost of each box as `a` and as `b`, (batch, n) each, with `first` and `second` the centres in those roles."""
        as_first, as_second = np.zeros((2, *first.shape[:2]))
        if self.second is None:
            return np.where(self.first[kinds], self._value(**{"": (first, sizes, kinds)}), as_first), as_second
        rows, b = np.flatnonzero(self.first[kinds]), np.flatnonzero(self.second[kinds])[None]
        for part in np.array_split(rows, 1 + len(first) * len(rows) * b.size // _PAIRS_AT_ONCE):
            a = part[:, None]
            value = self._value(a=(first[:, a], sizes[:, a], kinds[a]), b=(second[:, b], sizes[:, b], kinds[b]))
            value = np.where(a != b, value, np.zeros((len(first), 1, 1)))
            as_first[:, part] = value.sum(2)
            as_second[:, b[0]] += value.sum(1)
        return as_first, as_second

    def cost(self, centres: FloatArray, sizes: FloatArray, kinds: IntArray) -> FloatArray:
        cost = self._sums(centres, centres, sizes, kinds)[0]
        return np.where(np.abs(cost) > _ZERO, cost, 0.0)

    def gradient(self, centres: FloatArray, sizes: FloatArray, kinds: IntArray) -> FloatArray:
        """A box's cost in one role depends on no other box in that role, so all boxes are differenced at once."""
        gradient = np.zeros(centres.shape)
        for axis, step in enumerate(np.diag(_STEP * self.extent)):
            for sign in (1, -1):
                moved = centres + sign * step
                change = self._sums(moved, centres, sizes, kinds)[0]
                if self.second is not None:
                    change += self._sums(centres, moved, sizes, kinds)[1]
                gradient[..., axis] += sign * change / (2 * step[axis])
        return np.where(np.abs(gradient) < _UNDEFINED, gradient, 0.0)
