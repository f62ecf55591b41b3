"""The `stowly` command. Each subcommand imports its heavy parts only when it runs."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from stowly.app import (
    batch_command,
    fit_command,
    label_command,
    pack_command,
    place_command,
    serve_command,
    train_command,
)
from stowly.core.errors import InputError
from stowly.core.files import guarding_inputs
from stowly.core.memory import collect_seldom

REFUSED = 2

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(guarding_inputs()(pack_command.pack))
app.command()(guarding_inputs()(fit_command.fit))
app.command()(pack_command.check)
app.command()(place_command.place)
app.command()(label_command.label)
app.command()(guarding_inputs()(batch_command.batch))
app.command()(pack_command.schema)
app.command()(pack_command.warmup)
app.command()(serve_command.serve)
app.command()(train_command.train)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("stowly"))
        raise typer.Exit


@app.callback()
def _stowly(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Stowly puts things where people say they should go."""


def main() -> None:
    # Idle BLAS threads spin, and would take a core from the searches.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal has every character.
    try:
        app(prog_name="stowly")
    except InputError as error:
        print(f"stowly: {error}", file=sys.stderr)
        sys.exit(REFUSED)
    except MemoryError:
        print("stowly: there is not enough memory for this job.", file=sys.stderr)
        sys.exit(REFUSED)
    finally:
        gc.freeze()  # And once more at exit.
