"""How finished loads fare under one rule."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from stowly.cargo.container import Container
from stowly.cargo.load import Load
from stowly.core.arrays import BoolArray, IntArray
from stowly.rules.measure import breach, split_groups
from stowly.rules.rule import Rule, Verdict
from stowly.rules.selection import Catalogue
from stowly.rules.terms import Balance, SameContainer, Term


class Judge:
    """Remembers each measurement for as long as its load lives, since a search changes one container at a time."""

    def __init__(self, cargo: Catalogue, terms_of: Callable[[Rule, Container], list[Term]]) -> None:
        self._cargo, self._terms_of = cargo, terms_of
        self._measured: WeakKeyDictionary[Load, dict[Term, BoolArray | float]] = WeakKeyDictionary()

    def verdict(self, rule: Rule, loads: Sequence[Load], left_out: IntArray | None = None) -> Verdict:
        return self.less_what_is_missing(rule, rule.judge(self._cargo, loads) or self._by_terms(rule, loads), left_out)

    def less_what_is_missing(self, rule: Rule, verdict: Verdict, left_out: IntArray | None) -> Verdict:
        """With `left_out`, the boxes of each item that found no room, a rule that is about those is not met."""
        if left_out is None or not left_out.any():
            return verdict
        wanted = rule.wanted(self._cargo, left_out)
        missing, total = int(left_out[wanted].sum()), int(self._cargo.quantity[wanted].sum())
        if not missing:
            return verdict
        note = "; ".join(filter(None, [f"{missing:,} of its {total:,} boxes found no room", verdict.note]))
        return replace(verdict, met=False, score=verdict.score * (1 - missing / total), note=note)

    def _by_terms(self, rule: Rule, loads: Sequence[Load]) -> Verdict:
        offending: dict[int, BoolArray] = {}
        excess, note, split = 0.0, None, None
        for index, load in enumerate(loads):
            for term in self._terms_of(rule, load.container) if len(load) else ():
                if isinstance(term, SameContainer):
                    split = split or split_groups(term, loads)
                found = split[index] if split and isinstance(term, SameContainer) else self._breach(term, load)
                if isinstance(found, np.ndarray):
                    if found.any():
                        offending[index] = offending.get(index, False) | found
                elif found:
                    excess += found
                    note = note or self._where_the_weight_is(term, load, index)
        if not offending and not excess:
            return Verdict()
        offenders = tuple((index, box) for index, found in offending.items() for box in np.flatnonzero(found).tolist())
        matched = rule.matched(self._cargo)
        concerned = sum(int((matched[load.kinds] | offending.get(i, False)).sum()) for i, load in enumerate(loads))
        score = (1 - len(offenders) / max(concerned, 1)) / (1 + excess / len(loads))
        return Verdict(False, score, offenders, note)

    def _breach(self, term: Term, load: Load) -> BoolArray | float:
        known = self._measured.setdefault(load, {})
        if term not in known:
            known[term] = breach(term, load)
        return known[term]

    def _where_the_weight_is(self, term: Term, load: Load, index: int) -> str:
        assert load.centre_of_gravity is not None
        axis = term.axis if isinstance(term, Balance) else 0
        at = self._cargo.say_length(float(f"{load.centre_of_gravity[axis]:.4g}"))
        return f"in container {index + 1} the centre of gravity is at {'xyz'[axis]} = {at}"
