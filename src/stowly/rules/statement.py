"""A rule, and who asked for it."""

from dataclasses import dataclass
from typing import Literal

from stowly.rules.rule import Rule
from stowly.rules.selection import Catalogue


@dataclass(frozen=True)
class Statement:
    rule: Rule
    origin: Literal["sentence", "rule", "good practice"] = "rule"
    sentence: str | None = None
    set_aside: tuple[str, ...] = ()

    def quoted(self, cargo: Catalogue) -> str:
        """Its reading and its sentence, for a message."""
        return f"[{self.rule.words(cargo)}]" + (f' (from "{self.sentence}")' if self.sentence else "")
