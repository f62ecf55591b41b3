"""`stowly fit`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from stowly.app.pack_command import INCOMPLETE, Containers, Outputs, Pallets


def fit(
    size: Annotated[str, Argument(help="A box, as 40x30x25cm, or a cylinder's diameter and height, as d595x880mm.")],
    container: Containers = None,
    pallet: Pallets = None,
    weight: Annotated[str | None, Option(help="Of one, with its unit: 9kg.")] = None,
    rotation: Annotated[str, Option(help="upright, any, none or, for a pipe, lying.")] = "upright",
    max_load: Annotated[str | None, Option(help="The most that one may carry: 60kg.")] = None,
    seconds: Annotated[float | None, Option(help="Time to spend; by default up to 2 s.")] = None,
    out: Outputs = None,
) -> None:
    """Say how many of one package fit. Exit status: 0 some do, 3 none does, 2 refused."""
    from stowly.api.fit import fit as fit_most
    from stowly.app.summary import print_summary
    from stowly.app.terminal import Terminal
    from stowly.formats.outputs import check_plan_path, write_plan

    paths: list[Path] = out or []
    for path in paths:
        check_plan_path(path)
    plan = fit_most(
        size,
        container or (),
        pallets=pallet or (),
        weight=weight,
        rotation=rotation,
        max_load=max_load,
        seconds=seconds,
    )
    for path in paths:
        write_plan(plan, path)
    print_summary(plan, terminal := Terminal())
    for path in paths:
        terminal.say(f"Wrote {path}")
    raise typer.Exit(INCOMPLETE if plan.unplaced else 0)
