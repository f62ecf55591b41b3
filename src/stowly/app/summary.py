"""What `stowly pack` prints about a plan."""

from collections.abc import Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from stowly.cargo import Plan
from stowly.formats import wording
from stowly.formats.levels import Levels, Shown

_CONTAINERS_IN_FULL = 3
_ROWS_SHOWN = 20
_SECURING_SHOWN, _URGENCY = 5, ("headboard", "chocks", "loose face", "void", "loose top")
_COLUMNS = ("Pallets", "Boxes", "Fill", "Weight", "Billed weight", "Centre of gravity", "Loading metres")
_PALLET_COLUMNS = ("Boxes", "Layers", "Gross weight", "On top")
# A name from someone's file must not move the cursor or recolour the terminal.
_CONTROL_CHARACTERS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def print_summary(plan: Plan, console: Console) -> None:
    console.print(_text(wording.headline(plan), "bold yellow" if plan.unplaced else "bold green"))
    if made_by := wording.provenance(plan):
        console.print(_text(made_by, "dim"))
    levels = Levels(plan)
    _print_loads(levels.containers, "Container", _COLUMNS, console)
    _print_loads(levels.pallets, "Pallet", _PALLET_COLUMNS, console)
    _print_securing(plan, console)
    _print_unplaced(plan, console)
    _print_rules(plan, console)


def _print_loads(loads: list[Shown], heading: str, wanted: Sequence[str], console: Console) -> None:
    if len(loads) <= _CONTAINERS_IN_FULL:
        for shown in loads:
            _print_section(console, shown.title, _labelled(shown.facts))
        return
    columns = [label for label in wanted if any(label in shown.facts for shown in loads[:_ROWS_SHOWN])]
    table = Table("", heading, *columns, box=None, header_style="dim", pad_edge=False)
    for number, shown in enumerate(loads[:_ROWS_SHOWN], 1):
        named = (f"{shown.copies} ×", shown.loaded.label) if shown.loaded.label else (str(number), shown.loaded.name)
        table.add_row(*map(_text, (*named, *(shown.facts.get(label, "") for label in columns))))
    _print_section(console, f"{heading}s", table, len(loads) - _ROWS_SHOWN)


def _print_securing(plan: Plan, console: Console) -> None:
    say, table = wording.Measures.of(plan.problem), Table.grid(padding=(0, 2))
    work = [(number, each) for number, loaded in enumerate(plan.containers, 1) for each in loaded.securing or ()]
    for number, each in sorted(work, key=lambda entry: _URGENCY.index(entry[1].kind))[:_SECURING_SHOWN]:
        where = f"Container {number}: " * (len(plan.containers) > 1)
        table.add_row(_text(where + ". ".join(wording.securing_words(each, say)) + "."))
    if work:
        _print_section(console, "To secure", table, len(work) - _SECURING_SHOWN)


def _print_unplaced(plan: Plan, console: Console) -> None:
    if not plan.unplaced:
        return
    table = Table.grid(padding=(0, 2))
    for left in plan.unplaced[:_ROWS_SHOWN]:
        table.add_row(_text(f"{left.quantity:,} × {left.item}", "yellow"), _text(left.reason))
    _print_section(console, "Left out", table, len(plan.unplaced) - _ROWS_SHOWN)


def _print_rules(plan: Plan, console: Console) -> None:
    if not plan.rules:
        return
    table = Table.grid(padding=(0, 1))
    for position, report in enumerate(plan.rules, 1):
        outcome = _text(wording.rule_outcome(report), "green" if report.met else "yellow")
        kind = _text(f" ({wording.rule_kind(report)}): ", "dim")
        table.add_row(f"{position}.", Text.assemble(_text(report.reading.removesuffix(".")), kind, outcome))
        if details := wording.rule_details(plan, report):
            table.add_row("", _labelled(details))
    _print_section(console, "Rules", table)


def _print_section(console: Console, title: str, table: Table, not_shown: int = 0) -> None:
    console.print()
    console.print(_text(title, "bold"))
    console.print(Padding(table, (0, 0, 0, 2), expand=False))
    if not_shown > 0:
        console.print(_text(f"  and {not_shown:,} more, which a file written with --out lists", "dim"))


def _labelled(values: dict[str, str]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, value in values.items():
        table.add_row(label, _text(value))
    return table


def _text(words: str, style: str = "") -> Text:
    return Text(words.translate(_CONTROL_CHARACTERS), style)
