"""Triangles from simple solids, wound outwards, and from polygons."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike

from stowly.core.arrays import FloatArray, IntArray
from stowly.scenes.scene import Mesh, Paint

BOX_CORNERS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)])
_BOX_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_SEGMENTS = 32


def box(low: ArrayLike, high: ArrayLike, paint: Paint | None = None) -> Mesh:
    vertices = np.where(BOX_CORNERS, high, low).astype(float)
    return Mesh(vertices, _BOX_QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), paint or Paint())


def lathe(profile: Sequence[tuple[float, float]], paint: Paint | None = None) -> Mesh:
    """The solid that (radius, height) points, from the bottom up, sweep about the Y axis."""
    angles = np.linspace(0, 2 * np.pi, _SEGMENTS, endpoint=False)
    vertices = np.array([(r * np.sin(angle), y, r * np.cos(angle)) for r, y in profile for angle in angles])
    here = np.arange((len(profile) - 1) * _SEGMENTS)
    beside = here - here % _SEGMENTS + (here + 1) % _SEGMENTS
    quads = np.column_stack([here, beside, beside + _SEGMENTS, here + _SEGMENTS])
    return Mesh(vertices, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), paint or Paint())


def triangulated(corners: FloatArray, counts: IntArray) -> tuple[IntArray, IntArray]:
    """Triangles as indices into `corners`, and the polygon of each. Fans, unless a fan would overfill."""
    starts, fans = np.cumsum(counts) - counts, np.maximum(counts - 2, 0)
    polygon = np.repeat(np.arange(len(counts)), fans)
    step = np.arange(len(polygon)) - np.repeat(np.cumsum(fans) - fans, fans)
    triangles = starts[polygon, None] + np.column_stack([step * 0, step + 1, step + 2])
    crosses = np.cross(*(corners[triangles[:, 1:]] - corners[triangles[:, :1]]).transpose(1, 0, 2))
    normals = np.column_stack([np.bincount(polygon, column, len(counts)) for column in crosses.T])
    for concave in np.unique(polygon[(crosses * normals[polygon]).sum(1) < -1e-12]):
        axis = abs(normals[concave]).argmax()
        flat = corners[starts[concave] : starts[concave] + counts[concave]][:, [(axis + 1) % 3, (axis + 2) % 3]]
        if (outline := shapely.Polygon(flat)).is_valid:
            pieces = shapely.orient_polygons(
                shapely.constrained_delaunay_triangles(outline), exterior_cw=normals[concave, axis] < 0
            )
            points = shapely.get_coordinates(pieces).reshape(-1, 4, 1, 2)[:, :3]
            rows = np.flatnonzero(polygon == concave)
            triangles[rows] = np.resize(starts[concave] + abs(points - flat).sum(3).argmin(2), (len(rows), 3))
    return triangles, polygon
