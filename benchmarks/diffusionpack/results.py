"""Run trials in worker processes, and keep their scores in a file, so that a long run can be stopped and taken up."""

import json
import multiprocessing
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import track
from trials import Batch, Scores

from stowly.api.pack import warmup
from stowly.core.files import write_atomically

_SAVE_SECONDS = 20


class Task(NamedTuple):
    label: str
    """Names the trial and every setting of it that bears on the scores."""
    trial: Callable[..., Iterator[tuple[str, Scores]]]
    batch: Batch
    arguments: tuple[Any, ...]

    @property
    def key(self) -> str:
        return " ".join(map(str, (self.label, *self.batch)))


def batches(names: Sequence[str], seeds: int, count: int, size: int, most: int | None = None) -> list[Batch]:
    """The first `most` instances of each set, in an order that keeps the sets level if the run is cut short."""
    end = min(count, most or count)
    return [
        Batch(name, seed, count, first, min(first + size, end))
        for first in range(0, end, size)
        for seed in range(seeds)
        for name in names
    ]


class Results:
    def __init__(self, tasks: Sequence[Task], path: Path | None) -> None:
        self._tasks, self._path = tasks, path
        self._done: dict[str, list[tuple[str, Scores]]] = {}
        if path and path.exists():
            self._done = json.loads(path.read_text())["scores"]

    def run(self, jobs: int, minutes: float | None = None) -> None:
        deadline = time.time() + 60 * minutes if minutes is not None else np.inf
        waiting = [task for task in self._tasks if task.key not in self._done]
        if not waiting or minutes == 0:
            return
        warmup()
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TORCHINDUCTOR_COMPILE_THREADS"):
            os.environ.setdefault(name, "1")
        pool, saved = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), warmup), time.time()
        try:
            futures = {pool.submit(_run, task, deadline): task for task in waiting}
            for future in track(as_completed(futures), "Measuring", len(futures), console=Console(stderr=True)):
                if scores := future.result():
                    self._done[futures[future].key] = scores
                if time.time() > saved + _SAVE_SECONDS:
                    saved = self._save()
        finally:
            self._save()
            pool.shutdown(cancel_futures=True)

    def _save(self) -> float:
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, json.dumps({"format_version": 1, "scores": self._done}).encode())
        return time.time()

    def cells(self) -> dict[str, dict[str, "Cell"]]:
        """By row, then by set."""
        rows: dict[str, dict[str, Cell]] = defaultdict(lambda: defaultdict(Cell))
        for task in self._tasks:
            for row, scores in self._done.get(task.key, ()):
                rows[row][task.batch.name].by_seed[task.batch.seed].append(scores)
        return {row: dict(cells) for row, cells in rows.items()}


class Cell:
    def __init__(self) -> None:
        self.by_seed: dict[int, list[Scores]] = defaultdict(list)

    def __len__(self) -> int:
        return sum(map(len, self.by_seed.values()))

    def values(self, measure: str) -> list[float]:
        return [scores[measure] for seed in self.by_seed.values() for scores in seed]

    def mean(self, measure: str) -> float:
        return float(np.mean(self.values(measure)))

    def error(self, measure: str) -> float:
        """The standard error of the mean."""
        return float(np.std(self.values(measure)) / np.sqrt(max(1, len(self) - 1)))


def _run(task: Task, deadline: float) -> list[tuple[str, Scores]]:
    if time.time() > deadline:
        return []
    found = task.trial(task.batch, *task.arguments)
    return [(row, {name: round(float(value), 4) for name, value in scores.items()}) for row, scores in found]
