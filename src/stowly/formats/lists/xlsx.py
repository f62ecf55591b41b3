"""What an XLSX workbook shows besides its values."""

import posixpath
import re
import zipfile
from xml.etree import ElementTree

from stowly.core.amounts import UNIT_WORDS
from stowly.core.text import fold
from stowly.formats.lists.grid import Cell, Marks, require_extent

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\b[^<>]*?\bhidden=["'](?:1|true)["'][^<>]*""")
_ROW_NUMBER = re.compile(rb"""\br=["'](\d+)""")
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_FORMULA = rb"""<c r="([A-Z]+)(\d+)"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:%s)?</c>"""
_NO_VALUE = re.compile(_FORMULA % rb"<v\s*/>|<v></v>")
_NO_VALUE_OR_ZERO = re.compile(_FORMULA % rb"<v\s*/>|<v>0?</v>")
_STYLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^<>]*? s="(\d+)"')
_STRUCK = "struck through"


def xlsx_marks(archive: zipfile.ZipFile) -> dict[str, Marks]:
    workbook, styles = ElementTree.fromstring(archive.read("xl/workbook.xml")), _read_styles(archive)
    # A program that cannot calculate writes 0 for each result, and asks the spreadsheet to do it on loading.
    put_off = any(one.get("fullCalcOnLoad") in ("1", "true") for one in workbook.iterfind("{*}calcPr"))
    found = {}
    for name, path in _worksheets(archive, workbook).items():
        markup = archive.read(path)
        _check_extent(markup, name)
        found[name] = marks = Marks(
            hidden={int(number[1]) - 1 for tag in _HIDDEN_ROW.findall(markup) if (number := _ROW_NUMBER.search(tag))},
            uncalculated=[_cell(*at) for at in (_NO_VALUE_OR_ZERO if put_off else _NO_VALUE).findall(markup)],
        )
        _add_styles(marks, markup, styles)
        _add_comments(marks, archive, path)
    return found


def _worksheets(archive: zipfile.ZipFile, workbook: ElementTree.Element) -> dict[str, str]:
    """Each worksheet's place in the archive."""
    paths = _links(archive, "xl/workbook.xml", "/worksheet")
    return {
        sheet.attrib["name"]: paths[value]
        for sheet in workbook.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and value in paths
    }


def _check_extent(markup: bytes, name: str) -> None:
    letters, height = set(), 0
    for cell in _FILLED_CELL.finditer(markup):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    require_extent(height, max(map(_column_index, letters), default=0) + 1, name)


def _column_index(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper()[:9]))) - 1


def _cell(letters: bytes, number: bytes) -> Cell:
    return int(number) - 1, _column_index(letters)


def _read_styles(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """By number, the cell styles that mean something: struck through, or showing a unit, as 0.0 "kg" does."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    strikes = [font.find("{*}strike") for font in root.iterfind("{*}fonts/{*}font")]
    struck = {str(n) for n, one in enumerate(strikes) if one is not None and one.get("val") not in ("0", "false")}
    units = {}
    for shape in root.iterfind("{*}numFmts/{*}numFmt"):
        shown = re.fullmatch(r'[#0,.]*[#0](?:\\? )?("[^"]+"|(?:\\.)+)', shape.get("formatCode", "").partition(";")[0])
        if shown and (unit := fold(shown[1].strip('"').replace("\\", ""))) in UNIT_WORDS:
            units[shape.get("numFmtId")] = unit
    return {
        b"%d" % number: meaning
        for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        if (meaning := _STRUCK if style.get("fontId") in struck else units.get(style.get("numFmtId")))
    }


def _add_styles(marks: Marks, markup: bytes, styles: dict[bytes, str]) -> None:
    for letters, number, style in _STYLED_CELL.findall(markup) if styles else ():
        if styles.get(style) == _STRUCK:
            marks.struck.append(_cell(letters, number))
        elif style in styles:
            marks.units[_cell(letters, number)] = styles[style]


def _add_comments(marks: Marks, archive: zipfile.ZipFile, path: str) -> None:
    for target in set(_links(archive, path, "/comments").values()).intersection(archive.namelist()):
        for comment in ElementTree.fromstring(archive.read(target)).iterfind(".//{*}comment"):
            text = "".join(part.text or "" for part in comment.iterfind(".//{*}t"))
            marks.add_comment(int(re.sub(r"\D", "", comment.attrib["ref"])) - 1, text)


def _links(archive: zipfile.ZipFile, path: str, kind: str) -> dict[str, str]:
    """By id, the parts of this kind that a part of the archive refers to."""
    folder, name = posixpath.split(path)
    if (listing := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return {}
    links = (one.attrib for one in ElementTree.fromstring(archive.read(listing)) if one.attrib["Type"].endswith(kind))
    return {one["Id"]: posixpath.normpath(posixpath.join("/", folder, one["Target"])).lstrip("/") for one in links}
