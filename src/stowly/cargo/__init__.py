"""Items, containers, problems and plans."""

from stowly.cargo.container import Container, Door, Pallet
from stowly.cargo.item import Item
from stowly.cargo.plan import Box, LoadedContainer, Plan, RuleReport, Unplaced
from stowly.cargo.problem import Problem, Units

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
