"""The processes that train together under `torchrun`. Without it there is one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed, nn

from stowly.training.torch_denoiser import torch_device


@dataclass(frozen=True)
class Peers:
    device: torch.device
    rank: int
    count: int
    cores: int
    """This process's share of its machine's."""

    @property
    def leads(self) -> bool:
        return self.rank == 0

    @property
    def hardware(self) -> str:
        name = torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "CPU"
        return f"{self.count} x ({name}, {self.cores} cores)"

    def sharing_gradients(self, module: nn.Module) -> nn.Module:
        return nn.parallel.DistributedDataParallel(module) if self.count > 1 else module

    def agree(self, *values: float) -> list[float]:
        """The largest of each among the peers, so that all keep one clock and stop together."""
        shared = torch.tensor(values, dtype=torch.float64)
        if self.count > 1:
            distributed.all_reduce(shared, distributed.ReduceOp.MAX)
        return shared.tolist()

    def wait_for_device(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)


@contextmanager
def joined(device_name: str, threads: int | None) -> Iterator[Peers]:
    if device_name == "auto":
        device_name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch_device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if device_name == "cuda" else device_name)
    count = int(os.environ.get("WORLD_SIZE", 1))
    cores = threads or max(1, (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if count > 1:
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield Peers(device, int(os.environ.get("RANK", 0)), count, cores)
    finally:
        if count > 1:
            distributed.destroy_process_group()
