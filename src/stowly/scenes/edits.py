"""What placing changes in a scene file."""

from dataclasses import dataclass

from stowly.core.arrays import FloatArray
from stowly.scenes.scene import Scene


@dataclass(frozen=True, eq=False)
class Edit:
    """`thing` is added as `name`, or, with an `address`, that node of the scene is moved. `pose` is view to view."""

    name: str
    thing: Scene
    pose: FloatArray
    address: int | str | None = None
    label: str = ""
