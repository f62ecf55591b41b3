"""Where the object can touch: patches of floor, furniture, wall or ceiling, each with two coordinates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from stowly.core.arrays import BoolArray, FloatArray
from stowly.placing.scene.body import Body
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, heading, in_space, right_of, yaw_of
from stowly.placing.scene.poses import Poses
from stowly.scenes.scene import bounds_of
from stowly.scenes.surfaces import Surface
from stowly.scenes.transforms import UP, unit

_ABOVE = 0.045  # Rays that look for a level start this far over it.
_SLIT = 0.1
_AROUND = unit(np.vstack([in_space(heading(np.arange(8) * np.pi / 4), 0.02), UP]))


@dataclass(eq=False)
class Patch:
    """A level surface. Its coordinates run along its thing's own axes, so that a grid follows the edges."""

    layout: Layout
    thing: SceneObject
    surface: Surface
    cost: float = 0.0
    may_be_shut_in: bool = False
    most_overhang = 0.3

    @property
    def towards(self) -> FloatArray:
        return -self.surface.normal

    @property
    def yaw(self) -> float:
        return self.thing.yaw

    @cached_property
    def axes(self) -> FloatArray:
        return np.array([right_of(heading(self.yaw)), heading(self.yaw)])

    @cached_property
    def uneven(self) -> bool:
        """Cushions, bowls and hobs: an object may come to rest well above or below the point under its centre."""
        faces = self.surface.faces
        level = abs(faces.centres @ self.surface.normal - self.surface.offset) < 0.0005
        upper = faces.centres @ self.surface.normal > self.surface.offset - 0.0005
        bumpy = faces.areas[level].sum() < 0.95 * faces.areas[upper].sum() or level.mean() < 0.05
        # A wall's own ledge often shows through a sill.
        return bumpy or self.thing.is_in("with_sills") or bool(self._coverings)

    @cached_property
    def _coverings(self) -> list[SceneObject]:
        return [thing for thing in self.layout.coverings(self.surface) if not {*thing.nodes} & {*self.thing.nodes}]

    def coordinates(self, positions: FloatArray, body: Body) -> FloatArray:
        return positions[:, PLAN] @ self.axes.T

    @cached_property
    def bounds(self) -> FloatArray:
        return bounds_of(self.surface.flat_triangles.reshape(-1, 2) @ self.axes.T)

    def positions(self, coordinates: FloatArray, body: Body) -> FloatArray:
        """The body's origins at those of `coordinates` that lie on the patch."""
        plan = coordinates @ self.axes
        starts = in_space(plan[shapely.intersects_xy(self._generous, *plan.T)], self.surface.offset + _ABOVE)
        drop = np.min([thing.rays.cast(starts, -UP).distance for thing in (self.thing, *self._coverings)], axis=0)
        starts[:, 1] = np.where(drop < 2 * _ABOVE + self._depth, starts[:, 1] - drop, self.surface.offset)
        return starts if self.may_be_shut_in else starts[~shut_in(self.thing, starts)]

    @cached_property
    def _depth(self) -> float:
        return max(self.surface.offset - float(self.surface.faces.centres[:, 1].min()), 0)

    def overhang(self, poses: Poses) -> FloatArray:
        """The share of the base's outline that is off the surface."""
        points = poses.in_plan(poses.body.base)
        return 1 - shapely.intersects_xy(self._generous, points[..., 0], points[..., 1]).mean(1)

    @cached_property
    def _generous(self) -> shapely.Geometry:
        """The surface with its slits closed: a pan stands across the bars of a hob."""
        polygon = self.surface.polygon
        closed = polygon.simplify(0.002).buffer(_SLIT, quad_segs=3).buffer(-_SLIT, quad_segs=3)
        shapely.prepare(region := polygon.union(closed).buffer(0.002, join_style="mitre"))
        return region

    def free_height(self, pose: Poses) -> float | None:
        """From where one pose stands to the first thing over it; None under the open sky, or if it hangs."""
        if self.surface.normal[1] < 0.5:
            return None
        tops = in_space(np.vstack([pose.plan, pose.in_plan(0.9 * pose.body.base)[0]]), pose.top[0])
        height = float(self.layout.rays.cast(tops, UP).distance.min()) + pose.body.height
        return round(height, 3) if np.isfinite(height) else None


def shut_in(thing: SceneObject, points: FloatArray) -> BoolArray:
    """Whether the thing closes around each point on every side, as the inside of a solid or a shut cupboard does."""
    hits = thing.rays.cast(np.repeat(points + 0.005 * UP, len(_AROUND), 0), np.tile(_AROUND, (len(points), 1)))
    return np.asarray(np.isfinite(hits.distance).reshape(-1, len(_AROUND)).all(1))


@dataclass(eq=False)
class FloorPatch(Patch):
    """All the floor of one storey within `region`, with whatever rugs and tiles lie on it."""

    region: FloatArray | None = None
    room_yaw: float = 0.0
    uneven = True

    @property
    def yaw(self) -> float:
        return self.room_yaw

    @cached_property
    def bounds(self) -> FloatArray:
        (x0, z0), (x1, z1) = self.layout.scene.extent[:, PLAN] if self.region is None else self.region
        return bounds_of(np.array([[x0, z0], [x0, z1], [x1, z0], [x1, z1]]) @ self.axes.T)

    @cached_property
    def _ground(self) -> list[int]:
        flat = [thing for thing in self.layout.objects if thing.size[1] < 0.06 and thing.size[PLAN].min() > 0.4]
        floors = (thing for thing, _ in self.layout.floors)
        return [node for thing in (*flat, *self._coverings, *floors) for node in thing.nodes]

    def _heights(self, plan: FloatArray) -> FloatArray:
        hits = self.layout.rays.cast(in_space(plan, self.surface.offset + 0.07), -UP)
        grounded = np.isin(hits.node, self._ground) & (hits.distance < 0.2)
        return np.where(grounded, self.surface.offset + 0.07 - hits.distance, np.nan)

    def positions(self, coordinates: FloatArray, body: Body) -> FloatArray:
        plan = coordinates @ self.axes
        heights = self._heights(plan)
        return np.insert(plan, 1, heights, axis=1)[np.isfinite(heights)]

    def overhang(self, poses: Poses) -> FloatArray:
        return np.zeros(len(poses))  # A floor ends at walls; at an open edge the test of balance decides.


@dataclass(eq=False)
class CeilingPatch(Patch):
    uneven = False

    def positions(self, coordinates: FloatArray, body: Body) -> FloatArray:
        plan = coordinates @ self.axes
        return in_space(plan[shapely.intersects_xy(self.surface.polygon, *plan.T)], -self.surface.offset - body.height)

    def overhang(self, poses: Poses) -> FloatArray:
        return np.zeros(len(poses))


@dataclass(eq=False)
class WallPatch(Patch):
    """An upright surface. Its coordinates are those of the object's centre: along the wall, and height."""

    uneven = True
    most_overhang = 0.7  # It hangs by its top, as a hood does over a window.

    @property
    def yaw(self) -> float:
        return float(yaw_of(self.surface.normal[PLAN]))

    @cached_property
    def bounds(self) -> FloatArray:
        return self.surface.flat_bounds

    def coordinates(self, positions: FloatArray, body: Body) -> FloatArray:
        return positions @ self.surface.axes.T + (0, body.height / 2)

    def positions(self, coordinates: FloatArray, body: Body) -> FloatArray:
        along, heights = coordinates.T
        points = self.surface.lift(
            coordinates[shapely.intersects_xy(self.surface.polygon, along, heights + 0.3 * body.height)]
        )
        points = points[self.layout.open_side(self.surface, points)]
        return points + self.surface.normal * body.size[2] / 2 - UP * body.height / 2

    def overhang(self, poses: Poses) -> FloatArray:
        outline = np.array([(u, v) for u in (-0.5, 0, 0.5) for v in (-0.5, 0, 0.42)]) * poses.body.size[:2]
        points = self.coordinates(poses.position, poses.body)[:, None] + outline
        return 1 - shapely.intersects_xy(self._generous, points[..., 0], points[..., 1]).mean(1)


def grid(bounds: FloatArray, count: int, finest: float) -> tuple[FloatArray, float]:
    """About `count` points over a rectangle, one of them at its centre, and the step between them."""
    size = bounds[1] - bounds[0]
    step = max(float(np.sqrt(np.prod(size) / count)), float(size.max()) / count * 4, finest)
    lines = [np.arange(-(n := int(side / 2 / step)), n + 1) * step for side in size]
    return np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2) + bounds.mean(0), step
