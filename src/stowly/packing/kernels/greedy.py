"""Building a load block by block: the next space, its best moves, and a rollout to the end."""

from typing import NamedTuple

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.kernels.blocks import count_level
from stowly.packing.kernels.compiler import inlined, inner
from stowly.packing.kernels.feasibility import add_block
from stowly.packing.kernels.records import ONE, Catalogue, Layout, Record, Records, Setup
from stowly.packing.kernels.scoring import rank_blocks
from stowly.packing.kernels.spaces import ASLEEP, anchor, occupy, wake


class Bench(NamedTuple):
    """One thread's style and scratch arrays."""

    style: Record
    faces: FloatArray
    spots: IntArray
    moves: Records


@inlined
def _limit_to_stock(catalogue: Catalogue, layout: Layout, kind: int, count: int) -> None:
    row = catalogue.stock_rows[kind] + count_level(count)
    if row < catalogue.stock_rows[kind + 1]:
        for word in range(len(layout.alive)):
            layout.alive[word] &= catalogue.stock[row, word]


@inner
def open_phase(setup: Setup, catalogue: Catalogue, layout: Layout, style: Record, phase: int) -> None:
    """Offer the blocks of every kind up to `phase` to every space."""
    layout.tally.phase = phase
    for word in range(len(layout.alive)):
        layout.alive[word] = ~np.uint64(0)
    for kind in range(len(layout.left)):
        closed = style.phased and setup.kinds[kind].phase > phase
        _limit_to_stock(catalogue, layout, kind, 0 if closed else layout.left[kind])
    wake(setup, layout, style)
    layout.tally.work += len(layout.left) * (4 + len(layout.alive)) // 64 + layout.tally.spaces


@inner
def next_moves(setup: Setup, catalogue: Catalogue, layout: Layout, bench: Bench, wanted: int) -> int:
    """Rank moves for the most urgent space that can take any, into `bench.moves`. 0 means that the load is finished."""
    job, tally, spaces, style = setup.job, layout.tally, layout.spaces, bench.style
    while tally.boxes and tally.work < style.deadline and tally.solids + 1 < len(layout.solids):
        s, rank = -1, ASLEEP
        # A cluster that began in a nook would be walled in there.
        seeding = job.clustered and style.phased and tally.woken == tally.grids
        for i in range(tally.spaces):
            a = spaces[i]
            urgency = -float(a.x1 - a.x0) * (a.y1 - a.y0) * (a.z1 - a.z0) if seeding and a.rank < ASLEEP else a.rank
            if urgency < rank:
                s, rank = i, urgency
        tally.work += tally.spaces >> 5
        last_phase = not style.phased or tally.phase + 1 >= job.phases
        if s < 0:
            # A box placed since may be the partner that another was waiting for.
            if last_phase and not (job.terms and tally.woken < tally.grids):
                break
            open_phase(setup, catalogue, layout, style, tally.phase + (not last_phase))
            continue
        space = spaces[s]
        found = rank_blocks(setup, catalogue, layout, style, space, bench.faces, bench.spots, bench.moves, wanted)
        if found > 0:
            return found
        if found < 0 and last_phase:
            tally.spaces -= 1
            spaces[s] = spaces[tally.spaces]
            continue
        tried = (space.anchor_x, space.anchor_y)
        space.attempt += 1
        if found == 0 and space.attempt == 1:
            anchor(setup, layout, style, space)
        if tried == (space.anchor_x, space.anchor_y):
            space.rank = ASLEEP
    return 0


@inner
def commit(setup: Setup, catalogue: Catalogue, layout: Layout, style: Record, move: Record) -> None:
    """Make a move that `next_moves` offered for this layout."""
    block, first = catalogue.blocks[move.block], layout.tally.grids
    add_block(setup, layout, catalogue.parts, block.first, block.last, move)
    for g in range(first, layout.tally.grids):
        kind = layout.grids[g].kind
        _limit_to_stock(catalogue, layout, kind, layout.left[kind])
    if block.kind == style.favourite:
        style.favourite = -1
    layout.solids[layout.tally.solids] = move
    occupy(setup, layout, style)


@inlined
def roll_out(setup: Setup, catalogue: Catalogue, layout: Layout, bench: Bench) -> None:
    while next_moves(setup, catalogue, layout, bench, ONE):
        commit(setup, catalogue, layout, bench.style, bench.moves[0])
