"""The denoising loss."""

import torch
from torch import Tensor, nn

from stowly.diffusion.schedule import TRAINING_STEPS, signal
from stowly.diffusion.units import state_of
from stowly.training.network import Context, Network
from stowly.training.torch_denoiser import mixed_precision

_GUESSED_SHARE = 0.75
_MOST_LAG = 0.12  # About two steps of a 16-step sampler.


class Objective(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, layouts: Tensor) -> Tensor:
        """Mean squared error over the real boxes of layouts (batch, slots, 6): centres, then sizes, in model units."""
        device, count = layouts.device, len(layouts)
        clean, sizes = state_of(layouts[..., :3]), layouts[..., 3:]
        # A packing mirrored in the floor's diagonal is as good a packing.
        mirrored = torch.rand(count, 1, 1, device=device) < 0.5
        clean, sizes = (torch.where(mirrored, part.roll(1, -1).flip(-1), part).contiguous() for part in (clean, sizes))
        time = torch.randint(1, TRAINING_STEPS + 1, (count,), device=device) / TRAINING_STEPS
        noise, strength = torch.randn_like(clean), signal(time, torch)[:, None, None]
        spread = (1 - strength**2).sqrt()
        noisy = strength * clean + spread * noise
        with mixed_precision(device):
            context = self.network.prepare(sizes)
            output = self.network(noisy, self._earlier_guess(noisy, time, sizes, context), time, sizes, context)
        target = strength * noise - spread * clean if self.network.architecture.predicts == "velocity" else noise
        real = sizes[..., :1] > 0
        return ((output - target) ** 2 * real).sum() / (3 * real.sum())

    @torch.no_grad()
    def _earlier_guess(self, noisy: Tensor, time: Tensor, sizes: Tensor, context: Context) -> Tensor:
        """What a sampler would have guessed a little earlier, from a noisier state. The last rows get none."""
        guess, rows = torch.zeros_like(noisy), slice(int(_GUESSED_SHARE * len(noisy)))
        if self.network.architecture.self_conditioning and rows.stop:
            earlier = (time[rows] + _MOST_LAG * torch.rand_like(time[rows]) ** 2).clamp(max=1)
            kept = (signal(earlier, torch) / signal(time[rows], torch).clamp(min=1e-6)).clamp(max=1)[:, None, None]
            noisier = kept * noisy[rows] + (1 - kept**2).sqrt() * torch.randn_like(noisy[rows])
            tokens, pairs, *memory = (part.detach()[rows] for part in (context.tokens, context.pairs, *context.memory))
            known = Context(tokens, pairs, tuple(memory))
            guess[rows] = self.network.denoise(noisier, guess[rows], earlier, sizes[rows], known)
        return guess
