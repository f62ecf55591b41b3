"""Block beam search: keep the partial loads whose greedy completions are best, one more block at each level."""

import math
from collections.abc import Callable

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine import WORK_PER_SECOND, Knapsack, Move
from stowly.packing.instance.records import Records, blank_records, joined, new_records
from stowly.packing.search.clock import Clock, in_parallel
from stowly.packing.search.pace import Pace

_CALL_SECONDS = 0.01  # The clock is read about this often.
_LEVEL_SECONDS = 6e-5
_SHARE_WORTH_A_THREAD = 3e-4
_FINISHING_SECONDS = 0.02
_MOST_ROLLOUTS = 200_000
_MOST_BRANCHES = 2000
_BRANCHING, _CREW_BRANCHING = 0.45, 0.6  # Times the root of a level's rollouts. The rest of them goes on width.


class Beam:
    def __init__(
        self, knapsack: Knapsack, threads: int, on_better: Callable[[], None] | None = None, *, to_the_end: bool = False
    ) -> None:
        """Unless it goes `to_the_end`, a sweep stops at the first load with all the cargo and no penalty to lower."""
        self._to_the_end = to_the_end or bool(knapsack.job.soft)
        self._pace = Pace(knapsack) if knapsack.job.crewed and knapsack.cargo.any() else None
        self.knapsack, self.threads, self.on_better = knapsack, threads, on_better
        self.rollout_seconds = 1e-3
        """What one rollout costs a thread, at the level last expanded."""
        self.depth = 1
        self.rollouts = 0

    def greedy(self, clock: Clock) -> None:
        """One rollout, whatever the clock says."""
        self._expand(new_records(Move, 1), np.zeros((1, 0), np.int64), np.full(1, -np.inf), 1, clock)
        self.depth = max(1, int(self.knapsack.workers(1)[0].last_built.solids))

    def sweep(self, clock: Clock) -> None:
        """One pass from the empty bin to a full one, as wide as will use the clock's time."""
        moves, paths, worths = new_records(Move, 1), np.zeros((1, 0), np.int64), np.full(1, -np.inf)
        rollout_at_start, guess = None, self.depth
        while len(paths) and clock.left and not self._done():
            # Rollouts shorten as the load grows, so the levels to come cost about half as much as this one.
            levels = max(2.0, 0.55 * (self.depth - paths.shape[1]) + 1)
            if self._pace:
                worths = np.full(len(paths), -np.inf)  # They were measured against another horizon.
                self._pace.follow(moves.take(paths))
                levels = self._pace.levels_left(paths.shape[1], guess)
            rollouts = min(_MOST_ROLLOUTS, (clock.left / levels - _LEVEL_SECONDS) * self.threads / self.rollout_seconds)
            rollouts = max(2.0, rollouts)
            usual = max(2.0, (_CREW_BRANCHING if self._pace else _BRANCHING) * math.sqrt(rollouts))
            branches = int(max(2, min(rollouts / len(paths), len(self.knapsack.block_list.blocks), _MOST_BRANCHES)))
            children, values = self._expand(moves, paths, worths, branches, clock)
            rollout_at_start = rollout_at_start or self.rollout_seconds
            # Equal worths are nearly always the same load reached twice.
            distinct, firsts = np.unique(-values.ravel(), return_index=True)
            firsts = firsts[np.isfinite(distinct)]
            kept = firsts[: max(1, round(rollouts / usual))]
            paths = np.column_stack([paths[kept // branches], len(moves) + np.arange(len(kept))])
            moves, worths = joined(moves, children.ravel().take(kept)), values.ravel()[kept]
            self.depth = max(self.depth, paths.shape[1] + 1) if len(paths) else paths.shape[1]
        if self._pace and self.knapsack.job.horizon < self.knapsack.job.length:  # Time ran out with no load finished.
            self.knapsack.look_to(None)
            if len(paths):
                self._expand(moves, paths[:1], np.full(1, -np.inf), 1, clock.outlasting(_FINISHING_SECONDS))
        self.rollout_seconds = rollout_at_start or self.rollout_seconds

    def _done(self) -> bool:
        return self.knapsack.complete and not self._to_the_end

    def _expand(
        self, moves: Records[Move], paths: IntArray, worths: FloatArray, branches: int, clock: Clock
    ) -> tuple[Records[Move], FloatArray]:
        """The best moves after each path and their worths, (paths, branches); minus infinity where there is none."""
        knapsack, count = self.knapsack, len(paths)
        children, values = blank_records(Move, (count, branches)), np.full((count, branches), -np.inf)
        values[:, 0] = worths  # A path's own rollout began with its best move.
        seconds = count * branches * self.rollout_seconds
        workers = knapsack.builders(
            max(1, min(self.threads, count * branches, int(seconds / _SHARE_WORTH_A_THREAD))), branches
        )
        calls = len(workers) * math.ceil(seconds / len(workers) / _CALL_SECONDS)
        batches = iter(_batches(count, branches, calls))
        began, work_before, done = clock.now, [worker.work for worker in workers], np.zeros(count, bool)

        def run(index: int) -> int:
            worker, rollouts = workers[index], 0
            worker.restyle(knapsack.style)
            # On a budget of work each thread has its own batches, so that the result repeats.
            for tasks in own[index] if clock.by_work else batches:
                worker.allow(clock.left if branches > 1 or knapsack.has_load else math.inf)
                worker.expand(moves, paths, tasks, children, values)
                done[tasks[tasks[:, 1] == 0, 0]] = True
                rollouts += int((tasks[:, 2] - tasks[:, 1]).sum())
                if not clock.left or not (worker.best.tally.boxes or self._to_the_end):
                    break
            return rollouts

        own = [_batches(count, branches, calls)[index :: len(workers)] for index in range(len(workers) * clock.by_work)]
        rollouts = sum(in_parallel(run, range(len(workers))))
        work = max(worker.work - before for worker, before in zip(workers, work_before, strict=True))
        clock.charge(_LEVEL_SECONDS + work / WORK_PER_SECOND)
        self.rollout_seconds = max(1e-7, (clock.now - began - _LEVEL_SECONDS / 2) * len(workers) / rollouts)
        self.rollouts += int(np.isfinite(values).sum() - np.isfinite(worths).sum())
        values[~done] = -np.inf
        if knapsack.collect(workers) and self.on_better:
            self.on_better()
        return children, values


def _batches(paths: int, branches: int, calls: int) -> list[IntArray]:
    """About `calls` arrays of (path, first rank, last rank) that cover every pair."""
    cuts = np.unique(np.linspace(0, branches, 1 - calls // -paths).astype(np.int64)) if calls > paths else [0, branches]
    tasks = np.empty((paths, len(cuts) - 1, 3), np.int64)
    tasks[..., 0], tasks[..., 1], tasks[..., 2] = np.arange(paths)[:, None], cuts[:-1], cuts[1:]
    rows = tasks.reshape(-1, 3)
    size = -(-len(rows) // calls)
    return [rows[first : first + size] for first in range(0, len(rows), size)]
