"""Packing: from whatever the caller has to a verified plan."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stowly.cargo import Container, Plan, Problem
from stowly.core.documents import parse_json
from stowly.core.errors import Choice, InputError, UnsureError
from stowly.core.files import PathLike, read_bytes
from stowly.packing.settings import DiffusionSettings, Settings
from stowly.rules import Rule, Rulebook, Statement, read_rules
from stowly.rules.review import Review

if TYPE_CHECKING:
    from stowly.models import Model

Source = Problem | Plan | Mapping[str, Any] | PathLike
Containers = Sequence[str | Mapping[str, Any] | Container]
HandlingSource = str | bool | Mapping[str, Any] | None
Rules = Sequence[Rule | Mapping[str, Any]] | PathLike

_MOST_CANDIDATES = 100
_TRIES_PER_CANDIDATE = 2


def pack(
    problem: Source,
    *,
    containers: Containers | str = (),
    pallets: Containers | str = (),
    prefer: Sequence[str] | str = (),
    rules: Rules = (),
    drop: Sequence[str | int] | str | int = (),
    method: str = "auto",
    seconds: float | None = None,
    work: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    units: str | None = None,
    columns: Mapping[str, str] | str | None = None,
    handling: HandlingSource = None,
    model: "str | Model | None" = None,
    model_url: str | None = None,
    weights: PathLike | None = None,
    device: str = "cpu",
    diffusion: DiffusionSettings | None = None,
    on_plan: Callable[[Plan], None] | None = None,
    stop: threading.Event | None = None,
) -> Plan:
    """The best plan found for a problem, its document, a packing list's path, or an earlier plan to refine.

    `seconds` is wall time. `work`, in its place, is nominal seconds counted from the work done: with the same seed and
    threads it gives the same plan on every run. `on_plan` sees better plans as they are found, and setting `stop`
    returns the best so far. Raises `InputError` if the input or a preference is refused.
    """
    settings = Settings(method, seconds, work, seed, threads, weights, device, diffusion or DiffusionSettings())
    from stowly.models.names import default_name
    from stowly.packing.solve import solve, start_clock

    clock = start_clock(settings, stop)
    source = with_handling(open_source(problem, _listed(containers), units, columns, _listed(pallets))[0], handling)
    rulebook = rulebook_for(source, prefer, rules, drop, model, model_url)
    if model or default_name():  # Waiting for a language model takes none of the search's time.
        clock = start_clock(settings, stop)
    return solve(rulebook, settings, clock, on_plan, source if isinstance(source, Plan) else None)


def candidates(problem: Source, count: int = 3, **options: Any) -> list[Plan]:
    """Up to `count` different plans, best first. Takes the options of `pack`; the budget is for each plan."""
    on_plan, stop = options.pop("on_plan", None), options.pop("stop", None)
    settings = Settings(**{f.name: options.pop(f.name) for f in fields(Settings) if options.get(f.name) is not None})
    containers, units, columns, pallets = (
        options.pop(name, None) for name in ("containers", "units", "columns", "pallets")
    )
    source, _ = open_source(problem, _listed(containers), units, columns, _listed(pallets))
    source = with_handling(source, options.pop("handling", None))
    asked = {name: value for name, value in options.items() if value is not None}
    return different_plans(rulebook_for(source, **asked), settings, count, on_plan, stop, source)


def different_plans(
    rulebook: Rulebook,
    settings: Settings,
    count: int,
    on_plan: Callable[[Plan], None] | None = None,
    stop: threading.Event | None = None,
    source: Problem | Plan | None = None,
) -> list[Plan]:
    """If the `source` is a plan, the first search starts from it."""
    from stowly.packing.objective import best_first
    from stowly.packing.solve import solve, start_clock

    if not 1 <= count <= _MOST_CANDIDATES:
        raise InputError(f"The number of plans must be from 1 to {_MOST_CANDIDATES}, not {count}.")
    plans: list[Plan] = []
    for attempt in range(_TRIES_PER_CANDIDATE * count):
        own = replace(settings, seed=settings.seed + attempt, varied=attempt > 0)
        # Pallets that are pinned have to stay as they were built.
        start = (
            source if isinstance(source, Plan) and (not attempt or (source.pallets and rulebook.fixes_boxes)) else None
        )
        plans.append(solve(rulebook, own, start_clock(own, stop), on_plan, start))
        plans = best_first(plans, rulebook) if attempt else plans
        if len(plans) == count or (stop and stop.is_set()):
            break
    return plans


def check(plan: Plan | Mapping[str, Any] | PathLike) -> list[str]:
    """Every way in which a plan is invalid, in words. An empty list means that it is valid."""
    if not isinstance(plan, Plan):
        plan = Plan.from_dict(plan) if isinstance(plan, Mapping) else Plan.from_file(plan)
    return Review(plan).faults()


def warmup() -> None:
    """Compile every kernel now, so that no later call has to."""
    from stowly.packing.warmup import warm_up

    warm_up(baselines=True)


def _listed(values: Any) -> Sequence[Any]:
    """One sentence is not a sequence of letters."""
    return [values] if isinstance(values, str | int | Mapping | Container | Rule) else values or ()


def open_source(
    source: Source,
    containers: Containers = (),
    units: str | None = None,
    columns: Mapping[str, str] | str | None = None,
    pallets: Containers = (),
) -> tuple[Problem | Plan, Sequence[str]]:
    """The problem or plan that `source` holds, in any containers and pallets given, and notes on how it was read."""
    as_it_is = not (containers or pallets or units)
    if isinstance(source, Mapping) and as_it_is and source.get("containers"):
        source = Plan.from_dict(source) if "problem" in source else Problem.from_dict(source)
    if isinstance(source, Problem | Plan) and as_it_is:
        return source, ()
    from stowly.formats.problems import problem_from_document, read_problem, with_containers

    if isinstance(source, str | os.PathLike):
        document = parse_json(read_bytes(source), str(source)) if Path(source).suffix.lower() == ".json" else None
        if not (isinstance(document, Mapping) and "problem" in document):
            reading = read_problem(source, containers, units, columns, pallets)
            return reading.problem, reading.notes
        source = document
    if isinstance(source, Mapping):
        if "problem" not in source:
            return problem_from_document(source, containers, units, pallets), ()
        source = Plan.from_dict(source)
    if isinstance(source, Problem):
        return with_containers(source, containers, units, pallets), ()
    if not isinstance(source, Plan):
        raise InputError(f"Give a Problem, a Plan, a document as a dict, or a path, not {type(source).__name__}.")
    return source.model_copy(update={"problem": with_containers(source.problem, containers, units, pallets)}), ()


def with_handling(source: Problem | Plan, handling: HandlingSource) -> Problem | Plan:
    if handling is None:
        return source
    if isinstance(source, Plan):
        return source.model_copy(update={"problem": with_handling(source.problem, handling)})
    from stowly.formats.containers import read_handling

    given = read_handling(handling, source.units) if isinstance(handling, str) else handling
    return Problem.from_dict({**dict(source), "handling": given})


def rulebook_for(
    source: Problem | Plan,
    prefer: Sequence[str] | str = (),
    rules: Rules = (),
    drop: Sequence[str | int] | str | int = (),
    model: "str | Model | None" = None,
    model_url: str | None = None,
    ask: Callable[[UnsureError], Choice] | None = None,
) -> Rulebook:
    """The source's own rules, less those dropped, and the new ones."""
    statements: list[Statement] = []
    prefer, drop = _listed(prefer), _listed(drop)
    if isinstance(source, Plan):
        kept = Rulebook.from_plan(source).without(drop)
        problem, drop = kept.listed_problem, ()
        statements += kept.statements
    else:
        problem, prefer = source, [*source.preferences, *prefer]
        statements += map(Statement, read_rules(problem.rules) if problem.rules else ())
    if prefer:
        from stowly.language.preferences import read_preferences
        from stowly.models import open_model

        reader = open_model(model, model_url) if model is None or isinstance(model, str) else model
        previous = source if isinstance(source, Plan) else None
        statements = read_preferences(prefer, problem, reader, previous, statements, ask)
    statements += map(Statement, read_rules(rules if isinstance(rules, str) else _listed(rules)) if rules else ())
    return Rulebook(problem, statements).without(drop)
