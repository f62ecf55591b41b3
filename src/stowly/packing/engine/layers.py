"""Layers of one carton, and the pairs of them that interlock. Lengths are whole grid units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from stowly.cargo.problem import DEFAULT_SUPPORT, SQUARELY
from stowly.core.arrays import FloatArray
from stowly.packing.engine.partition import partition_seconds, partitioned, raster
from stowly.packing.instance.grids import EDGES, LOW, Grids, make_grids, split, table

Patch = tuple[int, int, int, int, int, int]
"""A grid within a layer: its low corner, the edges of one carton, and the counts along x and y."""

_LAYERS_OF_A_COUNT, _COUNTS_TRIED = 10, 3
_MOST_IN_A_ROW = 200


class Floor(NamedTuple):
    """What a layer is to cover, and the carton's base. Unless it `turns`, its first edge lies along the length."""

    length: int
    width: int
    first: int
    second: int
    turns: bool

    @property
    def edges(self) -> tuple[int, int, int, int]:
        return self.length, self.width, max(self.first, self.second), min(self.first, self.second)

    @property
    def has_patterns(self) -> bool:
        return self.turns and self.first != self.second and max(self[:2]) // min(self[2:4]) <= _MOST_IN_A_ROW


@dataclass(frozen=True)
class Layer:
    """Its patches reach both axes."""

    patches: tuple[Patch, ...]

    @classmethod
    def of(cls, patches: Sequence[Patch]) -> "Layer":
        kept = [patch for patch in patches if patch[4] and patch[5]]
        x, y = (min((patch[axis] for patch in kept), default=0) for axis in (0, 1))
        return cls(tuple(sorted((patch[0] - x, patch[1] - y, *patch[2:]) for patch in kept)))

    @cached_property
    def count(self) -> int:
        return sum(nx * ny for *_, nx, ny in self.patches)

    @cached_property
    def size(self) -> tuple[int, int]:
        length, width = (max((p[a] + p[2 + a] * p[4 + a] for p in self.patches), default=0) for a in (0, 1))
        return length, width

    def mirrored(self, along: bool, across: bool) -> "Layer":
        return Layer.of(
            [
                (-x - dx * nx if along else x, -y - dy * ny if across else y, dx, dy, nx, ny)
                for x, y, dx, dy, nx, ny in self.patches
            ]
        )

    @cached_property
    def mirrors(self) -> list["Layer"]:
        return list(dict.fromkeys(self.mirrored(along, across) for along, across in product((False, True), repeat=2)))

    def grids(self, box_type: int, frame: Sequence[int], z: int, height: int, layers: int = 1) -> Grids:
        """In the middle of a `frame` of these sizes along x and y, as columns of so many `layers`."""
        x, y = ((room - edge) // 2 for room, edge in zip(frame, self.size, strict=False))
        rows = np.array([(x + p[0], y + p[1], z, *p[2:4], height, *p[4:], layers) for p in self.patches])
        return make_grids([box_type] * len(rows), rows[:, :3], rows[:, 3:6], rows[:, 6:])

    @cached_property
    def cartons(self) -> FloatArray:
        """(count, 2, 2): the low and the high corner of each, from the middle of the layer."""
        rows = table(split(self.grids(0, self.size, 0, 1), 0, 1))
        low = rows[:, LOW][:, :2] - np.array(self.size) / 2
        return np.stack([low, low + rows[:, EDGES][:, :2]], 1)


def _fitted(x: int, y: int, length: int, width: int, dx: int, dy: int) -> Patch:
    return x, y, dx, dy, length // dx, width // dy


def plain_layer(floor: Floor) -> Layer:
    ways = [floor[2:4], floor[2:4][::-1]] if floor.turns else [floor[2:4]]
    return max(
        (Layer.of([_fitted(0, 0, floor.length, floor.width, *way)]) for way in ways), key=lambda each: each.count
    )


def _two_blocks(length: int, width: int, long: int, short: int) -> Iterator[list[Patch]]:
    """Some rows of cartons that lie one way, and then the rest the other way: centred, flush, or at opposite sides."""
    spare = width % short, width % long
    for rows, (first, second) in product(
        range(length // long + 1), ((spare[0] // 2, spare[1] // 2), (0, 0), (0, spare[1]))
    ):
        used = rows * long
        yield [_fitted(0, first, used, width, long, short), _fitted(used, second, length - used, width, short, long)]


def _pinwheels(length: int, width: int, long: int, short: int) -> Iterator[list[Patch]]:
    """Four blocks round a hole, of which opposite ones are alike."""
    for a, b in product(range(1, (length - short) // long + 1), range(1, (width - long) // short + 1)):
        c, d = (length - a * long) // short, (width - b * short) // long
        if (a * long - c * short) * (b * short - d * long) <= 0:
            lengthwise = [(x, y, long, short, a, b) for x, y in ((0, 0), (c * short, d * long))]
            yield [*lengthwise, *((x, y, short, long, c, d) for x, y in ((a * long, 0), (0, b * short)))]


@lru_cache(maxsize=4096)
def _simple_layers(floor: Floor) -> list[Layer]:
    """A few of each of the highest counts: the fullest first, and then the simplest."""
    if not floor.has_patterns:
        return [plain_layer(floor)]
    length, width, long, short = floor.edges
    turned = (
        [(y, x, dy, dx, ny, nx) for x, y, dx, dy, nx, ny in each] for each in _two_blocks(width, length, long, short)
    )
    by_count: dict[int, list[list[Patch]]] = {}
    for patches in (*_two_blocks(*floor.edges), *turned, *_pinwheels(*floor.edges)):
        by_count.setdefault(sum(nx * ny for *_, nx, ny in patches), []).append(patches)
    layers = []
    for count in sorted(by_count)[: -_COUNTS_TRIED - 1 : -1]:
        alike = sorted(dict.fromkeys(map(Layer.of, by_count[count])), key=lambda layer: len(layer.patches))
        layers += [alike[index] for index in np.unique(np.linspace(0, len(alike) - 1, _LAYERS_OF_A_COUNT).astype(int))]
    return layers


@lru_cache(maxsize=4096)
def seconds_to_be_sure(floor: Floor) -> float:
    """The nominal time of a search for a better layer than the simple ones; 0 if there can be none."""
    if not floor.has_patterns:
        return 0.0
    length, width, long, short = floor.edges
    usable = int(raster(length, long, short)[-1]) * int(raster(width, long, short)[-1])
    return 0.0 if _simple_layers(floor)[0].count >= usable // (long * short) else partition_seconds(*floor.edges)


def layers_on(floor: Floor, seconds: float) -> list[Layer]:
    """The best first. They are the best known if that takes no longer than these nominal seconds."""
    return _searched_layers(floor) if 0 < seconds_to_be_sure(floor) <= seconds else _simple_layers(floor)


@lru_cache(maxsize=256)
def _searched_layers(floor: Floor) -> list[Layer]:
    patches, simple = [], _simple_layers(floor)
    for x, y, length, width in partitioned(*floor.edges):
        patches += [(x, y, *own[2:]) for own in plain_layer(floor._replace(length=length, width=width)).patches]
    return [best, *simple] if (best := Layer.of(patches)).count > simple[0].count else simple


class Bond(NamedTuple):
    """Two layers that are laid in turn. `bridging` is the share of their cartons that rest on two or more."""

    lower: Layer
    upper: Layer
    bridging: float

    @property
    def frame(self) -> tuple[int, ...]:
        return tuple(map(max, self.lower.size, self.upper.size))

    def layer(self, turn: int) -> Layer:
        return self.upper if turn % 2 else self.lower


@lru_cache(maxsize=1024)
def bonds(layers: tuple[Layer, ...]) -> list[Bond]:
    """Those in which each layer carries the other, and some cartons bridge. The best bonded first."""
    found = []
    for lower, other in combinations_with_replacement(layers, 2):
        uppers = np.array([upper.cartons for upper in other.mirrors])[:, :, None]
        shared = np.minimum(uppers[..., 1, :], lower.cartons[:, 1]) - np.maximum(uppers[..., 0, :], lower.cartons[:, 0])
        shares = np.maximum(shared, 0).prod(-1) / np.ptp(lower.cartons[0], axis=0).prod()
        carried = np.minimum(shares.sum(1).min(1), shares.sum(2).min(1)) > DEFAULT_SUPPORT + 1e-6
        bridging = np.hstack(
            [each.sum(2) - each.max(2) >= 1 - SQUARELY for each in (shares, shares.swapaxes(1, 2))]
        ).mean(1)
        found += [
            Bond(lower, upper, share)
            for upper, share in zip(other.mirrors, (bridging * carried).tolist(), strict=True)
            if share
        ]
    return sorted(found, key=lambda bond: -bond.bridging)
