"""A scene, whatever file it came from: a tree of named nodes with triangle meshes."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from stowly.core.arrays import FloatArray, IntArray
from stowly.core.errors import InputError
from stowly.core.limits import MAX_SCENE_NODES, MAX_TRIANGLES, require_at_most
from stowly.scenes.transforms import apply

LABEL_KEY = "stowly_label"  # What labels are kept under in a scene file.
_TEXTURE_PIXELS = 1024
_FARTHEST_METRES = 1e8


@dataclass(eq=False)
class Paint:
    """As much of a material as a picture needs. The colour is linear RGBA."""

    name: str = ""
    colour: tuple[float, ...] = (0.6, 0.6, 0.6, 1.0)
    texture: Callable[[], bytes | Image.Image] | None = None

    @cached_property
    def image(self) -> Image.Image | None:
        if self.texture is None:
            return None
        try:
            source = self.texture()
            image = (Image.open(io.BytesIO(source)) if isinstance(source, bytes) else source).convert("RGB")
        except (OSError, ValueError, LookupError, Image.DecompressionBombError):
            return None  # A missing or GPU-compressed texture changes a picture, never a pose.
        image.thumbnail((_TEXTURE_PIXELS, _TEXTURE_PIXELS))
        return image

    def colours(self, uv: FloatArray | None) -> FloatArray:
        """Linear RGB at texture coordinates (n, 2) whose origin is top left; one colour if there is no texture."""
        colour = np.array(self.colour[:3])
        if uv is None or self.image is None:
            return colour
        column, row = (np.nan_to_num(uv) % 1 * (np.array(self.image.size) - 1e-6)).astype(int).T
        return colour * (np.asarray(self.image)[row, column] / 255) ** 2.2


@dataclass(eq=False)
class Mesh:
    vertices: FloatArray
    faces: IntArray
    paint: Paint = field(default_factory=Paint)
    uv: FloatArray | None = None

    def __post_init__(self) -> None:
        if len(self.faces) and not 0 <= self.faces.min() <= self.faces.max() < len(self.vertices):
            raise ValueError("a face names a vertex that does not exist")
        if self.uv is not None and self.uv.shape != (len(self.vertices), 2):
            self.uv = None

    def transformed(self, matrix: FloatArray) -> "Mesh":
        faces = self.faces[:, ::-1] if np.linalg.det(matrix) < 0 else self.faces
        return Mesh(apply(matrix, self.vertices), faces, self.paint, self.uv)


@dataclass(frozen=True, eq=False)
class Node:
    """`matrix` takes the meshes to view coordinates. `address` finds the node in its file: an index or a prim path."""

    name: str
    matrix: FloatArray
    meshes: tuple[Mesh, ...] = ()
    depth: int = 0
    address: int | str | None = None
    aliases: tuple[str, ...] = ()
    label: str = ""
    movable: bool = True  # A part of an instance is not.

    @property
    def keys(self) -> tuple[str, ...]:
        """What a file of labels may call it."""
        return self.name, str(self.address), *self.aliases

    @cached_property
    def triangles(self) -> FloatArray:
        """(n, 3, 3) in view coordinates, without the node's children."""
        parts = [apply(self.matrix, mesh.vertices)[mesh.faces] for mesh in self.meshes]
        triangles = np.concatenate(parts) if parts else np.zeros((0, 3, 3))
        return triangles[:, ::-1] if np.linalg.det(self.matrix) < 0 else triangles


@dataclass(frozen=True, eq=False)
class Scene:
    """Nodes in depth-first order, so that a node's descendants follow it. `to_view` starts from file coordinates."""

    nodes: tuple[Node, ...]
    to_view: FloatArray = field(default_factory=lambda: np.eye(4))
    path: Path | None = None
    source: object = None
    camera: tuple[FloatArray, FloatArray] | None = None

    @cached_property
    def ends(self) -> IntArray:
        """For each node, the index after its last descendant."""
        ends, unfinished = np.full(len(self.nodes), len(self.nodes)), list[int]()
        for index, node in enumerate(self.nodes):
            while unfinished and self.nodes[unfinished[-1]].depth >= node.depth:
                ends[unfinished.pop()] = index
            unfinished.append(index)
        return ends

    @cached_property
    def bounds(self) -> FloatArray:
        """(nodes, 2, 3): the low and high corner of each node's own meshes, infinite and inverted if it has none."""
        bounds = np.tile(np.array([[np.inf], [-np.inf]]), (len(self.nodes), 1, 3))
        for index, node in enumerate(self.nodes):
            if len(node.triangles):
                bounds[index] = bounds_of(node.triangles)
        return bounds

    @property
    def extent(self) -> FloatArray:
        return np.array([self.bounds[:, 0].min(0), self.bounds[:, 1].max(0)])

    @property
    def labels(self) -> dict[str, str]:
        return {node.name: node.label for node in self.nodes if node.label}

    def labelled(self, labels: Mapping[str, str]) -> "Scene":
        """With these labels in place of the nodes' own."""
        given = (next((labels[key] for key in node.keys if key in labels), node.label) for node in self.nodes)
        pairs = zip(self.nodes, given, strict=True)
        nodes = tuple(node if label == node.label else replace(node, label=label) for node, label in pairs)
        return self if nodes == self.nodes else replace(self, nodes=nodes)

    def subtree(self, index: int) -> range:
        return range(index, self.ends[index])

    def triangles(self, indices: Iterable[int] | None = None) -> FloatArray:
        nodes = self.nodes if indices is None else [self.nodes[index] for index in indices]
        return nodes[0].triangles if len(nodes) == 1 else np.concatenate([node.triangles for node in nodes])

    def find(self, name: str) -> int | None:
        return next((i for i, node in enumerate(self.nodes) if name in (node.name, node.address)), None)

    def index_at(self, address: int | str) -> int:
        return next(index for index, node in enumerate(self.nodes) if node.address == address)

    def transformed(self, matrix: FloatArray) -> "Scene":
        """The same file, seen through a correction of its units or its up axis."""
        nodes = tuple(replace(node, matrix=matrix @ node.matrix) for node in self.nodes)
        camera = self.camera and (apply(matrix, self.camera[0]), apply(matrix, self.camera[1]))
        return replace(self, nodes=nodes, to_view=matrix @ self.to_view, camera=camera)

    def split(self, index: int) -> tuple["Scene", "Scene"]:
        """The scene without a node and its descendants, and those alone."""
        end, depth = self.ends[index], self.nodes[index].depth
        taken = tuple(replace(node, depth=node.depth - depth) for node in self.nodes[index:end])
        return replace(self, nodes=self.nodes[:index] + self.nodes[end:]), replace(self, nodes=taken, source=None)

    def with_object(self, name: str, thing: "Scene", pose: FloatArray, label: str = "") -> "Scene":
        """The scene with `thing` as one more root node, which has all its meshes; `pose` acts in view coordinates."""
        meshes = tuple(mesh.transformed(node.matrix) for node in thing.nodes for mesh in node.meshes)
        return replace(self, nodes=(*self.nodes, Node(self.free_name(name), pose, meshes, label=label)))

    def free_name(self, name: str) -> str:
        return _named_apart([*self.nodes, Node(name, np.eye(4))])[-1].name


def bounds_of(points: FloatArray) -> FloatArray:
    columns = points.reshape(-1, points.shape[-1]).T  # NumPy reduces long columns far faster than short rows.
    return np.array([[column.min() for column in columns], [column.max() for column in columns]])


def checked_scene(
    nodes: list[Node],
    path: Path,
    to_view: FloatArray,
    source: object = None,
    camera: tuple[FloatArray, FloatArray] | None = None,
) -> Scene:
    """The scene of these nodes, once it is known to be within limits, not empty and finite."""
    require_at_most(len(nodes), MAX_SCENE_NODES, f"nodes in {path.name}")
    count = sum(len(mesh.faces) for node in nodes for mesh in node.meshes)
    require_at_most(count, MAX_TRIANGLES, f"triangles in {path.name}, counting every instance")
    if count == 0:
        raise InputError(f"{path.name} has no visible surfaces. Export it with its meshes.")
    scene = Scene(_named_apart(nodes), to_view, path, source, camera)
    for node, bounds in zip(scene.nodes, scene.bounds, strict=True):
        if len(node.triangles) and not (abs(bounds) < _FARTHEST_METRES).all():
            raise InputError(f"In {path.name}, {node.name!r} has coordinates that are not numbers, or are huge.")
    return scene


def _named_apart(nodes: list[Node]) -> tuple[Node, ...]:
    """Repeats get `.001`, `.002`; the name in the file stays as an alias, so that its label reaches every repeat."""
    taken, repeats, named = {node.name for node in nodes}, Counter[str](), []
    for node in nodes:
        name = node.name
        while repeats[node.name] and name in taken:
            name = f"{node.name}.{repeats[node.name]:03d}"
            repeats[node.name] += 1
        repeats[node.name] += name == node.name
        taken.add(name)
        named.append(node if name == node.name else replace(node, name=name, aliases=(node.name, *node.aliases)))
    return tuple(named)
