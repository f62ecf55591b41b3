"""The paper's baselines, as methods."""

from stowly.packing.search import Fill

BASELINES: dict[str, Fill] = {}
