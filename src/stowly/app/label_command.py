"""`stowly label`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from stowly.app.place_command import ModelName, ModelUrl, SceneScale, SceneUp


def label(
    scene: Annotated[Path, typer.Argument(help="The scene: glTF, GLB, USD or OBJ.")],
    out: Annotated[Path | None, typer.Option(help="Default: SCENE.labels.json, where `place` finds it.")] = None,
    model: ModelName = None,
    model_url: ModelUrl = None,
    scene_scale: SceneScale = None,
    scene_up: SceneUp = None,
) -> None:
    """Have a vision model describe a scene's things, once. Labels already in the file are kept."""
    from stowly.api.place import Room
    from stowly.core.files import write_atomically
    from stowly.placing.scene.labels import labels_path

    path = out or labels_path(scene)

    def save(labels: dict[str, str], left: int) -> None:
        # Saved as it goes, so that a run that was stopped goes on from there.
        write_atomically(path, json.dumps(labels, indent=1, ensure_ascii=False).encode() + b"\n")
        if left:
            typer.echo(f"{len(labels)} labelled, {left} to look at", err=True)

    labels = Room(scene, path if path.exists() else {}, None, model, model_url, scene_scale, scene_up).label(save)
    typer.echo(f"Wrote {len(labels)} labels to {path}. Read them, and correct any that are wrong.")
