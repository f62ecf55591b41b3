"""Compiling the kernels, or loading them from disk, before any clock starts."""

import gc
import logging
import threading
from collections.abc import Callable
from functools import cache

import numpy as np
from numba.core.event import Event, Listener, install_listener

from stowly.cargo import Problem
from stowly.core.errors import InputError
from stowly.packing.baselines import BASELINES
from stowly.packing.diffusion.projection import projected
from stowly.packing.engine import Keypoints, Knapsack, Recipe, cache_folder, crew_effort
from stowly.packing.engine.partition import partitioned
from stowly.packing.instance import Instance
from stowly.packing.publish import to_load
from stowly.packing.search.annealing import anneal
from stowly.packing.search.beam import Beam
from stowly.packing.search.clock import Clock
from stowly.rules import Rulebook

_ONE_AT_A_TIME = threading.Lock()


class _Announcer(Listener):
    """Numba reports only real compilations, not loads from its cache."""

    announced = False

    def on_start(self, event: Event) -> None:
        if not self.announced:
            self.announced = True
            logging.getLogger("stowly").warning("Compiling Stowly's kernels. This takes about half a minute, once.")

    def on_end(self, event: Event) -> None:
        pass


_ANNOUNCER = _Announcer()


def warm_up(baselines: bool = False) -> None:
    """The baselines' kernel is compiled only if asked for, since few runs need it."""
    with _ONE_AT_A_TIME:
        _compile_or_load(_run_usual_kernels)
        if baselines:
            _compile_or_load(_run_a_baseline)


@cache
def _compile_or_load(run: Callable[[], None]) -> None:
    collecting = gc.isenabled()
    gc.disable()  # Numba makes millions of objects that live on, and the collector would look at them all, often.
    try:
        with install_listener("numba:compile", _ANNOUNCER):
            run()
    except OSError as error:
        raise InputError(
            f"Cannot keep the compiled kernels in {cache_folder()}: {error.strerror}. "
            "Make room there, or set NUMBA_CACHE_DIR to another folder."
        ) from error
    finally:
        if collecting:
            gc.enable()


def _tiny_knapsack() -> Knapsack:
    size = {"length": 2, "width": 2, "height": 2}
    container = {"name": "hold", **size, "door": {"width": 2, "height": 2}}
    problem = Problem.from_dict({"containers": [container], "items": [{"name": "box", **size, "quantity": 2}]})
    instance = Instance(Rulebook(problem))
    return Knapsack(instance.bin_types[0], instance.loose)


def _run_a_baseline() -> None:
    BASELINES["dblf"](_tiny_knapsack(), Clock.start(0), 1, None)


def _run_usual_kernels() -> None:
    knapsack, clock = _tiny_knapsack(), Clock.start(0)
    knapsack.use(Recipe(8, fill=1.0))
    Beam(knapsack, 1).greedy(clock)
    anneal(knapsack, clock, 1)
    units = knapsack.block_list.parts[:1]
    projected(knapsack.start, knapsack.workers(1)[0], units, np.zeros((1, 3)), Keypoints.CORNER_POINTS)
    partitioned(3, 3, 2, 1)
    to_load(knapsack.packing())
    crew_effort(knapsack.packing())
