"""What placing found, and how each word was read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.placing.grounding.names import role_of, unconfirmed
from stowly.placing.outline import Outline
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.patches import FloorPatch
from stowly.placing.solving.search import Reading
from stowly.placing.solving.solver import Solution
from stowly.placing.vision import views
from stowly.placing.vocabulary import describe
from stowly.placing.wording import in_words, plainly
from stowly.scenes.render import Camera
from stowly.scenes.surfaces import Surface

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Residual:
    constraint: str
    residual: float
    unit: str
    words: str  # the constraint, for people

    def __str__(self) -> str:
        amount = in_words(self.residual) if self.unit == "m" else f"{self.residual:.3g} {self.unit}"
        return f"{self.words}: {f'off by {amount}' if self.residual else 'met'}"


@dataclass(frozen=True, eq=False)
class Placement:
    """`matrix` takes the object file's coordinates to the scene file's; `view_matrix` does so in view coordinates."""

    matrix: FloatArray
    view_matrix: FloatArray
    cost: float
    residuals: tuple[Residual, ...]
    plausibility: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "matrix": self.matrix.tolist(),
            "view_matrix": self.view_matrix.tolist(),
            "cost": round(self.cost, 4),
            "plausibility": self.plausibility,
            "residuals": [vars(residual) for residual in self.residuals],
        }


@dataclass(frozen=True, eq=False)
class Findings:
    """`graded` holds the poses that survived pruning, each with its plausibility if a model gave one."""

    text: str
    reading: Reading
    graded: Sequence[tuple[Solution, int | None]]
    model_surfaces: Sequence[tuple[SceneObject, Surface]] = ()

    @property
    def outline(self) -> Outline:
        return self.reading.task.outline

    @cached_property
    def placements(self) -> list[Placement]:
        task = self.reading.task
        to_file = np.linalg.inv(task.layout.scene.to_view)
        return [
            Placement(to_file @ s.matrix @ task.body.scene.to_view, s.matrix, s.cost, self._residuals(s), grade)
            for s, grade in self.graded
        ]

    @property
    def reason(self) -> str | None:
        """Why there is no placement, if there is none."""
        return None if self.graded else str(self.reading.failure)

    def holder(self, solution: Solution) -> SceneObject:
        layout, patch = self.reading.task.layout, solution.patch
        if not isinstance(patch, FloorPatch):
            return patch.thing
        under = layout.rays.cast(solution.position - 0.002 * patch.towards, patch.towards).node[0]
        return layout.owners.get(int(under), patch.thing)

    def _residuals(self, solution: Solution) -> tuple[Residual, ...]:
        assert self.reading.solver is not None
        holder, overhang = self.holder(solution), float(solution.patch.overhang(solution.pose)[0])
        physical = [
            Residual(f"Contact({holder.label or holder.name})", 0.0, "m", f"touches {holder.label or holder.name}"),
            Residual("NoCollision()", 0.0, "m", "collides with nothing"),
            Residual("NoOverhang()", round(100 * overhang, 1), "%", "does not overhang"),
        ]
        measured = (
            Residual(t.name, round(float(np.degrees(value)) if t.unit == "degrees" else value, 3), t.unit, t.words)
            for t, value in self.reading.solver.residuals(solution)
        )
        return (*physical, *dict.fromkeys(measured))

    @cached_property
    def anchors(self) -> list[tuple[str, SceneObject]]:
        found = [(r.phrase, m) for r, thing in self.reading.bound.items() for m in thing.members or [thing]]
        if self.graded and (holder := self.holder(self.graded[0][0])).name not in {thing.name for _, thing in found}:
            found.insert(0, ("its support", holder))
        return found

    @cached_property
    def surfaces(self) -> list[tuple[SceneObject, Surface, float | None]]:
        """Those that the poses touch, each with its free height there; then those that a model chose."""
        touched: dict[Surface, tuple[SceneObject, Surface, float | None]] = {}
        for solution, _ in self.graded:
            patch, holder = solution.patch, self.holder(solution)
            surface = patch.surface if holder is patch.thing or not holder.levels else holder.levels[0]
            touched.setdefault(surface, (holder, surface, patch.free_height(solution.pose)))
        return [*touched.values(), *((thing, surface, None) for thing, surface in self.model_surfaces)]

    @cached_property
    def notes(self) -> list[str]:
        notes, task = [*self.outline.notes, *dict.fromkeys(self.reading.notes)], self.reading.task
        for reference, thing in self.reading.bound.items():
            if words := unconfirmed((thing.members or [thing])[0], reference.words):
                notes.append(
                    f'"{reference.phrase}" was taken as {thing.title}, though nothing says it is "{" ".join(words)}".'
                )
        anchors = (reference for constraint in self.outline.constraints for reference in constraint.references)
        rooms = {r.phrase for r in anchors if role_of(r) == "room" and describe(r.words).head != "room"}
        notes += [f'"{phrase}" was taken as the room of the other anchors or the speaker.' for phrase in sorted(rooms)]
        if task.viewpoint.camera is None and any(c.sides for c in self.outline.constraints):
            notes.append(
                "No viewpoint was given, so sides are as when facing the thing's front, or else looking along -Z."
            )
        return notes

    @cached_property
    def camera(self) -> Camera:
        task = self.reading.task
        if self.graded:
            return views.view_of_pose(task.layout, task.body, self.graded[0][0].matrix, task.viewpoint.camera)
        if self.anchors:
            return views.close_up(task.layout, self.anchors[0][1], task.viewpoint.camera)
        return views.overview(task.layout, task.viewpoint.camera)

    def outline_rows(self) -> list[dict[str, str]]:
        rows = []
        for constraint in self.outline.constraints:
            picks = constraint in self.reading.descriptive and constraint.describes
            more = f", which picks out {picks.phrase}" if picks else ""
            readings = {"meaning": constraint.meaning() + more, "plainly": plainly(constraint) + more}
            rows.append({"kind": constraint.kind, "words": constraint.words, **readings})
        return rows

    def to_dict(self) -> dict[str, Any]:
        surfaces = [
            {
                "anchor": thing.name,
                "normal": surface.normal.round(4).tolist(),
                "free_height": free_height,
                "rings": [ring.round(4).tolist() for ring in surface.rings()],
            }
            for thing, surface, free_height in self.surfaces
        ]
        return {
            "format_version": FORMAT_VERSION,
            "text": self.text,
            "reason": self.reason,
            "notes": self.notes,
            "outline": self.outline_rows(),
            "anchors": [{"phrase": phrase, **thing.to_dict()} for phrase, thing in self.anchors],
            "surfaces": surfaces,
            "view": {"eye": self.camera.eye.tolist(), "look_at": self.camera.look_at.tolist()},
            "placements": [placement.to_dict() for placement in self.placements],
        }
