import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from openpyxl.comments import Comment
from openpyxl.styles import Font

from stowly import InputError
from stowly.formats.lists import read_list
from stowly.formats.problems import read_problem

HEADER = ["Item", "Cartons", "Size (cm)", "G.W./ctn (kg)"]
PUMPS, TOWELS = ["Pumps", 2, "120x80x95", 412.5], ["Towels", 40, "58x38x42", 1.125]


def workbook(merged=(), hidden=(), styled=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Old" else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    for row in hidden:
        sheet.row_dimensions[row].hidden = True
    for cell, settings in (styled or {}).items():
        for name, value in settings.items():
            setattr(sheet[cell], name, value)
    book.save(content := io.BytesIO())
    return content.getvalue()


def cargo(content, columns=None):
    return [(i.name, i.quantity, float(i.weight)) for i in read_list(content, "list.xlsx", columns=columns).items]


BOTH = [("Pumps", 2, 412.5), ("Towels", 40, 1.125)]


def test_the_cargo_is_found_among_other_sheets():
    trucks = [["Type", "Length", "Width", "Height", "Payload"], ["van", 300, 170, 180, 900]]
    content = workbook(Cover=[["Invoice", 7]], Old=[HEADER, PUMPS], Trucks=trucks, List=[[], HEADER, PUMPS, TOWELS])
    with pytest.raises(InputError, match=r"(?s)2 sheets.*sheet=Trucks.*sheet=List"):
        cargo(content)
    assert cargo(workbook(Cover=[["Invoice", 7]], Old=[HEADER, PUMPS], List=[[], HEADER, PUMPS, TOWELS])) == BOTH


def test_two_sheets_of_cargo_need_a_choice(tmp_path):
    content = workbook(Monday=[HEADER, PUMPS], Tuesday=[HEADER, TOWELS])
    with pytest.raises(InputError, match=r"(?s)sheet=Monday.*sheet=all"):
        cargo(content)
    assert cargo(content, "sheet=all") == BOTH
    (tmp_path / "list.xlsx").write_bytes(content)
    assert read_problem(f"{tmp_path}/list.xlsx#tuesday", ["20ft"]).problem.box_count == 40


def test_hidden_rows_are_decided_by_the_user():
    rows = [HEADER, PUMPS, TOWELS]
    with pytest.raises(InputError, match=r"(?s)row 3.*hidden=keep"):
        cargo(workbook(hidden=[3], List=rows))
    assert cargo(workbook(hidden=[3], List=rows), "hidden=skip") == BOTH[:1]
    assert cargo(workbook(hidden=[3], List=rows), "hidden=keep") == BOTH


def test_a_line_that_is_struck_through_is_not_loaded_because_a_sum_counts_it():
    content = workbook(styled={"A3": {"font": Font(strike=True)}}, List=[HEADER, PUMPS, TOWELS, ["Total", 42]])
    with pytest.raises(InputError, match=r"struck through.*row 3"):
        cargo(content)
    assert cargo(content, "hidden=skip,totals=ignore") == BOTH[:1]


def test_a_comment_on_a_cell_is_a_remark():
    content = workbook(styled={"B2": {"comment": Comment("Stores:\nDo not stack", "")}}, List=[HEADER, PUMPS, TOWELS])
    assert [item.stackable for item in read_list(content, "list.xlsx").items] == [False, True]


def test_a_unit_that_only_the_number_format_shows():
    formats = {"D2": {"number_format": '0.0 "kg"'}, "D3": {"number_format": r"#,##0\ \g"}}
    assert cargo(workbook(styled=formats, List=[[*HEADER[:3], "Unit weight"], PUMPS, [*TOWELS[:3], 1125]])) == BOTH


def test_a_list_that_runs_on_to_a_sheet_without_a_header_is_not_cut_short():
    with pytest.raises(InputError, match="2 sheets"):
        cargo(workbook(First=[HEADER, PUMPS], Second=[TOWELS]))


def test_merged_headers():
    rows = [
        ["Item", "Cartons", "Carton (cm)", None, None, "kg each"],
        [None, None, "L", "W", "H"],
        ["Pumps", 2, 120, 80, 95, 412.5],
    ]
    assert cargo(workbook(["A1:A2", "B1:B2", "C1:E1", "F1:F2"], List=rows)) == BOTH[:1]


def test_merged_sizes_are_shared_and_a_merged_count_is_one_line():
    rows = [HEADER, PUMPS, ["Hoses", 3, None, 5]]
    assert cargo(workbook(["C2:C3"], List=rows)) == [BOTH[0], ("Hoses", 3, 5)]
    assert cargo(workbook(["B2:B3", "C2:C3", "D2:D3"], List=rows)) == [("Pumps + Hoses", 2, 412.5)]
    with pytest.raises(InputError, match=r"D3.*merged"):
        cargo(workbook(["D2:D3"], List=[[*HEADER[:3], "Total kg"], PUMPS, TOWELS]))


def test_a_count_merged_over_several_sizes_is_that_of_each():
    parts = [["Bed 1/2", 10, "200x40x15", 20], ["Bed 2/2", None, "160x90x10", 18]]
    assert cargo(workbook(["B2:B3"], List=[HEADER, *parts])) == [("Bed 1/2", 10, 20), ("Bed 2/2", 10, 18)]
    parts[0][1] = 2
    with pytest.raises(InputError, match="merged over as many"):
        cargo(workbook(["B2:B3"], List=[HEADER, *parts]))


def test_an_invoice_beside_the_packing_list_is_passed_over():
    invoice = [["Item", "Size (cm)", "Qty", "Unit price"], ["Pumps", "100x60x70", 2, 900]]
    assert cargo(workbook(Invoice=invoice, Packing=[HEADER, PUMPS, TOWELS])) == BOTH


def test_orders_take_their_sizes_from_a_sheet_of_articles_which_may_itself_be_the_cargo():
    articles = [[HEADER[0], *HEADER[2:]], *([line[0], *line[2:]] for line in (PUMPS, TOWELS))]
    content = workbook(Monday=[HEADER[:2], PUMPS[:2]], Tuesday=[HEADER[:2], TOWELS[:2]], Articles=articles)
    with pytest.raises(InputError, match=r"(?s)sheet=Monday.*sheet=Tuesday"):
        cargo(content)
    with pytest.raises(InputError, match="second table"):
        cargo(content, "sheet=Monday")
    assert cargo(content, "sheet=all,table=1") == BOTH


def test_a_formula_that_a_program_left_at_zero_is_no_quantity():
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([[*HEADER, "Total kg"], [*PUMPS, "=B2*D2"], ["Towels", "=4*10", *TOWELS[2:]]]):
            sheet.write_row(number, 0, row)
    with pytest.raises(InputError, match=r"^Cell B3.*never calculated"):
        cargo(content.getvalue())


def test_an_old_excel_file():
    assert cargo(Path(__file__).with_name("list.xls").read_bytes()) == BOTH


def ods(*rows):
    def cell(value):
        kind = f'"float" office:value="{value}"' if isinstance(value, int | float) else '"string"'
        text = f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"
        return value if str(value).startswith("<") else text

    body = "".join(f"<table:table-row {marks}>{''.join(map(cell, row))}</table:table-row>" for marks, row in rows)
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    table = f'<office:spreadsheet><table:table table:name="List">{body}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        document = f"<office:document-content {spaces}><office:body>{table}</office:body></office:document-content>"
        archive.writestr("content.xml", document)
    return content.getvalue()


def test_an_open_document_with_its_merged_and_hidden_rows():
    assert cargo(ods(("", HEADER), ("", PUMPS), ("", TOWELS))) == BOTH
    tall = '<table:table-cell table:number-rows-spanned="2" office:value-type="float" office:value="7"/>'
    merged = ods(("", HEADER), ("", ["a", tall, *PUMPS[2:]]), ("", ["b", "<table:covered-table-cell/>", *TOWELS[2:]]))
    assert [line[1] for line in cargo(merged)] == [7, 7]
    with pytest.raises(InputError, match=r"hidden.*row 3"):
        cargo(ods(("", HEADER), ("", PUMPS), ('table:visibility="filter"', TOWELS)))
    with pytest.raises(InputError, match="Too many rows"):
        cargo(ods(("", HEADER), ('table:number-rows-repeated="900000000"', PUMPS)))


@pytest.mark.parametrize("weight", ["=2*3", "#DIV/0!", datetime.date(2026, 5, 12)])
def test_a_cell_that_lost_its_number_is_refused(weight):
    with pytest.raises(InputError, match="D3"):
        cargo(workbook(List=[HEADER, PUMPS, [*TOWELS[:3], weight]]))


def test_a_cell_in_the_far_corner_is_refused_before_the_sheet_is_laid_out():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ALL900000"] = 1
    book.save(content := io.BytesIO())
    with pytest.raises(InputError, match="Too many cells"):
        cargo(content.getvalue())


def test_a_cut_off_workbook_is_refused():
    with pytest.raises(InputError, match="damaged"):
        cargo(workbook(List=[HEADER, PUMPS])[:-200])
