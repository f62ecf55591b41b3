import json
from dataclasses import replace

import numpy as np
import pytest
from made_scenes import FLOOR, block, where, write
from PIL import Image, ImageColor
from scripted_models import scripted_model

import stowly
from stowly.models import Model
from stowly.placing.vision import sightings
from stowly.placing.vision.selection import select
from stowly.scenes import example

BLANK = {
    "words": "",
    "second_anchor": None,
    "surface": None,
    "sides": [],
    "spot": None,
    "shelf": None,
    "face": None,
    "centimetres": None,
}


def options_of(question):
    return question.schema["properties"].get("answer", {}).get("enum", [])


@pytest.mark.parametrize("wanted", [0, 9, 12, 99])
def test_selection_goes_in_rounds_of_three(wanted):
    def reply(question):
        batch = [int(number) for number in question.text.splitlines()[0].split()]
        assert len(batch) <= 3
        return {"reason": "", "answer": options_of(question)[batch.index(wanted)] if wanted in batch else "none"}

    found = select(scripted_model(reply), "Which?", range(13), lambda batch, colours: " ".join(map(str, batch)))
    assert found == (wanted if wanted < 13 else None)


def test_vision_finds_what_names_do_not(files):
    def reply(question):  # The desk is what is tinted where the camera looks.
        pixel = np.array(question.images[0].getpixel((256, 192)), float)
        for name in options_of(question)[:-1]:
            if np.linalg.norm(pixel - 0.55 * np.array(ImageColor.getrgb(name)) - 0.45 * np.array([115, 85, 65])) < 25:
                return {"reason": "", "answer": name}
        return {"reason": "", "answer": "none"}

    room = stowly.Room(files / "room.glb", model=scripted_model(reply))
    result = room.place(
        files / "lamp.glb", "on the escritoire", eye=(0.7, 2, 0.5), look_at=(0.65, 0.75, -1.5), model_steps=()
    )
    assert result.to_dict()["anchors"][0]["name"] == "Desk"


def test_an_example_image_gives_the_outline_and_the_model_chooses_surfaces_and_distances(files):
    def reply(question):
        if "constraints" in question.schema["properties"]:
            assert len(question.images) == 2
            said = [{"kind": "contact", "anchor": "the desk"}, {"kind": "close_to", "anchor": "the laptop"}]
            return {"object_name": "lamp", "constraints": [BLANK | c for c in said], "cannot_express": []}
        if "centimetres" in question.schema["properties"]:
            return {"centimetres": 10}
        if "up" in options_of(question):
            return {"reason": "", "answer": "right" if "anchor's" in question.text else "left"}
        return {"reason": "", "answer": options_of(question)[0]}

    room = stowly.Room(files / "room.glb", model=scripted_model(reply))
    result = room.place(files / "lamp.glb", like=Image.new("RGB", (64, 64)), model_steps=["surfaces"])
    assert "CloseTo(the laptop, at most 0.1 m)" in [r.constraint for r in result.placements[0].residuals]
    assert 1.36 < result.placements[0].matrix[0, 3] < 1.62


def test_pruning_drops_implausible_poses(files):
    model = scripted_model([{"reason": "", "answer": grade} for grade in "124131"])
    result = stowly.Room(files / "room.glb", model=model).place(files / "lamp.glb", "on the desk")
    assert [placement.plausibility for placement in result.placements] == [4, 3]


def test_what_a_model_cannot_express_is_refused(files):
    model = scripted_model([{"object_name": "lamp", "constraints": [], "cannot_express": ["orbiting"]}])
    with pytest.raises(stowly.InputError, match="orbiting"):
        stowly.Room(files / "room.glb", model=model).place(files / "lamp.glb", "orbiting the desk or the sofa")


class Eyes:
    """A small model that knows the example room's desk by its colour, and counts its looks."""

    def __init__(self, name_of_desk):
        self.name_of_desk, self.looks = name_of_desk, 0

    def _is_desk(self, picture):
        self.looks += 1
        red, green, blue = np.moveaxis(np.asarray(picture, float), 2, 0)
        return ((abs(red / (green + 1) - 1.33) < 0.08) & (abs(green / (blue + 1) - 1.33) < 0.08)).mean() > 0.03

    def complete(self, instructions, turns, schema):
        return json.dumps({"name": self.name_of_desk if self._is_desk(turns[0].parts[0]) else "This is a 3D"})

    def odds_of_yes(self, picture, question):
        return 4.0 if self._is_desk(picture) and "desk" in question else -5.0


@pytest.fixture
def unnamed(tmp_path):
    kept = [node for node in example.room().nodes if node.name in ("Floor", "Desk", "Sofa", "Plant")]
    return write(tmp_path / "s.glb", *(replace(node, name=f"Cube.{index}") for index, node in enumerate(kept)))


def by_sight(scene, files, eyes, text="on the desk"):
    sightings._IN_THIS_PROCESS.clear()
    return stowly.place(scene, files / "lamp.glb", text, model=Model("eyes", eyes))


@pytest.mark.parametrize("name_of_desk", ["Desk.", "a table", "Bridge"])
def test_a_small_model_finds_an_anchor_and_what_it_saw_is_kept_beside_the_scene(unnamed, files, name_of_desk):
    result = by_sight(unnamed, files, Eyes(name_of_desk))
    assert where(result)[1] == pytest.approx(0.75, abs=0.002)
    assert "by sight: desk" in result.to_dict()["notes"][0]
    assert "Cube.1" in unnamed.with_suffix(".seen.json").read_text("utf-8")
    assert where(by_sight(unnamed, files, again := Eyes(name_of_desk))) == pytest.approx(where(result))
    assert again.looks == 0


def test_a_small_model_looks_at_what_shows_from_over_the_roof(tmp_path, files):
    desk = next(replace(node, name="Cube") for node in example.room().nodes if node.name == "Desk")
    scene = write(tmp_path / "s.glb", FLOOR, desk, block("Ceiling", (-4, 2.5, -4), (4, 2.6, 4)))
    view = {"eye": (1, 9, 3), "look_at": (1, 0, -1), "model": Model("eyes", Eyes("desk"))}
    assert stowly.place(scene, files / "lamp.glb", "on the desk", **view).placements


def test_a_small_model_that_sees_no_such_thing_leaves_it_to_the_user(unnamed, files):
    with pytest.raises(stowly.AmbiguousAnchor, match="piano"):
        by_sight(unnamed, files, Eyes("desk"), "on the piano")


def test_a_small_model_is_not_asked_what_names_settle_and_its_guesses_are_not_written_as_labels(unnamed, files):
    assert by_sight(files / "room.glb", files, eyes := Eyes("desk")).placements
    assert eyes.looks == 0
    room = stowly.Room(unnamed, model=Model("eyes", Eyes("desk")))
    room.add(room.place(files / "lamp.glb", "on the desk"))
    assert not any(room.names.values())


def test_labelling_keeps_what_is_there(files):
    model = scripted_model(lambda question: {"name": "A Thing."})
    labels = stowly.Room(files / "room.glb", {"Desk": "my desk"}, model=model).label()
    assert (labels["Desk"], labels["Sofa"], labels["Floor"]) == ("my desk", "thing", "floor")
