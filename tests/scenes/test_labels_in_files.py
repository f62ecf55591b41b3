import pytest
import trimesh

import stowly

LABELS = {"Cube_4": 'blue "café" table'}


@pytest.mark.parametrize(
    ("source", "written"),
    [("glb", "glb"), ("glb", "usda"), ("usda", "usda"), ("usda", "usdz"), ("usda", "glb"), ("obj", "obj")],
)
def test_labels_survive_writing_and_opening_again(tmp_path, source, written):
    trimesh.Scene({"Cube_4": trimesh.creation.box((1, 0.7, 1))}).export(tmp_path / f"a.{source.replace('usda', 'glb')}")
    if source == "usda":
        stowly.Room(tmp_path / "a.glb").write(tmp_path / "a.usda")
    trimesh.creation.box((0.1, 0.1, 0.1)).export(tmp_path / "part7.stl")
    room = stowly.Room(tmp_path / f"a.{source}", LABELS)
    room.place(tmp_path / "part7.stl", "Put the candle on the table").write(tmp_path / f"b.{written}")
    again = stowly.Room(tmp_path / f"b.{written}")
    assert {name: label for name, label in again.names.items() if label} == LABELS | {"part7": "candle"}
    assert stowly.Room(tmp_path / f"b.{written}", {"Cube_4": "desk"}).names["Cube_4"] == "desk"
