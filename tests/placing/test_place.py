import json

import numpy as np
import pytest
import trimesh
from made_scenes import FLOOR, block, where, write

import stowly
from stowly.scenes import example
from stowly.scenes.reading import read_scene
from stowly.scenes.scene import Node
from stowly.scenes.shapes import box
from stowly.scenes.transforms import apply, translation, turn

CASES = [
    ("books", example.SENTENCE, lambda x, y, z: abs(y - 1.12) < 0.002 and -0.45 < x < -0.2),
    ("books", "on the bottom shelf of the bookcase", lambda x, y, z: abs(y - 0.04) < 0.002),
    ("books", "on top of the bookcase", lambda x, y, z: abs(y - 1.84) < 0.002),
    ("lamp", "on the desk, left of the laptop", lambda x, y, z: abs(y - 0.75) < 0.002 and 0.5 < x < 0.92),
    ("lamp", "next to the laptop", lambda x, y, z: abs(y - 0.75) < 0.002 and abs(x - 1.2) < 0.45),
    ("lamp", "in the middle of the coffee table", lambda x, y, z: abs(x + 0.55) + abs(z - 0.3) < 0.03),
    ("lamp", "on the desk, 20 cm to the right of the laptop", lambda x, y, z: abs(x - 0.13 - 1.36 - 0.2) < 0.025),
    ("lamp", "at the end of the desk nearest the bookcase", lambda x, y, z: abs(y - 0.75) < 0.002 and x < 0.8),
    ("lamp", "at the end of the desk farthest from the bookcase", lambda x, y, z: abs(y - 0.75) < 0.002 and x > 1.4),
    ("lamp", "The desk has no lamp. Sort that out with this one.", lambda x, y, z: abs(y - 0.75) < 0.002),
    ("paper", "on the coffee table", lambda x, y, z: abs(y - 0.43) < 0.002),
    ("picture", "Hang it above the sofa.", lambda x, y, z: abs(x + 2.19) < 0.002 and y > 0.9 and abs(z - 0.3) < 0.05),
    ("crate", "on the floor under the desk", lambda x, y, z: y < 0.002 and 0.4 < x < 1.8 and z < -1.2),
    ("crate", "on the floor between the plant and the bookcase", lambda x, y, z: -1.5 < x < -1),
    ("chair", "Put the chair in the near right corner of the room", lambda x, y, z: x > 1.7 and z > 1.3),
    ("chair", "Put the chair by the coffee table, not on the rug", lambda x, y, z: y < 0.002),
]


@pytest.mark.parametrize(("name", "text", "holds"), CASES, ids=[case[1] for case in CASES])
def test_places_as_asked_and_without_collision(room, files, name, text, holds):
    result = room.place(files / f"{name}.glb", text)
    assert holds(*where(result))
    others = trimesh.collision.CollisionManager()
    others.add_object("room", trimesh.load_mesh(files / "room.glb"))
    for placement in result.placements:
        assert not others.in_collision_single(trimesh.load_mesh(files / f"{name}.glb"), placement.matrix)
        assert np.allclose(placement.matrix[:3, :3] @ placement.matrix[:3, :3].T, np.eye(3))


def test_poses_differ_come_best_first_and_repeat(room, files):
    first, second = (room.place(files / "lamp.glb", "on the desk", count=4) for _ in range(2))
    costs = [placement.cost for placement in first.placements]
    assert len({tuple(p.matrix[:3, 3].round(1)) for p in first.placements}) == 4
    assert costs == sorted(costs)
    assert json.dumps(first.to_dict()) == json.dumps(second.to_dict())


def test_facing_turns_the_front(room, files):
    matrix = (
        room.place(files / "chair.glb", "Put the chair in front of the coffee table, facing it").placements[0].matrix
    )
    towards = np.array([-0.55, 0, 0.3]) - matrix[:3, 3]
    assert matrix[:3, 2] @ towards > 0.9 * np.linalg.norm(towards)


def test_left_is_the_speakers(tmp_path, files):
    scene = write(tmp_path / "s.glb", FLOOR, block("Table", (-1, 0, -0.5), (1, 0.7, 0.5)))
    views = [
        stowly.place(scene, files / "lamp.glb", "at the left end of the table", eye=(0, 1.6, z), look_at=(0, 1, 0))
        for z in (3, -3)
    ]
    assert where(views[0])[0] < -0.6 < 0.6 < where(views[1])[0]


def test_no_room_gives_the_reason(room, files):
    result = room.place(files / "lamp.glb", "on the second shelf of the bookcase")
    assert not result.placements
    assert "Bookcase" in result.reason
    assert "5 shelves" in room.place(files / "books.glb", "on the sixth shelf of the bookcase").reason


def test_equal_anchors_are_listed_and_can_be_told_apart(tmp_path, files):
    stands = [block(f"Nightstand_{i}", (x, 0, 0), (x + 0.5, 0.5, 0.5)) for i, x in enumerate((-2, 1))]
    room = stowly.Room(write(tmp_path / "s.glb", FLOOR, *stands, block("Desk", (2, 0, 0), (3, 0.7, 1))))
    with pytest.raises(stowly.AmbiguousAnchor, match="equally") as caught:
        room.place(files / "lamp.glb", "on the nightstand")
    assert {c["name"] for c in caught.value.candidates} == {"Nightstand_0", "Nightstand_1"}
    assert (
        where(room.place(files / "lamp.glb", "on the nightstand", anchors={caught.value.phrase: "Nightstand_0"}))[0] < 0
    )
    assert where(room.place(files / "lamp.glb", "on the bedside table nearer the desk"))[0] > 0
    assert where(room.place(files / "lamp.glb", "on the left nightstand"))[0] < 0
    assert room.place(files / "lamp.glb", "on a nightstand").placements


def test_an_l_shape_is_not_filled_in_and_a_rotated_anchor_keeps_its_top(tmp_path, files):
    wings = (box((0, 0.7, 0), (2, 0.75, 0.5)), box((0, 0.7, 0.5), (0.5, 0.75, 2)))
    upturned = block("Bench", (0, 0, 0), (1, 0.4, 0.4), translation((-2, 0.4, 0)) @ turn(np.pi, (1, 0, 0)))
    room = stowly.Room(write(tmp_path / "s.glb", FLOOR, Node("Desk", np.eye(4), wings), upturned))
    for placement in room.place(files / "lamp.glb", "in the middle of the desk").placements:
        assert min(placement.matrix[[0, 2], 3]) < 0.45
    assert where(room.place(files / "lamp.glb", "on the bench"))[1] == pytest.approx(0.4, abs=0.002)


def test_a_chair_with_short_back_legs_still_stands(tmp_path):
    legs = [block("Leg", (x, y, z), (x + 0.04, 0.4, z + 0.04)) for x in (0, 0.4) for y, z in ((0.012, 0), (0, 0.4))]
    chair = write(tmp_path / "chair.glb", *legs, block("Seat", (0, 0.4, 0), (0.44, 0.45, 0.44)))
    assert stowly.place(write(tmp_path / "s.glb", FLOOR), chair, "on the floor").placements


def test_a_height_alone_does_not_hang_a_table_on_the_wall(tmp_path):
    scene = write(tmp_path / "s.glb", FLOOR, block("Wall", (-4, 0, -4.1), (4, 2.6, -4)))
    table = write(tmp_path / "table.glb", block("Table", (0, 0, 0), (0.9, 0.7, 0.9)))
    assert not stowly.place(scene, table, "the table, 120 cm up => object {table} ; height {120 cm}").placements


def test_a_stepped_seat_is_one_surface_and_its_arms_are_not(tmp_path, files):
    parts = (
        box((-0.3, 0, 0), (0.3, 0.45, 0.3)), box((-0.3, 0, -0.3), (0.3, 0.39, 0)),
        box((-0.5, 0, -0.45), (0.5, 0.95, -0.3)),
        box((-0.5, 0, -0.3), (-0.3, 0.6, 0.3)), box((0.3, 0, -0.3), (0.5, 0.6, 0.3)),
    )  # fmt: skip
    scene = write(tmp_path / "s.glb", FLOOR, Node("Armchair", np.eye(4), parts))
    cushion = write(tmp_path / "c.glb", block("Cushion", (-0.2, 0, -0.06), (0.2, 0.4, 0.06)))
    x, y, z = where(stowly.place(scene, cushion, "Cushion on the armchair, against the backrest"))
    assert abs(x) < 0.11 and y == pytest.approx(0.39, abs=0.002) and z < -0.2


def test_nothing_is_buried_in_a_solid(tmp_path, files):
    scene = write(tmp_path / "s.glb", FLOOR, block("Plinth", (-0.6, -0.05, -0.6), (0.6, 1.5, 0.6)))
    for placement in stowly.place(scene, files / "crate.glb", "on the floor in the middle of the room").placements:
        assert abs(placement.matrix[[0, 2], 3]).max() > 0.79


def test_labels_beside_the_scene_are_found(tmp_path, files):
    scene = write(tmp_path / "s.glb", FLOOR, block("Cube.004", (0, 0, 0), (1, 0.7, 1)))
    with pytest.raises(stowly.AmbiguousAnchor, match="stowly label"):
        stowly.place(scene, files / "lamp.glb", "on the table")
    (tmp_path / "s.labels.json").write_text('{"Cube.004": "blue dining table"}', "utf-8-sig")
    assert where(stowly.place(scene, files / "lamp.glb", "on the table"))[1] == pytest.approx(0.7, abs=0.002)
    with pytest.raises(stowly.AmbiguousAnchor):
        stowly.place(scene, files / "lamp.glb", "on the red table")


def test_a_room_takes_objects_in_turn_and_moves_its_own(files, tmp_path):
    room = stowly.Room(files / "room.glb")
    room.add(room.place(files / "lamp.glb", "in the middle of the coffee table"))
    room.add(room.place("Vase", "next to the lamp"))
    room.add(room.place("Vase", "on the desk"))
    room.write(tmp_path / "out.glb")
    written = read_scene(tmp_path / "out.glb")
    assert written.bounds[written.find("Vase"), 0, 1] == pytest.approx(0.75, abs=0.002)
    assert written.bounds[written.find("Lamp"), 0, 1] == pytest.approx(0.43, abs=0.002)


def test_units_and_axes(room, tmp_path):
    trimesh.creation.box((100, 60, 300)).export(tmp_path / "part.stl")
    with pytest.raises(stowly.InputError, match="--scale"):
        room.place(tmp_path / "part.stl", "on the desk")
    matrix = room.place(tmp_path / "part.stl", "on the desk", scale=0.001, up="+z").placements[0].matrix
    assert apply(matrix, [(0, 0, -150), (0, 0, 150)])[:, 1] == pytest.approx([0.75, 1.05], abs=0.002)


@pytest.mark.parametrize(
    "options",
    [{"eye": (0, 1, 0)}, {"eye": (0, np.nan, 0), "look_at": (1, 1, 1)}, {"count": 0}, {"scale": -1}, {"front": "w"},
     {"front": "+y"}, {"anchors": {"the desk": "Nope"}}, {"anchors": {"the bed": "Desk"}}, {"like": "missing.png"}],
)  # fmt: skip
def test_bad_options_are_refused(room, files, options):
    with pytest.raises(stowly.InputError):
        room.place(files / "lamp.glb", "on the desk", **options)
