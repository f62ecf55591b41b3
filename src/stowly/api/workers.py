"""Spreading chunks of work over processes or a Dask cluster, and surviving the death of a worker."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from stowly.core.errors import InputError, needs_extra
from stowly.core.memory import collect_seldom

Task = TypeVar("Task")
Result = TypeVar("Result")

_CHUNKS_PER_WORKER = 3
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_POLL_SECONDS = 0.2


class Workers(Protocol):
    def submit(self, function: Callable[..., Any], chunk: Any) -> Future[Any]: ...

    def count(self) -> int: ...

    def died(self, error: BaseException) -> bool:
        """Whether this error is a worker's death. If so, the workers are usable again afterwards."""


class _ThisProcess:
    def submit(self, function: Callable[..., Any], chunk: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(chunk))
        return future

    def count(self) -> int:
        return 0

    def died(self, error: BaseException) -> bool:
        return False


class _Processes:
    """Through loky, because the standard pool would run a caller's script again in each worker."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.pool = self._start()

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor

        one_thread = {"OPENBLAS_NUM_THREADS": "1"}
        return ProcessPoolExecutor(self._count, initializer=_follow_parent, initargs=(os.getpid(),), env=one_thread)

    def submit(self, function: Callable[..., Any], chunk: Any) -> Future[Any]:
        try:
            return self.pool.submit(function, chunk)
        except BrokenExecutor:
            self.pool.shutdown(wait=False, kill_workers=True)
            self.pool = self._start()
            return self.pool.submit(function, chunk)

    def count(self) -> int:
        return self._count

    def died(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)


def _follow_parent(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    threading.Thread(target=watch, daemon=True).start()


class _Cluster:
    def __init__(self, client: Any) -> None:
        self.client = client
        self.executor = client.get_executor(pure=False)

    def submit(self, function: Callable[..., Any], chunk: Any) -> Future[Any]:
        return self.executor.submit(function, chunk)

    def count(self) -> int:
        self.client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        return sum(self.client.nthreads().values())

    def died(self, error: BaseException) -> bool:
        from distributed import KilledWorker

        return isinstance(error, KilledWorker)  # Dask has by now tried the chunk on other workers.


@contextmanager
def open_workers(count: int, scheduler: str | None) -> Iterator[Workers]:
    if scheduler:
        with _connect(scheduler) as cluster:
            yield cluster
    elif count == 1:
        yield _ThisProcess()
    else:
        processes = _Processes(count)
        try:
            yield processes
        finally:
            processes.pool.shutdown(kill_workers=True)


@contextmanager
def _connect(scheduler: str) -> Iterator[Workers]:
    with needs_extra("cluster", "--scheduler"):
        from distributed import Client
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        try:
            yield _Cluster(client)
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"The Dask cluster at {scheduler} failed ({type(error).__name__}: {error!s:.200}). It needs workers "
                "with this version of Stowly. What is written is kept: run the batch again to resume it."
            ) from error


def spread(
    function: Callable[[Sequence[Task]], list[Result]],
    chunks: Iterable[Sequence[Task]],
    workers: Workers,
    on_death: Callable[[Task], Result],
    stop: threading.Event,
) -> Iterator[list[Result]]:
    """Each task's result exactly once, as chunks finish. Only a few chunks are in flight, which bounds memory.

    When a worker dies, the tasks that were in flight run again one at a time, to find one that kills its worker.
    """
    waiting = iter(chunks)
    suspects: deque[Task] = deque()
    running: dict[Future[list[Result]], Sequence[Task]] = {}
    alone = None
    while not stop.is_set():
        room = max(1, _CHUNKS_PER_WORKER * workers.count())
        if suspects and not running:
            task = [suspects.popleft()]
            running[alone := workers.submit(function, task)] = task
        while not suspects and alone not in running and len(running) < room and (chunk := next(waiting, None)):
            running[workers.submit(function, chunk)] = chunk
        if not running:
            return
        wait(running, _POLL_SECONDS, FIRST_COMPLETED)
        for future in [future for future in running if future.done()]:
            chunk = running.pop(future)
            if (error := future.exception()) is None:
                yield future.result()
            elif not workers.died(error):
                raise error
            elif future is alone:
                yield [on_death(chunk[0])]
            else:
                suspects.extend(chunk)
