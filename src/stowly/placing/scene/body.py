"""The object to be placed, in its own frame: metres, Y up, front along +Z, origin at the middle of its base."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.placing.outline import Posture
from stowly.placing.scene.plan_view import PLAN, hull_of, in_space, squarest_yaw
from stowly.scenes.scene import Scene, bounds_of
from stowly.scenes.surfaces import Faces
from stowly.scenes.transforms import UP, apply, scaling, translation, turn, unit

_BASE_POINTS = 10
_TOUCHING_METRES = 0.007
_MOST_ROCK = np.radians(4)
_X, _Z = np.eye(3)[[0, 2]]


@dataclass(frozen=True, eq=False)
class Body:
    """`to_body` starts from the view coordinates of `scene`, the object as it was read."""

    scene: Scene
    to_body: FloatArray
    front_is_given: bool = False

    @classmethod
    def of(cls, scene: Scene, front: FloatArray | None, up: FloatArray | None, scale: float) -> "Body":
        """`front` and `up` are unit vectors in view coordinates."""
        return cls(scene, scaling(scale) @ upright(up, front), front is not None)._centred()._squared()

    def _squared(self) -> "Body":
        """A boxy object that was saved askew has lost its front; its sides still say how to square it up."""
        hull = hull_of(self.faces.triangles.reshape(-1, 3)[:, PLAN])
        if self.front_is_given or not (yaw := squarest_yaw(hull)):
            return self
        squared = self.turned(turn(-yaw))
        if hull.area < 0.85 * np.prod(squared.size[PLAN]) or squared.size[PLAN].sum() > 0.99 * self.size[PLAN].sum():
            return self
        return squared.turned(turn(np.pi / 2)) if squared.size[2] > squared.size[0] else squared

    def balanced(self) -> "Body":
        """A cushion or a frame that was saved leaning on something is stood up, since that something is gone."""
        body = self
        for _ in range(4):
            lean = body.centre_of_mass - body._over_base
            if np.linalg.norm(lean) < 0.01 or np.linalg.norm(lean) > body.centre_of_mass[1]:
                break
            angle = np.arctan2(np.linalg.norm(lean), body.centre_of_mass[1])
            body = body.turned(turn(1.05 * angle, unit(np.cross(lean, UP))))
        if body is self:
            return self._on_its_feet()
        yaw = squarest_yaw(hull_of(body.faces.triangles.reshape(-1, 3)[:, PLAN]))
        body = body.turned(turn(-yaw))
        body = body.turned(turn(np.pi / 2)) if body.size[2] > 1.3 * body.size[0] else body
        return body._on_an_edge() if body.size[2] < 0.4 * body.size[:2].min() else body

    def _on_an_edge(self) -> "Body":
        """Standing a cushion up may have left it on one corner."""
        roll = squarest_yaw(hull_of(self.faces.triangles.reshape(-1, 3)[:, :2]))
        return min((self.turned(turn(sign * roll, _Z)) for sign in (0, 1, -1)), key=lambda body: np.prod(body.size))

    def _on_its_feet(self) -> "Body":
        """A chair whose back legs were modelled a little short rocks back onto them."""
        body = self
        for _ in range(2):
            points = body.faces.triangles.reshape(-1, 3)
            feet = hull_of(points[points[:, 1] < _TOUCHING_METRES][:, PLAN])
            pivot, centre = shapely.get_coordinates(
                shapely.shortest_line(feet, shapely.Point(body.centre_of_mass[PLAN]))
            )
            if np.linalg.norm(centre - pivot) < 0.03:
                break
            beyond = (points[:, PLAN] - pivot) @ (lean := unit(centre - pivot))
            angle = np.arctan2(points[:, 1], beyond)[beyond > np.linalg.norm(centre - pivot)].min(initial=np.inf)
            if angle > _MOST_ROCK:
                break
            body = body.turned(turn(angle, np.cross(UP, in_space(lean))))
        return body

    @cached_property
    def _over_base(self) -> FloatArray:
        """The point over its base that is nearest to its centroid."""
        line = shapely.shortest_line(hull_of(self.base), shapely.Point(self.faces.centroid[PLAN]))
        return np.insert(shapely.get_coordinates(line)[0], 1, self.faces.centroid[1])

    @cached_property
    def centre_of_mass(self) -> FloatArray:
        """That of its surface. But a thing with a flat foot, such as an arc lamp, is weighted so as to stand on it."""
        foot = (self.faces.centres[:, 1] < 0.002) & (abs(self.faces.normals[:, 1]) > 0.999)
        return (
            self._over_base if self.faces.areas[foot].sum() > 0.02 * np.prod(self.size[PLAN]) else self.faces.centroid
        )

    def _centred(self) -> "Body":
        low, high = bounds_of(self.faces.triangles)
        shift = translation((-(low[0] + high[0]) / 2, -low[1], -(low[2] + high[2]) / 2))
        return Body(self.scene, shift @ self.to_body, self.front_is_given)

    def turned(self, rotation: FloatArray) -> "Body":
        return Body(self.scene, rotation @ self.to_body, self.front_is_given)._centred()

    def in_posture(self, posture: Posture) -> "Body":
        thinnest = self.size.argmin()
        if posture == "upside_down":
            return self.turned(turn(np.pi, _Z))
        if posture == "on_side" or (posture == "flat" and thinnest == 0):
            return self.turned(turn(np.pi / 2, _Z))
        return self.turned(turn(-np.pi / 2, _X)) if posture == "flat" and thinnest == 2 else self

    def flat_to_wall(self) -> "Body":
        """A picture whose file has it edge-on still hangs by its back."""
        edge_on = self.size[0] < 0.3 * self.size[2] and not self.front_is_given
        return self.turned(turn(np.pi / 2)) if edge_on else self

    @cached_property
    def faces(self) -> Faces:
        return Faces(apply(self.to_body, self.scene.triangles()))

    @cached_property
    def size(self) -> FloatArray:
        return np.ptp(bounds_of(self.faces.triangles), axis=0)

    @property
    def height(self) -> float:
        return float(self.size[1])

    @property
    def length(self) -> float:
        return float(self.size[PLAN].max())

    @cached_property
    def base(self) -> FloatArray:
        """Plan points around the part that it stands on."""
        points = self.faces.triangles.reshape(-1, 3)
        hull = hull_of(points[points[:, 1] <= min(0.02, 0.1 * self.height) + 1e-9][:, PLAN])
        corners = shapely.get_coordinates(hull.simplify(0.004))[:-1]
        if len(corners) > _BASE_POINTS:
            return corners[np.linspace(0, len(corners), _BASE_POINTS, endpoint=False).astype(int)]
        return np.vstack([corners, (corners + np.roll(corners, 1, axis=0)) / 2])

    def pose(self, position: FloatArray, yaw: float) -> FloatArray:
        """The matrix that puts the object there, from view coordinates to view coordinates."""
        return translation(position) @ turn(yaw) @ self.to_body


def upright(up: FloatArray | None, front: FloatArray | None = None) -> FloatArray:
    """The rotation that takes `up` to +Y and `front` to +Z. By custom, a file with Z up has its front along -Y."""
    up = UP if up is None else up
    front = (-UP * np.sign(up[2]) if abs(up[2]) > 0.9 else _Z) if front is None else front
    if abs(up @ front) > 0.9:
        raise InputError("The object's front and up point along the same axis. Give --front and --up different axes.")
    front = unit(front - (front @ up) * up)
    matrix = np.eye(4)
    matrix[:3, :3] = np.cross(up, front), up, front
    return matrix
