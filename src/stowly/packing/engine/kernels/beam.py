"""One level of the block beam search."""

import math

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine.kernels.compiler import kernel
from stowly.packing.engine.kernels.greedy import commit, next_moves, open_phase, roll_out
from stowly.packing.engine.kernels.layouts import copy_layout
from stowly.packing.engine.kernels.outcome import conclude
from stowly.packing.engine.kernels.records import ZERO, BlockList, Layout, Move, Scratch, Setup, Snapshot
from stowly.packing.instance.records import Records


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
        found = next_moves(setup, block_list, node, scratch, last)
        if not found:
            conclude(setup, node, best)
            worths[path, 0] = -math.inf
        for rank in range(first, found):
            children[path, rank] = scratch.moves[rank]
        for rank in range(first, found):
            if worths[path, rank] > -math.inf:
                continue
            copy_layout(node, child)
            commit(setup, block_list, child, scratch.style, children[path, rank])
            roll_out(setup, block_list, child, scratch)
            worths[path, rank] = conclude(setup, child, best)
            if not best.tally.boxes and not setup.job.soft:
                return
