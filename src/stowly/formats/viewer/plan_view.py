"""What the viewer shows of a plan: geometry as flat lists, and every figure already in words."""

from collections import Counter
from typing import Any

import numpy as np

from stowly.cargo import Item, Plan, RuleReport
from stowly.cargo.layers import layers_of
from stowly.cargo.load import Load, kinds_by_name
from stowly.cargo.plan import Securing
from stowly.cargo.securing import securing_work
from stowly.cargo.steps import walls
from stowly.formats import wording
from stowly.formats.colours import item_colour
from stowly.formats.levels import Levels, Shown
from stowly.formats.steps import instructions

View = dict[str, Any]


def plan_view(plan: Plan) -> View:
    say = wording.Measures.of(plan.problem)
    kind_of, levels = kinds_by_name(plan.problem), Levels(plan)
    return {
        "headline": wording.headline(plan),
        "provenance": wording.provenance(plan),
        "units": {"length": say.length_unit, "weight": say.weight_unit},
        "factors": {"length": say.length_factor, "weight": say.weight_factor},
        "items": [
            item_view(item, kind, say) | {"colour": levels.colour(kind)} for kind, item in enumerate(levels.items)
        ],
        "containers": list(map(_container_view, levels.all)),
        "unplaced": [left.to_dict() for left in plan.unplaced],
        "rules": [_rule_view(plan, report, kind_of, levels) for report in plan.rules],
    }


def item_view(item: Item, kind: int, say: wording.Measures) -> View:
    return {
        "name": item.name,
        "colour": item_colour(kind),
        "quantity": item.quantity,
        "size": wording.size_of(item, say),
        "weight": "" if item.weight is None else say.weight(item.weight),
        "handling": wording.handling(item, say),
    }


def _container_view(shown: Shown) -> View:
    """Of a container or, after all of those, of a pallet."""
    load = shown.load
    container, centre, told = load.container, load.centre_of_gravity, instructions(load)
    steps, say = [each.step for each in told], wording.Measures.of(load.problem)
    door = container.door or ("rear" in container.openings and container)
    return {
        "title": shown.title,
        "pallet": shown.loaded.label,
        "deck": None if container.deck is None else float(container.deck),
        "overhang": float(container.overhang or 0),
        "size": load.extent.tolist(),
        "door": [float(door.width), float(door.height)] if door else None,
        "obstacles": [obstacle.bounds for obstacle in container.obstacles or ()],
        "centre": None if centre is None else centre.tolist(),
        "facts": shown.facts,
        "weights": wording.weight_facts(load),
        "contents": np.transpose(np.unique(load.kinds, return_counts=True)).tolist(),
        "kinds": load.kinds.tolist(),
        "boxes": np.hstack([load.low, load.size]).ravel().tolist(),
        "axes": load.axes.tolist() if load.has_cylinders else None,
        "layers": _layer_views(load, say) if container.deck is not None or "Layers" in shown.facts else None,
        "carried": None if centre is None else load.carried.round(3).tolist(),
        "steps": [
            {"start": each.step.start, "stop": each.step.stop, "kind": each.kind, "what": each.what}
            | {"arrangement": each.arrangement, "standing": each.standing, "place": each.place, "means": each.means}
            | {"corner": list(map(say.figure, each.step.corner))}
            for each in told
        ],
        "walls": [[wall.start, len(wall)] for wall in walls(load, steps)] if load.crew else None,
        "securing": [_securing_view(number, work, say) for number, work in enumerate(securing_work(load), 1)],
    }


def _layer_views(load: Load, say: wording.Measures) -> list[View]:
    views, (upper, lower, _) = [], load.contacts
    for layer in layers_of(load):
        counts, height = Counter(load.kinds[layer.boxes].tolist()), load.low[layer.boxes[0], 2]
        views.append(
            {
                "title": wording.layer_title(layer),
                "height": f"{say.length(height)} up" if height and len(layer.numbers) == 1 else "",
                "boxes": layer.boxes.tolist(),
                "beneath": np.unique(lower[np.isin(upper, layer.boxes)]).tolist(),
                "what": ", ".join(f"{count} × {load.problem.items[kind].name}" for kind, count in counts.items()),
            }
        )
    return views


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


def _rule_view(plan: Plan, report: RuleReport, kind_of: dict[str, int], levels: Levels) -> View:
    kinds = [kind_of[name] for name in report.items if name in kind_of]
    holding = (
        index for index, shown in enumerate(levels.pallets, len(kind_of)) if np.isin(shown.load.kinds, kinds).any()
    )
    return {
        "reading": report.reading,
        "kind": wording.rule_kind(report),
        "outcome": wording.rule_outcome(report),
        "met": report.met,
        "details": wording.rule_details(plan, report),
        "kinds": [*kinds, *holding],
        "offenders": report.offenders,
    }
