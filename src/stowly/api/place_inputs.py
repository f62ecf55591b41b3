"""Checking what a caller says about units, axes, the speaker and the example image."""

import io
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageOps

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.core.files import PathLike, read_bytes
from stowly.placing.scene.body import Body, upright
from stowly.placing.wording import in_words
from stowly.scenes.edits import Edit
from stowly.scenes.render import Camera
from stowly.scenes.scene import Scene
from stowly.scenes.transforms import UP, apply, scaling, unit

_UNITS = {"centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254}
_LARGEST_USUAL_THING, _SMALLEST_SCENE = 20.0, 0.15
_SMALLEST_OBJECT, _LARGEST_OBJECT = 0.005, 12.0


def checked_scene(scene: Scene, scale: float | None, up: str | None) -> Scene:
    if scale is not None or up is not None:
        metres = np.linalg.norm(scene.to_view[:3, 0])
        turned = scene.to_view @ scaling(1 / metres) if up is None else upright(_axis(up, "--scene-up"))
        scene = scene.transformed(
            scaling(_positive(scale, "--scene-scale") or metres) @ turned @ np.linalg.inv(scene.to_view)
        )
    sizes = np.ptp(scene.bounds[np.isfinite(scene.bounds[:, 0, 0])], axis=1).max(1)
    across = np.ptp(scene.extent, axis=0)
    if scale is None and (np.median(sizes) > _LARGEST_USUAL_THING or across.max() < _SMALLEST_SCENE):
        raise InputError(
            f"The scene measures {_sizes(across)}, which looks like a mistake of units. Give the metres in its "
            f"unit with --scene-scale: {_choices()}, or 1 if it is in metres."
        )
    return scene


def checked_body(edit: Edit, scene: Scene, front: str | None, up: str | None, scale: float | None) -> Body:
    thing, is_node = edit.thing, edit.address is not None
    # The axes of a node in the scene are its own; those of an object file are the file's.
    axes = thing.nodes[0].matrix if is_node else thing.to_view
    fronts, ups = (
        None if name is None else unit(axes[:3, :3] @ _axis(name, option))
        for name, option in ((front, "--front"), (up, "--up"))
    )
    if is_node and front is None and up is None:
        forward = unit((axes @ np.linalg.inv(thing.to_view))[:3, 2])
        if abs(forward @ UP) < 0.1 and forward[2] < 0.9999:
            fronts = unit(forward * (1, 0, 1))
    body = Body.of(thing, fronts, ups, _positive(scale, "--scale") or 1.0)
    largest, room = body.size.max(), np.ptp(scene.extent, axis=0).max()
    if scale is None and not is_node and not _SMALLEST_OBJECT <= largest <= min(_LARGEST_OBJECT, max(3 * room, 4)):
        fix = _choices() if largest > 1 else "100 or 1000 if it was scaled down twice"
        raise InputError(
            f"The object measures {_sizes(body.size)}, which looks like a mistake of units. "
            f"Give --scale: {fix}, or 1 if that size is right."
        )
    if not 1e-4 < largest < 1e4 or not body.faces.areas.sum() > 0:
        raise InputError(f"The object measures {_sizes(body.size)}, or has no area. Check the file and --scale.")
    return body


def checked_camera(
    scene: Scene, eye: Sequence[float] | None, look_at: Sequence[float] | None, as_seen: bool
) -> Camera | None:
    """The speaker: as given, else the scene's own first camera, else nobody."""
    if eye is None and look_at is None:
        if as_seen and scene.camera is None:
            raise InputError("--as-seen needs --eye and --look-at, or a camera in the scene.")
        return None if scene.camera is None else Camera(*scene.camera)
    if eye is None or look_at is None:
        raise InputError("Give both --eye and --look-at, or neither.")
    try:
        points = np.array([eye, look_at], float).reshape(2, 3)
    except (TypeError, ValueError):
        points = np.full((2, 3), np.nan)
    if not (abs(points) < 1e12).all() or np.array_equal(*points):
        raise InputError("--eye and --look-at must be two different points of three numbers each, such as 0,1.6,4.")
    return Camera(*apply(scene.to_view, points))


def read_example(source: PathLike | Image.Image) -> Image.Image:
    try:
        image = source if isinstance(source, Image.Image) else Image.open(io.BytesIO(read_bytes(source)))
        image = ImageOps.exif_transpose(image).convert("RGB")
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"{source} is not an image that can be read. Save it as PNG or JPEG.") from None
    image.thumbnail((1024, 1024))
    return image


def _axis(name: str, option: str) -> FloatArray:
    letter = name.strip().lower().lstrip("+-")
    if letter not in ("x", "y", "z"):
        raise InputError(f"{option} must be an axis: +x, -x, +y, -y, +z or -z (got {name!r}).")
    return np.eye(3)["xyz".index(letter)] * (-1 if "-" in name else 1)


def _positive(value: float | None, option: str) -> float | None:
    if value is not None and not (math.isfinite(value) and 1e-9 < value < 1e9):
        raise InputError(f"{option} must be a number above zero (got {value}).")
    return value


def _sizes(size: FloatArray) -> str:
    return " x ".join(map(in_words, size))


def _choices() -> str:
    return ", ".join(f"{factor} for {name}" for name, factor in _UNITS.items())
