"""The cargo as arrays over box types."""

from functools import cached_property
from math import inf

import numpy as np

from stowly.cargo import Problem
from stowly.core.arrays import FloatArray, IntArray, ranks
from stowly.packing.instance.scale import Scale
from stowly.rules import terms as t


class BoxTypes:
    """Items that no size, limit or term tells apart are one box type.

    Box types are sorted by what they are, so the answer does not depend on the order of lines or of an item's edges.
    """

    def __init__(self, problem: Problem, scale: Scale, terms: list[list[t.Term]], keys: list[FloatArray]) -> None:
        """`terms` has those of each container, and `keys` all that their constraints say of each item."""
        self.problem, self.scale = problem, scale
        priority = priorities(problem, terms[0])
        self.members = _alike(problem, [term for own in terms for term in own], [priority.astype(float), *keys])
        """The items of each box type, by their index in the problem."""
        self.first_item = first = np.array([members[0] for members in self.members])
        self.of_item = {index: box_type for box_type, members in enumerate(self.members) for index in members}
        self.items = [problem.items[index] for index in first]
        self.orientations = [[tuple(map(scale.exact, size)) for size in item.orientations()] for item in self.items]
        self.quantity = np.array([sum(problem.items[i].pieces for i in members) for members in self.members])
        self.volume: FloatArray = np.array([sizes[0] for sizes in self.orientations], float).prod(1)
        self.diameter: IntArray = np.array([scale.exact(item.length) * item.is_cylinder for item in self.items])
        """0 for a box."""
        self.may_stand = np.array([item.may_stand for item in self.items])
        self.volume[self.diameter > 0] *= np.pi / 4
        self.weight = np.array([item.weight or 0 for item in self.items], float)
        self.priority = priority[first]
        self._labels = [term.labels[first] for term in terms[0] if isinstance(term, t.SameContainer)]

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def groups(self) -> IntArray:
        """One number for the box types that should share a container, and -1 for the rest."""
        if not self._labels:
            return np.full(len(self), -1)
        return np.where(np.max(self._labels, axis=0) < 0, -1, ranks(*self._labels))

    @cached_property
    def legs(self) -> IntArray:
        """The last leg of the journey, from 0, on which each box type is aboard."""
        return ranks(np.array([inf if item.stop is None else item.stop for item in self.items], float))

    @cached_property
    def levels(self) -> IntArray:
        """Each box type's priority as a rank, 0 for the lowest."""
        return np.searchsorted(np.unique(self.priority), self.priority)


def priorities(problem: Problem, terms: list[t.Term]) -> IntArray:
    """Of each item, by the list and by the rules."""
    listed = np.array([item.priority for item in problem.items])
    return listed + sum(term.levels for term in terms if isinstance(term, t.Priority))


def _alike(problem: Problem, terms: list[t.Term], keys: list[FloatArray]) -> list[list[int]]:
    items, columns = problem.items, list(keys)
    apart = np.zeros(len(items))  # Not 0: this item shares a box type with no other.
    for term in terms:
        if isinstance(term, t.SameContainer):
            columns.append(term.labels.astype(float))
        elif isinstance(term, t.CompleteSets):
            apart += term.amounts
        elif isinstance(term, t.FewContainers):
            apart += term.kinds
        elif isinstance(term, t.Fixed):
            apart[term.kind] += 1
        elif isinstance(term, t.Custom):
            apart += 1
    said = np.nan_to_num(np.column_stack(columns), nan=-inf).tolist()
    members: dict[tuple[object, ...], list[int]] = {}
    for index in sorted(range(len(items)), key=lambda i: items[i].name):
        item = items[index]
        if item.pieces:
            limits = (item.weight or 0, item.stackable, inf if item.max_load is None else item.max_load)
            handling = (
                item.is_cylinder,
                item.is_cylinder and item.may_stand,
                item.loaded_by or "",
                inf if item.stop is None else item.stop,
            )
            signature = (
                tuple(item.orientations()),
                *limits,
                tuple(said[index]),
                *handling,
                item.name * bool(apart[index]),
            )
            members.setdefault(signature, []).append(index)
    return [members[signature] for signature in sorted(members)]
