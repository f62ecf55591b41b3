"""From a problem and its rules to a verified plan: how each method spends its time."""

import math
import threading
from collections import Counter
from collections.abc import Callable

from stowly.cargo import Plan
from stowly.core.errors import InputError
from stowly.diffusion import load_denoiser
from stowly.packing.baselines import BASELINES
from stowly.packing.diffusion.proposals import Proposer
from stowly.packing.diffusion.race import consult_model
from stowly.packing.engine import Knapsack
from stowly.packing.instance import Instance, Packing
from stowly.packing.search.clock import Clock
from stowly.packing.search.compaction import Compaction
from stowly.packing.search.incumbent import Incumbent
from stowly.packing.search.selection import BinSelection
from stowly.packing.search.single import Fill, fill_by_search, fill_by_varied_search
from stowly.packing.settings import Settings
from stowly.packing.warmup import warm_up
from stowly.rules import Rulebook
from stowly.rules.terms import EvenWeights

METHODS = ("auto", "diffusion", "search", *BASELINES)

_PUBLISH_SECONDS = 5e-4, 3e-5  # Kept back to verify and write the plan: for any plan, and for each box.


def start_clock(settings: Settings, stop: threading.Event | None) -> Clock:
    """A clock that has no deadline yet, started once the kernels are ready."""
    if settings.method not in METHODS:
        raise InputError(f"There is no method called {settings.method!r}. Choose from {', '.join(METHODS)}.")
    if settings.weights or settings.device != "cpu":  # Refused under every method, and loaded off the clock.
        load_denoiser(settings.weights, settings.device, settings.cores)
    warm_up(baselines=settings.method in BASELINES)
    return Clock.start(math.inf, settings.work is not None, stop)


def solve(rulebook: Rulebook, settings: Settings, clock: Clock, on_plan: Callable[[Plan], None] | None = None) -> Plan:
    instance = Instance(rulebook)
    return _Planner(instance, rulebook, settings, on_plan).run(clock.within(settings.budget(rulebook) - clock.now))


class _Planner:
    def __init__(
        self, instance: Instance, rulebook: Rulebook, settings: Settings, on_plan: Callable[[Plan], None] | None
    ) -> None:
        self.instance, self.rulebook, self.settings, self.threads = instance, rulebook, settings, settings.cores
        self.incumbent = Incumbent(instance, rulebook, settings.seed, on_plan)
        self.proposer = Proposer(settings)
        searching = fill_by_varied_search if settings.varied else fill_by_search
        fills: dict[str, Fill] = {"auto": searching, "search": searching, "diffusion": self.proposer.fill, **BASELINES}
        self.selection = BinSelection(
            instance, fills[settings.method], self.threads, settings.seed, self.incumbent.offer
        )
        self.searches = settings.method in ("auto", "search")

    def run(self, clock: Clock) -> Plan:
        selection, incumbent, method = self.selection, self.incumbent, self.settings.method
        once = method in BASELINES or (method == "diffusion" and self.settings.diffusion.candidates is not None)
        selection.start(clock, thorough=method in BASELINES)
        boxes = sum(int(packing.counts.sum()) for packing in incumbent.best)
        clock = clock.within(max(0.0, clock.left - _PUBLISH_SECONDS[0] - _PUBLISH_SECONDS[1] * boxes))
        if once:
            return incumbent.plan(optimal=False)
        if method == "auto":
            consult_model(selection, self.proposer, clock)
        selection.improve(clock.share(self._share_for_choosing()))
        between = [
            grouping for grouping in (*self.instance.boxes.together, *self.instance.boxes.sets) if not grouping.hard
        ]
        even = any(isinstance(term, EvenWeights) for term in self.instance.terms)
        if (between or even) and incumbent.wishes_unmet:
            selection.vary(clock.share(0.5), even)
        compaction = self._compact(clock)
        if not selection.proved and clock.left:  # Tidying finished early.
            before = incumbent.best
            selection.improve(clock.share(0.9))
            compaction = compaction if incumbent.best is before else self._compact(clock)
        return incumbent.plan(optimal=selection.proved and compaction and not incumbent.wishes_unmet)

    def _share_for_choosing(self) -> float:
        """How much of the time goes on placing more and saving containers, rather than on arranging."""
        bin_types, best = self.instance.bin_types, self.incumbent.best
        if self.incumbent.wishes_unmet:
            return 0.6
        if any(bin_type.has_soft_constraints for bin_type in bin_types) or len(best) > 1:
            return 0.8
        return 1.0 if sum(packing.counts.sum() for packing in best) < self.selection.cargo.sum() else 0.8

    def _compact(self, clock: Clock) -> bool:
        """Arrange each distinct load, the emptiest first. True if none can be bettered."""
        packings, proved = self.incumbent.best, True
        waiting = Counter(reversed(packings))
        weights = {packing: 1.05 - packing.volume / packing.bin_type.volume for packing in waiting}
        for original in waiting:
            if not clock.left:
                return False
            turn = clock.share(weights[original] / sum(weights.values()))
            del weights[original]

            def report(better: Packing, original: Packing = original, others: list[Packing] = packings) -> None:
                self.incumbent.offer([better if packing is original else packing for packing in others], better=True)

            compaction = Compaction(original, self.rulebook, self.threads, self.settings.seed, report)
            if self.searches:
                compaction.run(turn)
            else:
                self._resample(compaction, turn)
            packings, proved = self.incumbent.best, proved and compaction.proved
        return proved

    def _resample(self, compaction: Compaction, clock: Clock) -> None:
        knapsack = Knapsack(compaction.bin_type, compaction.cargo, soft=True)
        while clock.left and not compaction.proved:
            for candidate in self.proposer.propose(knapsack, clock, self.threads):
                compaction.consider(candidate.packing(knapsack))
