import csv
import io
import json
import os
from collections import Counter

import numpy as np
import openpyxl
import pytest
import trimesh
from PIL import Image, ImageColor
from problems import hold, item, packed
from sample_plans import AWKWARD, grid, van_plan

import stowly
from stowly import InputError
from stowly.cargo import Plan
from stowly.formats.colours import item_colour
from stowly.formats.outputs import PLAN_SUFFIXES, check_plan_path, render_plan, write_plan
from stowly.formats.problems import read_problem


def test_json_reads_back_as_the_same_plan():
    plan = van_plan(AWKWARD)
    assert Plan.from_dict(json.loads(render_plan(plan, ".json"))) == plan


def test_an_imperial_list_is_worded_in_its_own_units_and_tabled_in_metric():
    problem = read_problem((b"Item,Qty,Size (in),Weight each (lb)\nPaper,2,48x40x52,1850", "a.csv"), ["53ft"]).problem
    plan = stowly.pack(problem, prefer="leave 2 ft clear at the doors", work=0.05, threads=1)
    sheet = render_plan(plan, ".html").decode()
    assert "3,700 lb" in sheet and "× 52 in" in sheet and "24 in from the door" in plan.rules[0].reading
    assert next(csv.DictReader(io.StringIO(render_plan(plan, ".csv").decode("utf-8-sig"))))["height_mm"] == "1320.8"


def test_csv_has_a_row_for_every_box_loaded_or_not():
    rows = list(csv.DictReader(io.StringIO(render_plan(van_plan(), ".csv").decode("utf-8-sig"))))
    assert len(rows) == 21
    assert list(rows[15].values()) == [
        "1",
        "van",
        "4",
        "16",
        "glassware",
        "120",
        "40",
        "0",
        "60",
        "40",
        "35.5",
        "9.75",
        "",
    ]
    assert (rows[-1]["item"], rows[-1]["x_cm"], rows[-1]["left_out"]) == ("piano", "", "longer than every container")


@pytest.mark.parametrize("name", ["=1+1", "+49 parts", "-A1", "@SUM(A1)", "\t=1+1"])
def test_a_name_is_never_a_formula_in_csv(name):
    rows = list(csv.DictReader(io.StringIO(render_plan(van_plan(name), ".csv").decode("utf-8-sig"))))
    assert rows[15]["item"] == "'" + name


@pytest.mark.parametrize("name", ["=1+1", "{=1+1}", "00123", "https://example.com/a"])
def test_a_name_stays_text_in_the_workbook(name):
    book = openpyxl.load_workbook(io.BytesIO(render_plan(van_plan(name), ".xlsx")))
    assert book.sheetnames == ["Summary", "Steps", "Boxes", "Left out", "Rules"]
    cell = book["Boxes"]["E17"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (name, "s", None)
    assert book["Boxes"]["K17"].value == 35.5
    assert [cell.value for cell in book["Rules"][3]][:4] == [2, "Towels stay low", "if possible", "99% met"]


def test_glb_is_in_metres_with_y_up_and_a_node_for_each_box():
    scene = trimesh.load(io.BytesIO(render_plan(van_plan(), ".glb")), "glb")
    matrix, geometry = scene.graph["1.16 glassware"]
    box = scene.geometry[geometry].copy().apply_transform(matrix)
    np.testing.assert_allclose(box.bounds, [[1.2, 0, -0.8], [1.8, 0.355, -0.4]], atol=1e-6)
    assert box.volume == pytest.approx(0.6 * 0.4 * 0.355)  # Negative if its faces looked inwards.
    assert len(scene.graph.nodes_geometry) == 20 + 2


def test_the_picture_shows_only_what_is_in_sight():
    def shows_small_box(corner):
        cube = {"name": "crate", "length": 10, "width": 10, "height": 10}
        items = [{"name": "large", "length": 8, "width": 8, "height": 10}, {**cube, "name": "small"}]
        boxes = grid("large", (1, 1, 0), (8, 8, 10), (1, 1, 1)) + grid("small", corner, (1, 1, 1), (1, 1, 1))
        plan = Plan.from_dict(
            {"containers": [{**cube, "boxes": boxes}], "problem": {"containers": [cube], "items": items}}
        )
        above_legend = np.array(Image.open(io.BytesIO(render_plan(plan, ".png"))))[:-100]
        return (above_legend == ImageColor.getrgb(item_colour(1))).all(2).any()

    assert shows_small_box((9, 9, 0))
    assert not shows_small_box((0, 0, 0))


@pytest.mark.parametrize("suffix", PLAN_SUFFIXES)
@pytest.mark.parametrize("emptied", [{"containers": (), "rules": ()}, {}])
def test_every_format_takes_awkward_names_and_an_empty_plan(tmp_path, suffix, emptied):
    path = tmp_path / f"PLAN{suffix.upper()}"
    write_plan(van_plan(AWKWARD).model_copy(update=emptied), path)
    assert path.stat().st_size > 100
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "cause"), [("plan.pdf", r"one of \.json"), ("nowhere/plan.json", "does not exist"), ("old.csv", "folder")]
)
def test_a_path_that_cannot_be_written_is_refused_early(tmp_path, name, cause):
    (tmp_path / "old.csv").mkdir()
    with pytest.raises(InputError, match=cause):
        check_plan_path(tmp_path / name)


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    def no_space(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "plan.csv"
    path.write_text("earlier")
    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(InputError, match="No space left"):
        write_plan(van_plan(), path)
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.fixture(scope="module")
def palletised():
    pallet, truck = (
        hold(120, 80, 90, "eur", deck=15, tare=25),
        hold(250, 130, 200, "truck", door={"width": 130, "height": 200}),
    )
    items = [
        item(AWKWARD[0], 39, 26, 30, 30, weight=5),
        item("drum", 38, 38, 50, 2, shape="cylinder", weight=40, loose=True),
    ]
    return packed(truck, items, pallets=[pallet], units={"length": "cm", "weight": "kg"})


def test_tables_show_both_levels(palletised):
    rows = list(csv.DictReader(io.StringIO(render_plan(palletised, ".csv").decode("utf-8-sig"))))
    assert Counter(row["on_pallet"] for row in rows) == {"": 4, "P1 =": 27, "P2 =": 3}
    assert [row["axis"] for row in rows if row["item"] == "drum"] == ["z", "z"]
    workbook = openpyxl.load_workbook(io.BytesIO(render_plan(palletised, ".xlsx")))
    assert [row[4] for row in workbook["Pallets"].iter_rows(2, values_only=True)] == ["3 of 9, interlocked", "1 of 3"]
    assert workbook["Pallet steps"].max_row > 3


def test_glb_has_each_deck_and_the_boxes_on_it_and_round_cylinders(palletised):
    scene = trimesh.load(io.BytesIO(render_plan(palletised, ".glb")), "glb")
    solids = [mesh for mesh in scene.dump() if isinstance(mesh, trimesh.Trimesh)]
    volume = 30 * 0.39 * 0.26 * 0.3 + 2 * np.pi * 0.19**2 * 0.5 + 2 * 1.2 * 0.8 * 0.15
    assert (len(solids), sum(mesh.volume for mesh in solids)) == (34, pytest.approx(volume, rel=0.005))
    bounds = np.array([mesh.bounds for mesh in solids])
    assert (np.minimum(bounds[:, None, 1], bounds[:, 1]) - np.maximum(bounds[:, None, 0], bounds[:, 0]) > 1e-6).all(
        2
    ).sum() == 34


def test_the_report_has_a_sheet_for_each_different_pallet_with_its_layers(palletised):
    page = render_plan(palletised, ".html").decode()
    assert (page.count("<h2>Building P"), page.count('<div class="layer">')) == (2, 3)
    assert Image.open(io.BytesIO(render_plan(palletised, ".png"))).height > 1200
