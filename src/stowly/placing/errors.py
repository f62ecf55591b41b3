"""Refusals that a caller can answer."""

from collections.abc import Sequence
from typing import Any, Self

from stowly.core.errors import InputError

_LISTED = 10


class AmbiguousAnchor(InputError):
    """`phrase` may mean any of `candidates`, or nothing if there are none. Answer with `anchors={phrase: name}`."""

    def __init__(self, message: str, phrase: str = "", candidates: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.phrase, self.candidates = phrase, list(candidates)

    @classmethod
    def among(cls, phrase: str, trouble: str, candidates: Sequence[dict[str, Any]]) -> Self:
        places = (", ".join(f"{value:.2f}" for value in candidate["centre"]) for candidate in candidates)
        names = (f"{c['name']} ({c['label']})" if c["label"] else c["name"] for c in candidates)
        listed = [f"{name} at ({place})" for name, place in zip(names, places, strict=True)]
        listed[_LISTED:] = ["..."] * (len(listed) > _LISTED)
        answer = f'--anchor "{phrase}={candidates[0]["name"]}"'
        return cls(
            f'"{phrase}" {trouble}: {"; ".join(listed)}. Reword it, or say which with {answer}.', phrase, candidates
        )


class NoRoom(Exception):
    """The sentence was understood, but these anchors allow no valid pose. The message says why."""


class Contradiction(NoRoom):
    """Nothing is in the way, but with these anchors no place meets all the constraints."""
