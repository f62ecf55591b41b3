"""`stowly train`."""

import os
import signal
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stowly.core.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

    from stowly.training.record import Record

_LOG_SECONDS = 30


def train(
    minutes: Annotated[float, typer.Option(help="Training time in all, counting that of a resumed run.")],
    out: Annotated[Path, typer.Option(help="Folder for the checkpoint and the model, which --weights then loads.")],
    resume: Annotated[bool, typer.Option("--resume", help="Carry on from the checkpoint, with its settings.")] = False,
    fine_tune: Annotated[str | None, typer.Option(help="Start from 'shipped' or from a weights folder.")] = None,
    cargo: Annotated[list[Path] | None, typer.Option(help="A packing list, problem or saved plan; repeatable.")] = None,
    container: Annotated[list[str] | None, typer.Option(help="Container for the packing lists; repeatable.")] = None,
    units: Annotated[str | None, typer.Option(help="Unit of the lists' sizes, where they name none.")] = None,
    cargo_share: Annotated[float | None, typer.Option(help="Share of each batch from --cargo; 0.5 if absent.")] = None,
    data: Annotated[str | None, typer.Option(help="Generators and their shares: csd=6,rsd=1,cartons=3.")] = None,
    recipe: Annotated[str | None, typer.Option(help="'stowly', the default, or 'paper'.")] = None,
    width: Annotated[int | None, typer.Option(help="A multiple of 32; by default 256, or 96 on a CPU.")] = None,
    layers: Annotated[int | None, typer.Option(help="By default 6, or 3 on a CPU.")] = None,
    max_boxes: Annotated[int | None, typer.Option(help="In a layout: 16, 32 or, if absent, 64.")] = None,
    batch: Annotated[int | None, typer.Option(help="Layouts of 32 boxes in a step, for each process.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="In place of the recipe's peak rate.")] = None,
    seed: Annotated[int | None, typer.Option(help="Of the first weights and the data.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    threads: Annotated[int | None, typer.Option(help="Cores for this process; all if absent.")] = None,
) -> None:
    """Train the diffusion model on generated cargo or your own. Ctrl-C saves and exports what it has learnt."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    from stowly.api import train as api

    leads = os.environ.get("RANK", "0") == "0"
    console, stop, logged = Console(stderr=True, quiet=not leads, highlight=False), threading.Event(), 0.0

    def interrupted(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def report(record: "Record") -> None:
        nonlocal logged
        progress.update(task, completed=record.seconds, description=_status(record))
        if not console.is_terminal and record.seconds >= logged + _LOG_SECONDS:
            logged = record.seconds
            console.print(f"{record.seconds:.0f} s: {_status(record)}", soft_wrap=True)

    signal.signal(signal.SIGINT, interrupted)
    columns = BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Starting. Compiling can take a minute.", total=60 * minutes)
        record = api.train(
            out,
            minutes,
            resume=resume,
            device=device,
            threads=threads,
            on_progress=report,
            stop=stop,
            fine_tune=fine_tune,
            cargo=cargo or None,
            containers=container or None,
            units=units,
            cargo_share=cargo_share,
            data=None if data is None else _shares(data),
            recipe=recipe,
            width=width,
            layers=layers,
            max_boxes=max_boxes,
            batch=batch,
            learning_rate=learning_rate,
            seed=seed,
        )
    _print_result(record, out, Console(quiet=not leads, highlight=False, markup=False))


def _shares(text: str) -> dict[str, str]:
    parts = [part.partition("=") for part in text.lower().split(",")]
    shares = {name.strip(): share.strip() if given else "1" for name, given, share in parts}
    if len(shares) < len(parts):
        raise InputError(f"--data {text} names a generator twice. Write it like csd=6,rsd=1,cartons=3.")
    return shares


def _status(record: "Record") -> str:
    loss = "" if record.loss is None else f", loss {record.loss:.4f}"
    return f"{record.steps:,} steps, {record.layouts_per_second:,.0f} layouts a second{loss}"


def _print_result(record: "Record", out: Path, console: "Console") -> None:
    from rich.table import Table

    console.print(f"Trained for {record.seconds / 60:.1f} minutes on {record.hardware}: {_status(record)}.")
    if record.validations:
        table = Table("UR %, unseen instances", *record.control, box=None)
        rows = {"no model": record.control} | {f"step {v.steps:,}": v.utilisation for v in record.validations}
        for label, rates in rows.items():
            table.add_row(label, *(f"{rate:.1f}" for rate in rates.values()))
        console.print(table)
    console.print(f"Use it with: stowly pack CARGO --weights {out}", soft_wrap=True)
