"""The primitive terms that rules lower themselves to. Kernels, guidance and inpainting know only these.

Terms are made for one type of container. Lengths and weights are in the problem's units, and an array over
kinds, (k,), has one entry per item of the problem.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from math import inf
from typing import Literal

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray, IntArray

Vector = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Term:
    weight: float = field(default=inf, kw_only=True)
    """Infinite for a hard term. A soft one costs this much for each box that breaks it; 1 is usual."""

    @property
    def hard(self) -> bool:
        return self.weight == inf


class Compare(IntEnum):
    GREATER = 0
    SAME = 1
    DIFFERENT = 2


@dataclass(frozen=True, eq=False)
class Pairs:
    """The ordered pairs of distinct boxes (a, b) for which `first[kind of a]` compares to `second[kind of b]`.

    NaN leaves a kind out. So one term says "heavier on lighter" or "of different customers", with no k x k table.
    """

    first: FloatArray
    second: FloatArray
    compare: Compare

    @classmethod
    def between(cls, first: BoolArray, second: BoolArray) -> "Pairs":
        return cls(np.where(first, 1.0, np.nan), np.where(second, 0.0, np.nan), Compare.GREATER)

    def hold(self, first_kinds: IntArray, second_kinds: IntArray) -> BoolArray:
        a, b = self.first[first_kinds], self.second[second_kinds]
        if self.compare == Compare.GREATER:
            return a > b
        return a == b if self.compare == Compare.SAME else (a < b) | (a > b)


class Relation(IntEnum):
    """How box a stands to box b in the same container. Touching means sharing part of a face."""

    ON = 0  # a rests directly on b
    UNDER = 1  # b rests directly on a
    IN_FRONT = 2  # a touches b, on the door's side
    BEHIND = 3
    LEFT = 4  # a touches b, on the side of smaller y
    RIGHT = 5
    BESIDE = 6  # any of the last four
    TOUCHING = 7
    NEAR = 8  # touching, or the straight-line gap is below `distance` (Forbid) or at most that (Require)
    OVER = 9  # a is anywhere above b, footprints overlapping
    BLOCKING = 10  # a is over b, or between b and the door
    PAST = 11  # a reaches more than `distance` further towards the door than b's front-wall face
    WITH = 12  # anywhere in the same container
    CROWDING = 13  # heights overlap, and the gap is below `distance` along both x and y
    SQUARELY_ON = 14  # a rests on b with nearly all of its base
    ASKEW_ON = 15  # a rests on b, and their footprints differ


@dataclass(frozen=True, eq=False)
class Forbid(Term):
    """No pair stands in the relation."""

    pairs: Pairs
    relation: Relation
    distance: float = 0.0


@dataclass(frozen=True, eq=False)
class Require(Term):
    """Every box with a `first` value stands in the relation to at least one box that it pairs with."""

    pairs: Pairs
    relation: Relation
    distance: float = 0.0


@dataclass(frozen=True)
class Region:
    """Inclusive bounds on a box's low and high corners. On the floor is `low_max` z = 0.

    Off the floor is `low_min` z = `JUST_ABOVE` times the container's height.
    """

    low_min: Vector = (-inf, -inf, -inf)
    low_max: Vector = (inf, inf, inf)
    high_min: Vector = (-inf, -inf, -inf)
    high_max: Vector = (inf, inf, inf)


JUST_ABOVE = 1e-9


@dataclass(frozen=True, eq=False)
class Within(Term):
    """Each of these boxes meets at least one of the regions. With none, they may not go in this container."""

    kinds: BoolArray
    regions: tuple[Region, ...]


@dataclass(frozen=True, eq=False)
class Margin(Within):
    """Its one region keeps these boxes this far from the four walls, which must move out with it if they shrink."""

    distance: float


@dataclass(frozen=True, eq=False)
class Oriented(Term):
    """Kind -> the sizes along (x, y, z) left to it, out of those that its item allows."""

    sizes: dict[int, tuple[Vector, ...]]


@dataclass(frozen=True, eq=False)
class LoadLimit(Term):
    kinds: BoolArray
    most: float


@dataclass(frozen=True, eq=False)
class LayerLimit(Term):
    """No chain of these boxes, each resting on the next, is longer than `most`."""

    kinds: BoolArray
    most: int


@dataclass(frozen=True, eq=False)
class Supported(Term):
    kinds: BoolArray
    share: float


@dataclass(frozen=True, eq=False)
class CountLimit(Term):
    """The `amounts` (k,) of one container's boxes add up to at most `most`: a count, or a weight."""

    amounts: FloatArray
    most: float


@dataclass(frozen=True, eq=False)
class Cluster(Term):
    """In each container, the boxes with one label (k,) form one face-connected cluster. -1 leaves a kind out."""

    labels: IntArray


@dataclass(frozen=True, eq=False)
class SameContainer(Term):
    """The placed boxes with one label (k,) are all in one container. -1 leaves a kind out."""

    labels: IntArray


@dataclass(frozen=True, eq=False)
class FewContainers(Term):
    """Soft only. Each of these kinds is in two containers at most."""

    kinds: BoolArray


@dataclass(frozen=True, eq=False)
class CompleteSets(Term):
    """Each container holds whole sets only, of `amounts` (k,) boxes of each kind; 0 leaves a kind out."""

    amounts: IntArray


@dataclass(frozen=True, eq=False)
class Aligned(Term):
    """Along the axis, these boxes share their low faces, their high faces or their centres."""

    kinds: BoolArray
    axis: int


@dataclass(frozen=True, eq=False)
class Priority(Term):
    """When not all fits, kinds go in by falling `levels` (k,). These add to the items' own priorities."""

    levels: IntArray


@dataclass(frozen=True, eq=False)
class LoadedBefore(Term):
    """In each container's loading order, every one of the `first` boxes comes before all the `later` ones."""

    first: BoolArray
    later: BoolArray


@dataclass(frozen=True, eq=False)
class Permitted(Term):
    """Soft only. It limits nothing, and is there so that a ban on the same thing can be refused."""

    kinds: BoolArray
    what: Literal["tipping", "stacking"]


@dataclass(frozen=True, eq=False)
class Balance(Term):
    """The cargo's centre of gravity lies between two coordinates."""

    axis: int
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Axles(Term):
    """The cargo's weight, shared by the lever rule between two axles at these x, overloads neither on any leg."""

    front_x: float
    rear_x: float
    front_most: float
    rear_most: float


@dataclass(frozen=True, eq=False)
class KeepClear(Term):
    """No box enters this cuboid."""

    low: Vector
    high: Vector


@dataclass(frozen=True, eq=False)
class Fixed(Term):
    """A box that is already loaded, in the `ordinal`-th container of this type. It is one of its item's quantity."""

    kind: int
    low: Vector
    size: Vector
    ordinal: int = 0
    loaded: bool = True
    """True: it is in there now, so nothing can be loaded behind it. False: only its place is settled."""


@dataclass(frozen=True, eq=False)
class Pull(Term):
    """Soft only. Each box costs `slopes[kind]` (k, 3) times its centre, taken as a share of the container's edges.

    With `target`, in such shares too, it costs the slopes times its distance from there along each axis.
    """

    slopes: FloatArray
    target: Vector | None = None


@dataclass(frozen=True, eq=False)
class Attract(Term):
    """Soft only. Each first box costs `sign` times its mean centre distance to those it pairs with.

    The distance is a share of the container's diagonal. A sign of -1 repels.
    """

    pairs: Pairs
    sign: float = 1.0


@dataclass(frozen=True, eq=False)
class Custom(Term):
    """A formula or a caller's function: it guides sampling and ranks whole plans, and enters no kernel.

    Each function takes centres (batch, n, 3), sizes (batch, n, 3) and kinds (n,). `cost` gives (batch, n), and when
    the term is hard it must be 0; `gradient` (of the summed cost, by the centres) and `inpaint` give (batch, n, 3).
    """

    cost: Callable[[FloatArray, FloatArray, IntArray], FloatArray] | None = None
    gradient: Callable[[FloatArray, FloatArray, IntArray], FloatArray] | None = None
    inpaint: Callable[[FloatArray, FloatArray, IntArray], FloatArray] | None = None


@dataclass(frozen=True, eq=False)
class Compact(Term):
    """Soft only. What a compact load means here: a low top, or few loading metres."""

    goal: Literal["low", "short"]


@dataclass(frozen=True, eq=False)
class EvenWeights(Term):
    """Soft only. The containers weigh about the same."""
