"""An OBJ file as a Scene. It states no unit or up axis, and is read as metres with Y up.

trimesh is no help here: it counts relative indices from the end of the file, and fills in concave faces.
"""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import chardet
import numpy as np

from stowly.core.files import read_bytes
from stowly.core.limits import MAX_SCENE_BYTES
from stowly.scenes.links import linked_path
from stowly.scenes.scene import LABEL_KEY, Mesh, Node, Paint, Scene, checked_scene
from stowly.scenes.shapes import triangulated

LABELS = re.compile(rf"^# {LABEL_KEY} (.*)", re.MULTILINE)
LIBRARIES = re.compile(r"^[ \t]*mtllib[ \t]+(.*\S)", re.MULTILINE)
_STATEMENT = re.compile(r"^[^\S\n]*(\S*)[^\S\n]*(.*)", re.MULTILINE)
_TEXTURE_OPTIONS = re.compile(r"^(?:-\w+\s+\S+\s+(?:-?[\d.]+\s+)*)*")
_FORMS = {"v": "a vertex with three numbers", "vt": "a texture coordinate", "f": "a face", "surf": "a flat face"}
_NO_COLOUR, _NO_PLACE = (1.0, 1.0, 1.0), -1


def read_obj(path: Path, root: Path | None) -> Scene:
    text = _text(path)
    libraries = [library for line in LIBRARIES.findall(text) for library in libraries_in(line, path, root)]
    paints = {paint.name: paint for library in dict.fromkeys(libraries) for paint in _paints(library, root)}
    geometry, nodes = _Geometry(text, path.stem), list[Node]()
    for name, parts in geometry.objects.items():
        meshes = tuple(geometry.mesh(polygons, paints.get(material)) for material, polygons in parts.items())
        nodes.append(Node(name, np.eye(4), meshes, address=len(nodes)))
    labels = {name: str(label) for line in LABELS.findall(text) for name, label in json.loads(line).items()}
    return checked_scene(nodes, path, np.eye(4), text).labelled(labels)


def libraries_in(line: str, path: Path, root: Path | None) -> list[Path]:
    """The material files that exist. A line may name several, or one with spaces in its name."""
    paths = (linked_path(path, name, root) for name in dict.fromkeys([line, *line.split()]))
    return [library for library in paths if library.is_file()]


def _text(path: Path) -> str:
    content = read_bytes(path, MAX_SCENE_BYTES)
    text = content.decode(chardet.detect(content, max_bytes=len(content) + 1)["encoding"] or "utf-8", "replace")
    return "".join(line + "\n" for line in text.removeprefix("\ufeff").splitlines())


@dataclass
class _Polygons:
    corners: array = field(default_factory=lambda: array("q"))  # For each, its vertex and its place in the texture.
    counts: array = field(default_factory=lambda: array("q"))


class _Geometry:
    def __init__(self, text: str, name: str) -> None:
        self.objects = defaultdict[str, dict[str, _Polygons]](lambda: defaultdict(_Polygons))
        self._vertices, self._places = array("d"), array("d")  # Rows of x, y, z, red, green, blue; and of u, v.
        # Where a file has objects, its groups are only their parts.
        naming, unnamed, material = "o" if re.search(r"(?m)^[ \t]*o[ \t]", text) else "g", name, ""
        for number, line in enumerate(_STATEMENT.finditer(text.replace("\\\n", " ")), 1):
            keyword, rest = line.groups()
            if keyword == naming:
                name = rest.strip() or unnamed
            elif keyword == "usemtl":
                material = rest.strip()
            elif keyword in _FORMS:
                try:
                    self._add(keyword, rest.partition("#")[0].split(), name, material)
                except ValueError:
                    raise ValueError(f"line {number}, {line[0]!r:.60}, is not {_FORMS[keyword]}") from None

    def _add(self, keyword: str, fields: list[str], name: str, material: str) -> None:
        if keyword == "v":
            x, y, z, *colour = map(float, fields)
            self._vertices.extend((x, y, z, *(colour[:3] if len(colour) >= 3 else _NO_COLOUR)))
        elif keyword == "vt":
            u, v, *_ = *map(float, fields), 0.0
            self._places.extend((u, 1 - v))
        elif keyword == "f" and len(fields) >= 3:
            polygons, vertices, places = self.objects[name][material], len(self._vertices) // 6, len(self._places) // 2
            polygons.counts.append(len(fields))
            for corner in fields:
                vertex, place, *_ = f"{corner}/".split("/")
                polygons.corners.extend((_index(vertex, vertices), _index(place, places) if place else _NO_PLACE))
        else:
            raise ValueError

    def mesh(self, polygons: _Polygons, paint: Paint | None) -> Mesh:
        vertices, places = np.reshape(self._vertices, (-1, 6)), np.reshape(self._places, (-1, 2))
        used, corners = np.unique(np.reshape(polygons.corners, (-1, 2)), axis=0, return_inverse=True)
        if not 0 <= used[:, 0].min() <= used[:, 0].max() < len(vertices):
            raise ValueError("a face names a vertex that does not exist")
        (points, colours), corners = np.hsplit(vertices[used[:, 0]], 2), corners.ravel()
        if paint is None:
            paint = Paint() if (colours == _NO_COLOUR).all() else Paint(colour=(*colours.mean(0) ** 2.2, 1.0))
        uv = places[used[:, 1]] if 0 <= used[:, 1].min() <= used[:, 1].max() < len(places) else None
        return Mesh(points, corners[triangulated(points[corners], np.asarray(polygons.counts))[0]], paint, uv)


def _index(written: str, so_far: int) -> int:
    """A file counts from 1, or back from the last one so far."""
    number = int(written)
    return so_far + number if number < 0 else number - 1


def _paints(library: Path, root: Path | None) -> Iterator[Paint]:
    for block in re.split(r"(?m)^[ \t]*(?=newmtl\s)", _text(library))[1:]:
        said = {keyword.lower(): rest.strip() for keyword, rest in _STATEMENT.findall(block)}
        if link := _TEXTURE_OPTIONS.sub("", said.get("map_kd", "")):
            texture = partial(read_bytes, linked_path(library, link, root), MAX_SCENE_BYTES)
            yield Paint(said["newmtl"], (1, 1, 1, 1), texture)
        else:
            yield Paint(said["newmtl"], _colour(said))


def _colour(said: dict[str, str]) -> tuple[float, ...]:
    try:
        diffuse = [float(value) for value in said["kd"].split()[:3]]
        opacity = float(said["d"].split()[-1]) if "d" in said else 1 - float(said.get("tr", 0))
        return (*np.broadcast_to(diffuse, 3).tolist(), opacity)
    except (LookupError, ValueError):
        return Paint().colour  # A colour that is missing or spectral changes a picture, never a pose.
