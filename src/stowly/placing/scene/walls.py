"""The walls of a scene as stretches in plan, each with the plane that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from stowly.core.arrays import BoolArray, FloatArray
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, yaw_of
from stowly.scenes.surfaces import Faces, Surface, upright_planes

_DOORWAY_METRES = 0.3
_OPENING_METRES = 1.6
_HEAD_METRES = 1.7
_LEAST_HEIGHT = 0.5
NO_WALL = 30.0


@dataclass(frozen=True, eq=False)
class Stretch:
    thing: SceneObject
    surface: Surface
    ends: FloatArray  # (2, 2) in plan
    bottom: float
    top: float


def stretches_of(thing: SceneObject, least_area: float = 0.25) -> list[Stretch]:
    found = []
    for plane in upright_planes(thing.faces, least_area):
        along = plane.flat_triangles[:, :, 0]
        order = np.argsort(along.min(1))
        breaks = along.min(1)[order][1:] > np.maximum.accumulate(along.max(1)[order])[:-1] + _DOORWAY_METRES
        for run in np.split(order, np.flatnonzero(breaks) + 1):
            surface = Surface(plane.normal, plane.offset, Faces(plane.faces.triangles[run]))
            heights = surface.faces.triangles[:, :, 1]
            if surface.faces.areas.sum() > least_area:
                for start, stop in _standing(surface):
                    ends = surface.lift(np.array([[start, 0], [stop, 0]]))[:, PLAN]
                    found.append(Stretch(thing, surface, ends, float(heights.min()), float(heights.max())))
    return found


def _standing(surface: Surface) -> list[tuple[float, float]]:
    """The lengths of it that bar the way. A beam over a wide opening does not."""
    (start, bottom), (stop, top) = surface.flat_bounds
    if top - bottom < _HEAD_METRES or surface.faces.areas.sum() > (stop - start) * (top - bottom) - _OPENING_METRES:
        return [(start, stop)]
    low = shapely.clip_by_rect(surface.polygon, start - 1, bottom + 0.15, stop + 1, bottom + _HEAD_METRES)
    spans = list[tuple[float, float]]()
    for left, _, right, _ in sorted(part.bounds for part in shapely.get_parts(low) if part.area):
        joins = spans and left < spans[-1][1] + _OPENING_METRES
        spans[len(spans) - bool(joins) :] = [(spans[-1][0], max(right, spans[-1][1])) if joins else (left, right)]
    return spans or [(start, stop)]


@dataclass(frozen=True, eq=False)
class Walls:
    stretches: Sequence[Stretch]

    @cached_property
    def _ends(self) -> FloatArray:
        return np.array([stretch.ends for stretch in self.stretches]).reshape(-1, 2, 2)

    def distances(self, point: FloatArray) -> FloatArray:
        start, run = self._ends[:, 0], self._ends[:, 1] - self._ends[:, 0]
        share = (((point - start) * run).sum(1) / (run * run).sum(1)).clip(0, 1)
        return np.linalg.norm(start + share[:, None] * run - point, axis=1)

    def around(self, point: FloatArray, radius: float, floor: float) -> "Walls":
        """Those within `radius` on the storey whose floor is at that height."""
        pairs = zip(self.stretches, self.distances(point), strict=True)
        return Walls(
            [s for s, away in pairs if away < radius and s.top > floor + _LEAST_HEIGHT and s.bottom < floor + 1.7]
        )

    def yaw(self, point: FloatArray) -> float:
        """Of the room's axes about a point: long, near walls decide."""
        if not self.stretches:
            return 0.0
        runs = self._ends[:, 1] - self._ends[:, 0]
        yaws, weights = yaw_of(runs), np.linalg.norm(runs, axis=1) / (1 + self.distances(point))
        agreeing = np.cos(4 * (yaws[:, None] - yaws)) > 0.99
        return float(yaws[((agreeing @ weights) + 1e-3 * weights).argmax()])

    def reach(self, points: FloatArray, directions: FloatArray) -> FloatArray:
        """(n,) distances from points (n, 2) along unit directions to the first wall, or NO_WALL."""
        points, directions = np.broadcast_arrays(np.atleast_2d(points), np.atleast_2d(directions))
        nearest = np.full(len(points), NO_WALL)
        (x, z), (dx, dz) = points.T.copy(), directions.T.copy()
        with np.errstate(divide="ignore", invalid="ignore"):
            for (x0, z0), (x1, z1) in self._ends:
                crossing = dx * (z1 - z0) - dz * (x1 - x0)
                far = ((x0 - x) * (z1 - z0) - (z0 - z) * (x1 - x0)) / crossing
                share = ((x0 - x) * dz - (z0 - z) * dx) / crossing
                nearest = np.where((far > 0) & (far < nearest) & (abs(share - 0.5) < 0.501), far, nearest)
        return nearest

    def gaps(self, thing: SceneObject) -> FloatArray:
        """(4,) from each of the thing's `sides` to the first wall that way."""
        return self.reach(thing.centre, thing.sides) - [thing.reach(way) for way in thing.sides]

    def separate(self, origin: FloatArray, points: FloatArray, slack: float = 0.05) -> BoolArray:
        """Whether a wall stands between `origin` and each point."""
        lines = np.atleast_2d(points) - origin
        lengths = np.linalg.norm(lines, axis=1)
        return self.reach(origin, lines / np.maximum(lengths, 1e-9)[:, None]) < lengths - slack
