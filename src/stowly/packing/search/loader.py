"""Filling containers one after another, until the cargo or the stock runs out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine import SETUP_SECONDS, Knapsack
from stowly.packing.instance import BinType, Instance, Packing
from stowly.packing.search import bounds
from stowly.packing.search.clock import Clock
from stowly.packing.search.fleets import Fleet, might_take
from stowly.packing.search.sharing import Sharing
from stowly.packing.search.single import Fill

_TYPES_COMPARED = 4
_USUAL_FILL = 0.9
_BEFORE_TRIMMING = 0.8  # Of a container's time. The rest is for filling it again, if it splits a group.
_NOWHERE_ELSE = 100.0  # How much more a box is worth in the last bin that can take it.


@dataclass(frozen=True)
class Turn:
    """How one pass over the cargo chooses."""

    clock: Clock
    effort: float | None
    """The seconds for each container. None shares out all the time there is."""
    values: FloatArray
    """Of one box of each type."""
    noise: float = 0.0
    payload: float = np.inf
    on_better: Callable[[Knapsack], None] | None = None
    """Called as the load of a lone container improves."""


class Loader:
    def __init__(self, instance: Instance, fill: Fill, threads: int, rng: np.random.Generator) -> None:
        self.instance, self._boxes, self._fill, self._threads, self._rng = instance, instance.boxes, fill, threads, rng
        self.sharing = Sharing(instance)

    def stock(self, used: Sequence[Packing]) -> dict[BinType, float]:
        counts = Counter(packing.bin_type for packing in used)
        return {each: each.stock - counts[each] for each in self.instance.bin_types if counts[each] < each.stock}

    def rest(self, packings: Sequence[Packing]) -> IntArray:
        """The cargo that may go in further containers."""
        cargo = self.instance.loadable
        for packing in packings:
            cargo = self.sharing.remaining(cargo, packing)
        return cargo

    def complete(self, kept: Sequence[Packing], turn: Turn, *, may_give_up: bool = True) -> list[Packing]:
        """Add containers to those `kept`, choosing each in turn. If it `may_give_up`, it stops when the time is up."""
        packings, cargo = list(kept), self.rest(kept)
        for bin_type in self.stock(packings):
            if bin_type.ordinal is not None:
                packings.append(self._fill_next(bin_type, cargo, packings, turn))
                cargo = self.sharing.remaining(cargo, packings[-1])
        while cargo.any() and (packing := self._choose_next(cargo, packings, turn)):
            packings.append(packing)
            cargo = self.sharing.remaining(cargo, packing)
            repeats = self._repeats(packing, cargo, packings, turn)
            packings += [packing] * repeats
            cargo = cargo - repeats * packing.counts
            if may_give_up and not turn.clock.left and turn.effort is not None:
                break
        return packings

    def fill_fleet(self, fleet: Fleet, cargo: IntArray, turn: Turn) -> list[Packing]:
        """Fill these bins in this order. It stops as soon as the rest cannot take what is left."""
        packings = []
        for index, bin_type in enumerate(fleet):
            later = fleet[index + 1 :]
            own = replace(turn, values=turn.values * self._burden(later) if later else turn.values)
            packings.append(self.fill_one(bin_type, cargo, own, turn.effort or 0.0, last=not later))
            cargo = self.sharing.remaining(cargo, packings[-1])
            if not (cargo.any() and later and turn.clock.left and might_take(later, cargo)):
                # Those that already have boxes in them are in every plan.
                return packings + [Knapsack(each, 0 * cargo).packing() for each in later if each.ordinal is not None]
        return packings

    def _burden(self, fleet: Fleet) -> FloatArray:
        """How much of the fleet a box of each type would take, for its volume."""
        volume, payload = sum(each.volume for each in fleet), sum(each.payload for each in fleet)
        by_weight = self._boxes.weight / max(payload, 1e-300) * volume / self._boxes.volume
        takes = np.any([bin_type.takes for bin_type in set(fleet)], axis=0)
        return np.where(takes, np.clip(by_weight, 1, _NOWHERE_ELSE), _NOWHERE_ELSE)

    def _repeats(self, packing: Packing, cargo: IntArray, used: list[Packing], turn: Turn) -> int:
        """How often to use the same load again, which costs nothing to find."""
        if self.sharing.spreading:
            return 0
        spare = packing.bin_type.stock - sum(other.bin_type is packing.bin_type for other in used)
        loaded = packing.counts > 0
        repeats = int(min(spare, (cargo[loaded] // packing.counts[loaded]).min()))
        if self.sharing.has_needs and (cargo != repeats * packing.counts).any():
            repeats = max(0, repeats - 1)  # The last of them might take the partners of what is left.
        return repeats - int(self._rng.integers(repeats + 1)) if turn.noise and self._rng.random() < 0.3 else repeats

    def _choose_next(self, cargo: IntArray, used: list[Packing], turn: Turn) -> Packing | None:
        """The cheapest bin that takes all the rest, or the one that gives most for its cost."""
        bin_types = [bin_type for bin_type in self.stock(used) if bin_type.takes[cargo > 0].any()]
        if len(bin_types) == 1:
            packing = self._fill_next(bin_types[0], cargo, used, turn)
            return packing if packing.counts.any() else None
        tried: dict[BinType, Packing] = {}

        def attempt(bin_type: BinType) -> Packing:
            if bin_type not in tried:
                tried[bin_type] = self._fill_next(bin_type, cargo, used, replace(turn, effort=turn.effort or 0.0))
            return tried[bin_type]

        roomy = islice((each for each in bin_types if bounds.could_hold(each, cargo)), 2 * _TYPES_COMPARED)
        finisher = next((packing for packing in map(attempt, roomy) if (packing.counts == cargo).all()), None)
        if finisher and finisher.bin_type.cost <= 2 * bin_types[0].cost:
            return finisher
        rate = {each: (1 + turn.noise * self._rng.standard_normal()) / (each.cost + 1e-9) for each in bin_types}
        promise = {b: rate[b] * min(b.volume, float(cargo * b.takes @ self._boxes.volume)) for b in bin_types}
        for place, bin_type in enumerate(sorted(bin_types, key=lambda each: -promise[each])):
            if place < _TYPES_COMPARED or not any(packing.counts.any() for packing in tried.values()):
                attempt(bin_type)
        chosen = max(tried.values(), key=lambda p: rate[p.bin_type] * (p.counts @ turn.values), default=None)
        if chosen and turn.effort is None and chosen is not finisher:
            better = self._fill_next(chosen.bin_type, cargo, used, turn)
            chosen = max(chosen, better, key=lambda packing: float(packing.counts @ turn.values))
        return chosen if chosen and chosen.counts.any() else None

    def _fill_next(self, bin_type: BinType, cargo: IntArray, used: list[Packing], turn: Turn) -> Packing:
        stock, seconds = sum(each.stock for each in self.instance.bin_types) - len(used), turn.effort
        if seconds is None:
            by_volume = cargo @ self._boxes.volume / bin_type.volume / _USUAL_FILL
            to_come = max(by_volume, cargo @ self._boxes.weight / max(bin_type.payload, 1e-300))
            seconds = turn.clock.left / max(1.0, min(stock, float(to_come)))
        return self.fill_one(bin_type, cargo, turn, seconds, last=stock <= 1)

    def fill_one(self, bin_type: BinType, cargo: IntArray, turn: Turn, seconds: float, *, last: bool) -> Packing:
        sharing, clock = self.sharing, turn.clock.within(seconds)
        # If some box can have no partner at all, holding partners back for it only wastes room.
        reserves = sharing.has_needs and not last and not (turn.noise and self._rng.random() < 0.2)
        offered: IntArray | None = sharing.offer(bin_type, cargo, self._rng)
        values = turn.values * sharing.spreading.urgency(bin_type, cargo) if sharing.spreading else turn.values
        while offered is not None:
            knapsack = Knapsack(bin_type, offered, int(self._rng.integers(2**24)), values=values)
            knapsack.job.payload = min(bin_type.payload, max(turn.payload, knapsack.start.tally.weight))
            clock.charge(SETUP_SECONDS)
            report = partial(turn.on_better, knapsack) if turn.on_better and sharing.free else None
            final = sharing.free and not reserves
            self._fill(knapsack, clock if final else clock.share(_BEFORE_TRIMMING), self._threads, report)
            packing = knapsack.packing()
            offered = sharing.trimmed(packing, offered, cargo, reserves=reserves, last=last)
        return packing
