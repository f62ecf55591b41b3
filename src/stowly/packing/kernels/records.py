"""The records and bundles of arrays that kernels work on. Lengths are whole grid units; areas and volumes are floats.

A *grid* is a solid nx x ny x nz array of like boxes, a *column* one stack of it, and a *block* a few grids
that are placed as one.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stowly.core.arrays import FloatArray, IntArray

Record = Any
Records = NDArray[Any]


def _record(integers: str, floats: str = "") -> np.dtype[Any]:
    fields = [(name, "i8") for name in integers.split()] + [(name, "f8") for name in floats.split()]
    return np.dtype((np.record, fields), align=True)


_BOUNDS = "x0 y0 z0 x1 y1 z1 "

# An empty maximal cuboid. Filling starts at the anchor, from the high side of each axis whose bit is in `flip`.
SPACE = _record(_BOUNDS + "anchor_x anchor_y flip attempt", "rank")
# A placed block, or a zone kept clear. `flip` mirrors its grids.
MOVE = _record(_BOUNDS + "block flip phase", "score")
# (dx, dy, dz) is one box. In a block, bounds are from the block's own corner. `depth` is scratch.
GRID = _record(_BOUNDS + "kind dx dy dz nx ny nz depth")
# Any weight set down within `core_*` reaches the floor without tipping anything. `next` chains columns by top height.
COLUMN = _record(_BOUNDS + "core_x0 core_y0 core_x1 core_y1 kind count next first last", "resting carried extra")
# Its contacts with the columns beneath are contacts[first:last], kept only when loads are limited.
CONTACT = _record("lower", "area")
# Its grids are parts[first:last]. The top is solid over top_x by top_y. `promise` bounds any score it can get.
BLOCK = _record("dx dy dz top_x top_y first last boxes kind key", "volume weight value promise")
# One way for a kind to stand, and how many may go in one grid: in all, and along each axis.
SHAPE = _record("kind dx dy dz most nx ny nz")
# `bare`: the room above it is mostly lost. `guided`: a term may want it away from a space's corner. `alone`: it joins
# no other kind in a block. Lower phases go in first; `lead`, 0 to 1, is a softer wish to go in early.
# `pull_*` are its slopes under all the pulls together, which add up to at most 1.
KIND = _record("stackable bare guided alone phase lowest", "weight value max_load support lead pull_x pull_y pull_z")
# `late`: only the finished load can tell. Regions are regions[first:last].
TERM = _record("op relation compare axis late first last", "weight amount low high front_most rear_most")
# (x, y, z) is the envelope being filled, within the container's (length, width, height).
# Above `ceiling` only a box that stands on the floor, as low as its kind can, may reach.
# `smooth`: some soft term varies with position. `whole`: some hard one is decided by the whole load.
# `exchange` is the cargo value that one unit of soft penalty is worth.
JOB = _record(
    "x y z ceiling length width height least_x least_y least_z phases door supported columns loads layered terms "
    "soft smooth whole clustered movable_x movable_y",
    "payload exchange",
)
# `broken` is the cargo value forfeited to hard terms that the finished load breaks; 0 means valid.
# `missing` is one of the kinds that it leaves out.
TALLY = _record(
    "spaces solids grids columns contacts boxes phase woken shift_x shift_y missing work",
    "value weight broken penalty",
)
# How greedy construction chooses. `flips` are the axes that may be filled from both ends. `allowance` is a payload
# of its own. Kind `favourite` goes in at the first chance. Building stops when the layout's work reaches `deadline`.
STYLE = _record(
    "flips phased random salt deadline favourite",
    "rank_x rank_y rank_z contact waste level overhang snap noise eagerness aversion allowance",
)

FORBID, REQUIRE, WITHIN, ORIENTED, LAYERS, COUNT, CLUSTER, ALIGNED, LOAD, SUPPORT, PULL, ATTRACT = range(12)
BALANCE, AXLES = 12, 13

# Passed a literal, a function is compiled once more for that value; these it takes as any other integer.
ZERO: Any = np.int64(0)
ONE: Any = np.int64(1)
LEVEL_BUCKETS = 128
SIZE_LEVELS = 255
SLACK = 1 + 1e-12  # Sums of decimal weights are not exact in binary.


class Setup(NamedTuple):
    """One container and what may go in it."""

    job: Record
    kinds: Records
    terms: Records
    keys: FloatArray  # (terms, kinds, 3): what each term says of each kind
    regions: IntArray  # (regions, 12): low_min, low_max, high_min, high_max


class Layout(NamedTuple):
    """A load under construction."""

    tally: Record
    spaces: Records
    solids: Records
    grids: Records
    columns: Records
    contacts: Records
    pending: NDArray[np.uint64]  # bit set of the columns whose `extra` is yet to be handed down
    levels: NDArray[np.int32]  # the newest column whose top height falls in each bucket
    left: IntArray  # boxes of each kind still to place
    alive: NDArray[np.uint64]  # bit set of the blocks that may still be available
    scratch: IntArray


class Catalogue(NamedTuple):
    """The blocks to build with, by falling promise, and bit sets over them."""

    blocks: Records
    parts: Records
    fits: NDArray[np.uint64]  # (3 * (SIZE_LEVELS + 1), words): no longer along an axis than a size level
    stock: NDArray[np.uint64]  # (rows, words): needs no more of a kind than a count level
    stock_rows: IntArray  # (kinds + 1,): where each kind's rows start
    usable: FloatArray  # (3, cells): the longest row of box edges that fits each length; cell sizes in the last column


class Solution(NamedTuple):
    """A finished load: grids[:tally.grids], in an order in which they can be placed again."""

    tally: Record
    grids: Records


def new_record(dtype: np.dtype[Any], **fields: Any) -> Record:
    record = np.zeros(1, dtype)[0]
    for name, value in fields.items():
        record[name] = value
    return record
