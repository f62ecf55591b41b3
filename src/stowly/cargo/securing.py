"""Where a load is not tight, and so has to be secured before it travels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from stowly.cargo.discs import is_lying
from stowly.cargo.load import Load, components
from stowly.cargo.pairs import meeting
from stowly.cargo.plan import Facing, Securing
from stowly.core.arrays import FloatArray, IntArray

_FACINGS: dict[Facing, tuple[int, int]] = {"front": (0, -1), "door": (0, 1), "right": (1, 1), "left": (1, -1)}
_FILLABLE = 4  # In tolerable voids. A wider gap is more than an airbag or a few boards can fill.


def securing_work(load: Load) -> tuple[Securing, ...]:
    """From the front wall to the door. Nothing where handling sets no limits."""
    if load.crew is None or not len(load):
        return ()
    void, work, tops = load.crew.void, list[Securing](), list[IntArray]()
    on_top = ~load.on_floor & (np.bincount(load.contacts[1], minlength=len(load)) == 0)
    facing_pairs = [_facing_pairs(load, axis, void) for axis in (0, 1)]
    for facing, (axis, sign) in _FACINGS.items():
        # A neighbour that ends below a box's centre of gravity does not keep it from tipping.
        own, others = facing_pairs[axis][::sign]
        held_to = load.low[:, 2].copy()
        np.maximum.at(held_to, own, load.high[others, 2])
        free = (_to_wall(load, axis, sign) > void + load.eps) & (held_to < load.centre[:, 2] - load.eps)
        for boxes in _groups(load, np.flatnonzero(free), axis, void):
            if on_top[boxes].all():
                tops.append(boxes)
            elif not _seen_already(face := _face(load, boxes, held_to, facing, void), work):
                work.append(face)
    work += _loose_tops(load, tops, _FILLABLE * void)
    for boxes in _groups(load, np.flatnonzero(is_lying(load.axes)), 0, void):
        work.append(_securing("chocks", load.low[boxes].min(0), load.high[boxes].max(0), last_box=int(boxes.max())))
    return tuple(sorted(work, key=lambda each: (each.kind != "headboard", each.x, each.y, each.z)))


def _facing_pairs(load: Load, axis: int, void: float) -> tuple[IntArray, IntArray]:
    """(lower, higher) along the axis, of the boxes that face each other across at most a void."""
    first, second = load.pairs_within(np.where(np.arange(3) == axis, void, -2 * load.eps))
    ahead = load.low[second, axis] - load.low[first, axis]
    return np.append(first[ahead > 0], second[ahead < 0]), np.append(second[ahead > 0], first[ahead < 0])


def _seen_already(face: Securing, work: list[Securing]) -> bool:
    """A void between two stacks is found from both sides."""
    middle = np.add(*face.bounds) / 2
    across = (each for each in work if each.kind == face.kind == "void" and each.facing != face.facing)
    return any(((each.bounds[0] <= middle) & (middle <= each.bounds[1])).all() for each in across)


def _to_wall(load: Load, axis: int, sign: int) -> FloatArray:
    return load.extent[axis] - load.high[:, axis] if sign > 0 else load.low[:, axis]


def _groups(load: Load, boxes: IntArray, axis: int, void: float) -> list[IntArray]:
    """Boxes that are free the same way make one face if they are nearly flush, and not far apart across."""
    if not len(boxes):
        return []
    reach = np.full(3, _FILLABLE * void)
    reach[[axis, 2]] = void
    first, second = replace(load, kinds=boxes, low=load.low[boxes], size=load.size[boxes]).pairs_within(reach)
    labels = components(len(boxes), np.append(first, second), np.append(second, first))
    order = np.argsort(labels, kind="stable")
    return np.split(boxes[order], np.flatnonzero(np.diff(labels[order])) + 1)


def _gaps(load: Load, boxes: IntArray, held_to: FloatArray, axis: int, sign: int) -> FloatArray:
    """From each of these boxes, above the height to which it is held, to the next box or the wall that way."""
    low, high = load.low.copy(), load.high - load.eps
    faces, backs = (load.high[:, axis], load.low[:, axis]) if sign > 0 else (-load.low[:, axis], -load.high[:, axis])
    low[:, axis] = high[:, axis] = backs
    sight_low, sight_high = low[boxes], high[boxes]
    sight_low[:, axis], sight_high[:, axis], sight_low[:, 2] = faces[boxes], load.extent[axis], held_to[boxes]
    others = np.flatnonzero(((low <= sight_high.max(0)) & (sight_low.min(0) <= high)).all(1))
    first, second = np.sort(meeting(np.vstack([sight_low, low[others]]), np.vstack([sight_high, high[others]])), 0)
    seen = (first < len(boxes)) & (second >= len(boxes))
    own, gaps = first[seen], _to_wall(load, axis, sign)[boxes]
    apart = backs[others[second[seen] - len(boxes)]] - faces[boxes[own]]
    np.minimum.at(gaps, own[apart > 0], apart[apart > 0])
    return gaps


def _face(load: Load, boxes: IntArray, held_to: FloatArray, facing: Facing, void: float) -> Securing:
    """The region is the gap if it can be filled or lies at the headboard, and otherwise the face itself."""
    axis, sign = _FACINGS[facing]
    gaps, low, high = _gaps(load, boxes, held_to, axis, sign), load.low[boxes].min(0), load.high[boxes].max(0)
    low[2], grounded = held_to[boxes].min(), held_to[boxes] <= load.eps
    faces = (load.high if sign > 0 else load.low)[boxes, axis]
    adrift = facing == "front" and bool((grounded & (gaps >= faces - load.eps)).any())
    fillable = np.median(gaps) <= _FILLABLE * void
    ends = np.append(
        faces, faces + sign * (gaps if adrift else np.minimum(gaps, np.median(gaps) if fillable else void))
    )
    low[axis], high[axis] = ends.min(), ends.max()
    gap = gaps[grounded].min() if adrift else np.median(gaps)
    kind = "headboard" if adrift else "void" if fillable else "loose face"
    return _securing(kind, low, high, facing=facing, gap=_rounded(gap), last_box=int(boxes.max()))


def _loose_tops(load: Load, groups: list[IntArray], apart: float) -> Iterator[Securing]:
    """The steps in the top of a load are too many to list, so those in one stretch of its length make one entry."""
    if not groups:
        return
    boxes = np.unique(np.concatenate(groups))
    boxes = boxes[np.argsort(load.low[boxes, 0], kind="stable")]
    breaks = load.low[boxes[1:], 0] > np.maximum.accumulate(load.high[boxes, 0])[:-1] + apart
    for part in np.split(boxes, np.flatnonzero(breaks) + 1):
        yield _securing("loose top", load.low[part].min(0), load.high[part].max(0), last_box=int(part.max()))


def _securing(kind: str, low: FloatArray, high: FloatArray, **fields: object) -> Securing:
    names, values = ("x", "y", "z", "length", "width", "height"), map(_rounded, (*low, *(high - low)))
    return Securing.from_dict({"kind": kind, **dict(zip(names, values, strict=True)), **fields})


def _rounded(length: float) -> float:
    return float(f"{length:.10g}")
