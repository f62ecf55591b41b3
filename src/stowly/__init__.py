"""Stowly puts things where people say they should go."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stowly.core.errors import InputError

if TYPE_CHECKING:
    from stowly.api.batch import batch as batch
    from stowly.api.fit import fit as fit
    from stowly.api.pack import candidates as candidates
    from stowly.api.pack import check as check
    from stowly.api.pack import pack as pack
    from stowly.api.place import Room as Room
    from stowly.api.place import place as place
    from stowly.cargo import Container as Container
    from stowly.cargo import Item as Item
    from stowly.cargo import Pallet as Pallet
    from stowly.cargo import Plan as Plan
    from stowly.cargo import Problem as Problem
    from stowly.packing.settings import DiffusionSettings as DiffusionSettings
    from stowly.placing.errors import AmbiguousAnchor as AmbiguousAnchor

# Loaded on first use, so that packing never pays for importing meshes, nor `--help` for either.
_HOMES = {
    "pack": "stowly.api.pack",
    "candidates": "stowly.api.pack",
    "fit": "stowly.api.fit",
    "check": "stowly.api.pack",
    "DiffusionSettings": "stowly.packing.settings",
    "batch": "stowly.api.batch",
    "place": "stowly.api.place",
    "Room": "stowly.api.place",
    "AmbiguousAnchor": "stowly.placing.errors",
    "Container": "stowly.cargo",
    "Item": "stowly.cargo",
    "Pallet": "stowly.cargo",
    "Plan": "stowly.cargo",
    "Problem": "stowly.cargo",
}

__all__ = ["InputError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stowly' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
