"""Open quantities: as many as fit, in the room that the other items leave."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from stowly.cargo import Container, Item, Plan, Problem
from stowly.core import limits
from stowly.core.errors import InputError
from stowly.packing.search.clock import Clock
from stowly.packing.settings import Settings
from stowly.packing.stages import search_plan
from stowly.rules import Rulebook
from stowly.rules.loaded import Loaded
from stowly.rules.review import Review

_THE_OTHERS = 0.3  # Of the time.


def filled_plan(
    rulebook: Rulebook,
    settings: Settings,
    clock: Clock,
    on_plan: Callable[[Plan], None] | None = None,
    start: Plan | None = None,
) -> Plan:
    """As `search_plan`. Of a type of container that is unlimited, the open items fill those that the others need."""
    problem = rulebook.problem
    if all(item.quantity is not None for item in problem.items):
        return search_plan(rulebook, settings, clock, on_plan, start)
    others = None
    if any(item.quantity for item in problem.items):
        counted = tuple(item.model_copy(update={"quantity": item.quantity or 0}) for item in problem.items)
        others = search_plan(
            _without_pins(rulebook, problem.model_copy(update={"items": counted})), settings, clock.share(_THE_OTHERS)
        )
    closed = rulebook.about(_closed(problem, _fleet(problem, others)))

    def reopened(plan: Plan) -> Plan:
        is_open = {item.name for item in problem.items if item.quantity is None}
        placed = plan.placed
        unplaced = tuple(left for left in plan.unplaced if left.item not in is_open or not placed[left.item])
        unplaced = tuple(left.model_copy(update={"quantity": 1}) if left.item in is_open else left for left in unplaced)
        plan = plan.model_copy(update={"problem": rulebook.listed_problem, "unplaced": unplaced})
        return plan.model_copy(update={"rules": Review(plan, rulebook).reports()})

    earlier = start or others
    earlier = earlier and earlier.model_copy(update={"problem": closed.problem})
    report = (lambda plan: on_plan(reopened(plan))) if on_plan else None
    return reopened(search_plan(closed, settings, clock, report, earlier, keep=False))


def _without_pins(rulebook: Rulebook, problem: Problem) -> Rulebook:
    """Boxes that are fixed in place may be of the open items, of which this problem has none."""
    return Rulebook.over(
        rulebook.cargo.about(problem), [s for s in rulebook.statements if not isinstance(s.rule, Loaded)]
    )


def _fleet(problem: Problem, others: Plan | None) -> list[Container]:
    used = Counter(container.name for container in others.containers) if others else Counter[str]()
    used = used or Counter(container.name for container in problem.containers)
    return [
        each.model_copy(update={"count": used[each.name]}) if each.count is None else each
        for each in problem.containers
    ]


def _closed(problem: Problem, fleet: list[Container]) -> Problem:
    """With more of each open item than can fit, which come after all other cargo."""
    last = min(item.priority for item in problem.items) - max(item.priority for item in problem.items) - 1
    items = [
        item.model_copy(
            update={
                "quantity": _too_many(item, fleet),
                "priority": item.priority + last * any(i.quantity for i in problem.items),
            }
        )
        if item.quantity is None
        else item
        for item in problem.items
    ]
    return problem.model_copy(update={"containers": tuple(fleet), "items": tuple(items)})


def _too_many(item: Item, fleet: list[Container]) -> int:
    most = 0
    for container in fleet:
        by_weight = container.max_weight / item.weight if container.max_weight is not None and item.weight else np.inf
        most += (container.count or 0) * int(min(container.volume / item.volume + 1e-9, float(by_weight)))
    if most > limits.MAX_BOXES:
        raise InputError(
            f"Up to {most:,} of {item.name!r} might fit, but the limit is {limits.MAX_BOXES:,} boxes in one problem."
        )
    return most + 1
