"""Bringing a pose into contact, and proving it free of collision and stable."""

from weakref import WeakKeyDictionary

import fcl
import numpy as np
import shapely

from stowly.core.arrays import FloatArray
from stowly.placing.scene.body import Body
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, hull_of, in_space
from stowly.scenes.scene import Node
from stowly.scenes.shapes import box
from stowly.scenes.surfaces import Faces
from stowly.scenes.transforms import UP, unit

CLEARANCE = 0.0004  # The most air that is left between the object and its support.
_PRESSES = (0.002, 0.005, 0.008)  # How far the object is pushed in to find where it touches.
_LIFTS = (0.006, 0.015, 0.03, 0.06)
_RUG_METRES, _PILE = 0.02, 0.3  # Feet sink into a rug by up to this share of its thickness.
_MOST_DROP = 0.08
_SMALLEST_ROOM, _THICKEST_WALL = 2.0, 0.6
_MOST_CONTACTS = 20_000
# How far outside its points of contact the centre may lie: upholstery gives, and cradles what is put on it.
_BALANCE_METRES, _SOFT_BALANCE_METRES = 0.006, 0.027
_SOLIDS: WeakKeyDictionary[Node, fcl.CollisionObject] = WeakKeyDictionary()


def _solid(triangles: FloatArray) -> fcl.CollisionObject:
    model = fcl.BVHModel()
    model.beginModel(3 * len(triangles), len(triangles))
    model.addSubModel(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3))
    model.endModel()
    return fcl.CollisionObject(model)


class Physics:
    def __init__(self, layout: Layout, body: Body) -> None:
        self.layout, self.body = layout, body
        triangles = body.faces.triangles
        if body.size.min() < 2 * _PRESSES[0]:  # A sheet with no thickness would slip through between two tests.
            low = body.size * (-0.5, 0, -0.5)
            slab = box(low, low + np.maximum(body.size, 2 * _PRESSES[0]))
            triangles = slab.vertices[slab.faces]
        elif body.height < _RUG_METRES and body.size[PLAN].min() > 0.5:
            triangles = triangles * (1, 1 - _PILE, 1)
        self._triangles, self._object = triangles, _solid(triangles)
        self._low, self._high = layout.scene.bounds.transpose(1, 2, 0).copy()
        self._first = fcl.CollisionRequest()
        self.obstacle = -1  # The node that was in the way last, and likely will be next.

    def settle(self, position: FloatArray, yaw: float, towards: FloatArray, uneven: bool) -> FloatArray | None:
        """The position at which the object, moved along `towards`, first touches; None if that is no valid pose."""
        sine, cosine = np.sin(yaw), np.cos(yaw)
        rotation = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])
        half = abs(rotation) @ self.body.size / 2 + 0.01 + _MOST_DROP * abs(towards)
        centre = position + UP * self.body.height / 2
        overlap = (self._low <= (centre + half)[:, None]) & (self._high >= (centre - half)[:, None])
        near = sorted(np.flatnonzero(overlap.all(0)).tolist(), key=lambda node: node != self.obstacle)

        def collides(travel: float) -> bool:
            self._object.setTransform(fcl.Transform(rotation, position + travel * towards))
            for node in near:
                if fcl.collide(self._object, self._node(node), self._first, fcl.CollisionResult()):
                    self.obstacle = node
                    return True
            return False

        free = next((-lift for lift in (CLEARANCE, *_LIFTS[: 4 if uneven else 0]) if not collides(-lift)), None)
        if free is None:
            return None
        # Steps stay below the object's thickness, so that it cannot pass through a shelf.
        step = float(np.clip(self.body.size.min() / 2, _PRESSES[0], 0.01))
        steps = np.append(free + 2 * CLEARANCE, np.arange(free + step, _MOST_DROP if uneven else 0.02, step))
        for blocked in steps:
            if collides(blocked):
                break
            free = blocked
        else:
            return None
        while blocked - free > CLEARANCE:
            middle = (free + blocked) / 2
            free, blocked = (free, middle) if collides(middle) else (middle, blocked)
        rest = position + free * towards
        return rest if self._held(rest, rotation, towards, near) and not self._buried(rest, rotation, near) else None

    def _node(self, index: int) -> fcl.CollisionObject:
        node = self.layout.scene.nodes[index]
        if node not in _SOLIDS:
            _SOLIDS[node] = _solid(node.triangles)
        return _SOLIDS[node]

    def _held(self, position: FloatArray, rotation: FloatArray, towards: FloatArray, near: list[int]) -> bool:
        """Whether its leading third presses on faces that are square to it, and, if it stands, around its centre."""
        depth = float(abs(towards @ rotation) @ self.body.size)
        leading = (position + UP * self.body.height / 2) @ towards + depth / 6 - 0.003
        centre = shapely.Point((position + rotation @ self.body.centre_of_mass)[PLAN])
        request, feet = fcl.CollisionRequest(_MOST_CONTACTS, enable_contact=True), []
        balance = min(_BALANCE_METRES, 0.1 * self.body.length)
        for press in _PRESSES:
            self._object.setTransform(fcl.Transform(rotation, position + press * towards))
            for node in near:
                if fcl.collide(self._object, self._node(node), request, result := fcl.CollisionResult()):
                    if self.layout.owners[node].is_in("upholstered") and self.body.height < 0.7:
                        balance = min(_SOFT_BALANCE_METRES, 0.1 * self.body.length)
                    points = self._touching(result.contacts, node, rotation, position + press * towards, towards)
                    feet.extend(points[points @ towards - press >= leading])
            if feet and (towards[1] > -0.5 or hull_of(np.array(feet)[:, PLAN]).distance(centre) < balance):
                return True
        return False

    def _touching(
        self, contacts: list[fcl.Contact], node: int, rotation: FloatArray, position: FloatArray, towards: FloatArray
    ) -> FloatArray:
        """Where the object crosses faces that are square to `towards`. FCL gives only some of those points."""
        touched = Faces(self.layout.scene.nodes[node].triangles[[contact.b2 for contact in contacts]])
        square = abs(touched.normals @ towards) > 0.55
        theirs, normals = touched.triangles[square], touched.normals[square, None]
        ours = self._triangles[[contact.b1 for contact in contacts]][square] @ rotation.T + position
        heights = ((ours - theirs[:, :1]) * normals).sum(2)
        ends, end_heights = np.roll(ours, 1, axis=1), np.roll(heights, 1, axis=1)
        crosses = heights * end_heights < 0
        points = ours + (ends - ours) * (heights / np.where(crosses, heights - end_heights, 1))[..., None]
        for corner, following in zip(theirs.swapaxes(0, 1), np.roll(theirs, -1, axis=1).swapaxes(0, 1), strict=True):
            crosses &= (np.cross((following - corner)[:, None], points - corner[:, None]) * normals).sum(2) >= -1e-9
        return np.vstack([points[crosses], np.array([contact.pos for contact in contacts])[square]])

    def _buried(self, position: FloatArray, rotation: FloatArray, near: list[int]) -> bool:
        """Surfaces that do not cross can still be one inside the other, either way round."""
        corners = self.body.faces.centres[:: len(self.body.faces.centres) // 3 + 1] @ rotation.T + position
        for index in near:
            triangles, (low, high) = self.layout.scene.nodes[index].triangles, self.layout.scene.bounds[index]
            if ((corners >= low) & (corners <= high)).all():
                is_room = self._is_room_around(self.layout.owners[index], corners[0])
                if not is_room and all(abs(_winding(triangles, corner)) > 0.7 for corner in corners):
                    return True
            elif self._encloses(triangles[0].mean(0), position, rotation):
                return True
        return False

    def _is_room_around(self, thing: SceneObject, point: FloatArray) -> bool:
        """A room that is one closed skin wraps a point just as a solid wall does, but leaves more space about it."""
        if thing not in self.layout.shells or thing.size[PLAN].min() <= _SMALLEST_ROOM:
            return False
        ahead, behind = (thing.rays.cast(point, sign * in_space(thing.axes)).distance for sign in (1, -1))
        return bool((ahead + behind).min() > _THICKEST_WALL)

    def _encloses(self, point: FloatArray, position: FloatArray, rotation: FloatArray) -> bool:
        own = (point - position) @ rotation
        within = (abs(own - UP * self.body.height / 2) < self.body.size / 2).all()
        return bool(within) and abs(_winding(self.body.faces.triangles, own)) > 0.7


def _winding(triangles: FloatArray, point: FloatArray) -> float:
    """How many times the surface wraps the point, from solid angles (Van Oosterom and Strackee)."""
    a, b, c = unit(triangles - point).transpose(1, 0, 2)
    return float(np.arctan2((a * np.cross(b, c)).sum(1), 1 + (a * b + b * c + c * a).sum(1)).sum() / (2 * np.pi))
