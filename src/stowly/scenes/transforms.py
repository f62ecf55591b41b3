"""4x4 matrices. View coordinates, in which all the work is done, are metres with Y up."""

import numpy as np
from numpy.typing import ArrayLike

from stowly.core.arrays import FloatArray

UP = np.array([0.0, 1.0, 0.0])
Z_UP_TO_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def translation(offset: ArrayLike) -> FloatArray:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def scaling(factor: ArrayLike) -> FloatArray:
    return np.eye(4) * np.append(np.ones(3) * np.asarray(factor, float), 1.0)


def rotation(quaternion: ArrayLike) -> FloatArray:
    """From (x, y, z, w)."""
    x, y, z, w = np.asarray(quaternion, float) / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * w * cross + 2 * cross @ cross
    return matrix


def turn(angle: float, axis: ArrayLike = UP) -> FloatArray:
    """Radians about a unit axis. A turn about Y is a yaw: it takes +Z towards +X."""
    return rotation(np.append(np.asarray(axis) * np.sin(angle / 2), np.cos(angle / 2)))


def apply(matrix: FloatArray, points: ArrayLike) -> FloatArray:
    """Transform points of shape (..., 3)."""
    array = np.asarray(points, float)
    return (array.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).reshape(array.shape)


def unit(vectors: ArrayLike) -> FloatArray:
    """Each vector along the last axis at length one; zero stays zero."""
    array = np.asarray(vectors, float)
    return array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12)
