"""One loaded container as arrays, for whatever checks or draws a finished plan."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, reduce

import numpy as np

from stowly.cargo.handling import Crew, crew_for
from stowly.cargo.plan import Plan
from stowly.cargo.problem import Container, Item, Problem, Side
from stowly.core.arrays import BoolArray, FloatArray, IntArray

WAYS: dict[Side, tuple[int, int]] = {"rear": (0, 1), "left": (1, -1), "right": (1, 1), "top": (2, 1)}
"""The axis that leads to each side of a container, and which way along it."""

_ALL_PAIRS_UP_TO = 48
_PAIRS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Load:
    """Boxes in loading order, in the problem's units: `kinds` (n,) indexes its items; `low` and `size` are (n, 3)."""

    problem: Problem
    container: Container
    kinds: IntArray
    low: FloatArray
    size: FloatArray

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def extent(self) -> FloatArray:
        return np.array(self.container.size, float)

    @cached_property
    def eps(self) -> float:
        """Lengths closer than this are equal: it absorbs the binary rounding of decimals and nothing more."""
        return 1e-13 * float(self.extent.max())

    @cached_property
    def high(self) -> FloatArray:
        return self.low + self.size

    @cached_property
    def centre(self) -> FloatArray:
        return self.low + self.size / 2

    @cached_property
    def weight(self) -> FloatArray:
        """(n,), 0 where it is unknown."""
        return self.of_items(lambda item: item.weight or 0)

    @cached_property
    def stops(self) -> FloatArray:
        """(n,), NaN where there is none."""
        return self.of_items(lambda item: np.nan if item.stop is None else item.stop)

    @cached_property
    def crew(self) -> Crew | None:
        return crew_for(self.problem, self.container)

    @cached_property
    def lifted(self) -> BoolArray:
        """The boxes that go in by forklift."""
        return self.of_items(self.crew.lifts if self.crew else lambda item: False) > 0

    def of_items(self, value: Callable[[Item], float | Decimal]) -> FloatArray:
        """(n,), asking once for each item that is here."""
        present, index = np.unique(self.kinds, return_inverse=True)
        return np.array([value(self.problem.items[kind]) for kind in present.tolist()], float)[index]

    @cached_property
    def centre_of_gravity(self) -> FloatArray | None:
        total = self.weight.sum()
        return self.weight @ self.centre / total if total else None

    @cached_property
    def on_floor(self) -> BoolArray:
        return self.low[:, 2] <= self.eps

    def shared(self, first: IntArray, second: IntArray) -> FloatArray:
        """Length that the boxes of each pair share on each axis, (pairs, 3); negative is a gap."""
        return np.minimum(self.high[first], self.high[second]) - np.maximum(self.low[first], self.low[second])

    def pairs_within(self, reach: float | FloatArray) -> tuple[IntArray, IntArray]:
        """Each pair of boxes, once, whose gap on every axis is at most `reach` (one length, or one per axis)."""
        limit = np.broadcast_to(reach, 3) + self.eps
        if len(self) <= _ALL_PAIRS_UP_TO:
            gaps = self.low[:, None] - self.high
            close = (np.maximum(gaps, gaps.transpose(1, 0, 2)) <= limit).all(2)
            first, second = np.nonzero(np.triu(close, 1))
            return first, second
        return self._sweep(limit)

    def _sweep(self, limit: FloatArray) -> tuple[IntArray, IntArray]:
        """Sort along the axis that separates boxes best, and test each against those that start before it ends."""
        orders = np.argsort(self.low, axis=0, kind="stable").T
        followers = [
            np.searchsorted(self.low[order, axis], self.high[order, axis] + limit[axis], "right")
            - np.arange(1, len(self) + 1)
            for axis, order in enumerate(orders)
        ]
        sweep = int(np.argmin([counts.sum() for counts in followers]))
        order, counts = orders[sweep], np.maximum(followers[sweep], 0)
        low, high = self.low[order].T.copy(), self.high[order].T + limit[:, None]
        found = []
        for rows in np.array_split(np.arange(len(self)), 1 + counts.sum() // _PAIRS_AT_ONCE):
            first = np.repeat(rows, counts[rows])
            starts = np.cumsum(counts[rows]) - counts[rows]
            second = first + 1 + np.arange(len(first)) - np.repeat(starts, counts[rows])
            for axis in {0, 1, 2} - {sweep}:
                close = (low[axis, first] <= high[axis, second]) & (low[axis, second] <= high[axis, first])
                first, second = first[close], second[close]
            found.append((order[first], order[second]))
        return np.concatenate([pair[0] for pair in found]), np.concatenate([pair[1] for pair in found])

    def in_line(self, side: Side) -> tuple[IntArray, IntArray]:
        """(nearer, further) for each pair of which the first lies between the second and that side."""
        (axis, sign), reach = WAYS[side], np.full(3, -2 * self.eps)
        reach[axis] = self.extent[axis]
        first, second = self.pairs_within(reach)
        nearer = sign * self.low[first, axis] > sign * self.low[second, axis]
        return np.where(nearer, first, second), np.where(nearer, second, first)

    def blocking(self, stays: Callable[[IntArray, IntArray], BoolArray]) -> tuple[IntArray, IntArray]:
        """(blockers, blocked) for the boxes that cannot be taken out, where `stays(a, b)` if a is there as b leaves.

        A box is blocked by one above it, or if there is one in its way to every opening. Where all is loaded from
        above, as on a pallet, the way along the length is kept clear too.
        """
        sides = ("rear",) if self.container.loads_from_above else self.container.openings
        over, *ways = ((a[stays(a, b)], b[stays(a, b)]) for a, b in map(self.in_line, ("top", *sides)))
        shut_in = np.isin(ways[0][1], reduce(np.intersect1d, [blocked for _, blocked in ways]))
        return np.append(over[0], ways[0][0][shut_in]), np.append(over[1], ways[0][1][shut_in])

    @cached_property
    def neighbours(self) -> tuple[IntArray, IntArray, FloatArray]:
        """(first, second, shared lengths) of the pairs that overlap or meet, if only at an edge; each pair once."""
        first, second = self.pairs_within(0.0)
        return first, second, self.shared(first, second)

    @cached_property
    def contacts(self) -> tuple[IntArray, IntArray, FloatArray]:
        """(upper, lower, area) wherever one box rests on another."""
        first, second, shared = self.neighbours
        rests = (shared[:, :2] > self.eps).all(1) & (shared[:, 2] <= self.eps)
        first, second, shared = first[rests], second[rests], shared[rests]
        first_is_upper = self.low[first, 2] > self.low[second, 2]
        upper, lower = np.where(first_is_upper, first, second), np.where(first_is_upper, second, first)
        return upper, lower, shared[:, 0] * shared[:, 1]

    @cached_property
    def resting_area(self) -> FloatArray:
        upper, _, area = self.contacts
        return np.bincount(upper, area, len(self)).astype(float)

    @cached_property
    def support(self) -> FloatArray:
        """Share of each base that is supported, (n,)."""
        return np.where(self.on_floor, 1.0, self.resting_area / self.size[:, :2].prod(1))

    @cached_property
    def carried(self) -> FloatArray:
        """Weight on each box from everything above, handed down in proportion to contact area, (n,)."""
        upper, lower, area = self.contacts
        order = np.argsort(-self.low[upper, 2], kind="stable")
        shares = (area / self.resting_area[upper])[order].tolist()
        carried, weight = [0.0] * len(self), self.weight.tolist()
        for above, below, share in zip(upper[order].tolist(), lower[order].tolist(), shares, strict=True):
            carried[below] += (carried[above] + weight[above]) * share
        return np.array(carried)


def components(count: int, first: IntArray, second: IntArray) -> IntArray:
    """The smallest index that each node is connected to. Edges are given in both directions."""
    root = np.arange(count)
    while (root[first] != root[second]).any():
        np.minimum.at(root, root[first], root[second])
        while (root != root[root]).any():
            root = root[root]
    return root


def loads_of(plan: Plan) -> list[Load]:
    """The plan's containers as arrays. Every name in it must be one of its problem's."""
    kind_of = {item.name: kind for kind, item in enumerate(plan.problem.items)}
    container_of = {container.name: container for container in plan.problem.containers}
    loads = []
    for loaded in plan.containers:
        rows = np.array([(b.x, b.y, b.z, b.length, b.width, b.height) for b in loaded.boxes], float).reshape(-1, 6)
        kinds = np.array([kind_of[box.item] for box in loaded.boxes], np.int64)
        loads.append(Load(plan.problem, container_of[loaded.name], kinds, rows[:, :3], rows[:, 3:]))
    return loads
