"""A BERT encoder, and a small decoder that writes keywords and points at tokens of the text.

A step of a program is one of the k keywords, or k + 2t where a span starts at token t, or k + 2t + 1 where it ends.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from stowly.language.parser import LONGEST_PROGRAM

_WORD_PIECES, _POSITIONS, _ENCODER_WIDTH, _WIDTH = 30522, 512, 384, 256


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key_value, self.out = (nn.Linear(width, n * width) for n in (1, 2, 1))

    def remember(self, x: Tensor) -> Tensor:
        """Keys and values, (batch, 2 * heads, tokens, head's width)."""
        return self.key_value(x).unflatten(2, (2 * self.heads, -1)).transpose(1, 2)

    def forward(self, x: Tensor, memory: Tensor, bias: Tensor | None) -> Tensor:
        query = self.query(x).unflatten(2, (self.heads, -1)).transpose(1, 2)
        scores = query @ memory[:, : self.heads].transpose(2, 3) * query.shape[3] ** -0.5
        shares = (scores if bias is None else scores + bias).softmax(3)
        return self.out((shares @ memory[:, self.heads :]).transpose(1, 2).flatten(2))


def _feed_forward(width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))


class EncoderLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention, self.feed = Attention(_ENCODER_WIDTH, 12), _feed_forward(_ENCODER_WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(_ENCODER_WIDTH, 1e-12) for _ in range(2))

    def forward(self, x: Tensor, padding: Tensor | None) -> Tensor:
        x = self.norms[0](x + self.attention(x, self.attention.remember(x), padding))
        return self.norms[1](x + self.feed(x))


class DecoderLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_program, self.to_text, self.feed = Attention(_WIDTH, 8), Attention(_WIDTH, 8), _feed_forward(_WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(3))

    def forward(
        self, x: Tensor, past: Tensor, text: Tensor, future: Tensor | None, padding: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        normed = self.norms[0](x)
        past = torch.cat([past, self.to_program.remember(normed)], 2)
        x = x + self.to_program(normed, past, future)
        x = x + self.to_text(self.norms[1](x), text, padding)
        return x + self.feed(self.norms[2](x)), past


class Network(nn.Module):
    def __init__(self, keywords: Sequence[str]) -> None:
        super().__init__()
        self.keywords = list(keywords)
        self.pieces, self.places = (nn.Embedding(rows, _ENCODER_WIDTH) for rows in (_WORD_PIECES, _POSITIONS))
        self.first_norm = nn.LayerNorm(_ENCODER_WIDTH, 1e-12)
        self.encoder = nn.ModuleList(EncoderLayer() for _ in range(12))
        self.narrow, self.as_input, self.as_target = (nn.Linear(_ENCODER_WIDTH, n * _WIDTH) for n in (1, 2, 2))
        self.keyword_inputs = nn.Parameter(0.3 * torch.randn(len(keywords), _WIDTH))
        self.turns = nn.Parameter(0.3 * torch.randn(LONGEST_PROGRAM, _WIDTH))
        self.decoder = nn.ModuleList(DecoderLayer() for _ in range(3))
        self.last_norm, self.to_keyword = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, len(keywords))

    def read(self, tokens: Tensor, padding: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """For the decoder: the text's memory by layer, each step as an input, and each pointer as a target."""
        x = self.first_norm(self.pieces(tokens) + self.places(torch.arange(tokens.shape[1], device=tokens.device)))
        for layer in self.encoder:
            x = layer(x, padding)
        narrow = self.narrow(x)
        memory = torch.stack([layer.get_submodule("to_text").remember(narrow) for layer in self.decoder])  # type: ignore[operator]
        pointers, targets = (part(x).reshape(tokens.shape[0], -1, _WIDTH) for part in (self.as_input, self.as_target))
        return memory, torch.cat([self.keyword_inputs.expand(tokens.shape[0], -1, -1), pointers], 1), targets

    def write(
        self,
        x: Tensor,
        past: Tensor,
        memory: Tensor,
        targets: Tensor,
        future: Tensor | None = None,
        padding: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Scores for the step after each of the inputs `x`, and `past` with those inputs added."""
        x, pasts = x + self.turns[torch.arange(x.shape[1], device=x.device) + past.shape[3]], []
        for index, layer in enumerate(self.decoder):
            x, longer = layer(x, past[index], memory[index], future, padding)
            pasts.append(longer)
        x = self.last_norm(x)
        return torch.cat([self.to_keyword(x), x @ targets.transpose(1, 2) * _WIDTH**-0.5], 2), torch.stack(pasts)

    def forward(self, tokens: Tensor, steps: Tensor) -> Tensor:
        """Log-probabilities of the step after each of these, for a padded batch."""
        padding = -1e4 * (tokens == 0)
        memory, inputs, targets = self.read(tokens, padding[:, None, None])
        x = inputs.gather(1, steps[..., None].expand(-1, -1, _WIDTH))
        future = x.new_full((steps.shape[1], steps.shape[1]), -1e4).triu(1)
        scores, _ = self.write(x, memory[:, :, :, :0], memory, targets, future, padding[:, None, None])
        barred = functional.pad(padding.repeat_interleave(2, 1), (len(self.keywords), 0))
        return (scores + barred[:, None]).log_softmax(2)
