"""Ray casting with Embree."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from embreex import mesh_construction, rtcore_scene
from numpy.typing import ArrayLike

from stowly.core.arrays import FloatArray, IntArray
from stowly.scenes.scene import Scene
from stowly.scenes.transforms import unit


@dataclass(frozen=True)
class Hits:
    """One entry a ray. A miss has an infinite distance and node -1. `face` counts within the node."""

    distance: FloatArray
    node: IntArray
    face: IntArray
    normal: FloatArray
    weights: FloatArray


class Rays:
    """Casts rays against the given nodes of a scene, or all of them."""

    def __init__(self, scene: Scene, nodes: Iterable[int] | None = None) -> None:
        chosen = range(len(scene.nodes)) if nodes is None else nodes
        self._nodes = np.array([index for index in chosen if len(scene.nodes[index].triangles)], np.int64)
        counts = np.array([len(scene.nodes[index].triangles) for index in self._nodes])
        self._starts = np.cumsum(counts) - counts
        # Embree works in single precision, which a site model far from its origin would exhaust.
        self._origin = np.median(scene.bounds[self._nodes, 0], axis=0)
        triangles = np.concatenate([scene.nodes[index].triangles - self._origin for index in self._nodes], dtype="f4")
        self._embree = rtcore_scene.EmbreeScene(robust=True)
        mesh_construction.TriangleMesh(self._embree, triangles)

    def cast(self, origins: ArrayLike, directions: ArrayLike) -> Hits:
        """Origins and unit directions broadcast against each other to (n, 3)."""
        starts, ways = np.broadcast_arrays(np.atleast_2d(origins) - self._origin, np.atleast_2d(directions))
        found = self._embree.run(np.ascontiguousarray(starts, "f4"), np.ascontiguousarray(ways, "f4"), output=1)
        hit, owner = found["geomID"] >= 0, np.searchsorted(self._starts, found["primID"], "right") - 1
        return Hits(
            distance=np.where(hit, found["tfar"].astype(float), np.inf),
            node=np.where(hit, self._nodes[owner], -1),
            face=found["primID"] - self._starts[owner],
            normal=unit(found["Ng"]),
            weights=np.column_stack([1 - found["u"] - found["v"], found["u"], found["v"]]),
        )
