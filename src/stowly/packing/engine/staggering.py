"""Like circles in staggered lanes: the plan of upright cylinders, or the end view of lying ones. Whole grid units."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from stowly.core.arrays import IntArray

MOST_CIRCLES = 800
"""In one pattern. More would slow every search that weighs it."""


def _offset(diameter: int, apart: int) -> int:
    """How far along one circle must be from another, whose lane lies this far to the side."""
    return math.isqrt(diameter**2 - apart**2 - 1) + 1 if apart < diameter else 0


def _lanes(length: int, spare: int, diameter: int, lanes: int, shifted: int) -> IntArray | None:
    """Low corners (along, across), in order. The odd lanes among the first are `shifted`, and all span `spare`."""
    close = min(2 * shifted, lanes - 1)
    across = np.append(
        np.arange(close + 1) * (spare - (lanes - 1 - close) * diameter) // close, np.zeros(lanes - 1 - close, int)
    )
    across[close + 1 :] = across[close] + diameter * np.arange(1, lanes - close)
    apart = int(np.diff(across).min())
    if apart >= diameter or 2 * apart < diameter:
        return None
    offset = _offset(diameter, apart)
    starts = np.where((np.arange(lanes) % 2 == 1) & (np.arange(lanes) <= close), offset, 0)
    along = starts + np.arange(0, length, max(diameter, 2 * offset))[:MOST_CIRCLES, None]
    corners = np.column_stack([along.ravel(), np.tile(across, len(along))])
    corners = corners[corners[:, 0] + diameter <= length]
    return corners[np.lexsort(corners.T[::-1])]


def _lane_counts(width: int, diameter: int) -> range:
    """More than fit side by side, up to so many that every second lane touches."""
    return range(max(2, width // diameter + 1), 2 * (width - diameter) // diameter + 2)


@lru_cache(maxsize=256)
def upright_patterns(length: int, width: int, diameter: int) -> list[IntArray]:
    """Low corners (x, y) in order of x, for the few staggered patterns that hold the most: the best first."""
    found = []
    for lanes in _lane_counts(width, diameter) if width // diameter <= MOST_CIRCLES**0.5 else ():
        # A shifted lane may lose a circle, so it can pay to shift no more of them than the width demands.
        options = (_lanes(length, width - diameter, diameter, lanes, shifted) for shifted in range(1, lanes // 2 + 1))
        found += sorted((each for each in options if each is not None and len(each)), key=len)[-1:]
    return [each[:MOST_CIRCLES] for each in sorted(found, key=lambda each: (-len(each), each[-1, 0]))[:2]]


def nested_patterns(width: int, height: int, diameter: int, walls: bool) -> Iterator[IntArray]:
    """Low corners (z, across) from the bottom up, where each circle above the first row lies in a groove.

    They are heaps that narrow towards the top and, if there are `walls` to lean on, rows from one to the other.
    """
    rise, most = _offset(diameter, diameter // 2), min(width // diameter, MOST_CIRCLES // 2)
    for base in sorted({*np.geomspace(2, most, 6).round().astype(int).tolist()}) if most > 1 else ():
        rows = range(min(base, 1 + (height - diameter) // rise))
        heap = [(row * rise, row * diameter // 2 + place * diameter) for row in rows for place in range(base - row)]
        yield np.array(heap[:MOST_CIRCLES], np.int64).reshape(-1, 2)
    for lanes in _lane_counts(width, diameter)[-3:] if walls else ():
        corners = _lanes(height, width - diameter, diameter, lanes, lanes // 2)
        if corners is not None and 2 * _offset(diameter, (width - diameter) // (lanes - 1)) >= diameter:
            yield corners[:MOST_CIRCLES]
