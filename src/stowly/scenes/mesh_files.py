"""OBJ, STL and PLY, through trimesh. They state no unit or up axis, and are read as metres with Y up."""

import io
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from stowly.core.errors import InputError
from stowly.core.files import read_bytes
from stowly.core.limits import MAX_SCENE_BYTES
from stowly.scenes.edits import Edit
from stowly.scenes.links import linked_path
from stowly.scenes.scene import Mesh, Node, Paint, Scene, checked_scene
from stowly.scenes.transforms import apply

_MATERIAL_LIBRARY = re.compile(rb"^(mtllib[ \t]+)([^\r\n]+)", re.MULTILINE)


class _Links(trimesh.resolvers.FilePathResolver):
    """trimesh carries on without a file that it cannot have, so a refusal is kept to be raised afterwards."""

    def __init__(self, path: Path, root: Path | None) -> None:
        super().__init__(str(path))
        self.path, self.root, self.refusals = path, root, list[InputError]()

    def get(self, name: str) -> bytes:
        try:
            path = linked_path(self.path, name.strip(), self.root)
        except InputError as refusal:
            self.refusals.append(refusal)
            raise
        return read_bytes(path, MAX_SCENE_BYTES)


def read_mesh_file(path: Path, root: Path | None) -> Scene:
    content, links, kind = read_bytes(path, MAX_SCENE_BYTES), _Links(path, root), path.suffix[1:].lower()
    names, text = dict[str, str](), content
    if kind == "obj":
        names, text = _numbered_objects(content)
    loaded = trimesh.load_scene(
        io.BytesIO(text), kind, resolver=links, process=False, split_objects=True, group_material=False
    )
    if links.refusals:
        raise links.refusals[0]
    objects: dict[str, list[Mesh]] = {}
    for key, geometry in loaded.geometry.items():
        if isinstance(geometry, trimesh.Trimesh):
            number = re.search(r"#\d+#", key)
            objects.setdefault(number[0] if number else "", []).append(_mesh(geometry))
    ordered = [key for key in ("", *names) if key in objects]
    nodes = [
        Node(names.get(key, path.stem), np.eye(4), tuple(objects[key]), address=i) for i, key in enumerate(ordered)
    ]
    return checked_scene(nodes, path, np.eye(4), content if kind == "obj" else None)


def _numbered_objects(content: bytes) -> tuple[dict[str, str], bytes]:
    """Number the objects, or the groups of a file without objects, since trimesh mixes materials into their names."""
    text, names = trimesh.util.decode_text(content).removeprefix("\ufeff"), dict[str, str]()
    keyword = "o" if re.search(r"^o[ \t]", text, re.MULTILINE) else "g"

    def numbered(match: re.Match[str]) -> str:
        return "o " + names.setdefault(match[1].strip(), f"#{len(names)}#")

    text = re.sub(rf"^{keyword}[ \t]+([^\r\n]+)", numbered, text, flags=re.MULTILINE)
    return {number: name for name, number in names.items()}, text.encode()


def _mesh(geometry: Any) -> Mesh:
    visual, paint, uv = geometry.visual, Paint(), None
    if visual.kind == "texture":
        image = getattr(visual.material, "image", None)
        paint = Paint(visual.material.name or "", tuple(visual.material.main_color / 255))
        if image is not None and visual.uv is not None:
            paint, uv = Paint(paint.name, (1, 1, 1, 1), lambda: image), visual.uv * (1, -1) + (0, 1)
    elif visual.kind is not None:
        paint = Paint(colour=(*(visual.main_color[:3] / 255) ** 2.2, 1.0))
    return Mesh(np.array(geometry.vertices, float), np.array(geometry.faces, np.int64), paint, uv)


def edited_obj(scene: Scene, edits: Sequence[Edit], folder: Path) -> bytes:
    """The scene's own text, to be saved in `folder`, followed by the shapes of the added objects."""
    if not isinstance(scene.source, bytes) or scene.path is None or any(e.address is not None for e in edits):
        raise InputError("Only an OBJ scene with objects added to it can be written as .obj. Write .glb instead.")
    home, to_file = scene.path.parent, np.linalg.inv(scene.to_view)

    def relinked(match: re.Match[bytes]) -> bytes:
        return match[1] + os.fsencode(os.path.relpath(home / os.fsdecode(match[2].strip()), folder))

    text = io.BytesIO()
    text.write(_MATERIAL_LIBRARY.sub(relinked, scene.source))
    count = len(re.findall(rb"^[ \t]*v[ \t]", scene.source, re.MULTILINE))
    for edit in edits:
        name = "_".join(edit.name.split())
        text.write(f"\no {name}\nusemtl {name}\n".encode())
        for node in edit.thing.nodes:
            for mesh in node.meshes:
                np.savetxt(text, apply(to_file @ edit.pose @ node.matrix, mesh.vertices), "v %.9g %.9g %.9g")
                np.savetxt(text, mesh.faces + count + 1, "f %d %d %d")
                count += len(mesh.vertices)
    return text.getvalue()
