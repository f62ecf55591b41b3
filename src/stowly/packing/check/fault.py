"""What the verifier finds, as data."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from stowly.cargo.load import Load
from stowly.core.arrays import IntArray

FaultKind = Literal[
    "names", "quantity", "stock", "orientation", "outside", "door", "overlap", "support", "order", "crushed", "payload",
    "axles", "topples", "walled in", "stops", "reach", "forklift", "overhang", "alone", "pattern", "pallets",
]  # fmt: skip


@dataclass(frozen=True)
class Fault:
    """One way in which a plan is invalid. `container` and `boxes` are indices from 0, where it concerns any."""

    kind: FaultKind
    cause: str
    container: int | None = None
    boxes: tuple[int, ...] = ()

    @property
    def words(self) -> str:
        return self.said_of("container")

    def said_of(self, holder: str) -> str:
        return self.cause if self.container is None else f"{holder.capitalize()} {self.container + 1}: {self.cause}."


class Finding(NamedTuple):
    """What one test found. `text` has a {} for one of `boxes`, and another if each has one of `others`."""

    kind: FaultKind
    text: str
    boxes: IntArray
    others: IntArray = np.zeros(0, np.int64)

    def fault(self, load: Load, container: int) -> Fault:
        examples = (each[0] for each in (self.boxes, self.others) if len(each))
        cause = self.text.format(*(f"box {box + 1} ({load.problem.items[load.kinds[box]].name!r})" for box in examples))
        if len(self.boxes) > 1 and "{}" in self.text:
            cause += f" (and {len(self.boxes) - 1} more like it)"
        return Fault(self.kind, cause, container, tuple(np.union1d(self.boxes, self.others).tolist()))
