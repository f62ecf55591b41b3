"""Rules that ask for opposite things. Geometry could often get round them, but nobody means both.

Only terms are compared, so a new rule needs nothing here.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import product

import numpy as np

from stowly.cargo.container import Container
from stowly.core.arrays import FloatArray
from stowly.rules import terms as t
from stowly.rules.selection import Catalogue
from stowly.rules.statement import Statement

_MOST_CLASSES = 2000  # Of items that two orderings tell apart.


def opposed(cargo: Catalogue, statements: Sequence[Statement]) -> Iterator[tuple[Statement, Statement]]:
    container = cargo.problem.holders[0]
    terms = [(statement, term) for statement in statements for term in statement.rule.lower(cargo, container)]
    directed = [(s, term) for s, term in terms if isinstance(term, t.Permitted) or _leaning(term) or _ordering(term)]
    for (first, term), (second, other) in product(directed, terms):
        if first is not second and _opposes(term, other, cargo, container):
            yield (first, second) if statements.index(first) < statements.index(second) else (second, first)


def _opposes(term: t.Term, other: t.Term, cargo: Catalogue, container: Container) -> bool:
    match term, other:
        case t.Pull(), t.Within():
            return _pinned_against(term, other, container)
        case t.Permitted(), _:
            return _bans(other, term, cargo)
    return _lean_apart(term, other) or _reverses(term, other, cargo)


def _leaning(term: t.Term) -> tuple[Hashable, FloatArray] | None:
    """What a term leans on, and how much for each item."""
    match term:
        case t.Pull():
            return ("place", term.target), term.slopes.ravel()
        case t.Priority():
            return "priority", term.levels.astype(float)
        case t.Compact():
            return "shape", np.array([1.0 if term.goal == "low" else -1.0])
    return None


def _lean_apart(term: t.Term, other: t.Term) -> bool:
    """Only exact opposites count. "Heavy low" with "pumps high" is a rule and its exception."""
    ours, theirs = _leaning(term), _leaning(other)
    if not (ours and theirs and ours[0] == theirs[0]):
        return False
    return bool(ours[1] @ theirs[1] < -0.999 * np.linalg.norm(ours[1]) * np.linalg.norm(theirs[1]))


def _pinned_against(pull: t.Pull, within: t.Within, container: Container) -> bool:
    """Whether all that is drawn one way along an axis must touch the wall or floor on the other side."""
    for axis, slopes in enumerate(pull.slopes.T if pull.target is None and within.regions else ()):
        at_start = all(region.low_max[axis] <= 0 for region in within.regions)
        at_end = all(region.high_min[axis] >= float(container.size[axis]) for region in within.regions)
        for drawn, pinned in ((slopes < 0, at_start), (slopes > 0, at_end)):
            if pinned and drawn.any() and within.kinds[drawn].all():
                return True
    return False


def _ordering(term: t.Term) -> tuple[str, t.Pairs, bool] | None:
    """The order that a term sets, its pairs, and whether the first of each pair is the later or higher one."""
    match term:
        case t.Require(relation=t.Relation.ON | t.Relation.OVER | t.Relation.UNDER):
            return "height", term.pairs, term.relation != t.Relation.UNDER
        case t.Forbid(relation=t.Relation.BLOCKING):
            return "access", term.pairs, False
        case t.LoadedBefore():
            return "turn", t.Pairs.between(term.first, term.later), False
    return None


def _reverses(term: t.Term, other: t.Term, cargo: Catalogue) -> bool:
    """Whether `other` puts every pair that `term` orders the other way round. For turns, one pair is enough."""
    ours, theirs = _ordering(term), _ordering(other)
    if not (ours and theirs and ours[0] == theirs[0]):
        return False
    present = np.flatnonzero(cargo.quantity)
    keys = np.column_stack([side for _, pairs, _ in (ours, theirs) for side in (pairs.first, pairs.second)])[present]
    items = present[np.unique(np.nan_to_num(keys, nan=-np.inf), axis=0, return_index=True)[1]][:_MOST_CLASSES]
    ordered, contrary = (pairs.hold(items[:, None], items) for _, pairs, _ in (ours, theirs))
    contrary = contrary.T if ours[2] == theirs[2] else contrary
    ordered &= ~ordered.T
    return bool((ordered & contrary).any() and (ours[0] == "turn" or contrary[ordered].all()))


def _bans(term: t.Term, permission: t.Permitted, cargo: Catalogue) -> bool:
    """Whether the term takes the permission away from all that it is given to."""
    permitted = np.flatnonzero(permission.kinds)
    match term, permission.what:
        case t.Forbid(relation=t.Relation.ON | t.Relation.OVER), "stacking":
            keys, present = term.pairs.first, np.flatnonzero(cargo.quantity)
            uppers = present[np.unique(keys[present], return_index=True)[1]]
            return bool(len(permitted) and term.pairs.hold(uppers[:, None], permitted).all())
        case t.Oriented(), "tipping":
            items = [(term.sizes.get(kind), cargo.items[kind]) for kind in permitted.tolist()]
            upright = all(sizes and {z for *_, z in sizes} == {float(item.height)} for sizes, item in items)
            return upright and any(len(set(item.size)) > 1 for _, item in items)
    return False
