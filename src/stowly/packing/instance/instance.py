"""A problem and its rules as the searches see them: box types and bin types on an integer grid."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import inf

import numpy as np

from stowly.cargo import Container, Plan, Problem
from stowly.core.arrays import IntArray
from stowly.packing.instance.bin_type import BinType, least_cost
from stowly.packing.instance.box_types import BoxTypes
from stowly.packing.instance.constraints import Constraint, item_terms, lower
from stowly.packing.instance.fittings import fitting_terms
from stowly.packing.instance.packing import Packing, Place
from stowly.packing.instance.scale import Scale
from stowly.rules import Rulebook, Statement
from stowly.rules.terms import Fixed, Term


class Instance:
    def __init__(
        self, rulebook: Rulebook, plans: Sequence[Plan] = (), boxes: BoxTypes | None = None, *, by_item: bool = False
    ) -> None:
        """The grid is fine enough for the places in these `plans`. With `boxes`, it is that of another instance.

        `by_item` makes each item a box type of its own.
        """
        self.rulebook, self.problem = rulebook, rulebook.problem
        containers, of_items = self.problem.containers, item_terms(self.problem)
        self.terms = [term for container in containers for term in rulebook.terms(container)]
        """Those of the rules."""
        terms = [rulebook.terms(container) + fitting_terms(container, rulebook.cargo) for container in containers]
        scale = Scale.of(self.problem, [term for own in terms for term in own], plans) if boxes is None else boxes.scale
        lowered = [lower(own + of_items, self.problem, c, scale) for own, c in zip(terms, containers, strict=True)]
        keys = [each.keys for own in lowered for each in own] + [
            np.arange(len(self.problem.items), dtype=float)
        ] * by_item
        self.boxes = boxes or BoxTypes(self.problem, scale, terms, keys)
        self.bin_types: list[BinType] = []
        """The cheapest first, and then the smallest."""
        for index in sorted(range(len(terms)), key=lambda i: _container_order(containers[i], self.problem)):
            constraints = [replace(each, keys=each.keys[self.boxes.first_item]) for each in lowered[index]]
            self.bin_types += self._bin_types_of(containers[index], terms[index], constraints)
        self.loose: IntArray = self.boxes.quantity - sum(bin_type.fixed_counts for bin_type in self.bin_types)
        """Boxes of each type whose place is not already settled."""
        self.to_keep = Counter[Place]()
        """Where the boxes stood in a plan that is being repaired."""
        self._hardened: dict[frozenset[Statement], Instance] = {}

    def hardened(self, wishes: frozenset[Statement]) -> "Instance":
        """The same box types and bins, with these wishes as hard rules. Its packings are valid here too."""
        if wishes and wishes not in self._hardened:
            self._hardened[wishes] = Instance(self.rulebook.hardened(wishes), boxes=self.boxes)
        return self._hardened.get(wishes, self)

    def counterpart(self, bin_type: BinType) -> BinType:
        """Of a bin type in a hardened instance, or in the one that this was hardened from."""
        name, ordinal = bin_type.container.name, bin_type.ordinal
        return next(own for own in self.bin_types if own.container.name == name and own.ordinal == ordinal)

    def adopt(self, packing: Packing) -> Packing:
        return replace(packing, bin_type=self.counterpart(packing.bin_type))

    def _bin_types_of(self, container: Container, terms: list[Term], constraints: list[Constraint]) -> list[BinType]:
        """A container that already has boxes in it is a bin type of its own, as is each one of its type before it."""
        started = max((term.ordinal + 1 for term in terms if isinstance(term, Fixed)), default=0)
        stock = inf if container.count is None else container.count - started
        wanted: list[tuple[float, int | None]] = [*((1, ordinal) for ordinal in range(started)), (stock, None)]
        return [BinType(self.boxes, container, terms, constraints, *each) for each in wanted if each[0] > 0]

    @cached_property
    def loadable(self) -> IntArray:
        """The loose boxes that some bin can take."""
        takers = sum((bin_type.takes for bin_type in self.bin_types), np.zeros(len(self.boxes), np.int64))
        return self.loose * (takers > 0)


def _container_order(container: Container, problem: Problem) -> tuple[object, ...]:
    return least_cost(container, problem), container.volume, container.name
