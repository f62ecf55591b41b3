"""From an outline to poses: try the likeliest readings of its anchors, and say so when two are equally good."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import starmap

import numpy as np

from stowly.core.errors import InputError
from stowly.placing.errors import AmbiguousAnchor, Contradiction, NoRoom
from stowly.placing.grounding.anchors import Anchors, Binding
from stowly.placing.grounding.support import holdings
from stowly.placing.grounding.surfaces import patches_for
from stowly.placing.grounding.task import Task
from stowly.placing.grounding.word_senses import in_their_senses
from stowly.placing.outline import Constraint, Reference
from stowly.placing.relations import term_of
from stowly.placing.scene.body import Body
from stowly.placing.scene.copies import likely_poses
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.patches import Patch
from stowly.placing.scene.poses import Term
from stowly.placing.solving.habits import habits
from stowly.placing.solving.physics import Physics
from stowly.placing.solving.solver import Solution, Solver

_PLAUSIBLE = 0.3  # Readings within this cost of the likeliest are solved too.
_CONCEIVABLE = 1.2  # And these, if the words cannot all hold in any of those.
_LESS_LIKELY_SUPPORT = 0.3
_EQUAL = 0.06
_PLAINER = 0.015
_MOST_READINGS, _MOST_FURTHER_READINGS = 8, 8
_LONG_METRES = 1.2

# A vision model's say in a task: the patches that it keeps, and a term for each constraint that it has taken over.
Adviser = Callable[[Task], tuple[Sequence[Patch], dict[Constraint, Term]]]


@dataclass(eq=False)
class Reading:
    """One choice of anchors, and what came of it."""

    task: Task
    bound: Binding
    cost: float
    descriptive: list[Constraint]
    solver: Solver | None = None
    solutions: list[Solution] = field(default_factory=list)
    failure: NoRoom | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def total(self) -> float:
        return self.cost + 0.6 * self.solutions[0].cost


def search(anchors: Anchors, body: Body, count: int, seed: int, adviser: Adviser | None = None) -> Reading:
    bindings, attempt = anchors.bindings(), _Attempts(anchors, body, seed, adviser)
    likely = [(cost, bound) for cost, bound in bindings if cost < bindings[0][0] + _PLAUSIBLE]
    readings = [attempt(cost, bound) for cost, bound in likely[:_MOST_READINGS]]
    if not any(reading.solutions for reading in readings) and isinstance(readings[0].failure, Contradiction):
        likely = _further(anchors, bindings[len(readings) :], *bindings[0])
        readings += [attempt(cost, bound) for cost, bound in likely]
    solved = sorted((reading for reading in readings if reading.solutions), key=lambda reading: reading.total)
    if not solved:
        return readings[0]
    best, obscurity = solved[0], anchors.viewpoint.obscurity
    for rival in solved[1:]:
        if rival.total < best.total + _EQUAL and (reference := _disputed(best, rival)):
            ours, theirs = best.bound[reference], rival.bound[reference]
            if not anchors.chooser and obscurity(ours) < obscurity(theirs) - _PLAINER:
                best.notes.append(f'"{reference.phrase}" was taken as {ours.title}, more in view than {theirs.title}.')
                continue
            failed = [reading.bound for reading in readings if not reading.solutions]
            options = list({b[reference].name: b[reference] for _, b in likely if b not in failed}.values())
            chosen = anchors.chooser(reference, options) if anchors.chooser else None
            if chosen is None:
                trouble = f"fits {len(options)} things equally"
                raise AmbiguousAnchor.among(reference.phrase, trouble, [thing.to_dict() for thing in options])
            pinned = {**anchors.pinned, reference.phrase.lower(): chosen}
            return search(replace(anchors, pinned=pinned), body, count, seed, adviser)
    if readings[0].failure:
        best.notes += [
            f'"{reference.phrase}" was taken as {thing.title}, as it cannot be done with {first.title}.'
            for reference, thing in best.bound.items()
            if (first := readings[0].bound[reference]).name != thing.name
        ]
    if best.solver is not None:
        best.solutions = best.solver.solve(count)
    return best


def agreed(readings: Sequence[Reading]) -> Reading | None:
    """A reading whose best pose all allow, with just such poses: the likeliest, or one that only adds to it."""

    def asked(reading: Reading) -> set[str]:
        return {constraint.meaning() for constraint in reading.task.outline.constraints}

    def suits_all(solution: Solution) -> bool:
        return all(other.solver and other.solver.allows(solution) for other in readings)

    for reading in readings:
        if reading.solutions and asked(reading) >= asked(readings[0]) and suits_all(reading.solutions[0]):
            return replace(reading, solutions=list(filter(suits_all, reading.solutions)))
    return None


def _further(
    anchors: Anchors, others: list[tuple[float, Binding]], least: float, likeliest: Binding
) -> list[tuple[float, Binding]]:
    """Less likely anchors in view, and only for bare phrases: "the left chair" is never given up for the right one."""

    def may_mean(reference: Reference, thing: SceneObject) -> bool:
        is_bare = not (reference.picks or reference.qualifiers)
        return thing.name == likeliest[reference].name or (is_bare and anchors.viewpoint.sees(thing))

    near = [(cost, bound) for cost, bound in others if cost < least + _CONCEIVABLE]
    return [(cost, bound) for cost, bound in near if all(starmap(may_mean, bound.items()))][:_MOST_FURTHER_READINGS]


@dataclass
class _Attempts:
    anchors: Anchors
    body: Body
    seed: int
    adviser: Adviser | None
    _physics: dict[bytes, Physics] = field(default_factory=dict)

    def __call__(self, cost: float, bound: Binding) -> Reading:
        """One choice of anchors, solved on the likeliest support that has room; else the first failure."""
        anchors, outline = self.anchors, self.anchors.outline
        descriptive = [c for c in outline.constraints if c.describes and anchors.describes(c, bound)]
        binding = in_their_senses([c for c in outline.constraints if c not in descriptive], bound)
        task = Task(anchors.layout, anchors.viewpoint, self.body, outline, binding, bound, anchors.copies)
        failed = list[Reading]()
        for mount, support in holdings(task):
            body = {"wall": self.body.flat_to_wall, "ceiling": lambda: self.body}.get(mount, self.body.balanced)()
            held = replace(task, body=body, mount=mount, support=support)
            reading = Reading(held, bound, cost + _LESS_LIKELY_SUPPORT * bool(failed), descriptive)
            try:
                self._solve(reading)
            except NoRoom as failure:
                failed.append(replace(reading, failure=failure))
            except InputError:
                if not failed:
                    raise  # A last resort that makes no sense of the words is merely no help.
            else:
                full = [r.task.support for r in failed if r.task.support and not isinstance(r.failure, Contradiction)]
                reading.notes += [f"There is no room for it there on {thing.title}." for thing in full]
                return reading
        return next((reading for reading in failed if not isinstance(reading.failure, Contradiction)), failed[0])

    def _solve(self, reading: Reading) -> None:
        task = reading.task
        if (key := task.body.to_body.tobytes()) not in self._physics:
            self._physics[key] = Physics(task.layout, task.body)
        reading.solver = _solver(reading, self._physics[key], self.seed, self.adviser)
        reading.solutions = reading.solver.solve(1)


def _solver(reading: Reading, physics: Physics, seed: int, adviser: Adviser | None) -> Solver:
    task = reading.task
    patches, advised = adviser(task) if adviser else (patches_for(task), {})
    terms = [term for c in task.constraints if (term := advised.get(c) or term_of(task, c))]
    for constraint in reading.descriptive:
        # "On the worktop beside the stove" picks the worktop, and, since that is long, also the end of it.
        is_long = task.support and task.support.length > _LONG_METRES
        picks_support = constraint.anchor and task.thing(constraint.describes) is task.support
        if is_long and picks_support and (term := term_of(task, constraint)):
            terms.append(replace(term, name=""))
    hosts = list(dict.fromkeys([*filter(None, [task.support]), *task.nearby, *task.bound.values()]))
    hints = likely_poses(task.layout, task.body, task.copies, hosts, task.focus)
    return Solver(physics, patches, [*terms, *habits(task, hints)], hints, seed)


def _disputed(best: Reading, rival: Reading) -> Reference | None:
    """The phrase over which two readings differ, if the difference matters."""
    apart = np.linalg.norm(best.solutions[0].position - rival.solutions[0].position)
    turned = np.cos(best.solutions[0].pose.yaw[0] - rival.solutions[0].pose.yaw[0]) < 0.7
    facing = any(constraint.kind == "facing" for constraint in best.task.constraints)
    if apart < max(0.2, 0.5 * best.task.body.length) and not (turned and facing):
        return None
    differing = [reference for reference, thing in best.bound.items() if thing.name != rival.bound[reference].name]
    if any(reference.any_will_do for reference in differing):
        return None
    return next(iter(differing), None)
