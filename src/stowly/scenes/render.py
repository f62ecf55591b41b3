"""Pictures of a scene by ray casting, with no display or GL."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.scenes.rays import Hits, Rays
from stowly.scenes.scene import Node, Scene
from stowly.scenes.transforms import UP, unit

Colour = tuple[int, int, int]
_BACKGROUND = 0.85
_LIGHT = unit([0.35, 0.85, 0.4])
_SHADOW_METRES = 0.6


@dataclass(frozen=True, eq=False)
class Camera:
    eye: FloatArray
    look_at: FloatArray
    degrees: float = 70.0  # across the picture

    @cached_property
    def axes(self) -> FloatArray:
        """Rows: right, up and forward."""
        forward = unit(self.look_at - self.eye)
        right = unit(np.cross(forward, UP if abs(forward[1]) < 0.9999 else (0, 0, -1)))
        return np.array([right, np.cross(right, forward), forward])

    def directions(self, size: tuple[int, int]) -> FloatArray:
        """One unit ray a pixel, row by row."""
        column, row = np.meshgrid(np.arange(size[0]) + 0.5, np.arange(size[1]) + 0.5)
        across, up = (column - size[0] / 2).ravel(), (size[1] / 2 - row).ravel()
        return unit(np.column_stack([across, up, np.full(len(up), self._focal(size))]) @ self.axes)

    def pixels(self, points: FloatArray, size: tuple[int, int]) -> FloatArray:
        """(n, 2) picture coordinates; NaN for a point behind the camera."""
        local = (points - self.eye) @ self.axes.T
        depth = np.where(local[:, 2:] > 1e-3, local[:, 2:], np.nan)
        return local[:, :2] * (1, -1) * self._focal(size) / depth + np.array(size) / 2

    def _focal(self, size: tuple[int, int]) -> float:
        return size[0] / 2 / np.tan(np.radians(self.degrees) / 2)


@dataclass(frozen=True, eq=False)
class Picture:
    """Each pixel's colour (height, width, 3), node (-1 for none) and the point and normal that it shows."""

    colours: FloatArray
    nodes: IntArray
    points: FloatArray
    normals: FloatArray

    def mask(self, nodes: Collection[int]) -> BoolArray:
        return np.isin(self.nodes, list(nodes))

    def image(self, masks: Sequence[tuple[BoolArray, Colour]] = (), strength: float = 0.55) -> Image.Image:
        colours = self.colours.copy()
        for mask, colour in masks:
            colours[mask] = (1 - strength) * colours[mask] + strength * np.array(colour) / 255
        return Image.fromarray((colours.clip(0, 1) * 255).astype(np.uint8))


def render(
    scene: Scene, rays: Sequence[Rays], camera: Camera, size: tuple[int, int] = (512, 384), shadow_rays: int = 0
) -> Picture:
    """What `rays` reach of the scene. Several sets let a placed object join a room that is indexed already."""
    directions = camera.directions(size)
    hits = _nearest(rays, camera.eye, directions)
    seen = np.flatnonzero(hits.node >= 0)
    points = camera.eye + directions * np.where(hits.node >= 0, hits.distance, np.nan)[:, None]
    albedo = np.zeros((len(directions), 3))
    by_node = seen[np.argsort(hits.node[seen], kind="stable")]
    for pixels in np.split(by_node, np.flatnonzero(np.diff(hits.node[by_node])) + 1) if len(seen) else []:
        albedo[pixels] = _albedo(scene.nodes[hits.node[pixels[0]]], hits.face[pixels], hits.weights[pixels])
    towards = -(hits.normal[seen] * directions[seen]).sum(1)
    normals = hits.normal[seen] * np.sign(towards)[:, None]
    light = 0.42 + 0.3 * abs(towards) + 0.36 * np.maximum(normals @ _LIGHT, 0)
    random = np.random.default_rng(0)
    shade = np.zeros(len(seen))
    for _ in range(shadow_rays):
        ways = unit(normals * 1.001 + unit(random.normal(size=normals.shape)))
        reach = _nearest(rays, points[seen] + 1e-3 * normals, ways).distance
        shade += 0.85 * (1 - np.minimum(reach / _SHADOW_METRES, 1)) / shadow_rays
    facing = np.zeros((len(directions), 3))
    facing[seen] = normals
    if shadow_rays:
        shade = _smoothed(shade, seen, facing, size)
    colours = np.full((len(directions), 3), _BACKGROUND)
    colours[seen] = (0.015 + albedo[seen].clip(0, 1)) * (light * (1 - shade))[:, None]
    shape = size[::-1]
    shown, at, towards_eye = (values.reshape(*shape, 3) for values in (colours ** (1 / 2.2), points, facing))
    return Picture(shown, hits.node.reshape(shape), at, towards_eye)


def _smoothed(shade: FloatArray, seen: IntArray, normals: FloatArray, size: tuple[int, int]) -> FloatArray:
    """Average each pixel's few shadow rays with those of neighbours that face the same way."""
    image = np.zeros(size[::-1], "f4")
    image.flat[seen] = shade
    facing = normals.astype("f4").reshape(*image.shape, 3)
    for step in (1, 2, 3, 5):
        for axis in (0, 1):
            alike = np.einsum("ijk,ijk->ij", facing, np.roll(facing, step, axis)) > 0.95
            flow = alike * (np.roll(image, step, axis) - image) / 3
            image += flow - np.roll(flow, -step, axis)
    return image.ravel()[seen].astype(float)


def _nearest(rays: Sequence[Rays], origins: FloatArray, directions: FloatArray) -> Hits:
    best = rays[0].cast(origins, directions)
    for other in rays[1:]:
        hits = other.cast(origins, directions)
        nearer = hits.distance < best.distance
        fields: Mapping[str, np.ndarray] = vars(hits)
        for name, values in fields.items():
            getattr(best, name)[nearer] = values[nearer]
    return best


def _albedo(node: Node, faces: IntArray, weights: FloatArray) -> FloatArray:
    albedo, start = np.zeros((len(faces), 3)), 0
    if np.linalg.det(node.matrix) < 0:
        weights = weights[:, ::-1]
    for mesh in node.meshes:
        own = (faces >= start) & (faces < start + len(mesh.faces))
        uv = None if mesh.uv is None else (mesh.uv[mesh.faces[faces[own] - start]] * weights[own, :, None]).sum(1)
        albedo[own] = mesh.paint.colours(uv)
        start += len(mesh.faces)
    return albedo


def clear_view(rays: Rays, points: FloatArray, hint: FloatArray | None = None, margin: float = 0.5) -> Camera:
    """A camera with a clear view of `points` and `margin` metres around them, from the side of `hint` if it can."""
    centre = (points.min(0) + points.max(0)) / 2
    radius = float(np.linalg.norm(points - centre, axis=1).max()) + margin
    azimuth, elevation = (
        grid.ravel() for grid in np.meshgrid(np.radians(np.arange(0, 360, 20)), [0.4, 0.1, 0.8, -0.3])
    )
    ways = np.column_stack(
        [np.sin(azimuth) * np.cos(elevation), np.sin(elevation), np.cos(azimuth) * np.cos(elevation)]
    )
    wanted = 2.4 * radius
    # Step back no farther than the room allows, and widen the lens instead.
    start = min(radius - margin, wanted / 2) * 0.6
    distance = np.minimum(start + 0.9 * rays.cast(centre + start * ways, ways).distance, wanted)
    eyes = centre + distance[:, None] * ways
    lines = (points[None] - eyes[:, None]).reshape(-1, 3)
    reach = rays.cast(np.repeat(eyes, len(points), 0), unit(lines)).distance
    clear = (reach > np.linalg.norm(lines, axis=1) - 0.02).reshape(len(eyes), -1).mean(1)
    score = 2 * clear + distance / wanted - 0.4 * abs(elevation - 0.4)
    if hint is not None:
        score += 0.4 * ways @ unit(hint - centre)
    best = score.argmax()
    return Camera(eyes[best], centre, min(float(np.degrees(2 * np.arctan(1.25 * radius / distance[best]))), 95))
