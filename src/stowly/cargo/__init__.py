"""Items, containers, problems and plans."""

from stowly.cargo.plan import Box, LoadedContainer, Plan, RuleReport, Unplaced
from stowly.cargo.problem import Container, Door, Item, Pallet, Problem, Units

__all__ = [
    "Box",
    "Container",
    "Door",
    "Item",
    "LoadedContainer",
    "Pallet",
    "Plan",
    "Problem",
    "RuleReport",
    "Units",
    "Unplaced",
]
