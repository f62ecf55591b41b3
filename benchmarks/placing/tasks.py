"""A placing task: one object is taken out of a scene, and a sentence asks for it back."""

import json
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from check import Check
from PIL import Image

from stowly.placing.scene.body import Body
from stowly.placing.scene.layout import Layout
from stowly.placing.vision import views
from stowly.scenes.gltf_writer import display_glb
from stowly.scenes.reading import read_scene
from stowly.scenes.render import Camera
from stowly.scenes.scene import Scene
from stowly.scenes.transforms import translation, turn


@dataclass
class Task:
    """docs/placing-benchmarks.md lists the `fields`. `folder` is for scratch files."""

    fields: dict
    scenes: Path
    folder: Path

    def __post_init__(self) -> None:
        scene = read_scene(self.scenes / f"{self.fields['scene']}.glb")
        for name in self.fields["remove_with"]:
            scene = scene.split(scene.find(name))[0]
        self.scene, taken = scene.split(scene.find(self.fields["object"]))
        # An object with no known front gets an arbitrary one, so that its file does not give the answer away.
        degrees = self.fields["front"] if self.fields["front"] is not None else zlib.crc32(self.name.encode()) % 360
        turned = taken.transformed(turn(-np.radians(degrees)))
        base = turned.extent.mean(0) * (1, 0, 1) + turned.extent[0] * (0, 1, 0)
        self.thing = replace(turned.transformed(translation(-base)), to_view=np.eye(4))
        self.truth = (
            translation((0, -self.fields.get("lower_by", 0), 0)) @ turn(np.radians(degrees)) @ translation(base)
        )
        described = self.scenes / f"{self.fields['scene']}.labels.json"
        labels = json.loads(described.read_text("utf-8")) if described.exists() else {}
        self.description = labels.pop(self.fields["object"], self.fields["object"])
        self.labels = {name: label for name, label in labels.items() if self.scene.find(name) is not None}
        self.camera = Camera(*(np.array(self.fields["camera"][key], float) for key in ("eye", "look_at")))
        self.body = Body(self.thing, np.eye(4))

    @property
    def name(self) -> str:
        return self.fields["id"]

    @property
    def text(self) -> str:
        return self.fields["text"]

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.scene.labelled(self.labels))

    def file(self, scene: Scene, name: str) -> Path:
        (path := self.folder / f"{name}.glb").write_bytes(display_glb(scene))
        return path

    def object_file(self) -> Path:
        return self.file(Scene(tuple(replace(node, name="object") for node in self.thing.nodes)), "object")

    @cached_property
    def check(self) -> Check:
        return Check(self.fields, self.file(self.scene, "checked"), self.object_file(), self.truth)

    def picture(self, pose: np.ndarray) -> tuple[Image.Image, bool]:
        """From the task's camera, with the object in red; and whether it shows."""
        picture, nodes = views.placed(self.layout, self.body, pose, self.camera)
        return picture.image([(picture.mask(nodes), views.RED)]), bool(picture.mask(nodes).any())
