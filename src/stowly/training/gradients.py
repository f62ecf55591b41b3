"""One batch's loss and gradients, computed directly or replayed from a CUDA graph."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn


class Gradients:
    """Adds the gradients of a batch to the parameters', which must be cleared in place, never replaced."""

    def __init__(self, objective: nn.Module) -> None:
        self._objective = objective
        self._recorded: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = {}

    def __call__(self, layouts: Tensor) -> Tensor:
        """The loss."""
        if layouts.shape not in self._recorded:
            loss = self._objective(layouts)
            loss.backward()
            return loss.detach()
        graph, slot, loss = self._recorded[layouts.shape]
        slot.copy_(layouts)
        graph.replay()
        return loss.clone()

    def record(self, batches: Iterable[Tensor]) -> None:
        """A step has over a thousand kernels, and launching them one by one takes longer than running them."""
        stream = torch.cuda.Stream()
        for slot in batches:
            graph = torch.cuda.CUDAGraph()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):  # Compiling and allocating must be over before the recording.
                self(slot)
            with torch.cuda.graph(graph, stream=stream):
                loss = self(slot)
            self._recorded[slot.shape] = graph, slot, loss
