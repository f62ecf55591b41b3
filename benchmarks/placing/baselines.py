"""FirePlace's baselines: a model that gives coordinates, constraints between bounding boxes, and chance."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import BaseModel
from tasks import Task

from stowly import InputError
from stowly.language.outlines import read_outline
from stowly.models import Model
from stowly.placing.grounding.anchors import Anchors
from stowly.placing.grounding.viewpoint import Viewpoint
from stowly.placing.scene.objects import SceneObject
from stowly.scenes.scene import Scene, bounds_of
from stowly.scenes.shapes import box
from stowly.scenes.transforms import translation, turn

Relation = Literal[
    "near", "far", "in front of", "side of", "left of", "right of", "behind", "on top of", "face to", "centre aligned"
]
_RELATIONS = {
    "close_to": "near",
    "between": "near",
    "against": "near",
    "tucked": "near",
    "at": "near",
    "far_from": "far",
}
_RELATIONS |= {"contact": "on top of", "inside": "on top of", "above": "on top of", "facing": "face to"}
_RELATIONS |= dict.fromkeys(("centred", "aligned", "under"), "centre aligned")
_SIDES = {
    "left": "left of",
    "right": "right of",
    "front": "in front of",
    "near": "in front of",
    "back": "behind",
    "far": "behind",
}
_SAMPLES = 60_000


class Coordinates(BaseModel):
    x: float
    y: float
    z: float
    degrees: float


class BoxConstraint(BaseModel):
    relation: Relation
    object_id: int


class BoxConstraints(BaseModel):
    constraints: list[BoxConstraint]


def as_boxes(task: Task) -> Scene:
    """The scene with each piece of furniture as its bounding box. Boxed walls would leave no room at all."""
    kept = {node for thing in task.layout.architecture for node in thing.nodes}

    def boxed(node):
        return replace(node, meshes=(box(*bounds_of(np.vstack([mesh.vertices for mesh in node.meshes]))),))

    return Scene(
        tuple(node if i in kept or not node.meshes else boxed(node) for i, node in enumerate(task.scene.nodes))
    )


def _request(task: Task, example) -> list:
    size = task.body.size.round(2).tolist()
    return [
        f"Place a {task.description} of size {size}.",
        *(["As in this example:", example] if example else [task.text]),
    ]


def layout_gpt(task: Task, model: Model, example=None) -> list[np.ndarray]:
    corner = task.scene.extent[0]
    lines = [
        f"{t.label}: from {(t.bounds[0] - corner).round(2)} to {(t.bounds[1] - corner).round(2)}"
        for t in task.layout.objects
    ]
    instructions = (
        "Boxes are x, y (up), z in metres. Give the middle of the new object's base, and its turn from +z towards +x."
    )
    said = model.ask(instructions, ["\n".join(lines), *_request(task, example)], Coordinates)
    return [translation(corner + np.array([said.x, said.y, said.z])) @ turn(np.radians(said.degrees))]


def holodeck(task: Task, model: Model | None, count: int, example=None) -> tuple[list[np.ndarray], float]:
    """The best of many random poses under box constraints, and the share of those that the artist's pose meets."""
    constraints = _asked(task, model, example) if model else _read(task)
    random, (low, high) = np.random.default_rng(0), task.scene.extent
    if constraints:
        low, high = np.maximum(low, constraints[0][1].bounds[0] - 3), np.minimum(high, constraints[0][1].bounds[1] + 3)
    points, yaws = random.uniform(low, high, (_SAMPLES, 3)), random.integers(0, 4, _SAMPLES) * np.pi / 2
    points[:, 1] = next(
        (t.top for relation, t in constraints if relation == "on top of"), task.layout.floor_height(task.camera.eye[1])
    )
    energy = sum((_energy(task, *constraint, points, yaws) for constraint in constraints), np.zeros(_SAMPLES))
    truth = task.truth[None, :3, 3], np.arctan2(task.truth[0, 2:3], task.truth[2, 2:3])
    met = [_energy(task, *constraint, *truth)[0] < 0.01 for constraint in constraints]
    return [translation(points[i]) @ turn(yaws[i]) for i in np.argsort(energy)[:count]], float(np.mean(met or [1]))


def _asked(task: Task, model: Model, example) -> list[tuple[str, SceneObject]]:
    things = task.layout.objects

    def check(answer: BoxConstraints) -> None:
        if any(not 0 <= constraint.object_id < len(things) for constraint in answer.constraints):
            raise InputError("Use only the listed ids.")

    listed = "\n".join(f"{number}: {thing.label}" for number, thing in enumerate(things))
    instructions = "Relate the new object to listed ones. Near is 0.5 to 1.5 m, and far is more."
    said = model.ask(instructions, [listed, *_request(task, example)], BoxConstraints, check)
    return [(constraint.relation, things[constraint.object_id]) for constraint in said.constraints]


def _read(task: Task) -> list[tuple[str, SceneObject]]:
    """With no model, Stowly's own reader and anchors stand in, which can only flatter the baseline."""
    outline = read_outline(task.text)
    bound = Anchors(Viewpoint(task.layout, task.camera), outline, [], {}).bindings()[0][1]
    named = [(_SIDES.get(c.sides[0]) if c.kind == "side" else _RELATIONS.get(c.kind), c) for c in outline.constraints]
    return [(relation, bound[r]) for relation, c in named for r in c.references if relation and r in bound]


def _energy(task: Task, relation: str, thing: SceneObject, points: np.ndarray, yaws: np.ndarray) -> np.ndarray:
    offset, half = points[:, [0, 2]] - thing.centre, thing.size[[0, 2]] / 2
    away, outside = np.linalg.norm(offset, axis=1), np.linalg.norm(np.maximum(abs(offset) - half, 0), axis=1)
    if relation == "near":
        return np.maximum(abs(away - 1) - 0.5, 0)
    if relation == "far":
        return np.maximum(1.5 - away, 0)
    if relation == "on top of":
        return outside + np.maximum(abs(points[:, 1] - thing.top) - 0.03, 0)
    if relation == "centre aligned":
        return np.maximum(abs(offset).min(1) - 0.05, 0)
    if relation == "face to":
        return np.maximum(0.87 + (np.sin(yaws) * offset[:, 0] + np.cos(yaws) * offset[:, 1]) / (away + 1e-9), 0)
    viewpoint = Viewpoint(task.layout, task.camera)
    sides = {
        "left of": ["left"],
        "right of": ["right"],
        "side of": ["left", "right"],
        "in front of": ["front"],
        "behind": ["back"],
    }
    ways = [viewpoint.direction(thing, side) for side in sides[relation]]
    return np.min([np.maximum(thing.reach(way) - offset @ way, 0) for way in ways], axis=0) + np.maximum(outside - 1, 0)


def by_chance(task: Task, count: int) -> list[np.ndarray]:
    """Poses at random among what the camera sees."""
    random = np.random.default_rng(0)
    rays = task.camera.directions((32, 24))
    reach = task.layout.rays.cast(task.camera.eye, rays).distance
    points = (task.camera.eye + rays * np.where(np.isfinite(reach), reach, np.nan)[:, None])[np.isfinite(reach)]
    return [translation(point) @ turn(random.uniform(0, 2 * np.pi)) for point in random.choice(points, count)]
