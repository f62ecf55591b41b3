"""From a problem and its rules to a verified plan: how each method spends its time."""

import math
import threading
from collections import Counter
from collections.abc import Callable

from stowly.cargo import Plan
from stowly.core.errors import InputError
from stowly.diffusion import load_denoiser
from stowly.packing.baselines import BASELINES
from stowly.packing.board import Board
from stowly.packing.clock import Clock
from stowly.packing.filling import Filling
from stowly.packing.fleet import Fleet
from stowly.packing.freight import Freight
from stowly.packing.hybrid import consult_model
from stowly.packing.proposals import Proposer
from stowly.packing.search import Fill, search, varied_search
from stowly.packing.settings import Settings
from stowly.packing.stowage import Stowage
from stowly.packing.tidy import Tidy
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
    problem = rulebook.problem
    freight = Freight(problem, [rulebook.terms(container) for container in problem.containers])
    return _Planner(freight, rulebook, settings, on_plan).run(clock.within(settings.budget(rulebook) - clock.now))


class _Planner:
    def __init__(
        self, freight: Freight, rulebook: Rulebook, settings: Settings, on_plan: Callable[[Plan], None] | None
    ) -> None:
        self.freight, self.rulebook, self.settings, self.threads = freight, rulebook, settings, settings.cores
        self.board = Board(freight, rulebook, settings.seed, on_plan)
        self.proposer = Proposer(settings)
        searching = varied_search if settings.varied else search
        fills: dict[str, Fill] = {"auto": searching, "search": searching, "diffusion": self.proposer.fill, **BASELINES}
        self.fleet = Fleet(freight, fills[settings.method], self.threads, settings.seed, self.board.offer)
        self.searches = settings.method in ("auto", "search")

    def run(self, clock: Clock) -> Plan:
        fleet, board, method = self.fleet, self.board, self.settings.method
        once = method in BASELINES or (method == "diffusion" and self.settings.diffusion.candidates is not None)
        fleet.start(clock, thorough=method in BASELINES)
        boxes = sum(int(stowage.counts.sum()) for stowage in board.best)
        clock = clock.within(max(0.0, clock.left - _PUBLISH_SECONDS[0] - _PUBLISH_SECONDS[1] * boxes))
        if once:
            return board.plan(optimal=False)
        if method == "auto":
            consult_model(fleet, self.proposer, clock)
        fleet.improve(clock.share(self._share_for_choosing()))
        between = [grouping for grouping in (*self.freight.together, *self.freight.sets) if not grouping.hard]
        even = any(isinstance(term, EvenWeights) for term in self.freight.all_terms)
        if (between or even) and board.wishes_unmet:
            fleet.vary(clock.share(0.5), even)
        tidy = self._tidy(clock)
        if not fleet.proved and clock.left:  # Tidying finished early.
            before = board.best
            fleet.improve(clock.share(0.9))
            tidy = tidy if board.best is before else self._tidy(clock)
        return board.plan(optimal=fleet.proved and tidy and not board.wishes_unmet)

    def _share_for_choosing(self) -> float:
        """How much of the time goes on placing more and saving containers, rather than on arranging."""
        holds, best = self.freight.holds, self.board.best
        if self.board.wishes_unmet:
            return 0.6
        if any(hold.has_soft_rows for hold in holds) or len(best) > 1:
            return 0.8
        return 1.0 if sum(stowage.counts.sum() for stowage in best) < self.fleet.cargo.sum() else 0.8

    def _tidy(self, clock: Clock) -> bool:
        """Arrange each distinct load, the emptiest first. True if none can be bettered."""
        stowages, proved = self.board.best, True
        waiting = Counter(reversed(stowages))
        weights = {stowage: 1.05 - stowage.volume / stowage.hold.volume for stowage in waiting}
        for original in waiting:
            if not clock.left:
                return False
            turn = clock.share(weights[original] / sum(weights.values()))
            del weights[original]

            def report(better: Stowage, original: Stowage = original, others: list[Stowage] = stowages) -> None:
                self.board.offer([better if stowage is original else stowage for stowage in others], better=True)

            tidy = Tidy(original, self.rulebook, self.threads, self.settings.seed, report)
            if self.searches:
                tidy.run(turn)
            else:
                self._resample(tidy, turn)
            stowages, proved = self.board.best, proved and tidy.proved
        return proved

    def _resample(self, tidy: Tidy, clock: Clock) -> None:
        filling = Filling(tidy.hold, tidy.cargo, soft=True)
        while clock.left and not tidy.proved:
            for candidate in self.proposer.propose(filling, clock, self.threads):
                tidy.consider(candidate.stowage(filling))
