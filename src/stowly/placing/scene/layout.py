"""A scene made ready for placing: its things, and which of them are floor, wall and ceiling."""

from collections.abc import Collection
from functools import cached_property
from typing import Literal

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.placing.scene.floors import find_floors, spans
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, in_space, right_of
from stowly.placing.scene.walls import Walls, stretches_of
from stowly.placing.vocabulary import ARCHITECTURE
from stowly.scenes.rays import Rays
from stowly.scenes.scene import Scene, bounds_of
from stowly.scenes.surfaces import Surface, levels
from stowly.scenes.transforms import UP

Mount = Literal["floor", "surface", "wall", "ceiling"]
_STOREY_METRES = 2.0
_EVIDENT = 0.7
_AT_A_WALL, _NEAR_A_WALL = 0.15, 0.4


class Layout:
    def __init__(self, scene: Scene, placed: Collection[str] = ()) -> None:
        """`placed` names the nodes that were put there since the scene was opened."""
        self.scene, self.placed = scene, placed
        self.things = list[SceneObject]()
        solid = np.isfinite(scene.bounds[:, 0, 0])
        for index, node in enumerate(scene.nodes):
            if nodes := tuple((np.flatnonzero(solid[index : scene.ends[index]]) + index).tolist()):
                bounds = bounds_of(scene.bounds[list(nodes)]) if len(nodes) > 1 else scene.bounds[nodes[0]]
                self.things.append(
                    SceneObject(scene, node.name, nodes, bounds, node.label, node.aliases, node.name in placed)
                )
        self._fronts: dict[SceneObject, FloatArray | None] = {}

    @cached_property
    def rays(self) -> Rays:
        return Rays(self.scene)

    @cached_property
    def owners(self) -> dict[int, SceneObject]:
        """For each node with meshes, the smallest thing around it that has a label or a telling name."""
        owners = dict[int, SceneObject]()
        for thing in self.things:
            telling = thing.label or (thing.kind in ARCHITECTURE or (thing.kind and thing.length < 5))
            for node in thing.nodes:
                known = owners.get(node)
                gives_way = known is None or (not known.label and (telling or not known.kind or known.length >= 5))
                if thing.label or gives_way:
                    owners[node] = thing
        return owners

    @cached_property
    def objects(self) -> list[SceneObject]:
        return list(dict.fromkeys(self.owners.values()))

    def _called(self, *kinds: str) -> list[SceneObject]:
        return [t for t in self.objects if t.kind in kinds or any(set(d.heads) & set(kinds) for d in t.descriptions)]

    @cached_property
    def shells(self) -> list[SceneObject]:
        """Things big enough to be a room or a side of one, for scenes that name neither floor nor walls."""
        return [thing for thing in self.objects if thing.size[1] > _STOREY_METRES and thing.length > _STOREY_METRES]

    @cached_property
    def floors(self) -> list[tuple[SceneObject, Surface]]:
        """The main one first."""
        return find_floors(self.objects, self._called("floor"), self.shells)

    def floor_height(self, height: float, point: FloatArray | None = None) -> float:
        """Of the storey that something at `height` is on; with a plan point, of the floor just there."""
        levels = [level for _, level in self.floors]
        there = [level for level in levels if point is not None and spans(level, point)]
        heights = sorted(level.offset for level in there or levels) or [float(self.scene.extent[0, 1])]
        return max((floor for floor in heights if floor < height + 0.15), default=heights[0])

    @cached_property
    def ceilings(self) -> list[tuple[SceneObject, Surface]]:
        lids = [
            t for t in self.objects if t.size[PLAN].min() > _STOREY_METRES and (t.size[1] < 0.6 or t in self.shells)
        ]
        return [
            (thing, level)
            for thing in self._called("ceiling") or lids
            for level in levels(thing.faces, -UP, either_winding=True, least_area=0.2)
            if -level.offset > self.floor_height(-level.offset - 0.5) + _STOREY_METRES
        ]

    @cached_property
    def walls(self) -> Walls:
        named = [thing for thing in self._called("wall", "partition") if thing.size[1] > 0.5]
        unnamed = [thing for thing in self.shells if not thing.label and not thing.is_in("in_walls")]
        if any(thing.kind == "wall" for thing in named):
            unnamed = [thing for thing in unnamed if thing.size[PLAN].min() > _STOREY_METRES and thing not in named]
        return Walls([stretch for thing in dict.fromkeys(named + unnamed) for stretch in stretches_of(thing)])

    @cached_property
    def architecture(self) -> set[SceneObject]:
        walls = {stretch.thing for stretch in self.walls.stretches if stretch.thing.kind != "partition"}
        return walls | {thing for thing, _ in self.floors} | set(self._called(*ARCHITECTURE))

    def coverings(self, surface: Surface) -> list[SceneObject]:
        """The mats and cloths that lie on a level."""
        low, high = surface.flat_bounds
        lying = (thing for thing in self.objects if thing.covers(surface.offset))
        return [t for t in lying if (t.bounds[0, PLAN] < high).all() and (t.bounds[1, PLAN] > low).all()]

    def holder(self, thing: SceneObject) -> tuple[Mount, SceneObject | None]:
        """What holds a thing up, and which thing that is if it stands on a surface."""
        thing = thing.members[0] if thing.members else thing
        if thing.part is not None:
            return "surface", self.owners[thing.nodes[0]]
        if thing.bottom < self.floor_height(thing.bottom) + 0.07:
            return "floor", None
        if not thing.is_in("openings") and (below := self._underneath(thing)):
            return ("floor", None) if below in self.architecture and below.kind == "floor" else ("surface", below)
        if thing.is_in("openings") or min(self._wall_gaps(thing)) < _AT_A_WALL:
            return "wall", None
        return "ceiling" if thing.bottom > self.floor_height(thing.bottom) + 1 else "floor", None

    def _underneath(self, thing: SceneObject) -> SceneObject | None:
        """What it stands on. Artists let things hover, but a picture a little over another is hanging."""
        start, most = thing.bottom + 0.04, 0.07 if thing.is_in("wall_hung") else 0.19
        drops = {
            other: float(other.rays.cast(in_space(thing.centre, start), -UP).distance[0])
            for other in self.objects
            if other.gap(thing) < 0.15 and other.length > 0.8 * thing.length and not set(other.nodes) & set(thing.nodes)
        }
        under = sorted((other for other in drops if drops[other] < most), key=drops.__getitem__)
        bare = [other for other in under if not other.covers(start - drops[under[-1]])]  # On a mat is on its table.
        return next(iter(bare or under), None)

    def _wall_gaps(self, thing: SceneObject) -> FloatArray:
        return self.walls.around(thing.centre, thing.length + 1, self.floor_height(thing.bottom)).gaps(thing)

    def backs_onto_wall(self, thing: SceneObject) -> bool:
        return bool(self._wall_gaps(thing).min() < _NEAR_A_WALL)

    def front(self, thing: SceneObject) -> FloatArray | None:
        """The side from which it is used, where that is evident: away from its wall or backrest, or its open side."""
        if thing not in self._fronts:
            scores = self.front_scores(thing)
            self._fronts[thing] = thing.sides[scores.argmax()] if scores.max() > _EVIDENT else None
        return self._fronts[thing]

    def front_scores(self, thing: SceneObject) -> FloatArray:
        """How much each of its `sides` looks like its front."""
        ways = thing.sides
        reaches = np.array([thing.reach(way) for way in ways]) + 1e-6
        broad = 1 - reaches / reaches.max()
        if thing.is_in("openings", "in_walls", "wall_hung") and self.floors:
            # Set into a wall, it may have the wall's face in front of its centre. The floor shows where the room is.
            before = thing.centre + ways * (reaches[:, None] + 0.5)
            indoors = np.any([spans(level, before) for _, level in self.floors], axis=0)
            if (inwards := indoors & ~np.roll(indoors, 2) & (broad > 0)).any():
                return inwards * 1.0
        weight = 0.5 if thing.is_in("seats") else 1  # A chair may be near any wall.
        walled = weight * (self._wall_gaps(thing) < _NEAR_A_WALL)
        scores = np.roll(walled, 2) * (1 + 1.5 * broad) - 1.5 * walled + 0.4 * broad
        high = thing.samples[thing.samples[:, 1] > thing.top - 0.25 * thing.size[1]]
        if len(high) > 3 and thing.size[1] > 0.4:
            scores += (-1.6 * (ways @ (high[:, PLAN].mean(0) - thing.centre)) / reaches).clip(-1.2, 1.2)
            depths = np.array([_openness(thing, way) for way in ways])
            scores += 1.2 * (depths - np.roll(depths, 2))
        return scores

    def open_side(self, stretch_surface: Surface, points: FloatArray) -> np.ndarray:
        """Whether there is a room in front of each of these points on a wall: free air with a floor below."""
        ahead = self.rays.cast(points + 0.002 * stretch_surface.normal, stretch_surface.normal)
        solid = {node for stretch in self.walls.stretches for node in stretch.thing.nodes}
        in_wall = (ahead.distance < 0.45) & np.isin(ahead.node, list(solid))
        below = self.rays.cast(points + 0.25 * stretch_surface.normal, -UP)
        return ~in_wall & (np.isfinite(below.distance) | (not self.floors))


def _openness(thing: SceneObject, way: FloatArray) -> float:
    """From 0 to 1: rays from an open side travel far into shelves, and from a closed one they stop at once."""
    across, up = (grid.ravel() for grid in np.meshgrid(np.linspace(-0.7, 0.7, 5), np.linspace(0.15, 0.85, 7)))
    reach, aside = thing.reach(way) + 1e-6, right_of(way)
    plan = thing.centre + way * (reach + 0.01) + np.outer(across * thing.reach(-aside), aside)
    depths = thing.rays.cast(in_space(plan, thing.bottom + up * thing.size[1]), in_space(-way)).distance
    return float(np.minimum(depths / (2 * reach), 1).mean())
