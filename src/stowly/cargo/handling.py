"""What people and a forklift can do in a container, in a problem's units."""

from dataclasses import dataclass
from decimal import Decimal
from math import inf

from stowly.cargo.container import Container
from stowly.cargo.item import Item
from stowly.cargo.problem import Handling, Problem
from stowly.core.units import KILOGRAMS, MILLIMETRES

# The trade's figures, in mm and kg. A problem's `handling` replaces those of the first row.
_USUAL = {"reach": 900, "lift": 50, "play": 20, "overhang": 500, "hand_weight": 100}
_SHOULDERS, _SIDESTEP, _SHOULDER_HEIGHT, _HEAVY_BY_HAND = 500, 200, 1400, 20
_VOID = 150  # CTU Code, annex 7.

SLENDER = 3
"""A stack that stands free for more than this many times its base is a tower."""


@dataclass(frozen=True)
class Crew:
    """The settings of `Handling`, and the sizes of a loader. A weight is infinite where its unit is unknown."""

    reach: float
    lift: float
    play: float
    overhang: float
    hand_weight: float
    shoulders: float
    """The width of the lane that a loader stands in."""
    sidestep: float
    """How far that lane may lie to one side of the box."""
    shoulder_height: float
    heavy_by_hand: float
    """A box of this weight should not have to be lifted above the shoulders."""
    void: float
    """The widest gap across which cargo still braces cargo."""

    def lifts(self, item: Item) -> bool:
        """Whether it goes in by forklift."""
        return item.loaded_by == "forklift" if item.loaded_by else (item.weight or 0) > self.hand_weight


def crew_for(problem: Problem, container: Container) -> Crew | None:
    """None where handling sets no limits: when loading from above, without a unit of length, or if it is turned off."""
    units = problem.units
    if problem.handling is False or container.loads_from_above or not (units and units.length):
        return None
    given = problem.handling if isinstance(problem.handling, Handling) else Handling()
    length, weight = MILLIMETRES[units.length], KILOGRAMS[units.weight] if units.weight else None

    def in_units(value: int, unit: Decimal | None = length) -> float:
        return float(value / unit) if unit else inf

    usual = {name: in_units(value, weight if name == "hand_weight" else length) for name, value in _USUAL.items()}
    return Crew(
        **usual | {name: float(value) for name, value in given if value is not None},
        shoulders=in_units(_SHOULDERS),
        sidestep=in_units(_SIDESTEP),
        shoulder_height=in_units(_SHOULDER_HEIGHT),
        heavy_by_hand=in_units(_HEAVY_BY_HAND, weight),
        void=in_units(_VOID),
    )
