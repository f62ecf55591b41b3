"""Interaction surfaces: the faces that point one way, clustered into levels, as true polygons in view coordinates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from stowly.core.arrays import FloatArray, IntArray
from stowly.scenes.scene import bounds_of
from stowly.scenes.transforms import UP, unit

_ALIGNED = np.cos(np.radians(25))
_LEVEL_METRES = 0.035  # Faces this near a larger level merge into it.
_GAP_METRES = 0.015  # Half the widest gap between slats that still counts as surface.
_MOST_LEVELS = 60
_DETAILED_FACES = 500


@dataclass(frozen=True, eq=False)
class Faces:
    triangles: FloatArray

    @cached_property
    def _crosses(self) -> FloatArray:
        return np.cross(self.triangles[:, 1] - self.triangles[:, 0], self.triangles[:, 2] - self.triangles[:, 0])

    @cached_property
    def areas(self) -> FloatArray:
        return np.sqrt(np.einsum("ij,ij->i", self._crosses, self._crosses)) / 2

    @cached_property
    def normals(self) -> FloatArray:
        return self._crosses / np.maximum(2 * self.areas, 1e-18)[:, None]

    @cached_property
    def centres(self) -> FloatArray:
        return (self.triangles[:, 0] + self.triangles[:, 1] + self.triangles[:, 2]) / 3

    @cached_property
    def centroid(self) -> FloatArray:
        return np.average(self.centres, 0, self.areas + 1e-18)

    def spread(self, count: int) -> IntArray:
        """Indices of faces, each as often as its share of the area."""
        faces = np.searchsorted(np.cumsum(self.areas), (np.arange(count) + 0.5) / count * self.areas.sum())
        return faces.clip(0, len(self.areas) - 1)

    def sample(self, count: int) -> FloatArray:
        """A point on each face of `spread`, the same on every call."""
        weights = np.random.default_rng(0).dirichlet((1, 1, 1), count)
        return (self.triangles[self.spread(count)] * weights[:, :, None]).sum(1)


@dataclass(frozen=True, eq=False)
class Surface:
    """A flat region at `offset` along `normal`. Its polygon is in (x, z) if it is level, else in (along, y)."""

    normal: FloatArray
    offset: float
    faces: Faces

    @cached_property
    def axes(self) -> FloatArray:
        """(2, 3): the directions of the polygon's two coordinates."""
        if abs(self.normal[1]) > 0.99:
            return np.array([[1.0, 0, 0], [0, 0, 1.0]])
        return np.array([along := unit(np.cross(UP, self.normal)), np.cross(self.normal, along)])

    @cached_property
    def flat_triangles(self) -> FloatArray:
        return (self.faces.triangles.reshape(-1, 3) @ self.axes.T).reshape(-1, 3, 2)

    @cached_property
    def flat_bounds(self) -> FloatArray:
        return bounds_of(self.flat_triangles)

    @cached_property
    def polygon(self) -> shapely.Geometry:
        return covered_region(self.flat_triangles)

    def lift(self, flat: FloatArray) -> FloatArray:
        return flat @ self.axes + self.offset * self.normal

    def rings(self) -> list[FloatArray]:
        rings = shapely.get_rings(shapely.get_parts(self.polygon))
        return [self.lift(shapely.get_coordinates(ring)) for ring in rings]

    def coincides(self, other: "Surface") -> bool:
        return bool(self.normal @ other.normal > 0.999 and abs(self.offset - other.offset) < 0.001)

    def flipped(self) -> "Surface":
        return Surface(-self.normal, -self.offset, self.faces)


def covered_region(triangles: FloatArray) -> shapely.Geometry:
    """The union of flat triangles (n, 3, 2), with slits closed. Dense meshes are first snapped to a coarse grid."""
    if len(triangles) > _DETAILED_FACES:
        step = max(float(np.ptp(bounds_of(triangles), axis=0).max()) / 60, 1e-4)
        step = min(step, 0.02 if len(triangles) < 10 * _DETAILED_FACES else 0.1)
        cells = np.round(triangles / step)
        triangles = np.unique(cells[_doubled_areas(cells) > 0].reshape(-1, 6), axis=0).reshape(-1, 3, 2) * step
    region = shapely.union_all(shapely.polygons(triangles[_doubled_areas(triangles) > 1e-10]), grid_size=1e-5)
    closed = region.buffer(_GAP_METRES, join_style="mitre").buffer(-_GAP_METRES, join_style="mitre").simplify(0.001)
    shapely.prepare(closed)
    return closed


def _doubled_areas(triangles: FloatArray) -> FloatArray:
    first, second = (triangles[:, 1] - triangles[:, 0]).T, (triangles[:, 2] - triangles[:, 0]).T
    return abs(first[0] * second[1] - first[1] * second[0])


def levels(faces: Faces, direction: FloatArray, either_winding: bool = False, least_area: float = 0) -> list[Surface]:
    """The surfaces that point along `direction`, largest first. Some meshes are wound inside out, hence the option."""
    alignment = faces.normals @ direction
    left = np.flatnonzero((abs(alignment) if either_winding else alignment) > _ALIGNED)
    found = list[Surface]()
    while len(left) and len(found) < _MOST_LEVELS:
        offsets = faces.centres[left] @ direction
        # Of a slab's two skins, the one that is wound the right way names the level.
        weights = faces.areas[left] * np.where(alignment[left] > 0, 1, 0.5)
        _, bins = np.unique(np.round(offsets / 0.004), return_inverse=True)
        peak = bins == np.bincount(bins, weights).argmax()
        offset = float(np.average(offsets[peak], weights=weights[peak] + 1e-18))
        near = abs(offsets - offset) <= _LEVEL_METRES
        if faces.areas[left[near]].sum() > least_area:
            found.append(Surface(direction, offset, Faces(faces.triangles[left[near]])))
        left = left[~near]
    return sorted(found, key=lambda surface: -surface.faces.areas.sum())


def upright_planes(faces: Faces, least_area: float) -> list[Surface]:
    """The large vertical planes at any heading, each once: which side is open is for the caller to find."""
    left = np.flatnonzero((abs(faces.normals[:, 1]) < 0.1) & (faces.areas > 1e-6))
    found = []
    for _ in range(8 * _MOST_LEVELS):
        if faces.areas[left].sum() <= least_area:
            break
        seed = left[faces.areas[left].argmax()]
        normal = unit(faces.normals[seed] * (1, 0, 1))
        offset = float(faces.centres[seed] @ normal)
        near = (abs(faces.normals[left] @ normal) > 0.995) & (abs(faces.centres[left] @ normal - offset) < 0.015)
        if faces.areas[left[near]].sum() > least_area:
            found.append(Surface(normal, offset, Faces(faces.triangles[left[near]])))
        left = left[~near & (left != seed)]
    return found


def box_face(points: FloatArray, direction: FloatArray, across: FloatArray) -> Surface:
    """The face along `direction` of the points' bounding box, which is square to `direction` and `across`."""
    frame = np.array([across, np.cross(direction, across), direction])
    (u0, v0, _), (u1, v1, offset) = bounds_of(points.reshape(-1, 3) @ frame.T)
    corners = np.array([[u0, v0, offset], [u1, v0, offset], [u1, v1, offset], [u0, v1, offset]]) @ frame
    return Surface(direction, float(offset), Faces(corners[[[0, 1, 2], [0, 2, 3]]]))
