"""What the viewer shows of a plan: geometry as flat lists, and every figure already in words."""

from typing import Any

import numpy as np

from stowly.cargo import Item, LoadedContainer, Plan, RuleReport
from stowly.cargo.load import Load, loads_of
from stowly.cargo.plan import Securing
from stowly.cargo.securing import securing_work
from stowly.cargo.steps import walls
from stowly.formats import wording
from stowly.formats.colours import item_colour
from stowly.formats.steps import instructions

View = dict[str, Any]


def plan_view(plan: Plan) -> View:
    say = wording.Measures.of(plan.problem.units)
    kind_of = {item.name: kind for kind, item in enumerate(plan.problem.items)}
    return {
        "headline": wording.headline(plan),
        "provenance": wording.provenance(plan),
        "units": {"length": say.length_unit, "weight": say.weight_unit},
        "items": [item_view(item, kind, say) for kind, item in enumerate(plan.problem.items)],
        "containers": [
            _container_view(wording.container_title(plan, index), loaded, load)
            for index, (loaded, load) in enumerate(zip(plan.containers, loads_of(plan), strict=True))
        ],
        "unplaced": [left.to_dict() for left in plan.unplaced],
        "rules": [_rule_view(plan, report, kind_of) for report in plan.rules],
    }


def item_view(item: Item, kind: int, say: wording.Measures) -> View:
    return {
        "name": item.name,
        "colour": item_colour(kind),
        "quantity": item.quantity,
        "size": say.size(item.size),
        "weight": "" if item.weight is None else say.weight(item.weight),
        "handling": wording.handling(item, say),
    }


def _container_view(title: str, loaded: LoadedContainer, load: Load) -> View:
    container, centre, told = load.container, load.centre_of_gravity, instructions(load)
    steps, say = [each.step for each in told], wording.Measures.of(load.problem.units)
    door = container.door or ("rear" in container.openings and container)
    return {
        "title": title,
        "size": load.extent.tolist(),
        "door": [float(door.width), float(door.height)] if door else None,
        "obstacles": [obstacle.bounds for obstacle in container.obstacles or ()],
        "centre": None if centre is None else centre.tolist(),
        "facts": wording.container_facts(loaded, load),
        "weights": wording.weight_facts(load),
        "contents": np.transpose(np.unique(load.kinds, return_counts=True)).tolist(),
        "kinds": load.kinds.tolist(),
        "boxes": np.hstack([load.low, load.size]).ravel().tolist(),
        "carried": None if centre is None else load.carried.round(3).tolist(),
        "steps": [
            {"start": each.step.start, "stop": each.step.stop, "kind": each.kind, "what": each.what}
            | {"arrangement": each.arrangement, "standing": each.standing, "place": each.place, "means": each.means}
            | {"corner": [wording.number(at) for at in each.step.corner]}
            for each in told
        ],
        "walls": [[wall.start, len(wall)] for wall in walls(load, steps)] if load.crew else None,
        "securing": [_securing_view(number, work, say) for number, work in enumerate(securing_work(load), 1)],
    }


def _securing_view(number: int, work: Securing, say: wording.Measures) -> View:
    what, remedy = wording.securing_words(work, say)
    return {
        "label": f"S{number}",
        "kind": work.kind,
        "what": what,
        "remedy": remedy,
        "bounds": work.bounds,
        "box": work.last_box,
    }


def _rule_view(plan: Plan, report: RuleReport, kind_of: dict[str, int]) -> View:
    return {
        "reading": report.reading,
        "kind": wording.rule_kind(report),
        "outcome": wording.rule_outcome(report),
        "met": report.met,
        "details": wording.rule_details(plan, report),
        "kinds": [kind_of[name] for name in report.items if name in kind_of],
        "offenders": report.offenders,
    }
