"""The cosine noise schedule (Nichol and Dhariwal, 2021) and the reverse steps that follow from it."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stowly.diffusion.denoiser import Array

TRAINING_STEPS = 500
_OFFSET = 0.008


def signal(time: Array, xp: Any = np) -> Array:
    """The root of alpha-bar: how much of the clean state is left at a time from 0 (all) to 1 (none)."""
    turn = math.pi / 2 / (1 + _OFFSET)
    return xp.clip(xp.cos((time + _OFFSET) * turn) / math.cos(_OFFSET * turn), 0.0, 1.0)


class Transition(NamedTuple):
    """The next state is normal, with mean `of_guess * guess + of_state * state`."""

    time: float
    of_guess: float
    of_state: float
    variance: float


def transitions(steps: int, renoise: bool) -> list[Transition]:
    """Evenly spaced steps from pure noise to a clean state.

    Each is DDPM's posterior or, with `renoise`, a fresh draw around the guess, which forgets early mistakes.
    """
    found = []
    for time, earlier in pairwise(np.linspace(1, 0, steps + 1).tolist()):
        now, then = float(signal(time)), float(signal(earlier))
        if renoise:
            found.append(Transition(time, then, 0.0, 1 - then**2))
        else:
            beta, kept = 1 - (now / then) ** 2, (1 - then**2) / (1 - now**2)
            found.append(Transition(time, then * beta / (1 - now**2), now / then * kept, beta * kept))
    return found
