"""Whether a load stands: vertical forces at the contacts must be able to balance every box, with no help from walls."""

import numpy as np

from stowly.cargo.load import Load

Point = tuple[float, float]

_CLEARANCE = 0.005  # of a box's edge, by which its centre must be inside what carries it
_INSET = 1e-3  # of a contact's size: a force on the very edge would be a knife-edge balance


def stands(load: Load) -> bool:
    return bool((load.support > 1 - 1e-12).all()) or _stands_for_any_weights(load) or _forces_balance(load)


def _stands_for_any_weights(load: Load) -> bool:
    """A quick proof, which the searches' loads always have.

    A box can pass to the floor any force within the convex hull of where it meets such regions of the boxes beneath.
    """
    upper, lower, _ = load.contacts
    beneath: list[list[int]] = [[] for _ in range(len(load))]
    for above, below in zip(upper.tolist(), lower.tolist(), strict=True):
        beneath[above].append(below)
    footprints = np.hstack([load.low[:, :2], load.high[:, :2]]).tolist()
    covered = (load.support > 1 - 1e-12).tolist()
    firm: dict[int, list[Point]] = {}  # Only for boxes that are not firm all over.
    for box in np.argsort(load.low[:, 2]).tolist():
        if covered[box] and not any(below in firm for below in beneath[box]):
            continue
        footprint = footprints[box]
        regions = (firm[below] if below in firm else _corners(footprints[below]) for below in beneath[box])
        firm[box] = hull = _hull([point for region in regions for point in _clip(region, footprint)])
        if not _surrounds_centre(hull, footprint):
            return False
    return True


def _corners(rectangle: list[float]) -> list[Point]:
    x0, y0, x1, y1 = rectangle
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def _clip(polygon: list[Point], rectangle: list[float]) -> list[Point]:
    for side, bound in enumerate(rectangle):
        axis, sign = side % 2, 1 if side < 2 else -1
        depths = [sign * (point[axis] - bound) for point in polygon]
        if min(depths, default=0) >= 0:
            continue
        kept = []
        for index, (point, depth) in enumerate(zip(polygon, depths, strict=True)):
            last, last_depth = polygon[index - 1], depths[index - 1]
            if depth * last_depth < 0:
                along = last[1 - axis] + (point[1 - axis] - last[1 - axis]) * last_depth / (last_depth - depth)
                kept.append((along, bound) if axis else (bound, along))
            if depth >= 0:
                kept.append(point)
        polygon = kept
    return polygon


def _hull(points: list[Point]) -> list[Point]:
    """Anticlockwise, by the monotone chain."""
    points, hull = sorted(set(points)), []
    for run in (points, points[::-1]):
        chain: list[Point] = []
        for x, y in run:
            while len(chain) > 1:
                (ax, ay), (bx, by) = chain[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                chain.pop()
            chain.append((x, y))
        hull += chain[:-1]
    return hull


def _surrounds_centre(hull: list[Point], footprint: list[float]) -> bool:
    x0, y0, x1, y1 = footprint
    x, y, clear_x, clear_y = (x0 + x1) / 2, (y0 + y1) / 2, _CLEARANCE * (x1 - x0), _CLEARANCE * (y1 - y0)
    return len(hull) > 2 and all(
        (bx - ax) * (y - ay) - (by - ay) * (x - ax) >= abs(bx - ax) * clear_y + abs(by - ay) * clear_x
        for (ax, ay), (bx, by) in zip(hull, hull[1:] + hull[:1], strict=True)
        if abs(bx - ax) + abs(by - ay) > 1e-6 * (clear_x + clear_y)
    )


def _forces_balance(load: Load) -> bool:
    """The exact question for these weights, as a linear programme. An unknown weight goes by volume."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    volume, known = load.size.prod(1), load.weight > 0
    density = np.median(load.weight[known] / volume[known]) if known.any() else 1.0
    mass = np.where(known, load.weight, density * volume)
    upper, lower, _ = load.contacts
    if not len(upper):
        return bool(load.on_floor.all())
    low, high = (
        np.maximum(load.low[upper], load.low[lower])[:, :2],
        np.minimum(load.high[upper], load.high[lower])[:, :2],
    )
    shares = np.array([[_INSET, _INSET], [_INSET, 1 - _INSET], [1 - _INSET, _INSET], [1 - _INSET, 1 - _INSET]])
    points = (low[:, None] + shares * (high - low)[:, None]).reshape(-1, 2)
    # Each force pushes its upper box up and its lower box down; each box off the floor has three equations.
    boxes, forces = np.concatenate([upper.repeat(4), lower.repeat(4)]), np.tile(np.arange(len(points)), 2)
    signs = np.repeat([1.0, -1.0], len(points)) * ~load.on_floor[boxes]
    arms = (points[forces] - load.centre[boxes, :2]) / load.size[boxes, :2]
    values = signs[:, None] * np.column_stack([np.ones(len(boxes)), arms])
    rows = 3 * boxes[:, None] + np.arange(3)
    matrix = coo_array((values.ravel(), (rows.ravel(), forces.repeat(3))), (3 * len(load), len(points)))
    weights = np.outer(np.where(load.on_floor, 0, mass / mass.mean()), [1, 0, 0]).ravel()
    return bool(linprog(np.zeros(len(points)), A_eq=matrix, b_eq=weights).status == 0)
