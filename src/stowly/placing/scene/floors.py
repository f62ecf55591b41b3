"""Which levels of a scene are floors: those named so, and those on which the furniture stands."""

from collections.abc import Sequence

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN
from stowly.placing.vocabulary import ARCHITECTURE, ROOM_FURNITURE
from stowly.scenes.surfaces import Surface, levels
from stowly.scenes.transforms import UP

Floor = tuple[SceneObject, Surface]

_LEAST_AREA = 1.5
_LARGEST_TABLE_AREA = 6.0
_SLAB_METRES, _RUG_METRES, _STOREY_METRES = 0.6, 0.06, 2.0
_MOST_OF_THE_SCENE = 0.8


def find_floors(
    objects: Sequence[SceneObject], called_floor: Sequence[SceneObject], shells: Sequence[SceneObject]
) -> list[Floor]:
    """With the floor that bears the most first. A name alone is not enough: it may be that of a porch."""
    feet = np.array([(*thing.bounds.mean(0)[PLAN], thing.bottom) for thing in objects])
    named = [thing for thing in called_floor if thing.size[1] < _SLAB_METRES or thing.length > 2]
    floors = [(thing, level) for thing in named for level in _slab_tops(thing)]
    served = np.any([spans(level, feet[:, :2]) for _, level in floors], axis=0)
    if not floors or served.mean() < _MOST_OF_THE_SCENE:
        slabs = [t for t in objects if t.size[1] < _SLAB_METRES and _may_be_architecture(t)]
        wide = [t for t in (*slabs, *shells) if t not in named and np.prod(t.size[PLAN]) > _LEAST_AREA]
        found = [(t, level) for t in wide for level in _slab_tops(t) if _area(level) > _LEAST_AREA]
        floors += _walked_on(found, floors, feet)
    return sorted(floors, key=lambda floor: (-_borne(floor[1], feet), -_area(floor[1])))


def spans(level: Surface, points: FloatArray) -> BoolArray:
    """Whether each plan point is within the level's bounds."""
    return np.all((points >= level.flat_bounds[0]) & (points <= level.flat_bounds[1]), axis=-1)


def _walked_on(found: list[Floor], named: list[Floor], feet: FloatArray) -> list[Floor]:
    """The lowest levels, and higher ones that bear something, unless they are a rug or a table top on another."""
    every = [level for _, level in (*found, *named)]
    lowest = min((level.offset for level in every), default=0.0)
    usual = float(np.median(feet[:, 2]))

    def is_floor(level: Surface) -> bool:
        within = _RUG_METRES if _area(level) > _LARGEST_TABLE_AREA else _STOREY_METRES
        under = (other for other in every if 0 < level.offset - other.offset < within and _area(other) > _area(level))
        if any(spans(other, level.flat_bounds.mean(0)) for other in under):
            return False
        return level.offset < min(lowest + 0.1, usual + _SLAB_METRES) or _borne(level, feet) > 0

    return [(thing, level) for thing, level in found if is_floor(level)]


def _may_be_architecture(thing: SceneObject) -> bool:
    return not thing.is_known or thing.kind in (*ARCHITECTURE, *ROOM_FURNITURE)


def _borne(level: Surface, feet: FloatArray) -> int:
    return int((spans(level, feet[:, :2]) & (abs(feet[:, 2] - level.offset - 0.01) < 0.04)).sum())


def _area(level: Surface) -> float:
    return float(level.faces.areas.sum())


def _slab_tops(thing: SceneObject) -> list[Surface]:
    """Its levels, without the underside of a slab."""
    found = levels(thing.faces, UP, either_winding=True, least_area=0.2 * min(float(np.prod(thing.size[PLAN])), 5))

    def is_underside(level: Surface) -> bool:
        above = (other for other in found if 0 < other.offset - level.offset < _SLAB_METRES)
        return any(_area(other) > 0.5 * _area(level) and spans(other, level.flat_bounds.mean(0)) for other in above)

    return [level for level in found if not is_underside(level)]
