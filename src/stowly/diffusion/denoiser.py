"""What the sampler asks of a denoiser, wherever it runs."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from stowly.core.arrays import FloatArray

MAX_BOXES = 64

Array = Any
"""An array of any library that follows the array API, on any device."""

Denoise = Callable[[Array, Array, float], Array]
"""From a noisy state, the previous guess (both (batch, n, 3)) and a time in (0, 1], a guess of the clean state."""


class Denoiser(Protocol):
    def bind(self, sizes: FloatArray) -> Denoise:
        """Do the work that depends only on the sizes, (batch, n, 3) in model units. A size of 0 is padding."""

    def noise_source(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Callable[[], Array]:
        """A function that draws standard normal arrays on the denoiser's device, determined by `rng`."""

    def from_numpy(self, array: FloatArray) -> Array: ...

    def to_numpy(self, array: Array) -> FloatArray: ...
