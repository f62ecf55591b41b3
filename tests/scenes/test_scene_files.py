import base64
import io
import json
import random

import numpy as np
import pytest
import trimesh
from PIL import Image

import stowly
from stowly.scenes import example
from stowly.scenes.edits import Edit
from stowly.scenes.gltf_writer import display_glb
from stowly.scenes.reading import read_scene
from stowly.scenes.transforms import translation
from stowly.scenes.writing import write_scene

STAGE = """#usda 1.0
(upAxis = "Z"\nmetersPerUnit = 0.01\ndefaultPrim = "World")
class "Box" {
    def Cube "shape" {
        double size = 100
    }
}
def Xform "World" {
    def Xform "Table" (instanceable = true\nreferences = </Box>) {
        double3 xformOp:translate = (200, 0, 50)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Mesh "Floor" {
        point3f[] points = [(400, 0, 0), (400, 400, 0), (-400, 400, 0), (-400, -400, 0), (300, -400, 0), (300, 0, 0)]
        int[] faceVertexCounts = [6]
        int[] faceVertexIndices = [0, 1, 2, 3, 4, 5]
    }
    def Sphere "Hidden" {
        token visibility = "invisible"
    }
}
"""


def gltf(path, colour, **more):
    """A textured triangle under a parent, with a camera and an extension."""
    Image.new("RGB", (2, 2), colour).save(png := io.BytesIO(), "PNG")
    path.with_suffix(".png").write_bytes(png.getvalue())
    points = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], "<f4").tobytes()
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "extensionsUsed": ["KHR_materials_unlit"],
        "nodes": [
            {"name": "parent", "children": [1, 2], "scale": [2, 2, 2], "extras": {"mesh": 0}},
            {"name": colour, "mesh": 0},
            {"camera": 0},
        ],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}}
        ],
        "textures": [{"source": 0}],
        "images": [{"uri": path.with_suffix(".png").name}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [
            {"byteLength": 36, "uri": "data:application/octet-stream;base64," + base64.b64encode(points).decode()}
        ],
    }
    path.write_text(json.dumps(document | more))
    return path


def test_gltf_is_written_back_whole_with_the_objects_textures(tmp_path):
    scene, thing = (read_scene(gltf(tmp_path / f"{colour}.gltf", colour)) for colour in ("red", "blue"))
    write_scene(scene, [Edit("new", thing, translation((5, 0, 0)))], tmp_path / "out.glb")
    written = read_scene(tmp_path / "out.glb")
    for kind in ("nodes", "cameras", "meshes", "materials", "textures", "accessors", "extensionsUsed"):
        before = scene.source.document[kind]
        assert written.source.document[kind][: len(before)] == before
    assert written.source.document["nodes"][3]["extras"] == {"mesh": 0}
    assert written.nodes[written.find("blue")].meshes[0].paint.image.getpixel((0, 0)) == (0, 0, 255)
    assert trimesh.load_scene(tmp_path / "out.glb").bounds.tolist() == [[0, 0, 0], [7, 2, 0]]


def test_usd_units_axes_instances_and_a_layer_over_the_original(tmp_path):
    (tmp_path / "room.usda").write_text(STAGE)
    example.write_example(tmp_path)
    scene = read_scene(tmp_path / "room.usda")
    assert scene.find("Hidden") is None
    assert trimesh.triangles.area(scene.nodes[scene.find("Floor")].triangles).sum() == pytest.approx(60)
    result = stowly.place(tmp_path / "room.usda", tmp_path / "lamp.glb", "in the middle of the table")
    assert result.placements[0].matrix[:3, 3] == pytest.approx([200, 0, 100], abs=1)
    for name in ("out.usda", "out.usdz", "out.glb"):
        result.write(tmp_path / name)
        assert read_scene(tmp_path / name).extent[1, 1] == pytest.approx(1.44, abs=0.002)
    assert "@./room.usda@" in (tmp_path / "out.usda").read_text()
    with pytest.raises(stowly.InputError, match="another name"):
        result.write(tmp_path / "room.usda")
    write_scene(scene, [Edit("Table", scene, translation((0, 1, 0)), "/World/Table")], tmp_path / "moved.usda")
    assert read_scene(tmp_path / "moved.usda").extent[1, 1] == pytest.approx(2)


def test_a_confined_scene_reaches_nothing_outside(tmp_path):
    (inside := tmp_path / "upload").mkdir()
    (tmp_path / "other.usda").write_text(STAGE)
    gltf(inside / "a.gltf", "red", images=[{"uri": "../secret.png"}])
    (inside / "a.obj").write_text("mtllib ../secret.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (inside / "a.usda").write_text("#usda 1.0\n(subLayers = [@./b.usda@])")
    (inside / "b.usda").write_text('#usda 1.0\ndef "x" (payload = @../other.usda@</World>) {}')
    for name in ("a.gltf", "a.obj", "a.usda"):
        assert read_scene(inside / name).nodes
        with pytest.raises(stowly.InputError, match="outside its folder"):
            read_scene(inside / name, root=inside)


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".obj", ".stl", ".ply", ".usda", ".usdz", ".fbx"])
@pytest.mark.parametrize("content", [b"", b"glTF\x02", b"\xff\x00 not a mesh", b"[]"])
def test_a_file_that_is_not_a_scene_is_refused(tmp_path, suffix, content):
    (tmp_path / f"a{suffix}").write_bytes(content)
    with pytest.raises(stowly.InputError, match=f"a{suffix}"):
        read_scene(tmp_path / f"a{suffix}")


def test_a_damaged_glb_is_read_or_refused(tmp_path):
    whole, generator, refused = display_glb(example.room()), random.Random(0), 0
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[generator.randrange(len(whole) // 2)] = generator.choice(b"019-e[")
        (tmp_path / "a.glb").write_bytes(damaged)
        try:
            assert np.isfinite(read_scene(tmp_path / "a.glb").extent).all()
        except stowly.InputError:
            refused += 1
    assert refused
