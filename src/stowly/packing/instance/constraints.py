"""Rule terms, and the items' own needs, as constraints for the engine."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import inf
from typing import Any

import numpy as np

from stowly.cargo import Container, Problem
from stowly.core.arrays import BoolArray, FloatArray
from stowly.packing.instance.scale import Scale
from stowly.rules import terms as t
from stowly.rules.grouping import alone_terms


class Op(IntEnum):
    """What a constraint tests. Those from `BALANCE` on are decided by the whole load."""

    FORBID = 0
    REQUIRE = 1
    WITHIN = 2
    ORIENTED = 3
    LAYERS = 4
    COUNT = 5
    CLUSTER = 6
    ALIGNED = 7
    LOAD = 8
    SUPPORT = 9
    PULL = 10
    ATTRACT = 11
    TURN = 12
    BALANCE = 13
    AXLES = 14


@dataclass
class Constraint:
    """A term in grid units. `keys` has three numbers for each item or box type, NaN where it leaves one out."""

    op: Op
    keys: FloatArray
    weight: float
    fields: dict[str, float] = field(default_factory=dict)
    regions: list[list[int]] = field(default_factory=list)

    @property
    def hard(self) -> bool:
        return self.weight == inf

    @property
    def sides(self) -> tuple[BoolArray, BoolArray]:
        """Those that it binds, and those that they pair with."""
        return ~np.isnan(self.keys[:, 0]), ~np.isnan(self.keys[:, 1])

    @property
    def relation(self) -> int | None:
        return int(self.fields["relation"]) if "relation" in self.fields else None


def item_terms(problem: Problem) -> list[t.Term]:
    """Some boxes ship alone. No box of a later stop lies over one of an earlier stop, or between it and the door."""
    alone = np.array([bool(item.alone) for item in problem.items])
    terms = alone_terms(alone) if alone.any() else []
    if len({item.stop for item in problem.items} - {None}) > 1:
        stops = np.array([np.nan if item.stop is None else item.stop for item in problem.items], float)
        terms.append(t.Forbid(t.Pairs(stops, stops, t.Compare.GREATER), t.Relation.BLOCKING))
    return terms


def lower(terms: list[t.Term], problem: Problem, container: Container, scale: Scale) -> list[Constraint]:
    """The rows of the terms that act inside one container, hard ones first."""
    rows = [row for term in terms for row in _rows(term, len(problem.items), container, scale)]
    _mark_late(rows)
    return sorted(rows, key=lambda row: not row.hard)


def _members(kinds: BoolArray) -> FloatArray:
    return np.where(kinds, 1.0, np.nan)


def _region(region: t.Region, scale: Scale) -> list[int]:
    bounds = (region.low_min, region.low_max, region.high_min, region.high_max)
    return [(scale.at_most if i % 2 else scale.at_least)(x) for i, bound in enumerate(bounds) for x in bound]


def _outside(zone: t.KeepClear) -> tuple[t.Region, ...]:
    def only(axis: int, value: float, rest: float) -> t.Vector:
        return (value if axis == 0 else rest, value if axis == 1 else rest, value if axis == 2 else rest)

    before = [t.Region(high_max=only(axis, zone.low[axis], inf)) for axis in range(3)]
    return (*before, *(t.Region(low_min=only(axis, zone.high[axis], -inf)) for axis in range(3)))


def orientation_bit(dx: float, dy: float, dz: float) -> int:
    """Each way of standing one box has a bit of its own."""
    return 1 << (int(dx > dy) + 2 * int(dx > dz) + 4 * int(dy > dz))


def _rows(term: t.Term, items: int, container: Container, scale: Scale) -> list[Constraint]:
    def row(op: Op, *columns: FloatArray, regions: tuple[t.Region, ...] = (), **fields: Any) -> Constraint:
        keys = np.full((items, 3), np.nan)
        for index, column in enumerate(columns):
            keys[:, index] = column
        return Constraint(op, keys, term.weight, fields, [_region(region, scale) for region in regions])

    def pair_row(op: Op, pairs: t.Pairs, **fields: Any) -> Constraint:
        return row(op, pairs.first, pairs.second, compare=pairs.compare, **fields)

    match term:
        case t.Forbid(pairs=pairs) | t.Require(pairs=pairs):
            op = Op.FORBID if isinstance(term, t.Forbid) else Op.REQUIRE
            rows = [pair_row(op, pairs, relation=term.relation, amount=term.distance * scale.factor)]
            return rows + (_invitation(rows[0]) if op == Op.REQUIRE else [])
        case t.Within():
            return [row(Op.WITHIN, _members(term.kinds), regions=term.regions)]
        case t.KeepClear() if not term.hard:
            return [row(Op.WITHIN, np.ones(items), regions=_outside(term))]
        case t.Oriented():
            masks = np.full(items, np.nan)
            for kind, sizes in term.sizes.items():
                masks[kind] = sum({orientation_bit(*size) for size in sizes})
            return [row(Op.ORIENTED, masks)]
        case t.LoadLimit():
            return [row(Op.LOAD, _members(term.kinds), amount=term.most)]
        case t.Supported():
            return [row(Op.SUPPORT, _members(term.kinds), amount=term.share)]
        case t.LayerLimit():
            return [row(Op.LAYERS, _members(term.kinds), amount=term.most)]
        case t.CountLimit():
            return [row(Op.COUNT, np.where(term.amounts > 0, term.amounts, np.nan), amount=term.most)]
        case t.Cluster():
            labels = np.where(term.labels < 0, np.nan, term.labels)
            return [pair_row(Op.CLUSTER, t.Pairs(labels, labels, t.Compare.SAME), relation=t.Relation.TOUCHING)]
        case t.Aligned():
            members = _members(term.kinds)
            return [pair_row(Op.ALIGNED, t.Pairs(members, members, t.Compare.SAME), axis=term.axis)]
        case t.LoadedBefore() if term.hard:
            return [row(Op.TURN, _members(term.first), _members(term.later))]
        case t.Balance():
            return [row(Op.BALANCE, axis=term.axis, low=term.low * scale.factor, high=term.high * scale.factor)]
        case t.Axles():
            low, high = term.front_x * scale.factor, term.rear_x * scale.factor
            return [row(Op.AXLES, low=low, high=high, front_most=term.front_most, rear_most=term.rear_most)]
        case t.Pull():
            pull = row(Op.PULL, *term.slopes.T)
            if term.target is not None:
                target = [
                    scale.exact(share * float(edge)) for share, edge in zip(term.target, container.size, strict=True)
                ]
                pull.regions = [target * 4]
            return [pull]
        case t.Attract():
            return [pair_row(Op.ATTRACT, term.pairs, amount=term.sign)]
    return []  # The rest shape the search outside the kernels.


def _invitation(need: Constraint) -> list[Constraint]:
    """A box that needs another on it cannot ask for that when it is placed, so only partners are drawn onto it."""
    if need.relation != t.Relation.UNDER:
        return []
    sign = -1 if need.fields["compare"] == t.Compare.GREATER else 1
    fields = {**need.fields, "relation": t.Relation.ON, "invites": 1}
    subjects, partners = ~np.isnan(need.keys[:, :2].T)
    strangers = t.Pairs.between(~partners, subjects)
    keys = np.column_stack([strangers.first, strangers.second, strangers.first])
    keep_off = Constraint(Op.FORBID, keys, 1.0, {**fields, "compare": strangers.compare})
    return [Constraint(Op.REQUIRE, sign * need.keys[:, [1, 0, 2]], 0.5, fields), keep_off]


def _mark_late(rows: list[Constraint]) -> None:
    """A need whose partner may only come afterwards is judged on the finished load."""
    needs = [row for row in rows if row.op == Op.REQUIRE and "invites" not in row.fields]
    subjects, partners = ([~np.isnan(row.keys[:, side]) for row in needs] for side in (0, 1))
    waits = np.array([[(mine & theirs).any() for theirs in subjects] for mine in partners]).reshape(
        len(needs), len(needs)
    )
    for middle in range(len(needs)):
        waits |= waits[:, middle, None] & waits[middle]
    for index, row in enumerate(needs):
        row.fields["late"] = bool(waits[index, index]) or row.relation == t.Relation.UNDER
