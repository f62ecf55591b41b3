"""Writing a scene back, by the extension of the file."""

from collections.abc import Sequence
from pathlib import Path

from stowly.core.errors import InputError
from stowly.core.files import write_atomically
from stowly.scenes.edits import Edit
from stowly.scenes.gltf_writer import edited_glb
from stowly.scenes.reading import USD_SUFFIXES
from stowly.scenes.scene import Scene

WRITTEN_SUFFIXES = (".glb", *USD_SUFFIXES, ".obj")


def write_scene(scene: Scene, edits: Sequence[Edit], path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix == ".glb":
        write_atomically(path, edited_glb(scene, edits))
    elif suffix in USD_SUFFIXES:
        from stowly.scenes.usd_writer import write_usd

        write_usd(scene, edits, path)
    elif suffix == ".obj":
        from stowly.scenes.obj_writer import write_obj

        write_obj(scene, edits, path)
    else:
        raise InputError(f"Cannot write a scene as {path.name}. Use one of {', '.join(WRITTEN_SUFFIXES)}.")
