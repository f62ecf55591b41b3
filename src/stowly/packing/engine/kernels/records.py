"""The records and bundles of arrays that kernels work on. Lengths are whole grid units; areas and volumes are floats.

A *grid* is a solid array of like boxes, a *column* one stack of it, and a *block* a few grids that are placed as one.
Flags are integers.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.instance.constraints import Op
from stowly.packing.instance.grids import Grids
from stowly.packing.instance.records import Bounds, Record, Records

(
    FORBID,
    REQUIRE,
    WITHIN,
    ORIENTED,
    LAYERS,
    COUNT,
    CLUSTER,
    ALIGNED,
    LOAD,
    SUPPORT,
    PULL,
    ATTRACT,
    TURN,
    BALANCE,
    AXLES,
) = map(int, Op)

# Passed a literal, a function is compiled once more for that value; these it takes as any other integer.
ZERO: Any = np.int64(0)
ONE: Any = np.int64(1)
YES: Any = np.bool_(True)
NO: Any = np.bool_(False)
LEVEL_BUCKETS = 128
NEARBY = 500  # About the most grids that a look at the neighbours of one has to pass.
SIZE_LEVELS = 255
SIZE_ROWS = SIZE_LEVELS + 2


class Space(Bounds):
    """An empty maximal cuboid."""

    anchor_x: int  # The corner that it is filled from.
    anchor_y: int
    flip: int  # A bit for each axis along which it is filled from the high side.
    attempt: int  # Anchors tried so far.
    rank: float  # The lowest is filled next.


class Move(Bounds):
    """A placed block, or a zone kept clear."""

    block: int
    flip: int  # Mirrors its grids.
    phase: int
    front: int  # As in a grid.
    score: float


class Column(Bounds):
    core_x0: int  # Any weight set down within the core reaches the floor without tipping anything.
    core_y0: int
    core_x1: int
    core_y1: int
    box_type: int
    form: int  # See `rounds`.
    count: int
    next: int  # Chains the columns whose tops fall in one bucket.
    first: int  # Its contacts with the columns beneath are contacts[first:last], kept only when loads are limited.
    last: int
    resting: float  # The area of those contacts.
    carried: float
    extra: float  # Weight that is yet to be handed down.


class Contact(Record):
    lower: int
    area: float


class Block(Record):
    dx: int
    dy: int
    dz: int
    top_x: int  # The top is solid over this much.
    top_y: int
    first: int  # Its grids are parts[first:last], with bounds from the block's own corner.
    last: int
    boxes: int
    box_type: int  # Of its first grid.
    key: int  # A hash of its contents.
    loose: int  # It takes up only the room of its grids, not all of its bounds.
    volume: float
    weight: float
    value: float
    promise: float  # No score that it can get is higher.


class BoxType(Record):
    stackable: int
    bare: int  # The room above it is mostly lost.
    guided: int  # A term may want it away from a space's corner.
    alone: int  # It joins no other box type in a block.
    phase: int  # Lower phases go in first.
    opens: int  # The phase from which it may go in together with a partner.
    before: int  # As in a grid.
    after: int
    lifted: int  # It goes in by forklift.
    heavy: float  # How much trouble it is high up: above the shoulders by hand, or off the floor by forklift.
    leg: int  # The last on which it is aboard.
    lowest: int  # Its least height.
    diameter: int  # 0 for a box.
    stands: int  # A cylinder that is as long as it is wide is upright.
    weight: float
    value: float
    max_load: float
    support: float
    lead: float  # From 0 to 1, a softer wish to go in early.
    pull_x: float  # Its slopes under all the pulls together, which add up to at most 1.
    pull_y: float
    pull_z: float


class Term(Record):
    """A constraint. What it says of each box type is in the setup's `keys`."""

    op: int
    relation: int
    compare: int
    axis: int
    invites: int  # It only draws partners onto the boxes that need them.
    late: int  # Only the finished load can tell whether it holds.
    first: int  # Its regions are regions[first:last].
    last: int
    weight: float  # Infinite if it is hard.
    amount: float
    low: float
    high: float
    front_most: float
    rear_most: float


class Job(Record):
    """The room to be filled, and which tests the cargo and the terms make necessary."""

    x: int  # The envelope being filled.
    y: int
    z: int
    ceiling: int  # Above this only a box that stands on the floor, as low as its type can, may reach.
    length: int  # The container.
    width: int
    height: int
    least_x: int  # A space with a shorter edge is of no use.
    least_y: int
    least_z: int
    phases: int
    door: int
    ways: int  # A bit for each opening. 0: from above, though stops still keep the way along the length clear.
    ordered: int  # Not every load can be put in a loading order.
    supported: int
    round: int  # Some cargo is cylinders.
    side_walls: int  # Lying ones may lean on them.
    columns: int  # Something depends on what rests on what.
    loads: int  # Some box may carry only so much.
    layered: int  # Something is worked out from the top of a stack down.
    terms: int
    soft: int
    smooth: int  # Some soft term varies with position.
    whole: int  # Some hard term is decided by the whole load.
    clustered: int
    movable_x: int  # The whole load may slide, to balance it.
    movable_y: int
    legs: int
    door_width: int
    door_height: int
    crewed: int  # Handling sets limits. These are the crew's figures, and what each kind of trouble costs it.
    reach: int
    shoulders: int
    sidestep: int
    lift: int
    play: int
    overhang: int
    shoulder_height: int
    void: int
    tower_cost: float
    door_tower_cost: float
    place_cost: float
    turn_cost: float
    heavy_cost: float
    adrift_cost: float
    stranded_cost: float
    effort_price: float  # The cargo value that one unit of the crew's effort is worth.
    horizon: int  # Rollouts stop about here, and are judged by what lies before it.
    least_support: float
    total_weight: float
    total: float  # The value of all the cargo on offer.
    payload: float
    exchange: float  # The cargo value that one unit of soft penalty is worth.


class Tally(Record):
    """How much of each of a layout's arrays is in use, and the load's totals."""

    spaces: int
    solids: int
    grids: int
    columns: int
    contacts: int
    boxes: int  # Still to be placed.
    phase: int
    woken: int  # The number of grids when every space was last offered every block.
    shift_x: int
    shift_y: int
    missing: int  # One of the box types that the load leaves out.
    in_order: int  # While a block is tried in order: the grid, counted from 1, that no other may have to follow.
    product: int  # The box type whose run is under way, or -1.
    temper: int  # See `runs`.
    frontier: int  # How far towards the door the blocks so far have come.
    work: int
    value: float
    weight: float
    broken: float  # The value forfeited to hard terms that the finished load breaks; 0 means valid.
    penalty: float
    effort: float
    gain: float  # The value that lies before the horizon.
    merit: float  # The value, less the price of the effort if something is left out.


class Style(Record):
    """How greedy construction chooses."""

    flips: int  # A bit for each axis that may be filled from both ends.
    phased: int
    random: int
    salt: int
    deadline: int  # Building stops when the layout's work reaches this.
    favourite: int  # This box type goes in at the first chance.
    loyal: int  # It stays with a product until that is all in.
    temper: int  # The one that it begins a product in.
    laxest: int  # The last temper that it tries.
    refusals: int  # After so many in one space, it gives up on finding better there.
    patience: int  # Blocks to look at after the first good ones are found.
    lag: int  # How far behind the frontier a product may begin off the floor.
    gap: float  # The score's factor for leaving a void beside a tall stack.
    rank_x: float  # How a space's distances from the walls add up to its rank.
    rank_y: float
    rank_z: float
    contact: float  # The powers and shares in a block's score; see `scoring`.
    waste: float
    level: float
    overhang: float
    snap: float
    noise: float
    eagerness: float
    aversion: float
    allowance: float  # A payload of its own.


class Setup(NamedTuple):
    """One container and what may go in it."""

    job: Job
    box_types: Records[BoxType]
    terms: Records[Term]
    keys: FloatArray  # (terms, box types, 3): what each term says of each box type
    regions: IntArray  # (regions, 12): low_min, low_max, high_min, high_max


class Layout(NamedTuple):
    """A load under construction."""

    tally: Tally
    spaces: Records[Space]
    solids: Records[Move]
    grids: Grids
    columns: Records[Column]
    contacts: Records[Contact]
    pending: NDArray[np.uint64]  # bit set of the columns whose `extra` is yet to be handed down
    levels: NDArray[np.int32]  # the newest column whose top height falls in each bucket
    left: IntArray  # boxes of each type still to place
    alive: NDArray[np.uint64]  # bit set of the blocks that may still be available
    indices: IntArray  # scratch


class BlockList(NamedTuple):
    """The blocks to build with, by falling promise, and bit sets over them."""

    blocks: Records[Block]
    parts: Grids
    fits: NDArray[np.uint64]  # (3 * SIZE_ROWS, words): no longer along an axis than a size level
    stock: NDArray[np.uint64]  # (rows, words): needs no more of a box type than a count level
    stock_rows: IntArray  # (box types + 1,): where each box type's rows start
    usable: FloatArray  # (3, cells): the longest row of box edges that fits each length; cell sizes in the last column


class Scratch(NamedTuple):
    """One thread's style and working arrays."""

    style: Style
    faces: FloatArray
    spots: IntArray
    retries: IntArray  # (box types, 2): the visit to a space in which the terms refused it, and the most boxes to try
    moves: Records[Move]


class Snapshot(NamedTuple):
    """A finished load: grids[:tally.grids], in an order in which they can be placed again."""

    tally: Tally
    grids: Grids
