"""Which of two loads of the same boxes is better."""

from functools import cached_property

import numpy as np

from stowly.cargo.load import Load
from stowly.packing.hold import Hold
from stowly.packing.kernels import records as kernel
from stowly.packing.lowering import Row
from stowly.packing.publish import to_loads
from stowly.packing.stowage import Stowage
from stowly.rules import Rulebook
from stowly.rules.terms import Compact, Custom, Pull

_HEIGHT_COST = 0.5  # Of a load that reaches the ceiling. A wish that is not met at all costs at least 1.


def compaction_axes(hold: Hold) -> tuple[int, ...]:
    """The axes along which a load should be short, the more important first."""
    goals = {term.goal for term in hold.terms if isinstance(term, Compact)}
    if "short" in goals and "low" not in goals:
        return (0, 2)
    return (2, 0) if hold.container.door or "short" in goals else (2,)


def formulas(hold: Hold) -> list[Custom]:
    return [term for term in hold.terms if isinstance(term, Custom) and term.cost]


def beyond_kernels(hold: Hold) -> bool:
    """Whether a load that the kernels accept might break a hard rule. Formulas and comparisons only steer them."""
    return any(isinstance(term, Custom | Pull) for term in hold.terms)


def costs_of(loads: list[Load], rulebook: Rulebook, hard: bool) -> tuple[float, float, float]:
    """Under the hard rules, if they are to be asked; under the user's soft rules; and under good practice."""
    reports = rulebook.reports(loads) if hard and rulebook.broken(loads) else ()
    wishes, practice = rulebook.cost(loads)
    if wishes and loads:
        # A wish such as "heavy low" is never met in full, and its last hundredth is not worth a tower.
        wishes += _HEIGHT_COST * sum(load.high[:, 2].max(initial=0) / load.extent[2] for load in loads) / len(loads)
    return sum(2 - r.score for r in reports if r.hard and not r.met), round(wishes, 9), round(practice, 9)


class Judged:
    """A stowage with its standing: lower is better."""

    def __init__(self, stowage: Stowage, rulebook: Rulebook) -> None:
        self.stowage, self._rulebook = stowage, rulebook

    @cached_property
    def load(self) -> Load:
        return to_loads([self.stowage], self.stowage.hold.freight)[0]

    @cached_property
    def costs(self) -> tuple[float, float, float]:
        hold = self.stowage.hold
        if all(term.hard for term in hold.terms) and not formulas(hold):
            return 0.0, 0.0, 0.0
        return costs_of([self.load], self._rulebook, beyond_kernels(hold))

    @property
    def standing(self) -> tuple[float, ...]:
        return (
            *self.costs,
            *(self.stowage.reach[axis] for axis in compaction_axes(self.stowage.hold)),
            len(self.stowage.grids),
        )

    def slope(self, rng: np.random.Generator) -> Row | None:
        """The formulas as a pull on each kind, by their gradient at this load, so that a kernel can follow them."""
        load, hold = self.load, self.stowage.hold
        terms = [term for term in formulas(hold) if term.gradient]
        if not formulas(hold):
            return None
        gradient = np.zeros((len(load), 3))
        for term in terms:
            assert term.gradient
            gradient += min(term.weight, 100) * np.nan_to_num(
                term.gradient(load.centre[None], load.size[None], load.kinds)[0]
            )
        slopes = np.zeros((len(hold.freight.items), 3))
        np.add.at(slopes, [hold.freight.kind_of[item] for item in load.kinds.tolist()], gradient * load.extent)
        slopes /= np.maximum(self.stowage.counts, 1)[:, None]
        largest = np.abs(slopes).max()
        return Row(kernel.PULL, slopes / largest if largest else rng.uniform(-1, 1, slopes.shape), 1.0)
