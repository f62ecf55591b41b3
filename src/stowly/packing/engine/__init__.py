"""The compiled kernels, behind a facade. Nothing outside this package calls a kernel or knows a layout's arrays.

A `Knapsack` is one bin to be filled from some cargo. Its `Worker`s, one a thread, build loads in it in the four ways
that the methods need: `expand`, `recreate`, `project` and `place_in_turn`.
"""

from stowly.packing.engine.blocks import Recipe
from stowly.packing.engine.kernels.compiler import cache_folder
from stowly.packing.engine.kernels.projection import Keypoints
from stowly.packing.engine.kernels.records import Layout, Move
from stowly.packing.engine.kernels.sequence import Merit
from stowly.packing.engine.knapsack import SETUP_SECONDS, Knapsack
from stowly.packing.engine.order import crew_effort, in_loading_order
from stowly.packing.engine.setup import may_slide
from stowly.packing.engine.stacking import Stacking, spend_on_layers, stackings
from stowly.packing.engine.worker import WORK_PER_SECOND, Outcome, Worker

__all__ = [
    "SETUP_SECONDS",
    "WORK_PER_SECOND",
    "Keypoints",
    "Knapsack",
    "Layout",
    "Merit",
    "Move",
    "Outcome",
    "Recipe",
    "Stacking",
    "Worker",
    "cache_folder",
    "crew_effort",
    "in_loading_order",
    "may_slide",
    "spend_on_layers",
    "stackings",
]
