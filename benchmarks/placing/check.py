"""Whether a pose is physically valid, and whether it is the one that was asked for. Metres, with Y up.

It imports nothing from Stowly and works another way: Stowly collides meshes, and this casts rays along their edges.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
import trimesh

_SKIN = 0.005  # Two surfaces may lie this deep in each other, and touch from twice as far.
_BALANCE = 0.03
_COVERED = 0.03  # A support may lie this far behind what is touched: under a mat, or behind tiles.
_NEAR_ON_FURNITURE, _NEAR_ELSEWHERE = 0.25, 0.5
_SAME_HEADING = np.cos(np.radians(30))
_SAMPLES = 20_000
_ROOM_SIZED = 2.0
_UP = np.array([0.0, 1.0, 0.0])


@dataclass(frozen=True)
class Verdict:
    distance: float  # between the centres of the bounding boxes
    impossible: list[str]
    unasked: list[str]


class Check:
    """For one task, from the files that a method is given and the pose that the artist chose."""

    def __init__(self, task: dict, scene: Path, thing: Path, truth: np.ndarray) -> None:
        self._task, self._truth, self._thing = task, truth, trimesh.load_mesh(thing)
        loaded = trimesh.load_scene(scene)
        self._parts = []
        for node in loaded.graph.nodes_geometry:
            matrix, geometry = loaded.graph[node]
            self._parts.append((_lineage(loaded, node), loaded.geometry[geometry].copy().apply_transform(matrix)))

    def __call__(self, pose: np.ndarray) -> Verdict:
        placed, wanted = (self._thing.copy().apply_transform(matrix) for matrix in (pose, self._truth))
        low, high = placed.bounds + np.array([[-1], [1]]) * _COVERED
        near = [(names, m) for names, m in self._parts if (m.bounds[0] < high).all() and (m.bounds[1] > low).all()]
        points = np.vstack([placed.vertices, trimesh.sample.sample_surface(placed, _SAMPLES, seed=0)[0]])
        gaps = [(names, _gaps(points, self._holding_ways(pose), mesh)) for names, mesh in near]
        holders = {name for names, own in gaps if own.min() < _COVERED for name in names}
        contacts = points[np.min([np.full(len(points), np.inf), *(own for _, own in gaps)], axis=0) < 2 * _SKIN]
        stands = len(contacts) and self._task["kind"] not in ("wall", "ceiling")
        slimmer = _slimmed(self._thing).apply_transform(pose)
        impossible = {
            "is distorted": not trimesh.transformations.is_rigid(pose, 1e-4) or np.linalg.det(pose) < 0,
            "is not held": not len(contacts),
            "topples": stands and _topples(placed, contacts),
            "cuts into something": any(_cross(placed, mesh) and _cross(slimmer, mesh) for _, mesh in near),
            "is buried": any(_is_buried(placed, mesh) for _, mesh in near),
        }
        distance = float(np.linalg.norm(placed.bounds.mean(0) - wanted.bounds.mean(0)))
        on_furniture = self._task["kind"] in ("surface", "inside")
        has_heading = "facing" in self._task["tags"] and self._task["front"] is not None
        unasked = {
            "is on another support": holders and holders.isdisjoint(self._task["support"]),
            "is too far": distance > (_NEAR_ON_FURNITURE if on_furniture else _NEAR_ELSEWHERE),
            "faces another way": has_heading and pose[:3, 2] @ self._truth[:3, 2] < _SAME_HEADING,
        }
        return Verdict(distance, *([fault for fault in faults if faults[fault]] for faults in (impossible, unasked)))

    def _holding_ways(self, pose: np.ndarray) -> list[np.ndarray]:
        if self._task["kind"] == "wall":  # An object file need not have its back along an axis.
            angles = np.radians(np.arange(0, 360, 45))
            return [pose[:3, :3] @ (np.sin(angle), 0, np.cos(angle)) for angle in angles]
        return [_UP if self._task["kind"] == "ceiling" else -_UP]


def _lineage(scene: trimesh.Scene, node: str) -> set[str]:
    parent = scene.graph.transforms.parents.get(node)
    return {node} if parent is None else {node, *_lineage(scene, parent)}


def _first_hits(mesh: trimesh.Trimesh, starts: np.ndarray, ways: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each ray, the distance to the mesh, infinite for a miss; and the normal there."""
    starts, ways = np.broadcast_arrays(starts, ways)
    points, rays, faces = mesh.ray.intersects_location(starts, ways, multiple_hits=False)
    distances, normals = np.full(len(starts), np.inf), np.zeros(starts.shape)
    if len(rays):
        distances[rays], normals[rays] = np.linalg.norm(points - starts[rays], axis=1), mesh.face_normals[faces]
    return distances, normals


def _gaps(points: np.ndarray, ways: list[np.ndarray], mesh: trimesh.Trimesh) -> np.ndarray:
    """How far each point is from pressing on the mesh in one of these ways. Brushing past a side holds nothing."""
    gaps = np.full(len(points), np.inf)
    for way in ways:
        distances, normals = _first_hits(mesh, points - _SKIN * way, way)
        gaps = np.minimum(gaps, np.where(abs(normals @ way) > 0.5, distances - _SKIN, np.inf))
    return gaps


def _topples(placed: trimesh.Trimesh, contacts: np.ndarray) -> bool:
    """As a hollow shell would, since a mesh says nothing of its weight."""
    base = shapely.multipoints(contacts[:, [0, 2]]).convex_hull
    return base.distance(shapely.Point(placed.centroid[[0, 2]])) > _BALANCE


def _slimmed(mesh: trimesh.Trimesh) -> trimesh.Trimesh:
    centre, shares = mesh.bounds.mean(0), np.maximum(1 - 2 * _SKIN / np.maximum(mesh.extents, 1e-9), 1 / 3)
    return trimesh.Trimesh(centre + (mesh.vertices - centre) * shares, mesh.faces, process=False)


def _cross(first: trimesh.Trimesh, second: trimesh.Trimesh) -> bool:
    """Two surfaces cross if and only if an edge of one passes through a face of the other."""
    for edged, faced in ((first, second), (second, first)):
        starts, ends = edged.vertices[edged.edges_unique.T]
        lengths = np.linalg.norm(ends - starts, axis=1)
        if (_first_hits(faced, starts, (ends - starts) / np.maximum(lengths, 1e-12)[:, None])[0] < lengths).any():
            return True
    return False


def _is_buried(placed: trimesh.Trimesh, mesh: trimesh.Trimesh) -> bool:
    """From within a solid, every ray meets the back of a face. From within a room it may too, but farther off."""
    ways = np.vstack([np.eye(3), -np.eye(3)])
    distances, normals = _first_hits(mesh, placed.triangles_center[0], ways)
    return bool(((normals * ways).sum(1) > 0).all() and (distances[:3] + distances[3:]).min() < _ROOM_SIZED)
