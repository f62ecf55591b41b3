"""Scenes as GLB. A glTF scene keeps its whole document; any other is built from its meshes and paints."""

import io
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.scenes.edits import Edit
from stowly.scenes.gltf_file import GltfFile
from stowly.scenes.gltf_reader import local_matrix, root_nodes
from stowly.scenes.scene import LABEL_KEY, Mesh, Paint, Scene

# Which array a field indexes, by the field's name; the values of "attributes" and "targets" are all accessors.
_INDEXES = {
    "accessors": "indices inverseBindMatrices input output",
    "bufferViews": "bufferView",
    "buffers": "buffer",
    "cameras": "camera",
    "images": "source",
    "materials": "material",
    "meshes": "mesh",
    "nodes": "children joints skeleton node",
    "samplers": "sampler",
    "skins": "skin",
    "textures": "index",
    "lights": "light",
    "variants": "variants",
}
_ARRAY_OF = {name: array for array, names in _INDEXES.items() for name in names.split()}
_IN_EXTENSION = {"lights": "KHR_lights_punctual", "variants": "KHR_materials_variants"}
_IMAGE_TYPES = {b"\x89P": "png", b"\xff\xd8": "jpeg", b"RI": "webp", b"\xabK": "ktx2"}


def edited_glb(scene: Scene, edits: Sequence[Edit]) -> bytes:
    file = _editable(scene)
    is_gltf = isinstance(scene.source, GltfFile)
    to_view = scene.to_view if is_gltf else np.eye(4)
    for edit in edits:
        pose = np.linalg.inv(to_view) @ edit.pose
        if edit.address is None:
            _add(file, replace(edit, pose=pose))
        else:
            _move(file, int(edit.address) if is_gltf else scene.index_at(edit.address), pose @ to_view)
    return file.to_glb()


def display_glb(scene: Scene) -> bytes:
    """The scene in view coordinates under the node names that Stowly uses, with colours and base textures."""
    return _built(scene).to_glb()


def _editable(scene: Scene) -> GltfFile:
    if not isinstance(scene.source, GltfFile):
        return _built(scene)
    file = GltfFile(deepcopy(scene.source.document), list(scene.source.buffers))
    if not file.document.get("scenes"):
        file.document["scenes"] = [{"nodes": root_nodes(file.document)}]
    for node in scene.nodes:
        if isinstance(node.address, int):
            _label(file.document["nodes"][node.address], node.label)
    for image in file.document.get("images", []):
        if "uri" in image:
            content = scene.source.fetch(image.pop("uri"))
            image["bufferView"] = file.append_view(content)
            image.setdefault("mimeType", f"image/{_IMAGE_TYPES.get(content[:2], 'png')}")
    return file


def _label(node: dict[str, Any], label: str) -> dict[str, Any]:
    if label:
        extras = node.get("extras", {})  # glTF only recommends that this be an object.
        node["extras"] = (extras if isinstance(extras, dict) else {"value": extras}) | {LABEL_KEY: label}
    return node


def _columns(matrix: FloatArray) -> dict[str, list[float]]:
    return {} if np.array_equal(matrix, np.eye(4)) else {"matrix": matrix.T.ravel().tolist()}


def _array(document: dict[str, Any], kind: str) -> list[Any]:
    home = document.get("extensions", {}).get(_IN_EXTENSION[kind], {}) if kind in _IN_EXTENSION else document
    return home.get(kind, [])


def _add(file: GltfFile, edit: Edit) -> None:
    added, document = _editable(edit.thing), file.document
    offsets = {kind: len(_array(document, kind)) for kind in _INDEXES} | {"buffers": len(file.buffers)}
    for kind in [*_INDEXES, "animations"]:
        if kind != "buffers" and (items := _array(added.document, kind)):
            home = document
            if kind in _IN_EXTENSION:
                home = document.setdefault("extensions", {}).setdefault(_IN_EXTENSION[kind], {})
            # An animation's samplers are its own, not the document's.
            shifts = offsets | {"samplers": 0} if kind == "animations" else offsets
            home.setdefault(kind, []).extend(_shifted(items, None, shifts))
    file.buffers += added.buffers
    for listing in ("extensionsUsed", "extensionsRequired"):
        if listing in added.document:
            document[listing] = list(dict.fromkeys(document.get(listing, []) + added.document[listing]))
    children = [index + offsets["nodes"] for index in root_nodes(added.document)]
    holder: dict[str, Any] = {"name": edit.name, "children": children, **_columns(edit.pose)}
    if "copyright" in added.document["asset"]:
        holder["extras"] = {"copyright": added.document["asset"]["copyright"]}
    root_nodes(document).append(file.append("nodes", _label(holder, edit.label)))


def _shifted(value: Any, array: str | None, offsets: dict[str, int]) -> Any:
    """`value` with every index in it moved past the items that the scene already has."""
    if isinstance(value, list):
        return [_shifted(item, array, offsets) for item in value]
    if not isinstance(value, dict):
        return value + offsets[array] if array in offsets and isinstance(value, int) else value
    if array == "attributes":
        return {name: index + offsets["accessors"] for name, index in value.items()}
    arrays = _ARRAY_OF | {"attributes": "attributes", "targets": "attributes"}
    return {key: item if key == "extras" else _shifted(item, arrays.get(key), offsets) for key, item in value.items()}


def _move(file: GltfFile, index: int, pose: FloatArray) -> None:
    nodes = file.document["nodes"]
    parents = {child: parent for parent, node in enumerate(nodes) for child in node.get("children", [])}
    above, ancestor = np.eye(4), index
    while ancestor in parents:
        ancestor = parents[ancestor]
        above = local_matrix(nodes[ancestor]) @ above
    change, inner = np.linalg.inv(above) @ pose @ above, [index]
    for member in inner:
        inner += nodes[member].get("children", [])
    if any({*file.document["skins"][nodes[i]["skin"]]["joints"]} - {*inner} for i in inner if "skin" in nodes[i]):
        raise InputError(f"{nodes[index].get('name')!r} follows a skeleton. Move the node that holds them both.")
    channels = [channel for animation in file.document.get("animations", []) for channel in animation["channels"]]
    if any(channel["target"].get("node") == index for channel in channels):
        # An animated node may not have a matrix, so a new parent carries the move.
        siblings = nodes[parents[index]]["children"] if index in parents else root_nodes(file.document)
        siblings[siblings.index(index)] = file.append("nodes", {"children": [index], **_columns(change)})
        return
    kept = {
        key: item for key, item in nodes[index].items() if key not in ("matrix", "translation", "rotation", "scale")
    }
    nodes[index] = kept | _columns(change @ local_matrix(nodes[index]))


def _built(scene: Scene) -> GltfFile:
    """A new file in which node i is the scene's node i."""
    file = GltfFile()

    def accessor(values: np.ndarray, kind: str, component: int, **more: Any) -> int:
        return file.append_rows(values, {"componentType": component, "type": kind, **more})

    @cache
    def material(paint: Paint) -> int:
        shading: dict[str, Any] = {"baseColorFactor": np.clip(paint.colour, 0, 1).tolist(), "metallicFactor": 0}
        if paint.image is not None:
            paint.image.save(content := io.BytesIO(), "JPEG", quality=90)
            image = file.append(
                "images", {"bufferView": file.append_view(content.getvalue()), "mimeType": "image/jpeg"}
            )
            shading["baseColorTexture"] = {"index": file.append("textures", {"source": image})}
        blend = {"alphaMode": "BLEND"} if paint.colour[3] < 1 else {}
        return file.append(
            "materials", {"name": paint.name, "pbrMetallicRoughness": shading, "doubleSided": True, **blend}
        )

    def primitive(mesh: Mesh) -> dict[str, Any]:
        points = mesh.vertices.astype("<f4")
        attributes = {
            "POSITION": accessor(points, "VEC3", 5126, min=points.min(0).tolist(), max=points.max(0).tolist())
        }
        if mesh.uv is not None:
            attributes["TEXCOORD_0"] = accessor(mesh.uv.astype("<f4"), "VEC2", 5126)
        indices = accessor(mesh.faces.ravel().astype("<u4"), "SCALAR", 5125)
        return {"attributes": attributes, "indices": indices, "material": material(mesh.paint)}

    @cache
    def mesh_of(meshes: tuple[Mesh, ...]) -> int:
        return file.append("meshes", {"primitives": [primitive(mesh) for mesh in meshes if len(mesh.faces)]})

    nodes: list[dict[str, Any]] = [_label({"name": node.name}, node.label) for node in scene.nodes]
    roots, ancestors = list[int](), list[int]()
    for index, node in enumerate(scene.nodes):
        del ancestors[node.depth :]
        (nodes[ancestors[-1]].setdefault("children", []) if ancestors else roots).append(index)
        ancestors.append(index)
        if len(node.triangles):
            shape = {"mesh": mesh_of(node.meshes), **_columns(node.matrix)}
            if scene.ends[index] == index + 1:
                nodes[index] |= shape
            else:  # Matrices here are absolute, so a node with children cannot carry its own.
                nodes[index]["children"] = [len(nodes)]
                nodes.append(shape)
    file.document |= {"nodes": nodes, "scenes": [{"nodes": roots}], "scene": 0}
    return file
