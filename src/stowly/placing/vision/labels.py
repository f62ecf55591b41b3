"""Labels: plain descriptions of a scene's nodes, read from a file or written once by a vision model."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image
from pydantic import BaseModel

from stowly.core.documents import parse_json
from stowly.core.errors import InputError
from stowly.core.files import PathLike, read_bytes
from stowly.core.limits import MAX_SENTENCE_CHARACTERS, require_at_most
from stowly.models import Model
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import heading, in_space, quarter_turns
from stowly.placing.vision import views
from stowly.placing.vision.selection import in_parallel
from stowly.scenes.scene import Scene

# No example is given, because a small model answers with the example.
_INSTRUCTIONS = "Answer with only its colour and its name, in two or three words."
_AT_ONCE = 16
_LONGEST_LABEL = 120


class _Label(BaseModel):
    name: str


def labels_path(scene: PathLike) -> Path:
    return Path(scene).with_suffix(".labels.json")


def read_labels(source: Mapping[str, str] | PathLike, scene: Scene) -> dict[str, str]:
    where = "The labels" if isinstance(source, Mapping) else str(source)
    labels = source if isinstance(source, Mapping) else parse_json(read_bytes(source), where)
    if not isinstance(labels, Mapping):
        raise InputError(f'{where} must map node names to descriptions, as in {{"Cube.004": "white bookcase"}}.')
    for name, label in labels.items():
        if not isinstance(name, str) or not isinstance(label, str):
            raise InputError(f"{where}: the label of {name!r:.60} must be text, not {label!r:.60}.")
        require_at_most(len(label), MAX_SENTENCE_CHARACTERS, f"characters in the label of {name!r:.60}")
    names = {key for node in scene.nodes for key in node.keys}
    labels = {name if name in names else name.strip(): label.strip() for name, label in labels.items() if label.strip()}
    if labels and not names & labels.keys():
        raise InputError(f"{where}: none of the names, such as {next(iter(labels))!r}, is a node of this scene.")
    return labels


def label_scene(layout: Layout, model: Model, on_progress: Callable[[dict[str, str], int], None]) -> dict[str, str]:
    """Label what has no label yet. `on_progress` gets all labels so far, and how many pictures are still to come."""
    labels = layout.scene.labels
    copies: dict[tuple[object, ...], list[SceneObject]] = {}
    for thing in layout.objects:
        if thing.label:
            continue
        if plain := _architecture(layout, thing):
            labels[thing.name] = plain
        else:  # Instances of one model need only one look.
            copies.setdefault(tuple(layout.scene.nodes[node].meshes for node in thing.nodes), []).append(thing)
    groups = list(copies.values())
    on_progress(labels, len(groups))
    for start in range(0, len(groups), _AT_ONCE):
        chunk = groups[start : start + _AT_ONCE]
        names = in_parallel(lambda image: _name(model, image), [_portrait(layout, group[0]) for group in chunk])
        labels |= {thing.name: name for group, name in zip(chunk, names, strict=True) for thing in group}
        on_progress(labels, len(groups) - start - len(chunk))
    return labels


def _architecture(layout: Layout, thing: SceneObject) -> str:
    """A bare plane looks like nothing in a picture, but its place in the room says what it is."""
    roles = {
        "walls": {s.thing for s in layout.walls.stretches if s.thing.kind == "wall" or s.thing.size[[0, 2]].min() > 2},
        "floor": {floor for floor, _ in layout.floors},
        "ceiling": {ceiling for ceiling, _ in layout.ceilings},
    }
    return " and ".join(role for role, things in roles.items() if thing in things)


def _portrait(layout: Layout, thing: SceneObject) -> Image.Image:
    front = heading(quarter_turns(thing.yaw))[np.argmax(layout.front_scores(thing))]
    return views.alone(layout.scene, thing.nodes, in_space(front), (448, 448))[0].image()


def _name(model: Model, image: Image.Image) -> str:
    def check(label: _Label) -> None:
        if not 0 < len(label.name.strip()) <= _LONGEST_LABEL:
            raise InputError("The name must be a few words.")

    name = model.ask(
        _INSTRUCTIONS, [image, "This is a 3D model of something found in a room. What is it?"], _Label, check
    ).name
    return " ".join(name.lower().strip(" .").split()).removeprefix("a ").removeprefix("an ")
