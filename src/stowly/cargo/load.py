"""One loaded container as arrays, for whatever checks or draws a finished plan."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, reduce

import numpy as np

from stowly.cargo import discs
from stowly.cargo.container import Container, Side
from stowly.cargo.handling import Crew, crew_for
from stowly.cargo.item import Item
from stowly.cargo.pairs import meeting
from stowly.cargo.pallets import as_item, with_pallets
from stowly.cargo.plan import Box, LoadedContainer, Plan
from stowly.cargo.problem import DEFAULT_SUPPORT, SQUARELY, Problem
from stowly.core.arrays import BoolArray, FloatArray, IntArray

WAYS: dict[Side, tuple[int, int]] = {"rear": (0, 1), "left": (1, -1), "right": (1, 1), "top": (2, 1)}
"""The axis that leads to each side of a container, and which way along it."""


@dataclass(frozen=True, eq=False)
class Load:
    """Boxes in loading order, in the problem's units: `kinds` (n,) indexes its items; `low` and `size` are (n, 3)."""

    problem: Problem
    container: Container
    kinds: IntArray
    low: FloatArray
    size: FloatArray

    @classmethod
    def of(cls, problem: Problem, container: Container, boxes: Sequence[Box], kind_of: Mapping[str, int]) -> "Load":
        """From boxes as a plan has them. A load's own places are measured in the container's room for cargo."""
        rows = np.array([(b.x, b.y, b.z, b.length, b.width, b.height) for b in boxes], float).reshape(-1, 6)
        kinds = np.array([kind_of[box.item] for box in boxes], np.int64)
        return cls(problem, container, kinds, rows[:, :3] - np.array(container.inset, float), rows[:, 3:])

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
    def axes(self) -> IntArray:
        """(n,): along which each cylinder's axis runs, and -1 for a box."""
        kinds = self.of_items(lambda item: item.is_cylinder + (item.is_cylinder and item.may_stand))
        if not kinds.any():
            return np.full(len(self), -1)
        (dx, dy, dz), eps = self.size.T, self.eps
        lying = np.where(np.abs(dy - dz) <= eps, 0, 1)
        return np.where(kinds == 0, -1, np.where((kinds == 2) & (np.abs(dx - dy) <= eps), 2, lying))

    @cached_property
    def has_cylinders(self) -> bool:
        return bool((self.axes >= 0).any())

    @cached_property
    def volume(self) -> FloatArray:
        return self.size.prod(1) * np.where(self.axes < 0, 1, np.pi / 4)

    @property
    def fill(self) -> float:
        """The share of the container's inside that the cargo takes."""
        inside = self.container
        return float(self.volume.sum()) / (
            inside.volume if inside.overhang else float(inside.length * inside.width * inside.height)
        )

    @cached_property
    def base_area(self) -> FloatArray:
        return self.size[:, :2].prod(1) * np.where(self.axes == 2, np.pi / 4, 1)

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
        return meeting(self.low, self.high + (reach + self.eps))

    def in_line(self, side: Side, *, earlier: bool = False) -> tuple[IntArray, IntArray]:
        """(nearer, further) for each pair of which the first lies between the second and that side.

        With `earlier`, only where the first is loaded earlier, which spares looking at most pairs.
        """
        (axis, sign), low, high = WAYS[side], self.low.copy(), self.high - self.eps
        low[:, axis] *= sign
        high[:, axis] = np.maximum.accumulate(low[:, axis]) if earlier else self.extent[axis]
        first, second = meeting(low, high)
        if self.has_cylinders:  # Staggered ones can be level with each other, and then neither is in the way.
            staggered = np.abs(self.low[first, axis] - self.low[second, axis]) > self.eps
            first, second = first[staggered], second[staggered]
        ahead = low[first, axis] > low[second, axis]
        nearer, further = np.where(ahead, first, second), np.where(ahead, second, first)
        return (nearer[nearer < further], further[nearer < further]) if earlier else (nearer, further)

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
        rests = (shared[:, :2] > self.eps).all(1) & (self.has_cylinders | (shared[:, 2] <= self.eps))
        first, second, shared = first[rests], second[rests], shared[rests]
        first_is_upper = self.low[first, 2] > self.low[second, 2]
        upper, lower = np.where(first_is_upper, first, second), np.where(first_is_upper, second, first)
        area = shared[:, 0] * shared[:, 1]
        return self._round_contacts(upper, lower, area) if self.has_cylinders else (upper, lower, area)

    def _round_contacts(
        self, upper: IntArray, lower: IntArray, area: FloatArray
    ) -> tuple[IntArray, IntArray, FloatArray]:
        """An upright cylinder touches with its disc. A lying one is chocked, and carries only in a groove."""
        axes, centre, radius = self.axes, self.centre[:, :2], self.size[:, 0] / 2
        stacked = np.abs(self.low[upper, 2] - self.high[lower, 2]) <= self.eps
        disc, other = np.where(axes[upper] == 2, upper, lower), np.where(axes[upper] == 2, lower, upper)
        on_disc = discs.disc_on_disc(radius[disc], radius[other], np.linalg.norm(centre[disc] - centre[other], axis=1))
        on_box = discs.disc_on_rectangle(centre[disc], radius[disc], self.low[other, :2], self.high[other, :2])
        flat = np.where(axes[disc] != 2, area, np.where(axes[other] == 2, on_disc, on_box)) * ~discs.is_lying(
            axes[lower]
        )
        nested = ~stacked & discs.is_lying(axes[upper]) & (axes[upper] == axes[lower])
        nested &= self.low[upper, 2] > self.low[lower, 2] + self.eps
        nested &= discs.clearance(self.centre, self.size, axes, upper, lower) <= discs.TOUCH * self.size[upper, 2]
        # Staggered stacks stand clear of each other, though their bounds meet.
        kept = nested | (stacked & ((flat > 1e-9 * area) | (axes[other] != 2)))
        return upper[kept], lower[kept], np.where(nested, area, flat)[kept]

    @cached_property
    def cradled(self) -> BoolArray:
        """The lying cylinders that rest in a groove: between two others, or between one and a side wall."""
        upper, lower, area = self.contacts
        nested = discs.is_lying(self.axes[lower]) & (area > 0)
        upper, lower = upper[nested], lower[nested]
        along, across, held = self.axes[upper], 1 - self.axes[upper], np.zeros((2, len(self)))
        share = self.shared(upper, lower)[np.arange(len(upper)), along] / self.size[upper, along]
        np.add.at(held, ((self.centre[lower, across] > self.centre[upper, across]).astype(int), upper), share)
        walls = np.array([self.low[:, 1] <= self.eps, self.high[:, 1] >= self.extent[1] - self.eps])
        leans = walls & (self.axes == 0) & self.container.has_side_walls
        return ((held > DEFAULT_SUPPORT) | leans).all(0) & (held > DEFAULT_SUPPORT).any(0)

    def stacked(self, *, askew: bool) -> tuple[IntArray, IntArray]:
        """(upper, lower) where the footprints differ or, if not `askew`, where one box carries nearly all of a base."""
        upper, lower, _ = self.contacts
        shared, base = self.shared(upper, lower)[:, :2], self.size[upper, :2]
        differ = (np.maximum(base, self.size[lower, :2]) - shared > self.eps).any(1)
        keep = differ if askew else shared.prod(1) > SQUARELY * base.prod(1) * (1 + 1e-9)
        return upper[keep], lower[keep]

    @cached_property
    def resting_area(self) -> FloatArray:
        upper, _, area = self.contacts
        return np.bincount(upper, area, len(self)).astype(float)

    @cached_property
    def support(self) -> FloatArray:
        """Share of each base that is supported, (n,)."""
        support = np.where(self.on_floor, 1.0, self.resting_area / self.base_area)
        if self.has_cylinders:
            upper, lower, area = self.contacts
            support[upper[discs.is_lying(self.axes[lower]) & (area > 0)]] = 0  # Half a groove holds nothing.
            support[self.cradled] = 1
        return support

    @cached_property
    def carried(self) -> FloatArray:
        """Weight on each box from everything above, (n,)."""
        return self.handed_down(self.weight)

    def handed_down(self, weights: FloatArray) -> FloatArray:
        """What each box bears of the weights above it, which are shared in proportion to contact area."""
        upper, lower, area = self.contacts
        order = np.argsort(-self.low[upper, 2], kind="stable")
        shares = (area / np.maximum(self.resting_area[upper], 1e-300))[order].tolist()
        carried, weight = [0.0] * len(self), weights.tolist()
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


def kinds_by_name(problem: Problem) -> dict[str, int]:
    return {item.name: kind for kind, item in enumerate(problem.items)}


def loads_in(problem: Problem, holders: Sequence[LoadedContainer]) -> list[Load]:
    """Every name in these containers or pallets must be one of the problem's."""
    kind_of, types = (
        kinds_by_name(problem),
        {each.name: each for each in (*problem.containers, *(problem.pallets or ()))},
    )
    distinct = {id(loaded): loaded for loaded in holders}  # Pallets that are built alike are one document.
    loads = {
        key: Load.of(problem, _as_used(types[each.name], each), each.boxes, kind_of) for key, each in distinct.items()
    }
    return [loads[id(loaded)] for loaded in holders]


def _as_used(container: Container, loaded: LoadedContainer) -> Container:
    sizes = (Decimal(str(edge)) for edge in (loaded.length, loaded.width, loaded.height))
    return container.resized(*sizes) if container.shrink else container


def loads_of(plan: Plan) -> list[Load]:
    """The plan's containers as arrays. Any pallets in them are boxes, of items that follow the problem's own."""
    if plan.pallets is None:
        return loads_in(plan.problem, plan.containers)
    return loads_in(with_pallets(plan.problem, (item for item, _ in pallet_items(plan))), plan.containers)


def pallet_items(plan: Plan) -> list[tuple[Item, Load]]:
    """Each different pallet as cargo, with what is on it."""
    counts = Counter(pallet.label for pallet in plan.pallets or ())
    distinct = list({pallet.label: pallet for pallet in plan.pallets or ()}.values())
    loads = zip(distinct, loads_in(plan.problem, distinct), strict=True)
    return [(as_item(load, each.label or "", each.max_load, counts[each.label]), load) for each, load in loads]
