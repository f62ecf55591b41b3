"""Reverse diffusion with guidance, inpainting and projection: DiffusionPack's Algorithm 2, less the selection.

The state is touched only by the array API's operators, so it stays on the denoiser's device until a hook needs it.
"""

from collections.abc import Callable

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.core.limits import require_at_most
from stowly.diffusion.denoiser import MAX_BOXES, Array, Denoiser
from stowly.diffusion.schedule import TRAINING_STEPS, transitions
from stowly.diffusion.units import centres_of, state_of

Move = Callable[[FloatArray], FloatArray]
"""Centres (batch, n, 3) in model units to new ones."""

Guide = Callable[[FloatArray], FloatArray | None]
"""Centres to the gradient of a cost by them, both (batch, n, 3) in model units. Only its direction counts."""

GUIDANCE = 1.5


class Chain:
    """A batch of layouts on their way from noise. A shallow copy carries on independently from the same state."""

    def __init__(
        self, denoiser: Denoiser, sizes: FloatArray, steps: int, rng: np.random.Generator, *, renoise: bool
    ) -> None:
        require_at_most(sizes.shape[1], MAX_BOXES, "boxes for the model at once")
        if not 1 <= steps <= TRAINING_STEPS:
            raise InputError(f"Sampling takes from 1 to {TRAINING_STEPS} steps, not {steps}.")
        self.steps_left = steps
        self._transitions = transitions(steps, renoise)
        self._denoiser = denoiser
        self._denoise = denoiser.bind(sizes)
        self._noise = denoiser.noise_source(rng, sizes.shape)
        self._state = self._noise()
        self._guess = self._state * 0.0

    def centres(self) -> FloatArray:
        """The best guess so far, (batch, n, 3) in model units."""
        return self._centres(self._guess if self.steps_left else self._state)

    def noisy_centres(self) -> FloatArray:
        return self._centres(self._state)

    def step(
        self,
        guide: Guide | None = None,
        inpaint: Move | None = None,
        project: Move | None = None,
        guidance: float = GUIDANCE,
    ) -> None:
        move = self._transitions[-self.steps_left]
        guess = self._denoise(self._state, self._guess, move.time)
        if inpaint is not None:
            # Equation 3, on the guess: rules speak of clean positions, and the noise then follows the schedule.
            guess = self._moved(guess, inpaint)
        mean = move.of_guess * guess + move.of_state * self._state
        if guide is not None and (gradient := guide(self._centres(guess))) is not None:
            # Equations 4 and 5. Costs come in any unit, so each candidate's gradient is scaled to unit RMS.
            spread = np.sqrt(np.mean(gradient**2, axis=(1, 2), keepdims=True))
            direction = self._denoiser.from_numpy(gradient / np.where(spread > 0, spread, 1))
            mean = mean - guidance * move.variance * direction
        state = mean + move.variance**0.5 * self._noise()
        self._state = state if project is None else self._moved(state, project)
        self._guess = guess
        self.steps_left -= 1

    def _centres(self, state: Array) -> FloatArray:
        return centres_of(self._denoiser.to_numpy(state))

    def _moved(self, state: Array, move: Move) -> Array:
        return self._denoiser.from_numpy(state_of(move(self._centres(state))))


def sample(
    denoiser: Denoiser,
    sizes: FloatArray,
    steps: int,
    rng: np.random.Generator,
    *,
    renoise: bool,
    guide: Guide | None = None,
    inpaint: Move | None = None,
    project: Move | None = None,
    project_last: int = 1,
    should_stop: Callable[[], bool] | None = None,
    guidance: float = GUIDANCE,
    watch: Callable[[FloatArray], None] | None = None,
) -> FloatArray:
    """Centres (batch, n, 3) for boxes of `sizes`, both in model units. Rows may be of different problems.

    `project` acts after each of the last `project_last` steps. `should_stop` is asked after every step, and ends
    the run with the guess so far, which is not projected. `watch` sees the noisy centres before each step.
    """
    chain = Chain(denoiser, sizes, steps, rng, renoise=renoise)
    while chain.steps_left:
        if watch is not None:
            watch(chain.noisy_centres())
        chain.step(guide, inpaint, project if chain.steps_left <= project_last else None, guidance)
        if should_stop is not None and should_stop():
            break
    return chain.centres()
