"""The glTF 2.0 container: a JSON document with its buffers, from .gltf or .glb, and back to .glb."""

import base64
import json
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import numpy as np

from stowly.core.documents import parse_json
from stowly.core.errors import InputError
from stowly.core.files import read_bytes
from stowly.core.limits import MAX_SCENE_BYTES, MAX_TRIANGLES, require_at_most
from stowly.scenes.links import linked_path

COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


@dataclass
class GltfFile:
    document: dict[str, Any] = field(default_factory=lambda: {"asset": {"version": "2.0", "generator": "Stowly"}})
    buffers: list[bytes] = field(default_factory=list)
    path: Path = Path()
    root: Path | None = None

    @classmethod
    def read(cls, path: Path, root: Path | None) -> Self:
        text, binary = read_bytes(path, MAX_SCENE_BYTES), b""
        if text[:4] == b"glTF":
            version, length, size = struct.unpack_from("<III", text, 4)
            if version != 2:
                raise InputError(f"{path.name} is glTF {version}. Export it as glTF 2.0.")
            if length > len(text):
                raise InputError(f"{path.name} is cut off: it has {len(text):,} of its {length:,} bytes.")
            text, binary = text[20 : 20 + size], text[28 + size : length]
        elif path.suffix.lower() == ".glb" and not text.lstrip().startswith(b"{"):
            raise InputError(f"{path.name} is not a GLB file: it does not begin with 'glTF'. Export it again.")
        file = cls(parse_json(text, path.name), [], path, root)
        if not str(file.document["asset"]["version"]).startswith("2."):
            raise InputError(f"{path.name} is not glTF 2.0. Export it as glTF 2.0.")
        for image in file.document.get("images", []):
            if root is not None and not image.get("uri", "data:").startswith("data:"):
                linked_path(path, unquote(image["uri"]), root)
        file.buffers = [file._buffer(buffer, binary) for buffer in file.document.get("buffers", [])]
        return file

    def _buffer(self, buffer: dict[str, Any], binary: bytes) -> bytes:
        if any(extension.get("fallback") for extension in buffer.get("extensions", {}).values()):
            return b""  # The plain copy of compressed data, which need not have come with the file.
        return self.fetch(buffer["uri"]) if "uri" in buffer else binary

    def fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return read_bytes(linked_path(self.path, unquote(uri), self.root), MAX_SCENE_BYTES)

    def view(self, index: int) -> memoryview:
        view = self.document["bufferViews"][index]
        start = view.get("byteOffset", 0)
        return memoryview(self.buffers[view["buffer"]])[start : start + view["byteLength"]]

    def image(self, index: int) -> bytes:
        image = self.document["images"][index]
        return self.fetch(image["uri"]) if "uri" in image else bytes(self.view(image["bufferView"]))

    def array(self, index: int) -> np.ndarray:
        """An accessor as (count, width), with stride, sparse values and normalisation applied."""
        accessor = self.document["accessors"][index]
        shape = accessor["count"], _WIDTHS[accessor["type"]]
        kind = np.dtype(COMPONENT_TYPES[accessor["componentType"]])
        require_at_most(shape[0], 3 * MAX_TRIANGLES, f"vertices in {self.path.name}")
        values = self._rows(accessor, shape, kind) if "bufferView" in accessor else np.zeros(shape, kind)
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(COMPONENT_TYPES[sparse["indices"]["componentType"]])
            rows, values = self._rows(sparse["indices"], (sparse["count"], 1), index_kind)[:, 0], values.copy()
            values[rows] = self._rows(sparse["values"], (sparse["count"], shape[1]), kind)
        return np.maximum(values / np.iinfo(kind).max, -1) if accessor.get("normalized") else values

    def _rows(self, where: dict[str, Any], shape: tuple[int, int], kind: np.dtype) -> np.ndarray:
        stride = self.document["bufferViews"][where["bufferView"]].get("byteStride") or shape[1] * kind.itemsize
        view = self.view(where["bufferView"])
        return np.ndarray(shape, kind, view, where.get("byteOffset", 0), (stride, kind.itemsize))

    def append(self, kind: str, item: dict[str, Any]) -> int:
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def append_view(self, content: bytes) -> int:
        self.buffers.append(content)
        return self.append("bufferViews", {"buffer": len(self.buffers) - 1, "byteLength": len(content)})

    def append_rows(self, values: np.ndarray, accessor: dict[str, Any]) -> int:
        """A new accessor, like `accessor`, for these values. glTF wants each vertex to start at a multiple of 4."""
        rows = np.ascontiguousarray(values).reshape(len(values), -1).view("u1")
        view = self.append_view(np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4))).tobytes())
        if rows.shape[1] % 4:
            self.document["bufferViews"][view]["byteStride"] = rows.shape[1] + -rows.shape[1] % 4
        return self.append("accessors", accessor | {"bufferView": view, "byteOffset": 0, "count": len(values)})

    def to_glb(self) -> bytes:
        """One self-contained file: the views end to end. Images must be in buffers or data URIs already."""
        blob, views = bytearray(), []
        for index, view in enumerate(self.document["bufferViews"]):
            views.append(view | {"buffer": 0, "byteOffset": len(blob)})
            blob += self.view(index)
            blob += bytes(-len(blob) % 4)
        document = self.document | {"buffers": [{"byteLength": len(blob)}], "bufferViews": views}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(blob), b"BIN\0") + blob
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
