"""One level of the block beam search."""

import math

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine.kernels.compiler import inner, kernel
from stowly.packing.engine.kernels.greedy import commit, next_moves, open_phase, roll_out
from stowly.packing.engine.kernels.layouts import copy_layout
from stowly.packing.engine.kernels.outcome import conclude
from stowly.packing.engine.kernels.records import ZERO, BlockList, Layout, Move, Scratch, Setup, Snapshot
from stowly.packing.engine.kernels.runs import AT_THE_FRONT, only_type
from stowly.packing.engine.kernels.spaces import wake
from stowly.packing.instance.records import Records


@inner
def _list_children(
    setup: Setup,
    block_list: BlockList,
    node: Layout,
    scratch: Scratch,
    children: Records[Move],
    path: int,
    first: int,
    last: int,
) -> int:
    """Write ranks `first` to `last` of the node's moves in its row of `children`, and return how many moves it has.

    A rollout never leaves a product unfinished, so in the middle of a run the lower ranks are moves that do.
    """
    branches, found = np.shape(children)[1], 0
    in_a_run = only_type(node.tally) >= 0 and branches > 1
    for turn in range(1 + in_a_run):
        if turn:
            node.tally.temper = AT_THE_FRONT
            wake(setup, node, scratch.style)
        wanted = last if not scratch.style.loyal else branches - found if turn or not in_a_run else (2 * branches) // 3
        count = next_moves(setup, block_list, node, scratch, wanted)
        for rank in range(max(first, found), min(last, found + count)):
            children[path, rank] = scratch.moves[rank - found]
        found += count
    return found


@kernel
def expand(
    setup: Setup,
    block_list: BlockList,
    start: Layout,
    node: Layout,
    child: Layout,
    scratch: Scratch,
    best: Snapshot,
    moves: Records[Move],
    paths: IntArray,
    tasks: IntArray,
    children: Records[Move],
    worths: FloatArray,
) -> None:
    """See `Worker.expand`. Stops early once `best` holds the whole cargo with no penalty to lower."""
    for task in range(len(tasks)):
        path, first, last = tasks[task, 0], tasks[task, 1], tasks[task, 2]
        copy_layout(start, node)
        open_phase(setup, block_list, node, scratch.style, ZERO)
        for step in range(paths.shape[1]):
            move = moves[paths[path, step]]
            if move.phase != node.tally.phase:
                open_phase(setup, block_list, node, scratch.style, move.phase)
            commit(setup, block_list, node, scratch.style, move)
        found = _list_children(setup, block_list, node, scratch, children, path, first, last)
        if not found:
            conclude(setup, node, best)
            worths[path, 0] = -math.inf
        for rank in range(first, min(found, last)):
            if worths[path, rank] > -math.inf:
                continue
            copy_layout(node, child)
            commit(setup, block_list, child, scratch.style, children[path, rank])
            roll_out(setup, block_list, child, scratch)
            worths[path, rank] = conclude(setup, child, best)
            if not (best.tally.boxes or setup.job.soft or setup.job.crewed):
                return
