"""A problem as the searches see it: kinds of box on an integer grid, and the holds that they can go in."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np

from stowly.cargo import Container, Problem
from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.hold import Hold
from stowly.packing.lowering import Row, lower, stop_terms
from stowly.packing.scale import Scale
from stowly.packing.traits import ranks
from stowly.rules import terms as t


@dataclass(frozen=True)
class Grouping:
    """A term about which boxes share a container, with its array over kinds."""

    values: IntArray
    hard: bool


class Freight:
    """Items that no size, limit or term tells apart are one *kind*.

    Kinds are sorted by what they are, so the answer does not depend on the order of lines or of an item's edges.
    """

    def __init__(self, problem: Problem, terms: list[list[t.Term]]) -> None:
        """`terms` has those of each of the problem's containers."""
        self.problem, self.terms = problem, terms
        self.all_terms = [term for own in terms for term in own]
        self.scale = scale = Scale.of(problem, self.all_terms)
        stops = stop_terms(problem)
        rows = [lower(own + stops, problem, c, scale) for own, c in zip(terms, problem.containers, strict=True)]
        self.item_priority = np.array([item.priority for item in problem.items])
        self.item_priority += sum(term.levels for term in terms[0] if isinstance(term, t.Priority))
        self.members = self._sort_into_kinds([row.keys for own in rows for row in own])
        self.first_item = np.array([members[0] for members in self.members])
        self.kind_of = {index: kind for kind, members in enumerate(self.members) for index in members}
        self.items = [problem.items[index] for index in self.first_item]
        self.orientations = [[tuple(map(scale.exact, size)) for size in item.orientations()] for item in self.items]
        self.quantity = np.array([sum(problem.items[i].quantity for i in members) for members in self.members])
        self.volume: FloatArray = np.array([sizes[0] for sizes in self.orientations], float).prod(1)
        self.weight = np.array([item.weight or 0 for item in self.items], float)
        self.priority = self.item_priority[self.first_item]
        self.together = [self._grouping(term.labels, term) for term in terms[0] if isinstance(term, t.SameContainer)]
        self.sets = [self._grouping(term.amounts, term) for term in terms[0] if isinstance(term, t.CompleteSets)]
        self.holds: list[Hold] = []
        for index in sorted(range(len(terms)), key=lambda i: _container_order(problem.containers[i])):
            own_rows = [replace(row, keys=row.keys[self.first_item]) for row in rows[index]]
            self.holds += self._holds_of(problem.containers[index], terms[index], own_rows)
        self.loose = self.quantity - sum(hold.fixed_counts for hold in self.holds)
        """Boxes of each kind whose place is not already settled."""

    def _grouping(self, values: IntArray, term: t.Term) -> Grouping:
        return Grouping(values[self.first_item], term.hard)

    def _sort_into_kinds(self, keys: list[FloatArray]) -> list[list[int]]:
        items = self.problem.items
        own = np.zeros(len(items))  # Not 0: this item shares a kind with no other.
        columns = [self.item_priority, *keys]
        for term in self.all_terms:
            if isinstance(term, t.SameContainer):
                columns.append(term.labels)
            elif isinstance(term, t.CompleteSets):
                own += term.amounts
            elif isinstance(term, t.Fixed):
                own[term.kind] += 1
            elif isinstance(term, t.Custom):
                own += 1
        said = np.nan_to_num(np.column_stack(columns), nan=-inf).tolist()
        kinds: dict[tuple[object, ...], list[int]] = {}
        for index in sorted(range(len(items)), key=lambda i: items[i].name):
            item = items[index]
            if item.quantity:
                limits = (item.weight or 0, item.stackable, inf if item.max_load is None else item.max_load)
                signature = (tuple(item.orientations()), *limits, tuple(said[index]), item.name if own[index] else "")
                kinds.setdefault(signature, []).append(index)
        return [kinds[signature] for signature in sorted(kinds)]

    def _holds_of(self, container: Container, terms: list[t.Term], rows: list[Row]) -> list[Hold]:
        """A container that already has boxes in it is a hold of its own, as is each one of its type before it."""
        fixed = [term for term in terms if isinstance(term, t.Fixed)]
        started = max((term.ordinal + 1 for term in fixed), default=0)
        holds = [Hold(self, container, terms, rows, 1, ordinal) for ordinal in range(started)]
        stock = inf if container.count is None else container.count - started
        return [*holds, Hold(self, container, terms, rows, stock, None)] if stock > 0 else holds

    @cached_property
    def groups(self) -> IntArray:
        """One number for the kinds that should share a container, and -1 for the rest."""
        if not self.together:
            return np.full(len(self.items), -1)
        labels = [grouping.values for grouping in self.together]
        return np.where(np.max(labels, axis=0) < 0, -1, ranks(*labels))

    @cached_property
    def levels(self) -> IntArray:
        """Each kind's priority as a rank, 0 for the lowest."""
        return np.searchsorted(np.unique(self.priority), self.priority)


def _container_order(container: Container) -> tuple[object, ...]:
    return container.cost or 0, container.volume, container.name
