"""A small furnished room and two objects to put in it, built from boxes and turned shapes."""

from pathlib import Path

import numpy as np

from stowly.core.files import PathLike, write_atomically
from stowly.scenes.gltf_writer import display_glb
from stowly.scenes.scene import Mesh, Node, Paint, Scene
from stowly.scenes.shapes import box, lathe
from stowly.scenes.transforms import translation, turn

SENTENCE = "on the second shelf of the bookcase, at the right"

_OAK, _WALNUT = Paint("oak", (0.55, 0.36, 0.18, 1)), Paint("walnut", (0.22, 0.11, 0.05, 1))
_WHITE, _PLASTER = Paint("white", (0.85, 0.85, 0.82, 1)), Paint("plaster", (0.72, 0.7, 0.62, 1))
_TEAL, _RUST = Paint("teal", (0.05, 0.27, 0.3, 1)), Paint("rust", (0.55, 0.13, 0.05, 1))
_BRASS, _SLATE = Paint("brass", (0.7, 0.5, 0.12, 1)), Paint("slate", (0.06, 0.07, 0.09, 1))
_LEAF, _SKY = Paint("leaf", (0.08, 0.3, 0.06, 1)), Paint("sky", (0.55, 0.75, 0.95, 1))


def write_example(folder: PathLike) -> tuple[Path, Path, str]:
    """Write room.glb, books.glb and lamp.glb. Returns the room, the books and a sentence that places them."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    scenes = {"room": room(), "books": Scene((_node("Books", books()),)), "lamp": Scene((_node("Lamp", lamp()),))}
    for name, scene in scenes.items():
        write_atomically(Path(folder, f"{name}.glb"), display_glb(scene))
    return Path(folder, "room.glb"), Path(folder, "books.glb"), SENTENCE


def room() -> Scene:
    """4.4 by 3.8 m, open at the top and towards +Z so that a viewer can look in."""
    walls = [
        box((-2.3, 0, -2.0), (2.3, 2.5, -1.9), _PLASTER),
        box((-2.3, 0, -1.9), (-2.2, 2.5, 1.9), _PLASTER),
        box((2.2, 0, -1.9), (2.3, 2.5, 1.9), _PLASTER),
    ]
    window = [_block(1.1, 1.0, 0.03, _WHITE), *(_block(0.48, 0.9, 0.04, _SKY, x=x, y=0.05) for x in (-0.26, 0.26))]
    laptop = [_block(0.32, 0.015, 0.22, _SLATE), _block(0.32, 0.21, 0.01, _SLATE, y=0.015, z=-0.105)]
    plant = [
        lathe([(0, 0), (0.11, 0), (0.15, 0.28), (0, 0.28)], _RUST),
        lathe([(0, 0.28), (0.2, 0.42), (0.24, 0.62), (0.14, 0.9), (0, 1.0)], _LEAF),
    ]
    vase = [lathe([(0, 0), (0.04, 0), (0.065, 0.08), (0.025, 0.19), (0.035, 0.23), (0, 0.23)], _TEAL)]
    return Scene(
        (
            _node("Floor", [box((-2.3, -0.1, -2.0), (2.3, 0, 1.9), _OAK)]),
            _node("Walls", walls),
            _node("Window", window, 1.1, 1.05, -1.88),
            _node("Bookcase", _bookcase(), -0.55, 0, -1.73),
            _node("Vase", vase, -0.8, 1.12, -1.72),
            _node("Books", books(), -0.78, 0.76, -1.72),
            _node("Desk", _table(1.4, 0.75, 0.65, _WALNUT), 1.1, 0, -1.55),
            _node("Laptop", laptop, 1.2, 0.75, -1.5),
            _node("Chair", chair(), 1.15, 0, -0.95, 180),
            _node("Sofa", _sofa(), -1.74, 0, 0.3, 90),
            _node("Rug", [_block(1.5, 0.01, 2.0, _RUST)], -0.45, 0, 0.4),
            _node("CoffeeTable", _table(1.0, 0.42, 0.55, _WHITE), -0.55, 0.01, 0.3, 90),
            _node("Plant", plant, -1.75, 0, -1.5),
        )
    )


def books() -> list[Mesh]:
    paints, heights = (_TEAL, _BRASS, _RUST, _SLATE, _LEAF), (0.24, 0.21, 0.26, 0.22, 0.2)
    return [_block(0.038, heights[i], 0.16, paint, x=0.04 * (i - 2)) for i, paint in enumerate(paints)]


def lamp() -> list[Mesh]:
    stem = lathe([(0, 0), (0.08, 0), (0.08, 0.02), (0.012, 0.035), (0.012, 0.28), (0, 0.28)], _BRASS)
    return [stem, lathe([(0, 0.26), (0.13, 0.26), (0.08, 0.44), (0, 0.44)], _WHITE)]


def chair() -> list[Mesh]:
    return [*_table(0.44, 0.46, 0.44, _TEAL), _block(0.44, 0.42, 0.04, _TEAL, y=0.46, z=-0.2)]


def _node(name: str, meshes: list[Mesh], x: float = 0, y: float = 0, z: float = 0, degrees: float = 0) -> Node:
    return Node(name, translation((x, y, z)) @ turn(np.radians(degrees)), tuple(meshes))


def _block(width: float, height: float, depth: float, paint: Paint, x: float = 0, y: float = 0, z: float = 0) -> Mesh:
    return box((x - width / 2, y, z - depth / 2), (x + width / 2, y + height, z + depth / 2), paint)


def _table(width: float, height: float, depth: float, paint: Paint) -> list[Mesh]:
    corners = [(x * (width / 2 - 0.03), z * (depth / 2 - 0.03)) for x in (-1, 1) for z in (-1, 1)]
    legs = [_block(0.04, height - 0.03, 0.04, paint, x=x, z=z) for x, z in corners]
    return [_block(width, 0.03, depth, paint, y=height - 0.03), *legs]


def _bookcase() -> list[Mesh]:
    boards = [_block(0.86, 0.025, 0.3, _WHITE, y=top - 0.025, z=0.005) for top in (0.04, 0.4, 0.76, 1.12, 1.48, 1.84)]
    sides = [_block(0.02, 1.84, 0.32, _WHITE, x=x) for x in (-0.44, 0.44)]
    return [*boards, *sides, _block(0.86, 1.84, 0.01, _WHITE, z=-0.155)]


def _sofa() -> list[Mesh]:
    arms = [_block(0.18, 0.6, 0.88, _TEAL, x=x) for x in (-0.91, 0.91)]
    return [_block(1.64, 0.42, 0.68, _TEAL, z=0.1), _block(1.64, 0.85, 0.2, _TEAL, z=-0.34), *arms]
