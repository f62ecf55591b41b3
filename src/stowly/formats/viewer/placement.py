"""What the viewer shows of a placing result. Coordinates are the scene file's."""

import base64

from stowly.core.documents import Document
from stowly.formats.viewer.page import offline_page

Point = tuple[float, float, float]


class Surface(Document):
    label: str
    rings: tuple[tuple[Point, ...], ...]


class Pose(Document):
    matrix: tuple[tuple[float, float, float, float], ...]
    residuals: tuple[tuple[str, str], ...] = ()


class PlacementView(Document):
    sentence: str
    up: Point = (0, 1, 0)
    outline: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    surfaces: tuple[Surface, ...] = ()
    poses: tuple[Pose, ...] = ()
    eye: Point | None = None
    look_at: Point | None = None


def placement_page(view: PlacementView, scene_glb: bytes, object_glb: bytes) -> bytes:
    """One offline HTML file. Each GLB is self-contained, and in the coordinates of the file that it stands for."""
    models = {"scene": base64.b64encode(scene_glb).decode(), "object": base64.b64encode(object_glb).decode()}
    return offline_page("placement.html", "placement-page.js", {"view": view.to_dict(), **models}, title=view.sentence)
