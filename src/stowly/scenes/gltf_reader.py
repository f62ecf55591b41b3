"""A glTF file's default scene as a Scene. glTF is in metres with Y up, so its coordinates are view coordinates."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.core.errors import InputError
from stowly.core.limits import MAX_SCENE_NODES, require_at_most
from stowly.scenes.gltf_file import GltfFile
from stowly.scenes.scene import Mesh, Node, Paint, Scene, checked_scene
from stowly.scenes.transforms import rotation, scaling, translation

_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf(path: Path, root: Path | None) -> Scene:
    file = GltfFile.read(path, root)
    document = file.document
    if compressed := _COMPRESSIONS & set(document.get("extensionsRequired", [])):
        raise InputError(f"{path.name} is compressed with {min(compressed)}. Export it without mesh compression.")
    paint = cache(partial(_paint, file))

    @cache
    def meshes(index: int, weights: tuple[float, ...]) -> tuple[Mesh, ...]:
        primitives = document["meshes"][index]["primitives"]
        solid = [p for p in primitives if p.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in p["attributes"]]
        return tuple(_mesh(file, primitive, paint(primitive.get("material")), weights) for primitive in solid)

    nodes, cameras, seen = list[Node](), [], set[int]()
    waiting = [(index, np.eye(4), 0) for index in reversed(root_nodes(document))]
    while waiting:
        index, parent, depth = waiting.pop()
        if index in seen:
            raise ValueError(f"node {index} has two parents, or is its own ancestor")
        seen.add(index)
        node = document["nodes"][index]
        matrix, extensions = parent @ local_matrix(node), node.get("extensions", {})
        mesh = document["meshes"][node["mesh"]] if "mesh" in node else {}
        own = meshes(node["mesh"], tuple(node.get("weights", mesh.get("weights", ())))) if mesh else ()
        name, aliases = str(node.get("name") or mesh.get("name") or f"node_{index}"), (str(mesh.get("name", "")),)
        if instancing := extensions.get("EXT_mesh_gpu_instancing"):
            nodes.append(Node(name, matrix, (), depth, index, aliases))
            nodes += [Node(name, matrix @ m, own, depth + 1) for m in _instances(file, instancing["attributes"])]
        else:
            nodes.append(Node(name, matrix, own, depth, index, aliases))
        require_at_most(len(nodes), MAX_SCENE_NODES, f"nodes in {path.name}")
        if "camera" in node:
            cameras.append((matrix[:3, 3], matrix[:3, 3] - matrix[:3, 2]))
        waiting += [(child, matrix, depth + 1) for child in reversed(node.get("children", []))]
    return checked_scene(nodes, path, np.eye(4), file, cameras[0] if cameras else None)


def root_nodes(document: dict[str, Any]) -> list[int]:
    if document.get("scenes"):
        return document["scenes"][document.get("scene", 0)].get("nodes", [])
    children = {child for node in document.get("nodes", []) for child in node.get("children", [])}
    return [index for index in range(len(document.get("nodes", []))) if index not in children]


def local_matrix(node: dict[str, Any]) -> FloatArray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    turned = rotation(node["rotation"]) if "rotation" in node else np.eye(4)
    return translation(node.get("translation", 0.0)) @ turned @ scaling(node.get("scale", 1.0))


def _instances(file: GltfFile, attributes: dict[str, int]) -> list[FloatArray]:
    columns = {name.lower(): file.array(index) for name, index in attributes.items()}
    require_at_most(max(map(len, columns.values())), MAX_SCENE_NODES, f"nodes in {file.path.name}")
    return [local_matrix(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


def _mesh(file: GltfFile, primitive: dict[str, Any], paint: Paint, weights: tuple[float, ...]) -> Mesh:
    attributes = primitive["attributes"]
    vertices = file.array(attributes["POSITION"]).astype(float)
    for weight, target in zip(weights, primitive.get("targets", []), strict=False):
        if weight and "POSITION" in target:
            vertices += weight * file.array(target["POSITION"])
    order = file.array(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(len(vertices))
    uv = file.array(attributes["TEXCOORD_0"]) if "TEXCOORD_0" in attributes else None
    if "COLOR_0" in attributes:
        tint = file.array(attributes["COLOR_0"])[:, :3].mean(0)
        paint = Paint(paint.name, (*(tint * paint.colour[:3]), paint.colour[3]), paint.texture)
    return Mesh(vertices, _faces(order.astype(np.int64), primitive.get("mode", _TRIANGLES)), paint, uv)


def _faces(order: IntArray, mode: int) -> IntArray:
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    step = np.arange(max(len(order) - 2, 0))
    if mode == _STRIP:
        return order[np.column_stack([step, step + 1 + step % 2, step + 2 - step % 2])]
    return order[np.column_stack([step + 1, step + 2, step * 0])]


def _paint(file: GltfFile, index: int | None) -> Paint:
    if index is None:
        return Paint()
    material = file.document["materials"][index]
    shading = material.get("pbrMetallicRoughness", {})
    red, green, blue, alpha = map(float, shading.get("baseColorFactor", (1, 1, 1, 1)))
    paint = Paint(str(material.get("name", "")), (red, green, blue, alpha if "alphaMode" in material else 1.0))
    if "baseColorTexture" in shading:
        image = file.document["textures"][shading["baseColorTexture"]["index"]].get("source")
        paint.texture = None if image is None else partial(file.image, image)
    return paint
