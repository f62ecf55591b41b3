"""The steps of FirePlace that need a vision model: anchors, directions, surfaces, distances and plausibility."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from PIL import Image
from pydantic import BaseModel

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.models import Model, Part
from stowly.placing.grounding.shelves import tiers_of
from stowly.placing.grounding.surfaces import patches_for
from stowly.placing.grounding.task import Task
from stowly.placing.outline import Constraint, Reference
from stowly.placing.relations.between_surfaces import PAPER_KINDS, surface_term
from stowly.placing.scene.body import Body
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.patches import Patch
from stowly.placing.scene.plan_view import in_space, right_of
from stowly.placing.scene.poses import Term
from stowly.placing.vision import views
from stowly.placing.vision.recognition import MOST_OBJECTS
from stowly.placing.vision.selection import ask_choice, in_parallel, select
from stowly.scenes.render import Camera, Colour, Picture, render
from stowly.scenes.scene import Mesh, Node, Scene
from stowly.scenes.surfaces import Faces, Surface, box_face, levels
from stowly.scenes.transforms import UP

_LEAST_PIXELS = 12
_MOST_SURFACES = 8
_OWN_FRONT = np.array([0.0, 0, 1])
_GRADES = (
    "The object tinted red was put into the scene to follow the request. Grade that from 1 to 4. "
    "1: it cannot be seen, floats or cuts into something. 2: it is physically fine but not where it was asked for. "
    "3: it is about where it was asked for. 4: it is where it was asked for, and usable and natural there."
)


class _Distance(BaseModel):
    centimetres: float


@dataclass
class Vision:
    model: Model
    layout: Layout
    camera: Camera | None
    request: str
    batch_size: int = 3
    chosen_surfaces: list[tuple[SceneObject, Surface]] = field(default_factory=list)

    @cached_property
    def picture(self) -> Picture:
        return render(self.layout.scene, [self.layout.rays], views.overview(self.layout, self.camera), views.MODEL_SIZE)

    def choose_anchor(self, reference: Reference, options: Sequence[SceneObject]) -> SceneObject | None:
        """Among those in the speaker's view, as in the paper. With no speaker each gets a close-up of its own."""
        question = f'The request is "{self.request}". Which one is {reference.phrase}?'
        masks = {thing: self.picture.mask(thing.nodes) for thing in options} if self.camera else {}
        if seen := [thing for thing, mask in masks.items() if mask.sum() >= _LEAST_PIXELS]:

            def show(batch: Sequence[SceneObject], colours: Sequence[Colour]) -> Image.Image:
                return self.picture.image(list(zip(map(masks.__getitem__, batch), colours, strict=True)))

            return select(self.model, question, seen, show, self.batch_size)
        if len(options) > MOST_OBJECTS:
            raise InputError(
                f'Finding "{reference.phrase}" would mean looking at {len(options)} things. '
                "Say where you stand with --eye and --look-at, or run `stowly label` once."
            )
        return select(self.model, question, options, self._close_ups, self.batch_size)

    def _close_ups(self, batch: Sequence[SceneObject], colours: Sequence[Colour]) -> Image.Image:
        images = []
        for thing, colour in zip(batch, colours, strict=True):
            picture = render(
                self.layout.scene, [self.layout.rays], views.close_up(self.layout, thing, None), (256, 192)
            )
            images.append(picture.image([(picture.mask(thing.nodes), colour)], 0.45))
        return views.side_by_side(images)

    def advise(self, task: Task) -> tuple[Sequence[Patch], dict[Constraint, Term]]:
        """Choose the surfaces of each of the paper's constraints, and the distances that the sentence leaves open."""
        patches, support = patches_for(task), task.support
        if task.mount == "surface" and support is not None and not support.members:
            usable = [tier.surface for tier in tiers_of(support) if tier.usable or tier.shut]
            usable = [surface for surface in support.levels if surface in usable]
            words = task.contact.surface or task.contact.words if task.contact else "under the object"
            front = in_space(task.viewpoint.front(support))
            if chosen := self._surface(self.layout.scene, support.nodes, front, usable, words):
                is_shut_in = any(patch.may_be_shut_in for patch in patches if patch.surface is chosen)
                patches = [Patch(self.layout, support, chosen, may_be_shut_in=is_shut_in)]
        wanted = [c for c in task.constraints if c.kind in PAPER_KINDS and task.thing(c.anchor) and not c.negated]
        return patches, {constraint: self._term(task, constraint) for constraint in wanted}

    def _term(self, task: Task, constraint: Constraint) -> Term:
        anchor = task.bound[constraint.anchor]  # type: ignore[index]
        front, words = in_space(task.viewpoint.front(anchor)), constraint.meaning()
        theirs = self._directed(self.layout.scene, anchor.nodes, anchor.faces, front, f"the anchor's, in {words}")
        own_scene = _scene_of(task.body)
        ours = self._directed(own_scene, [0], task.body.faces, _OWN_FRONT, f"the object's, in {words}")
        self.chosen_surfaces.append((anchor, theirs))
        if constraint.kind in ("close_to", "far_from") and constraint.distance is None:
            pictures = [
                self.picture.image([(self.picture.mask(anchor.nodes), views.RED)]),
                _marked(self.layout.scene, anchor.nodes, front, [theirs], [views.RED]),
                _marked(own_scene, [0], _OWN_FRONT, [ours], [views.RED]),
            ]
            constraint = self._with_distance(constraint, pictures)
        return surface_term(constraint, ours, theirs)

    def _with_distance(self, constraint: Constraint, pictures: Sequence[Part]) -> Constraint:
        is_close = constraint.kind == "close_to"
        wanted = f"For {constraint.meaning()}, what {'greatest' if is_close else 'least'} distance"
        parts = [*pictures, f'The request is "{self.request}". {wanted} suits the two marked surfaces?']
        answer = self.model.ask("The scene is life-size. Answer in centimetres.", parts, _Distance, _check_distance)
        return replace(constraint, distance=answer.centimetres / 100, bound="most" if is_close else "least")

    def _directed(self, scene: Scene, nodes: Sequence[int], faces: Faces, front: FloatArray, words: str) -> Surface:
        """The paper's DirExtr and SurfExtr, in view coordinates so that a rotated anchor's top is still up."""
        right = in_space(right_of(front[[0, 2]]))
        ways = {"up": UP, "down": -UP, "left": -right, "right": right, "front": front, "back": -front}
        instructions = (
            "The picture shows a thing from its front, a little to the right. Say which way a surface of it points."
        )
        question = f'The request is "{self.request}". Which way does this surface point: {words}?'
        way = ways[
            ask_choice(self.model, instructions, [views.alone(scene, nodes, front)[0].image(), question], list(ways))
        ]
        box = box_face(faces.triangles, way, front if abs(way[1]) > 0.5 else UP)
        found = levels(faces, way, least_area=0.02 * box.faces.areas.sum())
        # A level that is all but the box's face would only be a second name for it.
        found = [s for s in found if box.offset - s.offset > 0.02 or s.faces.areas.sum() < 0.9 * box.faces.areas.sum()]
        return self._surface(scene, nodes, front, [*found[: _MOST_SURFACES - 1], box], words) or box

    def _surface(
        self, scene: Scene, nodes: Sequence[int], front: FloatArray, options: list[Surface], words: str
    ) -> Surface | None:
        if len(options) < 2:
            return next(iter(options), None)
        question = f'The request is "{self.request}". Which outlined surface is this one: {words}?'
        return select(
            self.model,
            question,
            options[:_MOST_SURFACES],
            lambda batch, colours: _marked(scene, nodes, front, batch, colours),
            self.batch_size,
        )

    def plausibility(self, body: Body, poses: Sequence[FloatArray], example: Image.Image | None = None) -> list[int]:
        """From 1 to 4 for each pose, by the paper's rubric."""
        request: list[Part] = [f"The request: {self.request}"]
        if example:
            request += ["An example of what is wanted:", example]
        pictures = [
            views.placed(self.layout, body, pose, views.view_of_pose(self.layout, body, pose, self.camera))
            for pose in poses
        ]
        images = [picture.image([(picture.mask(nodes), views.RED)], 0.4) for picture, nodes in pictures]
        return in_parallel(
            lambda image: int(ask_choice(self.model, _GRADES, [*request, "The result:", image], "1234")), images
        )


def _check_distance(answer: _Distance) -> None:
    if not 0 <= answer.centimetres <= 5000:
        raise InputError("The distance must be from 0 to 5000 centimetres.")


def _scene_of(body: Body) -> Scene:
    vertices = body.faces.triangles.reshape(-1, 3)
    return Scene((Node("object", np.eye(4), (Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3)),)),))


def _marked(
    scene: Scene, nodes: Sequence[int], front: FloatArray, surfaces: Sequence[Surface], colours: Sequence[Colour]
) -> Image.Image:
    picture, camera = views.alone(scene, nodes, front)
    image = picture.image()
    for surface, colour in zip(surfaces, colours, strict=True):
        views.draw_surface(image, camera, surface, colour)
    return image
