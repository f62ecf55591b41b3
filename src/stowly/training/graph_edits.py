"""Edits to a traced graph whose weights are still inputs, named "network." and their name in the weights file."""

import json

import numpy as np
import onnx
from onnx.helper import make_node

from stowly.diffusion.folder import LENGTH_BYTES, WEIGHTS, header_of, stamp

# With 7-bit weights, sums cannot saturate on processors that lack VNNI.
_LEVELS = 63


def multiply_in_integers(model: onnx.ModelProto) -> None:
    """Make the blocks' matrix products 8-bit, which halves a step. A session rounds the weights once as it starts."""
    graph, nodes = model.graph, []
    constants = {"last_axis": np.array([1]), "levels": np.array(_LEVELS, "f"), "tiny": np.array(1e-12, "f")}
    graph.initializer.extend(onnx.numpy_helper.from_array(value, name) for name, value in constants.items())
    matrices = {}
    for node in graph.node:
        if node.op_type == "Transpose" and node.input[0].startswith("network.blocks."):
            matrices[node.output[0]] = node.input[0]
        elif node.op_type == "MatMul" and (matrix := matrices.get(node.input[1])):
            sizes, peak, safe, scale, rows, columns = (f"{matrix}:{step}" for step in range(6))
            nodes += [
                make_node("Abs", [matrix], [sizes]),
                make_node("ReduceMax", [sizes, "last_axis"], [peak], keepdims=0),
                make_node("Max", [peak, "tiny"], [safe]),
                make_node("Div", [safe, "levels"], [scale]),
                make_node("QuantizeLinear", [matrix, scale, _zeros(graph, matrix)], [rows], axis=0),
                make_node("Transpose", [rows], [columns]),
                make_node(
                    "DynamicQuantizeMatMul", [node.input[0], columns, scale], node.output, domain="com.microsoft"
                ),
            ]
        else:
            nodes.append(node)
    graph.ClearField("node")
    graph.node.extend(nodes)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))


def _zeros(graph: onnx.GraphProto, matrix: str) -> str:
    """The name of a signed zero point for each row of the matrix."""
    rows = next(value for value in graph.input if value.name == matrix).type.tensor_type.shape.dim[0].dim_value
    name = f"zeros{rows}"
    if all(tensor.name != name for tensor in graph.initializer):
        graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(rows, np.int8), name))
    return name


def point_into(weights: bytes, model: onnx.ModelProto) -> bytes:
    """Turn the weight inputs into fp16 ranges of the safetensors file, which a session widens once as it starts."""
    start = len(header_of(weights))
    header = json.loads(weights[LENGTH_BYTES:start])
    graph = model.graph
    for weight in [value for value in graph.input if value.name.startswith("network.")]:
        name = weight.name.removeprefix("network.")
        first, last = header[name]["data_offsets"]
        tensor = graph.initializer.add(
            name=name,
            data_type=onnx.TensorProto.FLOAT16,
            dims=header[name]["shape"],
            data_location=onnx.TensorProto.EXTERNAL,
        )
        for key, value in {"location": WEIGHTS, "offset": start + first, "length": last - first}.items():
            tensor.external_data.add(key=key, value=str(value))
        graph.node.insert(0, make_node("Cast", [name], [weight.name], to=onnx.TensorProto.FLOAT))
        graph.input.remove(weight)
    # The exporter's notes hold the paths of the source files.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
    onnx.helper.set_model_props(model, stamp(weights))
    return model.SerializeToString()
