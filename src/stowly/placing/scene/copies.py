"""Things in the scene that are the same model as the object. Where they stand suggests where it would."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.placing.scene.body import Body
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, heading, in_space, yaw_of
from stowly.scenes.surfaces import Faces
from stowly.scenes.transforms import apply, translation, turn

_MOST_COPIES = 8
_BELONGS_METRES = 1.0


def copies_of(layout: Layout, faces: Faces) -> list[SceneObject]:
    height, area = np.ptp(faces.triangles[:, :, 1]), faces.areas.sum()
    as_high = (thing for thing in layout.objects if abs(thing.size[1] - height) < 0.002 + 0.02 * height)
    return [thing for thing in as_high if abs(thing.faces.areas.sum() - area) < 0.04 * area]


def likely_poses(
    layout: Layout, body: Body, copies: Sequence[SceneObject], hosts: Sequence[SceneObject], focus: FloatArray
) -> FloatArray:
    """(k, 4) rows of a position and a yaw, which complete a symmetry about a host, a row, or a set seen elsewhere."""
    nearest = sorted(copies, key=lambda copy: np.linalg.norm(copy.centre - focus))[:_MOST_COPIES]
    poses = {copy: pose_of(layout, body, copy) for copy in nearest}
    hosts = [host for host in hosts if not host.members and host not in copies]
    rows = [*_in_rows(list(poses.values()), body.length)]
    for host in hosts:
        rows += [row for copy, pose in poses.items() if _belongs(layout, copy, host) for row in _mirrored(pose, host)]
        rows += _as_elsewhere(layout, body, copies, host)
    found = np.array(rows).reshape(-1, 4)
    taken = np.array([pose[:3] for pose in poses.values()]).reshape(-1, 1, 3)
    return found[np.linalg.norm(found[:, :3] - taken, axis=2).min(0, initial=np.inf) > 0.6 * body.length]


def _belongs(layout: Layout, copy: SceneObject, host: SceneObject) -> bool:
    """It is close by, and does not stand on the next such desk."""
    if host.gap(copy) >= _BELONGS_METRES:
        return False
    holder = layout.holder(copy)[1]
    return holder is None or holder is host or holder.kind != host.kind


def pose_of(layout: Layout, body: Body, copy: SceneObject) -> FloatArray:
    """The position and yaw at which the body would coincide with its copy."""
    if (match := _match(body.faces, copy.faces)) is not None:
        return np.append(match[:3, 3], yaw_of(match[PLAN, 2]))
    front = layout.front(copy)
    return np.append(in_space(copy.centre, copy.bottom), yaw_of(copy.axes[1] if front is None else front))


def _match(first: Faces, second: Faces) -> FloatArray | None:
    """The yaw and shift that take one mesh onto a copy of it, face for face."""
    if len(first.triangles) != len(second.triangles):
        return None
    source, target = (faces.centres[:: len(faces.centres) // 200 + 1] for faces in (first, second))
    flat = [(points - points.mean(0)) @ np.array([1j, 0, 1]) for points in (source, target)]
    matrix = translation(target.mean(0)) @ turn(np.angle(np.vdot(*flat))) @ translation(-source.mean(0))
    return matrix if abs(apply(matrix, source) - target).max() < 0.01 else None


def _mirrored(pose: FloatArray, host: SceneObject) -> Iterator[FloatArray]:
    offset, front = (pose[PLAN] - host.centre) @ host.axes.T, heading(pose[3]) @ host.axes.T
    for signs in ((-1, 1), (1, -1), (-1, -1)):
        position = in_space(host.centre + (offset * signs) @ host.axes, pose[1])
        yield np.append(position, yaw_of((front * signs) @ host.axes))


def _in_rows(poses: list[FloatArray], length: float) -> Iterator[FloatArray]:
    def step(first: FloatArray, second: FloatArray) -> FloatArray | None:
        alike = np.cos(first[3] - second[3]) > 0.8 or length < 0.2
        offset = np.append((second - first)[:3], 0)
        return offset if alike and np.linalg.norm(offset) < 4 * length + 0.1 else None

    for first, second in permutations(poses, 2):
        if (along := step(first, second)) is not None:
            yield second + along
            if tuple(first) < tuple(second):
                yield first + along / 2
                for third in poses:  # The fourth corner of a rectangle.
                    for corner, other in ((first, second), (second, first)):
                        across = step(corner, third)
                        if across is not None and across.any() and abs(across @ along) < 0.1 * (along @ along):
                            yield other + across


def _as_elsewhere(layout: Layout, body: Body, copies: Sequence[SceneObject], host: SceneObject) -> Iterator[FloatArray]:
    """At another desk of the same model, another such monitor shows where this one goes."""
    if not copies:
        return
    for other in sorted(copies_of(layout, host.faces), key=host.gap)[:_MOST_COPIES]:
        beside = [copy for copy in copies if other.gap(copy) < 0.5 * _BELONGS_METRES]
        if other is not host and beside and (match := _match(other.faces, host.faces)) is not None:
            for copy in sorted(beside, key=other.gap)[:4]:
                pose = pose_of(layout, body, copy)
                yield np.append(apply(match, pose[:3]), pose[3] + yaw_of(match[PLAN, 2]))
