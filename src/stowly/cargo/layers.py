"""A load that is built from above, as the layers that a picker lays."""

from typing import NamedTuple

import numpy as np

from stowly.cargo.load import Load
from stowly.cargo.problem import SQUARELY
from stowly.core.arrays import IntArray


class Layer(NamedTuple):
    """One pattern, and the layers that have it: their numbers from 1, and the boxes of the first."""

    numbers: list[int]
    boxes: IntArray


def layers_of(load: Load) -> list[Layer]:
    """A layer is the boxes that stand at one height."""
    _, level = np.unique(np.round(load.low[:, 2] / (1e3 * load.eps)), return_inverse=True)
    order, alike = np.argsort(level, kind="stable"), dict[bytes, Layer]()
    for number, boxes in enumerate(np.split(order, np.flatnonzero(np.diff(level[order])) + 1) if len(load) else (), 1):
        rows = np.column_stack([load.kinds[boxes], load.low[boxes, :2], load.size[boxes]])
        alike.setdefault(rows[np.lexsort(rows.T)].tobytes(), Layer([], boxes)).numbers.append(number)
    return list(alike.values())


def interlocked_share(load: Load) -> float:
    """Of the boxes that are off the floor, those that bridge two or more."""
    upper, _, area = load.contacts
    largest = np.zeros(len(load))
    np.maximum.at(largest, upper, area)
    bridging = load.resting_area - largest >= (1 - SQUARELY) * load.base_area * (1 - 1e-9)
    return float(bridging[~load.on_floor].mean()) if len(upper) else 0.0
