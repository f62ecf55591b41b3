"""What stays together, and what may share a container."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from stowly.cargo.container import Container, Pallet
from stowly.core.arrays import BoolArray, IntArray
from stowly.core.errors import InputError
from stowly.rules.rule import Column, Distance, Rule, StagedRule, Weight
from stowly.rules.selection import EVERYTHING, Catalogue, Selection, listed
from stowly.rules.terms import (
    Attract,
    Cluster,
    Compare,
    CompleteSets,
    CountLimit,
    Forbid,
    Pairs,
    Relation,
    SameContainer,
    Term,
)

# A group that takes more of the largest container than this may not fit in it, so "together" lets it split.
_FITS_UP_TO = 0.75


def across_groups(labels: IntArray, compare: Compare) -> Pairs:
    values = np.where(labels >= 0, labels, np.nan)
    return Pairs(values, values, compare)


def column_word(column: str) -> str:
    return {"name": "item", "base": "footprint"}.get(column, column)


class GroupRule(Rule):
    items: Selection = EVERYTHING
    by: Column | None = None
    groups_by_column = True

    def labels(self, cargo: Catalogue) -> IntArray:
        return cargo.labels(self.by, cargo.mask(self.items))

    def subject(self, cargo: Catalogue) -> str:
        if self.by is None:
            return cargo.say(self.items)
        among = "" if self.items == EVERYTHING else f" among {cargo.say(self.items)}"
        return f"each {column_word(self.by)}{among}"


class Together(GroupRule):
    """These form one block of touching boxes; with `by`, each group does. Only a very large group may split."""

    rule: Literal["together"] = "together"
    _stage = "both"

    def words(self, cargo: Catalogue) -> str:
        return f"{self.subject(cargo)}: in one block of touching boxes"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        labels = self.labels(cargo)
        terms: list[Term] = [Cluster(labels)]
        if not self.hard:
            terms.append(Attract(across_groups(labels, Compare.SAME), weight=1.0))
        stock = [kind for kind in cargo.problem.holders if kind.count != 0]
        if sum(kind.count or 2 for kind in stock) > 1 and not isinstance(container, Pallet):
            volume = np.bincount(labels + 1, np.where(cargo.is_open, np.inf, cargo.quantity) * cargo.numbers("volume"))[
                labels + 1
            ]
            weight = np.bincount(labels + 1, cargo.quantity * np.nan_to_num(cargo.weight))[labels + 1]
            fits = [(volume <= _FITS_UP_TO * c.volume) & (weight <= float(c.max_weight or np.inf)) for c in stock]
            terms.append(SameContainer(np.where(np.any(fits, axis=0), labels, -1)))
        return terms


class OneContainer(GroupRule, StagedRule):
    """These all travel in one container; with `by`, no group is split."""

    rule: Literal["same_container"] = "same_container"

    def words(self, cargo: Catalogue) -> str:
        return f"{self.subject(cargo)}: all {self.holder('one')}"

    def wanted(self, cargo: Catalogue, left_out: IntArray) -> BoolArray:
        """A group that is partly left out is split too."""
        labels = self.labels(cargo)
        begun = np.isin(labels, labels[(labels >= 0) & (left_out < cargo.quantity)])
        return super().wanted(cargo, left_out) | begun

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [SameContainer(self.labels(cargo))]


class Unmixed(GroupRule, StagedRule):
    """Different groups never share a container, or (containers false) never touch or come within a distance."""

    rule: Literal["unmixed"] = "unmixed"
    _stage = "both"
    by: Column
    containers: bool = True
    distance: Distance = 0

    def words(self, cargo: Catalogue) -> str:
        gap = f"at least {cargo.say_length(self.distance)} from" if self.distance else "not touching"
        apart = f"never {self.holder('a')} with" if self.containers else gap
        return f"{self.subject(cargo)}: {apart} another"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        pairs = across_groups(self.labels(cargo), Compare.DIFFERENT)
        return [Forbid(pairs, Relation.WITH) if self.containers else Forbid(pairs, Relation.NEAR, self.distance)]


class PerContainer(StagedRule):
    """One container holds at most this many of these, or at most this weight of them."""

    rule: Literal["per_container"] = "per_container"
    items: Selection = EVERYTHING
    count: int | None = Field(None, ge=1, le=10**9)
    total_weight: Weight | None = None

    @model_validator(mode="after")
    def _needs_a_limit(self) -> Self:
        if self.count is None and self.total_weight is None:
            raise ValueError("give count, total_weight or both")
        return self

    def words(self, cargo: Catalogue) -> str:
        limits = [f"{self.count}"] if self.count else []
        limits += [] if self.total_weight is None else [cargo.say_weight(self.total_weight)]
        deck = ", with its own weight" * (self._is_gross and self.among == "boxes")
        return f"{self.say(cargo, self.items)}: at most {' and '.join(limits)} {self.holder('each')}{deck}"

    @property
    def _is_gross(self) -> bool:
        return self.total_weight is not None and self.items == EVERYTHING

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        counts = cargo.mask(self.items).astype(float) if self.among == "pallets" else cargo.count_of(self.items)
        terms = [CountLimit(counts, self.count)] if self.count else []
        if self.total_weight is not None:
            own = float(container.tare or 0) if self._is_gross and self.among == "boxes" else 0
            terms.append(CountLimit(cargo.weight_of(self.items), max(0, self.total_weight - own)))
        return terms


def alone_terms(chosen: BoolArray) -> list[Term]:
    """The count says nothing more, but it tells the bounds how many containers are needed."""
    return [Forbid(Pairs.between(chosen, np.ones_like(chosen)), Relation.WITH), CountLimit(chosen.astype(float), 1)]


class Alone(Rule):
    """Each of these ships by itself, with no other box in its container or on its pallet."""

    rule: Literal["alone"] = "alone"
    _stage = "pallet"
    items: Selection

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: each ships by itself"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return alone_terms(cargo.mask(self.items))


class WholeSets(GroupRule):
    """Each container holds complete sets only. A set has these items in the ratio of their quantities."""

    rule: Literal["complete_sets"] = "complete_sets"
    _stage = "pallet"
    wants_its_items = False

    def _sets(self, cargo: Catalogue) -> list[IntArray]:
        labels = self.labels(cargo)
        if (open_ones := cargo.is_open & (labels >= 0)).any():
            raise InputError(f"A set follows from quantities, and {listed(cargo.names(open_ones))} has none.")
        amounts = (np.where(labels == label, cargo.quantity, 0) for label in range(labels.max() + 1))
        return [each // np.gcd.reduce(each) for each in amounts]

    def words(self, cargo: Catalogue) -> str:
        sets = [
            " + ".join(f"{each[k]} {cargo.items[k].name}" for k in np.flatnonzero(each)) for each in self._sets(cargo)
        ]
        return f"complete sets only, of {listed(sets or ['nothing'], 'or')}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [CompleteSets(amounts) for amounts in self._sets(cargo)]
