"""What each kind of constraint means, as a term over poses. A new kind is one function and one line here."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stowly.core.errors import InputError
from stowly.placing.grounding.task import Task
from stowly.placing.outline import Constraint
from stowly.placing.relations import arrangements, headings, neighbours, regions, vertical
from stowly.placing.scene.poses import Measure, Poses, Term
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
    term = MEANINGS[constraint.kind](task, constraint)
    if term is not None and constraint.negated:
        term = Term(term.name, _negation(term), "")
    return term and replace(term, words=constraint.words or plainly(constraint))


def _negation(term: Term) -> Measure:
    def measure(poses: Poses) -> tuple[np.ndarray, float]:
        return (np.zeros(len(poses)) + term.measure(poses)[0] <= term.tolerance) * 1.0, 0.0

    return measure
