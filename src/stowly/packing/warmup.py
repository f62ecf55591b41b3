"""Compiling the kernels, or loading them from disk, before any clock starts."""

import contextlib
import logging
import threading
from functools import cache

import numpy as np

from stowly.cargo import Problem
from stowly.packing.annealing import anneal
from stowly.packing.beam import Beam
from stowly.packing.catalogue import Recipe
from stowly.packing.clock import Clock
from stowly.packing.filling import Filling
from stowly.packing.freight import Freight
from stowly.packing.kernels.compiler import cache_folder
from stowly.packing.projecting import projected
from stowly.packing.publish import to_loads

_ONE_AT_A_TIME = threading.Lock()


def warm_up() -> None:
    with _ONE_AT_A_TIME:
        _run_every_kernel()


@cache
def _run_every_kernel() -> None:
    done = cache_folder() / "complete"
    if not done.exists():
        logging.getLogger("stowly").warning("Compiling Stowly's kernels. This takes about half a minute, once.")
    size = {"length": 2, "width": 2, "height": 2}
    container = {"name": "hold", **size, "door": {"width": 2, "height": 2}}
    freight = Freight(
        Problem.from_dict({"containers": [container], "items": [{"name": "box", **size, "quantity": 2}]}), [[]]
    )
    filling, clock = Filling(freight.holds[0], freight.loose), Clock.start(0)
    filling.use(Recipe(8, fill=1.0))
    Beam(filling, 1).greedy(clock)
    anneal(filling, clock, 1)
    units = filling.catalogue.parts[:1]
    projected(
        filling, filling.start, filling.crew(1, blocks=False)[0], units, np.zeros((1, 3)), 0, np.empty((8, 4), np.int64)
    )
    to_loads([filling.stowage()], freight)
    with contextlib.suppress(OSError):
        done.touch()
