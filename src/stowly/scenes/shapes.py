"""Simple closed meshes, wound outwards."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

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
