"""Draco and meshopt. Both are undone as a file is opened, so that no other code knows of them."""

from typing import Any

import numpy as np

from stowly.core.limits import MAX_SCENE_BYTES, MAX_TRIANGLES, require_at_most
from stowly.scenes.gltf_file import COMPONENT_TYPES, GltfFile

_DRACO = "KHR_draco_mesh_compression"
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def decompress(file: GltfFile) -> None:
    document = file.document
    views = [(view, packed) for view in document.get("bufferViews", []) for packed in _taken(view, *_MESHOPT)]
    size = sum(packed["count"] * packed["byteStride"] for _, packed in views)
    require_at_most(size, MAX_SCENE_BYTES, f"bytes in {file.path.name} once it is decompressed")
    for view, packed in views:
        file.buffers.append(_meshopt_bytes(file, packed))
        view.update(buffer=len(file.buffers) - 1, byteOffset=0, byteLength=len(file.buffers[-1]))
    for mesh in document.get("meshes", []):
        for primitive in mesh["primitives"]:
            for packed in _taken(primitive, _DRACO):
                _unpack_draco(file, primitive, packed)
    for listing in ("extensionsUsed", "extensionsRequired"):
        if kept := [name for name in document.pop(listing, []) if name not in (_DRACO, *_MESHOPT)]:
            document[listing] = kept


def _taken(item: dict[str, Any], *names: str) -> list[dict[str, Any]]:
    """Those of these extensions that the item has, and now no longer has."""
    return [item["extensions"].pop(name) for name in names if name in item.get("extensions", {})]


def _meshopt_bytes(file: GltfFile, packed: dict[str, Any]) -> bytes:
    import meshopt

    start = packed.get("byteOffset", 0)
    content = file.buffers[packed["buffer"]][start : start + packed["byteLength"]]
    count, stride = packed["count"], packed["byteStride"]
    return meshopt.decode_gltf_buffer(content, count, stride, packed["mode"], packed.get("filter")).tobytes()


def _unpack_draco(file: GltfFile, primitive: dict[str, Any], packed: dict[str, Any]) -> None:
    import DracoPy

    count = file.document["accessors"][primitive["attributes"]["POSITION"]]["count"]
    require_at_most(count, 3 * MAX_TRIANGLES, f"vertices in {file.path.name}")
    try:
        mesh = DracoPy.decode(bytes(file.view(packed["bufferView"])))
    except DracoPy.FileTypeException as error:
        raise ValueError(f"a Draco mesh cannot be decoded: {error}") from None
    for name, number in packed["attributes"].items():
        # Primitives may share an accessor and still hold different data.
        accessor = dict(file.document["accessors"][primitive["attributes"][name]])
        values = mesh.get_attribute_by_unique_id(number)["data"].astype(COMPONENT_TYPES[accessor["componentType"]])
        primitive["attributes"][name] = file.append_rows(values, accessor)
    faces = np.asarray(mesh.faces, "<u4").ravel()
    primitive.update(indices=file.append_rows(faces, {"componentType": 5125, "type": "SCALAR"}), mode=4)
