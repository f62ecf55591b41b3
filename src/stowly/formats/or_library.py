"""The OR-Library's container loading files: many instances, each one container and its box types."""

import re
from collections.abc import Iterator
from typing import Any

from stowly.cargo import Problem
from stowly.cargo.measures import EDGES
from stowly.core.errors import InputError

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\d+[ \t]*[\r\n]+\s*\d+(?:[ \t]+\d+)?[ \t]*[\r\n]+\s*\d+[ \t]+\d+[ \t]+\d+\s")


def is_or_library(content: bytes) -> bool:
    return _START.match(content[:1000]) is not None


def read_or_library(content: bytes, filename: str, instance: str | int | None = None) -> Problem:
    """The instance at this position, counted from 1. A file of one needs no choice."""
    documents = list(_instances(content, filename))
    if instance is None and len(documents) > 1:
        raise InputError(f"{filename} holds {len(documents)} instances. Choose one, as in {filename}#1.")
    if str(instance or 1) not in map(str, range(1, len(documents) + 1)) or instance == 0:
        raise InputError(f"{filename} holds instances 1 to {len(documents)}, and no instance {instance!r}.")
    return Problem.from_dict(documents[int(instance or 1) - 1])


def _instances(content: bytes, filename: str) -> Iterator[dict[str, Any]]:
    text = content.decode("utf-8-sig", "replace").replace("\x1a", "")
    lines = ((number, line.split()) for number, line in enumerate(text.splitlines(), 1) if line.strip())

    def take(what: str, *lengths: int) -> list[int]:
        number, words = next(lines, (None, []))
        if number is None:
            raise InputError(f"{filename} ends where {what} should follow. It may be cut off.")
        if len(words) not in lengths or not all(re.fullmatch("[0-9]{1,15}", word) for word in words):
            raise InputError(f"Line {number} of {filename} should hold {what}, as {lengths[-1]} whole numbers.")
        return list(map(int, words))

    for _ in range(take("the number of instances", 1)[0]):
        take("an instance's number and seed", 1, 2)
        container = {"name": "container", **dict(zip(EDGES, take("the container's sizes", 3), strict=True))}
        items = []
        for _ in range(take("the number of box types", 1)[0]):
            number, *sizes_and_flags, quantity = take("a box type", 8)
            if not set(flags := sizes_and_flags[1::2]) <= {0, 1}:
                raise InputError(f"In {filename}, box type {number} has a flag that is neither 0 nor 1.")
            items.append(
                {"name": f"type {number}", **dict(zip(EDGES, sizes_and_flags[::2], strict=True)), "quantity": quantity}
                | {"vertical": [edge for edge, flag in zip(EDGES, flags, strict=True) if flag]}
            )
        yield {"containers": [container], "items": items}
    if extra := next(lines, None):
        raise InputError(f"{filename} goes on at line {extra[0]}, past the number of instances that it announces.")
