"""Blocks that have a relation built in: some boxes, with the partners that a rule wants on, under or beside them.

A greedy search that places the two apart must hope to find room for the second. Placed as one, they cannot fail.
"""

import math
from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from stowly.core.arrays import BoolArray, IntArray
from stowly.packing.engine.kernels.records import Block, Setup
from stowly.packing.instance.bin_type import Shape
from stowly.packing.instance.constraints import Op
from stowly.packing.instance.grids import HIGH, Grids, make_grids, table
from stowly.packing.instance.records import Records, new_records
from stowly.rules.terms import Compare, Pairs, Relation

Counts = tuple[int, int, int]

_MOST_PAIRS = 1500
_MOST_IN_A_ROW = 6
_CARRIED = 0.85  # Of each edge of an upper box, so that about 72% of its base is.
# Where the box that needs a partner lies from it, as (axis, sign). A block may be mirrored, so both sides are offered.
_AROUND = ((0, 1), (0, -1), (1, 1), (1, -1))
_SIDES = {
    Relation.ON: ((2, 1),),
    Relation.OVER: ((2, 1),),
    Relation.UNDER: ((2, -1),),
    **dict.fromkeys((Relation.IN_FRONT, Relation.BEHIND), _AROUND[:2]),
    **dict.fromkeys((Relation.LEFT, Relation.RIGHT), _AROUND[2:]),
    Relation.BESIDE: _AROUND,
    **dict.fromkeys((Relation.TOUCHING, Relation.NEAR, Relation.WITH), (*_AROUND, (2, 1))),
}


def pair_blocks(setup: Setup, shapes: Records[Shape], left: IntArray) -> tuple[Records[Block], Grids]:
    """The blocks, and their parts: two each, in the order in which they can be placed."""
    rows = [row for pair in islice(_pairs(setup, shapes, left), _MOST_PAIRS) for row in pair]
    cells = np.array(rows, np.int64).reshape(-1, 10)
    parts = make_grids(cells[:, 0], cells[:, 1:4], cells[:, 4:7], cells[:, 7:])
    boxes, box_types = cells[:, 7:].prod(1), setup.box_types.take(cells[:, 0])
    sizes, blocks = table(parts)[:, HIGH].reshape(-1, 2, 3).max(1), new_records(Block, len(parts) // 2)
    blocks["dx"], blocks["dy"], blocks["dz"] = sizes.T
    blocks["top_x"], blocks["top_y"], blocks["loose"] = sizes[:, 0], sizes[:, 1], 1
    blocks["first"], blocks["box_type"] = np.arange(0, len(parts), 2), cells[::2, 0]
    blocks["last"], blocks["volume"] = blocks["first"] + 2, sizes.prod(1, float)
    for field, each in (("boxes", 1), ("weight", box_types["weight"]), ("value", box_types["value"])):
        blocks[field] = (boxes * each).reshape(-1, 2).sum(1)
    return blocks[(sizes <= (setup.job.length, setup.job.width, setup.job.height)).all(1)], parts


def only_in_pairs(setup: Setup, left: IntArray, pairs: Records[Block], parts: Grids) -> BoolArray:
    """The box types that never go in alone. Alone they could only hope for a partner, and each can have its own."""
    found = np.zeros(len(left), bool)
    for keys in setup.keys[(setup.terms["late"] > 0) & (setup.terms["weight"] == np.inf)]:
        subjects, partners = ~np.isnan(keys[:, :2].T)
        found |= subjects & (left[subjects].sum() <= left[partners & ~subjects].sum())
    paired = parts["box_type"][np.append(pairs["first"], pairs["first"] + 1)]
    return found & (np.bincount(paired, minlength=len(left)) > 0)


def _pairs(setup: Setup, shapes: Records[Shape], left: IntArray) -> Iterator[list[tuple[int, ...]]]:
    """Rows of (box type, low corner, edges, counts). Each box type gets its first partner before any gets a second."""
    choices = []
    for term, keys in zip(setup.terms, setup.keys, strict=True):
        if term.op != Op.REQUIRE or term.invites:
            continue
        pairs, types = Pairs(keys[:, 0], keys[:, 1], Compare(term.compare)), shapes["box_type"]
        for subject in np.flatnonzero(~np.isnan(pairs.first[types]))[:_MOST_PAIRS].tolist():
            partners = np.flatnonzero(pairs.hold(types[subject], types) & (types != types[subject]))[:_MOST_IN_A_ROW]
            spare = left[~np.isnan(pairs.second)].sum() / left[~np.isnan(pairs.first)].sum()
            choices += [(turn, subject, each, term.relation, spare) for turn, each in enumerate(partners.tolist())]
    for _, subject, partner, relation, spare in sorted(choices):
        for axis, sign in _SIDES.get(Relation(relation), ()):
            yield from _arrangements(shapes[subject], shapes[partner], axis, sign, spare, left)


def _arrangements(
    subject: Shape, partner: Shape, axis: int, sign: int, spare: float, left: IntArray
) -> Iterator[list[tuple[int, ...]]]:
    """None takes more than its share of the `spare` partners for each box, unless that is the least that will do."""
    if axis < 2:
        options = list(_side_by_side(subject, partner, axis))
    else:
        options = list(_stacked(subject, partner)) if sign < 0 else [o[::-1] for o in _stacked(partner, subject)]
    shares = [math.prod(partners) / math.prod(subjects) for subjects, partners in options]
    for (subjects, partners), share in zip(options, shares, strict=True):
        grids = [(partner, partners), (subject, subjects)]
        if share <= max(spare, 1, min(shares)) and all(math.prod(n) <= left[shape.box_type] for shape, n in grids):
            near, far = grids[::sign]
            offset = [_edges(near[0])[axis] * (a == axis) for a in range(3)]
            placed = (near, [0, 0, 0]), (far, offset)
            rows = [(shape.box_type, *low, *_edges(shape), *counts) for (shape, counts), low in placed]
            yield rows if axis == 2 else rows[::sign]


def _edges(shape: Shape) -> Counts:
    return int(shape.dx), int(shape.dy), int(shape.dz)


def _stacked(lower: Shape, upper: Shape) -> Iterator[tuple[Counts, Counts]]:
    """Just enough lower boxes to carry one upper box, and as many upper ones as fit on those, or fewer."""
    nx, ny = (math.ceil(_CARRIED * above / below) for above, below in ((upper.dx, lower.dx), (upper.dy, lower.dy)))
    most = (int(room / edge + 1 - _CARRIED) for room, edge in ((nx * lower.dx, upper.dx), (ny * lower.dy, upper.dy)))
    for mx, my in product(*map(_counts_up_to, most)):
        yield (nx, ny, 1), (mx, my, 1)


def _side_by_side(subject: Shape, partner: Shape, axis: int) -> Iterator[tuple[Counts, Counts]]:
    """A wall of boxes, and just enough partners against it to touch each."""
    own, theirs, across = _edges(subject), _edges(partner), 1 - axis
    for wide, high in product(_counts_up_to(-(-theirs[across] // own[across])), _counts_up_to(min(subject.nz, 4))):
        n, nz = (wide - 1) * own[across] // theirs[across] + 1, (high - 1) * own[2] // theirs[2] + 1
        if nz <= partner.nz:
            yield ((wide, 1, high), (n, 1, nz)) if axis else ((1, wide, high), (1, n, nz))


def _counts_up_to(most: int) -> list[int]:
    return sorted({*range(1, min(most, _MOST_IN_A_ROW) + 1), max(1, most)})
