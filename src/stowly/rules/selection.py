"""Which items a rule is about, and the problem's items as columns to select from."""

import copy
import operator
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from stowly.cargo.container import Container
from stowly.cargo.item import Item
from stowly.cargo.problem import Problem
from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.core.documents import Document
from stowly.core.errors import InputError

COLUMNS = (
    "name",
    "length",
    "width",
    "height",
    "weight",
    "volume",
    "footprint",
    "density",
    "size",
    "base",
    "quantity",
    "stop",
    "priority",
    "max_load",
)
COLUMN_HELP = "name, length, width, height, weight, volume, footprint (area), size, base, stop, or any attribute"
_NAMES_SHOWN = 4
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_YES = {"true", "yes", "y", "x", "ja", "1"}


class Condition(Document):
    """A test on one column of an item."""

    column: str = Field(description=COLUMN_HELP)
    test: Literal["=", "!=", "<", "<=", ">", ">="] = "="
    value: bool | float | str


class Selection(Document):
    """Items that are named or tagged (with neither: all), pass every test and are not excepted.

    In a rules file, a name or a list of names is short for `{"names": [...]}`.
    """

    names: tuple[str, ...] = Field((), description="Exact item names")
    tags: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    except_names: tuple[str, ...] = ()
    except_tags: tuple[str, ...] = ()
    most: str | None = Field(None, description="Keep only those with the most of this column: weight is the heaviest")
    least: str | None = Field(None, description="Keep only those with the least of this column")

    @model_validator(mode="before")
    @classmethod
    def _from_names(cls, value: Any) -> Any:
        if isinstance(value, list | tuple) and not value:
            raise ValueError("an empty list selects nothing; write {} for every item")
        if isinstance(value, str):
            return {"names": [value]}
        return {"names": value} if isinstance(value, list | tuple) else value


EVERYTHING = Selection.model_construct()


def listed(words: Sequence[str], joint: str = "and") -> str:
    """Such as "a, b and c", cut short where there are many."""
    if len(words) > _NAMES_SHOWN + 1:
        words = [*words[:_NAMES_SHOWN], f"{len(words) - _NAMES_SHOWN} more"]
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} {joint} {words[-1]}"


def _key(value: object) -> Hashable:
    """Values that people take as equal share a key: 2 and "2", "Red" and "red "."""
    if isinstance(value, tuple) or value is None:
        return value
    if isinstance(value, bool):
        return str(value).lower()
    try:
        number = float(value)  # type: ignore[arg-type]
    except ValueError:
        number = np.nan
    return number if np.isfinite(number) else str(value).strip().casefold() or None


def marks(item: Item) -> set[str]:
    """Its tags, and the columns in which it has a yes."""
    ticked = {column for column, value in item.attributes.items() if str(value).strip().lower() in _YES}
    return {word.casefold() for word in (*item.tags, *ticked)}


class Catalogue:
    """A problem's items as arrays over kinds, (k,), and its units as words."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.items = problem.items
        self._masks: dict[Selection, BoolArray] = {}

    def about(self, problem: Problem) -> Self:
        """For other quantities of the same items."""
        other = copy.copy(self)
        other.__dict__ = {name: value for name, value in vars(self).items() if name not in ("quantity", "is_open")}
        other.problem, other.items, other._masks = problem, problem.items, {}
        return other

    @cached_property
    def quantity(self) -> IntArray:
        return np.array([item.pieces for item in self.items], np.int64)

    @cached_property
    def is_open(self) -> BoolArray:
        """The kinds of which as many go as fit."""
        return np.array([item.quantity is None for item in self.items])

    @cached_property
    def weight(self) -> FloatArray:
        return self.numbers("weight")

    @cached_property
    def orientations(self) -> FloatArray:
        """(k, 6, 3): the sizes in which each kind may stand, filled up with infinity."""
        sizes = np.full((len(self.items), 6, 3), np.inf)
        for row, item in zip(sizes, self.items, strict=True):
            allowed = item.orientations()
            row[: len(allowed)] = allowed
        return sizes

    @cached_property
    def marks(self) -> list[set[str]]:
        return [marks(item) for item in self.items]

    @cached_property
    def attributes(self) -> dict[str, str]:
        """The further columns, by their names in lower case."""
        return {column.casefold(): column for item in self.items for column in item.attributes}

    def values(self, column: str) -> list[Any]:
        """One column, None where an item has no value."""
        match column.casefold():
            case "size":
                return [tuple(sorted(item.size)) for item in self.items]
            case "base":
                return [tuple(sorted(item.size[:2])) for item in self.items]
            case "footprint":
                return [item.length * item.width for item in self.items]
            case "density":
                return [None if item.weight is None else float(item.weight) / item.volume for item in self.items]
            case own if own in COLUMNS:
                return [getattr(item, own) for item in self.items]
            case further if further in self.attributes:
                return [item.attributes.get(self.attributes[further]) for item in self.items]
        raise InputError(f"There is no column {column!r}. Choose from {', '.join((*COLUMNS, *self.attributes))}.")

    def numbers(self, column: str) -> FloatArray:
        """NaN where an item has no number."""
        return np.array([key if isinstance(key, float) else np.nan for key in map(_key, self.values(column))])

    def known_numbers(self, column: str) -> FloatArray:
        numbers = self.numbers(column)
        if np.isnan(numbers).all():
            raise InputError(f"No item has a number for {column}. Add that column to the list.")
        return numbers

    def labels(self, column: str | None, chosen: BoolArray) -> IntArray:
        """Chosen kinds that are alike in the column share a label, in order of appearance; the rest have -1."""
        if column is None:
            return np.where(chosen, 0, -1)
        labels = self._labelled(self.values(column), chosen)
        if labels.max() < 0 and chosen.any():
            raise InputError(f"None of these items has a {column}. Add that column to the list.")
        return labels

    @staticmethod
    def _labelled(values: Sequence[Any], chosen: BoolArray) -> IntArray:
        keys = [_key(value) if keep else None for value, keep in zip(values, chosen, strict=True)]
        label_of = {key: label for label, key in enumerate(dict.fromkeys(key for key in keys if key is not None))}
        return np.array([label_of.get(key, -1) for key in keys], np.int64)

    def mask(self, selection: Selection) -> BoolArray:
        if selection not in self._masks:
            self._masks[selection] = self._select(selection)
        return self._masks[selection]

    def count_of(self, selection: Selection, each: FloatArray | None = None) -> FloatArray:
        """How many selected boxes one of each kind is or, with `each` by kind, how much of that they come to."""
        return np.where(self.mask(selection), 1.0 if each is None else each, 0.0)

    def weight_of(self, selection: Selection) -> FloatArray:
        return self.count_of(selection, np.nan_to_num(self.known_numbers("weight")))

    def sides(self, first: Selection, second: Selection) -> tuple[BoolArray, BoolArray]:
        """Two masks that share nothing. "A before everything" means everything else."""
        a, b = self.mask(first), self.mask(second)
        return (a, b & ~a) if (b & ~a).any() else (a & ~b, b)

    def _select(self, selection: Selection) -> BoolArray:
        chosen = self.quantity > 0
        if selection.names or selection.tags:
            chosen &= self._called(selection.names, selection.tags)
        if selection.except_names or selection.except_tags:
            chosen &= ~self._called(selection.except_names, selection.except_tags)
        for condition in selection.where:
            chosen &= self.passing(condition)
        for column, sign in ((selection.most, 1), (selection.least, -1)):
            if column:
                values = np.where(chosen, sign * self.known_numbers(column), np.nan)
                chosen &= values == np.fmax.reduce(values)
        return chosen

    def _called(self, names: Iterable[str], tags: Iterable[str]) -> BoolArray:
        named, tagged = set(names), {tag.casefold() for tag in tags}
        return np.array(
            [item.name in named or bool(tagged & own) for item, own in zip(self.items, self.marks, strict=True)]
        )

    def passing(self, condition: Condition) -> BoolArray:
        wanted = _key(condition.value)
        if condition.test not in _ORDERINGS:
            same = np.array([_key(value) == wanted for value in self.values(condition.column)])
            return same if condition.test == "=" else ~same
        if not isinstance(wanted, float):
            raise InputError(f"{condition.column} {condition.test} needs a number, not {condition.value!r}.")
        return _ORDERINGS[condition.test](self.known_numbers(condition.column), wanted)

    def refuse_unknown(self, selection: Selection) -> None:
        """A misspelt name in a longer list would otherwise be dropped in silence."""
        for what, given, known in (
            ("called", (*selection.names, *selection.except_names), {item.name for item in self.items}),
            ("tagged", [tag.casefold() for tag in (*selection.tags, *selection.except_tags)], set().union(*self.marks)),
        ):
            for word in given:
                if word not in known:
                    from rapidfuzz import process, utils

                    nearest = process.extractOne(word, sorted(known), processor=utils.default_process)
                    raise InputError(
                        f"No item is {what} {word!r}." + (f" The nearest is {nearest[0]!r}." if nearest else "")
                    )
        if not self.mask(selection).any():
            raise InputError(f"No item matches {selection.model_dump_json(exclude_defaults=True)}.")

    def names(self, chosen: BoolArray) -> list[str]:
        return [self.items[kind].name for kind in np.flatnonzero(chosen)]

    def selecting(self, chosen: BoolArray) -> Selection:
        """The shortest selection of exactly these kinds."""
        rest = ~chosen & (self.quantity > 0)
        if chosen.sum() > 1 and rest.sum() < chosen.sum() - 1:
            return Selection(except_names=tuple(self.names(rest)))
        return Selection(names=tuple(self.names(chosen)))

    def say(self, selection: Selection, joint: str = "and") -> str:
        chosen = self.mask(selection)
        rest = ~chosen & (self.quantity > 0)
        if not selection.names and chosen.any() and rest.sum() < chosen.sum():
            everything = "everything" if joint == "and" else "anything"
            return f"{everything} but {listed(self.names(rest))}" if rest.any() else everything
        return listed(self.names(chosen) or selection.names or selection.tags or ["nothing"], joint)

    def say_length(self, value: float) -> str:
        return self.problem.say("length", value)

    def say_weight(self, value: float) -> str:
        return self.problem.say("weight", value)

    def with_fields(self, selection: Selection, **fields: object) -> Problem:
        """The problem, with these fields of the selected items changed."""
        chosen = zip(self.items, self.mask(selection), strict=True)
        items = tuple(item.model_copy(update=fields) if changed else item for item, changed in chosen)
        return self.problem.model_copy(update={"items": items})

    def container(self, name: str) -> Container:
        known = {container.name: container for container in (*self.problem.containers, *(self.problem.pallets or ()))}
        if name not in known:
            raise InputError(f"No container is called {name!r}. Choose from {listed(list(known), 'or')}.")
        return known[name]
