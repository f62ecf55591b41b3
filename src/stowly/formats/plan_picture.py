"""A plan as a PNG: each container seen from above its door, with its figures and a legend. Needs no display."""

import io
from collections import Counter
from functools import cache

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from stowly.cargo import Plan
from stowly.cargo.load import Load, loads_of
from stowly.cargo.securing import securing_work
from stowly.core.arrays import FloatArray
from stowly.formats import wording
from stowly.formats.colours import item_colour

_WIDTH, _MARGIN, _LINE = 1400, 40, 28
_CONTAINERS_SHOWN, _LEGEND_ENTRIES, _LEGEND_COLUMNS = 12, 30, 3
_INK, _MUTED, _WARNING, _FRAME = "#1d2733", "#5d6b7a", "#9a5b00", "#8593a3"
_TO_SECURE = "#d9480f"
_WALLS = ("#e9edf2", "#f1f4f7", "#dde3ea")
_FACE_LIGHT = np.array([0.72, 0.87, 1.0])
_EDGE_LIGHT = 0.42
_CAPTION_FACTS = ("Boxes", "Fill", "Weight", "Loading metres")

# Rows: the picture's right and down, and the direction towards the viewer, who stands at the right of the door.
_TURN, _TILT = np.radians(55), np.radians(27)
_VIEW = np.array(
    [
        [-np.sin(_TURN), np.cos(_TURN), 0],
        [np.cos(_TURN) * np.sin(_TILT), np.sin(_TURN) * np.sin(_TILT), -np.cos(_TILT)],
        [np.cos(_TURN) * np.cos(_TILT), np.sin(_TURN) * np.cos(_TILT), np.sin(_TILT)],
    ]
)
# (axis, corner, 3): the unit cube's face at the far end of each axis.
_FACES = np.array([[np.roll((1, *corner), axis) for corner in ((0, 0), (1, 0), (1, 1), (0, 1))] for axis in range(3)])

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def plan_png(plan: Plan) -> bytes:
    loads = loads_of(plan)[:_CONTAINERS_SHOWN]
    columns = 1 if len(loads) <= 1 else 2 if len(loads) <= 4 else 3
    cell_width = (_WIDTH - 2 * _MARGIN) // columns
    drawing_height = cell_width * 3 // 5
    cell_height = drawing_height + 3 * _LINE
    legend = _legend(plan)
    top = _MARGIN + 3 * _LINE
    legend_top = top + -(-len(loads) // columns) * cell_height
    page = Image.new("RGB", (_WIDTH, legend_top + -(-len(legend) // _LEGEND_COLUMNS) * _LINE + _MARGIN), "white")
    draw = ImageDraw.Draw(page)
    _write(draw, (_MARGIN, _MARGIN - 8), wording.headline(plan), _WIDTH - 2 * _MARGIN, 30, _INK)
    _write(draw, (_MARGIN, _MARGIN + 36), _remarks(plan), _WIDTH - 2 * _MARGIN, 18, _WARNING)
    for index, load in enumerate(loads):
        x, y = _MARGIN + index % columns * cell_width, top + index // columns * cell_height
        facts = wording.container_facts(plan.containers[index], load)
        caption = " · ".join(f"{label} {facts[label]}" for label in _CAPTION_FACTS if label in facts)
        _write(draw, (x, y), f"{wording.container_title(plan, index)}, {facts['Inside']}", cell_width - 16, 19, _INK)
        _write(draw, (x, y + _LINE), caption, cell_width - 16, 17 if columns < 3 else 14, _MUTED)
        page.paste(_drawing(load, cell_width - 16, drawing_height), (x, y + 2 * _LINE))
    entry_width = (_WIDTH - 2 * _MARGIN) // _LEGEND_COLUMNS
    for index, (colour, text) in enumerate(legend):
        x, y = _MARGIN + index % _LEGEND_COLUMNS * entry_width, legend_top + index // _LEGEND_COLUMNS * _LINE
        draw.rounded_rectangle((x, y + 2, x + 17, y + 19), 4, colour)
        _write(draw, (x + 26, y), text, entry_width - 40, 17, _INK)
    content = io.BytesIO()
    page.save(content, "PNG", compress_level=3)
    return content.getvalue()


def _remarks(plan: Plan) -> str:
    hidden = len(plan.containers) - _CONTAINERS_SHOWN
    left_out = wording.listed([f"{left.quantity:,} × {left.item}" for left in plan.unplaced])
    remarks = (
        f"{wording.counted(hidden, 'more container')} not shown." * (hidden > 0),
        "Orange outlines mark what must be secured." * any(container.securing for container in plan.containers),
        left_out and f"Left out: {left_out}",
    )
    return " ".join(filter(None, remarks))


def _legend(plan: Plan) -> list[tuple[str, str]]:
    placed = Counter(box.item for container in plan.containers[:_CONTAINERS_SHOWN] for box in container.boxes)
    items = [(kind, item.name) for kind, item in enumerate(plan.problem.items) if placed[item.name]]
    entries = [(item_colour(kind), f"{placed[name]:,} × {name}") for kind, name in items[:_LEGEND_ENTRIES]]
    more = len(items) - len(entries)
    return [*entries, ("white", f"and {wording.counted(more, 'more item')}")] if more else entries


def _drawing(load: Load, width: int, height: int) -> Image.Image:
    """Drawn at twice the size and reduced, which smooths the edges."""
    size = np.array([2 * width, 2 * height])
    hull = (_FACES * load.extent) @ _VIEW[:2].T
    least, most = hull.min((0, 1)), hull.max((0, 1))
    scale = float(((size - 24) / (most - least)).min())
    origin = size / 2 - scale * (least + most) / 2

    def on_page(points: FloatArray) -> list[float]:
        return (points @ _VIEW[:2].T * scale + origin).ravel().tolist()

    image = Image.new("RGB", tuple(size.tolist()), "white")
    draw = ImageDraw.Draw(image)
    for axis in range(3):
        draw.polygon(on_page((_FACES[axis] - np.eye(3)[axis]) * load.extent), _WALLS[axis], _FRAME)
    if len(load):
        boxes = _boxes(load, image.size, scale, origin)
        image.paste(boxes, mask=boxes)
    for face in _FACES:
        draw.line(on_page(face[[0, 1, 2, 3, 0]] * load.extent), _FRAME, 2)
    # An uneven top is left undrawn, since its outline would cover the whole load.
    for work in (work for work in securing_work(load) if work.kind != "loose top"):
        for face in _FACES:
            corners = face[[0, 1, 2, 3, 0]] * (work.length, work.width, work.height) + (work.x, work.y, work.z)
            draw.line(on_page(corners), _TO_SECURE, 3)
    if door := load.container.door:
        share = np.minimum([1, float(door.width) / load.extent[1], float(door.height) / load.extent[2]], 1)
        opening = (_FACES[0] * share + [0, (1 - share[1]) / 2, 0]) * load.extent
        draw.line(on_page(opening[[0, 1, 2, 3, 0]]), _INK, 4)
        x, y = on_page(opening[:2].mean(0))
        draw.text((x - 24, y + 20), "Door", _INK, _font(34), "ra")
    return image.reduce(2)


def _boxes(load: Load, size: tuple[int, int], scale: float, origin: FloatArray) -> Image.Image:
    """The boxes, with hidden faces removed exactly.

    Boxes cannot always be sorted back to front, but parallel faces can. So the faces of each axis are painted on
    their own, as numbers, and each pixel then keeps the nearest of its three faces.
    """
    count = len(load)
    right = ((np.arange(size[0]) - origin[0]) / scale).astype(np.float32)
    down = ((np.arange(size[1]) - origin[1]) / scale).astype(np.float32)[:, None]
    nearest = np.full(size[::-1], -np.inf, np.float32)
    shown = np.zeros(size[::-1], np.int32)
    for axis in range(3):
        corners = (load.low[:, None] + _FACES[axis] * load.size[:, None]) @ _VIEW[:2].T * scale + origin
        outlines = corners.reshape(count, 8).tolist()
        layer = Image.new("I", size)
        draw = ImageDraw.Draw(layer)
        for box in np.argsort(load.high[:, axis]).tolist():
            draw.polygon(outlines[box], axis * count + box + 1)
        faces = np.asarray(layer)
        along_right, along_down, along_depth = _VIEW[:, axis].tolist()
        planes = np.concatenate([[-np.inf], np.tile(load.high[:, axis], 3) / along_depth]).astype(np.float32)
        depth = planes.take(faces) - right * (along_right / along_depth) - down * (along_down / along_depth)
        np.copyto(shown, faces, where=depth > nearest)
        np.maximum(nearest, depth, out=nearest)
    edges = np.zeros(shown.shape, bool)
    edges[1:, 1:] = (shown[1:, 1:] != shown[:-1, 1:]) | (shown[1:, 1:] != shown[1:, :-1])
    kinds, kind_of_box = np.unique(load.kinds, return_inverse=True)
    colours = np.array([ImageColor.getrgb(item_colour(kind)) for kind in kinds.tolist()])[kind_of_box]
    palette = np.zeros((2, 3 * count + 1, 4), np.uint8)
    palette[0, 1:, :3] = (_FACE_LIGHT[:, None, None] * colours).reshape(-1, 3)
    palette[1, 1:, :3] = np.tile(_EDGE_LIGHT * colours, (3, 1))
    palette[:, 1:, 3] = 255
    palette[1, 0] = (70, 70, 70, 255)
    shown[edges] += 3 * count + 1
    return Image.frombuffer("RGBA", size, palette.view(np.uint32).ravel().take(shown).tobytes())


def _write(draw: ImageDraw.ImageDraw, at: tuple[int, int], text: str, room: int, size: int, colour: str) -> None:
    """One line of text, cut short where it would pass `room` pixels."""
    font, line = _font(size), " ".join(text.split())
    if (needed := font.getlength(line)) > room:
        line = line[: int(len(line) * room / needed) - 2] + "…"
    draw.text(at, line, colour, font)


@cache
def _font(size: int) -> Font:
    # Pillow's own font has few accents, so a system font comes first: Linux's, Windows's, then macOS's.
    for name in ("DejaVuSans.ttf", "arial.ttf", "Arial.ttf"):
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
