"""Building a load block by block: the next space, its best moves, and a rollout to the end."""

import numpy as np

from stowly.packing.engine.kernels.blocks import count_level
from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.feasibility import add_block
from stowly.packing.engine.kernels.layouts import occupy_bounds
from stowly.packing.engine.kernels.records import ONE, BlockList, Layout, Move, Scratch, Setup, Style
from stowly.packing.engine.kernels.runs import note_move, only_type, out_of_reach
from stowly.packing.engine.kernels.scoring import rank_blocks
from stowly.packing.engine.kernels.spaces import ASLEEP, anchor, occupy, wake


@inner
def _limit_to_stock(block_list: BlockList, layout: Layout, box_type: int, count: int) -> None:
    row = block_list.stock_rows[box_type] + count_level(count)
    if row < block_list.stock_rows[box_type + 1]:
        for word in range(len(layout.alive)):
            layout.alive[word] &= block_list.stock[row, word]


@inner
def open_phase(setup: Setup, block_list: BlockList, layout: Layout, style: Style, phase: int) -> None:
    """Offer the blocks of every box type up to `phase` to every space."""
    layout.tally.phase = phase
    if layout.tally.product < 0:
        layout.tally.temper = style.temper
    for word in range(len(layout.alive)):
        layout.alive[word] = ~np.uint64(0)
    for box_type in range(len(layout.left)):
        closed = style.phased and setup.box_types[box_type].opens > phase
        _limit_to_stock(block_list, layout, box_type, 0 if closed else layout.left[box_type])
    wake(setup, layout, style)
    layout.tally.work += len(layout.left) * (4 + len(layout.alive)) // 64 + layout.tally.spaces


@inner
def _phase_has_cargo(setup: Setup, layout: Layout) -> bool:
    for box_type in range(len(layout.left)):
        if layout.left[box_type] and setup.box_types[box_type].opens <= layout.tally.phase:
            return True
    return False


@inner
def _most_urgent(setup: Setup, layout: Layout, style: Style) -> int:
    """The index of the space to fill next, or -1 if all are asleep."""
    tally, s, rank = layout.tally, -1, ASLEEP
    # A cluster that began in a nook would be walled in there.
    seeding = setup.job.clustered and style.phased and tally.woken == tally.grids and not style.loyal
    for i in range(tally.spaces):
        a = layout.spaces[i]
        urgency = -float(a.x1 - a.x0) * (a.y1 - a.y0) * (a.z1 - a.z0) if seeding and a.rank < ASLEEP else a.rank
        if urgency < rank:
            s, rank = i, urgency
    tally.work += tally.spaces >> 5
    return s


@inner
def next_moves(setup: Setup, block_list: BlockList, layout: Layout, scratch: Scratch, wanted: int) -> int:
    """Rank moves for the most urgent space that can take any, into `scratch.moves`. 0: the load is finished."""
    job, tally, spaces, style = setup.job, layout.tally, layout.spaces, scratch.style
    while tally.boxes and tally.work < style.deadline and tally.solids + 1 < len(layout.solids):
        s, last_phase = _most_urgent(setup, layout, style), not style.phased or tally.phase + 1 >= job.phases
        if s < 0:
            if tally.temper < style.laxest and (last_phase or _phase_has_cargo(setup, layout)):
                tally.temper += 1
                wake(setup, layout, style)
            # A box placed since may be the partner that another was waiting for.
            elif not last_phase or (job.terms and tally.woken < tally.grids):
                open_phase(setup, block_list, layout, style, tally.phase + (not last_phase))
            else:
                break
            continue
        space = spaces[s]
        lost = out_of_reach(job, tally, style, space)
        found = -1 if lost else rank_blocks(setup, block_list, layout, scratch, space, wanted)
        if found > 0:
            return found
        if lost or (found < 0 and last_phase and only_type(tally) < 0):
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
    if note_move(layout, style, block.box_type, move):
        wake(setup, layout, style)


@inner
def roll_out(setup: Setup, block_list: BlockList, layout: Layout, scratch: Scratch) -> None:
    """To the end, or until a product would begin beyond the horizon."""
    job, move = setup.job, scratch.moves[0]
    while next_moves(setup, block_list, layout, scratch, ONE):
        if move.x0 >= job.horizon + job.reach * (layout.tally.product >= 0):
            break
        commit(setup, block_list, layout, scratch.style, move)
