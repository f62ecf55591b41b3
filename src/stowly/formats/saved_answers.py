"""Answers kept by a list's headers, so that the next list in the same layout needs none."""

import json
import os
from pathlib import Path

from platformdirs import user_config_path

from stowly.core.documents import parse_json
from stowly.core.errors import InputError
from stowly.core.files import PathLike, allow_overwriting, read_bytes, write_atomically
from stowly.formats.lists.options import ONE_FILE_ONLY, read_options, with_setting
from stowly.formats.lists.sheets import layout_of
from stowly.formats.problems import read_source

Entries = list[tuple[str, str]]


def lasting(entries: Entries) -> Entries:
    return [(key, value) for key, value in entries if key not in ONE_FILE_ONLY]


def saved_answers(cargo: PathLike, given: Entries) -> Entries:
    layouts = _layouts()
    return layouts.get(_layout(cargo, given), []) if layouts else []


def save_answers(cargo: PathLike, entries: Entries) -> Path:
    """Replace what is saved for this list's layout, and return the file."""
    if not (layout := _layout(cargo, entries)):
        raise InputError(f"Answers are saved by a list's headers, and {cargo} has none.")
    layouts = {key: saved for key, saved in (_layouts() | {layout: lasting(entries)}).items() if saved}
    path = _path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    allow_overwriting(path)
    write_atomically(path, json.dumps(layouts, ensure_ascii=False, indent=2).encode())
    return path


def _path() -> Path:
    return Path(os.environ.get("STOWLY_ANSWERS") or user_config_path("stowly") / "answers.json")


def _layouts() -> dict[str, Entries]:
    if not (path := _path()).exists():
        return {}
    try:
        layouts = parse_json(read_bytes(path), str(path)).items()
        return {layout: [(str(key), str(value)) for key, value in entries] for layout, entries in layouts}
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"The saved answers in {path} cannot be read ({error}). Mend or delete the file.") from None


def _layout(cargo: PathLike, entries: Entries) -> str:
    """Empty for what is no list with headers. The reading itself says what is wrong with it."""
    if Path(cargo).is_fifo() or Path(cargo).suffix.lower() == ".json":
        return ""
    try:
        content, filename, sheet = read_source(cargo)
        return layout_of(content, filename, read_options(None, with_setting(entries, "sheet", sheet)))
    except InputError:
        return ""
