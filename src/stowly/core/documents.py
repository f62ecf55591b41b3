"""The base of every JSON document: strict, immutable, and refused in plain words."""

import json
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from stowly.core.errors import InputError
from stowly.core.files import PathLike, read_bytes

_FAULTS_SHOWN = 5


class Document(BaseModel):
    # A misspelt field must not be dropped in silence.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    if not TYPE_CHECKING:  # Type checkers keep the constructor that pydantic derives from the fields.

        def __init__(self, /, **fields: Any) -> None:
            try:
                super().__init__(**fields)
            except ValidationError as error:
                raise refusal(error, fields, type(self).__name__.lower()) from None

        __init__.__pydantic_base_init__ = True  # So that nested documents are validated without it.

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise refusal(error, data, cls.__name__.lower()) from None

    @classmethod
    def from_file(cls, path: PathLike) -> Self:
        return cls.from_dict(parse_json(read_bytes(path), str(path)))

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


def parse_json(content: bytes | str, source: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields = dict(pairs)
        if len(fields) < len(pairs):
            repeated = next(key for key, value in pairs if fields.pop(key, pairs) is pairs)
            raise ValueError(f"the field {repeated!r} is given twice")
        return fields

    try:
        return json.loads(content, object_pairs_hook=without_repeats)
    except RecursionError:
        raise InputError(f"{source} is nested too deeply to be a Stowly document.") from None
    except ValueError as error:
        raise InputError(f"{source} is not valid JSON: {error}.") from None


def refusal(error: ValidationError, data: Any, what: str) -> InputError:
    """Turn pydantic's report on `data` into one that names each field, its value and the cause."""
    lines = []
    for fault in error.errors()[:_FAULTS_SHOWN]:
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "there is no such field"
        elif isinstance(fault["input"], str | int | float):
            cause += f" (got {fault['input']!r:.60})"
        place = _place(fault["loc"], data)
        lines.append(f"{place}: {cause}" if place else cause)
    if error.error_count() > _FAULTS_SHOWN:
        lines.append(f"and {error.error_count() - _FAULTS_SHOWN} more")
    return InputError(f"The {what} was refused. " + "; ".join(lines))


def _place(location: tuple[int | str, ...], data: Any) -> str:
    """Such as `items[2] ("towels").width`."""
    text = ""
    for step in location:
        try:
            data = data[step]
        except (KeyError, IndexError, TypeError):
            data = None
        text += f"[{step}]" if isinstance(step, int) else f".{step}"
        if isinstance(step, int) and isinstance(data, dict) and "name" in data:
            text += f" ({data['name']!r:.60})"
    return text.removeprefix(".")
