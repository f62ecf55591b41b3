"""Training batches, drawn from pools of layouts that worker processes keep refreshing. Needs no torch."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from typing import Self

import numpy as np

from stowly.training.sources import Layouts, Source

_POOL_LAYOUTS = 400_000
_POLL_SECONDS = 0.02

_sources_of_worker: Mapping[str, Source] = {}


class _Pool:
    """A ring of one source's layouts of one size. Memory is taken only as it fills."""

    def __init__(self, name: str, source: Source, slots: int) -> None:
        self.name, self.source, self.slots = name, source, slots
        self.ordered = self.drawn = self._written = 0
        self._layouts = np.zeros((_POOL_LAYOUTS, slots, 6), np.float32)
        self._lock = threading.Lock()

    def add(self, layouts: Layouts) -> None:
        with self._lock:
            self._layouts[(self._written + np.arange(len(layouts))) % _POOL_LAYOUTS] = layouts
            self._written += len(layouts)

    def draw(self, count: int, rng: np.random.Generator) -> Layouts:
        with self._lock:
            self.drawn += count
            return self._layouts[rng.integers(min(self._written, _POOL_LAYOUTS), size=count)]


class Feed:
    """Processes, because a thread that prepares searches would keep the interpreter from the one that drives a GPU."""

    def __init__(
        self,
        sources: Mapping[str, Source],
        shares: Mapping[str, float],
        slots: Sequence[int],
        workers: int,
        ahead: int,
        rng: np.random.Generator,
    ) -> None:
        """Workers rest while every pool has been given `ahead` more layouts than were drawn from it."""
        self._shares, self._slots, self._workers, self._ahead = shares, slots, workers, ahead
        self._rng, self._seeds = rng.spawn(2)
        self._pools = {(name, size): _Pool(name, sources[name], size) for name in shares for size in sorted(set(slots))}
        for pool in self._pools.values():  # This also compiles the kernels once, before the workers need them.
            pool.add(pool.source.make(pool.slots, self._rng))
        self._executor = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker, (sources,))
        self._closing = threading.Event()
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._refill, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closing.set()
        self._thread.join()
        self._executor.shutdown(cancel_futures=True)

    @property
    def made(self) -> dict[str, int]:
        """Layouts ordered from each source so far."""
        return {name: sum(pool.ordered for pool in self._pools.values() if pool.name == name) for name in self._shares}

    def batch(self, count: int, slots: int) -> Layouts:
        if self._error is not None:
            raise self._error
        counts = self._rng.multinomial(count, list(self._shares.values()))
        parts = [
            self._pools[name, slots].draw(part, self._rng) for name, part in zip(self._shares, counts, strict=True)
        ]
        return np.concatenate(parts)[self._rng.permutation(count)]

    def _demand(self, pool: _Pool) -> float:
        return self._shares[pool.name] * self._slots.count(pool.slots)

    def _refill(self) -> None:
        orders: dict[Future[Layouts], _Pool] = {}
        if hasattr(signal, "pthread_sigmask"):  # Workers inherit this, so Ctrl-C spares even one that is starting.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            while not self._closing.is_set():
                hungry = [pool for pool in self._pools.values() if pool.ordered < pool.drawn + self._ahead]
                if hungry and len(orders) < 2 * self._workers:
                    pool = min(hungry, key=lambda pool: pool.ordered / pool.source.chunk / self._demand(pool))
                    pool.ordered += pool.source.chunk
                    orders[self._executor.submit(_make, pool.name, pool.slots, self._seeds.spawn(1)[0])] = pool
                elif orders:
                    for done in wait(orders, _POLL_SECONDS, FIRST_COMPLETED).done:
                        orders.pop(done).add(done.result())
                else:
                    self._closing.wait(_POLL_SECONDS)
        except Exception as error:  # Training on stale pools would hide it.
            self._error = error


def _start_worker(sources: Mapping[str, Source]) -> None:
    global _sources_of_worker
    _sources_of_worker = sources
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(0)


def _make(name: str, slots: int, rng: np.random.Generator) -> Layouts:
    return _sources_of_worker[name].make(slots, rng)
