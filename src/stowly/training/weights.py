"""The network to and from the weights file of a folder."""

import json
from dataclasses import asdict
from pathlib import Path

import safetensors
import safetensors.torch

from stowly.diffusion.folder import WEIGHTS, unreadable
from stowly.training.architecture import Architecture
from stowly.training.network import Network


def serialise(network: Network) -> bytes:
    """As fp16. Where each tensor lies depends on the architecture alone, so graphs outlive further training."""
    tensors = {name: tensor.half().cpu() for name, tensor in network.state_dict().items()}
    return safetensors.torch.save(tensors, {"architecture": json.dumps(asdict(network.architecture))})


def read_network(folder: Path) -> Network:
    try:
        with safetensors.safe_open(folder / WEIGHTS, "pt") as file:
            network = Network(Architecture(**json.loads(file.metadata()["architecture"])))
            network.load_state_dict({name: file.get_tensor(name) for name in network.state_dict()})
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise unreadable(folder, error) from error
    return network
