"""`stowly pack`, `check`, `schema` and `warmup`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from stowly.core.files import allow_overwriting

INVALID, INCOMPLETE = 1, 3
_MOST_CHECKED = 100  # More alternatives than this are refused anyway.

Handling = Annotated[
    str | None,
    Option(metavar="SPEC", help="The crew's limits behind a door: 'reach=700mm,hand_weight=30kg', or 'off'."),
]
Containers = Annotated[
    list[str] | None,
    Option(metavar="SPEC", help="A preset (20ft, 40hc, eur-pallet), sizes (1200x800x1800mm) or a table; may repeat."),
]
Outputs = Annotated[list[Path] | None, Option(help="Write .json, .csv, .xlsx, .glb, .png or .html; may repeat.")]
Pallets = Annotated[
    list[str] | None,
    Option(metavar="SPEC", help="Build the cargo on these first: eur-pallet, or 1200x800x1600mm,deck=144mm."),
]
Remember = Annotated[bool, Option("--remember", help="Save --columns and any answers for lists with the same headers.")]


def pack(
    cargo: Annotated[Path, Argument(help="A packing list (CSV or workbook), a problem, or a plan to refine (JSON).")],
    container: Containers = None,
    pallet: Pallets = None,
    prefer: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A preference in plain English; may repeat.")
    ] = None,
    rules: Annotated[Path | None, Option(help="A JSON file of typed rules.")] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="RULE", help='Drop a rule by its number, its sentence or "good practice".')
    ] = None,
    out: Outputs = None,
    method: Annotated[str, Option(metavar="NAME", help="auto, search, diffusion or a baseline.")] = "auto",
    seconds: Annotated[float | None, Option(help="Time to spend. By default it grows with the job, to 10 s.")] = None,
    work: Annotated[
        float | None, Option(help="In place of --seconds: a budget that gives the same plan each time.")
    ] = None,
    seed: int = 0,
    threads: Annotated[int | None, Option(help="By default, all cores.")] = None,
    units: Annotated[str | None, Option(metavar="UNIT", help="Units of a list that states none: cm, or cm,kg.")] = None,
    columns: Annotated[str | None, Option(help="Say what a list's columns are: 'quantity=CTNS,weight=G.W.'.")] = None,
    remember: Remember = False,
    handling: Handling = None,
    alternatives: Annotated[int, Option(help="Find this many different plans; later ones go to FILE-2, FILE-3...")] = 1,
    model: Annotated[
        str | None, Option(metavar="NAME", help="A language model, for what the built-in reader is unsure of.")
    ] = None,
    model_url: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server.")] = None,
    model_reads_all: Annotated[bool, Option("--model-reads-all", help="Give the model every sentence.")] = False,
    weights: Annotated[Path | None, Option(help="A folder written by 'stowly train'.")] = None,
    device: Annotated[str, Option(help="Where the denoiser runs: cpu or cuda.")] = "cpu",
    candidates: Annotated[int | None, Option(help="Diffusion: draw exactly this many samples.")] = None,
    steps: Annotated[int, Option(help="Diffusion: denoising steps.")] = 16,
    keypoints: Annotated[str, Option(help="Diffusion: project onto cp, ep or ems.")] = "ems",
    project_last: Annotated[str, Option(metavar="K", help="Diffusion: project in the last K steps, or 'all'.")] = "1",
    renoise: Annotated[
        bool, Option("--renoise/--ddpm", help="Diffusion: draw steps afresh, or as the paper does.")
    ] = True,
) -> None:
    """Load cargo into containers. Exit status: 0 all placed, 3 something left out, 2 refused."""
    from stowly.api import pack as api
    from stowly.app.asking import choose_reading, with_answers
    from stowly.app.progress import progress_bar, stop_on_interrupt
    from stowly.app.summary import print_summary
    from stowly.app.terminal import Terminal
    from stowly.cargo import Plan
    from stowly.formats.outputs import check_plan_path, write_plan
    from stowly.models import open_model
    from stowly.packing.settings import DiffusionSettings, Settings
    from stowly.packing.warmup import warm_up

    last: Any = int(project_last) if project_last.isdecimal() else project_last
    diffusion = DiffusionSettings(candidates, steps, keypoints, last, renoise)
    settings = Settings(method, seconds, work, seed, threads, weights, device, diffusion)
    terminal, out = Terminal(), out or []
    source, notes = with_answers(
        cargo, columns, remember, lambda entries: api.open_source(cargo, container or (), units, entries, pallet or ())
    )
    source = api.with_handling(source, handling)
    for note in notes:
        terminal.say(note, "dim")
    reader = open_model(model, model_url, reads_all=True) if model_reads_all else model
    rulebook = api.rulebook_for(source, prefer or (), rules or (), drop or (), reader, model_url, choose_reading)
    if isinstance(source, Plan) and cargo.resolve() in map(Path.resolve, out):
        allow_overwriting(cargo)  # A plan may be refined in place.
    for number in range(1, min(alternatives, _MOST_CHECKED) + 1):
        for path in _numbered(out, number):
            check_plan_path(path)
    warm_up()  # Before Ctrl-C is taken over, and before the bar is drawn.
    with stop_on_interrupt() as stop:
        with progress_bar(settings.budget(rulebook) * alternatives) as on_plan:
            plans = api.different_plans(rulebook, settings, alternatives, on_plan, stop, source)
        for number, plan in enumerate(plans, 1):
            for path in _numbered(out, number):
                write_plan(plan, path)
    for number, plan in enumerate(plans, 1):
        if alternatives > 1:
            terminal.rule(f"Plan {number} of {len(plans)}")
        print_summary(plan, terminal)
        for path in _numbered(out, number):
            terminal.say(f"Wrote {path}")
    raise typer.Exit(INCOMPLETE if plans[0].unplaced else 0)


def _numbered(paths: list[Path], number: int) -> list[Path]:
    return [path if number == 1 else path.with_stem(f"{path.stem}-{number}") for path in paths]


def check(plan: Annotated[Path, Argument(help="A plan document (JSON).")]) -> None:
    """Verify a plan. Exit status: 0 valid, 3 valid but something is left out, 1 invalid, 2 unreadable."""
    from stowly.api import pack as api
    from stowly.cargo import Plan
    from stowly.rules import Rulebook

    document = Plan.from_file(plan)
    if faults := api.check(document):
        print("The plan is not valid.", *faults, sep="\n  ")
        raise typer.Exit(INVALID)
    left_out = sum(left.quantity for left in document.unplaced)
    print(f"The plan is valid: {document.box_count:,} placed, {left_out:,} left out.")
    for rule in Rulebook.from_plan(document).unchecked:
        print(f"Not rechecked, because a saved plan cannot hold a Python function: {rule}")
    raise typer.Exit(INCOMPLETE if left_out else 0)


class DocumentKind(StrEnum):
    PROBLEM = "problem"
    PLAN = "plan"


def schema(document: DocumentKind) -> None:
    """Print the JSON Schema of the problem or the plan document."""
    from stowly.cargo import Plan, Problem

    print(json.dumps((Plan if document == DocumentKind.PLAN else Problem).model_json_schema(), indent=2))


def warmup() -> None:
    """Compile every kernel ahead of use, for servers and images."""
    from stowly.api import pack as api

    api.warmup()
    print("The kernels are ready.")
