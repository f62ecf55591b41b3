"""Blocks of one box type that are not plain grids: the best layers, interlocked stacks and staggered cylinders."""

from collections.abc import Iterator

import numpy as np

from stowly.core.arrays import BoolArray, IntArray
from stowly.packing.engine.layers import plain_layer
from stowly.packing.engine.stacking import best_layers, floors_of, stackings
from stowly.packing.engine.staggering import MOST_CIRCLES, nested_patterns, upright_patterns
from stowly.packing.instance import BinType
from stowly.packing.instance.bin_type import Shape
from stowly.packing.instance.grids import Grids, make_grids, merged, split

_MAIN_SHARE = 0.25  # Of the cargo's volume. Lesser products seldom get a floor to themselves.
_MOST_PARTS = 20_000
_BONDS_OFFERED = 3


def main_products(bin_type: BinType, cargo: IntArray) -> BoolArray:
    volumes = cargo * bin_type.boxes.volume
    return (cargo > 2) & (volumes >= _MAIN_SHARE * volumes.sum())


def pattern_blocks(bin_type: BinType, left: IntArray, depth: int | None) -> list[Grids]:
    """The parts of each block, in an order in which they can be placed. A crew's are no deeper than `depth`."""
    found: list[Grids] = []
    stock, parts = np.minimum(left, bin_type.most_by_limits), 0
    wanted = np.flatnonzero(
        main_products(bin_type, left) | ((bin_type.interlocks | (bin_type.boxes.diameter > 0)) & (stock > 1))
    )
    for box_type in wanted[np.argsort(-(left * bin_type.boxes.volume)[wanted], kind="stable")].tolist():
        for block in _blocks_of(bin_type, box_type, int(stock[box_type]), depth):
            if (parts := parts + len(block)) > _MOST_PARTS:
                return found
            found.append(block)
    return found


def _blocks_of(bin_type: BinType, box_type: int, stock: int, depth: int | None) -> Iterator[Grids]:
    if bin_type.boxes.diameter[box_type]:
        for index in np.flatnonzero(bin_type.shapes["box_type"] == box_type).tolist():
            yield from (_lying if bin_type.lying[index] else _upright)(bin_type, bin_type.shapes[index], stock)
    if bin_type.interlocks[box_type]:
        ways = (way for way in stackings(bin_type, box_type, bin_type.extent[2]) if way.bond.bridging)
        for way in sorted(ways, key=lambda way: -way.count(way.layers))[:_BONDS_OFFERED]:
            most = min(stock, way.count(way.layers))
            for count in {most, *map(way.count, _some(way.layers_for(most) - 1))}:
                yield way.grids(count, way.bond.frame)
    for floor, shape in floors_of(bin_type, box_type):
        if (
            stock > (plain := plain_layer(floor).count)
            and plain < (layer := best_layers(bin_type, floor)[0]).count <= MOST_CIRCLES
        ):
            most = 1 if bin_type.interlocks[box_type] else min(shape.nz, bin_type.extent[2] // shape.dz)
            for layers in _some(min(most, stock // layer.count)):
                grids = layer.grids(box_type, layer.size, 0, shape.dz, layers)
                grids = grids if depth is None else split(grids, 0, length=max(depth, 1))
                yield grids.take(np.argsort(grids["x0"], kind="stable"))


def _some(most: int) -> list[int]:
    """Counts from the most down to 1, each about two thirds of the one before."""
    counts = []
    while most > 0:
        counts.append(most)
        most = min(most - 1, round(most * 0.7))
    return counts


def _upright(bin_type: BinType, shape: Shape, stock: int) -> Iterator[Grids]:
    """Its lanes run along the length, or across it."""
    diameter, (length, width, height) = int(shape.dx), bin_type.extent
    crosswise = (corners[:, ::-1] for corners in upright_patterns(width, length, diameter))
    for corners in (
        *upright_patterns(length, width, diameter),
        *(each[np.lexsort(each.T[::-1])] for each in crosswise),
    ):
        for layers in _some(min(shape.nz, height // shape.dz))[:4]:
            for places in _prefixes(corners[:, 0], -(-stock // layers)):
                if places > (corners[places - 1, 0] + diameter) // diameter * (width // diameter):  # More than a grid.
                    heights = layers - (np.arange(places) >= places - max(0, places * layers - stock))
                    lows = np.column_stack([corners[:places], 0 * heights])
                    counts = np.column_stack([np.ones((places, 2), int), heights])
                    grids = make_grids([shape.box_type] * places, lows, (diameter, diameter, shape.dz), counts)
                    yield merged(grids[heights > 0])


def _prefixes(levels: IntArray, most: int) -> list[int]:
    """How many of a pattern to take: the most that will do, and some smaller numbers that end with a whole row."""
    ends = [*(np.flatnonzero(np.diff(levels)) + 1).tolist(), len(levels)]
    whole = [end for end in ends if end < most]
    return sorted({min(most, len(levels)), *(whole[rows - 1] for rows in _some(len(whole)))}, reverse=True)


def _lying(bin_type: BinType, shape: Shape, stock: int) -> Iterator[Grids]:
    diameter, across = int(shape.dz), int(shape.dy == shape.dz)
    container = bin_type.container
    if not (container.loads_from_above or (across == 1 and "rear" in container.openings)):
        return  # A groove can only be entered from above, or along its length.
    walls = across == 1 and container.has_side_walls
    heights = {bin_type.extent[2]}
    if bin_type.crew and bin_type.lifted[shape.box_type]:  # Near the door it must be raised under the header.
        walls &= not bin_type.crew.play  # A row from wall to wall leaves a forklift none.
        heights = {
            height - bin_type.boxes.scale.at_least(bin_type.crew.lift) for height in (*heights, bin_type.door[1])
        }
    for corners in (
        each for top in sorted(heights) for each in nested_patterns(bin_type.extent[across], top, diameter, walls)
    ):
        corners = corners[np.unique(corners[:, 0], return_inverse=True)[1] < shape.nz]
        for count in _prefixes(corners[:, 0], stock)[:3]:
            if count and corners[count - 1, 0]:
                lows = np.zeros((count, 3), np.int64)
                lows[:, 2], lows[:, across] = corners[:count].T
                yield merged(make_grids([shape.box_type] * count, lows, (shape.dx, shape.dy, diameter), 1))
