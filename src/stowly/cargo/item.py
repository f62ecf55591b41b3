"""What is to be loaded."""

import math
from itertools import permutations
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from stowly.cargo.measures import EDGES, Amount, Cuboid, Edge, Size


class Item(Cuboid):
    """One line of a packing list: `quantity` like packages."""

    weight: Amount | None = Field(None, description="Gross, of one package")
    quantity: int | None = Field(1, ge=0, description="null: as many as fit in the room that the other items leave")
    shape: Literal["box", "cylinder"] | None = Field(
        None, description="A cylinder's length and width are its diameter, and its height runs along its axis"
    )
    rotation: Literal["any", "upright", "none"] = "upright"
    vertical: Annotated[tuple[Edge, ...], Field(min_length=1)] | None = Field(
        None, description="In place of rotation: the edges that may point up"
    )
    stackable: bool = Field(True, description="False: nothing rests on it")
    max_load: Amount | None = Field(None, description="Most weight it may carry, from everything above")
    stop: int | None = Field(None, ge=0, le=10**9, description="Delivery stop; stop 1 is unloaded first")
    priority: int = Field(0, ge=-(10**9), le=10**9, description="When not all fits, higher priorities go first")
    loaded_by: Literal["hand", "forklift"] | None = Field(None, description="By default it follows from the weight")
    loose: bool | None = Field(None, description="It goes into the container without a pallet")
    alone: bool | None = Field(None, description="Each one ships by itself")
    tags: tuple[str, ...] = ()
    attributes: dict[str, str | bool | int | float | None] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_round(self) -> Self:
        if self.is_cylinder and self.length != self.width:
            raise ValueError("a cylinder's length and width are both its diameter, and its height runs along its axis")
        return self

    @model_serializer(mode="wrap")
    def _keep_open_quantity(self, serialise: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields = serialise(self)
        return fields if self.quantity is not None else {**fields, "quantity": None}

    @property
    def is_cylinder(self) -> bool:
        return self.shape == "cylinder"

    @property
    def may_stand(self) -> bool:
        """Whether its height may point up."""
        return self.vertical is None or "height" in self.vertical

    @property
    def volume(self) -> float:
        return super().volume * (math.pi / 4 if self.is_cylinder else 1)

    @property
    def pieces(self) -> int:
        """Its quantity. An open one counts as 1, until a search has said how many fit."""
        return 1 if self.quantity is None else self.quantity

    def orientations(self) -> list[Size]:
        """Every distinct size along (x, y, z) in which it may stand, sorted."""
        if self.vertical is None and self.rotation == "none":
            return [self.size]
        vertical = self.vertical or (EDGES if self.rotation == "any" else ("height",))
        edges = self.size
        return sorted({(edges[x], edges[y], edges[z]) for x, y, z in permutations(range(3)) if EDGES[z] in vertical})
