"""A finished plan under its rules: whether it is valid, and how each rule fares. With pallets, at both levels."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np

from stowly.cargo import Plan, RuleReport, Unplaced
from stowly.cargo.load import Load, kinds_by_name, loads_in, pallet_items
from stowly.packing.check.accounts import accounting_faults
from stowly.rules.rule import Verdict
from stowly.rules.rulebook import Rulebook
from stowly.rules.selection import listed
from stowly.rules.stages import Stages
from stowly.rules.statement import Statement


class Review:
    def __init__(self, plan: Plan, rulebook: Rulebook | None = None) -> None:
        """By default, under the rules that the plan carries."""
        self.rulebook = rulebook or Rulebook.from_plan(plan)
        self.plan = plan.model_copy(update={"problem": self.rulebook.problem})

    @cached_property
    def _stages(self) -> Stages:
        return Stages(self.rulebook)

    @cached_property
    def _pallets(self) -> list[Load]:
        return loads_in(self.plan.problem, self.plan.pallets or ())

    @cached_property
    def _book(self) -> Rulebook:
        """Of the containers."""
        if self.plan.pallets is None:
            return self.rulebook
        loose = Counter(box.item for each in self.plan.containers for box in each.boxes if box.pallet is None)
        # How much of some cargo there was to load is not in the plan, and rules must not count on it being so little.
        items, short = self.plan.problem.items, {left.item for left in self.plan.unplaced}
        palletised = {box.item for pallet in self.plan.pallets for box in pallet.boxes}
        unknown = np.array([item.quantity is None or item.name in short for item in items])
        quantities = [item.quantity if loose[item.name] or item.name not in palletised else 0 for item in items]
        pallets = [
            (item.model_copy(update={"quantity": None}) if unknown[load.kinds].any() else item, load)
            for item, load in pallet_items(self.plan)
        ]
        return self._stages.shipping_book(quantities, pallets)

    @cached_property
    def _loads(self) -> list[Load]:
        return loads_in(self._book.problem, self.plan.containers)

    def faults(self) -> list[str]:
        """Every way in which the plan is invalid, in words."""
        if found := accounting_faults(self.plan):
            return [fault.words for fault in found]
        return self._pallet_faults() or self._book.faults(self._loads)

    @property
    def has_sound_pallets(self) -> bool:
        """Whether they could stay as they are, whatever becomes of the containers."""
        alone = self.plan.model_copy(
            update={"containers": (), "problem": self.plan.problem.model_copy(update={"containers": ()})}
        )
        loose = Counter(box.item for each in self.plan.containers for box in each.boxes if box.pallet is None)
        left = (*self.plan.unplaced, *(Unplaced(item=name, quantity=count) for name, count in loose.items()))
        return not (accounting_faults(alone.model_copy(update={"unplaced": left})) or self._pallet_faults())

    def _pallet_faults(self) -> list[str]:
        if self.plan.pallets is None:
            return []
        if found := self._stages.pallet_book.faults(self._pallets, "pallet"):
            return found
        parties = self._stages.parties()
        for number, (pallet, load) in enumerate(zip(self.plan.pallets, self._pallets, strict=True), 1):
            most = self._stages.most_on_top(load)
            if most is not None and (pallet.max_load is None or pallet.max_load > most):
                found.append(f"Pallet {number}: it is marked to carry more than the {most:g} that its top can.")
            if np.ptp(parties[load.kinds]):
                found.append(f"Pallet {number}: it mixes cargo that a stop, a customer or a rule keeps apart.")
            if load.of_items(lambda item: bool(item.loose)).any():
                found.append(f"Pallet {number}: it holds cargo that is to go loose.")
        return found

    def reports(self) -> tuple[RuleReport, ...]:
        """Of a plan that has no faults."""
        kind_of, left_out = kinds_by_name(self.plan.problem), np.zeros(len(self.plan.problem.items), np.int64)
        for left in self.plan.unplaced:
            left_out[kind_of[left.item]] += left.quantity
        if self.plan.pallets is None:
            return self.rulebook.reports(self._loads, left_out)
        pairs = zip(self.rulebook.statements, self._book.statements, strict=False)
        return tuple(
            self.rulebook.report(own, self._verdict(own, shipped), self._remark(own), left_out)
            for own, shipped in pairs
        )

    def _remark(self, statement: Statement) -> str | None:
        if statement in self._stages.on_pallets:
            return statement.rule.remark(self.rulebook.cargo, self._pallets)
        return statement.rule.remark(self._book.cargo, self._loads)

    def _verdict(self, statement: Statement, shipped: Statement) -> Verdict:
        """A box at fault on a pallet shows as that pallet in its container."""
        inside = self._book.verdict(shipped, self._loads) if self._loads else Verdict()
        if statement not in self._stages.on_pallets:
            return inside
        below = self._stages.pallet_book.verdict(statement, self._pallets)
        pallets, guilty = self.plan.pallets or (), {index for index, _ in below.offenders}
        holders = enumerate(container.boxes for container in self.plan.containers)
        shown = [(index, at) for index, boxes in holders for at, box in enumerate(boxes) if box.pallet in guilty]
        places = [f"box {box + 1} of {pallets[index].label}" for index, box in below.offenders]
        where = below.note and re.sub(
            r"in container (\d+)", lambda found: f"on {pallets[int(found[1]) - 1].label}", below.note
        )
        notes = [f"it gave way at {listed(list(dict.fromkeys(places)))}" if places else None, where, inside.note]
        note = "; ".join(filter(None, notes)) or None
        worse = replace(inside, met=inside.met and below.met, score=min(inside.score, below.score), note=note)
        return replace(worse, offenders=tuple(sorted({*shown, *inside.offenders})))
