"""The denoiser: DiffusionPack's transformer over boxes. This is its one definition; ONNX Runtime runs an export.

`prepare` does what depends on the sizes alone, once for all steps. Sizes are in model units, and 0 is padding.
"""

from importlib.util import find_spec
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from stowly.diffusion.schedule import signal
from stowly.diffusion.units import centres_of
from stowly.training import features
from stowly.training.architecture import Architecture

_PAIR_WIDTH = 32
_FILM_ROWS = 6  # A scale and a shift for each of a block's three parts.
_MASKED = -1e4
# A guess made from predicted noise divides by the signal, which is 0 at the first step.
_LEAST_SIGNAL = 1e-2
_STATE_RANGE = (-2.0, 6.0)


class Context(NamedTuple):
    tokens: Tensor  # (batch, n, width)
    pairs: Tensor  # (batch, _PAIR_WIDTH, n * n): the sizes' part of the first pair layer
    memory: tuple[Tensor, ...]  # for each block, the keys and then the values of cross-attention


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


def _film(tokens: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    if scale.shape[0] == 1:  # One time for the whole batch, as in sampling: a single operation.
        return functional.layer_norm(tokens, tokens.shape[-1:], 1 + scale[0], shift[0])
    return functional.layer_norm(tokens, tokens.shape[-1:]) * (1 + scale[:, None]) + shift[:, None]


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """Each of the first three is (batch, heads, n, head width); the result is (batch, n, width)."""
    weights = (queries @ keys.mT * queries.shape[-1] ** -0.5 + bias).softmax(-1)
    return (weights.to(values.dtype) @ values).transpose(1, 2).flatten(2)


class Embedding(nn.Module):
    """A token for each box, and for each block a bias on the attention between each pair."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.size = _mlp(features.SIZE_FEATURES, architecture.width, architecture.width)
        self.box = nn.Linear(features.BOX_FEATURES, architecture.width)
        if architecture.pair_bias:
            self.pair = _mlp(features.PAIR_FEATURES, _PAIR_WIDTH, architecture.layers * architecture.heads)
            # The same for every key, so the softmax would take it out again. Only saved weights need its place.
            self.pair[2].bias.requires_grad_(False)

    def prepare(self, sizes: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.size(features.size_features(sizes))
        if not self.architecture.pair_bias:
            return tokens, torch.zeros_like(sizes)
        pairs = self._first_pair_layer(features.size_pairs(sizes), features.SIZE_PAIR_COLUMNS)
        return tokens, pairs + cast(Tensor, self.pair[0].bias)[:, None].to(pairs.dtype)

    def forward(
        self, noisy: Tensor, guess: Tensor, strength: Tensor, sizes: Tensor, size_pairs: Tensor
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        centres, guessed = centres_of(noisy), centres_of(guess)
        pairs, crowding = features.moving_pairs(centres, guessed, sizes, strength)
        corners = features.corner_features(centres, sizes, 4), features.corner_features(guessed, sizes, 5)
        tokens = self.box(torch.cat([*corners, crowding, noisy, strength[:, None, None].expand_as(noisy[..., :1])], -1))
        padding = torch.where(sizes[:, None, None, :, 0] > 0, 0.0, _MASKED).to(tokens.dtype)
        if not self.architecture.pair_bias:
            return tokens, (padding,) * self.architecture.layers
        hidden = functional.silu(self._first_pair_layer(pairs, features.MOVING_PAIR_COLUMNS) + size_pairs)
        biases = (cast(Tensor, self.pair[2].weight) @ hidden).unflatten(2, pairs.shape[2:])
        return tokens, tuple((bias + padding).contiguous() for bias in biases.split(self.architecture.heads, 1))

    def _first_pair_layer(self, pairs: Tensor, columns: tuple[slice, ...]) -> Tensor:
        weight = cast(Tensor, self.pair[0].weight)
        return torch.cat([weight[:, part] for part in columns], 1) @ pairs.flatten(2)


class Block(nn.Module):
    """Self-attention, cross-attention to the sizes and an MLP, each behind FiLM."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.film = nn.Parameter(torch.zeros(_FILM_ROWS, width))
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        self.cross_q = nn.Linear(width, width, bias=False)
        self.cross_kv = nn.Linear(width, 2 * width, bias=False)
        self.cross_out = nn.Linear(width, width, bias=False)
        self.up = nn.Linear(width, 4 * width, bias=False)
        self.down = nn.Linear(4 * width, width, bias=False)
        for layer in (self.out, self.cross_out, self.down):
            nn.init.zeros_(layer.weight)

    def prepare(self, size_tokens: Tensor) -> list[Tensor]:
        return [self._by_head(part).contiguous() for part in self.cross_kv(size_tokens).chunk(2, -1)]

    def forward(self, tokens: Tensor, modulation: Tensor, bias: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        film = (modulation + self.film).unbind(1)
        query, key, value = map(self._by_head, self.qkv(_film(tokens, *film[:2])).chunk(3, -1))
        tokens = tokens + self.out(_attend(query, key, value, bias))
        query = self._by_head(self.cross_q(_film(tokens, *film[2:4])))
        tokens = tokens + self.cross_out(_attend(query, keys, values, bias))
        return tokens + self.down(functional.gelu(self.up(_film(tokens, *film[4:])), approximate="tanh"))

    def _by_head(self, tokens: Tensor) -> Tensor:
        return tokens.unflatten(-1, (self.heads, -1)).transpose(1, 2)


class Network(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.width
        self.architecture = architecture
        self.time = _mlp(features.TIME_FEATURES, width, (_FILM_ROWS + 1) * width)
        self.embed = Embedding(architecture)
        self.blocks = nn.ModuleList(Block(width, architecture.heads) for _ in range(architecture.layers))
        self.head = nn.Sequential(nn.LayerNorm(width), *_mlp(width, width, 3))

    def compile_parts(self) -> None:
        """Fuse the GPU's kernels, at a cost of some seconds for each shape. The blocks share one compilation."""
        if find_spec("triton") is not None:
            for part in (self.embed, *self.blocks):
                part.compile(dynamic=False)

    def prepare(self, sizes: Tensor) -> Context:
        tokens, pairs = self.embed.prepare(sizes)
        return Context(
            tokens, pairs, tuple(part for block in self.blocks for part in cast(Block, block).prepare(tokens))
        )

    def forward(self, noisy: Tensor, guess: Tensor, time: Tensor, sizes: Tensor, context: Context) -> Tensor:
        """The velocity or the noise, (batch, n, 3). `time` is (batch,), or (1,) where all rows share it."""
        if not self.architecture.self_conditioning:
            guess = guess * 0
        timing = self.time(features.waves(time[:, None], 6)).unflatten(-1, (_FILM_ROWS + 1, -1)).float()
        tokens, biases = self.embed(noisy, guess, signal(time, torch), sizes, context.pairs)
        tokens, modulation = tokens + context.tokens + timing[:, _FILM_ROWS:], timing[:, :_FILM_ROWS].contiguous()
        for layer, (block, bias) in enumerate(zip(self.blocks, biases, strict=True)):
            tokens = block(tokens, modulation, bias, *context.memory[2 * layer : 2 * layer + 2])
        return self.head(tokens).float()

    def denoise(self, noisy: Tensor, guess: Tensor, time: Tensor, sizes: Tensor, context: Context) -> Tensor:
        """A guess of the clean state."""
        output, strength = self(noisy, guess, time, sizes, context), signal(time, torch)[:, None, None]
        spread = (1 - strength**2).sqrt()
        if self.architecture.predicts == "velocity":
            return strength * noisy - spread * output
        return ((noisy - spread * output) / strength.clamp(min=_LEAST_SIGNAL)).clamp(*_STATE_RANGE)
