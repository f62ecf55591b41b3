"""The plan document: where every box goes, in loading order. Numbers are in the problem's units."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import Field, JsonValue, PlainSerializer

from stowly.cargo.measures import plain
from stowly.cargo.problem import Problem
from stowly.core.documents import Document

Number = Annotated[float, PlainSerializer(plain, when_used="json")]


class Box(Document):
    """One package: the corner nearest the origin, and its sizes as placed."""

    item: str
    x: Number
    y: Number
    z: Number
    length: Number
    width: Number
    height: Number
    axis: Literal["x", "y", "z"] | None = Field(None, description="Of a cylinder, whose bounding box this is")
    pallet: int | None = Field(None, ge=0, description="Of a pallet: its index in the plan's pallets")


Facing = Literal["front", "door", "left", "right"]


class Securing(Document):
    """A place where the load is not tight: the corner and the sizes of the gap, or of the loose boxes."""

    kind: Literal["headboard", "void", "loose face", "loose top", "chocks"]
    x: Number
    y: Number
    z: Number
    length: Number
    width: Number
    height: Number
    facing: Facing | None = Field(None, description="The way in which the boxes could move")
    gap: Number | None = Field(None, description="How far")
    last_box: int = Field(description="The index of the last of those boxes to be loaded")

    @property
    def bounds(self) -> tuple[list[float], list[float]]:
        return [self.x, self.y, self.z], [self.x + self.length, self.y + self.width, self.z + self.height]


class LoadedContainer(Document):
    name: str
    length: Number
    width: Number
    height: Number
    boxes: tuple[Box, ...]
    fill: float | None = Field(None, description="Share of the inside volume that the boxes take")
    weight: Number | None = None
    centre_of_gravity: tuple[float, float, float] | None = None
    loading_metres: float | None = Field(None, description="Floor length taken, for a container with a door")
    securing: tuple[Securing, ...] | None = Field(None, description="Behind a door and in known units")
    gross_weight: Number | None = Field(None, description="With its tare")
    billed_weight: Number | None = Field(None, description="In its tariff's unit")
    cost: Number | None = Field(None, description="With its tariff")
    label: str | None = Field(None, description="Of a pallet: its name as cargo, which those built alike share")
    max_load: Number | None = Field(None, description="Of a pallet: the most that one on top may weigh; 0 allows none")


class Unplaced(Document):
    item: str
    quantity: int = Field(ge=1)
    reason: str = ""


class RuleReport(Document):
    """A rule, where it came from and how the plan fares under it."""

    rule: dict[str, JsonValue] = Field(description="The typed rule, as a rules file holds it")
    reading: str = Field(description="The rule in words")
    hard: bool
    origin: Literal["sentence", "rule", "good practice"] = "rule"
    sentence: str | None = None
    set_aside: tuple[str, ...] = Field((), description="Greetings and reasons in the sentence that made no rule")
    items: tuple[str, ...] = Field((), description="Names of the items that it matched")
    met: bool = True
    score: float = Field(1.0, description="How well it is met, from 0 to 1")
    offenders: tuple[tuple[int, int], ...] = Field((), description="(container, box) indices where it gave way")
    note: str | None = None


class Plan(Document):
    format_version: Literal[1] = 1
    order: str | None = Field(None, description="The order that it packs, in a batch")
    containers: tuple[LoadedContainer, ...]
    pallets: tuple[LoadedContainer, ...] | None = Field(None, description="Each one, with z from the top of its deck")
    unplaced: tuple[Unplaced, ...] = ()
    rules: tuple[RuleReport, ...] = ()
    cost: Number | None = Field(None, description="Of all its containers, where they have costs")
    method: str | None = Field(None, description="What produced it, such as 'search' or 'diffusion + search'")
    optimal: bool = Field(False, description="Proved: no plan places more, costs less or is more compact")
    seed: int | None = None
    problem: Problem

    @property
    def box_count(self) -> int:
        return self.placed.total()

    @property
    def placed(self) -> Counter[str]:
        """The packages of each item, whether loose or on pallets."""
        holders = (*self.containers, *(self.pallets or ()))
        return Counter(box.item for holder in holders for box in holder.boxes if box.pallet is None)

    @property
    def utilisation(self) -> float:
        """DiffusionPack's UR, from 0 to 1: packed volume over floor area times the height of the load."""
        used = [container for container in self.containers if container.boxes]
        room = sum(c.length * c.width * max(box.z + box.height for box in c.boxes) for c in used)
        return sum(box.length * box.width * box.height for c in used for box in c.boxes) / room if used else 0.0
