"""The base of every typed rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from stowly.cargo.container import Container
from stowly.cargo.load import Load
from stowly.cargo.problem import Problem
from stowly.core import limits
from stowly.core.arrays import BoolArray, IntArray
from stowly.core.documents import Document
from stowly.rules.selection import COLUMN_HELP, EVERYTHING, Catalogue, Selection
from stowly.rules.terms import Term

Distance = Annotated[float, Field(ge=0, le=limits.MAX_LENGTH)]
Weight = Annotated[float, Field(ge=0, le=limits.MAX_WEIGHT)]
Stage = Literal["pallet", "container", "both", "loose"]
Column = Annotated[str, Field(description=f"Items alike in this column form a group: {COLUMN_HELP}")]


@dataclass(frozen=True)
class Verdict:
    """How a plan fares under a rule. `score` runs from 0 to 1; `offenders` are (container, box) indices."""

    met: bool = True
    score: float = 1.0
    offenders: tuple[tuple[int, int], ...] = ()
    note: str | None = None


class Rule(Document):
    """A rule says itself in words and lowers itself to terms. Its numbers are in the problem's units."""

    rule: str
    hard: bool = Field(True, description="True: it must hold. False: a wish, met as far as possible")
    weight: float = Field(1.0, gt=0, le=1e6, description="How much a wish counts beside the others")
    wants_its_items: ClassVar[bool] = True
    """Whether the rule goes unmet when some of the items that it names are left out."""
    groups_by_column: ClassVar[bool] = False
    """Whether its `by` parts the cargo into groups."""
    _stage: ClassVar[Stage] = "container"

    @property
    def stage(self) -> Stage:
        """For cargo on pallets: whether it holds among the boxes of each pallet, among the pallets, or in both.

        One that is only for "loose" cargo is met by being on a pallet.
        """
        return self._stage

    @property
    def is_for_one_stage(self) -> bool:
        """Whether the user confined it to the boxes of each pallet, or to whole pallets."""
        return False

    def words(self, cargo: Catalogue) -> str:
        raise NotImplementedError

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        """Its terms as if it were hard. A term with a finite weight only steers, and is never checked."""
        raise NotImplementedError

    def terms(self, cargo: Catalogue, container: Container) -> list[Term]:
        return [
            replace(term, weight=(inf if self.hard else self.weight) if term.hard else term.weight * self.weight)
            for term in self.lower(cargo, container)
        ]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict | None:
        """For a rule that its terms cannot measure container by container; None leaves it to them."""
        return None

    def remark(self, cargo: Catalogue, loads: Sequence[Load]) -> str | None:
        """Figures that a plan should show whether or not the rule is met."""
        return None

    def amend(self, problem: Problem) -> Problem:
        """For a permission, which lifts a limit of the list."""
        return problem

    def selections(self) -> list[Selection]:
        return [value for value in self.__dict__.values() if isinstance(value, Selection)]

    def matched(self, cargo: Catalogue) -> BoolArray:
        """The kinds that it is about. A side that is simply "anything" says nothing of that."""
        masks = [cargo.mask(selection) for selection in self.selections()]
        present = cargo.quantity > 0
        narrow = [mask for mask in masks if mask.sum() < present.sum()]
        return np.any(narrow, axis=0) if narrow else present

    def wanted(self, cargo: Catalogue, left_out: IntArray) -> BoolArray:
        """The kinds that must be placed for it to be met. A rule for everything speaks only of what is placed."""
        items = getattr(self, "items", EVERYTHING)
        return cargo.mask(items) & (self.wants_its_items and items != EVERYTHING)

    def to_dict(self) -> dict[str, Any]:
        return {"rule": self.rule, **self.model_dump(mode="json", exclude_defaults=True), "hard": self.hard}


class StagedRule(Rule):
    """A rule that may be meant for just one stage of a problem with pallets."""

    among: Literal["boxes", "pallets"] | None = Field(
        None, description="With pallets: only among the boxes of each pallet, or only among whole pallets"
    )

    @property
    def stage(self) -> Stage:
        return self._usual_stage if self.among is None else "pallet" if self.among == "boxes" else "container"

    @property
    def is_for_one_stage(self) -> bool:
        return self.among is not None

    @property
    def _usual_stage(self) -> Stage:
        return self._stage

    def holder(self, article: str) -> str:
        """Such as "in each container" or "on each pallet"."""
        return f"on {article} pallet" if self.among == "boxes" else f"in {article} container"

    def say(self, cargo: Catalogue, selection: Selection, joint: str = "and") -> str:
        named = cargo.say(selection, joint)
        if self.among != "pallets":
            return named
        return {"everything": "pallets", "anything": "pallets"}.get(named, f"pallets of {named}")


class Wish(Rule):
    """A rule that can only be soft."""

    hard: Literal[False] = False
