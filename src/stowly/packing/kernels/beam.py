"""One level of the block beam search."""

import math

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.kernels.compiler import kernel
from stowly.packing.kernels.greedy import Bench, commit, next_moves, open_phase, roll_out
from stowly.packing.kernels.layouts import copy_layout
from stowly.packing.kernels.outcome import conclude
from stowly.packing.kernels.records import ZERO, Catalogue, Layout, Records, Setup, Solution


@kernel
def expand(
    setup: Setup,
    catalogue: Catalogue,
    start: Layout,
    node: Layout,
    child: Layout,
    bench: Bench,
    best: Solution,
    moves: Records,
    paths: IntArray,
    tasks: IntArray,
    children: Records,
    worths: FloatArray,
) -> None:
    """For each task (path, first, last), value those ranks of the moves after `moves[paths[path]]` by a rollout.

    The moves go in that path's row of `children` and their worths in `worths`, where missing ones stay as they were.
    A finite worth is taken as known. Stops early once `best` holds the whole cargo with no penalty to lower.
    """
    for task in range(len(tasks)):
        path, first, last = tasks[task, 0], tasks[task, 1], tasks[task, 2]
        copy_layout(start, node)
        open_phase(setup, catalogue, node, bench.style, ZERO)
        for step in range(paths.shape[1]):
            move = moves[paths[path, step]]
            if move.phase != node.tally.phase:
                open_phase(setup, catalogue, node, bench.style, move.phase)
            commit(setup, catalogue, node, bench.style, move)
        found = next_moves(setup, catalogue, node, bench, last)
        if not found:
            conclude(setup, node, best)
            worths[path, 0] = -math.inf
        for rank in range(first, found):
            children[path, rank] = bench.moves[rank]
        for rank in range(first, found):
            if worths[path, rank] > -math.inf:
                continue
            copy_layout(node, child)
            commit(setup, catalogue, child, bench.style, children[path, rank])
            roll_out(setup, catalogue, child, bench)
            worths[path, rank] = conclude(setup, child, best)
            if not best.tally.boxes and not setup.job.soft:
                return
