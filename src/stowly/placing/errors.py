"""Refusals that a caller can answer."""

from collections.abc import Sequence
from typing import Any

from stowly.core.errors import InputError


class AmbiguousAnchor(InputError):
    """`phrase` fits all `candidates` equally, or nothing if there are none. Answer with `anchors={phrase: name}`."""

    def __init__(self, message: str, phrase: str = "", candidates: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.phrase, self.candidates = phrase, list(candidates)


class NoRoom(Exception):
    """The sentence was understood, but these anchors allow no valid pose. The message says why."""


class Contradiction(NoRoom):
    """Nothing is in the way, but with these anchors no place meets all the constraints."""
