"""How the weight is spread: centre of gravity, axles, and between containers."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from stowly.cargo.container import Container
from stowly.cargo.legs import axle_loads
from stowly.cargo.load import Load
from stowly.rules.rule import Distance, Rule, Verdict, Weight, Wish
from stowly.rules.selection import Catalogue
from stowly.rules.terms import Axles, Balance, EvenWeights, Term

USUAL_TOLERANCE = 0.05  # of the edge
_ABOUT_THE_SAME = 0.85


class CentreOfGravity(Rule):
    """The cargo's centre of gravity is near the middle along the length (x) or width (y), or is low (z)."""

    rule: Literal["centre_of_gravity"] = "centre_of_gravity"
    axis: Literal["x", "y", "z"]
    within: Distance | None = Field(
        None, description="Of the middle (default 5% of the edge), or for z of the floor (default half the height)"
    )
    shares: bool = Field(False, description="`within` is a share of the container's edge")
    at: Distance | None = Field(None, description="In place of the middle: this far from the front or left wall")

    def _reach(self) -> tuple[float, bool]:
        if self.within is None:
            return 0.5 if self.axis == "z" else USUAL_TOLERANCE, True
        return self.within, self.shares

    def words(self, cargo: Catalogue) -> str:
        within, shares = self._reach()
        edge = {"x": "length", "y": "width", "z": "height"}[self.axis]
        reach = f"{100 * within:g}% of the {edge}" if shares else cargo.say_length(within)
        if self.axis == "z":
            return f"centre of gravity at most {reach} above the floor"
        place = "the middle" if self.at is None else f"{self.axis} = {cargo.say_length(self.at)}"
        return f"centre of gravity within {reach} of {place}, {'lengthwise' if self.axis == 'x' else 'sideways'}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        cargo.known_numbers("weight")
        axis = "xyz".index(self.axis)
        edge, (within, shares) = float(container.size[axis]), self._reach()
        reach = within * edge if shares else within
        middle = edge / 2 if self.at is None else self.at
        return [Balance(axis, 0.0, reach) if axis == 2 else Balance(axis, middle - reach, middle + reach)]


class AxleLoads(Rule):
    """The cargo's weight overloads neither axle, on any leg. Positions are from the front wall; ahead is negative."""

    rule: Literal["axle_loads"] = "axle_loads"
    front_x: float = Field(ge=-1e9, le=1e9)
    rear_x: float = Field(ge=-1e9, le=1e9)
    front_most: Weight = Field(description="Most cargo weight on the front axle or kingpin")
    rear_most: Weight

    @model_validator(mode="after")
    def _front_comes_first(self) -> Self:
        if self.front_x >= self.rear_x:
            raise ValueError("front_x must be less than rear_x, because both are measured from the front wall")
        return self

    def words(self, cargo: Catalogue) -> str:
        return (
            f"cargo of at most {cargo.say_weight(self.front_most)} on the front axle "
            f"(x = {cargo.say_length(self.front_x)}) "
            f"and {cargo.say_weight(self.rear_most)} on the rear (x = {cargo.say_length(self.rear_x)})"
        )

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        cargo.known_numbers("weight")
        return [Axles(self.front_x, self.rear_x, self.front_most, self.rear_most)]

    def remark(self, cargo: Catalogue, loads: Sequence[Load]) -> str:
        legs = [
            f"container {number} " * (len(loads) > 1)
            + ("on leaving" if stop is None else f"after stop {stop}")
            + f": front {front:.5g}, rear {cargo.say_weight(float(f'{rear:.5g}'))}"
            for number, load in enumerate(loads, 1)
            for stop, front, rear in axle_loads(load, self.front_x, self.rear_x)
        ]
        return "; ".join(legs)


class SameWeights(Wish):
    """The containers weigh about the same."""

    rule: Literal["even_weights"] = "even_weights"

    def words(self, cargo: Catalogue) -> str:
        return "the containers weigh about the same"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        cargo.known_numbers("weight")
        return [EvenWeights(weight=1.0)]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        weights = [float(load.weight.sum()) for load in loads if len(load)]
        if not any(weights):
            return Verdict()
        ratio = min(weights) / max(weights)
        return Verdict(
            ratio >= _ABOUT_THE_SAME, ratio, note=f"from {min(weights):.8g} to {cargo.say_weight(max(weights))}"
        )
