import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from problems import hold, item

import stowly
from stowly.api import pack as api
from stowly.app.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "shipment.csv"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """(exit status, stdout, stderr) of the command, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STOWLY_ANSWERS", str(tmp_path / "saved" / "answers.json"))

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["stowly", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return command


def write_problem(quantity):
    Path("problem.json").write_text(
        json.dumps({"containers": [hold(4, 4, 4)], "items": [item("a", 2, 2, 1, quantity)]})
    )


def test_the_example_packs_and_checks(run):
    status, out, _ = run(
        "pack", EXAMPLE, "--container", "20ft", "--work", 0.1, "--out", "plan.json", "--out", "plan.html"
    )
    assert status == 0
    assert "Centre of gravity" in out
    assert Path("plan.html").read_text().lower().startswith("<!doctype html>")
    assert run("check", "plan.json")[0] == 0


def test_leaving_something_out_is_status_3(run):
    write_problem(17)
    assert run("pack", "problem.json", "--out", "plan.json")[0] == 3
    assert run("check", "plan.json")[:2] == (3, "The plan is valid: 16 placed, 1 left out.\n")


def test_check_names_the_fault_of_an_edited_plan(run):
    write_problem(2)
    run("pack", "problem.json", "--out", "plan.json")
    plan = json.loads(Path("plan.json").read_text())
    plan["containers"][0]["boxes"][1]["z"] = 2
    Path("plan.json").write_text(json.dumps(plan))
    status, out, _ = run("check", "plan.json")
    assert status == 1
    assert "box 2 ('a') hangs in the air" in out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.csv", "--container", "20ft"], "missing.csv"),
        (["problem.json", "--out", "plan.doc"], ".html"),
        (["problem.json", "--out", "problem.json"], "would overwrite an input"),
        (["problem.json", "--prefer", "keep the piano dry"], "piano"),
        (["problem.json", "--project-last", "some"], "project_last"),
    ],
)
def test_a_refusal_is_status_2_with_its_cause(run, arguments, words):
    write_problem(2)
    before = Path("problem.json").read_text()
    status, _, error = run("pack", *arguments)
    assert status == 2
    assert words in error
    assert [path.read_text() for path in Path().iterdir()] == [before]


def test_a_saved_plan_is_refined_in_place_and_alternatives_are_numbered(run):
    write_problem(5)
    run("pack", "problem.json", "--out", "plan.json")
    arguments = ("--prefer", "no overhang", "--alternatives", 2, "--work", 0.01, "--out", "plan.json")
    assert run("pack", "plan.json", *arguments)[0] == 0
    first, second = (stowly.Plan.from_file(name) for name in ("plan.json", "plan-2.json"))
    assert first.rules[0].sentence == "no overhang"
    assert first.containers != second.containers


@pytest.mark.parametrize(
    "arguments",
    [
        ["book.xlsx#Sheet", "--container", "20ft", "--out", "book.xlsx"],
        ["load-2.csv", "--container", "20ft", "--alternatives", 2, "--out", "load.csv"],
        ["load-2.csv", "--container", "20ft", "--out", "link.csv"],
        ["load-2.csv", "--container", "vans.csv", "--out", "vans.csv"],
    ],
)
def test_no_input_is_overwritten(run, arguments):
    book = openpyxl.Workbook()
    book.active.append(["name", "size (cm)"])
    book.active.append(["lamp", "60x40x30"])
    book.save("book.xlsx")
    Path("load-2.csv").write_text("name,size (cm)\nlamp,60x40x30")
    Path("vans.csv").write_text("name,size (cm)\nvan,300x170x180")
    Path("link.csv").symlink_to("load-2.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, error = run("pack", *arguments)
    assert (status, "would overwrite an input" in error) == (2, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("closed", [False, True])
def test_the_plan_is_written_whatever_the_terminal_can_show(tmp_path, closed):
    (tmp_path / "list.csv").write_text("品名,size (cm)\n灯,60x40x30", "utf-8")
    reader, writer = os.pipe()
    if closed:
        os.close(reader)
    command = [sys.executable, "-m", "stowly", "pack", "list.csv", "--container", "20ft", "--out", "plan.json"]
    done = subprocess.run(
        command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert stowly.check(tmp_path / "plan.json") == []


def water(name, pallets):
    Path(name).write_text(f"Goods,Pallets,Size (cm),Weight (kg)\nWater,{pallets},120x80x150,1500")
    return "pack", name, "--container", "20ft", "--out", "plan.json"


def weight_of_one():
    return stowly.Plan.from_file("plan.json").problem.items[0].weight


def test_a_script_is_given_the_option_for_each_answer(run):
    status, _, error = run(*water("monday.csv", 2))
    assert status == 2
    assert '--columns "total_weight=Weight (kg)"' in error and "2 boxes, 1.5 t" in error


def test_a_terminal_is_asked_on_the_spot(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("7\n2\nn\n\n"))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    status, _, asked = run(*water("monday.csv", 2))
    assert (status, weight_of_one()) == (0, 750)
    assert "2. 'Weight (kg)' is of the whole line: 2 boxes, 1.5 t" in asked
    assert run(*water("tuesday.csv", 3))[0] == 2


def test_answers_are_remembered_for_a_layout_until_they_are_replaced(run):
    run(*water("monday.csv", 2), "--columns", "total_weight=D,totals=ignore", "--remember")
    status, _, said = run(*water("tuesday.csv", 3))
    assert (status, weight_of_one()) == (0, 500)
    assert '--columns "total_weight=D".' in said
    assert (run(*water("tuesday.csv", 3), "--columns", "weight=D")[0], weight_of_one()) == (0, 1500)
    run(*water("wednesday.csv", 1), "--remember")
    assert run(*water("tuesday.csv", 3))[0] == 2


def test_ctrl_c_writes_the_best_plan_so_far(run, monkeypatch):
    plans = api.different_plans

    def interrupted(rulebook, settings, count, _, *rest):
        return plans(rulebook, settings, count, lambda plan: signal.raise_signal(signal.SIGINT), *rest)

    monkeypatch.setattr(api, "different_plans", interrupted)
    assert run("pack", EXAMPLE, "--container", "20ft", "--seconds", 3600, "--out", "plan.json")[0] == 0
    assert stowly.check("plan.json") == []


def test_the_schema_describes_the_documents(run):
    schema = json.loads(run("schema", "plan")[1])
    assert schema["$defs"]["Item"]["properties"]["length"]["type"] == "number"
    assert "problem" in schema["required"]


def test_help_imports_nothing_heavy():
    script = "import sys, stowly.app.cli; print(*{'numpy', 'numba', 'pydantic', 'fastapi', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_a_list_goes_onto_pallets_and_into_a_container(run):
    status, out, _ = run(
        "pack", EXAMPLE, "--pallet", "eur-pallet", "--container", "20ft", "--work", 0.1, "--out", "plan.json"
    )
    assert (status, "× eur-pallet in " in out) == (0, True)
    assert run("check", "plan.json")[0] == 0


def test_fit_answers_in_its_first_line(run):
    status, out, _ = run("fit", "40x30x25cm", "--container", "eur-pallet", "--out", "fit.png")
    assert (status, out.splitlines()[0], Path("fit.png").exists()) == (0, "56 boxes fit in 1 × eur-pallet", True)
    assert run("fit", "4x3x2m", "--container", "eur-pallet")[0] == 3
    assert "--container" in run("fit", "40x30x25cm")[2]
