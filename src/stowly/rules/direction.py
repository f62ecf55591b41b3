"""Wishes about which way things lean: towards a wall, lower than others, heavy low, a low or a short load."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from stowly.cargo.container import Container
from stowly.cargo.load import Load
from stowly.core.arrays import FloatArray, IntArray
from stowly.core.errors import InputError
from stowly.rules.position import FACE_WORDS, FACES, faces_of
from stowly.rules.rule import Rule, Stage, Verdict, Wish
from stowly.rules.selection import EVERYTHING, Catalogue, Selection
from stowly.rules.terms import Compact, Pull, Term

Direction = Literal["front", "door", "left", "right", "floor", "ceiling"]
_COMPARATIVES = {
    "front": "farther in",
    "door": "nearer the door",
    "left": "more to the left",
    "right": "more to the right",
    "floor": "lower",
    "ceiling": "higher",
}
_TIE = 1e-9


def _slopes(amounts: FloatArray, direction: str) -> FloatArray:
    """Slopes (k, 3) that draw kinds with a positive amount that way."""
    axis, far = FACES[direction]
    slopes = np.zeros((len(amounts), 3))
    slopes[:, axis] = -amounts if far else amounts
    return slopes


def _pooled(loads: Sequence[Load]) -> tuple[IntArray, FloatArray, FloatArray]:
    """Kinds, and low and high corners as shares of their containers, of the boxes of every load."""
    return (
        np.concatenate([np.zeros(0, np.int64), *(load.kinds for load in loads)]),
        np.concatenate([np.zeros((0, 3)), *(load.low / load.extent for load in loads)]),
        np.concatenate([np.zeros((0, 3)), *(load.high / load.extent for load in loads)]),
    )


def _depth(points: FloatArray, direction: str) -> FloatArray:
    """How far points, given in shares, are from a face or from the middle of the floor, from 0 to 1."""
    if direction == "middle":
        return np.abs(points[:, :2] - 0.5).sum(1)
    if direction == "centre line":
        return 2 * np.abs(points[:, 1] - 0.5)
    places = (FACES[face] for face in faces_of(direction))
    return np.min([1 - points[:, axis] if far else points[:, axis] for axis, far in places], axis=0)


def _share_ahead(first: FloatArray, second: FloatArray) -> float:
    """Share of the pairs in which the first is the smaller; a tie counts half."""
    ordered = np.sort(second)
    not_ahead = np.searchsorted(ordered, first - _TIE) + np.searchsorted(ordered, first + _TIE)
    return 1 - float(not_ahead.mean()) / 2 / len(second)


def _stage_for(direction: str) -> Stage:
    return "pallet" if direction in ("floor", "ceiling") else "container"


class Towards(Wish):
    """These go as far as they can one way: towards a wall, low (floor), high (ceiling) or to the middle."""

    rule: Literal["towards"] = "towards"
    items: Selection = EVERYTHING
    direction: Literal[
        "front", "door", "left", "right", "floor", "ceiling", "middle", "centre line", "side", "any wall"
    ]

    @property
    def stage(self) -> Stage:
        return _stage_for(self.direction)

    def words(self, cargo: Catalogue) -> str:
        way = {"floor": "low down", "ceiling": "high up"}.get(self.direction)
        return f"{cargo.say(self.items)}: {way or 'towards ' + FACE_WORDS.get(self.direction, 'the ' + self.direction)}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        chosen = cargo.mask(self.items).astype(float)
        if self.direction in FACES:
            return [Pull(_slopes(chosen, self.direction), weight=1.0)]
        across = (float(self.direction in ("middle", "any wall")), 1.0, 0.0)
        sign = 1.0 if self.direction in ("middle", "centre line") else -1.0
        return [Pull(sign * np.outer(chosen, across), (0.5, 0.5, 0.0), weight=1.0)]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        kinds, low, high = _pooled(loads)
        chosen = cargo.mask(self.items)[kinds]
        if not chosen.any():
            return Verdict()
        depth = _depth((low + high) / 2, self.direction)
        gaps = (
            depth
            if self.direction in ("middle", "centre line")
            else np.minimum(*(_depth(corner, self.direction) for corner in (low, high)))
        )
        gap = float(gaps[chosen].mean())
        if chosen.all():
            return Verdict(bool(gap <= 0.5), 1 - gap)
        # Against the rest of the cargo too, or a wish to be high would be served by any tall, loose stack.
        ahead = depth[chosen].mean() < depth[~chosen].mean() - _TIE
        return Verdict(bool(ahead or gap < _TIE), (1 - gap + _share_ahead(depth[chosen], depth[~chosen])) / 2)


class Further(Rule):
    """On average, these are lower (floor), higher (ceiling) or nearer a wall than those."""

    rule: Literal["further"] = "further"
    hard: bool = False
    items: Selection
    direction: Direction
    than: Selection

    @property
    def stage(self) -> Stage:
        return _stage_for(self.direction)

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: on average {_COMPARATIVES[self.direction]} than {cargo.say(self.than)}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        first, second = cargo.sides(self.items, self.than)
        if cargo.mask(self.items).any() and not first.any():
            raise InputError("It compares items with themselves.")
        return [Pull(_slopes(first.astype(float) - second, self.direction), weight=2.0)]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        kinds, low, high = _pooled(loads)
        depth = _depth((low + high) / 2, self.direction)
        first, second = (depth[side[kinds]] for side in cargo.sides(self.items, self.than))
        if not len(first) or not len(second):
            return Verdict()
        return Verdict(bool(first.mean() < second.mean() - _TIE), _share_ahead(first, second))


class Graded(Wish):
    """The more an item has of something, the further it goes one way. The default is heavy low, light high."""

    rule: Literal["graded"] = "graded"
    items: Selection = EVERYTHING
    by: str = Field("weight", description="A column of numbers, such as weight, volume or height")
    direction: Direction = "floor"

    @property
    def stage(self) -> Stage:
        return _stage_for(self.direction)

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: the more {self.by}, the {_COMPARATIVES[self.direction]}"

    def _ranks(self, cargo: Catalogue) -> FloatArray:
        """From -1 for the least to 1 for the most, NaN for kinds left out. Ranks, so that one outlier hides nothing."""
        values = np.where(cargo.mask(self.items), cargo.known_numbers(self.by), np.nan)
        levels = np.unique(values[~np.isnan(values)])
        ranks = (2 * np.searchsorted(levels, values) - len(levels) + 1) / max(len(levels) - 1, 1)
        return np.where(np.isnan(values), np.nan, ranks)

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Pull(_slopes(np.nan_to_num(self._ranks(cargo)), self.direction), weight=2.0)]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        kinds, low, high = _pooled(loads)
        ranks = self._ranks(cargo)[kinds]
        known = ~np.isnan(ranks)
        ranks, depth = ranks[known], _depth((low + high) / 2, self.direction)[known]
        axis = FACES[self.direction][0]
        if not len(ranks) or np.ptp(ranks) == 0 or min(np.ptp(low[known, axis]), np.ptp(depth)) < _TIE:
            return Verdict()
        agreement = -float(np.corrcoef(ranks, depth)[0, 1])
        return Verdict(agreement > 0, (1 + agreement) / 2)


class LoadShape(Wish):
    """low: in layers, with the top as low as possible. short: stacked high at the headboard, floor left free."""

    rule: Literal["load_shape"] = "load_shape"
    goal: Literal["low", "short"]

    def words(self, cargo: Catalogue) -> str:
        return "build in layers, as low as possible" if self.goal == "low" else "use as little floor length as possible"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Compact(self.goal, weight=1.0)]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        axis = 2 if self.goal == "low" else 0
        used = [load for load in loads if len(load)]
        if not used:
            return Verdict()
        reaches = [float(load.high[:, axis].max()) for load in used]
        room = sum(load.extent.prod() / load.extent[axis] * reach for load, reach in zip(used, reaches, strict=True))
        packed = sum(load.size.prod(1).sum() for load in used)
        note = f"{cargo.say_length(max(reaches))} {'high' if self.goal == 'low' else 'long'}"
        return Verdict(True, float(packed / room), note=note)
