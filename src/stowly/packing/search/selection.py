"""Choosing containers and sharing the cargo among them.

Containers are filled one at a time. Boxes that ended in poorly filled ones are worth more on the next pass, and
some passes redo only the emptiest container with a few others.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine import SETUP_SECONDS, Knapsack
from stowly.packing.instance import BinType, Instance, Packing
from stowly.packing.objective import rank
from stowly.packing.search import bounds
from stowly.packing.search.clock import Clock
from stowly.packing.search.groups import Groups
from stowly.packing.search.single import Fill

_TYPES_COMPARED = 4
_FILLS_PER_EFFORT = 25  # Each fill gets this fraction of the time used so far, so that passes deepen as they go.
_MANY_GRIDS = 25


@dataclass
class _Pass:
    """How one pass chooses. `effort` is the seconds for each fill; None shares out all the time there is."""

    clock: Clock
    effort: float | None
    values: FloatArray
    groups: Groups
    noise: float = 0.0
    payload: float = np.inf


class BinSelection:
    def __init__(
        self, instance: Instance, fill: Fill, threads: int, seed: int, offer: Callable[[list[Packing]], None]
    ) -> None:
        """`offer` is given each set of packings that is at least as good by `rank` as all before."""
        self.instance, self.fill, self.threads, self.offer = instance, fill, threads, offer
        self.rng = np.random.default_rng(seed)
        self.cargo = instance.loadable
        self.best: list[Packing] = []
        self.proved = False
        self._values = instance.boxes.volume.copy()
        self._hard, self._soft = Groups(instance, soft=False), Groups(instance, soft=True)
        self._sole = len(instance.bin_types) == 1 and instance.bin_types[0].stock == 1
        self._first_seconds = 0.0

    def start(self, clock: Clock, thorough: bool = False) -> None:
        """A first answer: with the least effort or, if `thorough`, with all the time."""
        began = clock.now
        self.best = self._sequence(
            self.cargo, [], _Pass(clock, None if thorough else 0.0, self._weighted(), self._hard)
        )
        self._first_seconds = clock.now - began
        self.consider(self.best, force=True)

    def consider(self, packings: list[Packing], force: bool = False) -> None:
        ours, theirs = rank(self.instance, self.best), rank(self.instance, packings)
        if force or theirs < ours:
            self.proved = bounds.nothing_is_cheaper(self.instance, packings)
        if force or theirs < ours or (theirs == ours and _unevenness(packings) >= _unevenness(self.best)):
            self.best = packings
        if theirs <= ours:
            self.offer(packings)

    def improve(self, clock: Clock) -> None:
        began, passes = clock.now, 0
        deep = self._sole or max((len(packing.grids) for packing in self.best), default=0) >= _MANY_GRIDS
        while clock.left and not self.proved and self.instance.bin_types:
            passes += 1
            effort = max(SETUP_SECONDS, (clock.now - began) / _FILLS_PER_EFFORT / max(2, len(self.best)))
            turn = _Pass(clock, effort, self._weighted(), self._hard, noise=0.15 * (passes > 1))
            if deep and (self._sole or passes == 1):
                turn.effort = None
                if not self._sole and self._first_seconds < 0.03 * clock.left:
                    turn.clock = clock.share(0.6)
                self._whole(turn)
            elif passes % 2 and (len(self.instance.bin_types) > 1 or len(self.best) == 2):
                self._downsize(turn)
            elif passes % 4 and len(self.best) > 3:
                self._partial(turn)
            else:
                self._whole(turn)

    def vary(self, clock: Clock, even: bool) -> None:
        """Offer other ways to share the cargo as cheaply: with soft groupings kept, or with `even` weights."""
        began = clock.now
        while clock.left:
            effort = (clock.now - began) / _FILLS_PER_EFFORT / max(2, len(self.best))
            turn = _Pass(clock, effort, self._weighted(), self._soft, noise=0.15)
            if even:
                mean = self.cargo @ self.instance.boxes.weight / max(1, len(self.best))
                turn.payload = mean * (1 + 0.3 * self.rng.random() ** 3)
            self._whole(turn)

    def _weighted(self) -> FloatArray:
        """Priorities count only once it is clear that not all fits."""
        levels = self.instance.boxes.levels
        overflows = any(rank(self.instance, self.best)[: levels.max() + 1])
        return self._values * min(1e3, 1e8 ** (1 / max(1, levels.max()))) ** (levels * overflows)

    def _whole(self, turn: _Pass) -> None:
        packings = self._sequence(self.cargo, [], turn)
        self.consider(packings)
        if not self._sole:
            self._revalue(packings)

    def _partial(self, turn: _Pass) -> None:
        """Repack the emptiest container and a few others, with whatever is left out."""
        fullness = np.array([_fullness(packing) for packing in self.best])
        order = np.argsort(fullness + np.ptp(fullness) * self.rng.random(len(fullness)) * (fullness > fullness.min()))
        redone = set(order[: self.rng.integers(2, 6)].tolist())
        kept = [packing for index, packing in enumerate(self.best) if index not in redone]
        cargo = self.cargo
        for packing in kept:
            cargo = turn.groups.remaining(cargo, packing)
        self.consider(self._sequence(cargo, kept, turn))

    def _downsize(self, turn: _Pass) -> None:
        """Try to move one container's cargo into a cheaper one, or all of it into a single one."""
        choices = [([packing], packing.counts) for packing in self.best if packing.bin_type.ordinal is None]
        if len(self.best) > 1 and len(choices) == len(self.best):
            choices.insert(0, (self.best, self.cargo))
        for replaced, cargo in choices if len(choices) < 4 else [choices[self.rng.integers(len(choices))]]:
            kept = list((Counter(self.best) - Counter(replaced)).elements())
            now = (sum(s.bin_type.cost for s in replaced), len(replaced), sum(s.bin_type.volume for s in replaced))
            for bin_type in self._in_stock(kept):
                if (bin_type.cost, 1, bin_type.volume) < now and turn.clock.left and bounds.could_hold(bin_type, cargo):
                    packing = self._fill_one(bin_type, cargo, turn, 2 * (turn.effort or 0.0))
                    if (packing.counts == cargo).all():
                        self.consider([*kept, packing])
                        return

    def _revalue(self, packings: list[Packing]) -> None:
        instance = self.instance
        worth, left = np.zeros(len(self.cargo)), self.cargo.copy()
        for packing in packings:
            size = np.maximum(
                instance.boxes.volume,
                instance.boxes.weight * packing.bin_type.volume / max(packing.bin_type.payload, 1e-300),
            )
            worth += (
                packing.counts * size / max(0.4, min(1.0, float(packing.counts @ size) / packing.bin_type.volume)) ** 2
            )
            left -= packing.counts
        worth = (worth + 2 * left * self._values) / np.maximum(self.cargo, 1)
        worth *= self.cargo @ self._values / max(float(self.cargo @ worth), 1e-300)
        mixed = (0.75 * self._values + 0.25 * worth) * self.rng.uniform(0.95, 1.05, len(worth))
        self._values = np.clip(mixed, instance.boxes.volume / 20, instance.boxes.volume * 20)

    def _in_stock(self, used: list[Packing]) -> list[BinType]:
        counts = Counter(packing.bin_type for packing in used)
        return [bin_type for bin_type in self.instance.bin_types if counts[bin_type] < bin_type.stock]

    def _sequence(self, cargo: IntArray, kept: list[Packing], turn: _Pass) -> list[Packing]:
        packings = list(kept)
        for bin_type in self._in_stock(packings):
            if bin_type.ordinal is not None:
                packings.append(self._fill_one(bin_type, cargo, turn, self._effort(turn, bin_type, cargo, packings)))
                cargo = turn.groups.remaining(cargo, packings[-1])
        while cargo.any() and (packing := self._next(cargo, packings, turn)):
            packings.append(packing)
            cargo = turn.groups.remaining(cargo, packing)
            # The same load again costs nothing to find.
            spare = packing.bin_type.stock - sum(other.bin_type is packing.bin_type for other in packings)
            loaded = packing.counts > 0
            repeats = int(min(spare, (cargo[loaded] // packing.counts[loaded]).min()))
            repeats -= int(self.rng.integers(repeats + 1)) if turn.noise and self.rng.random() < 0.3 else 0
            packings += [packing] * repeats
            cargo = cargo - repeats * packing.counts
            if self.best and not turn.clock.left and turn.effort is not None:
                break
        return packings

    def _effort(self, turn: _Pass, bin_type: BinType, cargo: IntArray, used: list[Packing]) -> float:
        if turn.effort is not None:
            return turn.effort
        instance, stock = self.instance, sum(other.stock for other in self.instance.bin_types) - len(used)
        to_come = max(
            float(cargo @ instance.boxes.volume) / bin_type.volume / 0.9,
            float(cargo @ instance.boxes.weight) / max(bin_type.payload, 1e-300),
        )
        return turn.clock.left / max(1.0, min(stock, to_come))

    def _next(self, cargo: IntArray, used: list[Packing], turn: _Pass) -> Packing | None:
        """The cheapest bin that takes all the rest, or the one that gives most for its cost."""
        bin_types = [bin_type for bin_type in self._in_stock(used) if bin_type.takes[cargo > 0].any()]
        if len(bin_types) == 1:
            packing = self._fill_one(bin_types[0], cargo, turn, self._effort(turn, bin_types[0], cargo, used))
            return packing if packing.counts.any() else None
        tried: dict[BinType, Packing] = {}
        finisher = None
        for bin_type in bin_types:
            if len(tried) < 2 * _TYPES_COMPARED and bounds.could_hold(bin_type, cargo):
                tried[bin_type] = self._fill_one(bin_type, cargo, turn, turn.effort or 0.0)
                if (tried[bin_type].counts == cargo).all():
                    finisher = tried[bin_type]
                    break
        if finisher and finisher.bin_type.cost <= 2 * bin_types[0].cost:
            return finisher
        luck = {bin_type: 1 + turn.noise * self.rng.standard_normal() for bin_type in bin_types}
        promise = {
            h: luck[h] * min(h.volume, float(cargo * h.takes @ self.instance.boxes.volume)) / (h.cost + 1e-9)
            for h in bin_types
        }
        for bin_type in sorted(bin_types, key=lambda bin_type: -promise[bin_type])[:_TYPES_COMPARED]:
            if bin_type not in tried:
                tried[bin_type] = self._fill_one(bin_type, cargo, turn, turn.effort or 0.0)
        for bin_type in bin_types:
            if bin_type not in tried and not any(packing.counts.any() for packing in tried.values()):
                tried[bin_type] = self._fill_one(bin_type, cargo, turn, turn.effort or 0.0)
        chosen = max(
            tried.values(),
            key=lambda s: luck[s.bin_type] * (s.counts @ turn.values) / (s.bin_type.cost + 1e-9),
            default=None,
        )
        if chosen and turn.effort is None and chosen is not finisher:
            better = self._fill_one(chosen.bin_type, cargo, turn, self._effort(turn, chosen.bin_type, cargo, used))
            chosen = max(chosen, better, key=lambda packing: float(packing.counts @ turn.values))
        return chosen if chosen and chosen.counts.any() else None

    def _fill_one(self, bin_type: BinType, cargo: IntArray, turn: _Pass, seconds: float) -> Packing:
        offered: IntArray | None = turn.groups.offer(bin_type, cargo, self.rng)
        clock = turn.clock.within(seconds)
        plain = turn.groups.labels is None and not turn.groups.sets
        while offered is not None:
            knapsack = Knapsack(bin_type, offered, int(self.rng.integers(2**24)), values=turn.values)
            knapsack.job.payload = min(bin_type.payload, max(turn.payload, knapsack.start.tally.weight))
            clock.charge(SETUP_SECONDS)
            progress = self._reporter(knapsack) if self._sole and plain and self.best else None
            self.fill(knapsack, clock if plain else clock.share(0.6), self.threads, progress)
            packing = knapsack.packing()
            offered = turn.groups.trimmed(packing, offered)
        return packing

    def _reporter(self, knapsack: Knapsack) -> Callable[[], None]:
        def report() -> None:
            self.consider([knapsack.packing()])
            knapsack.proved = self.proved

        return report


def _fullness(packing: Packing) -> float:
    bin_type = packing.bin_type
    return max(packing.volume / bin_type.volume, packing.counts @ bin_type.boxes.weight / max(bin_type.payload, 1e-300))


def _unevenness(packings: list[Packing]) -> float:
    """High when some containers are full and another nearly empty, which is a step towards saving it."""
    return sum(_fullness(packing) ** 2 for packing in packings)
