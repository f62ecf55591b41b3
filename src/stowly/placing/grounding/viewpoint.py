"""Left, right, near and far: from where the speaker stands, or when facing a thing that has a front."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.placing.outline import Side
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, angle_between, right_of, snapped
from stowly.scenes.render import Camera
from stowly.scenes.transforms import unit

HALF_VIEW = np.radians(48)
UNSEEN = 0.6
_LEAST_LEAN = (0.2, 0.45)  # People call an end a side more readily than the other way round.


class Viewpoint:
    """Without a camera the speaker is nowhere in particular and looks along -Z, as a glTF viewer does.

    With `as_seen`, left and right are those of the camera's picture, whichever way the furniture faces.
    """

    def __init__(self, layout: Layout, camera: Camera | None, as_seen: bool = False) -> None:
        self.layout, self.camera, self.as_seen = layout, camera, as_seen
        self.eye = None if camera is None else camera.eye[PLAN]
        self.forward = np.array([0.0, -1.0]) if camera is None else right_of(camera.axes[0][PLAN])
        self._obscurity: dict[SceneObject, float] = {}

    @cached_property
    def room_yaw(self) -> float:
        return self.layout.walls.yaw(self.layout.scene.extent.mean(0)[PLAN] if self.eye is None else self.eye)

    @cached_property
    def _is_over_the_roof(self) -> bool:
        is_high = self.camera is not None and self.camera.eye[1] > self.layout.scene.extent[1, 1]
        return bool(is_high and self.layout.ceilings)

    def obscurity(self, thing: SceneObject) -> float:
        """How unlikely the speaker is to mean it: 0 when close and straight ahead, UNSEEN or more if hidden."""
        if self.camera is None:
            return 0.0
        if thing not in self._obscurity:
            away, off = self._bearing(thing)
            self._obscurity[thing] = 0.035 * min(away, 15) + 0.25 * min(off, 1.5) + UNSEEN * (not self.sees(thing))
        return self._obscurity[thing]

    def sees(self, thing: SceneObject) -> bool:
        """From over the roof everything counts as seen, since a viewer lifts the ceiling off."""
        if self.camera is None or self._is_over_the_roof:
            return True
        away, off = self._bearing(thing)
        return bool(off <= HALF_VIEW + np.arctan2(thing.length / 2, away)) and self._in_sight(thing, self.camera.eye)

    def _bearing(self, thing: SceneObject) -> tuple[float, float]:
        """How far away it is, and at what angle from straight ahead."""
        middle = thing.bounds.mean(0)[PLAN] - self.eye
        return float(np.linalg.norm(middle)), float(angle_between(middle, self.forward))

    def _in_sight(self, thing: SceneObject, eye: FloatArray) -> bool:
        """Furniture in the way does not hide a thing from someone in the same room; a wall does."""
        lines = thing.faces.centres[:: len(thing.faces.centres) // 24 + 1] - eye
        hits = self.layout.rays.cast(eye, unit(lines))
        blocked = hits.distance < np.linalg.norm(lines, axis=1) - 0.05
        owners = [self.layout.owners[node] for node in hits.node[blocked]]
        return sum(owner is not thing and owner in self.layout.architecture for owner in owners) < 0.8 * len(lines)

    def towards(self, point: FloatArray) -> FloatArray:
        """From a point back to the speaker, evened out by the way that they look."""
        return -self.forward if self.eye is None else unit(unit(self.eye - point) - self.forward * 1.01)

    def on_screen(self, thing: SceneObject, side: str) -> FloatArray:
        """The plan direction in which the thing would move to that side of the picture; zero if that does not count."""
        if not self.as_seen or self.camera is None or side not in ("left", "right"):
            return np.zeros(2)
        right, _, forward = self.camera.axes
        return unit((right - self.across_picture(thing) * forward)[PLAN]) * (1 if side == "right" else -1)

    def across_picture(self, thing: SceneObject) -> float:
        """How far right of the picture's middle it shows, as a slope."""
        assert self.camera is not None
        across, _, depth = self.camera.axes @ (thing.bounds.mean(0) - self.camera.eye)
        return float(across / depth) if depth > 0.1 else 0.0

    def frame_of(self, thing: SceneObject) -> SceneObject:
        """The thing whose axes count: something small shares those of the furniture that it stands on."""
        for _ in range(3):
            holder = self.layout.holder(thing)[1] if thing.length < 0.8 or thing.part else None
            if holder is None or holder in self.layout.architecture:
                break
            thing = holder
        return thing

    def front(self, thing: SceneObject) -> FloatArray:
        """Its own front if that is evident, else its side towards the speaker."""
        frame = self.frame_of(thing)
        front = self.layout.front(frame)
        return snapped(self.towards(thing.centre), frame.yaw) if front is None else front

    def direction(self, thing: SceneObject | None, side: Side, with_depth: bool = False) -> FloatArray:
        """In plan. `with_depth` says that "near" or "far" was also said, which makes left and right the speaker's."""
        if thing is None:
            front = snapped(-self.forward, self.room_yaw)
        elif (seen := self.on_screen(thing, side)).any():
            if self.layout.holder(thing)[0] == "wall":  # However slanted the view, the way is along the wall.
                return thing.axes[0] * np.sign(thing.axes[0] @ seen)
            return snapped(seen, self.frame_of(thing).yaw)
        else:
            frame, towards = self.frame_of(thing), self.towards(thing.centre)
            front, seen_from = self.front(thing), snapped(towards, frame.yaw)
            if side in ("left", "right") and self.eye is not None:
                # Nobody takes left and right from a chair that they see from the side or from behind.
                fixed = self.layout.backs_onto_wall(frame)
                front = front if front @ towards > (-0.3 if fixed else 0.35) else seen_from
            # Only some things have a front that everyone agrees on; behind any other is beyond it.
            faceless = not frame.is_in("fronted") and not self.layout.backs_onto_wall(frame)
            if self.eye is not None and (with_depth or faceless or side in ("near", "far")):
                shapeless = faceless and frame.reach(frame.axes[0]) < 1.25 * frame.reach(frame.axes[1])
                front = snapped(towards, self.room_yaw) if shapeless else seen_from
        ways = {"left": -right_of(front), "right": right_of(front), "front": front, "near": front}
        return ways.get(side, -front)

    def ways(self, thing: SceneObject, sides: Sequence[Side], axis: int | None = None) -> list[FloatArray]:
        """The `direction` of each side. Seen at a slant, the ends of a long thing still lie along its `axis` 0, and
        its long sides along 1."""
        with_depth = bool({"near", "far"} & set(sides))
        ways = [self.direction(thing, side, with_depth) for side in sides]
        if axis is None or thing.reach(thing.axes[0]) < 1.5 * thing.reach(thing.axes[1]):
            return ways
        line, right, near = thing.axes[axis], right_of(-self.forward), self.towards(thing.centre)
        plain = {"left": -right, "right": right, "near": near, "far": -near}
        for index, side in enumerate(sides):
            if side in plain and abs(ways[index] @ line) <= 0.7:
                seen = self.on_screen(thing, side)
                if abs(lean := (seen if seen.any() else plain[side]) @ line) > _LEAST_LEAN[axis]:
                    ways[index] = line * np.sign(lean)
        return ways
