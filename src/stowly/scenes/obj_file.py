"""OBJ, through tinyobjloader. It states no unit or up axis, and is read as metres with Y up."""

import hashlib
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import tinyobjloader

from stowly.core.errors import InputError
from stowly.core.files import read_bytes, write_atomically
from stowly.core.limits import MAX_SCENE_BYTES
from stowly.scenes.edits import Edit
from stowly.scenes.links import linked_path
from stowly.scenes.scene import LABEL_KEY, Mesh, Node, Paint, Scene, checked_scene
from stowly.scenes.shapes import triangulated
from stowly.scenes.transforms import apply

_NUMBER = r"[ \t]+[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_CORNER = r"[ \t]+-?\d+(?:/-?\d*){0,2}"
# tinyobjloader takes what it cannot read for 0, and passes over curved surfaces.
_UNREADABLE = re.compile(
    rf"^[ \t]*(?:v(?=\s)(?!(?:{_NUMBER}){{3}}\s)|f(?=\s)(?!(?:{_CORNER}){{3,}}[ \t]*[#\n])|surf\s).*", re.MULTILINE
)
_LABELS = re.compile(rf"^# {LABEL_KEY} (.*)", re.MULTILINE)
_LIBRARIES = re.compile(r"^[ \t]*mtllib[ \t]+(.*\S)", re.MULTILINE)


def read_obj(path: Path, root: Path | None) -> Scene:
    text = _text(path)
    plain = text.replace("\\\n", " ")
    if line := _UNREADABLE.search(plain):
        number = plain.count("\n", 0, line.start()) + 1
        raise ValueError(f"line {number}, {line[0]!r:.60}, is no vertex with three numbers and no flat face")
    if re.search(r"^[ \t]*o[ \t]", plain, re.MULTILINE):  # Its groups are then only the parts of objects.
        plain = re.sub(r"^[ \t]*g\b.*", "", plain, flags=re.MULTILINE)
    libraries = {library: _text(library) for line in _LIBRARIES.findall(plain) for library in _linked(path, line, root)}
    reader = _parsed(plain, "\n".join(libraries.values()))
    homes = {name: home for home, library in libraries.items() for name in re.findall(r"newmtl\s+(.*\S)", library)}
    paints = [_paint(material, homes.get(material.name, path), root) for material in reader.GetMaterials()]
    numbers, objects = reader.GetAttrib(), dict[str, list[Mesh]]()
    # As lists: the library's `numpy_` methods give wrong numbers under NumPy 2.
    arrays = np.reshape(numbers.vertices, (-1, 3)), np.reshape(numbers.texcoords, (-1, 2)), np.array(numbers.colors)
    for shape in reader.GetShapes():
        objects.setdefault(shape.name.strip() or path.stem, []).extend(_meshes(shape.mesh, *arrays, paints))
    nodes = [Node(name, np.eye(4), tuple(meshes), address=i) for i, (name, meshes) in enumerate(objects.items())]
    labels = {name: str(label) for line in _LABELS.findall(text) for name, label in json.loads(line).items()}
    return checked_scene(nodes, path, np.eye(4), text).labelled(labels)


def _text(path: Path) -> str:
    content = read_bytes(path, MAX_SCENE_BYTES)
    text = content.decode(chardet.detect(content, max_bytes=len(content) + 1)["encoding"] or "utf-8", "replace")
    return "".join(line + "\n" for line in text.removeprefix("\ufeff").splitlines())


def _linked(path: Path, line: str, root: Path | None) -> list[Path]:
    """The material files that exist. A line may name several, or one with spaces in its name."""
    paths = (linked_path(path, name, root) for name in dict.fromkeys([line, *line.split()]))
    return [library for library in paths if library.is_file()]


def _parsed(text: str, materials: str) -> Any:
    reader, options = tinyobjloader.ObjReader(), tinyobjloader.ObjReaderConfig()
    options.triangulate = False  # Its own way drops a faulty face without an error.
    if not reader.ParseFromString(text, materials, options):
        raise ValueError(" ".join(reader.Error().split()))
    return reader


def _paint(material: Any, library: Path, root: Path | None) -> Paint:
    if not material.diffuse_texname:
        return Paint(material.name, (*material.diffuse, material.dissolve))
    texture = linked_path(library, material.diffuse_texname, root)
    return Paint(material.name, (1, 1, 1, 1), partial(read_bytes, texture, MAX_SCENE_BYTES))


def _meshes(shape: Any, points: np.ndarray, uv: np.ndarray, colours: np.ndarray, paints: list[Paint]) -> Iterator[Mesh]:
    corners = np.column_stack([shape.vertex_indices(), shape.texcoord_indices()])
    if not len(corners):
        return
    if not 0 <= corners[:, 0].min() <= corners[:, 0].max() < len(points):
        raise ValueError("a face names a vertex that does not exist")
    triangles, polygons = triangulated(points[corners[:, 0]], np.array(shape.num_face_vertices, np.int64))
    materials = np.array(shape.material_ids)[polygons]
    for material in np.unique(materials):
        used, faces = np.unique(corners[triangles[materials == material]].reshape(-1, 2), axis=0, return_inverse=True)
        mapped = 0 <= used[:, 1].min() <= used[:, 1].max() < len(uv)
        paint = paints[material] if material >= 0 else Paint()
        if material < 0 and colours.size == points.size and (colours.reshape(-1, 3)[used[:, 0]] != 1).any():
            paint = Paint(colour=(*colours.reshape(-1, 3)[used[:, 0]].mean(0) ** 2.2, 1.0))
        places = uv[used[:, 1]] * (1, -1) + (0, 1) if mapped else None
        yield Mesh(points[used[:, 0]], faces.reshape(-1, 3), paint, places)


def write_obj(scene: Scene, edits: Sequence[Edit], path: Path) -> None:
    """The scene's own text followed by the added objects, whose colours go into a material file beside it."""
    if not isinstance(scene.source, str) or scene.path is None or any(edit.address is not None for edit in edits):
        raise InputError("Only an OBJ scene with objects added to it can be written as .obj. Write .glb instead.")
    source, labels = scene.path, scene.labels

    def relinked(match: re.Match[str]) -> str:
        links = (os.path.relpath(library, path.parent) for library in _linked(source, match[1], None))
        return "\n".join(f"mtllib {link}" for link in links) or match[0]

    added, materials = io.StringIO(), ""
    count = len(re.findall(r"^[ \t]*v[ \t]", scene.source, re.MULTILINE))
    for edit in edits:
        name = "_".join(edit.name.split())
        added.write(f"o {name}\n")
        labels |= {name: edit.label} if edit.label else {}
        for node in edit.thing.nodes:
            for mesh in node.meshes:
                red, green, blue = mesh.paint.colours(mesh.uv).reshape(-1, 3).mean(0)
                materials += f"newmtl {name}_{count}\nKd {red:.4f} {green:.4f} {blue:.4f}\n"
                matrix = np.linalg.inv(scene.to_view) @ edit.pose @ node.matrix
                np.savetxt(added, apply(matrix, mesh.vertices), "v %.9g %.9g %.9g")
                added.write(f"usemtl {name}_{count}\n")
                np.savetxt(added, mesh.faces + count + 1, "f %d %d %d")
                count += len(mesh.vertices)
    text = _LIBRARIES.sub(relinked, _LABELS.sub("", scene.source))
    if materials:  # Named by its content, so that it replaces no file that another scene needs.
        library = f"placed-{hashlib.sha256(materials.encode()).hexdigest()[:8]}.mtl"
        write_atomically(path.with_name(library), materials.encode())
        text += f"mtllib {library}\n{added.getvalue()}"
    write_atomically(path, (text + f"# {LABEL_KEY} {json.dumps(labels)}\n" * bool(labels)).encode())
