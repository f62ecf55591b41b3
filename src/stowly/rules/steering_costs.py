"""Costs with closed-form gradients, on the centres (batch, n, 3) of boxes that need not form a valid packing.

Each returns the cost (batch,) and its gradient (batch, n, 3). Lengths are shares of the container's diagonal.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stowly.core.arrays import FloatArray, IntArray

Slope = tuple[FloatArray, FloatArray]

# Distances are rounded off below this, so that a box that is nearly in place is only nudged.
_ROUNDING = 0.02


class Zone(NamedTuple):
    """A cuboid of allowed or forbidden points, (..., 3) each. Bounds may be infinite."""

    low: FloatArray
    high: FloatArray


class Partners(NamedTuple):
    """`strength[i, j]` is how much the pair of boxes `first[i]` and `second[j]` counts; 0 is no pair."""

    first: IntArray
    second: IntArray
    strength: FloatArray

    @classmethod
    def of(cls, table: FloatArray) -> "Partners":
        """From an (n, n) table of strengths."""
        table = table * (1 - np.eye(len(table)))
        first, second = np.flatnonzero(table.any(1)), np.flatnonzero(table.any(0))
        return cls(first, second, table[np.ix_(first, second)])

    def offsets(self, centres: FloatArray) -> FloatArray:
        """From each second box to each first, (batch, first, second, 3)."""
        return centres[:, self.first, None] - centres[:, None, self.second]

    def by_box(self, by_offset: FloatArray, centres: FloatArray) -> FloatArray:
        gradient = np.zeros_like(centres)
        gradient[:, self.first] = np.einsum("bfsa->bfa", by_offset)
        gradient[:, self.second] -= np.einsum("bfsa->bsa", by_offset)
        return gradient


def rounded_length(vectors: FloatArray) -> Slope:
    """The length along the last axis, and its gradient."""
    length = np.sqrt(_squared(vectors) + _ROUNDING**2)
    return length - _ROUNDING, vectors / length[..., None]


def excess(points: FloatArray, zones: Sequence[Zone]) -> FloatArray:
    """The vector to each point from the nearest point of any zone: 0 inside. An empty zone is a last resort."""
    best, least = np.zeros_like(points), np.full(points.shape[:-1], np.inf)
    for low, high in zones:
        vectors = points - np.minimum(np.maximum(points, low), high)
        distance = _squared(vectors) + 1e6 * (low > high + 1e-9).any(-1)
        best, least = np.where((distance < least)[..., None], vectors, best), np.minimum(distance, least)
    return best


def depth(points: FloatArray, zone: Zone, scale: FloatArray) -> Slope:
    """The product over the axes of how deep each point is in the zone, in units of `scale`; and its gradient.

    Unlike the shortest way out, it pushes along every axis at once, so a crowded box can still rise.
    """
    above, below = points - zone.low, zone.high - points
    ramps = np.clip(np.minimum(above, below) / scale, 0, None)
    bounded = np.isfinite(ramps)
    slopes = np.where(above < below, 1.0, -1.0) * (bounded & (ramps > 0)) / scale
    x, y, z = np.moveaxis(np.where(bounded, ramps, 1.0), -1, 0)
    return x * y * z, slopes * np.stack([y * z, x * z, x * y], -1)


def outside(centres: FloatArray, boxes: IntArray, zones: Sequence[Zone]) -> Slope:
    """How far each of the boxes is from its nearest zone."""
    gradient = np.zeros_like(centres)
    cost, gradient[:, boxes] = rounded_length(excess(centres[:, boxes], zones))
    return cost.sum(1), gradient


def nearest_partner(centres: FloatArray, partners: Partners, zones: Sequence[Zone]) -> tuple[IntArray, FloatArray]:
    """For each first box: the column of the partner whose zones it is nearest, and its excess over them."""
    vectors = excess(partners.offsets(centres), zones)
    nearest = np.where(partners.strength > 0, _squared(vectors), np.inf).argmin(2)
    return nearest, np.take_along_axis(vectors, nearest[..., None, None], 2)[:, :, 0]


def unrelated(centres: FloatArray, partners: Partners, zones: Sequence[Zone]) -> Slope:
    """How far each first box is from having an offset to some partner that lies in one of the zones."""
    nearest, vectors = nearest_partner(centres, partners, zones)
    gradient = np.zeros_like(centres)
    cost, slopes = rounded_length(vectors)
    gradient[:, partners.first] = slopes
    np.subtract.at(gradient, (np.arange(len(centres))[:, None], partners.second[nearest]), slopes)
    return cost.sum(1), gradient


def related(centres: FloatArray, partners: Partners, zone: Zone, scale: FloatArray) -> Slope:
    """How deep the offset of each pair lies in a forbidden zone."""
    cost, slopes = depth(partners.offsets(centres), zone, scale)
    strength = partners.strength * _length(scale)
    return (cost * strength).sum((1, 2)), partners.by_box(slopes * strength[..., None], centres)


def mean_distance(centres: FloatArray, partners: Partners) -> Slope:
    cost, slopes = rounded_length(partners.offsets(centres))
    shares = partners.strength / partners.strength.sum(1, keepdims=True)
    return (cost * shares).sum((1, 2)), partners.by_box(slopes * shares[..., None], centres)


def linear(centres: FloatArray, slopes: FloatArray, target: FloatArray | None) -> Slope:
    """`slopes` (n, 3) times each centre or, with a target (3,), times its distance from there along each axis."""
    if target is None:
        return (centres * slopes).sum((1, 2)), np.broadcast_to(slopes, centres.shape)
    distance, direction = rounded_length((centres - target)[..., None])
    return (distance * slopes).sum((1, 2)), direction[..., 0] * slopes


def off_balance(centres: FloatArray, shares: FloatArray, zone: Zone) -> Slope:
    """How far the centre of gravity is from the zone, once for each box. `shares` (n,) of the weight add up to 1."""
    cost, slope = rounded_length(excess(shares @ centres, [zone]))
    return cost * len(shares), slope[:, None] * shares[:, None] * len(shares)


def misalignment(centres: FloatArray, boxes: IntArray, axis: int, halves: FloatArray) -> FloatArray:
    """(batch, boxes): each box's offset from the mean of the low faces, centres or high faces, whichever agree best."""
    marks = centres[:, boxes, axis] + np.array([-1, 0, 1])[:, None, None] * halves[:, boxes, axis]
    offsets = marks - marks.mean(2, keepdims=True)
    return offsets[_squared(offsets).argmin(0), np.arange(len(centres))]


def unaligned(centres: FloatArray, boxes: IntArray, axis: int, halves: FloatArray) -> Slope:
    gradient = np.zeros_like(centres)
    cost, gradient[:, boxes, axis] = rounded_length(misalignment(centres, boxes, axis, halves))
    return cost, gradient


def _squared(vectors: FloatArray) -> FloatArray:
    return np.einsum("...a,...a->...", vectors, vectors)


def _length(vectors: FloatArray) -> FloatArray:
    return np.sqrt(_squared(vectors) / 3)
