"""What each kind of constraint means, as a term over poses. A new kind is one function and one line here."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stowly.core.errors import InputError
from stowly.placing.grounding.task import Task
from stowly.placing.outline import Constraint
from stowly.placing.relations import arrangements, headings, neighbours, regions, vertical
from stowly.placing.scene.poses import Poses, Scores, Term
from stowly.placing.wording import plainly

MEANINGS: dict[str, Callable[[Task, Constraint], Term | None]] = {
    "contact": regions.contact,
    "inside": regions.contact,
    "no_overhang": lambda task, constraint: None,  # Every patch enforces it.
    "at": regions.at,
    "centred": regions.centred,
    "height": regions.height,
    "close_to": neighbours.close_to,
    "far_from": neighbours.far_from,
    "side": neighbours.side,
    "in_front_plane": neighbours.side,
    "between": arrangements.between,
    "above": vertical.above,
    "under": vertical.under,
    "against": neighbours.against,
    "aligned": arrangements.aligned,
    "opposite": arrangements.opposite,
    "tucked": arrangements.tucked,
    "vacant": arrangements.vacant,
    "facing": headings.facing,
    "facing_away": headings.facing,
    "parallel": headings.parallel,
    "perpendicular": headings.parallel,
    "diagonal": headings.diagonal,
}


def term_of(task: Task, constraint: Constraint) -> Term | None:
    """None if the patches already see to it."""
    if constraint.kind not in MEANINGS:
        raise InputError(f'"{constraint.words}" describes a thing, but no thing comes before it. Say which one.')
    term = _negated(task, constraint) if constraint.negated else MEANINGS[constraint.kind](task, constraint)
    return term and replace(term, name=constraint.meaning(), words=constraint.words or plainly(constraint))


def _negated(task: Task, constraint: Constraint) -> Term | None:
    """Most denials are the plain opposite. Those of nearness ask for a margin, and those of a support for a surface."""
    thing = task.thing(constraint.anchor)
    if constraint.kind == "close_to" and constraint.distance is None and thing:
        return neighbours.not_close_to(task, constraint)
    if constraint.kind == "at" and constraint.spot == "edge" and task.mount == "surface":
        return regions.clear_of_edges(task, constraint)
    is_under_it = thing and task.support and (thing is task.support or thing.carries(task.support))
    if constraint.kind in ("contact", "inside") and task.mount == "surface" and is_under_it:
        return regions.off_levels(task, constraint)
    if (term := MEANINGS[constraint.kind](task, constraint)) is None:
        return None

    def measure(poses: Poses) -> Scores:
        return np.where(term.measure(poses)[0] <= term.tolerance, 1.0, 0.0), 0.0

    return Term(measure, "")
