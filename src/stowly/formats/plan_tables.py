"""A plan as tables: CSV with a row for each box, and a workbook that adds the summary, the steps and the rules."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from stowly.cargo import Box, Plan, Units
from stowly.cargo.load import Load
from stowly.cargo.measures import plain
from stowly.cargo.securing import securing_work
from stowly.cargo.steps import loading_steps, step_of_boxes
from stowly.formats import wording
from stowly.formats.levels import Levels, Shown
from stowly.formats.steps import instructions

Row = Sequence[str | float | None]

_FORMULA_STARTS = ("=", "+", "-", "@")
_PALLET_FACTS = ("Layers", "With the deck", "Gross weight", "On top")
_ROWS_MEASURED = 200
_WIDEST_COLUMN = 70


@dataclass(frozen=True)
class _Sheet:
    name: str
    header: Sequence[str]
    rows: Sequence[Row]


def plan_csv(plan: Plan) -> bytes:
    sheet = _boxes(plan, Levels(plan))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(sheet.header)
    writer.writerows(map(_without_formulas, sheet.rows))
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    return text.getvalue().encode("utf-8-sig")


def plan_xlsx(plan: Plan) -> bytes:
    import xlsxwriter

    levels, content = Levels(plan), io.BytesIO()
    sheets = (
        _summary(plan, levels),
        _steps("Steps", "Container", enumerate(levels.containers, 1)),
        _securing(shown.load for shown in levels.containers),
        _pallets(levels),
        _steps("Pallet steps", "Pallet", ((shown.loaded.label, shown) for shown in levels.pallets)),
        _boxes(plan, levels),
        _left_out(plan),
        _rules(plan),
    )
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True, "bottom": 1})
        for sheet in (sheet for sheet in sheets if sheet.rows):
            page = workbook.add_worksheet(sheet.name)
            page.freeze_panes(1, 0)
            page.repeat_rows(0)
            page.set_landscape()
            page.fit_to_pages(1, 0)
            for column, title in enumerate(sheet.header):
                page.write_string(0, column, title, bold)
                widest = max(len(title), *(len(str(row[column] or "")) for row in sheet.rows[:_ROWS_MEASURED]))
                page.set_column(column, column, min(widest + 2, _WIDEST_COLUMN))
            for line, row in enumerate(sheet.rows, 1):
                for column, value in enumerate(row):
                    # The general `write` would turn some names into formulas and links.
                    if isinstance(value, str):
                        page.write_string(line, column, value)
                    elif value is not None:
                        page.write_number(line, column, value)
    return content.getvalue()


def _without_formulas(row: Row) -> Row:
    return [f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell for cell in row]


def _pallet_names(plan: Plan) -> Iterator[str]:
    """Each pallet's label, and its number among those that are built alike."""
    labels, seen = Counter(pallet.label for pallet in plan.pallets or ()), Counter[str | None]()
    for pallet in plan.pallets or ():
        seen[pallet.label] += 1
        yield f"{pallet.label}" + f" #{seen[pallet.label]}" * (labels[pallet.label] > 1)


def _boxes(plan: Plan, levels: Levels) -> _Sheet:
    """A pallet's row is followed by those of the boxes on it, whose places are measured on its deck."""
    units, weights = plan.problem.units or Units(), {item.name: item.weight for item in levels.items}
    lengths = [_with_unit(name, units.length) for name in ("x", "y", "z", "length", "width", "height")]
    header = ["container", "type", "step", "box", "item", *lengths, _with_unit("weight", units.weight), "left_out"]
    on_pallet = {shown.loaded.label: list(_numbered(shown)) for shown in levels.pallets}
    names, rows = list(_pallet_names(plan)), list[Row]()

    def add(position: int | None, name: str, boxes: Iterable[tuple[int, int, Box]], pallet: str | None = None) -> None:
        for step, number, box in boxes:
            place, weight = map(plain, (box.x, box.y, box.z, box.length, box.width, box.height)), weights[box.item]
            rows.append(
                (
                    position,
                    name,
                    step,
                    number,
                    box.item,
                    *place,
                    None if weight is None else plain(weight),
                    None,
                    box.axis,
                    pallet,
                )
            )
            if box.pallet is not None and plan.pallets:
                add(position, plan.pallets[box.pallet].name, on_pallet[box.item], names[box.pallet])

    for position, shown in enumerate(levels.containers, 1):
        add(position, shown.loaded.name, _numbered(shown))
    for index, pallet in enumerate(() if plan.containers else plan.pallets or ()):
        add(None, pallet.name, on_pallet[pallet.label], names[index])
    for left in plan.unplaced:
        weight = None if (known := weights.get(left.item)) is None else plain(known)
        rows += [(*[None] * 4, left.item, *[None] * 6, weight, left.reason or "not loaded", None, None)] * left.quantity
    further = [
        (column, name)
        for column, name in enumerate(("axis", "on_pallet"), len(header))
        if any(row[column] for row in rows)
    ]
    columns = [*range(len(header)), *(column for column, _ in further)]
    return _Sheet(
        "Boxes", [*header, *(name for _, name in further)], [[row[column] for column in columns] for row in rows]
    )


def _numbered(shown: Shown) -> Iterator[tuple[int, int, Box]]:
    """Each box with its step and its own number, from 1."""
    steps = step_of_boxes(loading_steps(shown.load))
    return ((step + 1, index + 1, box) for index, (box, step) in enumerate(zip(shown.loaded.boxes, steps, strict=True)))


def _with_unit(name: str, unit: str | None) -> str:
    return f"{name}_{unit}" if unit else name


def _summary(plan: Plan, levels: Levels) -> _Sheet:
    rows: list[Row] = [("Result", wording.headline(plan)), (None, wording.provenance(plan))]
    for shown in levels.containers:
        rows += [(None, None), ("Container", shown.title), *shown.facts.items()]
    return _Sheet("Summary", ("Load plan", ""), rows)


def _pallets(levels: Levels) -> _Sheet:
    labels, rows = [label for label in _PALLET_FACTS if any(label in shown.facts for shown in levels.pallets)], []
    for shown in levels.pallets:
        contents = ", ".join(
            f"{count} × {name}" for name, count in Counter(box.item for box in shown.loaded.boxes).items()
        )
        rows.append((shown.loaded.label, shown.copies, shown.loaded.name, contents, *map(shown.facts.get, labels)))
    return _Sheet("Pallets", ("Pallet", "Build", "Type", "Each holds", *labels), rows)


def _steps(name: str, holder: str, loads: Iterable[tuple[int | str | None, Shown]]) -> _Sheet:
    rows = [
        (which, count, told.what, told.arrangement, told.standing, ", ".join(told.place), told.means)
        for which, shown in loads
        for count, told in enumerate(instructions(shown.load), 1)
    ]
    return _Sheet(name, (holder, "Step", "Load", "Arranged", "Each deep × across × high", "Where", "By"), rows)


def _securing(loads: Iterable[Load]) -> _Sheet:
    rows = [
        (position, *wording.securing_words(work, wording.Measures.of(load.problem)))
        for position, load in enumerate(loads, 1)
        for work in securing_work(load)
    ]
    return _Sheet("Securing", ("Container", "What is loose", "What to do"), rows)


def _left_out(plan: Plan) -> _Sheet:
    rows = [(left.item, left.quantity, left.reason) for left in plan.unplaced]
    return _Sheet("Left out", ("Item", "Quantity", "Why"), rows)


def _rules(plan: Plan) -> _Sheet:
    details = [wording.rule_details(plan, report) for report in plan.rules]
    labels = list(dict.fromkeys(label for found in details for label in found))
    rows = [
        (position, report.reading, wording.rule_kind(report), wording.rule_outcome(report), *map(found.get, labels))
        for position, (report, found) in enumerate(zip(plan.rules, details, strict=True), 1)
    ]
    return _Sheet("Rules", ("Rule", "Reading", "Kind", "Outcome", *labels), rows)
