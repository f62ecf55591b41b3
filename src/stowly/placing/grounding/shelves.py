"""Which levels of a thing the words mean: its top, its seat, its n-th shelf, its inside."""

from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.placing.errors import NoRoom
from stowly.placing.outline import Constraint
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.patches import Patch, shut_in
from stowly.placing.scene.plan_view import in_space
from stowly.scenes.surfaces import Faces, Surface
from stowly.scenes.transforms import UP

_SLOPE_METRES = 0.08
_SAMPLES = 48
_LEAST_HEADROOM = 0.07
_WITHIN_REACH_METRES = 1.7


@dataclass(frozen=True, eq=False)
class Tier:
    """A level's usable area: with nothing of the thing above it, under more of the thing, or shut in by it."""

    surface: Surface
    open: float
    covered: float
    shut: float

    @property
    def usable(self) -> float:
        return self.open + self.covered


def is_one_board(thing: SceneObject) -> bool:
    """As against a unit that has several shelves."""
    return bool(thing.size[1] < 0.25)


def tiers_of(thing: SceneObject) -> list[Tier]:
    """From the highest down."""
    tiers = []
    for surface in thing.levels:
        faces = surface.faces
        points, upward = faces.sample(_SAMPLES), faces.normals[faces.spread(_SAMPLES), 1] > 0
        above = thing.rays.cast(points + 0.002 * UP, UP)
        roomy, shut = above.distance > _LEAST_HEADROOM, shut_in(thing, points)
        sky = np.isinf(above.distance)
        # An underside is no shelf, even where a thick top leaves room above it.
        shares = sky, roomy & ~sky & ~shut & (upward | (above.normal[:, 1] < 0)), roomy & shut & upward
        tiers.append(Tier(surface, *(float(share.mean() * faces.areas.sum()) for share in shares)))
    return sorted(tiers, key=lambda tier: -tier.surface.offset)


def patches_on(layout: Layout, thing: SceneObject, contact: Constraint) -> list[Patch]:
    if thing.members:
        return [patch for member in thing.members for patch in patches_on(layout, member, contact)]
    tiers = tiers_of(thing)
    if not any(tier.usable or tier.shut for tier in tiers):
        raise NoRoom(f"{thing.title} has no level surface to stand anything on.")
    within = contact.kind == "inside" or contact.level in ("shelf", "covered") or contact.shelf is not None
    costs = _inner(layout, thing, tiers, contact) if within else _outer(layout, thing, tiers, contact)
    return [Patch(layout, thing, tier.surface, cost, within and tier.shut > tier.usable) for tier, cost in costs]


def _outer(layout: Layout, thing: SceneObject, tiers: list[Tier], contact: Constraint) -> list[tuple[Tier, float]]:
    largest = max(tiers, key=lambda tier: tier.open + 0.01 * tier.covered)
    if contact.level == "top":
        return [(next(tier for tier in tiers if tier.open >= 0.25 * largest.open), 0.0)]
    if contact.level == "arm":
        return [
            (tier, 0.0) for tier in tiers if tier.open and 0.08 < tier.surface.offset - largest.surface.offset < 0.35
        ]
    if thing.is_in("with_sills"):  # Its sill, which a frame may roof over.
        return _by_area(tiers, [t.usable * (t.surface.offset < thing.middle) for t in tiers], 0.1)
    if contact.level == "low":
        lower = [tier for tier in tiers if tier.usable and tier.surface.offset < thing.top - 0.05]
        return _by_area(lower, [tier.open + 0.1 * tier.covered for tier in lower], 0.05)
    # People mean a bookcase's shelves by "on the bookcase", and a table's top by "on the table".
    high = largest.surface.offset - layout.floor_height(thing.bottom) > _WITHIN_REACH_METRES
    shelved = thing.is_in("shelved")
    areas = [tier.open * (0.3 if high and shelved else 1) + tier.covered * (0.6 if shelved else 0.03) for tier in tiers]
    if thing.is_in("with_seats"):  # Its seat, which need not be larger than its arms or back.
        return [(_seat(thing, tiers) or largest, 0.0)]
    return _by_area(tiers, areas, 0.2)


def _seat(thing: SceneObject, tiers: list[Tier]) -> Tier | None:
    """What someone dropped onto its middle would land on: a seat slopes, and so spans several levels."""
    across = np.stack(np.meshgrid(*[np.linspace(-0.4, 0.4, 5)] * 2), axis=-1).reshape(-1, 2)
    plan = thing.centre + (across * [thing.reach(axis) for axis in thing.axes]) @ thing.axes
    drops = thing.rays.cast(in_space(plan, thing.top + 0.01), -UP).distance
    if not np.isfinite(drops).any():
        return None
    height = thing.top + 0.01 - np.median(drops[np.isfinite(drops)])
    parts = [tier for tier in tiers if tier.open and abs(tier.surface.offset - height) < _SLOPE_METRES]
    if not parts:
        return None
    faces = Faces(np.vstack([tier.surface.faces.triangles for tier in parts]))
    return Tier(Surface(UP, parts[0].surface.offset, faces), sum(tier.open for tier in parts), 0, 0)


def _by_area(tiers: list[Tier], areas: list[float], least_share: float) -> list[tuple[Tier, float]]:
    shares: FloatArray = np.array(areas) / max([*areas, 1e-9])
    return [(tier, -0.25 * np.log(share)) for tier, share in zip(tiers, shares, strict=True) if share > least_share]


def _inner(layout: Layout, thing: SceneObject, tiers: list[Tier], contact: Constraint) -> list[tuple[Tier, float]]:
    widest = max(tier.usable + tier.shut for tier in tiers)
    inner = [tier for tier in tiers if tier.covered > 0.1 * widest] or [t for t in tiers if t.shut > 0.3 * widest]
    if contact.level == "main" and contact.shelf is None:
        if thing.is_in("vessels", "with_seats") or not inner:
            return _hollows(thing, tiers)
    elif contact.level != "covered" and contact.kind != "inside":
        # The top of a low open rack is a shelf like the others; the top of a bookcase is not.
        top = next((tier for tier in tiers if tier.open > 0.4 * widest), None)
        reachable = top and top.surface.offset - layout.floor_height(thing.bottom) < _WITHIN_REACH_METRES
        if top and top not in inner and (not inner or (reachable and thing.is_in("open_racks"))):
            inner = sorted([top, *inner], key=lambda tier: -tier.surface.offset)
    if contact.shelf is None:
        return _by_area(inner, [tier.usable + tier.shut for tier in inner], 0.1)
    return _numbered(thing, inner, contact.shelf)


def _hollows(thing: SceneObject, tiers: list[Tier]) -> list[tuple[Tier, float]]:
    """Such as the bottom of a bowl."""
    hollow = [tier for tier in tiers if tier.open and tier.surface.offset < thing.top - 0.005]
    if not hollow:
        raise NoRoom(f"{thing.title} has no inside: it is solid or closed.")
    return _by_area(hollow, [tier.open for tier in hollow], 0.15)


def _numbered(thing: SceneObject, inner: list[Tier], number: int) -> list[tuple[Tier, float]]:
    """The shelf that is counted from the top or, below zero, from the bottom. 0 is the middle one."""
    shelves = [tier for tier in inner if tier.usable + tier.shut > 0.3 * max(t.usable + t.shut for t in inner)]
    if abs(number) > len(shelves) or not shelves:
        raise NoRoom(f"{thing.title} has {len(shelves)} {'shelf' if len(shelves) == 1 else 'shelves'}.")
    if number == 0:
        return [(shelves[index], 0.0) for index in sorted({(len(shelves) - 1) // 2, len(shelves) // 2})]
    return [(shelves[number - (number > 0)], 0.0)]
