"""How many of one package fit: a problem with one item of open quantity, from a few words."""

from typing import Any

from stowly.api.pack import Containers, pack
from stowly.cargo import Plan
from stowly.formats.packages import problem_for_one

_SECONDS = 2.0


def fit(
    size: str,
    containers: Containers | str = (),
    *,
    pallets: Containers | str = (),
    weight: str | None = None,
    rotation: str = "upright",
    max_load: str | None = None,
    **options: Any,
) -> Plan:
    """The plan with the most packages of this `size`, such as "40x30x25cm" or, for a cylinder, "d595x880mm".

    Its `box_count` is the answer. It has one of each type of container, unless a type gives its own count. Takes the
    options of `pack`.
    """
    if options.get("seconds") is None and options.get("work") is None:
        options["seconds"] = _SECONDS
    return pack(problem_for_one(size, containers, pallets, weight, rotation, max_load), **options)
