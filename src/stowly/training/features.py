"""What the network is told about boxes and pairs of boxes. The order of features is fixed by the shipped weights.

Pair features are (batch, features, n, n): long rows are what ONNX Runtime and a GPU are both quick on.
"""

import math

import torch
from torch import Tensor

SIZE_FEATURES = 48
BOX_FEATURES = 128
PAIR_FEATURES = 32
TIME_FEATURES = 13
# The columns of the first pair layer that read `size_pairs` and `moving_pairs`.
SIZE_PAIR_COLUMNS = (slice(13, 22), slice(28, 31))
MOVING_PAIR_COLUMNS = (slice(0, 13), slice(22, 28), slice(31, 32))


def waves(values: Tensor, octaves: int) -> Tensor:
    """(..., k) values, followed by their sines and cosines at doubling frequencies."""
    angles = (values[..., None] * (math.pi * 2.0 ** torch.arange(octaves, device=values.device))).flatten(-2)
    return torch.cat([values, angles.sin(), angles.cos()], -1)


def size_features(sizes: Tensor) -> Tensor:
    volumes = sizes[..., :1] * sizes[..., 1:2] * sizes[..., 2:]
    count = (sizes[..., :1] > 0).float().sum(1, keepdim=True).expand_as(volumes)
    total = volumes.sum(1, keepdim=True).expand_as(volumes)
    return torch.cat([waves(sizes, 7), count / 32, (volumes * count).sqrt(), total], -1)


def corner_features(centres: Tensor, sizes: Tensor, octaves: int) -> Tensor:
    return waves(torch.cat([centres - sizes / 2, centres + sizes / 2], -1) - 0.5, octaves)


def size_pairs(sizes: Tensor) -> Tensor:
    """Per axis: whether two edges are alike, are equal, or span the container together, and which is longer."""
    first, second = _both(sizes)
    longer = first - second
    apart, spare = longer.abs(), (first + second - 1).abs()
    return torch.cat([(-12 * apart).exp(), (-150 * apart).exp(), (-40 * spare).exp(), (6 * longer).tanh()], 1)


def moving_pairs(noisy: Tensor, guessed: Tensor, sizes: Tensor, signal: Tensor) -> tuple[Tensor, Tensor]:
    """How pairs overlap, touch and line up in the guess; and (batch, n, 4) how much and from where each is crowded."""
    (low, other_low), (high, other_high) = _both(guessed - sizes / 2), _both(guessed + sizes / 2)
    size, other_size = _both(sizes)
    shared = torch.minimum(high, other_high) - torch.maximum(low, other_low)
    share = (shared / size.clamp(min=1e-3)).clamp(0, 1)
    offset = torch.sub(*_both(guessed))
    side = (8 * offset).tanh()
    others = (other_size[:, :1] > 0) * (1 - torch.eye(sizes.shape[1], device=sizes.device))
    inside = share[:, :1] * share[:, 1:2] * share[:, 2:] * others
    trust = signal[:, None, None, None]
    pairs = [
        share,
        (-15 * shared.abs()).exp() * side,
        (-15 * (low - other_low).abs()).exp(),
        (-15 * (high - other_high).abs()).exp(),
        inside,
        offset.abs() * 2,
        torch.sub(*_both(noisy)).abs() * (2 * trust),
        trust.expand_as(inside),
    ]
    crowding = torch.cat([inside.sum(3), (inside * side).sum(3)], 1).clamp(-4, 4)
    return torch.cat(pairs, 1), crowding.mT


def _both(values: Tensor) -> tuple[Tensor, Tensor]:
    """(batch, n, 3) as (batch, 3, n, 1) for the first of each pair and (batch, 3, 1, n) for the second."""
    by_axis = values.mT
    return by_axis[..., None], by_axis[:, :, None]
