"""Choosing containers and sharing the cargo among them, by three moves in turn.

- *Start afresh.* Boxes that ended in poorly filled containers are worth more on the next pass.
- *Redo a few.* The emptiest container and some others are filled again, with whatever is left out.
- *Try a cheaper fleet.* The cargo of some containers, or of all, goes into a cheaper choice that the bounds allow.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine import SETUP_SECONDS, Knapsack
from stowly.packing.instance import Instance, Packing
from stowly.packing.objective import Solution
from stowly.packing.search.clock import Clock
from stowly.packing.search.fleets import SECONDS_PER_STEP, CheaperFleets, Fleet, cannot_be_cheaper, tightness
from stowly.packing.search.loader import Loader, Turn
from stowly.packing.search.single import Fill

_FILLS_PER_EFFORT = 25  # Each fill gets this fraction of the time used so far, so that passes deepen as they go.
_NOISE = 0.15
_MANY_GRIDS = 25  # Loads of so many gain more from one long search each than from many short passes.
_DEEP_SHARE = 0.6  # What that one pass takes, if short passes are quick enough to have a chance in the rest.
_QUICK_PASS = 0.03
_FEW_TO_REDO, _MOST_TO_REDO = 3, 5


class BinSelection:
    def __init__(
        self, instance: Instance, fill: Fill, threads: int, seed: int, offer: Callable[[Sequence[Packing]], object]
    ) -> None:
        """`offer` is given each solution that ranks as well as all before it."""
        self.instance, self.threads, self._offer = instance, threads, offer
        self._rng = np.random.default_rng(seed)
        self.loader = Loader(instance, fill, threads, self._rng)
        self.current = Solution(instance, [])
        self.started = self.proved = False
        self._values = instance.boxes.volume.copy()
        self._sole = len(instance.bin_types) == 1 and instance.bin_types[0].stock == 1
        self._failures = Counter[Fleet]()
        self._fleets: dict[frozenset[tuple[Packing, int]], list[Fleet]] = {}
        self._first_seconds = self._spent = 0.0

    def start(self, clock: Clock, thorough: bool = False) -> None:
        """A first answer: with the least effort or, if `thorough`, with all the time."""
        began, turn = clock.now, Turn(clock, None if thorough else 0.0, self._weighted_values())
        packings = self.loader.complete([], turn, may_give_up=False)
        self._first_seconds = clock.now - began
        self.consider(packings)

    def consider(self, packings: Sequence[Packing]) -> None:
        used = [packing for packing in packings if len(packing.grids) or packing.bin_type.ordinal is not None]
        solution, current = Solution(self.instance, used), self.current
        if not self.started or solution.rank < current.rank:
            self.current, self.started, self.proved = solution, True, cannot_be_cheaper(solution)
        elif solution.rank > current.rank:
            return
        elif _unevenness(used) >= _unevenness(current.packings):
            self.current = solution
        self._offer(used)

    def improve(self, clock: Clock, goal: Solution | None = None) -> None:
        """Until the time is up, nothing can be cheaper, or the rank of the `goal` is reached."""

        def going() -> bool:
            return bool(clock.left) and not self.proved and not (goal and self.current.rank <= goal.rank)

        began = clock.now - self._spent
        if going() and (self._sole or max((len(p.grids) for p in self.current.packings), default=0) >= _MANY_GRIDS):
            shares = not self._sole and self._first_seconds < _QUICK_PASS * clock.left
            turn = Turn(clock.share(_DEEP_SHARE) if shares else clock, None, self._weighted_values())
            self._start_afresh(replace(turn, on_better=self._report if self._sole else None))
        # A move that does not apply passes its turn on. Starting afresh costs most, so it comes least often.
        moves = cycle((self._try_cheaper_fleet, self._redo_a_few, self._try_cheaper_fleet, self._start_afresh))
        while going() and self.instance.bin_types:
            effort = max(SETUP_SECONDS, (clock.now - began) / _FILLS_PER_EFFORT / max(2, len(self.current.packings)))
            turn = Turn(clock, None if self._sole else effort, self._weighted_values(), _NOISE)
            next(moves)(turn) or self._redo_a_few(turn) or self._start_afresh(turn)
        self._spent = clock.now - began

    def level_weights(self, clock: Clock) -> None:
        """Offer other ways to share the cargo as cheaply, in which no container is much heavier than the mean."""
        began, count = clock.now, max(1, len(self.current.packings))
        mean = self.instance.loadable @ self.instance.boxes.weight / count
        while clock.left:
            effort, payload = (
                (clock.now - began) / _FILLS_PER_EFFORT / count,
                mean * (1 + 0.3 * self._rng.random() ** 3),
            )
            self._start_afresh(Turn(clock, effort, self._weighted_values(), _NOISE, payload))

    def _report(self, knapsack: Knapsack) -> None:
        self.consider([knapsack.packing()])
        knapsack.proved = self.proved

    def _weighted_values(self) -> FloatArray:
        """Priorities count only once it is clear that not all fits."""
        levels, overflows = self.instance.boxes.levels, any(self.current.missing)
        return self._values * min(1e3, 1e8 ** (1 / max(1, levels.max()))) ** (levels * overflows)

    def _start_afresh(self, turn: Turn) -> bool:
        packings = self.loader.complete([], turn)
        self.consider(packings)
        if not self._sole:
            self._revalue(packings, self.instance.loadable)
        return True

    def _redo_a_few(self, turn: Turn) -> bool:
        if len(self.current.packings) <= _FEW_TO_REDO:
            return False
        _, kept = self._pick(int(self._rng.integers(2, _MOST_TO_REDO + 1)))
        self.consider(self.loader.complete(kept, turn))
        return True

    def _pick(self, count: int) -> tuple[list[Packing], list[Packing]]:
        """The emptiest container and some others, more likely empty than full; and the rest."""
        packings = self.current.packings
        fullness = np.array([packing.fullness for packing in packings])
        luck = np.ptp(fullness) * self._rng.random(len(fullness)) * (fullness > fullness.min())
        ordered = [packings[index] for index in np.argsort(fullness + luck)]
        return ordered[:count], ordered[count:]

    def _try_cheaper_fleet(self, turn: Turn) -> bool:
        count = len(self.current.packings)
        # With one type of container a cheaper fleet is one container less, which redoing a few gets to by steps.
        if not count or (len(self.instance.bin_types) == 1 and count > 2):
            return False
        whole = count <= _MOST_TO_REDO and self._rng.random() < 0.5
        replaced, kept = self._pick(count if whole else int(self._rng.integers(1, _FEW_TO_REDO + 1)))
        cargo = sum((packing.counts for packing in replaced), 0 * self.instance.loose)
        if not (fleets := self._cheaper_fleets(replaced, kept, cargo, turn.clock)):
            return False
        # Any success is progress and rules out all dearer fleets, so the roomiest are tried first.
        fleet = min(fleets, key=lambda each: (1 + self._failures[each]) / (1.02 - tightness(each, cargo)))
        self._failures[fleet] += 1
        order = np.argsort([-each.volume * self._rng.uniform(0.3, 1) for each in fleet])
        turn = replace(turn, effort=2 * (turn.effort or 0.0))
        packings = self.loader.fill_fleet(tuple(fleet[index] for index in order), cargo, turn)
        if self.loader.sharing.free or not (self.loader.rest(kept) < cargo).any():
            self.consider([*kept, *packings])
        if len(fleet) > 1:
            self._revalue(packings, cargo)
        return True

    def _cheaper_fleets(
        self, replaced: list[Packing], kept: list[Packing], cargo: IntArray, clock: Clock
    ) -> list[Fleet]:
        key = frozenset(Counter(replaced).items())
        if key not in self._fleets:
            search = CheaperFleets(cargo, self.loader.stock(kept), Solution(self.instance, replaced).price)
            self._fleets = {key: list(search), **dict(islice(self._fleets.items(), 16))}
            clock.charge(SECONDS_PER_STEP * search.steps)
        stock = self.loader.stock(kept)
        return [fleet for fleet in self._fleets[key] if all(fleet.count(b) <= stock.get(b, 0) for b in set(fleet))]

    def _revalue(self, packings: list[Packing], cargo: IntArray) -> None:
        """Sequential value correction: a box is worth the room that it took, its share of the waste included."""
        boxes, worth, left = self.instance.boxes, np.zeros(len(cargo)), cargo.copy()
        for packing in packings:
            room, payload = packing.bin_type.volume, max(packing.bin_type.payload, 1e-300)
            size = np.maximum(boxes.volume, boxes.weight * room / payload)
            worth += packing.counts * size / max(0.4, min(1.0, float(packing.counts @ size) / room)) ** 2
            left -= packing.counts
        worth = (worth + 2 * left * self._values) / np.maximum(cargo, 1)
        worth *= cargo @ self._values / max(float(cargo @ worth), 1e-300)
        mixed = (0.75 * self._values + 0.25 * worth) * self._rng.uniform(0.95, 1.05, len(worth))
        self._values = np.where(cargo > 0, np.clip(mixed, boxes.volume / 20, boxes.volume * 20), self._values)


def _unevenness(packings: Sequence[Packing]) -> float:
    """High when some containers are full and another nearly empty, which is a step towards saving it."""
    return sum(packing.fullness**2 for packing in packings)
