"""The errors that users see."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The input or a preference was refused. The message names the cause and, where there is one, the fix."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the import of an optional dependency, so that its absence names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra ({error.name} is missing). "
            f'In your Stowly checkout, run: pip install ".[{extra}]"'
        ) from error
