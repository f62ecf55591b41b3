"""Many candidate poses at once, and the terms that score them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from stowly.core.arrays import FloatArray
from stowly.placing.outline import Side
from stowly.placing.scene.body import Body
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, heading, right_of
from stowly.scenes.surfaces import Surface


@dataclass(frozen=True, eq=False)
class Poses:
    """The body's origin (n, 3) and yaw (n,), all touching one surface."""

    body: Body
    surface: Surface
    position: FloatArray
    yaw: FloatArray

    def __len__(self) -> int:
        return len(self.yaw)

    def __getitem__(self, rows: np.ndarray | list[int]) -> "Poses":
        return Poses(self.body, self.surface, self.position[rows], self.yaw[rows])

    @cached_property
    def plan(self) -> FloatArray:
        return self.position[:, PLAN]

    @property
    def bottom(self) -> FloatArray:
        return self.position[:, 1]

    @property
    def middle(self) -> FloatArray:
        return self.bottom + self.body.height / 2

    @property
    def top(self) -> FloatArray:
        return self.bottom + self.body.height

    @cached_property
    def front(self) -> FloatArray:
        return heading(self.yaw)

    @cached_property
    def right(self) -> FloatArray:
        return right_of(self.front)

    def facing(self, face: Side | None) -> FloatArray:
        """Where one of the object's sides points; left and right are those of someone who looks at its front."""
        return {"back": -self.front, "left": -self.right, "right": self.right}.get(face or "front", self.front)

    def reach(self, direction: FloatArray) -> FloatArray:
        """How far the object extends from its centre along a plan direction, (2,) or (n, 2)."""
        width, _, depth = self.body.size / 2
        return width * abs(dot(self.right, direction)) + depth * abs(dot(self.front, direction))

    def in_plan(self, points: FloatArray) -> FloatArray:
        """(n, k, 2): where points (k, 2) of the body's own plan come to lie."""
        return self.plan[:, None] + points[:, :1] * self.right[:, None] + points[:, 1:] * self.front[:, None]

    def gap(self, thing: SceneObject) -> FloatArray:
        """In plan, from the object's rectangle to the thing's footprint; 0 where they overlap."""
        rim, plan = (thing.rim - thing.centre).astype("f4").T, self.plan - thing.centre
        squared = np.zeros((len(self), rim.shape[1]), "f4")
        for axis, half in ((self.right, self.body.size[0] / 2), (self.front, self.body.size[2] / 2)):
            offsets = axis.astype("f4") @ rim - dot(plan, axis).astype("f4")[:, None]
            squared += np.maximum(abs(offsets) - np.float32(half), 0) ** 2
        return np.where(self.over(thing), 0.0, np.sqrt(squared.min(1)))

    def height_gap(self, thing: SceneObject) -> FloatArray:
        return np.maximum(np.maximum(self.bottom - thing.top, thing.bottom - self.top), 0)

    def over(self, thing: SceneObject) -> np.ndarray:
        shapely.prepare(thing.footprint)
        return shapely.contains_xy(thing.footprint, *self.plan.T)

    def to_rim(self, thing: SceneObject) -> FloatArray:
        """(n, 2): from the centre to the nearest point of the footprint's edge."""
        rim, plan = thing.rim - thing.centre, self.plan - thing.centre
        return rim[(dot(rim, rim) - 2 * plan @ rim.T).argmin(1)] - plan


def dot(first: FloatArray, second: FloatArray) -> FloatArray:
    return first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]


def length(vectors: FloatArray) -> FloatArray:
    return np.sqrt(dot(vectors, vectors))


def excess(values: FloatArray) -> FloatArray:
    return np.maximum(values, 0)


Scores = tuple[FloatArray | float, FloatArray | float]
Measure = Callable[[Poses], Scores]


@dataclass(frozen=True)
class Term:
    """`measure` gives each pose a residual, 0 where the constraint holds, and a cost that ranks those where it does.

    Costs are on the scale of metres. A term with no `name` is a preference, and its residual is ignored.
    `yaws` proposes headings beyond the square ones, (n, k) for plan points (n, 2).
    """

    measure: Measure
    unit: str = "m"
    tolerance: float = 0.02
    yaws: Callable[[FloatArray], FloatArray] | None = None
    name: str = ""
    words: str = ""  # those of the sentence that asked for it


def everywhere(yaws: FloatArray) -> Callable[[FloatArray], FloatArray]:
    """For `Term.yaws`: the same headings at every point."""
    return lambda plan: np.tile(yaws, (len(plan), 1))
