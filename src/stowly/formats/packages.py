"""One package as it is typed on a command line."""

import re
from decimal import Decimal

from stowly.cargo import Problem
from stowly.cargo.measures import EDGES
from stowly.core.amounts import figure, three_figures
from stowly.core.errors import InputError
from stowly.core.units import FACTORS
from stowly.formats.containers import measure_of
from stowly.formats.equipment import Measure
from stowly.formats.problems import Containers, problem_from_document

_ROTATIONS: dict[str, dict[str, object]] = {
    "upright": {},
    "any": {"rotation": "any"},
    "none": {"rotation": "none"},
    "lying": {"vertical": EDGES[:2]},
}


def problem_for_one(
    size: str, containers: Containers, pallets: Containers, weight: str | None, rotation: str, max_load: str | None
) -> Problem:
    """In the units in which the package is given, with an open quantity."""
    if rotation not in _ROTATIONS:
        raise InputError(f"There is no rotation {rotation!r}. Choose from {', '.join(_ROTATIONS)}.")
    round_one = re.fullmatch(r"(?:d|dia|[Øø⌀])\.? ?([^x×*]+)([x×*].+)", size.strip(), re.IGNORECASE)
    if not (figures := three_figures(f"{round_one[1]}x{round_one[1]}{round_one[2]}" if round_one else size)):
        raise InputError(f"{size!r} is not a box's sizes, such as 40x30x25cm, or a cylinder's, such as d595x880mm.")
    lengths, length_unit = _in_one_unit(
        {e: measure_of(one, "length", size) for e, one in zip(EDGES, figures, strict=True)}
    )
    given = {name: text for name, text in (("weight", weight), ("max_load", max_load)) if text is not None}
    weights, weight_unit = _in_one_unit(
        {name: measure_of(figure(text), "weight", text) for name, text in given.items()}
    )
    if given and length_unit and not weight_unit:
        raise InputError(f"Give the weight with its unit, as in {next(iter(given.values()))}kg.")
    item = {
        "name": "cylinder" if round_one else "carton",
        **lengths,
        **weights,
        **_ROTATIONS[rotation],
        "quantity": None,
    }
    document = {
        "units": {"length": length_unit, "weight": weight_unit},
        "items": [item | {"shape": round_one and "cylinder"}],
    }
    return problem_from_document(document, containers, None, pallets)


def _in_one_unit(measures: dict[str, Measure]) -> tuple[dict[str, Decimal], str | None]:
    """That of the last which has one."""
    target = next((unit for _, unit in reversed(measures.values()) if unit), None)
    return {
        name: value * FACTORS[unit] / FACTORS[target] if unit and target else value
        for name, (value, unit) in measures.items()
    }, target
