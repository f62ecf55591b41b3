import DracoPy
import meshopt
import numpy as np
import pytest
import trimesh

import stowly
from stowly.scenes.edits import Edit
from stowly.scenes.gltf_file import GltfFile
from stowly.scenes.reading import read_scene
from stowly.scenes.shapes import box
from stowly.scenes.transforms import translation
from stowly.scenes.writing import write_scene

BOX = box((0, 0, 0), (1, 2, 3))
POINTS, FACES = BOX.vertices.astype("<f4"), BOX.faces.astype("<u4")
VEC3, INDEX = {"componentType": 5126, "type": "VEC3"}, {"componentType": 5125, "type": "SCALAR"}


def with_box(*nodes):
    file = GltfFile()
    attributes = {"POSITION": file.append_rows(POINTS, VEC3)}
    file.append(
        "meshes", {"primitives": [{"attributes": attributes, "indices": file.append_rows(FACES.ravel(), INDEX)}]}
    )
    file.document["nodes"] = list(nodes or [{"mesh": 0}])
    return file


def opened(tmp_path, file):
    (tmp_path / "a.glb").write_bytes(file.to_glb())
    return read_scene(tmp_path / "a.glb")


def draco(spoil=lambda content: content):
    file = GltfFile()
    view = file.append_view(spoil(DracoPy.encode(POINTS, FACES, quantization_bits=16)))
    packed = {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}}
    return file, {
        "accessors": [VEC3 | {"count": 8}, INDEX | {"count": 36}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "extensions": packed}]}],
        "nodes": [{"mesh": 0}],
        "extensionsRequired": [*packed],
    }


def meshopted(spoil=lambda content: content):
    file, start = with_box(), 0
    file.buffers = []
    views = file.document["bufferViews"]
    for view, (values, mode, stride) in zip(
        views, [(POINTS, "ATTRIBUTES", 12), (FACES.ravel(), "TRIANGLES", 4)], strict=True
    ):
        content = spoil(meshopt.encode_gltf_buffer(values, mode)).ljust(1, b"\0")
        file.buffers.append(content)
        packed = {"buffer": 0, "byteOffset": start, "byteLength": len(content), "byteStride": stride, "mode": mode}
        view.update(byteLength=len(content), extensions={"EXT_meshopt_compression": packed | {"count": len(values)}})
        start += len(content) + -len(content) % 4
    return file, {"extensionsRequired": ["EXT_meshopt_compression"]}


@pytest.mark.parametrize("compressed", [draco, meshopted])
def test_compressed_meshes_are_read_and_written_plain(tmp_path, compressed):
    file, more = compressed()
    file.document |= more
    scene = opened(tmp_path, file)
    assert trimesh.triangles.area(scene.triangles()).sum() == pytest.approx(22, abs=0.01)
    write_scene(scene, [Edit("again", scene, translation((4, 0, 0)))], tmp_path / "b.glb")
    assert b"compression" not in (tmp_path / "b.glb").read_bytes()
    np.testing.assert_allclose(trimesh.load_scene(tmp_path / "b.glb").bounds, [[0, 0, 0], [5, 2, 3]], atol=1e-3)


@pytest.mark.parametrize("compressed", [draco, meshopted])
def test_damaged_compression_is_refused(tmp_path, compressed):
    file, more = compressed(lambda content: content[: len(content) // 2])
    file.document |= more
    with pytest.raises(stowly.InputError, match="damaged"):
        opened(tmp_path, file)


def test_a_skinned_mesh_follows_its_joints_and_not_its_own_node(tmp_path):
    file = with_box({"name": "doll", "mesh": 0, "skin": 0, "translation": [50, 0, 0]}, {"translation": [0, 0, 7]})
    file.document["meshes"][0]["primitives"][0]["attributes"] |= {
        "JOINTS_0": file.append_rows(np.zeros((8, 4), "u1"), {"componentType": 5121, "type": "VEC4"}),
        "WEIGHTS_0": file.append_rows(np.tile(np.eye(4, dtype="<f4")[0], (8, 1)), VEC3 | {"type": "VEC4"}),
    }
    bind = file.append_rows(translation((0, 0, -2)).T.astype("<f4")[None], VEC3 | {"type": "MAT4"})
    file.append("skins", {"joints": [1], "inverseBindMatrices": bind})
    scene = opened(tmp_path, file)
    assert scene.extent.tolist() == [[0, 0, 5], [1, 2, 8]]
    with pytest.raises(stowly.InputError, match="skeleton"):
        write_scene(scene, [Edit("doll", scene, translation((1, 0, 0)), 0)], tmp_path / "b.glb")


def test_a_hidden_node_hides_its_descendants(tmp_path):
    hidden = {"name": "hidden", "children": [2], "extensions": {"KHR_node_visibility": {"visible": False}}}
    scene = opened(tmp_path, with_box({"name": "shown", "mesh": 0}, hidden, {"name": "child", "mesh": 0}))
    assert [node.name for node in scene.nodes] == ["shown"]
