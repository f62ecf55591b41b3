"""Finds rules that cannot all hold, before any search. What it names is proved; not every conflict can be found."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from itertools import combinations, product
from typing import TypeVar

import numpy as np

from stowly.cargo.container import Container
from stowly.cargo.load import Load
from stowly.core.arrays import BoolArray, FloatArray
from stowly.core.errors import InputError
from stowly.packing.check.verify import load_faults
from stowly.rules import terms as t
from stowly.rules.measure import breach
from stowly.rules.opposites import opposed
from stowly.rules.position import FACES, intersection
from stowly.rules.rule import Rule
from stowly.rules.selection import Catalogue, listed
from stowly.rules.statement import Statement
from stowly.rules.terms import Relation as R

T = TypeVar("T", bound=t.Term)
# The kinds that cannot be loaded, the rules that say so, and anything more to say.
Conflict = tuple[BoolArray, Sequence[Statement], str]

_CONVERSE = {R.ON: R.UNDER, R.UNDER: R.ON, R.IN_FRONT: R.BEHIND, R.BEHIND: R.IN_FRONT, R.LEFT: R.RIGHT, R.RIGHT: R.LEFT}
_IMPLIES = {R.ON: {R.OVER, R.BLOCKING}, R.IN_FRONT: {R.BLOCKING}, R.OVER: {R.BLOCKING}}
# The face of the container that a box cannot touch when it stands so to another.
_LEAVES = {
    R.ON: "floor",
    R.OVER: "floor",
    R.UNDER: "ceiling",
    R.IN_FRONT: "front",
    R.BEHIND: "door",
    R.LEFT: "right",
    R.RIGHT: "left",
}
_MOST_CELLS = 4_000_000
_MOST_REGIONS = 256


def refuse_conflicts(
    cargo: Catalogue, statements: Sequence[Statement], terms_of: Callable[[Rule, Container], list[t.Term]]
) -> None:
    for pair in opposed(cargo, statements):
        raise _refusal(cargo, pair, "")
    hard = [statement for statement in statements if statement.rule.hard]
    barred, found = cargo.quantity > 0, []
    for container in cargo.problem.holders:
        if container.count != 0:
            proof = _Proof(cargo, container, [(s, term) for s in hard for term in terms_of(s.rule, container)])
            for _, culprits, cause in proof.of_loaded_boxes():
                raise _refusal(cargo, culprits, cause)
            conflicts = [conflict for conflict in proof.conflicts() if conflict[0].any()]
            barred &= np.any([~proof.fits, *(kinds for kinds, _, _ in conflicts)], axis=0)
            found += [(kinds & proof.fits, culprits, cause) for kinds, culprits, cause in conflicts]
    # An item that is barred from one type of container may still go in another.
    for kinds, culprits, cause in found:
        if (kinds & barred).any():
            raise _refusal(cargo, culprits, f" for {listed(cargo.names(kinds & barred))}{cause}")


def _refusal(cargo: Catalogue, culprits: Sequence[Statement], cause: str) -> InputError:
    quoted = [statement.quoted(cargo) for statement in dict.fromkeys(culprits)]
    if len(quoted) == 1:
        return InputError(f"The rule {quoted[0]} cannot hold{cause}. Change it, or make it a wish ('if possible').")
    return InputError(f"These rules contradict each other{cause}: {listed(quoted)}. Drop or change one.")


def _entails(relation: R, distance: float, forbidden: t.Forbid) -> bool:
    """Whether a pair that stands in `relation` is bound to stand in the forbidden one."""
    contact = relation <= R.TOUCHING
    if forbidden.relation == R.NEAR:
        return contact or (relation == R.NEAR and distance < forbidden.distance)
    implied = {relation, R.WITH, *_IMPLIES.get(relation, ())}
    implied |= {R.TOUCHING} if contact else set()
    implied |= {R.BESIDE, R.CROWDING} if R.IN_FRONT <= relation <= R.BESIDE else set()
    return forbidden.relation in implied


class _Proof:
    """The hard terms for one type of container."""

    def __init__(self, cargo: Catalogue, container: Container, terms: Sequence[tuple[Statement, t.Term]]) -> None:
        self.cargo, self.container, self.terms = cargo, container, terms
        self.extent = np.array(container.size, float)
        self.eps = 1e-12 * self.extent.max()
        self.present = cargo.quantity > 0
        self.sizes = cargo.orientations.copy()  # (k, 6, 3); infinite where there is none, or a rule took it
        self.fits = self._room_in([t.Region()], self.present)

    def _of(self, kind: type[T]) -> list[tuple[Statement, T]]:
        return [(statement, term) for statement, term in self.terms if isinstance(term, kind)]

    def _room_in(self, regions: Sequence[t.Region], kinds: BoolArray) -> BoolArray:
        room, sizes = np.zeros_like(kinds), self.sizes[kinds]
        for region in regions:
            low_min, low_max, high_min, high_max = np.array(astuple(region))
            with np.errstate(invalid="ignore"):
                first = np.maximum(np.maximum(low_min, 0), high_min - sizes)
                last = np.minimum(low_max, np.minimum(high_max, self.extent) - sizes)
            room[kinds] |= (first <= last + self.eps).all(2).any(1)
        return room

    def conflicts(self) -> Iterator[Conflict]:
        yield from self._orientations()
        yield from self._regions()
        yield from self._requirements()
        yield from self._circles()
        yield from self._groups()
        for (first, a), (second, b) in combinations(self._of(t.Balance), 2):
            if a.axis == b.axis and max(a.low, b.low) > min(a.high, b.high):
                yield self.present, (first, second), ""

    def _orientations(self) -> Iterator[Conflict]:
        oriented = self._of(t.Oriented)
        for _, term in oriented:
            for kind, allowed in term.sizes.items():
                self.sizes[kind, [tuple(size) not in allowed for size in self.sizes[kind].tolist()]] = np.inf
        for kind in np.flatnonzero(self.fits & ~self._room_in([t.Region()], self.present)).tolist():
            cause = "" if np.isfinite(self.sizes[kind]).any() else ", with the rotation that the list allows"
            yield np.arange(len(self.fits)) == kind, [s for s, term in oriented if kind in term.sizes], cause

    def _alike(self) -> Iterator[tuple[BoolArray, list[Statement], list[t.Region]]]:
        """Kinds that the same rules confine, with those rules and the regions that are left."""
        within = self._of(t.Within)
        if not within:
            return
        signatures, index = np.unique(np.array([term.kinds for _, term in within]).T, axis=0, return_inverse=True)
        for number, signature in enumerate(signatures):
            kinds, regions, culprits = index.ravel() == number, [t.Region()], []
            for statement, term in (within[i] for i in np.flatnonzero(signature)):
                if len(regions) * len(term.regions) <= _MOST_REGIONS:
                    regions = [intersection(a, b) for a, b in product(regions, term.regions)]
                    culprits.append(statement)
                    yield kinds, list(culprits), regions

    def _regions(self) -> Iterator[Conflict]:
        for statement, term in self._of(t.Within):
            yield term.kinds & ~self._room_in(term.regions, term.kinds), [statement], ": there is no room for it there"
        floor = t.Region(low_max=(np.inf, np.inf, 0))
        may_stand, lifting = self.present.copy(), []
        for kinds, culprits, regions in self._alike():
            yield kinds & ~self._room_in(regions, kinds), culprits, ""
            if (lifted := kinds & may_stand & ~self._room_in([intersection(r, floor) for r in regions], kinds)).any():
                may_stand &= ~lifted
                lifting.append(culprits[-1])
            for statement, needs in self._of(t.Require):
                if needs.relation in _LEAVES:
                    axis, far = FACES[_LEAVES[needs.relation]]
                    pinned = (r.high_min[axis] >= self.extent[axis] if far else r.low_max[axis] <= 0 for r in regions)
                    yield kinds & ~np.isnan(needs.pairs.first) & all(pinned), [*culprits, statement], ""
        if not may_stand.any() and self.cargo.problem.min_support != 0:
            yield self.present, lifting, ": something has to stand on the floor"

    def _requirements(self) -> Iterator[Conflict]:
        weight = np.nan_to_num(self.cargo.weight)
        stackable = np.array([item.stackable for item in self.cargo.items])
        for statement, needs in self._of(t.Require):
            a, b = (np.flatnonzero(~np.isnan(side)) for side in (needs.pairs.first, needs.pairs.second))
            if len(a) * len(b) > _MOST_CELLS or not len(b):
                continue
            a, culprits, cause = a[:, None], [statement], ""
            possible = needs.pairs.hold(a, b) & ((a != b) | (self.cargo.quantity[b] > 1))
            if needs.relation in (R.ON, R.UNDER) and (possible & ~stackable[b if needs.relation == R.ON else a]).any():
                possible &= stackable[b if needs.relation == R.ON else a]
                cause = ", as the list says that nothing may be stacked there"
            for other, term in self.terms:
                ruled_out = self._rules_out(term, needs, a, b, weight)
                if (possible & ruled_out).any():
                    possible &= ~ruled_out
                    culprits.append(other)
            yield np.isin(np.arange(len(weight)), a[~possible.any(1)]), culprits, cause

    @staticmethod
    def _rules_out(term: t.Term, needs: t.Require, a: np.ndarray, b: np.ndarray, weight: FloatArray) -> BoolArray:
        out = np.zeros((len(a), len(b)), bool)
        if isinstance(term, t.Forbid):
            if _entails(needs.relation, needs.distance, term):
                out |= term.pairs.hold(a, b)
            converse = R.WITH if needs.relation == R.OVER else _CONVERSE.get(needs.relation, needs.relation)
            if _entails(converse, needs.distance, term):
                out |= term.pairs.hold(b, a)
        elif needs.relation in (R.ON, R.UNDER):
            upper, lower = (a, b) if needs.relation == R.ON else (b, a)
            if isinstance(term, t.LoadLimit) and not term.most:
                out |= term.kinds[lower] & (weight[upper] > 0)
            if isinstance(term, t.Within) and all(region.low_max[2] <= 0 for region in term.regions):
                out |= term.kinds[upper]
        return out

    def _circles(self) -> Iterator[Conflict]:
        """Each A on a B and each B on an A: one of them would have to be the lowest."""
        for relation, converse in _CONVERSE.items():
            needs = []
            for statement, term in self._of(t.Require):
                first, second = ~np.isnan(term.pairs.first), ~np.isnan(term.pairs.second)
                if term.relation == relation:
                    needs.append((statement, first, second))
                elif term.relation == converse and second.sum() == 1:
                    needs += [(statement, second, first)] * int(self.cargo.quantity[second].sum() == 1)
            needs = [need for need in needs if need[2].any()]
            stuck = self.present.copy()
            while needs:
                waiting = [(s, first) for s, first, second in needs if (first & stuck).any() and stuck[second].all()]
                still = stuck & np.any([np.zeros_like(stuck), *(first for _, first in waiting)], axis=0)
                if (still == stuck).all():
                    yield stuck, [statement for statement, _ in waiting], ""
                    break
                stuck = still

    def _groups(self) -> Iterator[Conflict]:
        """A group that must share a container, against what may not share one."""
        for (statement, whole), (other, limit) in product(self._of(t.SameContainer), self._of(t.CountLimit)):
            totals = np.bincount(whole.labels + 1, limit.amounts * self.cargo.quantity)[whole.labels + 1]
            yield (whole.labels >= 0) & (totals > limit.most * (1 + 1e-9)), (statement, other), ""
        groups: list[tuple[Statement, t.SameContainer | t.Cluster]] = [*self._of(t.SameContainer), *self._of(t.Cluster)]
        for (statement, group), (other, term) in product(groups, self._of(t.Forbid)):
            members = np.flatnonzero(group.labels >= 0)
            cluster = isinstance(group, t.Cluster)
            if len(members) ** 2 > _MOST_CELLS or not _entails(R.TOUCHING if cluster else R.WITH, 0, term):
                continue
            a, b = members[:, None], members
            pairs = (group.labels[a] == group.labels[b]) & ((a != b) | (self.cargo.quantity[b] > 1))
            barred = pairs & (term.pairs.hold(a, b) | term.pairs.hold(b, a))
            stuck = barred.any(1)
            if term.relation != R.WITH:  # Others of the group could stand between the two.
                stuck &= ~(pairs & ~barred & (a != b)).any(1)
            yield np.isin(np.arange(len(self.present)), members[stuck]), (statement, other), ""

    def of_loaded_boxes(self) -> Iterator[Conflict]:
        """Boxes that are already loaded must be valid themselves, and break no rule that more boxes cannot mend."""
        fixed = self._of(t.Fixed)
        if not fixed:
            return
        everyone = [statement for statement, _ in fixed]
        counts = Counter(self.cargo.items[box.kind].name for _, box in fixed)
        if any(item.quantity is not None and counts[item.name] > item.quantity for item in self.cargo.items):
            yield self.present, everyone, ": more boxes are loaded than the list has"
        for ordinal in sorted({box.ordinal for _, box in fixed}):
            owners, boxes = zip(*((s, box) for s, box in fixed if box.ordinal == ordinal), strict=True)
            kinds, low, size = (np.array([getattr(box, part) for box in boxes]) for part in ("kind", "low", "size"))
            load = Load(self.cargo.problem, self.container, kinds, low, size)
            for fault in load_faults(load, loaded=len(load)):
                if fault.kind not in ("order", "walled in", "axles"):  # Any order will do, and more cargo is to come.
                    yield self.present, owners, f": {fault.cause}"
            for other, term in self.terms:
                lasting = t.Forbid | t.Within | t.Oriented | t.KeepClear | t.LayerLimit | t.CountLimit
                if isinstance(term, lasting) and np.any(breach(term, load)):
                    yield self.present, (*owners, other), ""
