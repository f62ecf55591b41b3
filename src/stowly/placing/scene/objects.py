"""A thing in the scene: a node with its descendants, a part of one, or several taken together."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from stowly.core.arrays import FloatArray
from stowly.placing.scene.plan_view import PLAN, heading, hull_of, quarter_turns, right_of, squarest_yaw
from stowly.placing.vocabulary import ARCHITECTURE, KIND_OF, Description, describe, in_group, name_words, split_words
from stowly.scenes.rays import Rays
from stowly.scenes.scene import Scene, bounds_of
from stowly.scenes.surfaces import Faces, Surface, covered_region, levels
from stowly.scenes.transforms import UP

_RIM_POINTS = 96
_MAY_BE_L_SHAPED_METRES = 1.0
_ROOM_SIZED_METRES = 2.0
_THICKEST_COVERING, _THICKEST_SHEET = 0.04, 0.012


@dataclass(eq=False)
class SceneObject:
    scene: Scene
    name: str
    nodes: tuple[int, ...]
    bounds: FloatArray
    label: str = ""
    aliases: tuple[str, ...] = ()
    just_placed: bool = False
    part: Faces | None = None
    members: tuple["SceneObject", ...] = ()

    @classmethod
    def group(cls, things: Sequence["SceneObject"]) -> "SceneObject":
        if len(things) == 1:
            return things[0]
        nodes = tuple(sorted({node for thing in things for node in thing.nodes}))
        bounds = bounds_of(np.array([thing.bounds for thing in things]))
        name = " + ".join(sorted(thing.name for thing in things))
        return cls(things[0].scene, name, nodes, bounds, things[0].label, members=tuple(things))

    @cached_property
    def descriptions(self) -> tuple[Description, ...]:
        """From the label if there is one, since names are often those of a material; else from the names."""
        if self.label:
            return (describe(split_words(self.label)),)
        named = (describe(name_words(name)) for name in (self.name, *self.aliases))
        return tuple(description for description in named if description.heads)

    @cached_property
    def kind(self) -> str:
        """In a name, the last noun that the vocabulary knows: `SofaLeather` is a sofa, and so is `sofa_wall`."""
        terms = [t for d in self.descriptions for t in (d.heads if self.label else (*d.modifiers, *d.heads)[::-1])]
        known = [term for term in terms if term in KIND_OF]
        if not self.label and self.size.max() < _ROOM_SIZED_METRES:
            known.sort(key=ARCHITECTURE.__contains__)
        return next(iter(known or terms), "")

    def is_in(self, *groups: str) -> bool:
        """Whether its kind is in any of these groups of the vocabulary."""
        return in_group(self.kind, *groups)

    @property
    def is_known(self) -> bool:
        """Whether its label or its name says what it is."""
        return bool(self.label) or self.kind in KIND_OF

    def covers(self, height: float) -> bool:
        """Whether it lies on a level at that height as a mat or a cloth does, so that things stand on it instead."""
        rise = self.top - height
        if self.is_in("coverings"):
            return -0.001 < rise < _THICKEST_COVERING
        return not self.is_known and -0.001 < rise < _THICKEST_SHEET and self.size[PLAN].min() > 0.15

    @property
    def title(self) -> str:
        return f"{self.name} ({self.label})" if self.label else self.name

    @cached_property
    def faces(self) -> Faces:
        return self.part or Faces(self.scene.triangles(self.nodes))

    @cached_property
    def likeness(self) -> str:
        """The same for every copy of one model, wherever it stands and in whatever file."""
        paints = sorted({(m.paint.name, *m.paint.colour) for node in self.nodes for m in self.scene.nodes[node].meshes})
        traits = f"{len(self.faces.triangles)} {self.faces.areas.sum():.3g} {self.size[1]:.3g} {np.array(paints)}"
        return hashlib.sha256(traits.encode()).hexdigest()[:16]

    @cached_property
    def rays(self) -> Rays:
        return Rays(self.scene, self.nodes)

    @cached_property
    def samples(self) -> FloatArray:
        return self.faces.sample(200)

    @property
    def bottom(self) -> float:
        return float(self.bounds[0, 1])

    @property
    def top(self) -> float:
        return float(self.bounds[1, 1])

    @property
    def middle(self) -> float:
        """Its height, halfway up."""
        return (self.bottom + self.top) / 2

    @property
    def size(self) -> FloatArray:
        return self.bounds[1] - self.bounds[0]

    @property
    def length(self) -> float:
        return float(self.size[PLAN].max())

    @cached_property
    def hull(self) -> shapely.Geometry:
        return hull_of(self.faces.triangles.reshape(-1, 3)[:, PLAN])

    @cached_property
    def corners(self) -> FloatArray:
        return shapely.get_coordinates(self.hull)

    @cached_property
    def yaw(self) -> float:
        """Of its own axes, whatever way the artist turned it. A large thing's upright faces tell it best."""
        normals, areas = self.faces.normals, self.faces.areas * (abs(self.faces.normals[:, 1]) < 0.05)
        votes = (areas * np.exp(4j * np.arctan2(normals[:, 0], normals[:, 2]))).sum()
        if abs(votes) > 0.8 * areas.sum() > 0.1 * self.faces.areas.sum():
            return float(np.angle(votes) / 4)
        return squarest_yaw(self.hull)

    @cached_property
    def sides(self) -> FloatArray:
        """(4, 2): the ways that its sides point, in turn."""
        return heading(quarter_turns(self.yaw))

    @cached_property
    def axes(self) -> FloatArray:
        """(2, 2): its long axis, then its short one."""
        axes = np.array([heading(self.yaw), right_of(heading(self.yaw))])
        return axes[np.argsort(-np.ptp(self.corners @ axes.T, axis=0), kind="stable")]

    @cached_property
    def centre(self) -> FloatArray:
        """In plan."""
        return bounds_of(self.corners @ self.axes.T).mean(0) @ self.axes

    def reach(self, direction: FloatArray) -> float:
        """How far it extends from its centre along a plan direction."""
        return float(((self.corners - self.centre) @ direction).max())

    @cached_property
    def footprint(self) -> shapely.Geometry:
        """Its hull, unless that would fill in a real hollow such as the inside of an L."""
        if self.members:
            return shapely.union_all([member.footprint for member in self.members])
        if self.size[PLAN].min() > _MAY_BE_L_SHAPED_METRES:
            shadows = self.faces.areas * abs(self.faces.normals[:, 1])
            largest = np.argsort(-shadows)[:400]
            if shadows[largest].sum() > 0.5 * shadows.sum():
                region = covered_region(self.faces.triangles[largest][:, :, PLAN]).buffer(0.1).buffer(-0.1)
                if 0.25 * self.hull.area < region.area < 0.85 * self.hull.area:
                    return region
        return self.hull

    @cached_property
    def rim(self) -> FloatArray:
        """Points along the footprint's edge."""
        edge = self.footprint.simplify(0.005)
        return shapely.get_coordinates(shapely.segmentize(edge, edge.length / _RIM_POINTS))

    @cached_property
    def levels(self) -> list[Surface]:
        return levels(self.faces, UP, either_winding=True, least_area=min(0.004, 0.02 * self.hull.area))

    def gap(self, other: "SceneObject") -> float:
        """Between the two bounding boxes."""
        apart = np.maximum(self.bounds[0] - other.bounds[1], other.bounds[0] - self.bounds[1])
        return float(np.linalg.norm(np.maximum(apart, 0)))

    def carries(self, other: "SceneObject") -> bool:
        """Whether `other` stands on or in it."""
        return (
            self is not other
            and self.bottom - 0.01 <= other.bottom <= self.top + 0.05
            and other.length < 1.3 * self.length
            and self.gap(other) < 0.05
            and bool(shapely.intersects_xy(self.hull, *other.centre))
        )

    def to_dict(self) -> dict[str, Any]:
        low, high = self.bounds.round(4).tolist()
        centre = self.bounds.mean(0).round(4).tolist()
        return {"name": self.name, "label": self.label, "centre": centre, "low": low, "high": high}
