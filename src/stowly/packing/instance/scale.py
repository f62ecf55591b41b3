"""The integer grid on which a problem is solved."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from stowly.cargo import Plan, Problem
from stowly.cargo.measures import DECIMAL_PLACES
from stowly.core.errors import InputError
from stowly.rules.terms import Fixed, Term

FAR = 2**60
SLACK = 1 + 1e-12  # Sums of decimal weights are not exact in binary.
_MOST_UNITS = 2 * 10**13  # Beyond this, one unit is lost in the rounding of a plan's floats.
_FEWEST_UNITS = 1000  # Rules may ask for places between the cargo's own sizes.
_UNITS_IN_A_DIAMETER = 5000  # Staggered cylinders touch at distances that are no whole numbers.


@dataclass(frozen=True)
class Scale:
    """`factor` grid units make one of the problem's units, so that every size is a whole number."""

    factor: int

    @classmethod
    def of(cls, problem: Problem, terms: list[Term], plans: Sequence[Plan] = ()) -> "Scale":
        numbers = {edge for cuboid in (*problem.items, *problem.containers) for edge in cuboid.size}
        numbers |= {at for container in problem.containers for at in container.inset}
        places = {x for term in terms if isinstance(term, Fixed) for x in term.low}
        places |= {x for plan in plans for each in plan.containers for b in each.boxes for x in (b.x, b.y, b.z)}
        numbers |= {Decimal(f"{x:.{DECIMAL_PLACES}f}") for x in places}
        finest = min(numbers, key=lambda number: number.normalize().as_tuple().exponent)
        factor = 10 ** max(0, -int(finest.normalize().as_tuple().exponent))
        longest = max(max(container.size) for container in problem.containers)
        if longest * factor > _MOST_UNITS:
            raise InputError(
                f"The size {finest:f} has too many decimals beside a container {longest:f} long. Round it."
            )
        while terms and longest * factor < _FEWEST_UNITS:
            factor *= 10
        thinnest = min((item.length for item in problem.items if item.is_cylinder), default=_UNITS_IN_A_DIAMETER)
        while thinnest * factor < _UNITS_IN_A_DIAMETER and 10 * longest * factor <= _MOST_UNITS:
            factor *= 10
        return cls(factor)

    def exact(self, length: Decimal | float) -> int:
        return round(length * self.factor)

    def at_least(self, length: float) -> int:
        """The first grid coordinate that is not below `length`."""
        return -self.at_most(-length)

    def at_most(self, length: float) -> int:
        units = length * self.factor
        if abs(units) >= FAR:
            return FAR if units > 0 else -FAR
        return round(units) if math.isclose(units, round(units), rel_tol=2e-14) else math.floor(units)
