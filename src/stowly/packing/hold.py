"""One type of container, with the kinds, shapes and terms that the kernels need to fill it."""

from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

import numpy as np

from stowly.cargo import Container
from stowly.cargo.problem import DEFAULT_SUPPORT
from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.packing import traits
from stowly.packing.grids import cuboids, kind_counts, single_boxes
from stowly.packing.kernels import records as kernel
from stowly.packing.kernels.records import SLACK, Records, Setup, new_record
from stowly.packing.lowering import Row, orientation_bit
from stowly.rules import terms as t

if TYPE_CHECKING:
    from stowly.packing.freight import Freight

_ANY = 2**40
_FOLDED = (kernel.LOAD, kernel.SUPPORT, kernel.ORIENTED)  # When hard, these become limits of kinds and shapes.


class Hold:
    """`stock` like containers. One with an `ordinal` is that container of its type, and is always in the plan."""

    def __init__(
        self,
        freight: "Freight",
        container: Container,
        terms: list[t.Term],
        rows: list[Row],
        stock: float,
        ordinal: int | None,
    ) -> None:
        self.freight, self.container, self.terms, self.rows = freight, container, terms, rows
        self.stock, self.ordinal = stock, ordinal
        self.extent = tuple(map(freight.scale.exact, container.size))
        self.volume = float(self.extent[0]) * self.extent[1] * self.extent[2]
        self.payload = inf if container.max_weight is None else float(container.max_weight)
        for row in rows:
            if row.op == kernel.AXLES and row.hard:
                self.payload = min(self.payload, row.fields["front_most"] + row.fields["rear_most"])
        self.cost = 1.0 if container.cost is None else float(container.cost)
        self.fixed = self._fixed()
        self.fixed_counts = kind_counts(self.fixed[self.fixed["kind"] >= 0], len(freight.items))
        self.has_soft_rows = any(not row.hard for row in rows)
        self.spreads = container.door is not None and not len(self.fixed)
        """Its load is low when its stacks are, however tall some box that stands alone on the floor."""
        self._setups: dict[bool, Setup] = {}

    def _fixed(self) -> Records:
        """Boxes whose place is settled, lowest first, then zones (kind -1) that nothing else may enter."""
        scale = self.freight.scale
        fixed = [term for term in self.terms if isinstance(term, t.Fixed) and term.ordinal == self.ordinal]
        fixed.sort(key=lambda term: term.low[2])
        kinds = [self.freight.kind_of[term.kind] for term in fixed]
        lows, sizes = ([list(map(scale.exact, getattr(term, part))) for term in fixed] for part in ("low", "size"))
        zones = [
            [*map(scale.at_most, term.low), *map(scale.at_least, term.high)]
            for term in self.terms
            if isinstance(term, t.KeepClear) and term.hard
        ]
        for term, (x, y, z), (dx, dy, dz) in zip(fixed, lows, sizes, strict=True):
            if term.loaded:  # It cannot be moved out of the way to load what would lie behind or beneath it.
                zones.append([0, y, z, x, y + dy, z + dz] if self.container.door else [x, y, 0, x + dx, y + dy, z])
        if not fixed and not zones:
            return np.zeros(0, kernel.GRID)
        bounds = np.clip(np.array(zones, np.int64).reshape(-1, 6), 0, self.extent * 2)
        return np.concatenate(
            [single_boxes(kinds, lows, sizes), cuboids(bounds[(bounds[:, :3] < bounds[:, 3:]).all(1)])]
        )

    def _hard(self, op: int) -> list[Row]:
        return [row for row in self.rows if row.hard and row.op == op]

    @cached_property
    def _kinds(self) -> Records:
        freight, least = self.freight, self.freight.problem.min_support
        kinds = np.zeros(len(freight.items), kernel.KIND)
        kinds["weight"], kinds["value"] = freight.weight, freight.volume
        kinds["stackable"] = [item.stackable for item in freight.items]
        kinds["max_load"] = [inf if item.max_load is None else item.max_load for item in freight.items]
        kinds["support"] = DEFAULT_SUPPORT + 1e-8 if least is None else float(least) / SLACK
        for row in self._hard(kernel.LOAD):
            kinds["max_load"] = np.fmin(kinds["max_load"], row.keys[:, 0] * row.fields["amount"])
        for row in self._hard(kernel.SUPPORT):
            kinds["support"] = np.fmax(kinds["support"], row.keys[:, 0] * row.fields["amount"] / SLACK)
        return kinds

    def refusal(self, kind: int, size: tuple[int, ...]) -> str | None:
        """Why one box, standing this way, cannot be in this hold at all."""
        dx, dy, dz = size
        door, scale = self.container.door, self.freight.scale
        if dx > self.extent[0] or dy > self.extent[1] or dz > self.extent[2]:
            return "size"
        if door and (dy > scale.exact(door.width) or dz > scale.exact(door.height)):
            return "door"
        if self.freight.weight[kind] > self.payload * SLACK:
            return "weight"
        for row in self.rows:
            if not row.hard:
                break
            key = row.keys[kind, 0]
            if row.op == kernel.ORIENTED and key >= 0 and not int(key) & orientation_bit(*size):
                return "rule"
            if row.op == kernel.COUNT and key > row.fields["amount"] * SLACK:
                return "rule"
            if row.op == kernel.WITHIN and key > 0 and not any(self._can_meet(r, size) for r in row.regions):
                return "rule"
        return None

    def _can_meet(self, region: list[int], size: tuple[int, ...]) -> bool:
        return all(
            max(0, region[a], region[6 + a] - size[a])
            <= min(region[3 + a], min(region[9 + a], self.extent[a]) - size[a])
            for a in range(3)
        )

    @cached_property
    def shapes(self) -> Records:
        """Each way that each kind can stand here, by kind."""
        layers, most = self._most_layers().tolist(), np.where(self.waiting, 1, self.most_by_limits).tolist()
        rows = [
            (kind, *size, most[kind], _ANY, _ANY, layers[kind])
            for kind, sizes in enumerate(self.freight.orientations)
            for size in sizes
            if not self.refusal(kind, size)
        ]
        return np.array(rows, np.int64).reshape(-1, kernel.SHAPE.itemsize // 8).view(kernel.SHAPE).ravel()

    @cached_property
    def waiting(self) -> BoolArray:
        """The kinds that need a partner which may only come after them. They go in one box at a time."""
        keys = [row.keys[:, 0] for row in self._hard(kernel.REQUIRE) if row.fields.get("late")]
        return np.isfinite(np.reshape(keys, (-1, len(self.freight.items)))).sum(0) > 0

    @cached_property
    def most_by_limits(self) -> IntArray:
        """How many of each kind the payload and the counting terms allow."""
        limits = [(self.freight.weight, self.payload)]
        limits += [(np.nan_to_num(row.keys[:, 0]), row.fields["amount"]) for row in self._hard(kernel.COUNT)]
        most = np.full(len(self.freight.items), float(_ANY))
        for amounts, limit in limits:
            most = np.minimum(most, np.divide(limit * SLACK, amounts, out=most.copy(), where=amounts > 0))
        return most.astype(np.int64)

    def _most_layers(self) -> IntArray:
        kinds, layers = self._kinds, np.full(len(self._kinds), float(_ANY))
        np.divide(kinds["max_load"] * SLACK, kinds["weight"], out=layers, where=kinds["weight"] > 0)
        layers = np.where(kinds["stackable"], np.minimum(layers, _ANY) + 1, 1)
        for row in self._hard(kernel.LAYERS):
            layers = np.fmin(layers, row.keys[:, 0] * row.fields["amount"])
        for row in self._hard(kernel.WITHIN):
            if all(region[5] <= 0 for region in row.regions):  # On the floor.
                layers = np.fmin(layers, row.keys[:, 0])
        for row in self._hard(kernel.FORBID):
            if row.relation == t.Relation.ON and row.fields["compare"] == t.Compare.GREATER:
                layers[row.keys[:, 0] > row.keys[:, 1]] = 1
        return layers.astype(np.int64)

    @cached_property
    def takes(self) -> BoolArray:
        """Whether a box of each kind can be in this hold."""
        return np.bincount(self.shapes["kind"], minlength=len(self.freight.items)) > 0

    @cached_property
    def least_edges(self) -> IntArray:
        """(kinds, 3): the shortest that each kind can be along each axis."""
        least = np.full((len(self.freight.items), 3), max(self.extent) + 1)
        np.minimum.at(least, self.shapes["kind"], np.column_stack([self.shapes[edge] for edge in ("dx", "dy", "dz")]))
        return least

    def setup(self, soft: bool, values: FloatArray | None = None, extra: Row | None = None) -> Setup:
        """A fresh setup for the whole hold, with or without the soft terms, and perhaps one `extra` soft row."""
        if soft not in self._setups:
            self._setups[soft] = self._make_setup(
                [row for row in self.rows if row.hard or soft or "invites" in row.fields]
            )
        shared = self._make_setup([*self.rows, extra]) if extra else self._setups[soft]
        kinds = shared.kinds.copy()
        if values is not None:
            kinds["value"] = values
        return shared._replace(job=shared.job.copy(), kinds=kinds)

    def _make_setup(self, rows: list[Row]) -> Setup:
        kinds = self._kinds.copy()
        kinds["lowest"] = self.least_edges[:, 2]
        traits.describe(kinds, rows, self.freight.groups)
        rows = [row for row in rows if not (row.hard and row.op in _FOLDED)]
        terms, regions = np.zeros(len(rows), kernel.TERM), list[list[int]]()
        heaviest = max((row.weight for row in rows if not row.hard), default=1.0)
        for term, row in zip(terms, rows, strict=True):
            term["op"], term["weight"], term["first"] = row.op, row.weight / heaviest, len(regions)
            regions += row.regions
            term["last"] = len(regions)
            for name in row.fields.keys() - {"invites"}:
                term[name] = row.fields[name]
        ops = {row.op for row in rows}
        supported = self.freight.problem.min_support != 0
        loads = bool(np.isfinite(kinds["max_load"]).any()) or kernel.LOAD in ops
        stacks_matter = loads or kernel.SUPPORT in ops or kinds["support"].any() or not kinds["stackable"].all()
        job = new_record(
            kernel.JOB,
            **dict(zip(("x", "y", "z", "length", "width", "height"), self.extent * 2, strict=True)),
            ceiling=self.extent[2],
            phases=kinds["phase"].max() + 1,
            door=self.container.door is not None,
            supported=supported,
            columns=supported or stacks_matter,
            loads=loads,
            layered=loads or kernel.LAYERS in ops,
            terms=len(rows),
            soft=any(not row.hard and "invites" not in row.fields for row in rows),
            smooth=bool(ops & {kernel.PULL, kernel.ATTRACT}),
            whole=any(row.hard and (row.op >= kernel.BALANCE or row.fields.get("late")) for row in rows),
            clustered=kernel.CLUSTER in ops,
            movable_x=not len(self.fixed) and traits.movable(self.rows, 0),
            movable_y=not len(self.fixed) and traits.movable(self.rows, 1),
            payload=self.payload,
        )
        keys = np.array([row.keys for row in rows], float).reshape(len(rows), len(kinds), 3)
        return Setup(job, kinds, terms, keys, np.array(regions, np.int64).reshape(-1, 12))
