"""The blocks that a search builds with."""

from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import IntArray
from stowly.packing.engine.kernels import blocks as kernels
from stowly.packing.engine.kernels.records import SIZE_ROWS, Block, BlockList, Setup
from stowly.packing.engine.pairs import only_in_pairs, pair_blocks
from stowly.packing.engine.patterns import pattern_blocks
from stowly.packing.instance.bin_type import BinType, Shape
from stowly.packing.instance.constraints import Op
from stowly.packing.instance.grids import COUNTS, HIGH, Grid, Grids, table
from stowly.packing.instance.records import Records, joined, new_records

_MOST_STOCK_WORDS = 2_000_000
_USABLE_CELLS = 1024
_PARTS_PER_BLOCK = 8
_PAIRS_FIRST = 30.0  # How much more a block scores for having a relation built in.
_OVERHANG = 0.1  # Of the lower block's top, along each axis.


@dataclass(frozen=True)
class Recipe:
    """Up to `most` blocks, from a look at so many `pairs`. Joined ones are at least `fill` solid; 0 joins none."""

    most: int = 4000
    fill: float = 0.0
    pairs: int = 5_000_000
    depth: int | None = None
    """How much longer than one box a grid may be along x."""


def is_flush(setup: Setup) -> bool:
    """Whether the cargo may overhang little or not at all."""
    return bool(setup.job.least_support > 0.85)


def _grid_shapes(setup: Setup, bin_type: BinType, left: IntArray) -> Records[Shape]:
    """Some box types are stacked in patterns only."""
    shapes, present = bin_type.shapes, left[bin_type.shapes["box_type"]] > 0
    if setup.job.round or setup.job.terms:
        shapes = shapes.copy()
        shapes["nz"][bin_type.interlocks[shapes["box_type"]] | (bin_type.lying & bool(setup.job.supported))] = 1
    return shapes[present]


def build_block_list(setup: Setup, bin_type: BinType, left: IntArray, recipe: Recipe) -> BlockList:
    shapes = _grid_shapes(setup, bin_type, left)
    if recipe.depth is not None:
        shapes["nx"] = np.minimum(shapes["nx"], 1 + recipe.depth // shapes["dx"])
    capacity = recipe.most + 2 * len(shapes)
    blocks, parts = (
        new_records(Block, capacity),
        new_records(Grid, capacity * (_PARTS_PER_BLOCK if recipe.fill else 1)),
    )
    growth = 1.0
    while (count := kernels.make_grids(setup, shapes, left, growth, blocks, parts)) < 0:
        growth = growth**2 * 1.25
        if growth > 1e6:  # Even one box and the most that fit, along each axis, are too many.
            return build_block_list(setup, bin_type, left, Recipe(4 * capacity, depth=recipe.depth))
    if recipe.fill:
        count = _join(setup, left, blocks, parts, count, recipe)
    blocks, weights = blocks[:count], np.ones(count)
    if patterns := pattern_blocks(bin_type, left, recipe.depth):
        own, their_parts = _patterned(setup, patterns)
        own["first"], own["last"] = own["first"] + len(parts), own["last"] + len(parts)
        blocks, parts, count = joined(blocks, own), joined(parts, their_parts), count + len(own)
        weights = np.ones(count)
    if (setup.terms["op"] == Op.REQUIRE).any():
        pairs, their_parts = pair_blocks(setup, shapes, left)
        alone = ~only_in_pairs(setup, left, pairs, their_parts)[blocks["box_type"]]
        weights = np.append(alone, [_PAIRS_FIRST] * len(pairs))
        pairs["first"], pairs["last"] = pairs["first"] + len(parts), pairs["last"] + len(parts)
        blocks, parts, count = joined(blocks, pairs), joined(parts, their_parts), len(weights)
    # Small boxes are worth keeping for the last gaps, and a gap inside a block is lost for good.
    per_box, per_gap = (0.3, 8) if is_flush(setup) else (0.45, 15)
    solid = blocks["volume"] / blocks["dx"] / blocks["dy"] / blocks["dz"]
    blocks["promise"] = blocks["value"] * blocks["boxes"] ** -per_box * solid**per_gap * weights
    blocks = blocks.take(np.argsort(-blocks["promise"], kind="stable"))
    words, rows = -(-count // 64), np.zeros(len(left) + 1, np.int64)
    kernels.count_stock_rows(left, rows)
    if rows[-1] * words > _MOST_STOCK_WORDS:
        rows[:] = 0  # The stock is then checked block by block.
    block_list = BlockList(
        blocks,
        parts,
        fits=np.zeros((3 * SIZE_ROWS, words), np.uint64),
        stock=np.full((rows[-1], words), ~np.uint64(0)),
        stock_rows=rows,
        usable=np.zeros((3, min(_USABLE_CELLS, max(setup.job.length, setup.job.width, setup.job.height)) + 2)),
    )
    kernels.index_blocks(setup, block_list, shapes, np.zeros_like(left))
    return block_list


def _patterned(setup: Setup, patterns: list[Grids]) -> tuple[Records[Block], Grids]:
    """The gaps in a pattern are the price of its count, so it is scored as if it were solid."""
    parts, blocks = joined(*patterns), new_records(Block, len(patterns))
    blocks["last"] = np.cumsum([len(pattern) for pattern in patterns])
    blocks["first"][1:] = blocks["last"][:-1]
    sizes = np.maximum.reduceat(table(parts)[:, HIGH], blocks["first"])
    blocks["dx"], blocks["dy"], blocks["dz"] = sizes.T
    blocks["top_x"], blocks["top_y"], blocks["volume"] = sizes[:, 0], sizes[:, 1], sizes.prod(1, float)
    blocks["box_type"] = parts["box_type"][blocks["first"]]
    blocks["boxes"] = np.add.reduceat(table(parts)[:, COUNTS].prod(1), blocks["first"])
    for field in ("weight", "value"):
        blocks[field] = blocks["boxes"] * setup.box_types[field][blocks["box_type"]]
    return blocks, parts


def _join(setup: Setup, left: IntArray, blocks: Records[Block], parts: Grids, count: int, recipe: Recipe) -> int:
    counts, seen = np.array([0, count, count, recipe.pairs]), np.zeros(4 * len(blocks) + 1, np.int64)
    overhang = 0.0 if is_flush(setup) else _OVERHANG
    while counts[0] < counts[1] < len(blocks) and counts[3] > 0:
        known = blocks[: counts[1]]
        by_width, by_height = np.argsort(known["dy"], kind="stable"), np.argsort(known["dz"], kind="stable")
        # Taken in a scattered order, so that no box type is starved when the block list fills up.
        turns = np.argsort(np.arange(len(known)) * 0.6180339887 % 1)
        partners = np.array([turns, by_width, by_height, known["dy"][by_width], known["dz"][by_height]])
        kernels.join_blocks(setup, left.copy(), blocks, parts, counts, partners, seen, recipe.fill, overhang)
    return int(counts[1])
