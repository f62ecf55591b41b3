"""One load as a picture: seen from above its door, or a layer of it from straight above."""

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from stowly.cargo.load import Load
from stowly.cargo.plan import Securing
from stowly.core.arrays import FloatArray, IntArray
from stowly.formats.lettering import INK, font
from stowly.formats.levels import DECK_COLOUR

_FRAME, _TO_SECURE = "#8593a3", "#d9480f"
_WALLS = ("#e9edf2", "#f1f4f7", "#dde3ea")
_FACE_LIGHT = np.array([0.72, 0.87, 1.0])
_EDGE_LIGHT = 0.42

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


def drawing(load: Load, colours: list[str], securing: tuple[Securing, ...], width: int, height: int) -> Image.Image:
    """`colours` has one for each box. It is drawn at twice the size and reduced, which smooths the edges."""
    size, container = np.array([2 * width, 2 * height]), load.container
    corner, extent = (
        -np.array(container.inset, float),
        np.array([container.length, container.width, container.height], float),
    )
    deck = np.array([*extent[:2], float(container.deck or 0)])
    hull = (
        np.vstack([_FACES * load.extent, _FACES * extent + corner, _FACES * deck + corner - [0, 0, deck[2]]])
        @ _VIEW[:2].T
    )
    least, most = hull.min((0, 1)), hull.max((0, 1))
    scale = float(((size - 24) / (most - least)).min())
    origin = size / 2 - scale * (least + most) / 2

    def on_page(points: FloatArray) -> list[float]:
        return (points @ _VIEW[:2].T * scale + origin).ravel().tolist()

    image = Image.new("RGB", tuple(size.tolist()), "white")
    draw = ImageDraw.Draw(image)
    for axis in range(3):
        if container.deck is None:
            draw.polygon(on_page((_FACES[axis] - np.eye(3)[axis]) * extent + corner), _WALLS[axis], _FRAME)
        else:
            wood = np.multiply(ImageColor.getrgb(DECK_COLOUR), _FACE_LIGHT[axis]).astype(int).tolist()
            draw.polygon(on_page(_FACES[axis] * deck + corner - [0, 0, deck[2]]), tuple(wood), INK)
    if len(load):
        boxes = _Canvas(image.size, scale, origin).painted(load, colours)
        image.paste(boxes, mask=boxes)
    for face in _FACES if container.deck is None else ():
        draw.line(on_page(face[[0, 1, 2, 3, 0]] * extent + corner), _FRAME, 2)
    # An uneven top is left undrawn, since its outline would cover the whole load.
    for work in (work for work in securing if work.kind != "loose top"):
        for face in _FACES:
            corners = face[[0, 1, 2, 3, 0]] * (work.length, work.width, work.height) + (work.x, work.y, work.z)
            draw.line(on_page(corners), _TO_SECURE, 3)
    if door := container.door:
        share = np.minimum([1, float(door.width) / extent[1], float(door.height) / extent[2]], 1)
        opening = (_FACES[0] * share + [0, (1 - share[1]) / 2, 0]) * extent
        draw.line(on_page(opening[[0, 1, 2, 3, 0]]), INK, 4)
        x, y = on_page(opening[:2].mean(0))
        draw.text((max(x - 24, 90), y + 20), "Door", INK, font(34), "ra")
    return image.reduce(2)


def layer_drawing(load: Load, boxes: IntArray, colours: list[str], width: int, height: int) -> Image.Image:
    """The length runs across the picture."""
    image, inset = Image.new("RGB", (2 * width, 2 * height), "white"), max(0.0, -float(load.container.inset[0]))
    draw, scale = ImageDraw.Draw(image), float(((np.array(image.size) - 8) / load.extent[:2]).min())
    floor = np.array([[inset, inset], load.extent[:2] - inset]) * scale + 4
    draw.rectangle(floor.ravel().tolist(), _WALLS[2] if load.container.deck is None else DECK_COLOUR, _FRAME, 2)
    for box in boxes.tolist():
        outline = (np.append(load.low[box, :2], load.high[box, :2]) * scale + 4).tolist()
        (draw.ellipse if load.axes[box] == 2 else draw.rectangle)(outline, colours[box], INK, 2)
    return image.reduce(2).transpose(Image.Transpose.FLIP_TOP_BOTTOM)


class _Canvas:
    """For each pixel: how near the nearest face is, which face of which box that is, and how it is lit."""

    def __init__(self, size: tuple[int, int], scale: float, origin: FloatArray) -> None:
        self._size, self._scale, self._origin = size, scale, origin
        self._right = ((np.arange(size[0]) - origin[0]) / scale).astype(np.float32)
        self._down = ((np.arange(size[1]) - origin[1]) / scale).astype(np.float32)[:, None]
        self._nearest = np.full(size[::-1], -np.inf, np.float32)
        self._shown, self._light = np.zeros(size[::-1], np.int32), np.ones(size[::-1], np.float32)

    def painted(self, load: Load, colours: list[str]) -> Image.Image:
        outlines = (load.low[:, None, None] + _FACES * load.size[:, None, None]) @ _VIEW[
            :2
        ].T * self._scale + self._origin
        for axis in range(3):
            self._add_faces(load, outlines[:, axis], axis)
        for box in np.flatnonzero(load.axes >= 0).tolist():
            self._add_cylinder(load, box, outlines[box].reshape(-1, 2))
        shown, edges = self._shown, np.zeros(self._shown.shape, bool)
        edges[1:, 1:] = (shown[1:, 1:] != shown[:-1, 1:]) | (shown[1:, 1:] != shown[1:, :-1])
        tints = {colour: ImageColor.getrgb(colour) for colour in set(colours)}
        palette = np.array([(166, 166, 166), *[tints[colour] for colour in colours] * 3], np.float32)
        pixels = palette.take(shown, axis=0) * np.where(edges, np.float32(_EDGE_LIGHT), self._light)[..., None]
        return Image.fromarray(np.dstack([pixels.astype(np.uint8), ((shown > 0) | edges).astype(np.uint8) * 255]))

    def _add_faces(self, load: Load, outlines: FloatArray, axis: int) -> None:
        """Boxes cannot always be sorted back to front, but parallel faces can. So they are painted, as numbers."""
        count, layer = len(load), Image.new("I", self._size)
        draw, order = ImageDraw.Draw(layer), np.argsort(load.high[:, axis])
        for box in order[load.axes[order] < 0].tolist():
            draw.polygon(outlines[box].ravel().tolist(), axis * count + box + 1)
        faces, (along_right, along_down, along_depth) = np.asarray(layer), _VIEW[:, axis].tolist()
        planes = np.concatenate([[-np.inf], np.tile(load.high[:, axis], 3) / along_depth]).astype(np.float32)
        depth = planes.take(faces) - self._right * (along_right / along_depth) - self._down * (along_down / along_depth)
        self._keep_nearer((slice(None), slice(None)), depth, faces, _FACE_LIGHT[axis])

    def _add_cylinder(self, load: Load, box: int, corners: FloatArray) -> None:
        """By casting a ray through each pixel of its bounds."""
        (left, top), (right, bottom) = np.maximum(corners.min(0), 0).astype(int), corners.max(0).astype(int) + 1
        window, axis = (slice(top, bottom), slice(left, right)), int(load.axes[box])
        starts = self._right[window[1], None] * _VIEW[0] + self._down[window[0], None] * _VIEW[1] - load.centre[box]
        across, towards = np.arange(3) != axis, _VIEW[2]
        radius, slant = load.size[box, across][0] / 2, (towards[across] ** 2).sum()
        middle = -(starts[..., across] @ towards[across]) / slant
        chord = middle**2 - ((starts[..., across] ** 2).sum(-1) - radius**2) / slant
        side, back = (middle + sign * np.sqrt(np.maximum(chord, 0)) for sign in (1, -1))
        lid, base = ((sign * load.size[box, axis] / 2 - starts[..., axis]) / towards[axis] for sign in (1, -1))
        depth = np.where(
            (chord > 0) & (np.minimum(side, lid) >= np.maximum(back, base)), np.minimum(side, lid), -np.inf
        )
        normals = (starts + side[..., None] * towards)[..., across] / radius
        light = np.where(lid < side, _FACE_LIGHT[axis], 0.55 + np.clip(normals @ (_FACE_LIGHT[across] - 0.55), 0, 0.45))
        self._keep_nearer(window, depth, (lid < side) * len(load) + box + 1, light)

    def _keep_nearer(self, window: tuple[slice, slice], depth: FloatArray, faces: IntArray, light: FloatArray) -> None:
        nearer = depth > self._nearest[window]
        for own, new in ((self._shown, faces), (self._light, light), (self._nearest, depth)):
            np.copyto(own[window], new, "unsafe", where=nearer)
