"""Write a network as a folder that ONNX Runtime loads without torch."""

import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import onnxscript.optimizer
import torch
from torch import Tensor, nn

from stowly.core.files import write_atomically
from stowly.diffusion.folder import PREPARE_GRAPH, SHIPPED, STEP_GRAPH, WEIGHTS, header_of
from stowly.training.architecture import Architecture
from stowly.training.graph_edits import multiply_in_integers, point_into
from stowly.training.network import Context, Network
from stowly.training.weights import serialise

_OPSET = 20


def export(network: Network, folder: Path, *, retrace: bool = False) -> None:
    """The graphs hold no weights, so the shipped ones serve any file that is laid out alike, unless `retrace`."""
    weights = serialise(network)
    if header_of(weights) == header_of((SHIPPED / WEIGHTS).read_bytes()) and not retrace:
        graphs = {name: (SHIPPED / name).read_bytes() for name in (PREPARE_GRAPH, STEP_GRAPH)}
    else:
        models = _trace(network.architecture)
        multiply_in_integers(models[STEP_GRAPH])
        graphs = {name: point_into(weights, model) for name, model in models.items()}
    for name, content in {WEIGHTS: weights, **graphs}.items():
        write_atomically(folder / name, content)


class _Prepare(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, sizes: Tensor) -> tuple[Tensor, ...]:
        tokens, pairs, memory = self.network.prepare(sizes)
        return tokens, pairs, *memory


class _Step(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, noisy: Tensor, guess: Tensor, time: Tensor, sizes: Tensor, context: list[Tensor]) -> Tensor:
        return self.network.denoise(noisy, guess, time, sizes, Context(context[0], context[1], tuple(context[2:])))


def _trace(architecture: Architecture) -> dict[str, onnx.ModelProto]:
    network = Network(architecture).eval().requires_grad_(False)
    noisy, guess, sizes = (torch.rand(5, 7, 3) for _ in range(3))
    context = list(_Prepare(network)(sizes))
    names = ["tokens", "pairs", *(f"memory{index}" for index in range(len(context) - 2))]
    free = torch.export.Dim.DYNAMIC
    by_box, by_head = {0: free, 1: free}, {0: free, 2: free}
    context_axes = [by_box, by_head if architecture.pair_bias else by_box, *[by_head] * (len(context) - 2)]
    return {
        PREPARE_GRAPH: weightless_graph(_Prepare(network), (sizes,), (by_box,), ["sizes"], names),
        STEP_GRAPH: weightless_graph(
            _Step(network),
            (noisy, guess, torch.rand(1), sizes, context),
            (by_box, by_box, None, by_box, context_axes),
            ["noisy", "guess", "time", "sizes", *names],
            ["clean"],
        ),
    }


def weightless_graph(
    module: nn.Module, example: tuple[Any, ...], axes: tuple[Any, ...], inputs: list[str], outputs: list[str]
) -> onnx.ModelProto:
    """The module's graph, with the weights as further inputs, so that none is folded into it."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            example,
            dynamic_shapes=axes,
            input_names=inputs,
            output_names=outputs,
            opset_version=_OPSET,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    graph = program.model.graph
    for name in module.state_dict():
        if (weight := graph.initializers.pop(name, None)) is not None:
            weight.const_value = None
            graph.inputs.append(weight)
    onnxscript.optimizer.optimize(program.model)
    return program.model_proto
