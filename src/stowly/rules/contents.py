"""Cargo that is made of other cargo, so that a rule about cartons can see through the pallets that hold them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from stowly.cargo.container import Container
from stowly.cargo.problem import Problem
from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.rules.selection import EVERYTHING, Catalogue, Selection

_OWN_COLUMNS = ("length", "width", "height", "weight", "volume", "footprint", "density", "size", "base", "max_load")


class Contents(Catalogue):
    """A selection matches an item if it matches anything in it. `holds` counts the `source`'s kinds in one of each."""

    def __init__(self, problem: Problem, source: Catalogue, holds: Sequence[Mapping[int, int]]) -> None:
        super().__init__(problem)
        self._source, self._holds = source, holds
        rows = [(owner, kind, count) for owner, held in enumerate(holds) for kind, count in held.items()]
        self._owners, self._kinds, self._counts = np.array(rows, np.int64).T

    def count_of(self, selection: Selection, each: FloatArray | None = None) -> FloatArray:
        amounts = self._source.count_of(selection, each)
        return np.bincount(self._owners, self._counts * amounts[self._kinds], len(self.items)).astype(float)

    def weight_of(self, selection: Selection) -> FloatArray:
        """The weight of everything includes the pallets' own."""
        goods = self.count_of(selection, np.nan_to_num(self._source.known_numbers("weight")))
        return np.fmax(goods, self.weight) if selection == EVERYTHING else goods

    def _select(self, selection: Selection) -> BoolArray:
        named = self._called(selection.names, ()) if selection.names else False
        return ((self.count_of(selection) > 0) | named) & (self.quantity > 0)

    @cached_property
    def marks(self) -> list[set[str]]:
        return [set().union(*(self._source.marks[kind] for kind in held)) for held in self._holds]

    def values(self, column: str) -> list[Any]:
        """Sizes and weights are an item's own. In any other column it has what all its contents have, or its name."""
        if column.casefold() in _OWN_COLUMNS:
            return super().values(column)
        values = self._source.values(column)
        found = ({values[kind] for kind in held} - {None} for held in self._holds)
        return [
            item.name if len(own) > 1 else next(iter(own), None) for item, own in zip(self.items, found, strict=True)
        ]

    def known_numbers(self, column: str) -> FloatArray:
        self._source.known_numbers(column)
        return self.numbers(column)

    def labels(self, column: str | None, chosen: BoolArray) -> IntArray:
        """In the order in which the source's list has them."""
        if column is None:
            return super().labels(column, chosen)
        order = np.argsort([min(held) for held in self._holds], kind="stable")
        values = self.values(column)
        return self._labelled([values[kind] for kind in order], chosen[order])[np.argsort(order)]

    def container(self, name: str) -> Container:
        return next((own for own in self.problem.containers if own.name == name), None) or self._source.container(name)

    def refuse_unknown(self, selection: Selection) -> None:
        """The source has vetted it."""
