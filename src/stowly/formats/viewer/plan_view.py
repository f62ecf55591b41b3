"""What the viewer shows of a plan: geometry as flat lists, and every figure already in words."""

from typing import Any

import numpy as np

from stowly.cargo import Item, LoadedContainer, Plan, RuleReport
from stowly.cargo.load import Load, loads_of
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
    door, centre = load.container.door, load.centre_of_gravity
    return {
        "title": title,
        "size": load.extent.tolist(),
        "door": door and [float(door.width), float(door.height)],
        "centre": None if centre is None else centre.tolist(),
        "facts": wording.container_facts(loaded, load),
        "contents": np.transpose(np.unique(load.kinds, return_counts=True)).tolist(),
        "kinds": load.kinds.tolist(),
        "boxes": np.hstack([load.low, load.size]).ravel().tolist(),
        "carried": None if centre is None else load.carried.round(3).tolist(),
        "steps": [
            {"start": told.step.start, "stop": told.step.stop, "kind": told.kind, "what": told.what}
            | {"arrangement": told.arrangement, "standing": told.standing, "place": told.place}
            for told in instructions(load)
        ],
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
