"""Renders of a scene for people and for vision models."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from stowly.core.arrays import FloatArray
from stowly.placing.scene.body import Body
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.scenes.rays import Rays
from stowly.scenes.render import Camera, Colour, Picture, clear_view, render
from stowly.scenes.scene import Scene
from stowly.scenes.surfaces import Surface
from stowly.scenes.transforms import UP, apply, unit

MODEL_SIZE = (512, 384)
RED = (255, 0, 0)


def overview(layout: Layout, camera: Camera | None) -> Camera:
    """The speaker's view, or else one from within the room that takes in most of its things."""
    if camera is not None:
        return camera
    things = [thing for thing in layout.objects if thing not in layout.architecture] or layout.objects
    tops = np.array(
        [thing.bounds.mean(0) + UP * (thing.size[1] / 2 + 0.01) for thing in things[:: len(things) // 60 + 1]]
    )
    return clear_view(layout.rays, tops, margin=0)


def close_up(layout: Layout, thing: SceneObject, camera: Camera | None) -> Camera:
    hint = None if camera is None else camera.eye
    return clear_view(layout.rays, thing.samples[::6], hint, margin=0.15 * float(thing.size.max()) + 0.03)


def placed(
    layout: Layout,
    body: Body,
    pose: FloatArray,
    camera: Camera,
    size: tuple[int, int] = MODEL_SIZE,
    shadow_rays: int = 0,
) -> tuple[Picture, range]:
    """The scene with the object in it, and the object's nodes."""
    scene = layout.scene.with_object("object", body.scene, pose)
    nodes = range(len(layout.scene.nodes), len(scene.nodes))
    return render(scene, [layout.rays, Rays(scene, nodes)], camera, size, shadow_rays), nodes


def view_of_pose(layout: Layout, body: Body, pose: FloatArray, camera: Camera | None) -> Camera:
    """Near enough to judge the contact, far enough to show the neighbours."""
    points = apply(pose @ np.linalg.inv(body.to_body), body.faces.sample(40))
    front = apply(pose @ np.linalg.inv(body.to_body), np.array([0.3, body.height / 2, 1.0]) * 3)
    return clear_view(layout.rays, points, front if camera is None else camera.eye, 0.6 + 0.3 * float(body.size.max()))


def alone(
    scene: Scene, nodes: Sequence[int], front: FloatArray, size: tuple[int, int] = MODEL_SIZE
) -> tuple[Picture, Camera]:
    """Some nodes on a plain ground, from a little above and to the right of `front`."""
    low, high = scene.bounds[list(nodes), 0].min(0), scene.bounds[list(nodes), 1].max(0)
    way = unit(front + 0.45 * np.cross(UP, front) + 0.45 * UP)
    camera = Camera((low + high) / 2 + way * 2.0 * np.linalg.norm(high - low), (low + high) / 2, 38)
    return render(scene, [Rays(scene, nodes)], camera, size), camera


def draw_surface(image: Image.Image, camera: Camera, surface: Surface, colour: Colour, width: int = 4) -> None:
    draw = ImageDraw.Draw(image)
    for ring in surface.rings():
        pixels = camera.pixels(ring, image.size)
        for start, end in pairwise(pixels):
            if (abs(np.array([start, end])) < 1e5).all():
                draw.line([*start, *end], colour, width)


def side_by_side(images: Sequence[Image.Image]) -> Image.Image:
    columns = int(np.ceil(np.sqrt(len(images))))
    (width, height), rows = images[0].size, -(-len(images) // columns)
    sheet = Image.new("RGB", (width * columns, height * rows), "white")
    for index, image in enumerate(images):
        sheet.paste(image, (index % columns * width, index // columns * height))
    return sheet
