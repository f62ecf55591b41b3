"""Building a load block by block: the next space, its best moves, and a rollout to the end."""

import numpy as np

from stowly.packing.engine.kernels.blocks import count_level
from stowly.packing.engine.kernels.compiler import inlined, inner
from stowly.packing.engine.kernels.feasibility import add_block
from stowly.packing.engine.kernels.layouts import occupy_bounds
from stowly.packing.engine.kernels.records import ONE, BlockList, Layout, Move, Scratch, Setup, Style
from stowly.packing.engine.kernels.scoring import rank_blocks
from stowly.packing.engine.kernels.spaces import ASLEEP, anchor, occupy, wake


@inlined
def _limit_to_stock(block_list: BlockList, layout: Layout, box_type: int, count: int) -> None:
    row = block_list.stock_rows[box_type] + count_level(count)
    if row < block_list.stock_rows[box_type + 1]:
        for word in range(len(layout.alive)):
            layout.alive[word] &= block_list.stock[row, word]


@inner
def open_phase(setup: Setup, block_list: BlockList, layout: Layout, style: Style, phase: int) -> None:
    """Offer the blocks of every box type up to `phase` to every space."""
    layout.tally.phase = phase
    for word in range(len(layout.alive)):
        layout.alive[word] = ~np.uint64(0)
    for box_type in range(len(layout.left)):
        closed = style.phased and setup.box_types[box_type].opens > phase
        _limit_to_stock(block_list, layout, box_type, 0 if closed else layout.left[box_type])
    wake(setup, layout, style)
    layout.tally.work += len(layout.left) * (4 + len(layout.alive)) // 64 + layout.tally.spaces


@inner
def next_moves(setup: Setup, block_list: BlockList, layout: Layout, scratch: Scratch, wanted: int) -> int:
    """Rank moves for the most urgent space that can take any, into `scratch.moves`. 0: the load is finished."""
    job, tally, spaces, style = setup.job, layout.tally, layout.spaces, scratch.style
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
            open_phase(setup, block_list, layout, style, tally.phase + (not last_phase))
            continue
        space = spaces[s]
        found = rank_blocks(setup, block_list, layout, scratch, space, wanted)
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
def commit(setup: Setup, block_list: BlockList, layout: Layout, style: Style, move: Move) -> None:
    """Make a move that `next_moves` offered for this layout."""
    block, first = block_list.blocks[move.block], layout.tally.grids
    add_block(setup, layout, block_list.parts, block.first, block.last, move)
    for g in range(first, layout.tally.grids):
        box_type = layout.grids[g].box_type
        _limit_to_stock(block_list, layout, box_type, layout.left[box_type])
    if block.box_type == style.favourite:
        style.favourite = -1
    for g in range(first, layout.tally.grids if block.loose else first):
        occupy_bounds(setup, layout, style, layout.grids[g])
    if not block.loose:
        layout.solids[layout.tally.solids] = move
        occupy(setup, layout, style)


@inlined
def roll_out(setup: Setup, block_list: BlockList, layout: Layout, scratch: Scratch) -> None:
    while next_moves(setup, block_list, layout, scratch, ONE):
        commit(setup, block_list, layout, scratch.style, scratch.moves[0])
