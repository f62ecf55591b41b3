"""What a terminal shows during a search, and how Ctrl-C ends one."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

from stowly.cargo import Plan
from stowly.formats import wording

_SECONDS_WORTH_A_BAR = 1.5


@contextmanager
def stop_on_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, so that the best plan so far is kept. A second one interrupts as usual."""
    stop, usual = threading.Event(), signal.getsignal(signal.SIGINT)

    def interrupted(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, interrupted)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, usual)


@contextmanager
def progress_bar(seconds: float) -> Iterator[Callable[[Plan], None] | None]:
    """A bar on stderr, if that is a terminal and the wait is long; yields the callback that captions it."""
    console = Console(stderr=True)
    if seconds < _SECONDS_WORTH_A_BAR or not console.is_terminal:
        yield None
        return
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    began, caption = time.monotonic(), "Packing"

    def draw() -> Table:
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(seconds, time.monotonic() - began, width=24), Text(f"{caption}  (Ctrl-C keeps this)"))
        return row

    def show(plan: Plan) -> None:
        nonlocal caption
        caption = "".join(filter(str.isprintable, wording.headline(plan)))

    with Live(console=console, get_renderable=draw, refresh_per_second=5, transient=True):
        yield show
