"""STL and PLY, through trimesh. They state no unit or up axis, and are read as metres with Y up."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from stowly.core.files import read_bytes
from stowly.core.limits import MAX_SCENE_BYTES
from stowly.scenes.links import linked_path
from stowly.scenes.scene import Mesh, Node, Paint, Scene, checked_scene


def read_mesh_file(path: Path, root: Path | None) -> Scene:
    content, kind = read_bytes(path, MAX_SCENE_BYTES), path.suffix[1:].lower()
    loaded = trimesh.load_scene(io.BytesIO(content), kind, process=False, skip_materials=True)
    named = content.partition(b"end_header")[0].partition(b"TextureFile")[2].splitlines() if kind == "ply" else []
    texture = linked_path(path, named[0].decode().strip(), root) if named else None
    meshes = tuple(_mesh(part, texture) for part in loaded.geometry.values() if isinstance(part, trimesh.Trimesh))
    return checked_scene([Node(path.stem, np.eye(4), meshes, address=0)], path, np.eye(4))


def _mesh(geometry: Any, texture: Path | None) -> Mesh:
    visual, paint, uv = geometry.visual, Paint(), None
    if visual.kind == "texture" and texture:
        paint, uv = Paint("", (1, 1, 1, 1), lambda: Image.open(texture)), visual.uv * (1, -1) + (0, 1)
    elif visual.kind in ("vertex", "face"):
        paint = Paint(colour=(*(visual.main_color[:3] / 255) ** 2.2, 1.0))
    return Mesh(np.array(geometry.vertices, float), np.array(geometry.faces, np.int64), paint, uv)
