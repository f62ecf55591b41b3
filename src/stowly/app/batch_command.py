"""`stowly batch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from stowly.app.pack_command import INCOMPLETE, Handling, Pallets, Remember

if TYPE_CHECKING:
    from stowly.api.batch import BatchSummary

_ORDERS_NAMED = 10


def batch(
    orders: Annotated[
        Path, Argument(help="A packing list (CSV or workbook) with a column that names each row's order.")
    ],
    by: Annotated[str, Option(metavar="COLUMN", help="That column: its header, letter or number.")],
    out: Annotated[Path, Option(metavar="PLANS.jsonl", help="One plan a line. If it exists, the batch resumes.")],
    containers: Annotated[
        list[str] | None, Option(metavar="FILE", help="A table or JSON list of containers, or a SPEC; may repeat.")
    ] = None,
    pallet: Pallets = None,
    seconds: Annotated[float | None, Option(help="Time for each order. By default it grows with the order.")] = None,
    work: Annotated[float | None, Option(help="In place of --seconds: a budget that repeats exactly.")] = None,
    prefer: Annotated[list[str] | None, Option(metavar="TEXT", help="A preference for all orders; may repeat.")] = None,
    rules: Annotated[Path | None, Option(help="A JSON file of typed rules for all orders.")] = None,
    min_support: Annotated[
        float | None, Option(help="Least supported share of each base; 0 for parcels with filling.")
    ] = None,
    handling: Handling = None,
    method: Annotated[str, Option(metavar="NAME", help="auto, search, diffusion or a baseline.")] = "auto",
    seed: int = 0,
    workers: Annotated[int | None, Option(help="Processes on this machine. By default, all cores.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")] = None,
    units: Annotated[str | None, Option(metavar="UNIT", help="Units of files that state none: cm, or cm,kg.")] = None,
    columns: Annotated[str | None, Option(help="Say what the list's columns are: 'quantity=QTY,weight=G'.")] = None,
    remember: Remember = False,
    model: Annotated[str | None, Option(metavar="NAME", help="A language model, to read --prefer.")] = None,
    model_url: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server.")] = None,
) -> None:
    """Pack every order of a list on its own. Exit status: 0 all packed, 3 some are not, 2 refused."""
    from rich.progress import MofNCompleteColumn, Progress

    from stowly.api.batch import batch as pack_orders
    from stowly.app.asking import with_answers
    from stowly.app.progress import stop_on_interrupt
    from stowly.app.terminal import Terminal

    console = Terminal(stderr=True)
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task, tenths = bar.add_task("Reading", total=None), -1

    def show(summary: "BatchSummary") -> None:
        nonlocal tenths
        for note in summary.notes if tenths < 0 else ():
            console.say(note, "dim")
        bar.update(task, description="Packing", total=summary.orders, completed=summary.done)
        before, tenths = tenths, 10 * summary.done // summary.orders
        if tenths > before >= 0 and not console.is_terminal:
            console.say(f"{summary.done:,} of {summary.orders:,} orders")

    def run(entries: str) -> "BatchSummary":
        with bar, stop_on_interrupt() as stop:
            return pack_orders(
                orders,
                by=by,
                containers=containers or (),
                pallets=pallet or (),
                out=out,
                prefer=prefer or (),
                rules=rules or (),
                min_support=min_support,
                handling=handling,
                method=method,
                seconds=seconds,
                work=work,
                seed=seed,
                workers=workers,
                scheduler=scheduler,
                units=units,
                columns=entries,
                model=model,
                model_url=model_url,
                on_progress=show,
                stop=stop,
            )

    summary, terminal = with_answers(orders, columns, remember, run), Terminal()
    for line in _report(summary, out):
        terminal.say(line)
    raise typer.Exit(0 if summary.complete else INCOMPLETE)


def _report(summary: "BatchSummary", out: Path) -> list[str]:
    packed = summary.done - len(summary.refused)
    lines = [f"Packed {packed:,} of {summary.orders:,} orders into {summary.containers.total():,} containers: {out}"]
    lines += [f"  {count:,} x {name}" for name, count in summary.containers.most_common()]
    if summary.resumed:
        lines.append(f"{summary.resumed:,} of the plans are from an earlier run.")
    left_out = {order: f"{boxes:,} left out" for order, boxes in summary.left_out.items()}
    for title, causes in (("Orders with boxes left out", left_out), ("Orders refused", summary.refused)):
        if causes:
            lines.append(f"{title}: {len(causes):,}" + " (all are in the output)" * (len(causes) > _ORDERS_NAMED))
            lines += [f"  {order}: {cause}" for order, cause in list(causes.items())[:_ORDERS_NAMED]]
    if summary.done < summary.orders:
        lines.append("Stopped early. Run the same command again to resume.")
    return lines
