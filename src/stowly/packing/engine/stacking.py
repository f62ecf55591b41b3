"""The ways to stack one box type in whole layers, within a bin type's limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from stowly.core.arrays import IntArray
from stowly.packing.engine.layers import Bond, Floor, Layer, bonds, layers_on, plain_layer, seconds_to_be_sure
from stowly.packing.instance import BinType
from stowly.packing.instance.bin_type import Shape
from stowly.packing.instance.grids import HIGH, LOW, Grids, split, table
from stowly.packing.instance.records import joined

_MOST_BONDED = 150  # Cartons in a layer.
_USUAL_SECONDS = 0.002
_SECONDS_FOR_LAYERS: WeakKeyDictionary[BinType, float] = WeakKeyDictionary()


@dataclass(frozen=True)
class Stacking:
    """Up to `layers` layers of one shape. In columns, both layers of the bond are the same."""

    bond: Bond
    shape: Shape
    layers: int

    def count(self, layers: int) -> int:
        return (layers + 1) // 2 * self.bond.lower.count + layers // 2 * self.bond.upper.count

    def layers_for(self, count: int) -> int:
        """The fewest that hold so many boxes."""
        pairs, rest = divmod(count, self.count(2))
        return 2 * pairs + (rest > 0) + (rest > self.bond.lower.count)

    def grids(self, count: int, frame: tuple[int, ...], z: int = 0) -> Grids:
        """In the middle of a `frame`. If the top layer is not whole, it keeps the boxes nearest its middle."""
        box_type, height, layers = self.shape.box_type, self.shape.dz, self.layers_for(count)
        parts = [self.bond.layer(turn).grids(box_type, frame, z + turn * height, height) for turn in range(layers)]
        if spare := self.count(layers) - count:
            top = split(parts[-1], 0, 1)
            distances = np.linalg.norm((table(top)[:, LOW] + table(top)[:, HIGH])[:, :2] - frame[:2], axis=1)
            parts[-1] = top.take(np.sort(np.argsort(distances, kind="stable")[:-spare]))
        return joined(*parts)


def floors_of(bin_type: BinType, box_type: int) -> list[tuple[Floor, Shape]]:
    """One for each way up in which a box may stand. A cylinder has none."""
    shapes, (length, width, _) = bin_type.shapes[bin_type.shapes["box_type"] == box_type], bin_type.extent
    ways = {(int(shape.dx), int(shape.dy), int(shape.dz)): shape for shape in shapes}
    floors = [(Floor(length, width, dx, dy, (dy, dx, dz) in ways), shape) for (dx, dy, dz), shape in ways.items()]
    distinct = [(floor, shape) for floor, shape in floors if floor.first >= floor.second or not floor.turns]
    return [] if bin_type.boxes.diameter[box_type] else distinct


def best_layers(bin_type: BinType, floor: Floor) -> list[Layer]:
    """The fullest first. One overhangs its pallet only if it gains by that."""
    seconds = _SECONDS_FOR_LAYERS.get(bin_type, _USUAL_SECONDS)
    layers = layers_on(floor, seconds)
    if not (overhang := bin_type.boxes.scale.exact(bin_type.container.overhang or 0)):
        return layers
    on_deck = layers_on(floor._replace(length=floor.length - 2 * overhang, width=floor.width - 2 * overhang), seconds)
    return [layer for layer in layers if layer.count > on_deck[0].count] + [layer for layer in on_deck if layer.count]


def spend_on_layers(bin_type: BinType, cargo: IntArray, seconds: float) -> float:
    """Let the best layers of this cargo take so long to find. Returns the nominal time that they will add."""
    allowed, spent = _SECONDS_FOR_LAYERS.get(bin_type, _USUAL_SECONDS), 0.0
    floors = [(floor, cargo[each]) for each in np.flatnonzero(cargo).tolist() for floor, _ in floors_of(bin_type, each)]
    for cost in sorted(map(seconds_to_be_sure, {floor for floor, stock in floors if stock > plain_layer(floor).count})):
        if cost > allowed and spent + cost <= seconds:
            _SECONDS_FOR_LAYERS[bin_type], spent = cost, spent + cost
    return spent


def stackings(bin_type: BinType, box_type: int, height: int, count: int | None = None) -> Iterator[Stacking]:
    """Those no higher than this that hold `count` boxes. With no count, those with the fullest layers that are allowed.

    Whether the boxes can bear each other as they lie is for the feasibility test to say.
    """
    insists, in_columns = bin_type.interlocks[box_type], bin_type.in_columns[box_type]
    for floor, shape in floors_of(bin_type, box_type):
        if not (most := int(min(shape.nz, height // shape.dz))):
            continue
        layers = best_layers(bin_type, floor)
        fewest = -(-count // most) if count else 1 if insists or bin_type.container.overhang else layers[0].count
        layers = [layer for layer in layers if layer.count >= fewest]
        bonded = [] if in_columns or most == 1 else bonds(tuple(each for each in layers if each.count <= _MOST_BONDED))
        yield from (Stacking(bond, shape, most) for bond in bonded if bond.bridging == 1 or not insists)
        yield from (Stacking(Bond(layer, layer, 0.0), shape, 1 if insists else most) for layer in layers)
