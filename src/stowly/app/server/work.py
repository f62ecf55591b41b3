"""Bounds on how much runs at once, and on how much is remembered between requests."""

import asyncio
import secrets
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Generic, TypeVar

from starlette.exceptions import HTTPException

T = TypeVar("T")


class Workers:
    """A fixed number of turns at slow work, on threads of their own, so that the page is always served."""

    def __init__(self, count: int, queue_seconds: float) -> None:
        self._turns = asyncio.Semaphore(count)
        self._threads = ThreadPoolExecutor(count, "stowly-worker")
        self._queue_seconds = queue_seconds

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Take one before reading a request's body, so that waiting requests hold no memory."""
        try:
            await asyncio.wait_for(self._turns.acquire(), self._queue_seconds)
        except TimeoutError:
            detail = "The server is busy with other work. Try again in a few seconds."
            raise HTTPException(503, detail, {"Retry-After": "2"}) from None
        try:
            yield
        finally:
            self._turns.release()

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)


class Recent(Generic[T]):
    """The things used most recently, under names that cannot be guessed."""

    def __init__(self, most: int, when_missing: str, can_forget: Callable[[T], bool] = lambda _: True) -> None:
        self._kept: OrderedDict[str, T] = OrderedDict()
        self._most, self._when_missing, self._can_forget = most, when_missing, can_forget

    def add(self, thing: T) -> str:
        spare = [name for name, kept in self._kept.items() if self._can_forget(kept)]
        for name in spare[: max(0, len(spare) + 1 - self._most)]:
            del self._kept[name]
        self._kept[name := secrets.token_urlsafe(16)] = thing
        return name

    def __getitem__(self, name: str) -> T:
        if name not in self._kept:
            raise HTTPException(404, self._when_missing)
        self._kept.move_to_end(name)
        return self._kept[name]
