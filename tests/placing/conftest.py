import numpy as np
import pytest

import stowly
from stowly.scenes import example
from stowly.scenes.gltf_writer import display_glb
from stowly.scenes.scene import Node, Scene
from stowly.scenes.shapes import box


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    example.write_example(folder)
    more = {
        "chair": example.chair(),
        "picture": [box((-0.3, 0, -0.01), (0.3, 0.4, 0.01))],
        "crate": [box((-0.2, 0, -0.2), (0.2, 0.3, 0.2))],
        "paper": [box((-0.1, 0, -0.15), (0.1, 0, 0.15))],
    }
    for name, meshes in more.items():
        (folder / f"{name}.glb").write_bytes(display_glb(Scene((Node(name, np.eye(4), tuple(meshes)),))))
    return folder


@pytest.fixture(scope="session")
def room(files):
    return stowly.Room(files / "room.glb")
