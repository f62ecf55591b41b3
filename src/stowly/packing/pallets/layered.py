"""The part of a palletised load that is built in whole layers: full pallets, and the bases of mixed ones."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from stowly.core import limits
from stowly.core.arrays import BoolArray, IntArray
from stowly.packing.engine import SETUP_SECONDS, Knapsack, Stacking, in_loading_order, spend_on_layers, stackings
from stowly.packing.instance import BinType, Instance, Packing
from stowly.packing.instance.records import joined
from stowly.packing.search.clock import Clock
from stowly.packing.search.layering import centred
from stowly.packing.search.single import fill_by_search
from stowly.rules import terms as t

_WAYS_TRIED = 12
_FINDING_LAYERS, _SEARCHED_PALLET = 0.3, 0.05  # Of the time left.
_MOST_SEARCH_SECONDS = 0.1
_OPEN_BASES = 12


@dataclass(frozen=True)
class Base:
    """Whole layers of one or more products. It is open if more may go on it."""

    packing: Packing
    is_open: bool


class Layering:
    """Each box type of the instance is one product. `left` and `stock` count down as pallets are built."""

    def __init__(self, instance: Instance, clock: Clock) -> None:
        self.instance, self.boxes, self.clock = instance, instance.boxes, clock
        self.left, self.stock = instance.loadable.copy(), Counter({each: each.stock for each in instance.bin_types})
        self._is_open = instance.rulebook.cargo.is_open[self.boxes.first_item]
        self._knapsacks: dict[BinType, Knapsack] = {}
        self._pallet_of: dict[int, BinType] = {}
        for bin_type in instance.bin_types:
            clock.charge(spend_on_layers(bin_type, self._wanted(bin_type), _FINDING_LAYERS * clock.left))

    def _wanted(self, bin_type: BinType) -> IntArray:
        return np.where(self._is_open, _plenty(bin_type), self.left)

    def _bound_by(self, *kinds: type[t.Term]) -> BoolArray:
        """The products that a hard term of these kinds ties to other boxes, so that the search has to place them."""
        bound = np.zeros(len(self.instance.problem.items), bool)
        for term in (term for term in self.instance.terms if term.hard and isinstance(term, kinds)):
            match term:
                case t.Require(pairs):
                    bound |= ~np.isnan(pairs.first) | ~np.isnan(pairs.second)
                case t.SameContainer(labels) | t.Cluster(labels):
                    bound |= labels >= 0
                case t.CompleteSets(amounts):
                    bound |= amounts > 0
                case _:
                    bound[:] = True
        return bound[self.boxes.first_item]

    def _knapsack(self, bin_type: BinType) -> Knapsack:
        if bin_type not in self._knapsacks:
            self._knapsacks[bin_type] = Knapsack(bin_type, _plenty(bin_type))
        return self._knapsacks[bin_type]

    def full_pallets(self) -> Iterator[tuple[Packing, int | None]]:
        """Each product's full pallet, and how many of it there are; None is as many as fit."""
        free = ~self._bound_by(t.Require, t.SameContainer, t.CompleteSets, t.Custom, t.Balance, t.Axles) | self._is_open
        for box_type in np.flatnonzero(free & ((self.left > 1) | self._is_open)).tolist():
            options = (
                self._fullest(each, box_type) for each in self.stock if self.stock[each] and each.takes[box_type]
            )
            for packing in sorted(filter(None, options), key=_dearness):
                bin_type, count = packing.bin_type, int(packing.counts[box_type])
                self._pallet_of.setdefault(box_type, bin_type)
                if self._is_open[box_type]:
                    self.left[box_type] = 0
                    yield packing, None
                    break
                if count > 1 and (times := int(min(self.stock[bin_type], self.left[box_type] // count))):
                    self.left[box_type] -= times * count
                    self.stock[bin_type] -= times
                    yield packing, times

    def _fullest(self, bin_type: BinType, box_type: int) -> Packing | None:
        """None if there is too little of the product to cover the deck, or to fill a pallet that has no layers."""
        wanted, most = int(self._wanted(bin_type)[box_type]), int(bin_type.most_by_limits[box_type])
        base = self.boxes.volume[box_type] / bin_type.least_edges[box_type, 2]
        if wanted <= most and 3 * wanted * base < bin_type.extent[0] * bin_type.extent[1]:
            return None
        if packing := self._stack(Packing(bin_type, bin_type.fixed[:0]), box_type, most):
            return packing
        knapsack = Knapsack(bin_type, np.where(np.arange(len(self.boxes)) == box_type, wanted, 0))
        fill_by_search(knapsack, self.clock.within(min(_MOST_SEARCH_SECONDS, _SEARCHED_PALLET * self.clock.left)), 1)
        return centred(knapsack.packing()) if knapsack.has_load and knapsack.best.boxes else None

    def _stack(self, below: Packing, box_type: int, most: int) -> Packing | None:
        """With as many whole layers on top as so many boxes make, interlocked if that costs none of them."""
        bin_type, top = below.bin_type, below.reach[2]
        ways = [(way, _in_whole_layers(way, most)) for way in stackings(bin_type, box_type, bin_type.extent[2] - top)]
        ways.sort(key=lambda each: (-each[1], each[0].layers_for(each[1]) * each[0].shape.dz, -each[0].bond.bridging))
        # Interlocked layers share the weight unevenly, so columns may stand where they cannot.
        tried = [*ways[:_WAYS_TRIED], *islice((each for each in ways[_WAYS_TRIED:] if not each[0].bond.bridging), 3)]
        for way, count in tried:
            self.clock.charge(SETUP_SECONDS)
            grids = joined(below.grids, way.grids(count, bin_type.extent, top)) if count else None
            # Box by box in their loading order, as the search will stand them when it tops the pallet up.
            boxes = in_loading_order(Packing(bin_type, grids)) if grids is not None else None
            if boxes is not None and (boxes := self._knapsack(bin_type).whole(boxes)) is not None:
                return Packing(bin_type, boxes)
        return None

    def interlocked(self, box_type: int, count: int) -> Packing | None:
        """So many boxes alone on a pallet, in thinner layers if only those interlock."""
        if (bin_type := self._pallet_of.get(box_type)) is None:
            return None
        ways = [way for way in stackings(bin_type, box_type, bin_type.extent[2], count) if way.bond.bridging]
        for way in sorted(ways, key=lambda way: (way.layers_for(count), -way.bond.bridging))[:_WAYS_TRIED]:
            if (grids := self._knapsack(bin_type).whole(way.grids(count, bin_type.extent))) is not None:
                return Packing(bin_type, grids)
        return None

    def bases(self, fragile: BoolArray) -> list[Packing]:
        """The whole layers that are left: each product's on one pallet, and on heavier cartons than its own."""
        bases: list[Base] = []
        free = ~self._bound_by(t.Require, t.SameContainer, t.CompleteSets, t.Cluster, t.Custom, t.Balance, t.Axles)
        for box_type in sorted(self._pallet_of, key=lambda each: (fragile[each], -self.boxes.weight[each])):
            bin_type = self._pallet_of[box_type]
            empty, most = (
                Packing(bin_type, bin_type.fixed[:0]),
                int(min(self.left[box_type], bin_type.most_by_limits[box_type])),
            )
            if not (free[box_type] and (alone := self._stack(empty, box_type, most))):
                continue
            count, room = int(alone.counts[box_type]), bin_type.extent[2] - alone.reach[2]
            hosts = (
                each
                for each in bases
                if each.is_open and each.packing.bin_type is bin_type and each.packing.reach[2] <= room
            )
            for host in sorted(hosts, key=lambda each: -each.packing.reach[2])[:_OPEN_BASES]:
                if (taller := self._stack(host.packing, box_type, count)) and taller.counts[box_type] == count:
                    bases[bases.index(host)] = Base(taller, not fragile[box_type])
                    break
            else:
                if not self.stock[bin_type]:
                    continue
                self.stock[bin_type] -= 1
                bases.append(Base(alone, not fragile[box_type]))
            self.left[box_type] -= count
        return [base.packing for base in bases]


def _plenty(bin_type: BinType) -> IntArray:
    """More of each product than one pallet holds."""
    return np.minimum(bin_type.volume / bin_type.boxes.volume, limits.MAX_BOXES).astype(np.int64) + 1


def _in_whole_layers(way: Stacking, most: int) -> int:
    return way.count(min(way.layers, way.layers_for(most + 1) - 1))


def _dearness(packing: Packing) -> tuple[float, float]:
    """For each carton: of the pallet, if types have costs, and of the floor that it takes."""
    bin_type, count = packing.bin_type, int(packing.counts.sum())
    return float(bin_type.container.cost or 0) / count, float(
        bin_type.container.length * bin_type.container.width
    ) / count
