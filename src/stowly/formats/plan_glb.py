"""A plan as binary glTF: a node for each container, and under it a named node for each box.

Every box is one unit cube, moved and scaled, so the file is a JSON document and a few hundred bytes of geometry.
"""

import json
import struct
from itertools import product
from typing import Any

import numpy as np

from stowly.cargo import Plan
from stowly.cargo.load import Load, loads_of
from stowly.core.arrays import FloatArray
from stowly.core.units import MILLIMETRES
from stowly.formats.colours import item_colour
from stowly.formats.wording import container_title

_FLOAT, _VERTEX_BUFFER, _LINES = 5126, 34962, 1
# glTF has Y up; a quarter turn about X stands our Z-up frame on its floor.
_Z_UP_TO_Y_UP = [-(0.5**0.5), 0, 0, 0.5**0.5]
_FRAME_COLOUR = "#39424e"


def plan_glb(plan: Plan) -> bytes:
    loads = loads_of(plan)
    kinds = sorted({kind for load in loads for kind in load.kinds.tolist()})
    names = [item.name for item in plan.problem.items]
    frame = {"name": "Container frame", "primitives": [{"attributes": {"POSITION": 2}, "mode": _LINES, "material": 0}]}
    cubes = [
        {"name": names[kind], "primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "material": index}]}
        for index, kind in enumerate(kinds, 1)
    ]
    arrays = [array.astype("<f4") for array in (*_cube_triangles(), _cube_edges())]
    offsets = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    document = {
        "asset": {"version": "2.0", "generator": "Stowly"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": _nodes(plan, loads, {kind: index for index, kind in enumerate(kinds, 1)}),
        "meshes": [frame, *cubes],
        "materials": [_material("Frame", _FRAME_COLOUR), *(_material(names[k], item_colour(k)) for k in kinds)],
        "accessors": [
            {"bufferView": index, "componentType": _FLOAT, "type": "VEC3", "count": len(array)}
            | {"min": array.min(0).tolist(), "max": array.max(0).tolist()}
            for index, array in enumerate(arrays)
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": offset, "byteLength": array.nbytes, "target": _VERTEX_BUFFER}
            for offset, array in zip(offsets, arrays, strict=False)
        ],
        "buffers": [{"byteLength": offsets[-1]}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    chunks = _chunk(b"JSON", text + b" " * (-len(text) % 4)) + _chunk(b"BIN\0", b"".join(a.tobytes() for a in arrays))
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _nodes(plan: Plan, loads: list[Load], mesh_of: dict[int, int]) -> list[dict[str, Any]]:
    unit = plan.problem.units and plan.problem.units.length
    metres = float(MILLIMETRES[unit]) / 1000 if unit else 1.0
    root: dict[str, Any] = {"name": "Load plan", "rotation": _Z_UP_TO_Y_UP, "scale": [metres] * 3}
    nodes, across = [root], 0.0
    for index, load in enumerate(loads):
        first = len(nodes)
        root.setdefault("children", []).append(first)
        children = list(range(first + 1, first + 2 + len(load)))
        nodes.append({"name": container_title(plan, index), "translation": [0, across, 0], "children": children})
        nodes.append({"name": "Frame", "mesh": 0, "scale": load.extent.tolist()})
        boxes = zip(load.kinds.tolist(), load.low.tolist(), load.size.tolist(), strict=True)
        nodes += (
            {"name": f"{index + 1}.{box} {plan.problem.items[kind].name}", "mesh": mesh_of[kind]}
            | {"translation": low, "scale": size}
            for box, (kind, low, size) in enumerate(boxes, 1)
        )
        across += 1.25 * float(load.extent[1])
    return nodes


def _cube_triangles() -> tuple[FloatArray, FloatArray]:
    """Positions and normals of the unit cube, (36, 3) each, anticlockwise from outside."""
    positions, normals = [], []
    for axis, side in product(range(3), (0, 1)):
        corners = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)][:: 1 if side else -1]
        positions += [np.roll((side, *corner), axis) for corner in corners]
        normals += [np.roll((2 * side - 1, 0, 0), axis)] * 6
    return np.array(positions, float), np.array(normals, float)


def _cube_edges() -> FloatArray:
    return np.array([np.roll((end, a, b), axis) for axis, a, b, end in product(range(3), *[(0, 1)] * 3)], float)


def _material(name: str, colour: str) -> dict[str, Any]:
    linear = [round(((channel / 255 + 0.055) / 1.055) ** 2.4, 4) for channel in bytes.fromhex(colour[1:])]
    return {"name": name, "pbrMetallicRoughness": {"baseColorFactor": [*linear, 1], "metallicFactor": 0}}


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack("<I4s", len(content), kind) + content
