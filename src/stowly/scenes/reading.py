"""Opening a scene or an object by its file's extension."""

import struct
from pathlib import Path

import numpy as np

from stowly.core.errors import InputError
from stowly.core.files import PathLike
from stowly.scenes.scene import Scene

GLTF_SUFFIXES = (".glb", ".gltf")
USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
SCENE_SUFFIXES = (*GLTF_SUFFIXES, *USD_SUFFIXES, ".obj")
OBJECT_SUFFIXES = (*SCENE_SUFFIXES, ".stl", ".ply")


def read_scene(path: PathLike, root: PathLike | None = None) -> Scene:
    """With `root`, a link to any file outside that folder is refused before it is followed."""
    path, suffix = Path(path), Path(path).suffix.lower()
    if suffix in GLTF_SUFFIXES:
        from stowly.scenes.gltf_reader import read_gltf as read
    elif suffix in USD_SUFFIXES:
        from stowly.scenes.usd_reader import read_usd as read
    elif suffix == ".obj":
        from stowly.scenes.obj_reader import read_obj as read
    elif suffix in OBJECT_SUFFIXES:
        from stowly.scenes.mesh_files import read_mesh_file as read
    else:
        raise InputError(f"Cannot read {path.name}: export it as one of {', '.join(OBJECT_SUFFIXES)}.")
    try:
        with np.errstate(all="ignore"):  # Numbers that are not finite are refused once the scene is whole.
            return read(path, None if root is None else Path(root))
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, struct.error) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path.name} is damaged or is not a {suffix} file ({cause}). Export it again.") from error
