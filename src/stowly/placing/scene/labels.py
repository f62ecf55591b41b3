"""The file of labels: plain descriptions of a scene's nodes."""

from collections.abc import Mapping
from pathlib import Path

from stowly.core.documents import parse_json
from stowly.core.errors import InputError
from stowly.core.files import PathLike, read_bytes
from stowly.core.limits import MAX_SENTENCE_CHARACTERS, require_at_most
from stowly.scenes.scene import Scene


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
