"""The constraint outline: what a sentence asks for, before anything is looked up in the scene."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    # FirePlace's constraints.
    "contact", "no_overhang", "parallel", "close_to", "far_from", "above", "in_front_plane",
    # What it lacks. No collision and stability are not listed, because every pose has them.
    "inside", "under", "side", "at", "between", "against", "centred", "aligned", "opposite", "height",
    "facing", "facing_away", "diagonal", "perpendicular", "tucked", "vacant",
    # These only tell one anchor from another.
    "with", "without", "nearest", "farthest",
]  # fmt: skip
Side = Literal["left", "right", "front", "back", "near", "far", "up", "down"]
Spot = Literal["side", "end", "edge", "corner", "middle", "alcove"]
Level = Literal["main", "top", "low", "shelf", "covered", "arm"]
Posture = Literal["upright", "flat", "on_side", "upside_down"]


@dataclass(frozen=True)
class Reference:
    """A thing as the speaker described it. With no `words` it is another of the object's own kind: "the others"."""

    phrase: str
    words: tuple[str, ...] = ()
    count: int | None = 1  # None: several
    any_will_do: bool = False
    picks: tuple[str, ...] = ()  # such as "left" or "largest"
    rank: int = 1  # the second from the left
    qualifiers: tuple["Constraint", ...] = ()


@dataclass(frozen=True)
class Constraint:
    """One relation of the object to `anchor`; without an anchor, to its support or to the room. Lengths are metres."""

    kind: Kind
    words: str = ""
    anchor: Reference | None = None
    second: Reference | None = None  # the other end of "between", or the thing that a spot lies towards
    sides: tuple[Side, ...] = ()
    spot: Spot | None = None
    level: Level = "main"
    shelf: int | None = None  # 1 is the highest, -1 the lowest, 0 the middle one
    face: Side | None = None  # the object's own
    distance: float | None = None
    bound: Literal["about", "most", "least"] = "about"
    tight: bool = False
    loose: bool = False
    negated: bool = False
    away: bool = False  # The spot lies away from `second`.
    vague: bool = False  # "at", "to" or "for": on the anchor if the object is small, else beside it
    describes: Reference | None = None  # the anchor just before, which these words may be about instead
    surface: str = ""  # a model's words for the anchor's surface

    @property
    def references(self) -> tuple[Reference, ...]:
        return tuple(reference for reference in (self.anchor, self.second) if reference is not None)

    @property
    def shelf_words(self) -> str:
        if not self.shelf:
            return "" if self.shelf is None else "middle shelf"
        return f"shelf {abs(self.shelf)} from the {'top' if self.shelf > 0 else 'bottom'}"

    def meaning(self) -> str:
        """Such as `Side(the bed, right, 0.3 m)`."""
        bound = "" if self.bound == "about" else f"at {self.bound} "
        details = [
            *(reference.phrase for reference in self.references),
            self.surface,
            self.away and "away from it",
            " ".join([*self.sides, self.spot or ""]).strip(),
            "" if self.level == "main" or self.shelf is not None else f"{self.level} level",
            self.shelf_words,
            self.face and f"with its {self.face}",
            self.distance is not None and f"{bound}{self.distance:.3g} m",
        ]
        name = "Not" * self.negated + self.kind.title().replace("_", "")
        return f"{name}({', '.join(str(detail) for detail in details if detail)})"


@dataclass(frozen=True)
class Outline:
    constraints: tuple[Constraint, ...]
    subject: tuple[str, ...] = ()  # what the sentence calls the object
    hangs: bool = False
    posture: Posture = "upright"
    notes: tuple[str, ...] = ()

    @property
    def references(self) -> list[Reference]:
        """Every thing that is spoken of, also those that only tell one anchor from another."""
        found = [reference for constraint in self.constraints for reference in constraint.references]
        for reference in found:
            found += [inner for qualifier in reference.qualifiers for inner in qualifier.references]
        return found
