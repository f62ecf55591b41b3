"""Meshes in and out, surfaces and rendering."""

from importlib.util import find_spec

from stowly.core.errors import InputError

if find_spec("embreex") is None:
    raise InputError("Placing needs the embreex package, which has no build for Linux or Windows on ARM.")
