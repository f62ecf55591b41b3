"""Granting wishes by making them hard.

A soft penalty can only rearrange the boxes that a container already has. A hard rule also decides which boxes share a
container, and prunes the search. So a wish that is not met is tried as a hard rule, and the objective keeps the result
if it costs no box and no container.
"""

from collections import Counter
from collections.abc import Sequence

from stowly.core.errors import InputError
from stowly.packing.engine import SETUP_SECONDS
from stowly.packing.instance import Instance, Packing
from stowly.packing.objective import Solution
from stowly.packing.search.clock import Clock
from stowly.packing.search.incumbent import Incumbent
from stowly.packing.search.repair import repaired
from stowly.packing.search.selection import BinSelection
from stowly.packing.search.single import Fill
from stowly.rules import Statement
from stowly.rules.terms import Balance, Custom

Wishes = frozenset[Statement]

_MENDING = 0.75  # Of a try. The rest is for packing afresh.
_FIRST_SHARE = 0.2  # Of the time, for the first try at some wishes. Each further try at them gets twice as long.


class Hardening:
    def __init__(self, incumbent: Incumbent, fill: Fill, threads: int, seed: int) -> None:
        self.saved: Sequence[Packing] = ()
        """The plan that is being repaired, if any. Each search starts from it."""
        self._incumbent, self._instance = incumbent, incumbent.instance
        self._fill, self._threads, self._seed = fill, threads, seed
        rulebook = self._instance.rulebook
        terms = {
            statement: [t for c in rulebook.problem.containers for t in rulebook.checked_terms(statement.rule, c)]
            for statement in rulebook.statements
            if not statement.rule.hard
        }
        firm = [wish for wish, own in terms.items() if own and not any(isinstance(term, Custom) for term in own)]
        self._wishes = sorted(firm, key=lambda wish: (wish.origin == "good practice", -wish.rule.weight))
        """The most important first."""
        self._of_weight = {wish for wish in firm if any(isinstance(term, Balance) for term in terms[wish])}
        self._searches: dict[Wishes, BinSelection | None] = {}
        self._tries = Counter[Wishes]()

    def unmet(self, balance: bool = True) -> list[Statement]:
        """Those that can be made hard. Arranging a container usually mends its `balance` more cheaply."""
        if not self._wishes:
            return []
        verdicts = self._instance.rulebook.wishes(self._incumbent.best.loads)
        return [wish for wish in self._wishes if not verdicts[wish].met and (balance or wish not in self._of_weight)]

    def instance_keeping_what_is_met(self) -> Instance:
        """In which no search wastes time on loads that would lose a wish."""
        return self._instance.hardened(frozenset(self._wishes).difference(self.unmet(), self._of_weight))

    def run(self, clock: Clock, balance: bool) -> None:
        first_seconds = _FIRST_SHARE * clock.left
        while clock.left and (targets := self._targets(balance)):
            target = min(targets, key=self._tries.__getitem__)
            self._tries[target] += 1
            self._try(target, clock.within(first_seconds * 2 ** min(self._tries[target] - 1, 8)))

    def _targets(self, balance: bool) -> list[Wishes]:
        """One more than are met; then all at once; then one in place of all that matter less."""
        wishes = [wish for wish in self._wishes if balance or wish not in self._of_weight]
        unmet = self.unmet(balance)
        met = frozenset(wishes).difference(unmet)
        targets = [met | {wish} for wish in unmet] + [frozenset(wishes)] * bool(unmet)
        targets += [met.intersection(wishes[: wishes.index(wish)]) | {wish} for wish in unmet]
        # A hard balance slows every move, so the other wishes are granted first, and it is restored afterwards.
        steps = [target if self._reached(target - self._of_weight) else target - self._of_weight for target in targets]
        return [target for target in steps if not self._hopeless(target)]

    def _reached(self, target: Wishes) -> Sequence[Packing]:
        """Packings that meet these wishes and cost no more than the best, if any are known."""
        if target.isdisjoint(self.unmet()):
            return self._incumbent.best.packings
        search = self._searches.get(target)
        return search.current.packings if search and not self._behind(search) else ()

    def _hopeless(self, target: Wishes) -> bool:
        search = self._searches.get(target)
        return target in self._searches and (search is None or search.proved or not self._behind(search))

    def _behind(self, search: BinSelection) -> bool:
        return search.current.rank > self._incumbent.best.rank

    def repair(self, clock: Clock) -> None:
        """Mend the saved plan without losing a wish that it meets."""
        verdicts = self._instance.rulebook.wishes(Solution(self._instance, self.saved).loads)
        if met := frozenset(wish for wish in self._wishes if verdicts[wish].met):
            self._try(met, clock)

    def _try(self, target: Wishes, clock: Clock) -> None:
        """By mending the plan that there is, and by packing afresh."""
        try:
            search = self._searches.get(target) or self._begin(target, clock)
            if self.saved or self._behind(search):
                start = self.saved or self._reached(target - self._of_weight) or self._incumbent.best.packings
                self._mend(search, start, clock.share(_MENDING))
            search.improve(clock, goal=self._incumbent.best)
        except InputError:  # Boxes that are fixed in place already break it.
            self._searches[target] = None

    def _begin(self, target: Wishes, clock: Clock) -> BinSelection:
        clock.charge(SETUP_SECONDS)
        instance = self._instance.hardened(target)
        search = self._searches[target] = BinSelection(instance, self._fill, self._threads, self._seed, self._offer)
        search.start(clock)
        return search

    def _mend(self, search: BinSelection, start: Sequence[Packing], clock: Clock) -> None:
        packings = list(map(search.instance.adopt, start))
        seed = self._seed + 100 * self._tries.total()
        mended = repaired(packings, search.loader, bool(self.saved), self._threads, seed, clock)
        if not search.instance.rulebook.breaches(Solution(search.instance, mended).loads):
            search.consider(mended)

    def _offer(self, packings: Sequence[Packing]) -> None:
        adopted = {packing: self._instance.adopt(packing) for packing in set(packings)}
        self._incumbent.offer([adopted[packing] for packing in packings])
