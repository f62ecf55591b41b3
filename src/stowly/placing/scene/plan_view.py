"""Geometry seen from above. Points and directions are (x, z); a yaw of 0 looks along +Z."""

import numpy as np
import shapely

from stowly.core.arrays import FloatArray

PLAN = [0, 2]


def heading(yaw: FloatArray | float) -> FloatArray:
    return np.stack([np.sin(yaw), np.cos(yaw)], axis=-1)


def yaw_of(direction: FloatArray) -> FloatArray:
    return np.arctan2(direction[..., 0], direction[..., 1])


def right_of(front: FloatArray) -> FloatArray:
    """The right hand of someone who looks at a thing whose front points along `front`."""
    return np.stack([front[..., 1], -front[..., 0]], axis=-1)


def quarter_turns(yaw: float) -> FloatArray:
    return yaw + np.arange(4) * np.pi / 2


def snapped(direction: FloatArray, yaw: float) -> FloatArray:
    """Whichever of the four directions square to `yaw` is nearest to `direction`."""
    axes = heading(quarter_turns(yaw))
    return axes[(axes @ direction).argmax()]


def angle_between(first: FloatArray, second: FloatArray) -> FloatArray:
    return abs((yaw_of(first) - yaw_of(second) + np.pi) % (2 * np.pi) - np.pi)


def in_space(direction: FloatArray, height: FloatArray | float = 0.0) -> FloatArray:
    return np.insert(direction, 1, height, axis=-1)


def hull_of(points: FloatArray) -> shapely.Geometry:
    """The convex hull of plan points, with some area even if they lie on a line."""
    hull = shapely.convex_hull(shapely.linestrings(np.vstack([points, points[:1]])))
    return hull if hull.area > 1e-8 else hull.buffer(1e-3, cap_style="square")


def squarest_yaw(hull: shapely.Geometry) -> float:
    """The yaw, within 45 degrees of 0, of the tightest rectangle; 0 for a shape that is round or nearly square on."""
    corners = shapely.get_coordinates(hull.simplify(0.001))
    yaws = np.append(0.0, (yaw_of(np.diff(corners, axis=0)) + np.pi / 4) % (np.pi / 2) - np.pi / 4)
    # Perimeter, not area: an L shape fits a diagonal rectangle of the same area as its true one.
    girths = np.ptp(corners @ heading(yaws).T, axis=0) + np.ptp(corners @ right_of(heading(yaws)).T, axis=0)
    return float(yaws[girths.argmin()]) if girths.min() < 0.993 * girths[0] else 0.0
