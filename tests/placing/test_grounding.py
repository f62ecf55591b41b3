"""Scenes as other people build and name them."""

from contextlib import nullcontext

import numpy as np
import pytest
from made_scenes import FLOOR, block, blocks, table, walls, where, write

import stowly
from stowly.core.errors import Choice, UnsureError
from stowly.language.outlines import read_outline
from stowly.placing.scene.layout import Layout
from stowly.placing.wording import in_words
from stowly.scenes.scene import Scene

MUG = block("object", (-0.04, 0, -0.04), (0.04, 0.1, 0.04))


@pytest.fixture
def place(tmp_path):
    def place(nodes, text, thing=MUG, **options):
        return stowly.place(write(tmp_path / "s.glb", *nodes), write(tmp_path / "o.glb", thing), text, **options)

    return place


@pytest.mark.parametrize("text", ["on the table, next to the keyboard", "next to the keyboard", "left of the keyboard"])
@pytest.mark.parametrize(
    "cover",
    [block("Mouse_pad", (-0.78, 0.75, -0.39), (0.78, 0.755, 0.39)),
     block("Plane.003", (-0.78, 0.75, -0.39), (0.78, 0.755, 0.39)),
     blocks("Tablecloth", ((-0.82, 0.75, -0.42), (0.82, 0.755, 0.42)), ((-0.82, 0.5, 0.41), (0.82, 0.75, 0.42)))],
    ids=lambda node: node.name,
)  # fmt: skip
def test_a_mat_on_a_table_is_that_table(place, cover, text):
    keyboard = block("Keyboard", (-0.2, 0.755, -0.07), (0.2, 0.775, 0.07))
    x, y, z = where(place([FLOOR, table("Table", 0, 0), cover, keyboard], text))
    assert y == pytest.approx(0.755, abs=0.001)
    assert 0.23 < abs(x) < 0.4 or 0.1 < abs(z) < 0.25


def test_a_flat_thing_that_is_no_mat_is_not_stood_on(place):
    x, y, z = where(
        place([FLOOR, table("Table", 0, 0), block("Tablet", (-0.1, 0.75, -0.1), (0.1, 0.757, 0.1))], "on the table")
    )
    assert y == pytest.approx(0.75, abs=0.001)
    assert max(abs(x), abs(z)) > 0.135


@pytest.mark.parametrize("clutter", ["Table_objects", "TableProps", "table_decor"])
def test_the_things_on_a_table_are_not_the_table(place, clutter):
    nodes = [FLOOR, table("Desk", 0, 0), block(clutter, (0.2, 0.75, -0.2), (0.7, 0.9, 0.2))]
    assert where(place(nodes, "on the table"))[1] == pytest.approx(0.75, abs=0.001)


@pytest.mark.parametrize("step", [-0.3, 0, 0.12])
@pytest.mark.parametrize("names", [("Room", "Porch_floor"), ("Cube.001", "Cube.002"), ("Floor", "Floor.001")])
@pytest.mark.parametrize("view", [{}, {"eye": (3, 9, 6), "look_at": (0, 0, 0)}])
def test_the_floor_is_the_rooms_and_not_the_porchs(place, names, step, view):
    room, porch = block(names[0], (-2, -0.1, -2), (2, 0, 2)), block(names[1], (-1, step - 0.1, 2.1), (1, step, 3.6))
    x, y, z = where(place([room, porch, walls(2), table("Table", 1, -1)], "on the floor", **view))
    assert max(abs(x), abs(z)) < 2
    assert y == pytest.approx(0, abs=0.001)


def test_the_floor_is_the_last_resort_where_no_support_is_named(room, files):
    x, y, z = where(room.place(files / "books.glb", "in the middle of the room"))
    assert y < 0.02 and abs(x) < 0.3 and abs(z) < 0.3
    x, y, z = where(room.place(files / "books.glb", "in front of the bookcase"))
    assert y < 0.02 and abs(x + 0.55) < 0.1 and -1.57 < z < -0.9


def test_the_floor_under_a_full_table_is_not_next_to_what_is_on_it(place):
    nodes = [FLOOR, table("Table", 0, 0, 0.4, 0.4), block("Radio", (-0.2, 0.75, -0.2), (0.2, 0.9, 0.2))]
    assert not place(nodes, "next to the radio").placements


@pytest.mark.parametrize(
    ("text", "height"), [("on the second shelf", 1.12), ("on the 3rd shelf", 0.76), ("on the bottom shelf", 0.04)]
)
def test_a_shelf_needs_no_owner(room, files, text, height):
    assert where(room.place(files / "books.glb", text))[1] == pytest.approx(height, abs=0.002)


def test_separate_boards_are_counted_too(place):
    boards = [block(f"Shelf_{y}", (0, y - 0.02, 0), (1, y, 0.3)) for y in (1.0, 1.4, 1.8)]
    assert where(place([FLOOR, *boards], "on the second shelf"))[1] == pytest.approx(1.4, abs=0.001)
    with pytest.raises(stowly.InputError, match="no number 9"):
        place([FLOOR, *boards], "on the ninth shelf")


@pytest.mark.parametrize("owner", ["", " of the bookcase"])
def test_a_shelf_that_is_not_there_is_not_replaced_by_another(room, files, owner):
    for ordinal in ("ninth", "twelfth", "12th", "21st", "100th"):
        assert "has 5 shelves" in room.place(files / "books.glb", f"on the {ordinal} shelf{owner}").reason
    for ordinal in ("thirtieth", "twenty-first"):
        with pytest.raises(stowly.InputError, match="not understood"):
            room.place(files / "books.glb", f"on the {ordinal} shelf{owner}")


def test_free_height_starts_where_the_object_stands(place):
    nodes = [FLOOR, block("Rug", (1, 0, 1), (3, 0.02, 3)), table("Table", -2, -2)]
    ceiling = block("Ceiling", (-4, 2.6, -4), (4, 2.7, 4))
    for scene, text, free in [
        (nodes, "on the rug", None),
        ([*nodes, ceiling], "on the rug", 2.58),
        (nodes, "under the table", 0.72),
    ]:
        assert place(scene, text).to_dict()["surfaces"][0]["free_height"] == pytest.approx(free, abs=0.002)


CHANDELIER = block("Chandelier", (-0.3, 3.8, -0.3), (0.3, 4.4, 0.3))


@pytest.mark.parametrize(
    ("file", "noun"), [("lamp_table", "lamp"), ("bottle_wine", "bottle"), ("radio_desk_02", "radio")]
)
def test_an_object_just_placed_answers_to_its_name(tmp_path, file, noun):
    rival = block(noun.title(), (3, 0, 3), (3.2, 0.3, 3.2))
    room = stowly.Room(write(tmp_path / "s.glb", FLOOR, table("Table", 0, 0), CHANDELIER, rival))
    thing = write(tmp_path / f"{file}.glb", block("a", (0, 0, 0), (0.2, 0.4, 0.2)))
    room.add(room.place(thing, "at the left end of the table"))
    for text in (f"next to the {noun}", f"on the table, next to the {noun}"):
        result = room.place(write(tmp_path / "mug.glb", MUG), text)
        assert (f"the {noun}", file) in [(anchor["phrase"], anchor["name"]) for anchor in result.to_dict()["anchors"]]
        assert where(result)[1] == pytest.approx(0.75, abs=0.001)


@pytest.mark.parametrize(
    "text", ["next to the chandelier", "on the table, next to the chandelier", "on the table, by the lamp"]
)
def test_nothing_is_next_to_what_hangs_three_metres_up(place, text):
    result = place([FLOOR, table("Table", 0, 0), CHANDELIER], text)
    assert not result.placements
    assert "No place on" in result.reason


def test_anchors_are_chosen_so_that_everything_holds(place):
    # The nearer table is wholly right of the cabinet.
    nodes = [FLOOR, block("Cabinet", (0, 0, 0), (0.5, 1, 0.5)), table("Table_1", 1.1, 0, 1), table("Table_2", -2, 0, 1)]
    result = place(nodes, "left of the cabinet, on the table")
    assert where(result)[0] < -1.4
    assert "cannot be done with Table_1" in result.to_dict()["notes"][0]


def test_names_that_prove_little_lead_to_a_question(place):
    nameless = [FLOOR, table("Desk", -2, 0), table("Cube.007", 2, 0)]
    material = [FLOOR, table("TableOak_1", -2, 0), table("TableOak_2", 2, 0, 0.4, 0.4, 0.45)]
    for nodes, offered in ((nameless, {"Desk"}), (material, {"TableOak_1", "TableOak_2"})):
        with pytest.raises(stowly.AmbiguousAnchor, match="not certain") as caught:
            place(nodes, "on the table", eye=(-2, 1.6, 3), look_at=(-2, 1, 0))
        assert {candidate["name"] for candidate in caught.value.candidates} == offered
    assert where(place(nameless, "on the table", anchors={"the table": "Cube.007"}))[0] > 1


@pytest.mark.parametrize("degrees", range(10, 360, 50))
@pytest.mark.parametrize("text", ["on the desk, {} of the laptop", "at the {} end of the desk"])
def test_as_seen_left_is_left_in_the_picture_from_every_side(room, files, degrees, text):
    target, angle = np.array([1.0, 0.75, -1.4]), np.radians(degrees)
    eye = target + np.array([3 * np.sin(angle), 4, 3 * np.cos(angle)])
    forward = target - eye
    across = []
    for side in ("left", "right"):
        result = room.place(files / "paper.glb", text.format(side), eye=eye, look_at=target, as_seen=True, count=1)
        across += [(where(result) - eye) @ np.cross(forward, (0, 1, 0)) / ((where(result) - eye) @ forward)]
    assert across[0] < across[1]


def test_nothing_stands_inside_a_thick_wall_but_a_room_may_be_one_skin(place):
    for placement in place([FLOOR, walls(2)], "on the floor against the wall", count=10).placements:
        assert not 1.96 < abs(placement.matrix[[0, 2], 3]).max() < 2.14
    x, _, z = where(place([block("Room", (-2, 0, -2), (2, 2.6, 2))], "on the floor in the corner"))
    assert 1.8 < min(abs(x), abs(z)) <= max(abs(x), abs(z)) < 2


def test_between_the_two_means_a_pair_with_room_between(place):
    books = [block(f"Book_{x}", (x, 0.75, -0.1), (x + 0.05, 0.95, 0.1)) for x in (-0.6, -0.54, -0.48, -0.42, -0.36, 0)]
    assert -0.3 < where(place([FLOOR, table("Table", 0, 0), *books], "between the two books"))[0] < 0


def test_a_picture_a_little_over_another_hangs_and_a_window_faces_the_floor():
    pictures = [block(f"Picture_{y}", (0, y, -4), (0.5, y + 0.4, -3.97)) for y in (1.0, 1.5)]
    window = block("Window", (4.03, 1, -0.5), (4.08, 2, 0.5))
    layout = Layout(Scene((FLOOR, walls(4), *pictures, window)))
    assert layout.holder(layout.things[3]) == ("wall", None)
    assert layout.front(layout.things[4]) == pytest.approx([-1, 0])


def test_on_the_chimney_breast_is_over_the_fireplace(place):
    nodes = [FLOOR, walls(4), block("Fireplace", (1, 0, -4), (2.2, 1.1, -3.7))]
    x, y, z = where(place(nodes, "on the chimney breast", block("Mirror", (0, 0, 0), (0.6, 0.4, 0.02))))
    assert (x, z) == pytest.approx((1.3, -4), abs=0.03)
    assert y > 1.15


@pytest.mark.parametrize(("other", "agree"), [("next to the laptop", True), ("on the sofa", False)])
def test_an_unsure_sentence_is_no_question_if_one_pose_meets_every_reading(room, files, monkeypatch, other, agree):
    def unsure_of_one(text, is_there):
        if text == "over there":
            raise UnsureError(text, [Choice(words, words) for words in ("left of the laptop", other)])
        return read_outline(text, is_there)

    monkeypatch.setattr("stowly.api.place_request.read_outline", unsure_of_one)
    with nullcontext() if agree else pytest.raises(UnsureError):
        result = room.place(files / "lamp.glb", "over there")
        assert all(0.5 < placement.matrix[0, 3] < 1.05 for placement in result.placements)
        assert "meets each" in result.to_dict()["notes"][0]


def test_an_object_keeps_what_the_sentence_calls_it(room, files):
    sentences = ["Put the lamp on the desk", "Put the reading light on the desk", "on the desk"]
    assert [room.place(files / "lamp.glb", text).unplaced.label for text in sentences] == ["lamp", "reading light", ""]


def test_the_empty_one_is_the_one_that_carries_least(place):
    nodes = [FLOOR, table("Table_1", -2, 0), table("Table_2", 2, 0), block("Vase", (2, 0.75, 0), (2.1, 0.9, 0.1))]
    result = place(nodes, "on the empty table")
    assert where(result)[0] < -1
    assert not result.to_dict()["notes"]


@pytest.mark.parametrize(("part", "height"), [("mantle", 1.2), ("hearth", 0.1)])
def test_a_part_names_a_level(place, part, height):
    fireplace = blocks("Fireplace", ((0, 0, 0), (1.5, 0.1, 0.6)), ((0, 0.1, 0), (1.5, 1.2, 0.2)))
    assert where(place([FLOOR, fireplace], f"at the left end of the {part}"))[1] == pytest.approx(height, abs=0.001)


def test_the_far_end_of_a_thing_seen_broadside_is_the_one_away_from_the_speaker(place):
    nodes = [FLOOR, table("Table", 0, 0, 2.4, 0.6), block("Vase", (0.3, 0.75, -0.3), (0.4, 0.9, -0.2))]
    text = "at the far end of the table, past the vase => at {table} far end ; side {vase} far"
    assert where(place(nodes, text, eye=(-1.5, 1.6, 2), look_at=(-1.5, 1, 0)))[0] > 0.5


def test_a_label_with_every_word_of_a_name_answers_to_it(place):
    nodes = [FLOOR, table("A", -2, 0, 0.5, 0.5, 0.45), table("B", 2, -3, 0.5, 0.5, 0.45)]
    labels = {"A": "swivel lounge chair", "B": "office chair"}
    assert where(place(nodes, "on the swivel chair", labels=labels, eye=(-2, 1.6, 2), look_at=(-3, 0.5, 0)))[0] < 0


def test_what_is_installed_hangs_only_if_it_could(place):
    nodes = [FLOOR, walls(4), table("Counter", 0, -3.6), block("Fridge", (1.6, 0, -4), (2.2, 1.8, -3.4))]
    machine = block("object", (0, 0, 0), (0.6, 0.8, 0.6))
    text = "Install the dishwasher next to the fridge => object {dishwasher} ; hang ; next_to {fridge}"
    assert where(place(nodes, text, machine))[1] == pytest.approx(0, abs=0.001)
    assert where(place(nodes, "Snap it to the counter => hang ; on {counter}"))[1] == pytest.approx(0.75, abs=0.001)


def test_furniture_on_a_side_of_a_bed_stands_beside_it(place):
    text = "the nightstand on the left side of the bed => object {nightstand} ; on {bed} ; at {bed} left side"
    nodes = [FLOOR, walls(4), block("Bed", (-1, 0, -4), (1, 0.6, -2))]
    x, y, _ = where(place(nodes, text, block("object", (-0.2, 0, -0.2), (0.2, 0.5, 0.2))))
    assert x < -1
    assert y == pytest.approx(0, abs=0.001)


def test_lengths_are_said_plainly():
    lengths = [0.00004, 0.004, 0.35, 0.999, 2.4, 10, 1180]
    assert list(map(in_words, lengths)) == ["0.04 mm", "4 mm", "35 cm", "1 m", "2.4 m", "10 m", "1,180 m"]
