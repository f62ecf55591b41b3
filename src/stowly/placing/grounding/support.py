"""What holds the object: what the sentence says, or else what is likely, in order."""

from stowly.placing.grounding.names import role_of
from stowly.placing.grounding.task import NEARBY_KINDS, Task
from stowly.placing.outline import Constraint
from stowly.placing.scene.layout import Mount
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN

Holding = tuple[Mount, SceneObject | None]

_WITHIN_REACH_METRES = 0.6


def holdings(task: Task) -> list[Holding]:
    """The likeliest first. Where the sentence leaves it open, the floor is the last resort."""
    if stated := _stated(task):
        return [stated]
    if task.is_furniture:
        return [("floor", None)]
    located = [(c, task.thing(c.anchor)) for c in task.constraints if c.kind in NEARBY_KINDS and not c.negated]
    if shared := [holding for c, thing in located if thing and (holding := _by_neighbour(task, c, thing))]:
        return list(dict.fromkeys(shared))  # The floor under a desk is not next to the laptop.
    likely: list[Holding] = [("surface", top) for top in _tops_nearby(task)]
    if task.copies and not task.nearby:
        likely.append(task.layout.holder(min(task.copies, key=task.viewpoint.obscurity)))
    hangs = task.is_flat and task.is_in("wall_hung")
    return list(dict.fromkeys([*likely, ("wall" if hangs else "floor", None)]))


def _stated(task: Task) -> Holding | None:
    if task.contact is not None:
        thing = task.thing(task.contact.anchor)
        if thing is None:
            return role_of(task.contact.anchor), None  # type: ignore[return-value]
        if thing.size[1] < 0.06 and thing.length > 0.7 and task.layout.holder(thing)[0] == "floor":
            return "floor", thing
        is_laid = task.contact.kind != "contact" or (thing.is_in("tops") and not task.is_in("wall_hung"))
        hung = (task.outline.hangs and not is_laid) or thing.is_in("hung_on")
        return "wall" if hung else "surface", thing
    kinds = {constraint.kind for constraint in task.constraints}
    if task.is_in("ceiling_hung") or (task.is_in("may_hang") and (task.outline.hangs or "above" in kinds)):
        return "wall" if task.body.size[2] < 0.35 * task.body.size[0] else "ceiling", None
    # A dishwasher is installed too, and yet it stands.
    raised = bool(kinds & {"above", "height"})
    hangs = task.outline.hangs and (raised or not task.is_in("furniture"))
    if hangs or (raised and not task.is_furniture):
        return "wall", None
    return None


def _by_neighbour(task: Task, constraint: Constraint, thing: SceneObject) -> Holding | None:
    """It stands on the thing whose part is named, or shares that thing's support."""
    mount, holder = task.layout.holder(thing)
    takes = constraint.vague and thing.is_in("vessels", "receiving")
    leans = constraint.kind == "against" and thing.is_in("with_backrests") and task.is_in("leaning")
    if takes or leans or ((constraint.kind in ("at", "centred") or constraint.vague) and _fits_on(task, thing)):
        return "surface", thing
    if mount == "surface":
        return mount, holder
    if mount == "floor":
        return None
    if constraint.kind == "under" and not (task.is_flat and mount == "wall"):
        below = [t for t in task.layout.objects if task.floor + 0.2 < t.top < thing.bottom + 0.05 and _fits_on(task, t)]
        if below := [t for t in below if t.hull.intersects(thing.hull.buffer(0.15))]:
            return "surface", max(below, key=lambda t: t.top)
    hangs = task.is_flat or any(task.layout.holder(copy)[0] == mount for copy in task.copies[:1])
    return (mount, None) if hangs else None


def _tops_nearby(task: Task) -> list[SceneObject]:
    """Nobody means the floor first by "the kettle next to the fridge" or "a cup in front of that chair"."""
    kept_up = task.is_in("tabletop") or any(task.layout.holder(copy)[0] == "surface" for copy in task.copies[:1])
    if not kept_up or not task.nearby or any(constraint.kind == "under" for constraint in task.constraints):
        return []
    tops = [thing for thing in task.layout.objects if thing.is_in("tops") and thing not in task.nearby]
    gaps = {top: max(map(top.gap, task.nearby)) for top in tops}
    return sorted(
        (top for top in tops if gaps[top] < _WITHIN_REACH_METRES and _fits_on(task, top)), key=gaps.__getitem__
    )


def _fits_on(task: Task, thing: SceneObject) -> bool:
    roomy = thing.length > max(0.4, task.body.length) and thing.size[PLAN].min() > 0.1 and not thing.members
    return roomy and thing not in task.layout.architecture and not thing.is_in("never_supports")
