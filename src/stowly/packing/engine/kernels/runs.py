"""Building for a crew: one product after another, each in one place, and never behind what is already there.

A greedy build keeps to the strictest of these tempers under which some block can still go in.
"""

from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.geometry import adjoin
from stowly.packing.engine.kernels.records import Block, Job, Layout, Move, Setup, Space, Style, Tally
from stowly.packing.instance.grids import Grid

ADJOINING, SAME_PRODUCT, AT_THE_FRONT, IN_ORDER, ANYHOW = range(5)


@inner
def only_type(tally: Tally) -> int:
    """The one box type that may go in next, or -1 for any."""
    return tally.product if tally.temper <= SAME_PRODUCT else -1


@inner
def out_of_reach(job: Job, tally: Tally, style: Style, space: Space) -> bool:
    """Whether a build that keeps to its order has left the space behind for good."""
    walkable = space.z0 == 0 and space.y1 - space.y0 >= job.shoulders
    return style.laxest < ANYHOW and space.x1 + job.reach < tally.frontier and not walkable


@inner
def note_move(layout: Layout, style: Style, box_type: int, move: Move) -> bool:
    """Take up the product of a move that was just made. True if other blocks are on offer than before."""
    tally, before = layout.tally, (layout.tally.product, layout.tally.temper)
    tally.frontier = max(tally.frontier, move.x1)
    tally.product = box_type if style.loyal and layout.left[box_type] else -1
    tally.temper = ADJOINING if tally.product >= 0 else style.temper
    return (tally.product, tally.temper) != before and style.loyal > 0


@inner
def suits_temper(setup: Setup, layout: Layout, style: Style, block: Block, move: Move) -> bool:
    """The tests that need no feasibility test first."""
    job, tally = setup.job, layout.tally
    if tally.temper >= IN_ORDER:
        return True
    if only_type(tally) not in (-1, block.box_type):
        return False
    if tally.temper == AT_THE_FRONT:  # A product that began in a nook far behind could not go on from there.
        lag = style.lag if move.z0 else job.reach
        return move.x1 >= tally.frontier - lag or block.boxes == layout.left[block.box_type]
    for g in range(tally.grids - 1, -1 if tally.temper == ADJOINING else tally.grids, -1):
        if layout.grids[g].box_type == block.box_type and adjoin(layout.grids[g], move, job.void // 5):
            return True
    return tally.temper == SAME_PRODUCT


@inner
def side_gap(part: Grid, rest: float) -> float:
    """What stays empty of the `rest` of a space's width, if it is filled with these boxes, turned or not."""
    gap, turned = rest % part.dy, rest - part.dx
    for _ in range(3):
        gap, turned = min(gap, turned % part.dy) if turned >= 0 else gap, turned - part.dx
    return gap
