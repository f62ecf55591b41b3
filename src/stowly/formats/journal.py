"""A JSON Lines file that a batch appends to, and that a later run can take up after a kill."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from stowly.core.errors import InputError
from stowly.core.files import PathLike, atomic_path, refuse_overwriting_input

LINE_START = b'{"order":'


def encode(document: dict[str, Any]) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode() + b"\n"


@contextmanager
def open_journal(path: PathLike, keep: Callable[[dict[str, Any]], bool]) -> Iterator[Callable[[Iterable[bytes]], None]]:
    """Drop the earlier lines that `keep` turns down, and a last one that a kill cut short. Yields the appender."""
    refuse_overwriting_input(path)
    with ExitStack() as files:
        try:
            file = files.enter_context(_open_alone(path))
            if file.seekable() and os.path.isfile(path) and (dropped := _lines_to_drop(file, path, keep)):
                with atomic_path(path) as scratch, open(scratch, "wb") as copy:
                    file.seek(0)
                    copy.writelines(line for number, line in enumerate(file) if number not in dropped)
                    if sys.platform == "win32":  # An open file cannot be replaced there.
                        file.close()
                file = files.enter_context(_open_alone(path))
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error

        def append(lines: Iterable[bytes]) -> None:
            waiting = memoryview(b"".join(lines))
            try:
                while waiting:  # Past the buffer, so that a kill loses nothing and a full disk shows here.
                    waiting = waiting[os.write(file.fileno(), waiting) :]
            except OSError as error:
                raise InputError(f"Cannot write {path}: {error.strerror}. Run the batch again to resume it.") from error

        yield append


@contextmanager
def _open_alone(path: PathLike) -> Iterator[BinaryIO]:
    with open(path, "a+b") as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"Another batch is writing {path}. Wait for it, or choose another --out.") from None
        yield file


def _lines_to_drop(file: BinaryIO, path: PathLike, keep: Callable[[dict[str, Any]], bool]) -> set[int]:
    dropped = set()
    file.seek(0)
    for number, line in enumerate(file):
        if not line.endswith(b"\n") and (line.startswith(LINE_START) or LINE_START.startswith(line)):
            dropped.add(number)
            continue
        try:
            document = json.loads(line)
        except (ValueError, RecursionError):
            document = None
        if not (isinstance(document, dict) and isinstance(document.get("order"), str) and line.endswith(b"\n")):
            raise InputError(
                f"{Path(path).name} exists, and its line {number + 1} is not from a batch. "
                "It was left as it is: choose another --out, or delete it."
            )
        if not keep(document):
            dropped.add(number)
    return dropped
