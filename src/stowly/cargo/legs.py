"""A journey's legs, and what the cargo that is still aboard puts on a vehicle's axles."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stowly.cargo.load import Load


class Leg(NamedTuple):
    after_stop: int | None
    """None for the first leg."""
    front: float
    rear: float


def axle_loads(load: Load, front_x: float, rear_x: float) -> Iterator[Leg]:
    """By the lever rule, for each leg with cargo aboard. Boxes with no stop stay to the end."""
    stops = np.nan_to_num(load.stops, nan=np.inf)
    levels, leg = np.unique(stops, return_inverse=True)
    on_rear = load.weight * (load.centre[:, 0] - front_x) / (rear_x - front_x)
    totals, rears = (np.bincount(leg, each)[::-1].cumsum()[::-1].tolist() for each in (load.weight, on_rear))
    for after, total, rear in zip([None, *levels[:-1].tolist()], totals, rears, strict=False):
        yield Leg(None if after is None else int(after), total - rear, rear)
