"""What is allowed, and what is asked for but holds already."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from stowly.cargo.container import Container
from stowly.cargo.problem import Problem
from stowly.rules.rule import Rule
from stowly.rules.selection import EVERYTHING, Catalogue, Selection
from stowly.rules.terms import Permitted, Term

_LIFTED: dict[str, dict[str, object]] = {
    "tipping": {"rotation": "any", "vertical": None},
    "stacking": {"stackable": True},
}


class Allow(Rule):
    """Lifts a limit of the list: these may be tipped any way up, or may carry other boxes."""

    rule: Literal["allow"] = "allow"
    _stage = "pallet"
    wants_its_items = False
    items: Selection
    what: Literal["tipping", "stacking"]

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: {'may go any way up' if self.what == 'tipping' else 'may carry other boxes'}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Permitted(cargo.mask(self.items), self.what, weight=1.0)]

    def amend(self, problem: Problem) -> Problem:
        return Catalogue(problem).with_fields(self.items, **_LIFTED[self.what])


class AsUsual(Rule):
    """For a request that needs no rule, because every plan does it or nothing forbids it."""

    rule: Literal["as_usual"] = "as_usual"
    _stage = "pallet"
    wants_its_items = False
    items: Selection = EVERYTHING
    what: Literal["cheapest", "tight", "stable", "permitted"] = Field(
        description="cheapest: fewest or cheapest containers; tight: compact; stable; permitted: a mere permission"
    )

    def words(self, cargo: Catalogue) -> str:
        return {
            "cheapest": "the cheapest mix of containers, or without costs the fewest, as in every plan",
            "tight": "as much cargo in as little space as possible, as in every plan",
            "stable": "every box supported, no stack that topples and no payload exceeded, as in every plan",
            "permitted": f"{cargo.say(self.items)}: a permission, which adds no limit",
        }[self.what]

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return []
