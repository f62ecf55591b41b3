import json

import pytest
import typer
from PIL import Image
from typer.testing import CliRunner

from stowly import InputError
from stowly.app.place_command import place
from stowly.scenes.example import write_example


@pytest.fixture
def run(tmp_path, monkeypatch):
    write_example(tmp_path)
    monkeypatch.chdir(tmp_path)
    (app := typer.Typer()).command()(place)
    return lambda *arguments: CliRunner().invoke(app, ["room.glb", *arguments])


def test_writes_every_kind_of_output(run, tmp_path):
    outcome = run("lamp.glb", "on the desk", *(f"--out=a.{suffix}" for suffix in ("json", "png", "glb", "html")))
    assert outcome.exit_code == 0
    assert "touches Desk: met" in outcome.output
    assert json.loads((tmp_path / "a.json").read_text())["surfaces"][0]["anchor"] == "Desk"
    assert len(Image.open(tmp_path / "a.png").getcolors(10**6)) > 500
    assert (tmp_path / "a.glb").stat().st_size > (tmp_path / "room.glb").stat().st_size
    assert "on the desk" in (tmp_path / "a.html").read_text("utf-8")


def test_no_valid_pose_is_status_3_and_writes_no_scene(run, tmp_path):
    outcome = run("lamp.glb", "on the second shelf of the bookcase", "--out=a.glb", "--out=a.json")
    assert outcome.exit_code == 3
    assert not (tmp_path / "a.glb").exists()
    assert json.loads((tmp_path / "a.json").read_text())["placements"] == []


@pytest.mark.parametrize("option", ["--out=a.fbx", "--out=nowhere/a.png", "--eye=up", "--anchor=desk"])
def test_bad_options_are_refused(run, option):
    assert isinstance(run("lamp.glb", "on the desk", option).exception, InputError)
