"""The account of a training run that is saved beside its weights."""

from typing import Literal

from pydantic import Field

from stowly.core.documents import Document
from stowly.training.architecture import Architecture
from stowly.training.settings import Settings

CHECKPOINT = "checkpoint.pt"
RECORD = "training.json"


class Validation(Document):
    steps: int
    utilisation: dict[str, float] = Field(description="UR in percent on unseen instances of each family")


class Record(Document):
    format_version: Literal[1] = 1
    settings: Settings
    architecture: Architecture
    hardware: str = ""
    seconds: float = Field(0, description="Spent on steps; starting, compiling, validating and saving are left out")
    steps: int = 0
    layouts: int = 0
    made: dict[str, int] = Field(default_factory=dict, description="Layouts made by each source, in the first process")
    loss: float | None = None
    control: dict[str, float] = Field(default_factory=dict, description="Validation with random layouts for a model")
    validations: tuple[Validation, ...] = ()

    @property
    def layouts_per_second(self) -> float:
        return self.layouts / self.seconds if self.seconds else 0.0
