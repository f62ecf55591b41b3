"""Reading within a size limit, and writing that never damages an earlier file or replaces an input."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from stowly.core.errors import InputError
from stowly.core.limits import MAX_DOCUMENT_BYTES, require_at_most

PathLike = str | os.PathLike[str]

_inputs: ContextVar[set[str] | None] = ContextVar("inputs", default=None)


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Within this block, no file that has been read can be written, under any name."""
    token = _inputs.set(set())
    try:
        yield
    finally:
        _inputs.reset(token)


def allow_overwriting(path: PathLike) -> None:
    """For the input that a command is meant to update in place."""
    (_inputs.get() or set()).discard(os.path.realpath(path))


def refuse_overwriting_input(path: PathLike) -> None:
    if os.path.isfile(path) and any(os.path.exists(one) and os.path.samefile(path, one) for one in _inputs.get() or ()):
        raise InputError(f"Writing {path} would overwrite an input. Choose another name.")


def read_bytes(path: PathLike, limit: int = MAX_DOCUMENT_BYTES) -> bytes:
    try:
        require_at_most(os.stat(path).st_size, limit, f"bytes in {path}")
        with open(path, "rb") as file:
            content = file.read(limit + 1)  # A pipe has no size to ask for.
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    require_at_most(len(content), limit, f"bytes in {path}")
    if (inputs := _inputs.get()) is not None:
        inputs.add(os.path.realpath(path))
    return content


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch path with the same suffix, which replaces `path` once the block has ended without an error."""
    refuse_overwriting_input(path)
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        yield scratch
        with open(scratch, "rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        os.replace(scratch, target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def write_atomically(path: PathLike, content: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)
