"""The frames that the model works in.

In model units the floor is 1 x 1 and the cargo, packed without gaps, is 1 high. So the model never sees the ceiling,
and serves any container. The state that is noised is a centre in model units, shifted and scaled to unit variance.
"""

import numpy as np
from numpy.typing import ArrayLike

from stowly.core.arrays import FloatArray
from stowly.diffusion.denoiser import Array

SPREAD = 4.0


def model_unit(sizes: ArrayLike, floor: ArrayLike) -> FloatArray:
    """The divisor (batch, 1, 3) from real lengths to model units, for sizes (batch, n, 3); floor (2,) or (batch, 2)."""
    edges, sides = np.asarray(sizes, float), np.asarray(floor, float)
    unit = np.empty((len(edges), 1, 3))
    unit[:, 0, :2] = sides
    unit[:, 0, 2] = np.maximum(edges.prod(2).sum(1) / sides.prod(-1), edges[..., 2].max(1))
    return unit


def state_of(centres: Array) -> Array:
    return (centres - 0.5) * SPREAD


def centres_of(state: Array) -> Array:
    return state / SPREAD + 0.5
