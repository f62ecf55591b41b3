"""Ranking finished plans of one problem, to offer several."""

from collections import Counter

from stowly.cargo import Plan
from stowly.cargo.load import loads_of
from stowly.rules import Rulebook


def best_first(plans: list[Plan]) -> list[Plan]:
    """The plans that differ in where some box stands, sorted as the searches would rank them."""
    distinct: dict[object, Plan] = {}
    for plan in plans:
        distinct.setdefault(tuple(frozenset(container.boxes) for container in plan.containers), plan)
    return sorted(distinct.values(), key=_standing)


def _standing(plan: Plan) -> tuple[float, ...]:
    items, loads = {item.name: item for item in plan.problem.items}, loads_of(plan)
    missing = Counter[int]()
    for left in plan.unplaced:
        missing[items[left.item].priority] += left.quantity * int(items[left.item].volume * 1e9)
    priorities = sorted({item.priority for item in items.values()}, reverse=True)
    cost = sum(float(load.container.cost or 0) for load in loads)
    size = sum(load.container.volume for load in loads)
    soft = Rulebook.from_plan(plan).cost(loads)
    return (*(missing[level] for level in priorities), cost, len(loads), size, *soft, -plan.utilisation)
