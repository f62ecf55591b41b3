"""A plan as a file, in the format that the extension names."""

import json
from importlib import import_module
from pathlib import Path

from stowly.cargo import Plan
from stowly.core.errors import InputError
from stowly.core.files import PathLike, refuse_overwriting_input, write_atomically

# Imported on use, so that one format never pays for another's library.
_WRITERS = {
    ".json": ("stowly.formats.outputs", "plan_json"),
    ".csv": ("stowly.formats.plan_tables", "plan_csv"),
    ".xlsx": ("stowly.formats.plan_tables", "plan_xlsx"),
    ".glb": ("stowly.formats.plan_glb", "plan_glb"),
    ".png": ("stowly.formats.plan_picture", "plan_png"),
    ".html": ("stowly.formats.viewer.report", "plan_html"),
}
PLAN_SUFFIXES = tuple(_WRITERS)


def check_plan_path(path: PathLike) -> None:
    """Refuse a path that `write_plan` could not write, before any work is spent on the plan."""
    target = Path(path)
    _require_known(target.suffix, str(path))
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    refuse_overwriting_input(path)


def write_plan(plan: Plan, path: PathLike) -> None:
    check_plan_path(path)
    write_atomically(path, render_plan(plan, Path(path).suffix))


def render_plan(plan: Plan, suffix: str) -> bytes:
    """The file's content, for a suffix such as ".html"."""
    _require_known(suffix, f"a {suffix} file")
    module, function = _WRITERS[suffix.lower()]
    return getattr(import_module(module), function)(plan)


def plan_json(plan: Plan) -> bytes:
    return (_indented(plan.to_dict(), "") + "\n").encode()


def _indented(value: object, indent: str) -> str:
    """JSON with each box, item or rule on one line, which keeps a large plan readable and quick to write."""
    inner = indent + "  "
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _indented(member, inner) for member in value) + f"\n{indent}]"
    if isinstance(value, dict) and ("boxes" in value or "containers" in value):
        lines = (f"{inner}{json.dumps(key)}: {_indented(member, inner)}" for key, member in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    return _one_line(value)


_one_line = json.JSONEncoder(ensure_ascii=False).encode


def _require_known(suffix: str, what: str) -> None:
    if suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot write {what}: a plan's extension must be one of {', '.join(PLAN_SUFFIXES)}.")
