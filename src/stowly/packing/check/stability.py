"""Whether a load stands: vertical forces at the contacts must be able to balance every box, with no help from walls."""

from collections.abc import Callable
from math import cos, pi, sin

import numpy as np

from stowly.cargo.load import Load
from stowly.core.arrays import IntArray

Point = tuple[float, float]

_CLEARANCE = 0.005  # of a box's edge, by which its centre must be inside what carries it
_INSET = 1e-3  # of a contact's size: a force on the very edge would be a knife-edge balance
_DISC = [((1 + cos(turn * pi / 8)) / 2, (1 + sin(turn * pi / 8)) / 2) for turn in range(16)]


def stands(load: Load) -> bool:
    return bool((load.support > 1 - 1e-12).all()) or _stands_for_any_weights(load) or _forces_balance(load)


def _bearing(load: Load) -> tuple[IntArray, IntArray]:
    """(upper, lower) where a force can pass. The crown of a lying cylinder takes none."""
    upper, lower, area = load.contacts
    return upper[area > 0], lower[area > 0]


def _stands_for_any_weights(load: Load) -> bool:
    """A quick proof, which the searches' loads always have.

    A box can pass to the floor any force within the convex hull of where it meets such regions of the boxes beneath.
    """
    upper, lower = _bearing(load)
    beneath: list[list[int]] = [[] for _ in range(len(load))]
    for above, below in zip(upper.tolist(), lower.tolist(), strict=True):
        beneath[above].append(below)
    footprints = np.hstack([load.low[:, :2], load.high[:, :2]]).tolist()
    covered, outline = (load.support > 1 - 1e-12).tolist(), _outlines(load)
    cradled = load.cradled.tolist() if load.has_cylinders else [False] * len(load)
    firm: dict[int, list[Point]] = {}  # Only for boxes that are not firm all over.
    for box in np.argsort(load.low[:, 2]).tolist():
        if cradled[box] or (covered[box] and not any(below in firm for below in beneath[box])):
            continue
        regions, own = (firm[below] if below in firm else outline(below) for below in beneath[box]), outline(box)
        firm[box] = hull = _hull([point for region in regions for point in _clip(region, own)])
        if not _surrounds_centre(hull, footprints[box]):
            return False
    return True


def _outlines(load: Load) -> Callable[[int], list[Point]]:
    """Gives a box's footprint anticlockwise or, for an upright cylinder, a polygon within it."""
    lows, highs, upright = load.low[:, :2].tolist(), load.high[:, :2].tolist(), (load.axes == 2).tolist()

    def outline(box: int) -> list[Point]:
        (x0, y0), (x1, y1) = lows[box], highs[box]
        if upright[box]:
            return [(x0 + (x1 - x0) * x, y0 + (y1 - y0) * y) for x, y in _DISC]
        return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]

    return outline


def _clip(polygon: list[Point], outline: list[Point]) -> list[Point]:
    for (ax, ay), (bx, by) in zip(outline, outline[1:] + outline[:1], strict=True):
        depths = [(bx - ax) * (y - ay) - (by - ay) * (x - ax) for x, y in polygon]
        if min(depths, default=0) >= 0:
            continue
        kept = []
        for index, ((x, y), depth) in enumerate(zip(polygon, depths, strict=True)):
            (last_x, last_y), last_depth = polygon[index - 1], depths[index - 1]
            if depth * last_depth < 0:
                share = last_depth / (last_depth - depth)
                kept.append(
                    (
                        ax if ax == bx else last_x + (x - last_x) * share,
                        ay if ay == by else last_y + (y - last_y) * share,
                    )
                )
            if depth >= 0:
                kept.append((x, y))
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

    volume, known = load.volume, load.weight > 0
    density = np.median(load.weight[known] / volume[known]) if known.any() else 1.0
    mass = np.where(known, load.weight, density * volume)
    (upper, lower), outline, held = _bearing(load), _outlines(load), load.on_floor | load.cradled
    patches = [
        np.reshape(_clip(outline(a), outline(b)), (-1, 2)) for a, b in zip(upper.tolist(), lower.tolist(), strict=True)
    ]
    corners = [len(patch) for patch in patches]
    if not sum(corners):
        return bool(held.all())
    points = np.vstack([patch + 2 * _INSET * (patch.mean(0) - patch) for patch in patches if len(patch)])
    # Each force pushes its upper box up and its lower box down; each box that nothing else holds has three equations.
    boxes, forces = np.concatenate([upper.repeat(corners), lower.repeat(corners)]), np.tile(np.arange(len(points)), 2)
    signs = np.repeat([1.0, -1.0], len(points)) * ~held[boxes]
    arms = (points[forces] - load.centre[boxes, :2]) / load.size[boxes, :2]
    values = signs[:, None] * np.column_stack([np.ones(len(boxes)), arms])
    rows = 3 * boxes[:, None] + np.arange(3)
    matrix = coo_array((values.ravel(), (rows.ravel(), forces.repeat(3))), (3 * len(load), len(points)))
    weights = np.outer(np.where(held, 0, mass / mass.mean()), [1, 0, 0]).ravel()
    return bool(linprog(np.zeros(len(points)), A_eq=matrix, b_eq=weights).status == 0)
