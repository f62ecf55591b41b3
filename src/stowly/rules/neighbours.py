"""Which boxes of a load stand in a relation to a box that they pair with."""

from math import inf

import numpy as np

from stowly.cargo.load import Load
from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.rules.terms import Compare, Pairs, Relation

_BLOCK = 128
_PARTNERS_AT_ONCE = 1024
# The axis across which the two faces meet, and whether the first box is the one further along it.
_SIDES = {
    Relation.IN_FRONT: (0, True),
    Relation.BEHIND: (0, False),
    Relation.LEFT: (1, False),
    Relation.RIGHT: (1, True),
}


def touching_pairs(load: Load, relation: Relation = Relation.TOUCHING) -> tuple[IntArray, IntArray]:
    """The ordered pairs that share part of a face, in one of the relations of contact."""
    if relation in (Relation.ON, Relation.UNDER):
        upper, lower, _ = load.contacts
        return (upper, lower) if relation == Relation.ON else (lower, upper)
    if relation >= Relation.SQUARELY_ON:
        return load.stacked(askew=relation == Relation.ASKEW_ON)
    first, second, shared = load.neighbours
    crosses = shared > load.eps
    meet = crosses.sum(1) >= 2  # The bounds of staggered cylinders overlap.
    if relation != Relation.TOUCHING:
        meet &= ~crosses[:, _SIDES[relation][0]] if relation in _SIDES else crosses[:, 2]
    first, second = np.concatenate([first[meet], second[meet]]), np.concatenate([second[meet], first[meet]])
    if relation not in _SIDES:
        return first, second
    axis, further = _SIDES[relation]
    keep = (load.low[first, axis] > load.low[second, axis]) == further
    return first[keep], second[keep]


def related(load: Load, pairs: Pairs, relation: Relation, distance: float, *, inclusive: bool) -> BoolArray:
    """(n,): whether each box stands in the relation to a partner. `inclusive` counts a gap of exactly `distance`."""
    found = np.zeros(len(load), bool)
    if relation == Relation.NEAR and not distance and not inclusive:
        relation = Relation.TOUCHING
    if relation <= Relation.TOUCHING or relation >= Relation.SQUARELY_ON:
        first, second = touching_pairs(load, relation)
        found[first[pairs.hold(load.kinds[first], load.kinds[second])]] = True
        return found
    if relation == Relation.BLOCKING and load.container.openings not in (("rear",), ("top",)):
        found[load.blocking(lambda a, b: pairs.hold(load.kinds[a], load.kinds[b]))[0]] = True
        return found
    firsts, seconds = (np.flatnonzero(~np.isnan(side[load.kinds])) for side in (pairs.first, pairs.second))
    firsts = firsts[np.argsort(load.low[firsts, np.argmax(load.extent)], kind="stable")]
    reach = distance + (load.eps if inclusive else -load.eps)
    # Neighbouring boxes go through as a block, against only the partners that could matter to that block.
    for start in range(0, len(firsts), _BLOCK):
        block = firsts[start : start + _BLOCK]
        partners = _possible_partners(load, pairs, relation, distance, block, seconds)
        for offset in range(0, len(partners), _PARTNERS_AT_ONCE):
            a, b = block[:, None], partners[offset : offset + _PARTNERS_AT_ONCE]
            hit = (pairs.hold(load.kinds[a], load.kinds[b]) & (a != b) & _stand(load, relation, reach, a, b)).any(1)
            found[block[hit]] = True
            if not len(block := block[~hit]):
                break
    return found


def _possible_partners(
    load: Load, pairs: Pairs, relation: Relation, distance: float, block: IntArray, seconds: IntArray
) -> IntArray:
    own, theirs = pairs.first[load.kinds[block]], pairs.second[load.kinds[seconds]]
    if pairs.compare == Compare.GREATER:
        keep = theirs < own.max()
    else:
        keep = np.isin(theirs, own) if pairs.compare == Compare.SAME else (theirs != own.min()) | (theirs != own.max())
    before, after = {
        Relation.OVER: ((0, 0, inf), 0),
        Relation.BLOCKING: ((inf, 0, inf), 0),
        Relation.PAST: (inf, (-distance, inf, inf)),
        Relation.WITH: (inf, inf),
    }.get(relation, (distance, distance))
    seconds = seconds[keep]
    low, high = load.low[block].min(0) - before - load.eps, load.high[block].max(0) + after + load.eps
    return seconds[((load.high[seconds] >= low) & (load.low[seconds] <= high)).all(1)]


def _stand(load: Load, relation: Relation, reach: float, a: IntArray, b: IntArray) -> BoolArray:
    """(len(a), len(b)), for the relations that need no contact. `a` is a column."""
    low, high, eps = load.low.T, load.high.T, load.eps

    def gap(axis: int) -> FloatArray:
        return np.maximum(low[axis][a] - high[axis][b], low[axis][b] - high[axis][a])

    def beyond(axis: int) -> BoolArray:
        return low[axis][a] >= high[axis][b] - eps

    match relation:
        case Relation.NEAR:
            return np.sqrt(sum(np.maximum(gap(axis), 0) ** 2 for axis in range(3))) <= reach
        case Relation.CROWDING:
            return (gap(2) < -eps) & (gap(0) <= reach) & (gap(1) <= reach)
        case Relation.OVER:
            return (gap(0) < -eps) & (gap(1) < -eps) & beyond(2)
        case Relation.BLOCKING:
            return (gap(1) < -eps) & (((gap(0) < -eps) & beyond(2)) | ((gap(2) < -eps) & beyond(0)))
        case Relation.PAST:
            return high[0][a] - low[0][b] > reach + 2 * eps
    return np.ones((len(a), len(b)), bool)
