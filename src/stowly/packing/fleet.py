"""Choosing containers and sharing the cargo among them.

Containers are filled one at a time. Boxes that ended in poorly filled ones are worth more on the next pass, and
some passes redo only the emptiest container with a few others.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing import bounds
from stowly.packing.clock import Clock
from stowly.packing.filling import SETUP_SECONDS, Filling
from stowly.packing.freight import Freight
from stowly.packing.groups import Groups
from stowly.packing.hold import Hold
from stowly.packing.search import Fill
from stowly.packing.stowage import Stowage

_TYPES_COMPARED = 4
_FILLS_PER_EFFORT = 25  # Each fill gets this fraction of the time used so far, so that passes deepen as they go.
_MANY_GRIDS = 25


def rank(freight: Freight, stowages: list[Stowage]) -> tuple[float, ...]:
    """Lower is better: volume left out, by falling priority; then cost, the number of containers and their size."""
    missing = (freight.loose - sum((stowage.counts for stowage in stowages), 0 * freight.loose)) * freight.volume
    holds = [stowage.hold for stowage in stowages]
    cost, volume = round(sum(hold.cost for hold in holds), 9), sum(sorted(hold.volume for hold in holds))
    return (*np.bincount(freight.levels, missing)[::-1].tolist(), cost, len(holds), volume)


@dataclass
class _Pass:
    """How one pass chooses. `effort` is the seconds for each fill; None shares out all the time there is."""

    clock: Clock
    effort: float | None
    values: FloatArray
    groups: Groups
    noise: float = 0.0
    payload: float = np.inf


class Fleet:
    def __init__(
        self,
        freight: Freight,
        fill: Fill,
        threads: int,
        seed: int,
        offer: Callable[[list[Stowage]], None],
    ) -> None:
        """`offer` is given each set of stowages that is at least as good by `rank` as all before."""
        self.freight, self.fill, self.threads, self.offer = freight, fill, threads, offer
        self.rng = np.random.default_rng(seed)
        self.cargo = bounds.loadable(freight)
        self.best: list[Stowage] = []
        self.proved = False
        self._values = freight.volume.copy()
        self._hard, self._soft = Groups(freight, soft=False), Groups(freight, soft=True)
        self._sole = len(freight.holds) == 1 and freight.holds[0].stock == 1
        self._first_seconds = 0.0

    def start(self, clock: Clock, thorough: bool = False) -> None:
        """A first answer: with the least effort or, if `thorough`, with all the time."""
        began = clock.now
        self.best = self._sequence(
            self.cargo, [], _Pass(clock, None if thorough else 0.0, self._weighted(), self._hard)
        )
        self._first_seconds = clock.now - began
        self.consider(self.best, force=True)

    def consider(self, stowages: list[Stowage], force: bool = False) -> None:
        ours, theirs = rank(self.freight, self.best), rank(self.freight, stowages)
        if force or theirs < ours:
            self.proved = bounds.nothing_is_cheaper(self.freight, stowages)
        if force or theirs < ours or (theirs == ours and _unevenness(stowages) >= _unevenness(self.best)):
            self.best = stowages
        if theirs <= ours:
            self.offer(stowages)

    def improve(self, clock: Clock) -> None:
        began, passes = clock.now, 0
        deep = self._sole or max((len(stowage.grids) for stowage in self.best), default=0) >= _MANY_GRIDS
        while clock.left and not self.proved and self.freight.holds:
            passes += 1
            effort = max(SETUP_SECONDS, (clock.now - began) / _FILLS_PER_EFFORT / max(2, len(self.best)))
            turn = _Pass(clock, effort, self._weighted(), self._hard, noise=0.15 * (passes > 1))
            if deep and (self._sole or passes == 1):
                turn.effort = None
                if not self._sole and self._first_seconds < 0.03 * clock.left:
                    turn.clock = clock.share(0.6)
                self._whole(turn)
            elif passes % 2 and (len(self.freight.holds) > 1 or len(self.best) == 2):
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
                mean = self.cargo @ self.freight.weight / max(1, len(self.best))
                turn.payload = mean * (1 + 0.3 * self.rng.random() ** 3)
            self._whole(turn)

    def _weighted(self) -> FloatArray:
        """Priorities count only once it is clear that not all fits."""
        levels = self.freight.levels
        overflows = any(rank(self.freight, self.best)[: levels.max() + 1])
        return self._values * min(1e3, 1e8 ** (1 / max(1, levels.max()))) ** (levels * overflows)

    def _whole(self, turn: _Pass) -> None:
        stowages = self._sequence(self.cargo, [], turn)
        self.consider(stowages)
        if not self._sole:
            self._revalue(stowages)

    def _partial(self, turn: _Pass) -> None:
        """Repack the emptiest container and a few others, with whatever is left out."""
        fullness = np.array([_fullness(stowage) for stowage in self.best])
        order = np.argsort(fullness + np.ptp(fullness) * self.rng.random(len(fullness)) * (fullness > fullness.min()))
        redone = set(order[: self.rng.integers(2, 6)].tolist())
        kept = [stowage for index, stowage in enumerate(self.best) if index not in redone]
        cargo = self.cargo
        for stowage in kept:
            cargo = turn.groups.remaining(cargo, stowage)
        self.consider(self._sequence(cargo, kept, turn))

    def _downsize(self, turn: _Pass) -> None:
        """Try to move one container's cargo into a cheaper one, or all of it into a single one."""
        choices = [([stowage], stowage.counts) for stowage in self.best if stowage.hold.ordinal is None]
        if len(self.best) > 1 and len(choices) == len(self.best):
            choices.insert(0, (self.best, self.cargo))
        for replaced, cargo in choices if len(choices) < 4 else [choices[self.rng.integers(len(choices))]]:
            kept = list((Counter(self.best) - Counter(replaced)).elements())
            now = (sum(s.hold.cost for s in replaced), len(replaced), sum(s.hold.volume for s in replaced))
            for hold in self._in_stock(kept):
                if (hold.cost, 1, hold.volume) < now and turn.clock.left and bounds.could_hold(hold, cargo):
                    stowage = self._fill_one(hold, cargo, turn, 2 * (turn.effort or 0.0))
                    if (stowage.counts == cargo).all():
                        self.consider([*kept, stowage])
                        return

    def _revalue(self, stowages: list[Stowage]) -> None:
        freight = self.freight
        worth, left = np.zeros(len(self.cargo)), self.cargo.copy()
        for stowage in stowages:
            size = np.maximum(freight.volume, freight.weight * stowage.hold.volume / max(stowage.hold.payload, 1e-300))
            worth += stowage.counts * size / max(0.4, min(1.0, float(stowage.counts @ size) / stowage.hold.volume)) ** 2
            left -= stowage.counts
        worth = (worth + 2 * left * self._values) / np.maximum(self.cargo, 1)
        worth *= self.cargo @ self._values / max(float(self.cargo @ worth), 1e-300)
        mixed = (0.75 * self._values + 0.25 * worth) * self.rng.uniform(0.95, 1.05, len(worth))
        self._values = np.clip(mixed, freight.volume / 20, freight.volume * 20)

    def _in_stock(self, used: list[Stowage]) -> list[Hold]:
        counts = Counter(stowage.hold for stowage in used)
        return [hold for hold in self.freight.holds if counts[hold] < hold.stock]

    def _sequence(self, cargo: IntArray, kept: list[Stowage], turn: _Pass) -> list[Stowage]:
        stowages = list(kept)
        for hold in self._in_stock(stowages):
            if hold.ordinal is not None:
                stowages.append(self._fill_one(hold, cargo, turn, self._effort(turn, hold, cargo, stowages)))
                cargo = turn.groups.remaining(cargo, stowages[-1])
        while cargo.any() and (stowage := self._next(cargo, stowages, turn)):
            stowages.append(stowage)
            cargo = turn.groups.remaining(cargo, stowage)
            # The same load again costs nothing to find.
            spare = stowage.hold.stock - sum(other.hold is stowage.hold for other in stowages)
            loaded = stowage.counts > 0
            repeats = int(min(spare, (cargo[loaded] // stowage.counts[loaded]).min()))
            repeats -= int(self.rng.integers(repeats + 1)) if turn.noise and self.rng.random() < 0.3 else 0
            stowages += [stowage] * repeats
            cargo = cargo - repeats * stowage.counts
            if self.best and not turn.clock.left and turn.effort is not None:
                break
        return stowages

    def _effort(self, turn: _Pass, hold: Hold, cargo: IntArray, used: list[Stowage]) -> float:
        if turn.effort is not None:
            return turn.effort
        freight, stock = self.freight, sum(other.stock for other in self.freight.holds) - len(used)
        to_come = max(
            float(cargo @ freight.volume) / hold.volume / 0.9, float(cargo @ freight.weight) / max(hold.payload, 1e-300)
        )
        return turn.clock.left / max(1.0, min(stock, to_come))

    def _next(self, cargo: IntArray, used: list[Stowage], turn: _Pass) -> Stowage | None:
        """The cheapest hold that takes all the rest, or the one that gives most for its cost."""
        holds = [hold for hold in self._in_stock(used) if hold.takes[cargo > 0].any()]
        if len(holds) == 1:
            stowage = self._fill_one(holds[0], cargo, turn, self._effort(turn, holds[0], cargo, used))
            return stowage if stowage.counts.any() else None
        tried: dict[Hold, Stowage] = {}
        finisher = None
        for hold in holds:
            if len(tried) < 2 * _TYPES_COMPARED and bounds.could_hold(hold, cargo):
                tried[hold] = self._fill_one(hold, cargo, turn, turn.effort or 0.0)
                if (tried[hold].counts == cargo).all():
                    finisher = tried[hold]
                    break
        if finisher and finisher.hold.cost <= 2 * holds[0].cost:
            return finisher
        luck = {hold: 1 + turn.noise * self.rng.standard_normal() for hold in holds}
        promise = {
            h: luck[h] * min(h.volume, float(cargo * h.takes @ self.freight.volume)) / (h.cost + 1e-9) for h in holds
        }
        for hold in sorted(holds, key=lambda hold: -promise[hold])[:_TYPES_COMPARED]:
            if hold not in tried:
                tried[hold] = self._fill_one(hold, cargo, turn, turn.effort or 0.0)
        for hold in holds:
            if hold not in tried and not any(stowage.counts.any() for stowage in tried.values()):
                tried[hold] = self._fill_one(hold, cargo, turn, turn.effort or 0.0)
        chosen = max(
            tried.values(), key=lambda s: luck[s.hold] * (s.counts @ turn.values) / (s.hold.cost + 1e-9), default=None
        )
        if chosen and turn.effort is None and chosen is not finisher:
            better = self._fill_one(chosen.hold, cargo, turn, self._effort(turn, chosen.hold, cargo, used))
            chosen = max(chosen, better, key=lambda stowage: float(stowage.counts @ turn.values))
        return chosen if chosen and chosen.counts.any() else None

    def _fill_one(self, hold: Hold, cargo: IntArray, turn: _Pass, seconds: float) -> Stowage:
        offered: IntArray | None = turn.groups.offer(hold, cargo, self.rng)
        clock = turn.clock.within(seconds)
        plain = turn.groups.labels is None and not turn.groups.sets
        while offered is not None:
            filling = Filling(hold, offered, int(self.rng.integers(2**24)), values=turn.values)
            filling.setup.job.payload = min(hold.payload, max(turn.payload, filling.start.tally.weight))
            clock.charge(SETUP_SECONDS)
            progress = self._reporter(filling) if self._sole and plain and self.best else None
            self.fill(filling, clock if plain else clock.share(0.6), self.threads, progress)
            stowage = filling.stowage()
            offered = turn.groups.trimmed(stowage, offered)
        return stowage

    def _reporter(self, filling: Filling) -> Callable[[], None]:
        def report() -> None:
            self.consider([filling.stowage()])
            filling.proved = self.proved

        return report


def _fullness(stowage: Stowage) -> float:
    hold = stowage.hold
    return max(stowage.volume / hold.volume, stowage.counts @ hold.freight.weight / max(hold.payload, 1e-300))


def _unevenness(stowages: list[Stowage]) -> float:
    """High when some containers are full and another nearly empty, which is a step towards saving it."""
    return sum(_fullness(stowage) ** 2 for stowage in stowages)
