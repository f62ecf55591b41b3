"""The geometry of cylinders, on arrays of bounding boxes. An axis is 0, 1 or 2, and -1 for a box."""

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray, IntArray

TOUCH = 1e-3
"""Of a diameter. Round faces that are no further apart than this touch."""


def _quarter(x: FloatArray, y: FloatArray) -> FloatArray:
    """The signed area of the unit disc between its centre and the corner (x, y)."""
    sign, x, y = np.sign(x * y), np.minimum(np.abs(x), 1), np.minimum(np.abs(y), 1)
    bend = np.minimum(x, np.sqrt(1 - y**2))
    return sign * (bend * y + np.diff([(np.arcsin(t) + t * np.sqrt(1 - t**2)) / 2 for t in (bend, x)], axis=0)[0])


def disc_on_rectangle(centre: FloatArray, radius: FloatArray, low: FloatArray, high: FloatArray) -> FloatArray:
    """The area that each pair shares. Points are (pairs, 2)."""
    (x0, y0), (x1, y1) = (((corner - centre) / radius[:, None]).T for corner in (low, high))
    area = _quarter(x1, y1) - _quarter(x0, y1) - _quarter(x1, y0) + _quarter(x0, y0)
    return np.where(area > 1e-12, area * radius**2, 0.0)


def disc_on_disc(first: FloatArray, second: FloatArray, apart: FloatArray) -> FloatArray:
    """The area shared by discs of these radii, whose centres are so far apart."""
    radii = np.array([first, second])
    cosines = (apart**2 + radii**2 - radii[::-1] ** 2) / np.maximum(2 * apart * radii, 1e-300)
    angles = np.arccos(np.clip(cosines, -1, 1))
    lens = (radii**2 * (angles - np.sin(2 * angles) / 2)).sum(0)
    return np.where(apart <= np.abs(first - second) + 1e-12 * first, np.pi * radii.min(0) ** 2, lens)


def clearance(centre: FloatArray, size: FloatArray, axes: IntArray, first: IntArray, second: IntArray) -> FloatArray:
    """For pairs whose bounds overlap, the gap between the bodies in their cross-section; negative if they overlap too.

    Of two cylinders that cross, the second counts as its bounding box.
    """
    first, second = np.where(axes[first] >= 0, first, second), np.where(axes[first] >= 0, second, first)
    across = np.arange(3) != axes[first, None]
    offset, radius = (
        np.abs(centre[first] - centre[second]) * across,
        (size * (np.arange(3) != axes[:, None])).max(1) / 2,
    )
    to_disc = np.linalg.norm(offset, axis=1) - radius[second]
    to_box = np.linalg.norm(np.maximum(offset - size[second] / 2, 0), axis=1)
    return np.where(axes[first] < 0, -np.inf, np.where(axes[first] == axes[second], to_disc, to_box) - radius[first])


def is_lying(axes: IntArray) -> BoolArray:
    return (axes == 0) | (axes == 1)
