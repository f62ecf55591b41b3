"""The denoiser by torch: for sampling on a GPU, and for validation while training."""

import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.diffusion.denoiser import Denoise
from stowly.training.network import Context, Network
from stowly.training.weights import read_network

_SHAPES_KEPT = 4
_BOXES_ROUNDED_TO = 16  # So that a few recordings serve every count of boxes.


def torch_device(name: str) -> torch.device:
    kind, _, number = name.partition(":")
    if name != "cpu" and (kind != "cuda" or not (number or "0").isdecimal()):
        raise InputError(f"There is no device called {name!r}. Choose cpu, cuda or cuda:N.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise InputError(f"Cannot use {name}: torch sees {torch.cuda.device_count()} CUDA devices. Use --device cpu.")
    return torch.device(name)


def load_on_device(folder: Path, name: str) -> "TorchDenoiser":
    device = torch_device(name)
    return TorchDenoiser(read_network(folder).to(device))


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast("cuda", torch.bfloat16, enabled=device.type == "cuda", cache_enabled=False)


class TorchDenoiser:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.device = next(network.parameters()).device
        self._recording = lru_cache(_SHAPES_KEPT)(
            lambda shape: _Recording(self._step, self._prepare, shape, self.device)
        )
        self._turn = threading.Lock()

    def bind(self, sizes: FloatArray) -> Denoise:
        if self.device.type == "cuda":
            sizes = np.pad(sizes, ((0, 0), (0, -sizes.shape[1] % _BOXES_ROUNDED_TO), (0, 0)))
        with self._turn:
            bound = self._prepare(self.from_numpy(sizes))

        def denoise(noisy: Tensor, guess: Tensor, time: float) -> Tensor:
            if self.device.type == "cpu":
                return self._step(noisy, guess, torch.tensor([time]), bound)
            with self._turn, torch.cuda.device(self.device):
                return self._recording(sizes.shape).replay(noisy, guess, time, bound)

        return denoise

    def noise_source(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Callable[[], Tensor]:
        generator = torch.Generator(self.device).manual_seed(int(rng.integers(2**63)))
        return lambda: torch.randn(shape, generator=generator, device=self.device)

    def from_numpy(self, array: FloatArray) -> Tensor:
        return torch.from_numpy(np.array(array, np.float32, order="C")).to(self.device)

    def to_numpy(self, array: Tensor) -> FloatArray:
        return array.cpu().numpy().astype(float)

    def _prepare(self, sizes: Tensor) -> list[Tensor]:
        with torch.no_grad(), mixed_precision(self.device):
            tokens, pairs, memory = self.network.prepare(sizes)
        return [sizes, tokens, pairs, *memory]

    def _step(self, noisy: Tensor, guess: Tensor, time: Tensor, bound: list[Tensor]) -> Tensor:
        sizes, tokens, pairs, *memory = bound
        with torch.no_grad(), mixed_precision(self.device):
            return self.network.denoise(noisy, guess, time, sizes, Context(tokens, pairs, tuple(memory)))


class _Recording:
    """One step as a CUDA graph. Launched one by one, its hundreds of small kernels leave the GPU mostly idle."""

    def __init__(
        self,
        step: Callable[[Tensor, Tensor, Tensor, list[Tensor]], Tensor],
        prepare: Callable[[Tensor], list[Tensor]],
        shape: tuple[int, ...],
        device: torch.device,
    ) -> None:
        self._noisy, self._guess, sizes = (torch.ones(shape, device=device) for _ in range(3))
        self._time, self._bound = torch.ones(1, device=device), prepare(sizes)
        self._holds: list[Tensor] | None = None
        self._graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream(device)
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):  # Libraries must set themselves up on this stream, outside the recording.
            step(self._noisy, self._guess, self._time, self._bound)
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            self._clean = step(self._noisy, self._guess, self._time, self._bound)

    def replay(self, noisy: Tensor, guess: Tensor, time: float, bound: list[Tensor]) -> Tensor:
        if bound is not self._holds:
            for slot, tensor in zip(self._bound, bound, strict=True):
                slot.copy_(tensor)
            self._holds = bound
        boxes = noisy.shape[1]
        self._noisy[:, :boxes], self._guess[:, :boxes] = noisy, guess
        self._time.fill_(time)
        self._graph.replay()
        return self._clean[:, :boxes].clone()
