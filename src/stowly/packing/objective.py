"""Which of two loads of the same boxes is better."""

from collections import Counter
from functools import cached_property

import numpy as np

from stowly.cargo import Plan
from stowly.cargo.load import Load, loads_of
from stowly.packing.instance import BinType, Instance, Packing
from stowly.packing.instance.constraints import Constraint, Op
from stowly.packing.publish import to_loads
from stowly.rules import Rulebook
from stowly.rules.terms import Compact, Custom, Pull

_HEIGHT_COST = 0.5  # Of a load that reaches the ceiling. A wish that is not met at all costs at least 1.


def rank(instance: Instance, packings: list[Packing]) -> tuple[float, ...]:
    """Lower is better: volume left out, by falling priority; then cost, the number of containers and their size."""
    missing = (
        instance.loose - sum((packing.counts for packing in packings), 0 * instance.loose)
    ) * instance.boxes.volume
    bin_types = [packing.bin_type for packing in packings]
    cost, volume = (
        round(sum(bin_type.cost for bin_type in bin_types), 9),
        sum(sorted(bin_type.volume for bin_type in bin_types)),
    )
    return (*np.bincount(instance.boxes.levels, missing)[::-1].tolist(), cost, len(bin_types), volume)


def compaction_axes(bin_type: BinType) -> tuple[int, ...]:
    """The axes along which a load should be short, the more important first."""
    goals = {term.goal for term in bin_type.terms if isinstance(term, Compact)}
    if "short" in goals and "low" not in goals:
        return (0, 2)
    return (2, 0) if bin_type.container.door or "short" in goals else (2,)


def formulas(bin_type: BinType) -> list[Custom]:
    return [term for term in bin_type.terms if isinstance(term, Custom) and term.cost]


def beyond_kernels(bin_type: BinType) -> bool:
    """Whether a load that the kernels accept might break a hard rule. Formulas and comparisons only steer them."""
    return any(isinstance(term, Custom | Pull) for term in bin_type.terms)


def costs_of(loads: list[Load], rulebook: Rulebook, hard: bool) -> tuple[float, float, float]:
    """Under the hard rules, if they are to be asked; under the user's soft rules; and under good practice."""
    reports = rulebook.reports(loads) if hard and rulebook.broken(loads) else ()
    wishes, practice = rulebook.cost(loads)
    if wishes and loads:
        # A wish such as "heavy low" is never met in full, and its last hundredth is not worth a tower.
        wishes += _HEIGHT_COST * sum(load.high[:, 2].max(initial=0) / load.extent[2] for load in loads) / len(loads)
    return sum(2 - r.score for r in reports if r.hard and not r.met), round(wishes, 9), round(practice, 9)


class Judged:
    """A packing with its standing: lower is better."""

    def __init__(self, packing: Packing, rulebook: Rulebook) -> None:
        self.packing, self._rulebook = packing, rulebook

    @cached_property
    def load(self) -> Load:
        return to_loads([self.packing], self.packing.bin_type.boxes)[0]

    @cached_property
    def costs(self) -> tuple[float, float, float]:
        bin_type = self.packing.bin_type
        if all(term.hard for term in bin_type.terms) and not formulas(bin_type):
            return 0.0, 0.0, 0.0
        return costs_of([self.load], self._rulebook, beyond_kernels(bin_type))

    @property
    def standing(self) -> tuple[float, ...]:
        return (
            *self.costs,
            *(self.packing.reach[axis] for axis in compaction_axes(self.packing.bin_type)),
            len(self.packing.grids),
        )

    def slope(self, rng: np.random.Generator) -> Constraint | None:
        """The formulas as a pull on each box type, by their gradient at this load, so that a kernel can follow them."""
        load, bin_type = self.load, self.packing.bin_type
        terms = [term for term in formulas(bin_type) if term.gradient]
        if not formulas(bin_type):
            return None
        gradient = np.zeros((len(load), 3))
        for term in terms:
            assert term.gradient
            gradient += min(term.weight, 100) * np.nan_to_num(
                term.gradient(load.centre[None], load.size[None], load.kinds)[0]
            )
        slopes = np.zeros((len(bin_type.boxes.items), 3))
        np.add.at(slopes, [bin_type.boxes.of_item[item] for item in load.kinds.tolist()], gradient * load.extent)
        slopes /= np.maximum(self.packing.counts, 1)[:, None]
        largest = np.abs(slopes).max()
        return Constraint(Op.PULL, slopes / largest if largest else rng.uniform(-1, 1, slopes.shape), 1.0)


def best_first(plans: list[Plan]) -> list[Plan]:
    """The plans that differ in where some box stands, sorted as the searches would rank them."""
    distinct: dict[object, Plan] = {}
    for plan in plans:
        distinct.setdefault(tuple(frozenset(container.boxes) for container in plan.containers), plan)
    return sorted(distinct.values(), key=_standing)


def _standing(plan: Plan) -> tuple[float, ...]:
    items, loads = {item.name: item for item in plan.problem.items}, loads_of(plan)
    missing = Counter[int]()
    for left in plan.unplaced:
        missing[items[left.item].priority] += left.quantity * int(items[left.item].volume * 1e9)
    priorities = sorted({item.priority for item in items.values()}, reverse=True)
    cost = sum(float(load.container.cost or 0) for load in loads)
    size = sum(load.container.volume for load in loads)
    soft = Rulebook.from_plan(plan).cost(loads)
    return (*(missing[level] for level in priorities), cost, len(loads), size, *soft, -plan.utilisation)
