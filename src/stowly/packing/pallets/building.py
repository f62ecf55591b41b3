"""Building the pallets: full ones of one product, then whole layers, and then as few mixed ones as can be."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

import numpy as np

from stowly.cargo import Container
from stowly.cargo.layers import interlocked_share
from stowly.cargo.load import Load, loads_of
from stowly.cargo.pallets import top_limit
from stowly.core.arrays import BoolArray, IntArray
from stowly.core.errors import InputError
from stowly.packing.instance import Instance, Packing
from stowly.packing.instance.box_types import priorities
from stowly.packing.pallets.layered import Layering
from stowly.packing.publish import loaded_container, to_load
from stowly.packing.search.clock import Clock
from stowly.packing.settings import Settings
from stowly.packing.stages import search_plan
from stowly.rules import Rule
from stowly.rules.grouping import OneContainer, across_groups
from stowly.rules.loaded import Loaded
from stowly.rules.relations import Relative
from stowly.rules.rule import Verdict, Wish
from stowly.rules.selection import Catalogue
from stowly.rules.stages import Stages
from stowly.rules.terms import Compare, CompleteSets, FewContainers, Forbid, Relation, Require, Term

_WORTH_OF_LAYERS = 0.15  # Of the floor that the mixed pallets take.
_LEAST_BASES = (0.0, 0.6, 2.0)  # Of a pallet's volume: each try keeps the bases that have so much.


@dataclass(frozen=True)
class Built:
    """So many pallets with one load, of the problem's own items and pallet type. None is as many as fit."""

    load: Load
    count: int | None = 1


class _TwoPallets(Wish):
    rule: Literal["two_pallets"] = "two_pallets"

    def words(self, cargo: Catalogue) -> str:
        return "each product on two pallets at most"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [FewContainers(cargo.quantity > 2, weight=1.0)]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        visits = np.bincount([kind for load in loads for kind in set(load.kinds.tolist())], minlength=len(cargo.items))
        return Verdict(bool((visits <= 2).all()), float((visits <= 2).mean()))


class _Parties(Rule):
    rule: Literal["parties"] = "parties"
    labels: tuple[int, ...]

    def words(self, cargo: Catalogue) -> str:
        return "each party on pallets of its own"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Forbid(across_groups(np.array(self.labels), Compare.DIFFERENT), Relation.WITH)]


class Builder:
    def __init__(self, stages: Stages, settings: Settings, tallest: Decimal | None) -> None:
        """`tallest` is the most that a pallet may measure, deck and all."""
        self.stages, self.problem, self.tallest = stages, stages.problem, tallest
        self.settings = replace(settings, method="search") if settings.method == "auto" else settings
        self._types = {pallet.name: pallet for pallet in self.problem.pallets or ()}
        self.on_pallets = self._taken(tallest) & [not item.loose for item in self.problem.items]
        parties = stages.parties()
        for tied in list(self._tied()) * 2 if self.problem.containers else ():
            # What must stand together, and cannot on a pallet, goes loose together.
            self.on_pallets &= ~tied | (self.on_pallets[tied].all() and len(set(parties[tied].tolist())) < 2)
        self._refuse_what_is_parted(parties)

    def _refuse_what_is_parted(self, parties: IntArray) -> None:
        """A rule that needs cargo on one pallet, where that goes loose or belongs to several parties."""
        cargo, pallet = self.stages.cargo, self.stages.pallet_book.problem.containers[0]
        for statement in (statement for statement in self.stages.on_pallets if statement.rule.hard):
            rule = statement.rule
            partnered = isinstance(rule, Relative | OneContainer) and rule.among == "boxes"
            terms = () if self.problem.containers else rule.lower(cargo, pallet)
            mixed = any(len(set(parties[term.amounts > 0])) > 1 for term in terms if isinstance(term, CompleteSets))
            if mixed or (partnered and (rule.matched(cargo) & ~self.on_pallets).any()):
                cause = "some of that goes loose, or is for another stop, priority or customer"
                raise InputError(f"The rule {statement.quoted(cargo)} cannot hold on one pallet: {cause}.")

    def choices(self) -> list["Builder"]:
        """Itself, which gives each product the pallet that it fills best, and one for each type of pallet alone."""
        alone = [copy(self) for _ in self._types] if len(self._types) > 1 else []
        for builder, (name, pallet) in zip(alone, self._types.items(), strict=False):
            builder._types = {name: pallet}
        return [self, *alone]

    def _tied(self) -> Iterator[BoolArray]:
        """The items of each set, and of each rule by which some need others beside them."""
        book = self.stages.pallet_book
        for term in (term for term in book.terms(book.problem.containers[0]) if term.hard):
            if isinstance(term, CompleteSets):
                yield term.amounts > 0
            elif isinstance(term, Require):
                yield ~np.isnan(term.pairs.first) | ~np.isnan(term.pairs.second)

    def _pallets(self, ceiling: Decimal | None, used: Counter[str]) -> list[Container]:
        """Those that are left, for loads that stay under the ceiling."""
        pallets: list[Container] = []
        for pallet in self._types.values():
            height = pallet.height if ceiling is None else min(pallet.height, ceiling - pallet.deck)
            count = None if pallet.count is None else pallet.count - used[pallet.name]
            changes = {"height": height, "count": count, "max_weight": self._most_weight(pallet)}
            pallets += [pallet.model_copy(update=changes)] * (height > 0 and count != 0)
        return pallets

    def _most_weight(self, pallet: Container) -> Decimal | None:
        """Of its load. Some container must be able to carry it."""
        payloads = [each.max_weight for each in self.problem.containers if each.count != 0]
        carried = max(filter(None, payloads), default=0) if None not in payloads else 0
        limits = [pallet.max_weight, max(carried - (pallet.tare or 0), 0) or None]
        return min((Decimal(limit) for limit in limits if limit is not None), default=None)

    def _taken(self, ceiling: Decimal | None) -> BoolArray:
        """The items of which some pallet can take a box."""
        items, taken = self.problem.items, np.zeros(len(self.problem.items), bool)
        if pallets := self._pallets(ceiling, Counter()):
            instance = Instance(self.stages.book_for(pallets, items, range(len(items))))
            taken[
                [item for box_type in np.flatnonzero(instance.loadable) for item in instance.boxes.members[box_type]]
            ] = True
        return taken

    def build(self, ceiling: Decimal | None, clock: Clock) -> list[Built]:
        """What is too tall for this ceiling goes on pallets of its own, of the greatest height."""
        parties, low = self.stages.parties(), self._taken(ceiling)
        is_open = self.stages.cargo.is_open
        sizes, built = self.stages.cargo.quantity * self.on_pallets, list[Built]()
        levels = priorities(self.problem, self.stages.rulebook.terms(self.problem.holders[0]))
        # Where pallets may run out, the cargo that matters most gets them first.
        turns = {(is_open[k], -levels[k], parties[k], low[k]) for k in np.flatnonzero(sizes)}
        for party, fits in dict.fromkeys(turn[2:] for turn in sorted(turns)):
            kinds = np.flatnonzero((parties == party) & (low == fits) & (sizes > 0))
            used = sum((Counter({each.load.container.name: each.count or 0}) for each in built), Counter[str]())
            if pallets := self._pallets(ceiling if fits else self.tallest, used):
                built += self._party(
                    kinds, pallets, fits and ceiling != self.tallest, clock.share(sizes[kinds].sum() / sizes.sum())
                )
            sizes[kinds] = 0
        if self.stages.pallet_book.broken([each.load for each in built for _ in range(each.count or 1)]):
            return self._all_at_once(clock)
        return built

    def _all_at_once(self, clock: Clock) -> list[Built]:
        """For a hard rule that spans several pallets, which only a search that sees them all can keep."""
        kinds = np.flatnonzero(self.on_pallets & (self.stages.cargo.quantity > 0))
        items = [
            item.model_copy(update={"quantity": item.pieces}) for item in (self.problem.items[kind] for kind in kinds)
        ]
        apart = _Parties(labels=tuple(self.stages.parties()[kinds].tolist()))
        book = self.stages.book_for(self._pallets(self.tallest, Counter()), items, kinds.tolist(), apart)
        return [Built(self.own(load, kinds)) for load in loads_of(search_plan(book, self.settings, clock)) if len(load)]

    def _party(self, kinds: IntArray, pallets: list[Container], in_tiers: bool, clock: Clock) -> list[Built]:
        items = [self.problem.items[kind] for kind in kinds]
        instance = Instance(self.stages.book_for(pallets, items, kinds.tolist()), by_item=True)
        layering, kind_of = Layering(instance, clock), kinds[instance.boxes.first_item]
        full = [Built(self.own(to_load(packing), kinds), count) for packing, count in layering.full_pallets()]
        pallets = [
            each.container.model_copy(update={"count": None if left == np.inf else int(left)})
            for each, left in layering.stock.items()
            if left
        ]
        if not (pallets and layering.left.any()):
            return full
        rest = _Rest(self, pallets, kind_of, layering.left.copy(), in_tiers)
        bases = layering.bases(np.array(["fragile" in self.stages.cargo.marks[kind] for kind in kind_of]))
        loads = rest.best(bases, clock)
        for index, load in enumerate(() if in_tiers else loads):
            # Interlocking may take thinner layers, which is not worth a level top.
            if not (np.ptp(load.kinds) or load.on_floor.all() or interlocked_share(load) or top_limit(load)):
                packing = layering.interlocked(kind_of.tolist().index(load.kinds[0]), len(load))
                if packing and packing.bin_type.container.name == load.container.name:
                    loads[index] = self.own(to_load(packing), kinds)
        return full + list(map(Built, loads))

    def own(self, load: Load, kinds: IntArray) -> Load:
        """The load of a part of the problem, whose items are those `kinds`, as one of the whole."""
        return replace(load, problem=self.problem, container=self._types[load.container.name], kinds=kinds[load.kinds])


@dataclass(frozen=True)
class _Rest:
    """What fills no pallet of its own: `left` boxes of each product, which are those `kinds` of the problem's."""

    builder: Builder
    pallets: list[Container]
    kinds: IntArray
    left: IntArray
    in_tiers: bool

    def best(self, bases: list[Packing], clock: Clock) -> list[Load]:
        """Layers give way to a free search only where that places more, takes much less floor, or meets a wish."""
        choices = [[base for base in bases if base.volume >= share * base.bin_type.volume] for share in _LEAST_BASES]
        choices = list({len(kept): kept for kept in choices}.values())
        tries = [self._mixed(kept, clock.share(1 / (len(choices) - turn))) for turn, kept in enumerate(choices)]
        dissolved = [1 - len(kept) / max(1, len(bases)) for kept in choices]
        best = min(zip(tries, dissolved, strict=True), key=lambda each: self._standing(*each))[0]
        as_few = (loads for loads in tries if self._standing(loads, 0) <= self._standing(best, 0))
        return min([best, *as_few], key=self._unmet)

    def _unmet(self, loads: list[Load]) -> int:
        return sum(not verdict.met for verdict in self.builder.stages.pallet_book.wishes(loads).values())

    def _standing(self, loads: list[Load], dissolved: float) -> tuple[bool, float, float]:
        """In two tiers, a pallet whose top carries nothing needs one under it that does."""
        stages = self.builder.stages
        carriers = sum(stages.most_on_top(load) != 0 for load in loads) if self.in_tiers else 0
        placed = float(f"{sum(load.volume.sum() for load in loads):.12g}")
        floor = max(len(loads) / 2, len(loads) - carriers) + len(loads) / 1000
        return bool(stages.pallet_book.broken(loads)), -placed, floor * (1 + _WORTH_OF_LAYERS * dissolved)

    def _mixed(self, bases: list[Packing], clock: Clock) -> list[Load]:
        kinds, problem = self.kinds[self.left > 0], self.builder.problem
        counts = zip(kinds.tolist(), self.left[self.left > 0].tolist(), strict=True)
        items = [problem.items[kind].model_copy(update={"quantity": count}) for kind, count in counts]
        rules, ordinals = list[Rule]([_TwoPallets()]), Counter[str]()
        for loaded in (loaded_container(to_load(base)) for base in bases):
            rules.append(Loaded(boxes=loaded.boxes, container=loaded.name, ordinal=ordinals[loaded.name]))
            ordinals[loaded.name] += 1
        plan = search_plan(
            self.builder.stages.book_for(self.pallets, items, kinds.tolist(), *rules), self.builder.settings, clock
        )
        return [self.builder.own(load, kinds) for load in loads_of(plan) if len(load)]
