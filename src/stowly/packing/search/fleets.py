"""The fleets that the bounds allow for some cargo. A fleet is a choice of containers, with nothing in them yet."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from stowly.cargo import Plan
from stowly.core.arrays import IntArray
from stowly.packing.instance import BinType, Instance
from stowly.packing.instance.scale import SLACK
from stowly.packing.objective import Price, Solution, price_of
from stowly.packing.search import bounds
from stowly.rules import Rulebook

Fleet = tuple[BinType, ...]

_MOST_STEPS = 1500
SECONDS_PER_STEP = 1.5e-5
"""Nominal."""


class CheaperFleets:
    """Iterates over the fleets that might take all the cargo at a lower price than `limit`.

    `stock` says how many of each bin type may be used. Those that already have boxes in them are in every fleet.
    """

    def __init__(self, cargo: IntArray, stock: Mapping[BinType, float], limit: Price) -> None:
        self._cargo, self._stock, self._limit = cargo, stock, limit
        self._started = tuple(bin_type for bin_type in stock if bin_type.ordinal is not None)
        useful = (b for b in stock if b.ordinal is None and b.takes[cargo > 0].any())
        self._optional = sorted(useful, key=lambda bin_type: -bin_type.volume)
        self.steps = 0

    @property
    def exhaustive(self) -> bool:
        """After iterating: whether it found every such fleet, or gave up because there are too many to try."""
        return self.steps < _MOST_STEPS

    def __iter__(self) -> Iterator[Fleet]:
        if not (self._started or self._optional):
            return iter(())
        boxes = (*self._started, *self._optional)[0].boxes
        volume = float(self._cargo @ boxes.volume) / SLACK - sum(bin_type.volume for bin_type in self._started)
        return self._extended(self._started, 0, volume)

    def _extended(self, fleet: Fleet, first: int, volume: float) -> Iterator[Fleet]:
        """The fleet, and those that add bins from the `first` type on. `volume` is the cargo's beyond its own."""
        if volume <= 0 and fleet and might_take(fleet, self._cargo):
            yield fleet
        price = price_of(fleet)
        for index, bin_type in enumerate(self._optional[first:], first):
            affordable = (self._limit.cost - price.cost) * SLACK / bin_type.cost if bin_type.cost else math.inf
            for count in range(int(min(self._stock[bin_type], self._cargo.sum() - len(fleet), affordable)), 0, -1):
                larger, rest = fleet + (bin_type,) * count, volume - count * bin_type.volume
                self.steps += 1
                if not self.exhaustive:
                    return
                if index + 1 == len(self._optional) and rest > 0:
                    break
                if (dearer := price_of(larger)) < self._limit and self._could_add(rest, index + 1, dearer):
                    yield from self._extended(larger, index + 1, rest)

    def _could_add(self, volume: float, first: int, price: Price) -> bool:
        """Whether the money that is left buys so much more room."""
        rates = (bin_type.cost / bin_type.volume for bin_type in self._optional[first:])
        return volume <= 0 or price.cost + volume * min(rates, default=math.inf) <= self._limit.cost * SLACK


def might_take(fleet: Fleet, cargo: IntArray) -> bool:
    """False only if these bins cannot take all the cargo."""
    if len(fleet) == 1:
        return bounds.could_hold(fleet[0], cargo)
    counts, boxes = Counter(fleet), fleet[0].boxes
    takers = np.sum([bin_type.takes for bin_type in counts], axis=0)
    if not takers[cargo > 0].all() or cargo @ boxes.weight > SLACK * sum(bin_type.payload for bin_type in fleet):
        return False
    # What only one type takes has to fit in those of that type.
    if any(bounds.fewest_bins(each, cargo * (each.takes & (takers == 1))) > n for each, n in counts.items()):
        return False
    return float(cargo @ boxes.volume) <= SLACK * sum(n * bounds.most_volume(each, cargo) for each, n in counts.items())


def tightness(fleet: Fleet, cargo: IntArray) -> float:
    """The share of the fleet's volume or payload that the cargo takes, whichever is more."""
    boxes, payload = fleet[0].boxes, sum(bin_type.payload for bin_type in fleet)
    by_volume = cargo @ boxes.volume / sum(bin_type.volume for bin_type in fleet)
    return float(max(by_volume, cargo @ boxes.weight / payload if payload else 0))


def cannot_be_cheaper(solution: Solution) -> bool:
    """Whether no other choice of containers can place more of the cargo, or place it for less."""
    instance, packings = solution.instance, solution.packings
    cargo, stock = instance.loadable, {bin_type: bin_type.stock for bin_type in instance.bin_types}
    if (solution.placed < cargo).any():
        if instance.boxes.levels.any() or len(packings) < sum(stock.values()):
            return False
        return all(p.counts @ instance.boxes.volume * SLACK >= bounds.most_volume(p.bin_type, cargo) for p in packings)
    fleets = CheaperFleets(cargo, stock, solution.price)
    return next(iter(fleets), None) is None and fleets.exhaustive


def might_need_fewer(plan: Plan, rulebook: Rulebook) -> bool:
    """False only if no fleet of fewer containers can take the cargo. A batch spends its time on the other orders."""
    if plan.optimal or len(plan.containers) < 2 or plan.pallets is not None:
        return False
    instance = Instance(rulebook)
    stock = {bin_type: bin_type.stock for bin_type in instance.bin_types}
    dearest = max(bin_type.cost for bin_type in stock)
    fleets = CheaperFleets(
        instance.loadable, stock, Price(dearest * (len(plan.containers) - 1), len(plan.containers), 0)
    )
    return any(len(fleet) < len(plan.containers) for fleet in fleets) or not fleets.exhaustive
