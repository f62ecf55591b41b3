"""A result as a picture: the object in place, its anchors and surfaces marked, and the outline with its residuals."""

import textwrap

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from stowly.core.arrays import BoolArray, FloatArray
from stowly.placing.result import Findings
from stowly.placing.vision import views
from stowly.scenes.render import Colour, Picture, render

_SIZE = (800, 600)
_PANEL_PIXELS = 360
_OBJECT, _ANCHOR, _SURFACE, _INK, _FAINT = (230, 90, 20), (30, 110, 220), (20, 160, 90), (30, 30, 30), (110, 110, 110)


def draw(findings: Findings, index: int = 0) -> Image.Image:
    scene, panel = photograph(findings, index), _panel(findings, index)
    sheet = Image.new("RGB", (scene.width + panel.width, max(scene.height, panel.height)), "white")
    sheet.paste(scene)
    sheet.paste(panel, (scene.width, 0))
    return sheet


def photograph(findings: Findings, index: int = 0, size: tuple[int, int] = _SIZE, shadow_rays: int = 1) -> Image.Image:
    task, camera = findings.reading.task, findings.camera
    large = (size[0] * 3 // 2, size[1] * 3 // 2)  # Shrinking it afterwards smooths edges and shadows.
    if findings.placements:
        pose = findings.placements[index].view_matrix
        camera = views.view_of_pose(task.layout, task.body, pose, task.viewpoint.camera)
        picture, nodes = views.placed(task.layout, task.body, pose, camera, large, shadow_rays)
    else:
        picture, nodes = render(task.layout.scene, [task.layout.rays], camera, large, shadow_rays), range(0)
    image = picture.image([(_on_surfaces(findings, picture), _SURFACE)], 0.25)
    depths = np.nan_to_num(np.linalg.norm(picture.points - camera.eye, axis=2), nan=np.inf)
    for _, thing in findings.anchors:
        if thing not in task.layout.architecture:
            _outline(image, picture.mask(thing.nodes), _ANCHOR, depths)
    _outline(image, picture.mask(nodes), _OBJECT, depths)
    return image.resize(size, Image.Resampling.LANCZOS)


def _on_surfaces(findings: Findings, picture: Picture) -> BoolArray:
    marked = np.zeros(picture.nodes.shape, bool)
    for thing, surface, _ in findings.surfaces:
        level = abs(picture.points @ surface.normal - surface.offset) < 0.035
        marked |= picture.mask(thing.nodes) & level & (picture.normals @ surface.normal > 0.9)
    return marked


def _outline(image: Image.Image, mask: BoolArray, colour: Colour, depths: FloatArray) -> None:
    """Around the thing's own silhouette, not around whatever stands in front of it."""
    own, edge = np.pad(np.where(mask, depths, np.inf), 3, constant_values=np.inf), np.zeros_like(mask)
    for row, column in ((0, 3), (6, 3), (3, 0), (3, 6)):
        edge |= own[row : row + mask.shape[0], column : column + mask.shape[1]] < depths + 0.005
    image.paste(colour, mask=Image.fromarray(edge & ~mask))


def _panel(findings: Findings, index: int) -> Image.Image:
    sections: list[tuple[str, Colour, list[str]]] = [
        (findings.text, _OBJECT, [findings.reason] if findings.reason else []),
        ("How it was read", _INK, [row["plainly"] for row in findings.outline_rows()]),
        ("Anchors", _ANCHOR, [f"{phrase}: {thing.title}" for phrase, thing in findings.anchors]),
        (
            "Surfaces",
            _SURFACE,
            [f"{thing.name}{f', {free:.2f} m free' if free else ''}" for thing, _, free in findings.surfaces],
        ),
        ("Checks", _INK, [str(r) for p in findings.placements[index : index + 1] for r in p.residuals]),
        ("Notes", _INK, findings.notes),
    ]
    rows: list[tuple[str, Colour, int]] = []
    for number, (title, colour, lines) in enumerate(sections):
        if lines or number == 0:
            rows += [(line, colour, 17) for line in textwrap.wrap(title, 38)]
            rows += [(part, _FAINT, 14) for line in lines for part in textwrap.wrap(line, 46, subsequent_indent="    ")]
            rows.append(("", _INK, 6))
    panel = Image.new("RGB", (_PANEL_PIXELS, 24 + sum(size + 5 for *_, size in rows)), "white")
    pen, top = ImageDraw.Draw(panel), 18
    for text, colour, size in rows:
        pen.text((18, top), text, colour, ImageFont.load_default(size))
        top += size + 5
    return panel
