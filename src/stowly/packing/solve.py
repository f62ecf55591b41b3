"""From a problem and its rules to a verified plan."""

import math
import threading
from collections.abc import Callable

from stowly.cargo import Plan
from stowly.core.errors import InputError
from stowly.diffusion import load_denoiser
from stowly.packing.baselines import BASELINES
from stowly.packing.filling import filled_plan
from stowly.packing.pallets.shipment import palletised_plan
from stowly.packing.search.clock import Clock
from stowly.packing.settings import Settings
from stowly.packing.warmup import warm_up
from stowly.rules import Rulebook

METHODS = ("auto", "diffusion", "search", *BASELINES)


def start_clock(settings: Settings, stop: threading.Event | None) -> Clock:
    """A clock that has no deadline yet, started once the kernels are ready."""
    if settings.method not in METHODS:
        raise InputError(f"There is no method called {settings.method!r}. Choose from {', '.join(METHODS)}.")
    if settings.weights or settings.device != "cpu":  # Refused under every method, and loaded off the clock.
        load_denoiser(settings.weights, settings.device, settings.cores)
    warm_up(baselines=settings.method in BASELINES)
    return Clock.start(math.inf, settings.work is not None, stop)


def solve(
    rulebook: Rulebook,
    settings: Settings,
    clock: Clock,
    on_plan: Callable[[Plan], None] | None = None,
    start: Plan | None = None,
) -> Plan:
    """If `start` is still valid, the answer is no worse. If the cargo or the rules have changed, it is repaired."""
    clock = clock.within(settings.budget(rulebook) - clock.now)
    if rulebook.problem.pallets:
        return palletised_plan(rulebook, settings, clock, on_plan, start)
    return filled_plan(rulebook, settings, clock, on_plan, start if start and start.pallets is None else None)
