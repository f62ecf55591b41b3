"""Budgets of time or of work, and the threads that spend them."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_HELPERS = 256


@dataclass
class _Meter:
    by_work: bool
    stop: threading.Event
    began: float = field(default_factory=time.perf_counter)
    charged: float = 0.0

    def now(self) -> float:
        return self.charged if self.by_work else time.perf_counter() - self.began


@dataclass(frozen=True)
class Clock:
    """Seconds up to a deadline: of wall time, or nominal ones counted from work done, which repeat exactly."""

    _meter: _Meter
    deadline: float

    @classmethod
    def start(cls, seconds: float, by_work: bool = False, stop: threading.Event | None = None) -> "Clock":
        return cls(_Meter(by_work, stop or threading.Event()), seconds)

    @property
    def now(self) -> float:
        return self._meter.now()

    @property
    def left(self) -> float:
        return 0.0 if self.stopped else max(0.0, self.deadline - self.now)

    @property
    def stopped(self) -> bool:
        return self._meter.stop.is_set()

    @property
    def by_work(self) -> bool:
        return self._meter.by_work

    def share(self, part: float) -> "Clock":
        """A clock for this part of the time that is left."""
        return self.within(part * self.left)

    def within(self, seconds: float) -> "Clock":
        return Clock(self._meter, min(self.deadline, self.now + seconds))

    def outlasting(self, seconds: float) -> "Clock":
        """For finishing a piece of work that would otherwise be lost."""
        return Clock(self._meter, max(self.deadline, self.now) + seconds)

    def charge(self, seconds: float) -> None:
        """Count nominal time. Only the thread that drives the search may call this."""
        self._meter.charged += seconds


@cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_HELPERS, "stowly")


if hasattr(os, "register_at_fork"):  # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def in_parallel(function: Callable[[T], R], jobs: Sequence[T]) -> list[R]:
    """One thread a job, this one included."""
    waiting = [_helpers().submit(function, job) for job in jobs[1:]]
    return [function(jobs[0]), *(future.result() for future in waiting)]
