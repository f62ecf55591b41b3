"""A glTF file's default scene as a Scene. glTF is in metres with Y up, so its coordinates are view coordinates."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.core.limits import MAX_SCENE_NODES, require_at_most
from stowly.scenes.gltf_compression import decompress
from stowly.scenes.gltf_file import GltfFile
from stowly.scenes.scene import LABEL_KEY, Mesh, Node, Paint, Scene, checked_scene
from stowly.scenes.transforms import rotation, scaling, translation

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf(path: Path, root: Path | None) -> Scene:
    file = GltfFile.read(path, root)
    decompress(file)
    document, paint = file.document, cache(partial(_paint, file))
    tree = list(_walk(document))
    world = {index: matrix for index, matrix, _, _ in tree}

    @cache
    def meshes(index: int, weights: tuple[float, ...], skin: int | None) -> tuple[Mesh, ...]:
        primitives = document["meshes"][index]["primitives"]
        solid = [p for p in primitives if p.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in p["attributes"]]
        plain = [_mesh(file, primitive, paint(primitive.get("material")), weights) for primitive in solid]
        if skin is None:
            return tuple(plain)
        joints = _joint_matrices(file, document["skins"][skin], world)
        return tuple(_skinned(file, p["attributes"], mesh, joints) for p, mesh in zip(solid, plain, strict=True))

    nodes = list[Node]()
    for index, matrix, depth in (entry[:3] for entry in tree if entry[3]):
        node = document["nodes"][index]
        mesh = document["meshes"][node["mesh"]] if "mesh" in node else {}
        own = (
            meshes(node["mesh"], tuple(node.get("weights", mesh.get("weights", ()))), node.get("skin")) if mesh else ()
        )
        name, aliases = str(node.get("name") or mesh.get("name") or f"node_{index}"), (str(mesh.get("name", "")),)
        label = str(node["extras"].get(LABEL_KEY, "")) if isinstance(node.get("extras"), dict) else ""
        # Joints alone say where a skinned mesh is.
        whole = Node(name, np.eye(4) if "skin" in node else matrix, own, depth, index, aliases, label)
        if instancing := node.get("extensions", {}).get("EXT_mesh_gpu_instancing"):
            copies = _instances(file, instancing["attributes"])
            nodes.append(replace(whole, meshes=()))
            nodes += [Node(name, matrix @ m, own, depth + 1, label=label, movable=False) for m in copies]
        else:
            nodes.append(whole)
        require_at_most(len(nodes), MAX_SCENE_NODES, f"nodes in {path.name}")
    cameras = ((m[:3, 3], m[:3, 3] - m[:3, 2]) for index, m in world.items() if "camera" in document["nodes"][index])
    return checked_scene(nodes, path, np.eye(4), file, next(cameras, None))


def _walk(document: dict[str, Any]) -> Iterator[tuple[int, FloatArray, int, bool]]:
    """Each node, depth first: its index, its matrix in the scene, its depth and whether it shows."""
    seen, waiting = set[int](), [(index, np.eye(4), 0, True) for index in reversed(root_nodes(document))]
    while waiting:
        index, parent, depth, shown = waiting.pop()
        if index in seen:
            raise ValueError(f"node {index} has two parents, or is its own ancestor")
        seen.add(index)
        require_at_most(len(seen), MAX_SCENE_NODES, "nodes in the file")
        node = document["nodes"][index]
        matrix = parent @ local_matrix(node)
        shown = shown and node.get("extensions", {}).get("KHR_node_visibility", {}).get("visible", True)
        yield index, matrix, depth, shown
        waiting += [(child, matrix, depth + 1, shown) for child in reversed(node.get("children", []))]


def _joint_matrices(file: GltfFile, skin: dict[str, Any], world: dict[int, FloatArray]) -> FloatArray:
    joints = np.array([world[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" not in skin:
        return joints
    return joints @ file.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)[: len(joints)]


def _skinned(file: GltfFile, attributes: dict[str, int], mesh: Mesh, joints: FloatArray) -> Mesh:
    points, moved = np.insert(mesh.vertices, 3, 1, axis=1), np.zeros((len(mesh.vertices), 4))
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        bones, weights = file.array(attributes[name]), file.array(attributes[name.replace("JOINTS", "WEIGHTS")])
        for bone, weight in zip(bones.T, weights.T, strict=True):
            moved += weight[:, None] * np.einsum("nij,nj->ni", joints[bone], points)
    return replace(mesh, vertices=np.where(moved[:, 3:] > 0, moved[:, :3] / moved[:, 3:], mesh.vertices))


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
