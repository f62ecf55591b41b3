"""What lies against each face of a space, and how much of it a block would touch.

Coordinates here start at the space's anchored corner and grow into the space.
"""

import math

from stowly.core.arrays import FloatArray
from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.geometry import bucket_of, first_past, footprints_overlap
from stowly.packing.engine.kernels.records import Layout, Setup, Space

MOST_FACES = 48
TOUCH = 0.04  # A gap of up to this share of the block's edge counts as contact.
BOTTOM, ABOVE = 4, 5  # Faces are numbered 2 * axis, plus 1 for the far side.

Triple = tuple[float, float, float]


@inner
def _local(low: int, high: int, start: int, end: int, flipped: int) -> tuple[float, float]:
    return (float(end - high), float(end - low)) if flipped else (float(low - start), float(high - start))


@inner
def _add_face(faces: FloatArray, face: int, gap: float, u: tuple[float, float], v: tuple[float, float]) -> None:
    """Row 0 of each face holds its count; the others (gap, u0, u1, v0, v1) of a rectangle beyond it."""
    count = int(faces[face, 0, 0])
    if count + 1 < MOST_FACES:
        faces[face, 0, 0] = row = count + 1
        faces[face, row, 0], faces[face, row, 1], faces[face, row, 2] = gap, u[0], u[1]
        faces[face, row, 3], faces[face, row, 4] = v[0], v[1]


@inner
def _merge_last_tops(faces: FloatArray) -> None:
    """Join the newest two tops while they form a rectangle, so that a grid's columns become one."""
    row = int(faces[BOTTOM, 0, 0])
    while row > 1:
        a, b = faces[BOTTOM, row - 1], faces[BOTTOM, row]
        same_u, same_v = a[1] == b[1] and a[2] == b[2], a[3] == b[3] and a[4] == b[4]
        if not ((same_u and (a[3] == b[4] or a[4] == b[3])) or (same_v and (a[1] == b[2] or a[2] == b[1]))):
            break
        a[1], a[2], a[3], a[4] = min(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3]), max(a[4], b[4])
        row -= 1
    faces[BOTTOM, 0, 0] = row


@inner
def survey(setup: Setup, layout: Layout, space: Space, faces: FloatArray) -> None:
    """List what lies against each face of the space."""
    job, flip = setup.job, space.flip
    length, width, height = float(space.x1 - space.x0), float(space.y1 - space.y0), float(space.z1 - space.z0)
    on_tops = job.supported and space.z0 > 0
    walls = (
        _local(0, job.x, space.x0, space.x1, flip & 1),
        _local(0, job.y, space.y0, space.y1, flip & 2),
        _local(0, job.z, space.z0, space.z1, flip & 4),
    )
    everywhere = (0.0, math.inf)
    for face in range(6):
        faces[face, 0, 0] = 0
        size = (length, width, height)[face >> 1]
        gap = walls[face >> 1][1] - size if face & 1 else -walls[face >> 1][0]
        if gap <= TOUCH * size and not (on_tops and face == BOTTOM):
            _add_face(faces, face, gap, everywhere, everywhere)
    reach_x, reach_y, reach_z = int(TOUCH * length), int(TOUCH * width), int(TOUCH * height)
    for i in range(first_past(layout.solids, layout.tally.solids, space.x0 - reach_x - 1), layout.tally.solids):
        a = layout.solids[i]
        gap_x, gap_y = max(a.x0 - space.x1, space.x0 - a.x1), max(a.y0 - space.y1, space.y0 - a.y1)
        gap_z = max(a.z0 - space.z1, space.z0 - a.z1)
        if (
            (gap_x > reach_x)
            | (gap_y > reach_y)
            | (gap_z > reach_z)
            | (int(gap_x < 0) + int(gap_y < 0) + int(gap_z < 0) != 2)
        ):
            continue
        x, y = _local(a.x0, a.x1, space.x0, space.x1, flip & 1), _local(a.y0, a.y1, space.y0, space.y1, flip & 2)
        z = _local(a.z0, a.z1, space.z0, space.z1, flip & 4)
        if gap_x >= 0:
            _add_face(faces, int(x[1] > 0), float(gap_x), y, z)
        elif gap_y >= 0:
            _add_face(faces, 2 + int(y[1] > 0), float(gap_y), x, z)
        elif z[1] > 0 or not on_tops:
            _add_face(faces, 4 + int(z[1] > 0), float(gap_z), x, y)
    c = layout.levels[bucket_of(space.z0)] if on_tops else -1
    while c >= 0:
        top = layout.columns[c]
        c = top.next
        if top.z1 == space.z0 and footprints_overlap(top, space) and setup.box_types[top.box_type].stackable:
            x, y = (
                _local(top.x0, top.x1, space.x0, space.x1, flip & 1),
                _local(top.y0, top.y1, space.y0, space.y1, flip & 2),
            )
            _add_face(faces, BOTTOM, 0.0, x, y)
            _merge_last_tops(faces)


@inner
def touching(faces: FloatArray, face: int, gap: float, u: float, du: float, v: float, dv: float) -> tuple[float, float]:
    """Area of a block's face within `gap` of something, and the length of its upper edge that is level with that."""
    area = level = 0.0
    for row in range(1, int(faces[face, 0, 0]) + 1):
        if faces[face, row, 0] <= gap:
            along = max(0.0, min(u + du, faces[face, row, 2]) - max(u, faces[face, row, 1]))
            area += along * max(0.0, min(v + dv, faces[face, row, 4]) - max(v, faces[face, row, 3]))
            level += along * (faces[face, row, 4] == dv)
    return min(area, du * dv), level


@inner
def platform(faces: FloatArray, length: float, width: float) -> tuple[float, float, float, float, float]:
    """Where the tops beneath a space begin and end along x, the same along y, and their area."""
    start_x, start_y, end_x, end_y, area = length, width, 0.0, 0.0, 0.0
    for row in range(1, int(faces[BOTTOM, 0, 0]) + 1):
        top = faces[BOTTOM, row]
        x0, x1, y0, y1 = max(0.0, top[1]), min(length, top[2]), max(0.0, top[3]), min(width, top[4])
        start_x, start_y, end_x, end_y = min(start_x, x0), min(start_y, y0), max(end_x, x1), max(end_y, y1)
        area += (x1 - x0) * (y1 - y0)
    return start_x, end_x, start_y, end_y, area


@inner
def most_contact(room: Triple, size: Triple, x: float, y: float) -> float:
    """A cheap bound on the area touched, since a face with open space before it touches nothing."""
    (length, width, height), (dx, dy, dz) = room, size
    sides = dy * dz * (1 + (length - x - dx <= TOUCH * dx)) + dx * dz * (1 + (width - y - dy <= TOUCH * dy))
    return sides + dx * dy * (1 + (height - dz <= TOUCH * dz))


@inner
def contact_above_base(faces: FloatArray, room: Triple, size: Triple, x: float, y: float) -> tuple[float, float]:
    """The area touched by a block's sides and top, and the length of its top's edge that is level with another."""
    (length, width, height), (dx, dy, dz) = room, size
    near_x = touching(faces, 0, TOUCH * dx - x, y, dy, 0.0, dz)
    far_x = touching(faces, 1, TOUCH * dx - (length - x - dx), y, dy, 0.0, dz)
    near_y = touching(faces, 2, TOUCH * dy - y, x, dx, 0.0, dz)
    far_y = touching(faces, 3, TOUCH * dy - (width - y - dy), x, dx, 0.0, dz)
    above = touching(faces, ABOVE, TOUCH * dz - (height - dz), x, dx, y, dy)[0]
    return above + near_x[0] + far_x[0] + near_y[0] + far_y[0], near_x[1] + far_x[1] + near_y[1] + far_y[1]
