"""All the rules of one problem: their terms for the solvers, and how a finished plan fares under them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Self

from stowly.cargo.container import Container
from stowly.cargo.load import Load
from stowly.cargo.plan import Plan, RuleReport
from stowly.cargo.problem import Problem
from stowly.core import limits
from stowly.core.arrays import IntArray
from stowly.core.errors import InputError
from stowly.packing.check.verify import faults
from stowly.rules.conflicts import refuse_conflicts
from stowly.rules.functions import NOT_RECHECKED, CallersRule
from stowly.rules.good_practice import PRACTICES, GoodPractice, Practice
from stowly.rules.loaded import Loaded
from stowly.rules.registry import read_rule
from stowly.rules.rule import Rule, Verdict
from stowly.rules.selection import Catalogue, listed
from stowly.rules.statement import Statement
from stowly.rules.terms import Fixed, Term
from stowly.rules.verdicts import Judge


@cache
def _default(name: Practice) -> Statement:
    return Statement(GoodPractice(name=name), "good practice")


class Rulebook:
    """Pack and verify against `problem`, which is the given one with permissions ("any way up") applied.

    With `strict` off, a rule may match nothing, as when one order of a batch lacks the item that it names.
    """

    def __init__(self, problem: Problem, statements: Iterable[Statement] = (), *, strict: bool = True) -> None:
        given = list(dict.fromkeys(statements))
        passed_again = {s.rule.name for s in given if isinstance(s.rule, CallersRule) and s.rule.function}
        given = [
            s
            for s in given
            if not isinstance(s.rule, CallersRule) or s.rule.function or s.rule.name not in passed_again
        ]
        limits.require_at_most(len(given), limits.MAX_RULES, "rules")
        self._bind(problem, given)
        self.statements = self._with_good_practice(given)
        for statement in given:
            self._vet(statement, strict)
        for stage in filter(None, self._stages(given)) if strict else ():
            refuse_conflicts(self.cargo, stage, self.checked_terms)

    def _stages(self, given: list[Statement]) -> list[list[Statement]]:
        """The sets of rules that speak of the same things, and so can contradict each other."""
        if not self.problem.pallets:
            return [given]
        usual = [s for s in given if not s.rule.is_for_one_stage and s.rule.stage != "loose"]
        return [usual, [s for s in given if s.rule.stage in ("pallet", "both")]]

    @classmethod
    def from_plan(cls, plan: Plan) -> Self:
        """Exactly the rules that a saved plan carries."""
        statements = [Statement(read_rule(r.rule), r.origin, r.sentence, r.set_aside) for r in plan.rules]
        book = cls.__new__(cls)
        book._bind(plan.problem, statements)
        return book

    @classmethod
    def over(cls, cargo: Catalogue, statements: Sequence[Statement]) -> Self:
        """Rules that have been vetted already, for cargo that has been amended by them."""
        book = cls.__new__(cls)
        book._bind(cargo.problem, statements, cargo)
        return book

    def about(self, problem: Problem) -> Self:
        """The same rules, for other quantities of the same items or for other containers."""
        return self.over(self.cargo.about(problem), self.statements)

    def _bind(self, problem: Problem, statements: Sequence[Statement], cargo: Catalogue | None = None) -> None:
        self.listed_problem = problem
        for statement in () if cargo else statements:
            problem = statement.rule.amend(problem)
        self.cargo = cargo or Catalogue(problem)
        self.problem = self.cargo.problem
        self.statements = tuple(statements)
        self._terms: dict[tuple[object, ...], list[Term]] = {}
        self._checked: dict[tuple[object, ...], list[Term]] = {}
        self._judge = Judge(self.cargo, self.checked_terms)

    def _with_good_practice(self, given: Sequence[Statement]) -> tuple[Statement, ...]:
        wanted = self.problem.good_practice
        names = (PRACTICES if wanted else ()) if isinstance(wanted, bool) else wanted
        if unknown := set(names).difference(PRACTICES):
            raise InputError(f"There is no good practice called {min(unknown)!r}. Choose from {listed(PRACTICES)}.")
        own = [statement for statement in given if statement.origin != "good practice"]
        replaced = {statement.rule.name for statement in own if isinstance(statement.rule, GoodPractice)}
        defaults = (_default(name) for name in PRACTICES if name in names and name not in replaced)
        return (*own, *(default for default in defaults if default.rule.matched(self.cargo).any()))

    def _vet(self, statement: Statement, strict: bool) -> None:
        try:
            for selection in statement.rule.selections() if strict else ():
                self.cargo.refuse_unknown(selection)
            for container in self.problem.holders:
                self.checked_terms(statement.rule, container)
        except InputError as error:
            source = f'"{statement.sentence}"' if statement.sentence else f"The rule {statement.rule.rule!r}"
            raise InputError(f"{source} was refused. {error}") from None

    def without(self, drop: Iterable[str | int]) -> Self:
        """Drop rules by number (from 1, as reported), by sentence, or by name; "good practice" drops all three.

        The new book's `problem` records which good practice is left.
        """
        dropped: set[Statement] = set()
        for key in drop:
            word = str(key).strip().casefold()
            found = {s for number, s in enumerate(self.statements, 1) if word in self._handles(number, s)}
            if not found and word not in (*PRACTICES, "good practice"):
                choices = "; ".join(f"{n}. {s.rule.words(self.cargo)}" for n, s in enumerate(self.statements, 1))
                raise InputError(f"There is no rule {key!r} to drop. Give its number or sentence: {choices or 'none'}.")
            dropped |= found
        if not dropped:
            return self
        kept = [statement for statement in self.statements if statement not in dropped]
        problem = self.listed_problem
        if any(isinstance(statement.rule, GoodPractice) for statement in dropped):
            left = tuple(statement.rule.name for statement in kept if isinstance(statement.rule, GoodPractice))
            problem = problem.model_copy(update={"good_practice": left})
        book = type(self).__new__(type(self))
        book._bind(problem, kept)
        return book

    def hardened(self, wishes: Collection[Statement]) -> Self:
        """The same rules, with these wishes as hard ones."""
        firm = {wish: replace(wish, rule=wish.rule.model_copy(update={"hard": True})) for wish in wishes}
        book = type(self).__new__(type(self))
        book._bind(self.listed_problem, [firm.get(statement, statement) for statement in self.statements], self.cargo)
        return book

    @staticmethod
    def _handles(number: int, statement: Statement) -> set[str]:
        names = (number, statement.sentence, statement.rule.rule, getattr(statement.rule, "name", None))
        return {str(name).strip().casefold() for name in names if name} | {statement.origin} & {"good practice"}

    def terms(self, container: Container) -> list[Term]:
        if (key := (container.name, container.shrink and container.size)) not in self._terms:
            lowered = (statement.rule.terms(self.cargo, container) for statement in self.statements)
            self._terms[key] = [term for terms in lowered for term in terms]
        return self._terms[key]

    def checked_terms(self, rule: Rule, container: Container) -> list[Term]:
        """The terms that say whether the rule holds, without those that only steer."""
        key = (id(rule), container.name, container.shrink and container.size)
        if key not in self._checked:
            self._checked[key] = [term for term in rule.lower(self.cargo, container) if term.hard]
        return self._checked[key]

    def faults(self, loads: list[Load], holder: str = "container") -> list[str]:
        """Every way in which the loads are invalid, in words: by the verifier, or else by the hard rules."""
        return [fault.said_of(holder) for fault in faults(loads, self._already_loaded(loads))] or self.broken(
            loads, holder
        )

    def _already_loaded(self, loads: Sequence[Load]) -> list[int]:
        """How many boxes of each load were in it before this plan. They come first."""
        counts, seen = [], Counter[str]()
        for container in (load.container for load in loads):
            fixed = (term for term in self.terms(container) if isinstance(term, Fixed))
            counts.append(sum(term.loaded and term.ordinal == seen[container.name] for term in fixed))
            seen[container.name] += 1
        return counts

    def breaches(self, loads: Sequence[Load]) -> list[tuple[Statement, Verdict]]:
        """The hard rules that do not hold. Cargo that found no room is left out, and breaks nothing."""
        hard = (s for s in self.statements if s.rule.hard)
        return [(s, verdict) for s in hard if not (verdict := self._judge.verdict(s.rule, loads)).met]

    def broken(self, loads: Sequence[Load], holder: str = "container") -> list[str]:
        """The breaches in words."""
        faults = []
        for statement, verdict in self.breaches(loads):
            boxes = [f"box {box + 1} of {holder} {index + 1}" for index, box in verdict.offenders]
            cause = listed(boxes) if boxes else verdict.note
            faults.append(f"The rule {statement.quoted(self.cargo)} is broken" + (f": {cause}" if cause else ""))
        return faults

    @property
    def fixes_boxes(self) -> bool:
        return any(isinstance(statement.rule, Loaded) for statement in self.statements)

    @property
    def unchecked(self) -> list[str]:
        """The rules of a saved plan that `broken` cannot speak for."""
        lost = (s.rule for s in self.statements if isinstance(s.rule, CallersRule) and s.rule.function is None)
        return [f"{rule.name} is {NOT_RECHECKED}" for rule in lost]

    def wishes(self, loads: Sequence[Load], left_out: IntArray | None = None) -> dict[Statement, Verdict]:
        """How each soft rule fares. `left_out` counts the boxes of each item that found no room."""
        return {s: self._judge.verdict(s.rule, loads, left_out) for s in self.statements if not s.rule.hard}

    def cost(self, loads: Sequence[Load], left_out: IntArray | None = None) -> tuple[float, float]:
        """Of the user's soft rules, then of good practice. A rule costs 1 if unmet, plus what its score lacks."""
        costs = [0.0, 0.0]
        for statement, verdict in self.wishes(loads, left_out).items():
            costs[statement.origin == "good practice"] += statement.rule.weight * (2 - verdict.met - verdict.score)
        return costs[0], costs[1]

    def reports(self, loads: Sequence[Load], left_out: IntArray | None = None) -> tuple[RuleReport, ...]:
        remarks = {s: s.rule.remark(self.cargo, loads) for s in self.statements}
        return tuple(self.report(s, self.verdict(s, loads), remarks[s], left_out) for s in self.statements)

    def verdict(self, statement: Statement, loads: Sequence[Load]) -> Verdict:
        return self._judge.verdict(statement.rule, loads)

    def report(
        self, statement: Statement, verdict: Verdict, remark: str | None, left_out: IntArray | None
    ) -> RuleReport:
        verdict = self._judge.less_what_is_missing(statement.rule, verdict, left_out)
        rule, reading = statement.rule, statement.rule.words(self.cargo)
        return RuleReport(
            rule=rule.to_dict(),
            reading=reading,
            hard=rule.hard,
            origin=statement.origin,
            sentence=statement.sentence,
            set_aside=statement.set_aside,
            items=tuple(self.cargo.names(rule.matched(self.cargo))),
            met=verdict.met,
            score=round(min(max(verdict.score, 0.0), 1.0), 4),
            offenders=verdict.offenders,
            note="; ".join(filter(None, [verdict.note, remark])) or None,
        )
