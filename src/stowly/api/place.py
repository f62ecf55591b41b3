"""Placing an object in a scene from a sentence."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from stowly.api.place_inputs import checked_body, checked_camera, checked_scene, read_example
from stowly.api.place_request import MODEL_STEPS, Request
from stowly.api.place_result import AGAIN, PlaceResult
from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.core.files import PathLike
from stowly.core.limits import MAX_POSES, MAX_SENTENCE_CHARACTERS, require_at_most
from stowly.models import Model, open_model
from stowly.placing.grounding.viewpoint import Viewpoint
from stowly.placing.scene.labels import labels_path, read_labels
from stowly.placing.scene.layout import Layout
from stowly.placing.vision.labels import label_scene
from stowly.placing.vision.steps import Vision
from stowly.placing.vocabulary import describe, name_words, split_words
from stowly.scenes.edits import Edit
from stowly.scenes.gltf_writer import display_glb, edited_glb
from stowly.scenes.reading import OBJECT_SUFFIXES, read_scene
from stowly.scenes.scene import Scene
from stowly.scenes.writing import write_scene

Labels = Mapping[str, str] | PathLike | None
Point = Sequence[float] | None


class Room:
    """A scene that is loaded once and takes many objects in turn.

    Without `labels`, a file such as `room.labels.json` beside `room.glb` is used if there is one. With `root`, neither
    the scene nor an object may link to a file outside that folder. `scene_scale` is metres per unit and `scene_up` an
    axis such as "+z", for a file that lacks them or has them wrong.
    """

    def __init__(
        self,
        scene: PathLike,
        labels: Labels = None,
        root: PathLike | None = None,
        model: str | Model | None = None,
        model_url: str | None = None,
        scene_scale: float | None = None,
        scene_up: str | None = None,
    ) -> None:
        self.model, self._root = open_model(model, model_url), root
        opened = checked_scene(read_scene(scene, root), scene_scale, scene_up)
        if labels is None and labels_path(scene).is_file():
            labels = labels_path(scene)
        self._original = opened.labelled(read_labels({} if labels is None else labels, opened))
        self.layout = Layout(self._original)
        self._edits: tuple[Edit, ...] = ()

    @property
    def to_view(self) -> FloatArray:
        """From the scene file's coordinates to view coordinates: metres, Y up."""
        return self._original.to_view

    @property
    def names(self) -> dict[str, str]:
        """Every node that can be an anchor, with its label or "" if it has none."""
        return {thing.name: thing.label for thing in self.layout.things}

    def glb(self) -> bytes:
        """The scene as it now stands, in view coordinates, for showing."""
        return display_glb(self.layout.scene)

    def edited_glb(self) -> bytes:
        """What `write` puts into a .glb file."""
        return edited_glb(self._original, self._edits)

    def write(self, path: PathLike) -> None:
        """The scene file with everything that was added or moved, and its labels, as .glb, .usd* or .obj."""
        write_scene(self._original, self._edits, Path(path))

    def label(self, on_progress: Callable[[dict[str, str], int], None] = lambda labels, left: None) -> dict[str, str]:
        """Have the vision model describe every thing that has no label, and use those labels from now on."""
        if self.model is None:
            raise InputError(
                "Labelling needs a vision model, such as --model local:HuggingFaceTB/SmolVLM-500M-Instruct."
            )
        labels = label_scene(self.layout, self.model, on_progress)
        self._original = self._original.labelled(labels)
        self.layout = Layout(self.layout.scene.labelled(labels), self.layout.placed)
        return labels

    def place(
        self,
        thing: PathLike,
        text: str = "",
        *,
        eye: Point = None,
        look_at: Point = None,
        as_seen: bool = False,
        seed: int = 0,
        count: int = 3,
        anchors: Mapping[str, str] | None = None,
        front: str | None = None,
        up: str | None = None,
        scale: float | None = None,
        like: PathLike | Image.Image | None = None,
        model_steps: Collection[str] | None = None,
        batch_size: int = 3,
    ) -> PlaceResult:
        """Up to `count` valid poses for an object file, or for a node of the scene, which is then to be moved.

        `anchors` maps a phrase of the sentence to a node's name. A model always reads what the parser is unsure of
        and finds what names do not; `model_steps` are those of MODEL_STEPS that it does in any case: by default
        pruning, but none for a local model. With `as_seen`, left and right are always those of the view from `eye`.
        """
        _check_options(text, count, seed, model_steps or ())
        layout, edit = self._lifted(thing)
        body = checked_body(edit, layout.scene, front, up, scale)
        viewpoint = Viewpoint(layout, checked_camera(layout.scene, eye, look_at, as_seen), as_seen)
        example = None if like is None else read_example(like)
        asked = text or "as in the example"
        vision = Vision(self.model, layout, viewpoint.camera, asked, batch_size) if self.model else None
        own_words = split_words(edit.label) or name_words(edit.name)
        request = Request(viewpoint, body, own_words, text, example, anchors or {}, count, seed, vision, model_steps)
        findings = request.findings()
        called = findings.outline.subject
        is_said = called != own_words or set(called) <= set(split_words(text))
        if is_said and describe(called).head:  # The object keeps what the sentence calls it as its label.
            edit = replace(edit, label=edit.label or " ".join(called))
        return PlaceResult(findings, self._original, self._edits, edit, layout.scene)

    def add(self, result: PlaceResult, index: int = 0) -> None:
        """Keep one of a result's poses, so that the next object must reckon with it and can be placed by it."""
        if result.original is not self._original or result.earlier is not self._edits:
            raise InputError("The scene has changed since that result was found. Place the object again.")
        self._take(result.rest, result.edit(index), result.edits(index))

    def restore(self, thing: PathLike, view_matrix: FloatArray, label: str = "") -> None:
        """Add an object file in a pose that `place` found for it earlier in this same scene. Nothing is checked."""
        edit = replace(self._lifted(thing)[1], pose=view_matrix, label=label)
        if edit.address is not None:
            raise InputError(f"{str(thing)!r} is a node of the scene. Only an object file can be restored.")
        self._take(self.layout.scene, edit, (*self._edits, edit))

    def _take(self, rest: Scene, edit: Edit, edits: tuple[Edit, ...]) -> None:
        scene = rest.with_object(edit.name, edit.thing, edit.pose, edit.label)
        self.layout, self._edits = Layout(scene, {*self.layout.placed, edit.name}), edits

    def _lifted(self, thing: PathLike) -> tuple[Layout, Edit]:
        """The scene without the object, and the object."""
        scene = self.layout.scene
        index = None if Path(thing).is_file() else scene.find(str(thing))
        if index is None:
            if Path(thing).suffix.lower() not in OBJECT_SUFFIXES and not Path(thing).exists():
                raise InputError(f"{str(thing)!r} is neither a file nor the name of a node in the scene.")
            return self.layout, Edit(scene.free_name(Path(thing).stem), read_scene(thing, self._root), np.eye(4))
        rest, taken = scene.split(index)
        node = scene.nodes[index]
        if not node.movable:
            raise InputError(f"{node.name!r} is part of an instance, and cannot move on its own.")
        if node.address is not None:
            original = self._original
            inner = {original.nodes[i].address for i in original.subtree(original.index_at(node.address))}
            if moved := [edit.name for edit in self._edits if edit.address is not None and edit.address in inner]:
                raise InputError(f"{moved[0]!r} was moved out of {node.name!r}. Write the scene and open it again.")
        if not len(taken.triangles()) or not any(len(other.triangles) for other in rest.nodes):
            raise InputError(f"{node.name!r} has no surfaces, or is the whole scene, so it cannot be moved.")
        address = AGAIN if node.address is None else node.address
        return Layout(rest, self.layout.placed), Edit(node.name, taken, np.eye(4), address, node.label)


def place(
    scene: PathLike,
    thing: PathLike,
    text: str = "",
    *,
    labels: Labels = None,
    model: str | Model | None = None,
    model_url: str | None = None,
    scene_scale: float | None = None,
    scene_up: str | None = None,
    **options: Any,
) -> PlaceResult:
    """Place one object. `options` are those of `Room.place`, such as `eye`, `look_at` and `seed`."""
    return Room(scene, labels, None, model, model_url, scene_scale, scene_up).place(thing, text, **options)


def _check_options(text: str, count: int, seed: int, model_steps: Collection[str]) -> None:
    require_at_most(len(text), MAX_SENTENCE_CHARACTERS, "characters in a sentence")
    if not 1 <= count <= MAX_POSES or seed < 0:
        raise InputError(f"The number of poses must be from 1 to {MAX_POSES}, and the seed must not be negative.")
    if unknown := set(model_steps) - set(MODEL_STEPS):
        raise InputError(f"There is no model step {min(unknown)!r}. Choose from {', '.join(MODEL_STEPS)}.")
