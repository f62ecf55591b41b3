"""Having a vision model label a whole scene."""

from collections.abc import Callable
from functools import partial

from stowly.models import Model
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.vision.portraits import Portraits
from stowly.placing.vision.selection import in_parallel
from stowly.placing.vision.sightings import name_in

_AT_ONCE = 16


def label_scene(layout: Layout, model: Model, on_progress: Callable[[dict[str, str], int], None]) -> dict[str, str]:
    """Label what has no label yet. `on_progress` gets all labels so far, and how many pictures are still to come."""
    labels = layout.scene.labels
    copies: dict[str, list[SceneObject]] = {}
    for thing in layout.objects:
        if thing.label:
            continue
        if plain := _architecture(layout, thing):
            labels[thing.name] = plain
        else:  # Instances of one model need only one look.
            copies.setdefault(thing.likeness, []).append(thing)
    groups = list(copies.values())
    on_progress(labels, len(groups))
    for start in range(0, len(groups), _AT_ONCE):
        chunk = groups[start : start + _AT_ONCE]
        names = in_parallel(partial(name_in, model), [Portraits(layout, group[0]).image("alone") for group in chunk])
        labels |= {thing.name: name for group, name in zip(chunk, names, strict=True) for thing in group if name}
        on_progress(labels, len(groups) - start - len(chunk))
    return labels


def _architecture(layout: Layout, thing: SceneObject) -> str:
    """A bare plane looks like nothing in a picture, but its place in the room says what it is."""
    roles = {
        "walls": {s.thing for s in layout.walls.stretches if s.thing.kind == "wall" or s.thing.size[[0, 2]].min() > 2},
        "floor": {floor for floor, _ in layout.floors},
        "ceiling": {ceiling for ceiling, _ in layout.ceilings},
    }
    return " and ".join(role for role, things in roles.items() if thing in things)
