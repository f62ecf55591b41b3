"""What a training run is asked to do, and the recipes that it can follow."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stowly.core.documents import Document
from stowly.training.architecture import Architecture

HEAD_WIDTH = 32
_CPU_WIDTH, _CPU_LAYERS = 96, 3
Generator = Literal["csd", "rsd", "cartons"]


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    data: dict[Generator, float]
    slots: tuple[int, ...]
    """Boxes in a layout, padding included, for each step of a cycle."""
    batch: int
    """On a GPU, in layouts of 32 boxes."""
    learning_rate: float
    muon: bool
    """Muon for the blocks' matrices, with a warm-up and a decay; otherwise AdamW at a constant rate."""


RECIPES = {
    "stowly": Recipe(
        Architecture(), {"csd": 0.7, "rsd": 0.12, "cartons": 0.18}, (32, 16, 32, 32, 64, 32, 16, 32), 1536, 2.5e-3, True
    ),
    "paper": Recipe(
        Architecture(predicts="noise", pair_bias=False, self_conditioning=False),
        {"csd": 1.0},
        (32, 16),
        2048,
        3e-5,
        False,
    ),
}


class Settings(Document):
    """Whatever is absent follows from the recipe and the device. A resumed run keeps its first settings."""

    recipe: Literal["stowly", "paper"] = "stowly"
    data: dict[Generator, Annotated[float, Field(gt=0, le=1e6)]] | None = Field(None, min_length=1)
    cargo: tuple[str, ...] = Field((), description="Packing lists, problems and saved plans")
    containers: tuple[str, ...] = ()
    units: str | None = None
    cargo_share: float = Field(0.5, gt=0, le=1)
    fine_tune: str | None = Field(None, description="'shipped', or a weights folder")
    width: int | None = Field(None, ge=HEAD_WIDTH, le=1024, multiple_of=HEAD_WIDTH)
    layers: int | None = Field(None, ge=1, le=24)
    max_boxes: Literal[16, 32, 64] = 64
    batch: int | None = Field(None, ge=1, le=16384)
    learning_rate: float | None = Field(None, gt=0, le=1)
    seed: int = Field(0, ge=0, lt=2**63)

    @model_validator(mode="after")
    def _check_as_a_whole(self) -> Self:
        if self.fine_tune and (self.width or self.layers):
            raise ValueError("Fine-tuning keeps the size of the model that it starts from. Leave out width and layers")
        return self

    def architecture(self, on_gpu: bool) -> Architecture:
        """For training from nothing. A CPU gets a small network, which learns something in minutes."""
        usual = RECIPES[self.recipe].architecture
        width = self.width or (usual.width if on_gpu else _CPU_WIDTH)
        layers = self.layers or (usual.layers if on_gpu else _CPU_LAYERS)
        return replace(usual, width=width, heads=width // HEAD_WIDTH, layers=layers)

    @property
    def slots(self) -> tuple[int, ...]:
        return tuple(slots for slots in RECIPES[self.recipe].slots if slots <= self.max_boxes)

    @property
    def shares(self) -> dict[str, float]:
        """Of each source in a batch. The user's files are the source "cargo"."""
        data, own = self.data or RECIPES[self.recipe].data, self.cargo_share if self.cargo else 0
        shares = {"cargo": own} | {name: (1 - own) * part / sum(data.values()) for name, part in data.items()}
        return {name: share for name, share in shares.items() if share > 0}
