"""Compiling the kernels, or loading them from disk, before any clock starts."""

import gc
import logging
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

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
from stowly.packing.settings import Settings
from stowly.rules import Rulebook

_ONE_AT_A_TIME = threading.Lock()


class _Compilation(Listener):
    """Begins at the first real compilation, since Numba does not report loads from its cache.

    One process compiles on one core, so a helper puts the later kernels in the cache meanwhile.
    """

    def __init__(self) -> None:
        self._begun = False
        self._helper: subprocess.Popen[bytes] | None = None

    def on_start(self, event: Event) -> None:
        if self._begun:
            return
        self._begun = True
        logging.getLogger("stowly").warning("Compiling Stowly's kernels. This takes about half a minute, once.")
        # In a program that embeds Python, the executable is that program.
        if Settings().cores > 1 and Path(sys.executable).name.lower().startswith("python"):
            script = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as own; own.help_compile()"
            quiet = subprocess.DEVNULL
            self._helper = subprocess.Popen([sys.executable, "-c", script], stdin=quiet, stdout=quiet, stderr=quiet)

    def on_end(self, event: Event) -> None:
        pass

    def wait(self) -> None:
        """Whatever the helper fails to do, this process does itself."""
        if self._helper:
            self._helper.wait()


_COMPILATION = _Compilation()


def warm_up(baselines: bool = False) -> None:
    """The baselines' kernel is compiled only if asked for, since few runs need it."""
    with _ONE_AT_A_TIME:
        _compile_or_load(_run_first_kernels)
        _COMPILATION.wait()
        _compile_or_load(_run_later_kernels)
        if baselines:
            _compile_or_load(_run_a_baseline)


def help_compile() -> None:
    gc.disable()
    _run_later_kernels()


@cache
def _compile_or_load(run: Callable[[], None]) -> None:
    collecting = gc.isenabled()
    gc.disable()  # Numba makes millions of objects that live on, and the collector would look at them all, often.
    try:
        with install_listener("numba:compile", _COMPILATION):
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


def _run_first_kernels() -> None:
    knapsack = _tiny_knapsack()
    knapsack.use(Recipe(8, fill=1.0))
    Beam(knapsack, 1).greedy(Clock.start(0))
    partitioned(3, 3, 2, 1)
    to_load(knapsack.packing())
    crew_effort(knapsack.packing())


def _run_later_kernels() -> None:
    anneal(knapsack := _tiny_knapsack(), Clock.start(0), 1)
    units = knapsack.block_list.parts[:1]
    projected(knapsack.start, knapsack.workers(1)[0], units, np.zeros((1, 3)), Keypoints.CORNER_POINTS)
