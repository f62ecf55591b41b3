"""What a packing preference means."""

from stowly.rules.functions import CostFunction, InpaintFunction
from stowly.rules.registry import RULE_TYPES, read_rules
from stowly.rules.rule import Rule
from stowly.rules.rulebook import Rulebook
from stowly.rules.selection import Condition, Selection
from stowly.rules.statement import Statement

__all__ = [
    "RULE_TYPES",
    "Condition",
    "CostFunction",
    "InpaintFunction",
    "Rule",
    "Rulebook",
    "Selection",
    "Statement",
    "read_rules",
]
