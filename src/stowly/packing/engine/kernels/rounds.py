"""The true contacts of cylinders. An upright one touches with its disc, and a lying one carries only in a groove."""

import math

from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.geometry import shared_footprint
from stowly.packing.engine.kernels.records import BoxType, Column, Job, Layout

BOX, ALONG, ACROSS, UPRIGHT = range(4)
"""A column's `form`. A lying cylinder is named for the way in which its axis runs."""
_SQUARE_INSET = (1 - 0.5**0.5) / 2
_TOUCH = 5e-4  # Of a diameter: how far apart whole grid units may leave two circles that touch.


@inner
def set_form(column: Column, box_type: BoxType) -> None:
    """Only the square within an upright one's disc counts as its core."""
    diameter = box_type.diameter
    upright = box_type.stands and column.x1 - column.x0 == column.y1 - column.y0
    column.form = UPRIGHT if upright else ALONG if column.y1 - column.y0 == diameter else ACROSS
    inset = math.ceil(_SQUARE_INSET * diameter) * (column.form == UPRIGHT)
    column.core_x0, column.core_y0 = column.x0 + inset, column.y0 + inset
    column.core_x1, column.core_y1 = column.x1 - inset, column.y1 - inset


@inner
def _quarter(x: float, y: float) -> float:
    """The signed area of the unit disc between its centre and the corner (x, y)."""
    sign, x, y = math.copysign(1.0, x * y), min(abs(x), 1.0), min(abs(y), 1.0)
    bend = min(x, math.sqrt(1 - y * y))
    return sign * (
        bend * y + (math.asin(x) + x * math.sqrt(1 - x * x) - math.asin(bend) - bend * math.sqrt(1 - bend * bend)) / 2
    )


@inner
def _lens(first: float, second: float, apart: float) -> float:
    """The area that two discs of these radii share."""
    if apart <= abs(first - second):
        return math.pi * min(first, second) ** 2
    area = 0.0
    for own, other in ((first, second), (second, first)):
        angle = math.acos(max(-1.0, min(1.0, (apart**2 + own**2 - other**2) / (2 * apart * own))))
        area += own**2 * (angle - math.sin(2 * angle) / 2)
    return area


@inner
def true_contact(upper: Column, lower: Column) -> float:
    """For two whose bounds meet. A lying one is chocked, so it bears on its whole footprint."""
    if lower.form in (ALONG, ACROSS):
        return 0.0
    if UPRIGHT not in (upper.form, lower.form):
        return shared_footprint(upper, lower)
    disc, other = (upper, lower) if upper.form == UPRIGHT else (lower, upper)
    radius, x, y = (disc.x1 - disc.x0) / 2, (disc.x0 + disc.x1) / 2, (disc.y0 + disc.y1) / 2
    if other.form == UPRIGHT:
        apart = math.hypot((other.x0 + other.x1) / 2 - x, (other.y0 + other.y1) / 2 - y)
        return _lens(radius, (other.x1 - other.x0) / 2, apart)
    x0, x1, y0, y1 = (other.x0 - x) / radius, (other.x1 - x) / radius, (other.y0 - y) / radius, (other.y1 - y) / radius
    area = _quarter(x1, y1) - _quarter(x0, y1) - _quarter(x1, y0) + _quarter(x0, y0)
    return area * radius**2 if area > 1e-12 else 0.0


@inner
def cradle(job: Job, layout: Layout, column: Column) -> bool:
    """Rest a lying cylinder in the groove between two like it, or between one and a side wall, if it is in one."""
    diameter, along = column.z1 - column.z0, column.form == ALONG
    low_side = along and job.side_walls > 0 and column.y0 == 0
    high_side = along and job.side_walls > 0 and column.y1 == job.width
    for c in range(layout.tally.columns):
        lower = layout.columns[c]
        aside, ahead = (
            (lower.y0 - column.y0, lower.x0 - column.x0) if along else (lower.x0 - column.x0, lower.y0 - column.y0)
        )
        gap = math.hypot(aside, column.z0 - lower.z0) - diameter
        alike = lower.box_type == column.box_type and lower.form == column.form
        if alike and not ahead and 4 * abs(aside) >= diameter and lower.z0 < column.z0 and gap <= _TOUCH * diameter:
            low_side, high_side, area = low_side or aside < 0, high_side or aside > 0, shared_footprint(column, lower)
            if job.loads and column.last < len(layout.contacts):
                layout.contacts[column.last].lower, layout.contacts[column.last].area = c, area
                column.last += 1
            column.resting += area
    layout.tally.work += layout.tally.columns >> 2
    return low_side and high_side and column.resting > 0
