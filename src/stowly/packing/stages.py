"""One search for a plan: its stages, and how they share the time."""

from collections import Counter
from collections.abc import Callable

from stowly.cargo import Plan
from stowly.packing.baselines import BASELINES
from stowly.packing.diffusion.proposals import Proposer
from stowly.packing.diffusion.race import consult_model
from stowly.packing.engine import SETUP_SECONDS
from stowly.packing.instance import Instance, Packing
from stowly.packing.instance.saved import packings_of
from stowly.packing.objective import Solution
from stowly.packing.search.arrangement import Arrangement
from stowly.packing.search.clock import Clock
from stowly.packing.search.compaction import Compaction
from stowly.packing.search.incumbent import Incumbent
from stowly.packing.search.layering import tidy
from stowly.packing.search.repair import repaired
from stowly.packing.search.selection import BinSelection
from stowly.packing.search.shrinking import Shrinking
from stowly.packing.search.single import FEW_BOXES, Fill, fill_by_search, fill_by_varied_search
from stowly.packing.search.walls import builds_walls, is_uneven, rebuild_walls, spread_evenly
from stowly.packing.search.wishes import Hardening
from stowly.packing.settings import Settings
from stowly.rules import Rulebook
from stowly.rules.terms import EvenWeights

_PUBLISH_SECONDS = 5e-4, 3e-5  # Kept back to verify and write the plan: for any plan, and for each box.
# The share of the time left that a stage may take while a later one has work to do. What it does not need passes on.
_REPAIRING = 0.4
_CHOOSING, _CHOOSING_BEFORE_WISHES, _CHOOSING_BEFORE_SHRINKING = 0.8, 0.5, 0.3
_GRANTING, _GRANTING_FEW = 0.5, 0.8  # Containers of few boxes each are hard to share out, and quick to arrange.
_SPREADING = 0.6
_ARRANGING_BEFORE_WISHES = 0.6


def search_plan(
    rulebook: Rulebook,
    settings: Settings,
    clock: Clock,
    on_plan: Callable[[Plan], None] | None = None,
    start: Plan | None = None,
    *,
    keep: bool = True,
) -> Plan:
    """For cargo in known quantities that goes straight in. To `keep` a `start` is to move little of it in a repair."""
    instance = Instance(rulebook, [start] if start else [])
    saved = packings_of(start, instance) if start else None
    if keep and start and saved and _asks_for_more(rulebook, start):
        instance.to_keep = sum((packing.places for packing in saved), Counter())
    return _Run(instance, settings, on_plan).run(clock, saved)


def _asks_for_more(rulebook: Rulebook, plan: Plan) -> bool:
    """Otherwise the plan is being packed again for a better one, however much moves."""
    known = [report.rule for report in plan.rules]
    new_rules = any(statement.rule.to_dict() not in known for statement in rulebook.statements)
    # A line is added by editing the plan's own problem, so it shows in boxes that the plan does not account for.
    accounted = plan.box_count + sum(left.quantity for left in plan.unplaced)
    return new_rules or accounted != plan.problem.box_count


class _Run:
    def __init__(self, instance: Instance, settings: Settings, on_plan: Callable[[Plan], None] | None) -> None:
        self.instance, self.settings, self.threads, self.seed = instance, settings, settings.cores, settings.seed
        self.incumbent = Incumbent(instance, self.seed, on_plan)
        self.proposer = Proposer(settings)
        searching = fill_by_varied_search if settings.varied else fill_by_search
        fills: dict[str, Fill] = {"auto": searching, "search": searching, "diffusion": self.proposer.fill, **BASELINES}
        self.selection = BinSelection(instance, fills[settings.method], self.threads, self.seed, self.incumbent.offer)
        self.searches = settings.method in ("auto", "search")
        self.hardening = Hardening(self.incumbent, fills[settings.method], self.threads, self.seed)

    def run(self, clock: Clock, saved: list[Packing] | None) -> Plan:
        method = self.settings.method
        still_valid = bool(saved and self.incumbent.offer_if_valid(saved))
        self.selection.start(clock, thorough=method in BASELINES)
        publishing = _PUBLISH_SECONDS[0] + _PUBLISH_SECONDS[1] * self.incumbent.best.placed.sum()
        clock = clock.within(max(0.0, clock.left - publishing))
        if method in BASELINES or (method == "diffusion" and self.settings.diffusion.candidates is not None):
            return self.incumbent.plan(optimal=False)
        if saved:
            self._resume(saved, still_valid, clock.share(_REPAIRING))
        if method == "auto":
            consult_model(self.selection, self.proposer, clock)
        optimal = self._improve(clock)
        for packing in dict.fromkeys(self.incumbent.best.packings) if self.searches else ():
            tidy(Arrangement(packing, self.incumbent))
        return self.incumbent.plan(optimal)

    def _resume(self, saved: list[Packing], still_valid: bool, clock: Clock) -> None:
        self.hardening.saved = saved if self.instance.to_keep else ()
        if still_valid:
            self.selection.consider(saved)
        if still_valid and (Solution(self.instance, saved).placed >= self.instance.loadable).all():
            return
        if self.instance.to_keep:
            self.hardening.repair(clock.share(0.5))
        mended = repaired(saved, self.selection.loader, bool(self.instance.to_keep), self.threads, self.seed, clock)
        if self.incumbent.offer_if_valid(mended):
            self.selection.consider(mended)

    def _improve(self, clock: Clock) -> bool:
        """Choose containers, grant wishes and arrange, round after round. True if no plan can be better."""
        selection, arranged, first_round = self.selection, None, True
        while True:
            began = clock.now
            selection.improve(clock.share(self._share_for_choosing()))
            containers = len(self.incumbent.best.packings)
            few = containers > 1 and self.instance.loadable.sum() <= FEW_BOXES * containers
            self.hardening.run(clock.share(_GRANTING_FEW if few else _GRANTING), not first_round or containers > 1)
            if self._weights_are_uneven():
                selection.level_weights(clock.share(_GRANTING))
            if first_round and self.searches and is_uneven(self.incumbent.best):
                firm = self.hardening.instance_keeping_what_is_met()
                spread_evenly(self.incumbent, firm, self.threads, self.seed, clock.share(_SPREADING))
            if self.incumbent.best is not arranged:
                may_wait = first_round and len(self.incumbent.best.packings) > 1 and bool(self.hardening.unmet())
                perfect = self._arrange(clock.share(_ARRANGING_BEFORE_WISHES if may_wait else 1.0))
                arranged = None if may_wait and not perfect else self.incumbent.best
            optimal = selection.proved and perfect and not any(self.incumbent.best.rule_costs)
            if optimal or clock.left < SETUP_SECONDS or (clock.now - began < SETUP_SECONDS and not first_round):
                return optimal
            first_round = False

    def _share_for_choosing(self) -> float:
        best = self.incumbent.best
        if any(packing.bin_type.container.shrink for packing in best.packings):
            return _CHOOSING_BEFORE_SHRINKING
        if any(best.rule_costs[:2]) or self.hardening.unmet(balance=False):
            return _CHOOSING_BEFORE_WISHES
        overfull = len(best.packings) <= 1 and (best.placed < self.instance.loadable).any()
        if not overfull and any(packing.bin_type.crew for packing in best.packings):
            return _CHOOSING_BEFORE_WISHES
        return 1.0 if overfull and not any(each.has_soft_constraints for each in self.instance.bin_types) else _CHOOSING

    def _weights_are_uneven(self) -> bool:
        wanted = any(isinstance(term, EvenWeights) for term in self.instance.terms)
        return wanted and len(self.incumbent.best.packings) > 1 and self.incumbent.best.rule_costs.wishes > 0

    def _arrange(self, clock: Clock) -> bool:
        """Arrange each distinct load, the emptiest first. True if none can be bettered."""
        packings, perfect = dict.fromkeys(reversed(self.incumbent.best.packings)), True
        # Compacting gains most on an empty load, but a crew has most trouble with a full one.
        fills = {packing: packing.volume / packing.bin_type.volume for packing in packings}
        weights = {packing: 0.05 + (fill if packing.bin_type.crew else 1 - fill) for packing, fill in fills.items()}
        for packing in packings:
            if not clock.left:
                return False
            turn = clock.share(weights[packing] / sum(weights.values()))
            del weights[packing]
            arrangement = Arrangement(packing, self.incumbent)
            if not self.searches:
                self.proposer.resample(arrangement, turn, self.threads)
            elif packing.bin_type.container.shrink and packing.counts.any():
                smallest = Shrinking(arrangement, self.seed).run(turn)
                # Another share of the cargo, or another type, might have shrunk further.
                perfect = perfect and smallest and len(packings) == len(self.instance.bin_types) == 1
                continue
            elif builds_walls(packing.bin_type, packing.counts):
                firm = self.hardening.instance_keeping_what_is_met()
                rebuild_walls(arrangement, firm, self.threads, self.seed, turn)
            else:
                Compaction(arrangement, self.threads, self.seed).run(turn)
            perfect = perfect and arrangement.proved
        return perfect
