"""What the user says about a list: `--columns` and `--units`."""

import re
import shlex
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from stowly.core.amounts import UNIT_WORDS
from stowly.core.errors import InputError
from stowly.core.text import fold
from stowly.core.units import KILOGRAMS, MILLIMETRES, kind_of

COLUMNS = tomllib.loads(Path(__file__).with_name("columns.toml").read_text("utf-8"))


def of_fields(key: str) -> dict[str, Any]:
    """By field, what columns.toml says under this key."""
    return {name: about[key] for name, about in COLUMNS["fields"].items() if key in about}


FIELDS: dict[str, str] = of_fields("means")
UNIT_SETTINGS = {"length": "sizes_in", "weight": "weights_in"}
_SETTINGS: dict[str, tuple[str, ...] | None] = {
    "sizes_in": tuple(MILLIMETRES),
    "weights_in": tuple(KILOGRAMS),
    "height_is": ("first", "second", "last"),
    "decimal": ("point", "comma"),
    "across": ("packages",),
    "yes": None,
    "no": None,
    "hidden": ("keep", "skip"),
    "nested": ("skip", "keep"),
    "unsized": ("skip", "inside", "repeat"),
    "totals": ("ignore",),
    "remarks": ("ignore", "no_stack", "all", "below"),
    "remark_for": None,
    "unweighed": ("ignore",),
    "default_rotation": ("any", "upright", "none"),
    "encoding": None,
    "sheet": None,
    "table": None,
    "instance": None,
}
# These settle something about one file, and must not be assumed of the next.
ONE_FILE_ONLY = (
    "totals",
    "hidden",
    "unsized",
    "remarks",
    "remark_for",
    "unweighed",
    "sheet",
    "table",
    "instance",
    "encoding",
)
_KEYS = {*FIELDS, *_SETTINGS}

Columns = Mapping[str, str] | Sequence[tuple[str, str]] | str | None


@dataclass(frozen=True)
class Options:
    columns: tuple[tuple[str, str], ...] = ()  # (field, column); a column of "none" means that there is no such one.
    settings: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)  # By kind: "length" and "weight".
    units_needed: frozenset[str] = frozenset()  # The kinds that must have one, because the containers' have.

    @property
    def entries(self) -> list[tuple[str, str]]:
        return [*self.columns, *self.settings.items()]

    def answered(self, entries: Mapping[str, str]) -> "Options":
        more = read_options(None, [*self.entries, *entries.items()])
        return replace(self, columns=more.columns, settings=more.settings)

    @property
    def usual_weight_unit(self) -> str | None:
        """`--units cm` alone means cm and kg, and `--units in` means inches and pounds."""
        length = self.units.get("length")
        return length and ("lb" if length in ("in", "ft") else "kg")


def with_setting(columns: Columns, key: str, value: str | None) -> Columns:
    return [*_pairs(columns), (key, value)] if value else columns


def read_options(units: str | None, columns: Columns) -> Options:
    """Of two entries for one field, the later counts."""
    chosen: list[tuple[str, str]] = []
    settings = {}
    for key, value in _pairs(columns):
        if fold(key) not in _KEYS and fold(value) in {*FIELDS, "ignore"}:
            key, value = fold(value).replace("ignore", "attribute"), key
        key = fold(key)
        if key in FIELDS:
            chosen = [*(entry for entry in chosen if entry != (key, value)), (key, value or "none")]
        elif key not in _SETTINGS:
            raise InputError(f"--columns has no field {key!r}. Choose from: {', '.join([*FIELDS, *_SETTINGS])}.")
        elif (allowed := _SETTINGS[key]) and fold(value) not in allowed:
            raise InputError(f"In --columns, {key} takes {' or '.join(allowed)}, not {value!r}.")
        else:
            settings[key] = fold(value) if allowed else value
    return Options(tuple(chosen), settings, _read_units(units or ""))


def as_text(entries: Iterable[tuple[str, str]]) -> str:
    return ",".join(f"{key}={value}" for key, value in entries)


def option_for(entries: Iterable[tuple[str, str]]) -> str:
    text = as_text(entries)
    # Double quotes work in every shell, but leave these characters live.
    return f"--columns {shlex.quote(text)}" if set(text) & set('"$`!\\') else f'--columns "{text}"'


def _pairs(columns: Columns) -> list[tuple[str, str]]:
    if not isinstance(columns, str):
        pairs = columns.items() if isinstance(columns, Mapping) else columns or ()
        return [(str(key).strip(), str(value or "").strip()) for key, value in pairs]
    # A header may hold commas, so only those before a further KEY= separate.
    entries = [entry.partition("=") for entry in re.split(r"[,;](?=[^,;=]+=)", columns) if entry.strip()]
    if not all(sign for _, sign, _ in entries):
        raise InputError(f'Write --columns as FIELD=COLUMN pairs, such as "quantity=CTNS,weight=G", not {columns!r}.')
    return [(key.strip(), value.strip().strip("\"'")) for key, _, value in entries]


def _read_units(text: str) -> dict[str, str]:
    units: dict[str, str] = {}
    for word in filter(None, re.split(r"[\s,;/]+", fold(text))):
        if word not in UNIT_WORDS or units.setdefault(kind_of(UNIT_WORDS[word]), UNIT_WORDS[word]) != UNIT_WORDS[word]:
            raise InputError(
                f"--units takes one of mm, cm, m, in or ft, one of g, kg, t, oz or lb, or one of each, "
                f"such as cm,kg. It was given {text!r}."
            )
    return units
