"""A built pallet as cargo: its outside, its weight, and what its top can carry."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from stowly.cargo.charges import gross_weight
from stowly.cargo.discs import is_lying
from stowly.cargo.item import Item
from stowly.cargo.problem import Problem
from stowly.core.arrays import FloatArray

if TYPE_CHECKING:
    from stowly.cargo.load import Load

# The deck of the pallet above is stiff, so a top need not be solid to carry it.
_LEVEL_AREA, _LEVEL_SPAN = 0.6, 0.75


def _deck(load: "Load") -> tuple[FloatArray, FloatArray]:
    overhang = np.full(2, float(load.container.overhang or 0))
    return overhang, load.extent[:2] - overhang


def footprint(load: "Load") -> tuple[FloatArray, FloatArray]:
    """The low and high corners, (2,), of the deck and whatever overhangs it."""
    low, high = _deck(load)
    return np.minimum(low, load.low[:, :2].min(0)), np.maximum(high, load.high[:, :2].max(0))


def top_limit(load: "Load", limits: FloatArray | float = np.inf) -> float:
    """The most weight that another pallet on it may have; 0 if none may go there.

    `limits` are the most that each box may carry, besides its item's own limit.
    """
    top, (low, high) = load.high[:, 2] >= load.high[:, 2].max() - load.eps, _deck(load)
    span = load.high[top, :2].max(0) - load.low[top, :2].min(0)
    level = (
        load.base_area[top].sum() >= _LEVEL_AREA * (high - low).prod() and (span >= _LEVEL_SPAN * (high - low)).all()
    )
    if not level or is_lying(load.axes[top]).any() or not load.of_items(lambda item: item.stackable)[top].all():
        return 0.0
    limits = np.minimum(limits, load.of_items(lambda item: np.inf if item.max_load is None else item.max_load))
    pressure = top * load.base_area / load.base_area[top].sum()
    shares, payload = pressure + load.handed_down(pressure), load.container.max_weight
    by_boxes = ((limits - load.carried)[shares > 0] / shares[shares > 0]).min()
    return max(0.0, min(float(by_boxes), np.inf if payload is None else float(payload) - load.weight.sum()))


def as_item(load: "Load", label: str, most_on_top: float | None, quantity: int | None) -> Item:
    items = [load.problem.items[kind] for kind in np.unique(load.kinds).tolist()]
    (low, high), weighed = footprint(load), any(item.weight is not None for item in items)
    return Item.from_dict(
        {
            "name": label,
            **dict(zip(("length", "width"), (high - low).round(9), strict=True)),
            "height": round(float(load.container.deck or 0) + load.high[:, 2].max(), 9),
            "weight": round(gross_weight(load.container, load.weight.sum()), 9) if weighed else None,
            "quantity": quantity,
            "stackable": most_on_top != 0,
            "max_load": most_on_top or None,
            "stop": min((item.stop for item in items if item.stop is not None), default=None),
            "priority": max(item.priority for item in items),
            "loaded_by": "forklift",
            "tags": sorted({tag for item in items for tag in item.tags}),
        }
    )


def with_pallets(problem: Problem, pallets: Iterable[Item]) -> Problem:
    """The problem whose items are its own, and then these."""
    return problem.model_copy(update={"items": (*problem.items, *pallets)})
