"""The settings of the network."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Architecture:
    """The defaults are the shipped model's. The paper predicts noise, with neither of the last two."""

    width: int = 256
    layers: int = 6
    heads: int = 8
    predicts: Literal["velocity", "noise"] = "velocity"
    pair_bias: bool = True
    self_conditioning: bool = True
