"""The network to and from a weights folder: one file at 8 bits, and graphs for ONNX Runtime that point into it."""

import json
import shutil
from copy import deepcopy
from pathlib import Path
from typing import Any

import onnx
import safetensors.torch
import torch
from torch import Tensor, nn

from reader.network import Network
from stowly.diffusion.folder import LENGTH_BYTES, header_of
from stowly.language.notation import keywords
from stowly.language.parser import SHIPPED, TOKENIZER
from stowly.training.export import weightless_graph

WEIGHTS = "parser.safetensors"
# Unsigned weights, because products with signed ones saturate on processors that lack VNNI.
_ZERO = 128
_IN_BERT = {
    "attention.query": ["attention.self.query"],
    "attention.key_value": ["attention.self.key", "attention.self.value"],
    "attention.out": ["attention.output.dense"],
    "norms.0": ["attention.output.LayerNorm"],
    "feed.0": ["intermediate.dense"],
    "feed.2": ["output.dense"],
    "norms.1": ["output.LayerNorm"],
}


def open_network(start: Path) -> Network:
    """From a checkpoint file, a weights folder, or the folder of a pretrained encoder. New keywords get new rows."""
    if start.is_file():
        saved = torch.load(start, "cpu")
        known, state = saved["keywords"], saved["state"]
    elif (start / WEIGHTS).is_file():
        known, state = _widened(start / WEIGHTS)
    else:
        known, state = ["<pad>", "<pack>", "<place>"], _from_bert(start / "model.safetensors")
    network = Network([*known, *sorted(keywords() - set(known))])
    with torch.no_grad():
        for name, value in state.items():
            network.get_parameter(name)[: len(value)] = value
    return network


def _widened(path: Path) -> tuple[list[str], dict[str, Tensor]]:
    with safetensors.safe_open(path, "pt") as file:
        known = json.loads(file.metadata()["keywords"])
    state = safetensors.torch.load_file(path)
    for layer in [name.removesuffix(".scale") for name in state if name.endswith(".scale")]:
        levels = state[f"{layer}.weight"].float() - _ZERO
        rows = levels.T if f"{layer}.bias" in state else levels
        state[f"{layer}.weight"] = rows * state.pop(f"{layer}.scale")[:, None]
    return known, state


def _from_bert(path: Path) -> dict[str, Tensor]:
    bert = safetensors.torch.load_file(path)
    pieces, places, kinds = (bert[f"embeddings.{of}_embeddings.weight"] for of in ("word", "position", "token_type"))
    state = {"pieces.weight": pieces, "places.weight": places + kinds[0]}
    for part in ("weight", "bias"):
        state[f"first_norm.{part}"] = bert[f"embeddings.LayerNorm.{part}"]
        for layer in range(12):
            for name, theirs in _IN_BERT.items():
                joined = torch.cat([bert[f"encoder.layer.{layer}.{one}.{part}"] for one in theirs])
                state[f"encoder.{layer}.{name}.{part}"] = joined
    return state


class _Rounded(nn.Module):
    """A linear layer or a table of vectors at 8 bits, with a scale for each row. It can only be traced."""

    def __init__(self, layer: nn.Linear | nn.Embedding) -> None:
        super().__init__()
        rows = layer.weight.detach()
        self.scale = nn.Buffer(rows.abs().amax(1).clamp_min(1e-8) / (_ZERO - 1))
        levels = ((rows / self.scale[:, None]).round() + _ZERO).to(torch.uint8)
        self.bias = getattr(layer, "bias", None)
        self.weight = nn.Buffer(levels if self.bias is None else levels.T.contiguous())

    def forward(self, x: Tensor) -> Tensor:
        if self.bias is None:
            return (self.weight[x].float() - _ZERO) * self.scale[x][..., None]
        zero = torch.tensor(_ZERO, dtype=torch.uint8)
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (x, self.weight, self.scale, zero, self.bias),
            dtype=x.dtype,
            shape=(*x.shape[:-1], len(self.bias)),
            version=1,
        )


class _Call(nn.Module):
    def __init__(self, network: Network, method: str) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, inputs: list[Tensor]) -> Any:
        return getattr(self.network, self.method)(*inputs)


def export(network: Network, folder: Path) -> None:
    rounded = deepcopy(network).cpu().requires_grad_(False)
    for name, layer in list(rounded.named_modules()):
        if isinstance(layer, nn.Linear | nn.Embedding):
            rounded.set_submodule(name, _Rounded(layer))
    metadata = {"keywords": json.dumps(network.keywords)}
    weights = safetensors.torch.save(rounded.state_dict(), metadata)
    free, tokens = torch.export.Dim.DYNAMIC, torch.ones(1, 7, dtype=torch.long)
    memory, targets, past = torch.rand(3, 1, 16, 7, 32), torch.rand(1, 14, 256), torch.rand(3, 1, 16, 5, 32)
    step = {"x": (torch.rand(1, 1, 256), None), "past": (past, {3: free})}
    step |= {"memory": (memory, {3: free}), "targets": (targets, {1: free})}
    calls: dict[str, tuple[dict[str, Any], list[str]]] = {
        "pieces": ({"tokens": (tokens, {1: free})}, ["vectors"]),
        "read": ({"tokens": (tokens, {1: free})}, ["memory", "inputs", "targets"]),
        "write": (step, ["scores", "longer_past"]),
    }
    for method, (inputs, outputs) in calls.items():
        examples, axes = map(list, zip(*inputs.values(), strict=True))
        model = weightless_graph(_Call(rounded, method), (examples,), (axes,), list(inputs), outputs)
        _point_into(weights, model.graph)
        onnx.helper.set_model_props(model, metadata)
        (folder / f"{method}.onnx").write_bytes(model.SerializeToString())
    (folder / WEIGHTS).write_bytes(weights)
    if not folder.samefile(SHIPPED):
        shutil.copyfile(SHIPPED / TOKENIZER, folder / TOKENIZER)


def _point_into(weights: bytes, graph: onnx.GraphProto) -> None:
    start = len(header_of(weights))
    header, used = json.loads(weights[LENGTH_BYTES:start]), {name for node in graph.node for name in node.input}
    for value in [value for value in graph.input if value.name.startswith("network.")]:
        graph.input.remove(value)
        if value.name in used:
            entry = header[value.name.removeprefix("network.")]
            tensor = graph.initializer.add(
                name=value.name, data_type=value.type.tensor_type.elem_type, dims=entry["shape"]
            )
            tensor.data_location, (first, last) = onnx.TensorProto.EXTERNAL, entry["data_offsets"]
            for key, place in {"location": WEIGHTS, "offset": start + first, "length": last - first}.items():
                tensor.external_data.add(key=key, value=str(place))
    # The exporter's notes hold the paths of the source files.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
