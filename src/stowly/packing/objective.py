"""Which of two solutions is better. Every stage asks here, and nothing else has an opinion.

In order: more volume placed, higher priorities first; a lower price; the rules; fewer boxes moved from an earlier plan;
and last the finish, which is how easy the load is to build or how compact it is.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from stowly.cargo import Plan
from stowly.cargo.charges import cost_of
from stowly.cargo.load import Load
from stowly.core.arrays import IntArray
from stowly.packing.engine import crew_effort
from stowly.packing.instance import BinType, Instance, Packing
from stowly.packing.instance.box_types import priorities
from stowly.packing.instance.saved import packings_of
from stowly.packing.publish import to_load
from stowly.rules import Rulebook
from stowly.rules.terms import Compact, Custom, Pull

_HEIGHT_COST = 0.5  # Of a load that reaches the ceiling. A wish that is not met at all costs at least 1.
_EFFORTS: WeakKeyDictionary[Packing, float] = WeakKeyDictionary()
_LOADS: WeakKeyDictionary[Packing, Load] = WeakKeyDictionary()


class Price(NamedTuple):
    cost: float
    containers: int
    volume: float


class RuleCosts(NamedTuple):
    """All 0 when every rule is met."""

    broken: float = 0.0  # Of the hard rules that no kernel can enforce.
    wishes: float = 0.0
    practice: float = 0.0


def price_of(bin_types: Iterable[BinType]) -> Price:
    """The least that these can come to, whatever is in them."""
    volumes, costs = [], 0.0
    for bin_type in bin_types:
        volumes.append(bin_type.volume)
        costs += bin_type.cost
    return Price(round(costs, 9), len(volumes), math.fsum(volumes))


def compaction_axes(bin_type: BinType) -> tuple[int, ...]:
    """The axes along which a load should be short, the more important first."""
    goals = {term.goal for term in bin_type.terms if isinstance(term, Compact)}
    if "short" in goals and "low" not in goals:
        return (0, 2)
    return (2, 0) if not bin_type.container.loads_from_above or "short" in goals else (2,)


def load_of(packing: Packing) -> Load:
    """For judging. One item stands for each box type, so a load does not depend on the other containers."""
    if packing not in _LOADS:
        _LOADS[packing] = to_load(packing)
    return _LOADS[packing]


def _effort_of(packing: Packing) -> float:
    if packing not in _EFFORTS:
        _EFFORTS[packing] = crew_effort(packing)
    return _EFFORTS[packing]


class Solution:
    """Some packings, as the objective sees them. Less is better, and each part is worked out only if it decides."""

    def __init__(self, instance: Instance, packings: Sequence[Packing], *, partial: bool = False) -> None:
        """A `partial` one is a few containers out of a plan: what they lack has not been left out."""
        self.instance, self.packings, self._partial = instance, packings, partial

    def __lt__(self, other: "Solution") -> bool:
        for part in ("rank", "rule_costs", "moved", "finish"):
            if (ours := getattr(self, part)) != (theirs := getattr(other, part)):
                return bool(ours < theirs)
        return False

    @cached_property
    def placed(self) -> IntArray:
        """Loose boxes of each type."""
        return sum((packing.counts for packing in self.packings), 0 * self.instance.loose)

    @cached_property
    def missing(self) -> tuple[float, ...]:
        """The volume left out, by falling priority."""
        boxes = self.instance.boxes
        return tuple(np.bincount(boxes.levels, (self.instance.loose - self.placed) * boxes.volume)[::-1].tolist())

    @cached_property
    def price(self) -> Price:
        least = price_of(packing.bin_type for packing in self.packings)
        if not any(bin_type.container.tariff or bin_type.container.shrink for bin_type in self.instance.bin_types):
            return least
        units, cubed = self.instance.problem.units, float(self.instance.boxes.scale.factor) ** 3
        costs = [cost_of(packing.container, packing.weight, units) for packing in self.packings]
        volume = math.fsum(packing.container.volume * cubed for packing in self.packings)
        return Price(
            round(sum(1.0 if cost is None else cost for cost in costs), 9), least.containers, float(f"{volume:.13g}")
        )

    @property
    def rank(self) -> tuple[tuple[float, ...], Price]:
        """The part that the choice of containers decides."""
        return self.missing, self.price

    @cached_property
    def loads(self) -> list[Load]:
        return list(map(load_of, self.packings))

    @cached_property
    def left_out(self) -> IntArray | None:
        """By item, as the loads name them."""
        boxes, items = self.instance.boxes, len(self.instance.problem.items)
        missing = np.bincount(boxes.first_item, self.instance.loose - self.placed, items).astype(np.int64)
        return None if self._partial else missing

    @cached_property
    def rule_costs(self) -> RuleCosts:
        rulebook = self.instance.rulebook
        unenforced = any(isinstance(term, Custom | Pull) for term in self.instance.terms)
        if not unenforced and all(statement.rule.hard for statement in rulebook.statements):
            return RuleCosts()
        broken = sum(2 - verdict.score for _, verdict in rulebook.breaches(self.loads)) if unenforced else 0.0
        wishes, practice = rulebook.cost(self.loads, self.left_out)
        if wishes and self.loads:
            # A wish such as "heavy low" is never met in full, and its last hundredth is not worth a tower.
            wishes += _HEIGHT_COST * np.mean([load.high[:, 2].max(initial=0) / load.extent[2] for load in self.loads])
        return RuleCosts(round(broken, 9), round(wishes, 9), round(practice, 9))

    @cached_property
    def moved(self) -> int:
        """Boxes of the plan that is being repaired which are no longer where they were."""
        if not (earlier := self.instance.to_keep):
            return 0
        return (earlier - sum((packing.places for packing in self.packings), Counter())).total()

    @cached_property
    def effort(self) -> float:
        return round(sum(_effort_of(packing) for packing in self.packings if packing.bin_type.crew), 9)

    @cached_property
    def finish(self) -> tuple[float, ...]:
        """The crew's effort; how far the loads reach along the axis that should be short, and the next; their layers.

        For a carton that shrinks, the board that it takes stands in for its reach.
        """
        reaches = [0.0, 0.0]
        for packing in self.packings:
            if packing.bin_type.container.shrink:
                reaches[0] += float(np.dot(packing.reach, np.roll(packing.reach, 1).astype(float)))
                continue
            for turn, axis in enumerate(compaction_axes(packing.bin_type)):
                reaches[turn] += packing.reach[axis] / packing.bin_type.extent[axis]
        return (
            self.effort,
            round(reaches[0], 12),
            round(reaches[1], 12),
            -sum(packing.neatness for packing in self.packings),
            sum(len(packing.grids) for packing in self.packings),
        )


def best_first(plans: list[Plan], rulebook: Rulebook) -> list[Plan]:
    """Of finished plans for one problem, those that differ in where some box stands."""
    distinct: dict[object, Plan] = {}
    for plan in plans:
        distinct.setdefault(tuple(frozenset(each.boxes) for each in (*plan.containers, *(plan.pallets or ()))), plan)
    if rulebook.problem.pallets or any(item.quantity is None for item in rulebook.problem.items):
        return sorted(distinct.values(), key=lambda plan: standing_of(plan, rulebook))
    instance = Instance(rulebook, plans)
    return sorted(distinct.values(), key=lambda plan: Solution(instance, packings_of(plan, instance)))


def standing_of(plan: Plan, rulebook: Rulebook) -> tuple[object, ...]:
    """The same order, read from a plan's own figures, for plans that come from several searches. Less is better.

    Pallets count after the containers that they go in.
    """
    placed, volumes = plan.placed, defaultdict[tuple[bool, int], float](float)
    levels = priorities(rulebook.problem, rulebook.terms(rulebook.problem.holders[0])).tolist()
    for item, level in zip(rulebook.problem.items, levels, strict=True):
        volumes[item.quantity is None, -level] -= placed[item.name] * item.volume
    sizes = [each.length * each.width * each.height for each in plan.containers]
    unmet = [(report.origin == "good practice", 2 - report.met - report.score) for report in plan.rules]
    return (
        [float(f"{volumes[level]:.12g}") for level in sorted(volumes)],
        Price(plan.cost or 0, len(sizes), sum(sizes)),
        len(plan.pallets or ()),
        [round(sum(cost for practice, cost in unmet if practice == wanted), 9) for wanted in (False, True)],
        sum(len(each.securing or ()) for each in plan.containers),
    )
