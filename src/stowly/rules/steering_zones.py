"""Each relation as zones for the offset from box b's centre to box a's.

`reach` (..., 3) is half the sum of the two boxes' edges: the offset at which their faces meet.
"""

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.rules.steering_costs import Zone
from stowly.rules.terms import Relation

# (axis, side) of the faces of b that a may touch.
_SIDES = ((0, 1), (0, -1), (1, -1), (1, 1))
_FACES = {
    Relation.ON: ((2, 1),),
    Relation.UNDER: ((2, -1),),
    Relation.IN_FRONT: ((0, 1),),
    Relation.BEHIND: ((0, -1),),
    Relation.LEFT: ((1, -1),),
    Relation.RIGHT: ((1, 1),),
    Relation.BESIDE: _SIDES,
    Relation.TOUCHING: (*_SIDES, (2, 1), (2, -1)),
}
_BEYOND = {Relation.OVER: ((2, 1),), Relation.BLOCKING: ((2, 1), (0, 1))}
_FLAT = np.array([1.0, 1.0, 0.0])


def wanted_zones(relation: Relation, distance: float, reach: FloatArray, nested: FloatArray) -> list[Zone]:
    """Where the relation holds with room to spare. Within `nested`, the shorter edge lies along the longer one."""
    if relation in _FACES:
        return [_along(axis, side, nested, reach[..., axis], reach[..., axis]) for axis, side in _FACES[relation]]
    if relation in _BEYOND:
        return [_along(axis, side, nested, reach[..., axis], np.inf) for axis, side in _BEYOND[relation]]
    return _around(relation, distance, distance / np.sqrt(3), reach)


def forbidden_zones(relation: Relation, distance: float, reach: FloatArray) -> list[Zone]:
    """Where the relation holds or nearly does. Whatever is above a box counts as on it, since gaps close."""
    if relation in _FACES or relation in _BEYOND:
        return [
            _along(axis, side, reach, 0.0, np.inf if axis == 2 or relation in _BEYOND else 2 * reach[..., axis])
            for axis, side in (_FACES | _BEYOND)[relation]
        ]
    return _around(relation, distance, distance + reach / 2, reach)


def _along(axis: int, side: int, across: FloatArray, start: FloatArray | float, end: FloatArray | float) -> Zone:
    low, high = -across, across.copy()
    low[..., axis], high[..., axis] = (start, end) if side > 0 else (-end, -start)
    return Zone(low, high)


def _around(relation: Relation, distance: float, margin: FloatArray | float, reach: FloatArray) -> list[Zone]:
    if relation == Relation.PAST:
        return [_along(0, 1, np.full_like(reach, np.inf), distance - reach[..., 0], np.inf)]
    if relation in (Relation.WITH, Relation.SQUARELY_ON, Relation.ASKEW_ON):
        return []
    room = reach + (margin if relation == Relation.NEAR else distance * _FLAT)
    return [Zone(-room, room)]
