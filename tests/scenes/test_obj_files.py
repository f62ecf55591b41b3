import re

import numpy as np
import pytest
import trimesh
from PIL import Image

import stowly
from stowly.scenes import example
from stowly.scenes.edits import Edit
from stowly.scenes.reading import read_scene
from stowly.scenes.scene import Node, Scene
from stowly.scenes.transforms import translation
from stowly.scenes.writing import write_scene

SQUARES = "".join(
    f"{{0}} {name}\nv 0 {y} 0\nv 0 {y} 1\nv 1 {y} 1\nv 1 {y} 0\nf -4 -3 -2 -1\n"
    for name, y in (("Floor", 0), ("Big Café", 0.7))
)


def opened(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.obj").write_bytes(text.encode(encoding))
    return read_scene(tmp_path / "a.obj")


@pytest.mark.parametrize(
    ("keyword", "ending", "encoding"),
    [("o", "\n", "utf-8"), ("g", "\r\n", "utf-8-sig"), ("o", "\r", "utf-16"), ("o", " \n", "utf-8")],
)
def test_relative_indices_count_back_from_their_own_line(tmp_path, keyword, ending, encoding):
    scene = opened(tmp_path, SQUARES.format(keyword).replace("\n", ending), encoding)
    assert [node.name for node in scene.nodes] == ["Floor", "Big Café"]
    np.testing.assert_allclose(scene.bounds, [[[0, 0, 0], [1, 0, 1]], [[0, 0.7, 0], [1, 0.7, 1]]], atol=1e-6)


def test_an_object_keeps_its_groups_and_materials_together(tmp_path):
    (tmp_path / "my colours.mtl").write_text("newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 0 1\n")
    text = "mtllib my colours.mtl\no Desk\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
    scene = opened(tmp_path, text + "g top\nusemtl a\nf 1 2 3\ng leg\nusemtl b\nf 1 2 \\\n4\no Rug\nf 1 3 4\n")
    assert [(node.name, len(node.triangles)) for node in scene.nodes] == [("Desk", 2), ("Rug", 1)]
    assert [mesh.paint.colour for mesh in scene.nodes[0].meshes] == [(1, 0, 0, 1), (0, 0, 1, 1)]


def test_textures_vertex_colours_and_opacity_are_read(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "red oak.png")
    materials = "newmtl wood\nmap_Kd -s 1 1 1 -clamp on red oak.png\nnewmtl Glass #2\nKd 0.5\nTr 0.75\n"
    (tmp_path / "a.mtl").write_text(materials)
    text = "mtllib a.mtl\nv 0 0 0 0 1 0\nv 1 0 0 0 1 0\nv 0 1 0 0 1 0 # top\nvt 0.25\nvt 0 1 0\nvn 0 0 1\n"
    faces = "f 1//1 2//1 3//1\nusemtl wood\nf 1/1/1 2/-1/1 3/2/1\nusemtl Glass #2\nf 1 2 3 # pane\n"
    plain, wood, glass = opened(tmp_path, text + faces).nodes[0].meshes
    assert (plain.paint.colour, glass.paint.colour) == ((0, 1, 0, 1), (0.5, 0.5, 0.5, 0.25))
    np.testing.assert_allclose(wood.uv, [(0.25, 1), (0, 0), (0, 0)])
    np.testing.assert_allclose(wood.paint.colours(wood.uv), [(1, 0, 0)] * 3)


def test_a_concave_face_is_not_filled_in(tmp_path):
    scene = opened(tmp_path, "v 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nv 2 0 0\nf 6 1 2 3 4 5\n")
    assert trimesh.triangles.area(scene.triangles()).sum() == pytest.approx(3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("v 0,5 0 0", "line 4"), ("v 1 2", "line 4"), ("f 1 2", "line 4"), ("surf 0 1 0 1 1 2", "line 4"),
     ("f 1 2 9", "does not exist"), ("f -1 -2 -9", "damaged"), ("f 0 1 2", "damaged")],
)  # fmt: skip
def test_a_line_that_would_be_misread_is_refused(tmp_path, line, cause):
    with pytest.raises(stowly.InputError, match=cause):
        opened(tmp_path, f"v 0 0 0\nv 1 0 0\nv 0 1 0\n{line}\nf 1 2 3\n")


def test_a_written_file_keeps_its_text_and_defines_every_material(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl oak\nKd 0.5 0.25 0\n")
    (tmp_path / "out").mkdir()
    scene = opened(tmp_path, "mtllib a.mtl\nusemtl oak\n" + SQUARES.format("o"))
    lamp = Scene((Node("lamp", np.eye(4), tuple(example.lamp())),))
    write_scene(scene, [Edit("lamp", lamp, translation((3, 0, 0)))], out := tmp_path / "out" / "b.obj")
    text = out.read_text("utf-8")
    assert SQUARES.format("o") in text
    defined = "".join((out.parent / name).read_text() for name in re.findall("mtllib (.*)", text))
    assert set(re.findall("usemtl (.*)", text)) == set(re.findall("newmtl (.*)", defined))
    written = read_scene(out)
    np.testing.assert_allclose(written.bounds[2], lamp.extent + np.array([3, 0, 0]), atol=1e-6)
    colours = [mesh.paint.colour for node in written.nodes[1:] for mesh in node.meshes]
    np.testing.assert_allclose(colours, [(0.5, 0.25, 0, 1), *(m.paint.colour for m in example.lamp())], atol=1e-4)
