"""A plan changed by hand: boxes taken out, put in and pinned. It may then be invalid, and its faults are listed."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from stowly.app.server.pinning import pin_rules
from stowly.cargo import Box, Plan, RuleReport, Unplaced
from stowly.cargo.load import Load, loads_in, loads_of
from stowly.core.arrays import FloatArray, IntArray
from stowly.core.documents import Document
from stowly.core.errors import InputError
from stowly.packing.check.accounts import accounting_faults
from stowly.packing.check.verify import faults, load_faults
from stowly.packing.publish import loaded_container, total_cost
from stowly.rules.loaded import Loaded
from stowly.rules.review import Review

Place = tuple[int, int]


class Edit(Document):
    """A box is moved by removing it and adding it in its new place."""

    plan: Plan
    container: int = Field(0, ge=0, description="The one to change, from 0")
    remove: tuple[int, ...] = Field((), description="Its boxes to take out, from 0")
    add: tuple[Box, ...] = Field((), description="Boxes to put in. They are held there")
    held: tuple[Place, ...] = Field((), description="[container, box] pairs to pin, in place of the plan's own pins")


def edited(edit: Edit) -> tuple[Plan, list[Place], list[Place]]:
    """The new plan, and the places in it of the boxes that were added, and of all that are held."""
    plan, index, removed = edit.plan, edit.container, set(edit.remove)
    _require_accounted(plan)
    added, held = [], list(edit.held)
    if edit.remove or edit.add:
        if not (index < len(plan.containers) and removed <= set(range(len(plan.containers[index].boxes)))):
            raise InputError("The plan has no such container or box. Both count from 0.")
        staying = [box for box in range(len(plan.containers[index].boxes)) if box not in removed]
        boxes = (*(plan.containers[index].boxes[box] for box in staying), *edit.add)
        plan, order = _with_boxes(plan, index, boxes, len(edit.add))
        turn = np.argsort(order).tolist()
        now = {box: turn[at] for at, box in enumerate(staying)}
        added = [(index, box) for box in turn[len(staying) :]]
        held = [place for place in held if place[0] != index] + [
            (c, now[b]) for c, b in held if c == index and b in now
        ]
        if not boxes:
            held = [(container - (container > index), box) for container, box in held]
    return _pinned(plan, [*held, *added]), added, [*held, *added]


def plan_faults(plan: Plan) -> list[dict[str, Any]]:
    """Each with its `words`, and the [container, box] pairs that it concerns."""
    review = Review(plan)
    if not (words := review.faults()):
        return []
    found = faults(loads_of(review.plan), [_already_in(plan, index) for index in range(len(plan.containers))])
    if found:
        return [{"words": each.words, "boxes": [(each.container, box) for box in each.boxes]} for each in found]
    offenders = [place for report in plan.rules if report.hard for place in report.offenders]
    return [{"words": each, "boxes": offenders} for each in words]


def _require_accounted(plan: Plan) -> None:
    if found := accounting_faults(plan):
        raise InputError(f"This plan does not match its cargo. {found[0].words}")


def _with_boxes(plan: Plan, index: int, boxes: tuple[Box, ...], added: int) -> tuple[Plan, IntArray]:
    """The plan with these boxes in one container, the last `added` of them new; and the order that they now go in."""
    containers = list(plan.containers)
    containers[index] = containers[index].model_copy(update={"boxes": boxes})
    plan = _with_the_rest_left_out(_with_shipped_pallets(plan.model_copy(update={"containers": tuple(containers)})))
    _require_accounted(plan)
    containers, loads = list(plan.containers), loads_of(Review(plan).plan)
    order = _loading_order(loads[index], len(boxes) - added, _already_in(plan, index))
    if boxes:
        ordered = tuple(containers[index].boxes[box] for box in order.tolist())
        containers[index] = loaded_container(_in_order(loads[index], order)).model_copy(update={"boxes": ordered})
    else:
        del containers[index], loads[index]
    cost = total_cost([*loads, *loads_in(plan.problem, plan.pallets or ())])
    changes = {"containers": tuple(containers), "cost": cost, "optimal": False, "method": "by hand"}
    return plan.model_copy(update=changes), order


def _with_shipped_pallets(plan: Plan) -> Plan:
    """A pallet that is in no container is not built."""
    if plan.pallets is None:
        return plan
    shipped = {box.pallet for container in plan.containers for box in container.boxes}
    now = {index: at for at, index in enumerate(index for index in range(len(plan.pallets)) if index in shipped)}

    def renumbered(box: Box) -> Box:
        return box.model_copy(update={"pallet": now[box.pallet]}) if box.pallet in now else box

    containers = (each.model_copy(update={"boxes": tuple(map(renumbered, each.boxes))}) for each in plan.containers)
    return plan.model_copy(update={"containers": tuple(containers), "pallets": tuple(plan.pallets[i] for i in now)})


def _with_the_rest_left_out(plan: Plan) -> Plan:
    placed, reasons = plan.placed, {left.item: left.reason for left in plan.unplaced}
    unplaced = (
        Unplaced(item=item.name, quantity=missing, reason=reasons.get(item.name, "taken out by hand"))
        for item in plan.problem.items
        if (missing := (item.quantity or 0) - placed[item.name]) > 0
    )
    return plan.model_copy(update={"unplaced": tuple(unplaced)})


def _pinned(plan: Plan, held: Sequence[Place]) -> Plan:
    """With these pins in place of its own, and with its rules judged afresh."""
    others = tuple(report for report in plan.rules if not report.rule.get("pinned"))
    pins = pin_rules(plan.model_copy(update={"rules": others}), held)
    unjudged = (RuleReport(rule=rule.to_dict(), reading="", hard=True) for rule in pins)
    plan = plan.model_copy(update={"rules": (*others, *unjudged)})
    return plan.model_copy(update={"rules": Review(plan).reports()})


def _already_in(plan: Plan, index: int) -> int:
    """How many of a container's first boxes the crew has loaded already."""
    names = [container.name for container in plan.containers]
    where, first = (names[index], names[:index].count(names[index])), plan.problem.holders[0].name
    rules = (Loaded.from_dict(report.rule) for report in plan.rules if report.rule["rule"] == "loaded")
    return sum(len(r.boxes) for r in rules if not r.pinned and (r.container or first, r.ordinal) == where)


def _loading_order(load: Load, first_new: int, already_in: int) -> IntArray:
    """The other boxes keep their order, and the new ones take the turn that leaves the fewest faults."""
    if first_new == len(load):
        return np.arange(len(load))
    upper, lower, _ = load.contacts
    nearer, further = load.in_line(load.container.openings[0])
    earlier, later = np.append(lower, further), np.append(upper, nearer)
    binding = (earlier < later) | (earlier >= first_new)
    tried = []
    for turn in _turns(load, first_new, already_in):
        wishes = np.append(np.arange(first_new), np.full(len(load) - first_new, turn - 0.5))
        order = _sorted(wishes, earlier[binding], later[binding])
        tried.append((len(load_faults(_in_order(load, order), loaded=already_in)), order))
        if not tried[-1][0]:
            break
    return min(tried, key=lambda each: each[0])[1]


def _turns(load: Load, first_new: int, already_in: int) -> Iterator[int]:
    """When the crew has come that far; as soon as can be; last."""
    beyond = load.low[:first_new, 0] >= load.high[first_new:, 0].max()
    yield from dict.fromkeys([max(already_in, int(np.append(beyond, True).argmax())), already_in, first_new])


def _sorted(wishes: FloatArray, earlier: IntArray, later: IntArray) -> IntArray:
    """By `wishes`, but each of `later` after its `earlier`. Boxes that wait for each other in a ring come last."""
    waits, followers = np.bincount(later, minlength=len(wishes)).tolist(), [list[int]() for _ in wishes]
    for box, follower in zip(earlier.tolist(), later.tolist(), strict=True):
        followers[box].append(follower)
    ready, order = sorted((wishes[box], box) for box, count in enumerate(waits) if not count), []
    while ready:
        order.append(box := heapq.heappop(ready)[1])
        for follower in followers[box]:
            waits[follower] -= 1
            if not waits[follower]:
                heapq.heappush(ready, (wishes[follower], follower))
    return np.array([*order, *np.flatnonzero(waits)], np.int64)


def _in_order(load: Load, order: IntArray) -> Load:
    return replace(load, kinds=load.kinds[order], low=load.low[order], size=load.size[order])
