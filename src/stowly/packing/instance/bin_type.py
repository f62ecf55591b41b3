"""One type of container, and what each box type may do in it."""

from dataclasses import astuple
from decimal import Decimal
from functools import cached_property
from math import inf
from typing import Literal

import numpy as np

from stowly.cargo import Container, Problem
from stowly.cargo.charges import cost_of
from stowly.cargo.handling import crew_for
from stowly.cargo.problem import DEFAULT_SUPPORT
from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.packing.instance.box_types import BoxTypes
from stowly.packing.instance.constraints import Constraint, Op, orientation_bit
from stowly.packing.instance.grids import LOADED, Grid, Grids, box_counts, clear_zones, single_boxes, table
from stowly.packing.instance.records import Record, Records, from_rows, joined, new_records
from stowly.packing.instance.scale import SLACK
from stowly.rules import terms as t

Refusal = Literal["size", "door", "forklift", "weight", "rule"]

_ANY = 2**40


def least_cost(container: Container, problem: Problem) -> float:
    """Of any load in it. Where nothing has a price, each container counts as 1."""
    smallest = container.resized(*[Decimal(0)] * 3) if container.shrink else container
    return 1.0 if (cost := cost_of(smallest, 0.0, problem.units)) is None else cost


class Shape(Record):
    """One way for a box type to stand, and how many may go in one grid: in all, and along each axis."""

    box_type: int
    dx: int
    dy: int
    dz: int
    most: int
    nx: int
    ny: int
    nz: int


class BinType:
    """`stock` like containers. One with an `ordinal` is that container of its type, and is always in the plan."""

    def __init__(
        self,
        boxes: BoxTypes,
        container: Container,
        terms: list[t.Term],
        constraints: list[Constraint],
        stock: float,
        ordinal: int | None,
    ) -> None:
        self.boxes, self.container, self.terms, self.constraints = boxes, container, terms, constraints
        self.stock, self.ordinal = stock, ordinal
        self.extent = tuple(map(boxes.scale.exact, container.size))
        self.volume = float(self.extent[0]) * self.extent[1] * self.extent[2]
        self.payload = inf if container.max_weight is None else float(container.max_weight)
        for axles in self._hard(Op.AXLES):
            self.payload = min(self.payload, axles.fields["front_most"] + axles.fields["rear_most"])
        self.cost = least_cost(container, boxes.problem)
        self.crew = crew_for(boxes.problem, container)
        settled = self._settled_boxes()
        self.already_loaded = settled[settled["before"] == LOADED]
        """As they were listed."""
        self.fixed = self._with_zones(settled.take(np.argsort(settled["z0"], kind="stable")))
        """Boxes whose place is settled, lowest first, then zones that nothing else may enter."""
        self.fixed_counts = box_counts(self.fixed[self.fixed["box_type"] >= 0], len(boxes))
        self.has_soft_constraints = any(not constraint.hard for constraint in constraints)
        self.spreads = not container.loads_from_above and not len(settled)
        """Its load is low when its stacks are, however tall some box that stands alone on the floor."""

    def _settled_boxes(self) -> Grids:
        fixed = [term for term in self.terms if isinstance(term, t.Fixed) and term.ordinal == self.ordinal]
        if not fixed:
            return new_records(Grid, 0)
        lows, sizes = ([list(map(self.boxes.scale.exact, getattr(f, part))) for f in fixed] for part in ("low", "size"))
        boxes = single_boxes([self.boxes.of_item[term.kind] for term in fixed], lows, sizes)
        boxes["before"] = [LOADED * term.loaded for term in fixed]
        return boxes

    def _with_zones(self, settled: Grids) -> Grids:
        scale = self.boxes.scale
        zones = [
            [*map(scale.at_most, term.low), *map(scale.at_least, term.high)]
            for term in self.terms
            if isinstance(term, t.KeepClear) and term.hard
        ]
        # A loaded box cannot be moved out of the way to load what would lie behind or beneath it.
        for x0, y0, z0, x1, y1, z1 in table(self.already_loaded)[:, :6].tolist():
            zones.append([0, y0, z0, x0, y1, z1] if self.container.openings == ("rear",) else [x0, y0, 0, x1, y1, z0])
        if not zones:
            return settled
        bounds = np.clip(np.array(zones, np.int64).reshape(-1, 6), 0, self.extent * 2)
        return joined(settled, clear_zones(bounds[(bounds[:, :3] < bounds[:, 3:]).all(1)]))

    def _hard(self, op: Op) -> list[Constraint]:
        return [constraint for constraint in self.constraints if constraint.hard and constraint.op == op]

    @cached_property
    def judges_whole_loads(self) -> bool:
        """Whether some hard constraint can only be decided once the load is finished."""
        return any(each.hard and (each.op >= Op.BALANCE or each.fields.get("late")) for each in self.constraints)

    @cached_property
    def door(self) -> tuple[int, int]:
        """The width and height of the rear opening."""
        door, exact = self.container.door, self.boxes.scale.at_most
        width, height = (exact(float(door.width)), exact(float(door.height))) if door else self.extent[1:]
        return min(width, self.extent[1]), min(height, self.extent[2])

    @cached_property
    def lifted(self) -> BoolArray:
        """The box types that go in by forklift."""
        return (
            np.array([self.crew.lifts(item) for item in self.boxes.items])
            if self.crew
            else np.zeros(len(self.boxes), bool)
        )

    @cached_property
    def stackable(self) -> BoolArray:
        return np.array([item.stackable for item in self.boxes.items])

    @cached_property
    def max_load(self) -> FloatArray:
        most = np.array([inf if item.max_load is None else item.max_load for item in self.boxes.items], float)
        for limit in self._hard(Op.LOAD):
            most = np.fmin(most, limit.keys[:, 0] * limit.fields["amount"])
        return most

    @cached_property
    def support(self) -> FloatArray:
        """The share of each box type's base that must rest on something."""
        least = self.boxes.problem.min_support
        share = np.full(len(self.boxes), DEFAULT_SUPPORT + 1e-8 if least is None else float(least) / SLACK)
        for limit in self._hard(Op.SUPPORT):
            share = np.fmax(share, limit.keys[:, 0] * limit.fields["amount"] / SLACK)
        return share

    def refusal(self, box_type: int, size: tuple[int, ...]) -> Refusal | None:
        """Why one box, standing this way, cannot be in this bin at all."""
        dx, dy, dz = size
        if dx > self.extent[0] or dy > self.extent[1] or dz > self.extent[2]:
            return "size"
        width, height = self.door if self.container.openings == ("rear",) else self.extent[1:]
        if dy > width or dz > height:
            return "door"
        if self.lifted[box_type] and self.crew and "top" not in self.container.openings:
            play, lift = map(self.boxes.scale.at_least, (self.crew.play, self.crew.lift))
            if dz + lift > min(height, self.extent[2]) or (dy + play > width and self.container.openings == ("rear",)):
                return "forklift"
        if self.boxes.weight[box_type] > self.payload * SLACK:
            return "weight"
        return "rule" if any(each.hard and self._bars(each, box_type, size) for each in self.constraints) else None

    def _bars(self, constraint: Constraint, box_type: int, size: tuple[int, ...]) -> bool:
        op, key = constraint.op, constraint.keys[box_type, 0]
        if op == Op.ORIENTED:
            return bool(key >= 0 and not int(key) & orientation_bit(*size))
        if op == Op.COUNT:
            return bool(key > constraint.fields["amount"] * SLACK)
        return bool(op == Op.WITHIN and key > 0 and not any(self._can_meet(r, size) for r in constraint.regions))

    def _can_meet(self, region: list[int], size: tuple[int, ...]) -> bool:
        return all(
            max(0, region[a], region[6 + a] - size[a])
            <= min(region[3 + a], min(region[9 + a], self.extent[a]) - size[a])
            for a in range(3)
        )

    @cached_property
    def shapes(self) -> Records[Shape]:
        """Each way that each box type can stand here, by box type."""
        layers, most = self._most_layers().tolist(), np.where(self.waiting, 1, self.most_by_limits).tolist()
        rows = [
            (box_type, *size, most[box_type], _ANY, _ANY, layers[box_type])
            for box_type, sizes in enumerate(self.boxes.orientations)
            for size in sizes
            if not self.refusal(box_type, size)
        ]
        return from_rows(Shape, np.array(rows, np.int64).ravel())

    @cached_property
    def margins(self) -> IntArray:
        """How far each box type must stay from the four walls."""
        margins = np.zeros(len(self.boxes), np.int64)
        for term in (term for term in self.terms if isinstance(term, t.Margin)):
            margins = np.maximum(margins, term.kinds[self.boxes.first_item] * self.boxes.scale.at_least(term.distance))
        return margins

    @cached_property
    def shrinks(self) -> BoolArray:
        """The axes along which it may be cut down: those on which no hard rule depends on its size."""
        held = np.full(3, not self.container.shrink)
        for term in (term for term in self.terms if term.hard):
            if isinstance(term, t.Balance):
                held[term.axis] = True
            elif isinstance(term, t.Within) and not isinstance(term, t.Margin):
                bounds = np.array([astuple(region) for region in term.regions]).reshape(-1, 3)
                held |= (np.isfinite(bounds) & (bounds > 2 * t.JUST_ABOVE * float(self.container.height))).any(0)
        return ~held

    @cached_property
    def lying(self) -> BoolArray:
        """Which of the shapes are cylinders on their sides."""
        box_types, square = self.shapes["box_type"], self.shapes["dx"] == self.shapes["dy"]
        return (self.boxes.diameter[box_types] > 0) & ~(square & self.boxes.may_stand[box_types])

    @cached_property
    def interlocks(self) -> BoolArray:
        """The box types that may not stand in columns."""
        return self._banned_from(t.Relation.SQUARELY_ON)

    @cached_property
    def in_columns(self) -> BoolArray:
        """The box types that may stand in nothing else."""
        return self._banned_from(t.Relation.ASKEW_ON)

    def _banned_from(self, relation: t.Relation) -> BoolArray:
        bans = [ban.sides[0] for ban in self._hard(Op.FORBID) if ban.relation == relation]
        return np.any([np.zeros(len(self.boxes), bool), *bans], axis=0)

    @cached_property
    def waiting(self) -> BoolArray:
        """The box types that need a partner which may only come after them. They go in one box at a time."""
        keys = [need.keys[:, 0] for need in self._hard(Op.REQUIRE) if need.fields.get("late")]
        return np.isfinite(np.reshape(keys, (-1, len(self.boxes)))).sum(0) > 0

    @cached_property
    def most_by_limits(self) -> IntArray:
        """How many of each box type the payload and the counting terms allow."""
        limits = [(self.boxes.weight, self.payload)]
        limits += [(np.nan_to_num(count.keys[:, 0]), count.fields["amount"]) for count in self._hard(Op.COUNT)]
        most = np.full(len(self.boxes), float(_ANY))
        for amounts, limit in limits:
            most = np.minimum(most, np.divide(limit * SLACK, amounts, out=most.copy(), where=amounts > 0))
        return most.astype(np.int64)

    def _most_layers(self) -> IntArray:
        weight, layers = self.boxes.weight, np.full(len(self.boxes), float(_ANY))
        np.divide(self.max_load * SLACK, weight, out=layers, where=weight > 0)
        layers = np.where(self.stackable, np.minimum(layers, _ANY) + 1, 1)
        for limit in self._hard(Op.LAYERS):
            layers = np.fmin(layers, limit.keys[:, 0] * limit.fields["amount"])
        for within in self._hard(Op.WITHIN):
            if all(region[5] <= 0 for region in within.regions):  # On the floor.
                layers = np.fmin(layers, within.keys[:, 0])
        for ban in self._hard(Op.FORBID):
            if ban.relation == t.Relation.ON and ban.fields["compare"] == t.Compare.GREATER:
                layers[ban.keys[:, 0] > ban.keys[:, 1]] = 1
        return layers.astype(np.int64)

    @cached_property
    def takes(self) -> BoolArray:
        """Whether a box of each type can be in this bin."""
        return np.bincount(self.shapes["box_type"], minlength=len(self.boxes)) > 0

    @cached_property
    def least_edges(self) -> IntArray:
        """(box types, 3): the shortest that each can be along each axis."""
        least, shapes = np.full((len(self.boxes), 3), max(self.extent) + 1), self.shapes
        np.minimum.at(least, shapes["box_type"], np.column_stack([shapes[edge] for edge in ("dx", "dy", "dz")]))
        return least
