"""A plan as tables: CSV with a row for each box, and a workbook that adds the summary, the steps and the rules."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from stowly.cargo import Plan
from stowly.cargo.load import Load, loads_of
from stowly.cargo.problem import plain
from stowly.cargo.securing import securing_work
from stowly.cargo.steps import loading_steps, step_of_boxes
from stowly.formats import wording
from stowly.formats.steps import instructions

Row = Sequence[str | float | None]

_FORMULA_STARTS = ("=", "+", "-", "@")
_ROWS_MEASURED = 200
_WIDEST_COLUMN = 70


@dataclass(frozen=True)
class _Sheet:
    name: str
    header: Sequence[str]
    rows: Sequence[Row]


def plan_csv(plan: Plan) -> bytes:
    sheet = _boxes(plan, loads_of(plan))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(sheet.header)
    writer.writerows(map(_without_formulas, sheet.rows))
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    return text.getvalue().encode("utf-8-sig")


def plan_xlsx(plan: Plan) -> bytes:
    import xlsxwriter

    loads, content = loads_of(plan), io.BytesIO()
    sheets = (
        _summary(plan, loads),
        _steps(loads),
        _securing(loads),
        _boxes(plan, loads),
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


def _boxes(plan: Plan, loads: list[Load]) -> _Sheet:
    say = wording.Measures.of(plan.problem.units)
    lengths = [_with_unit(name, say.length_unit) for name in ("x", "y", "z", "length", "width", "height")]
    header = ["container", "type", "step", "box", "item", *lengths, _with_unit("weight", say.weight_unit), "left_out"]
    return _Sheet("Boxes", header, list(_box_rows(plan, loads)))


def _box_rows(plan: Plan, loads: list[Load]) -> Iterator[Row]:
    weights = {item.name: None if item.weight is None else plain(item.weight) for item in plan.problem.items}
    for position, (loaded, load) in enumerate(zip(plan.containers, loads, strict=True), 1):
        for index, (box, step) in enumerate(zip(loaded.boxes, step_of_boxes(loading_steps(load)), strict=True)):
            place = map(plain, (box.x, box.y, box.z, box.length, box.width, box.height))
            yield position, loaded.name, step + 1, index + 1, box.item, *place, weights[box.item], None
    for left in plan.unplaced:
        row = (*[None] * 4, left.item, *[None] * 6, weights.get(left.item), left.reason or "not loaded")
        yield from [row] * left.quantity


def _with_unit(name: str, unit: str) -> str:
    return f"{name}_{unit}" if unit else name


def _summary(plan: Plan, loads: list[Load]) -> _Sheet:
    rows: list[Row] = [("Result", wording.headline(plan)), (None, wording.provenance(plan))]
    for index, (loaded, load) in enumerate(zip(plan.containers, loads, strict=True)):
        rows += [(None, None), ("Container", wording.container_title(plan, index))]
        rows += wording.container_facts(loaded, load).items()
    return _Sheet("Summary", ("Load plan", ""), rows)


def _steps(loads: Iterable[Load]) -> _Sheet:
    rows = [
        (position, count, told.what, told.arrangement, told.standing, ", ".join(told.place), told.means)
        for position, load in enumerate(loads, 1)
        for count, told in enumerate(instructions(load), 1)
    ]
    return _Sheet("Steps", ("Container", "Step", "Load", "Arranged", "Each deep × across × high", "Where", "By"), rows)


def _securing(loads: Iterable[Load]) -> _Sheet:
    rows = [
        (position, *wording.securing_words(work, wording.Measures.of(load.problem.units)))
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
