"""Small scenes of blocks, in which the right answer can be worked out by hand. Metres, with Y up."""

import numpy as np

from stowly.scenes.gltf_writer import display_glb
from stowly.scenes.scene import Node, Scene
from stowly.scenes.shapes import box


def write(path, *nodes):
    path.write_bytes(display_glb(Scene(nodes)))
    return path


def block(name, low, high, matrix=None):
    return Node(name, np.eye(4) if matrix is None else matrix, (box(low, high),))


def blocks(name, *corners):
    return Node(name, np.eye(4), tuple(box(low, high) for low, high in corners))


def table(name, x, z, width=1.6, depth=0.8, height=0.75):
    (x0, x1), (z0, z1) = (x - width / 2, x + width / 2), (z - depth / 2, z + depth / 2)
    legs = [((u, 0, v), (u + 0.04, height - 0.03, v + 0.04)) for u in (x0, x1 - 0.04) for v in (z0, z1 - 0.04)]
    return blocks(name, ((x0, height - 0.03, z0), (x1, height, z1)), *legs)


def walls(half, name="Walls", height=2.6):
    """Around the square from -half to half."""
    out = half + 0.1
    return blocks(
        name,
        ((-out, 0, -out), (out, height, -half)),
        ((-out, 0, half), (out, height, out)),
        ((-out, 0, -half), (-half, height, half)),
        ((half, 0, -half), (out, height, half)),
    )


def where(result):
    assert result.placements, result.reason
    return result.placements[0].matrix[:3, 3]


FLOOR = block("Floor", (-4, -0.1, -4), (4, 0, 4))
