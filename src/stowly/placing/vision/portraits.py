"""Pictures of one object for a vision model: on its own, and where it stands."""

from functools import cached_property

import numpy as np
from PIL import Image

from stowly.core.arrays import FloatArray
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import heading, in_space, quarter_turns
from stowly.scenes.rays import Rays
from stowly.scenes.render import Camera, render
from stowly.scenes.transforms import UP, unit

_SIZE = (320, 320)
_BACKDROP = (158, 173, 189)  # White furniture and black both stand out from it.
_ASIDE, _RISE = np.radians(25), 0.4
_RADII_AWAY = 4.0
_FREE_METRES = 0.8


class Portraits:
    def __init__(self, layout: Layout, thing: SceneObject) -> None:
        self.layout, self.thing = layout, thing
        self._centre, self._radius = thing.bounds.mean(0), float(np.linalg.norm(thing.size)) / 2 + 1e-6

    def image(self, view: str) -> Image.Image:
        """From the view "alone", "in place" or "from another side".

        All else is faded, so that a question about "this" is not answered for a neighbour.
        """
        way = self._ways[int(view == "from another side")]
        if view == "alone":
            return self._photograph(self.thing.rays, self._centre + way * _RADII_AWAY * self._radius, 1.1, 1.0)
        start = self._centre + way * ((self.thing.samples - self._centre) @ way).max()
        free = 0.9 * self.layout.rays.cast(start + 0.01 * way, way).distance[0]
        return self._photograph(self.layout.rays, start + way * np.clip(free, 0.3, 3 * self._radius + 0.3), 1.3, 0.7)

    def _photograph(self, rays: Rays, eye: FloatArray, margin: float, fade: float) -> Image.Image:
        local = (self.thing.samples - eye) @ Camera(eye, self._centre).axes.T
        slope = margin * (abs(local[:, :2]).max(1) / np.maximum(local[:, 2], 1e-3)).max()
        camera = Camera(eye, self._centre, min(float(np.degrees(2 * np.arctan(slope))), 100))
        picture = render(self.layout.scene, [rays], camera, _SIZE, shadow_rays=2)
        return picture.image([(~picture.mask(self.thing.nodes), _BACKDROP)], fade)

    @cached_property
    def _ways(self) -> FloatArray:
        """Directions to the camera, best first: those from which someone in the room sees most of its front."""
        yaws = (quarter_turns(self.thing.yaw)[:, None] + (_ASIDE, -_ASIDE)).ravel()
        rise = 2.5 * _RISE if self.thing.size[1] < 0.15 * self.thing.length else _RISE
        ways = unit(in_space(heading(yaws), rise))
        fronts = np.repeat(self.layout.front_scores(self.thing).clip(-1, 1), 2)
        scores = np.array([self._share_seen(way) for way in ways]) * (1 + 0.3 * fronts)
        return ways[np.argsort(-scores.round(1), kind="stable")]

    def _share_seen(self, way: FloatArray) -> float:
        """Of what shows from that side when it is alone, how much shows in the scene; 0 from outdoors."""
        starts = self.thing.samples + 0.002 * way
        outer = np.isinf(self.thing.rays.cast(starts, way).distance)
        standing = self._centre + way * (self.thing.reach(unit(way[[0, 2]])) + _FREE_METRES)
        if not outer.any() or (self.layout.floors and np.isinf(self.layout.rays.cast(standing, -UP).distance[0])):
            return 0.0
        clear = self.layout.rays.cast(starts[outer], way).distance > _FREE_METRES
        return float(clear.mean() * np.sqrt(self.thing.reach(unit(way[[2, 0]] * (1, -1))) / self._radius))
