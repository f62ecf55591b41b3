"""A plan as binary glTF: a node for each container, and under it a named node for each box.

Every box is one unit cube or cylinder, moved and scaled, so the file is a JSON document and very little geometry.
A pallet is its deck, followed by the boxes on it.
"""

import json
import struct
from bisect import bisect_left
from itertools import chain, pairwise, product
from typing import Any

import numpy as np

from stowly.cargo import Plan
from stowly.cargo.load import Load
from stowly.core.arrays import FloatArray
from stowly.core.units import MILLIMETRES
from stowly.formats.colours import item_colour
from stowly.formats.levels import DECK_COLOUR, Levels, Shown

_FLOAT, _VERTEX_BUFFER, _LINES = 5126, 34962, 1
# glTF has Y up; a quarter turn about X stands our Z-up frame on its floor.
_Z_UP_TO_Y_UP = [-(0.5**0.5), 0, 0, 0.5**0.5]
_FRAME_COLOUR = "#39424e"
_FACETS = 24


def plan_glb(plan: Plan) -> bytes:
    levels = Levels(plan)
    shown = levels.containers or levels.pallets
    loads = [levels.opened(each.load) for each in shown]
    kinds = sorted({kind for load in loads for kind in load.kinds.tolist()})
    forms = sorted({form for load in loads for form in zip(load.kinds.tolist(), load.axes.tolist(), strict=True)})
    names, axes = [item.name for item in levels.items], sorted({-1, *(axis for _, axis in forms)})
    frame = {"name": "Container frame", "primitives": [{"attributes": {"POSITION": 0}, "mode": _LINES, "material": 0}]}
    solids = [
        {"name": names[kind], "primitives": [{"attributes": {"POSITION": at, "NORMAL": at + 1}, "material": material}]}
        for kind, axis in forms
        for at, material in [(1 + 2 * axes.index(axis), 1 + bisect_left(kinds, kind))]
    ]
    shapes = (_cube_triangles() if axis < 0 else _cylinder_triangles(axis) for axis in axes)
    arrays = [array.astype("<f4") for array in (_cube_edges(), *chain.from_iterable(shapes))]
    colours = {kind: DECK_COLOUR if levels.is_pallet(kind) else item_colour(kind) for kind in kinds}
    offsets = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    document = {
        "asset": {"version": "2.0", "generator": "Stowly"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": _nodes(plan, shown, loads, {form: index for index, form in enumerate(forms, 1)}),
        "meshes": [frame, *solids],
        "materials": [_material("Frame", _FRAME_COLOUR), *(_material(names[k], colours[k]) for k in kinds)],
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


def _nodes(
    plan: Plan, shown: list[Shown], loads: list[Load], mesh_of: dict[tuple[int, int], int]
) -> list[dict[str, Any]]:
    unit = plan.problem.units and plan.problem.units.length
    metres = float(MILLIMETRES[unit]) / 1000 if unit else 1.0
    root: dict[str, Any] = {"name": "Load plan", "rotation": _Z_UP_TO_Y_UP, "scale": [metres] * 3}
    nodes, across = [root], 0.0
    for index, load in enumerate(loads):
        first = len(nodes)
        root.setdefault("children", []).append(first)
        children = list(range(first + 1, first + 2 + len(load)))
        nodes.append({"name": shown[index].title, "translation": [0, across, 0], "children": children})
        nodes.append({"name": "Frame", "mesh": 0, "scale": load.extent.tolist()})
        boxes = zip(load.kinds.tolist(), load.axes.tolist(), load.low.tolist(), load.size.tolist(), strict=True)
        nodes += (
            {"name": f"{index + 1}.{box} {load.problem.items[kind].name}", "mesh": mesh_of[kind, axis]}
            | {"translation": low, "scale": size}
            for box, (kind, axis, low, size) in enumerate(boxes, 1)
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


def _cylinder_triangles(axis: int) -> tuple[FloatArray, FloatArray]:
    """The same, for the cylinder within it."""
    angles = np.linspace(0, 2 * np.pi, _FACETS + 1)
    rim, positions, normals = np.column_stack([np.cos(angles), np.sin(angles)]), [], []
    for here, there in pairwise(rim):
        side = [(0, *here), (0, *there), (1, *there), (0, *here), (1, *there), (1, *here)]
        positions += [*side, (1, 0, 0), (1, *here), (1, *there), (0, 0, 0), (0, *there), (0, *here)]
        normals += [*((0, *corner[1:]) for corner in side), *[(1, 0, 0)] * 3, *[(-1, 0, 0)] * 3]
    return np.roll(np.multiply(positions, [1, 0.5, 0.5]) + np.array([0, 0.5, 0.5]), axis, 1), np.roll(normals, axis, 1)


def _cube_edges() -> FloatArray:
    return np.array([np.roll((end, a, b), axis) for axis, a, b, end in product(range(3), *[(0, 1)] * 3)], float)


def _material(name: str, colour: str) -> dict[str, Any]:
    linear = [round(((channel / 255 + 0.055) / 1.055) ** 2.4, 4) for channel in bytes.fromhex(colour[1:])]
    return {"name": name, "pbrMetallicRoughness": {"baseColorFactor": [*linear, 1], "metallicFactor": 0}}


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack("<I4s", len(content), kind) + content
