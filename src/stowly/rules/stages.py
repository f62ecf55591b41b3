"""The rules of a problem with pallets, shared out between its two stages: on each pallet, and in the containers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from stowly.cargo.container import Container
from stowly.cargo.item import Item
from stowly.cargo.load import Load
from stowly.cargo.pallets import top_limit
from stowly.core.arrays import BoolArray, IntArray, ranks
from stowly.rules.contents import Contents
from stowly.rules.permission import AsUsual
from stowly.rules.position import OnlyIn
from stowly.rules.relations import Never
from stowly.rules.rule import Rule
from stowly.rules.rulebook import Rulebook
from stowly.rules.selection import EVERYTHING, Selection
from stowly.rules.stacking import MaxLayers, MaxLoad, MinSupport, NothingOn
from stowly.rules.statement import Statement
from stowly.rules.terms import LayerLimit, LoadLimit

_PARTIES = ("customer", "consignee")
_PALLET_SUPPORT = 0.9


def _holds_on_pallets(rule: Rule, shipped: bool) -> bool:
    """With no containers a pallet stands in for one, but a rule about whole pallets is never about their boxes."""
    return rule.stage in ("pallet", "both") or (rule.stage == "container" and not (shipped or rule.is_for_one_stage))


class Stages:
    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook, self.problem, self.cargo = rulebook, rulebook.problem, rulebook.cargo
        shipped = bool(self.problem.containers)
        self.on_pallets = [s for s in rulebook.statements if _holds_on_pallets(s.rule, shipped)]
        self.pallet_book = self.book_for(self.problem.pallets or (), self.problem.items, range(len(self.problem.items)))

    def book_for(
        self, pallets: Sequence[Container], items: Sequence[Item], kinds: Sequence[int], *extra: Rule
    ) -> Rulebook:
        """For building these items, which stand for those `kinds` of the problem's, on these pallets."""
        problem = self.problem.model_copy(update={"containers": tuple(pallets), "pallets": None, "items": tuple(items)})
        cargo = Contents(problem, self.cargo, [{kind: 1} for kind in kinds])
        return Rulebook.over(cargo, [*self.on_pallets, *map(Statement, extra)])

    def parties(self) -> IntArray:
        """Items share a pallet only if they share this number: if nothing that happens in the containers parts them."""
        cargo, everything = self.cargo, self.cargo.quantity > 0
        columns = ["stop", "priority", *(column for column in _PARTIES if column in cargo.attributes)]
        keys = [cargo.is_open]
        shipping = (s.rule for s in self.rulebook.statements if s not in self.on_pallets or isinstance(s.rule, OnlyIn))
        for rule in (rule for rule in shipping if rule.stage != "loose"):
            # Once loading has begun the pallets stay as they are, and a rule moves all that is on one.
            keys += [] if self.rulebook.fixes_boxes else [cargo.mask(selection) for selection in rule.selections()]
            columns += [by] if (by := getattr(rule, "by", None)) and rule.groups_by_column else []
        known = (column for column in columns if any(value is not None for value in cargo.values(column)))
        return ranks(*keys, *(cargo.labels(column, everything) for column in known))

    def most_on_top(self, load: Load) -> float | None:
        """What the top of a pallet may carry, by its boxes and by the rules; None is anything."""
        limits = np.full(len(load), np.inf)
        for term in (term for term in self.pallet_book.terms(load.container) if term.hard):
            if isinstance(term, LoadLimit | LayerLimit):
                most = term.most if isinstance(term, LoadLimit) else 0.0
                limits = np.where(term.kinds[load.kinds], np.minimum(limits, most), limits)
        most = min([top_limit(load, limits), *(most for kinds, most in self._top_limits if kinds[load.kinds].any())])
        return None if most == np.inf else float(np.floor(most * 10) / 10)

    @cached_property
    def _top_limits(self) -> list[tuple[BoolArray, float]]:
        """From the rules that hold among whole pallets: the most on any pallet that has one of these kinds."""
        limits = []
        for rule in (s.rule for s in self.rulebook.statements if s.rule.hard and s.rule.stage != "pallet"):
            match rule:
                case MaxLoad(items=items, most=most):
                    limits.append((self.cargo.mask(items), most))
                case NothingOn(items=items, other_than=None) | MaxLayers(items=items, most=1):
                    limits.append((self.cargo.mask(items), 0.0))
                case Never(relation="on" | "over", others=items) if rule.items == EVERYTHING:
                    limits.append((self.cargo.mask(items), 0.0))
        return limits

    def shipping_book(self, loose: Sequence[int | None], pallets: Sequence[tuple[Item, Load]]) -> Rulebook:
        """For loading these quantities of each item, and these pallets, into the containers.

        Its first statements are the problem's, one for one.
        """
        own = zip(self.problem.items, loose, strict=True)
        items = [*(item.model_copy(update={"quantity": count}) for item, count in own), *(item for item, _ in pallets)]
        holds = [*({kind: 1} for kind in range(len(loose))), *(Counter(load.kinds.tolist()) for _, load in pallets)]
        problem = self.problem.model_copy(update={"pallets": None, "items": tuple(items)})
        bare = [item.name for item in items[: len(loose)] if item.pieces]
        statements = [self._shipped(statement, bare) for statement in self.rulebook.statements]
        if pallets:
            decks, rest = Selection(names=tuple(item.name for item, _ in pallets)), Selection(names=tuple(bare))
            statements.append(Statement(MinSupport(items=decks, share=_PALLET_SUPPORT)))
            # The top of a pallet has gaps that its outside does not show, and a deck would crush a carton.
            pairs = [(decks, rest), (rest, decks)] if bare else []
            statements += [Statement(Never(items=upper, relation="on", others=lower)) for upper, lower in pairs]
        return Rulebook.over(Contents(problem, self.cargo, holds), statements)

    def _shipped(self, statement: Statement, loose: list[str]) -> Statement:
        """A rule that was kept on the pallets is now about loose cargo alone, unless it was only for pallets."""
        rule = statement.rule
        if rule.stage in ("container", "both"):
            return statement
        subject = set(self.cargo.names(self.cargo.mask(getattr(rule, "items", EVERYTHING))))
        names = () if rule.is_for_one_stage else tuple(name for name in loose if name in subject)
        narrowed = rule.model_copy(update={"items": Selection(names=names)}) if names else AsUsual(what="stable")
        return replace(statement, rule=narrowed if hasattr(rule, "items") else AsUsual(what="stable"))
