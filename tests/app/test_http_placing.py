import json
import tempfile

import httpx
import pytest
from served import served
from upload_scenes import mug_glb, two_tables, two_tables_glb


@pytest.fixture(scope="module")
def client():
    with served() as address, httpx.Client(base_url=f"{address}/api", timeout=120, trust_env=False) as client:
        yield client


def upload(client, path, files, **fields):
    return client.post(path, files=[("files", pair) for pair in files.items()], data=fields)


def scene_with_mug(client, files, **fields):
    scene = upload(client, "scenes", files, **fields)
    assert scene.status_code == 200, scene.text
    path = f"scenes/{scene.json()['id']}"
    assert upload(client, f"{path}/object", {"mug.glb": mug_glb()}).json()["object"] == "mug.glb"
    return path


def gltf_with_buffer_at(uri):
    """The text of a .gltf, and the content that it expects at `uri`."""
    files = two_tables().export(file_type="gltf", merge_buffers=True)
    document = json.loads(files.pop("model.gltf"))
    document["buffers"][0]["uri"] = uri
    return json.dumps(document), *files.values()


def test_the_example_is_ready_to_place(client):
    scene = client.post("scenes/example").json()
    result = client.post(f"scenes/{scene['id']}/place", json={"text": scene["sentence"]}).json()
    assert result["placements"]
    assert client.get(f"scenes/{scene['id']}/result/png").content.startswith(b"\x89PNG")
    assert client.get(f"scenes/{scene['id']}/result/glb?pose=99").status_code == 422


def test_an_unclear_anchor_is_listed_and_can_be_answered(client):
    path = scene_with_mug(client, {"hall.glb": two_tables_glb()})
    question = client.post(f"{path}/place", json={"text": "on the table"})
    assert question.status_code == 422
    assert sorted(thing["name"] for thing in question.json()["candidates"]) == ["Table_1", "Table_2"]
    order = {"text": "on the table", "anchors": {question.json()["phrase"]: "Table_1"}}
    assert client.post(f"{path}/place", json=order).json()["placements"][0]["matrix"][0][3] < -0.5


def test_linked_files_and_labels_come_with_the_upload_and_a_kept_object_stays(client):
    text, buffer = gltf_with_buffer_at("data/hall.bin")
    labels = json.dumps({"Table_2": "workbench"})
    path = scene_with_mug(client, {"a/hall.gltf": text, "a/data/hall.bin": buffer, "a/hall.labels.json": labels})
    assert client.post(f"{path}/place", json={"text": "on the workbench"}).json()["placements"]
    assert "mug" in client.post(f"{path}/keep").json()["things"]
    upload(client, f"{path}/object", {"cup.glb": mug_glb()})
    assert client.post(f"{path}/place", json={"text": "on the workbench, next to the mug"}).json()["placements"]
    assert b'"mug' in client.get(f"{path}/result/glb").content


def test_a_placing_can_be_restored_in_a_scene_that_is_uploaded_again(client):
    order = {"text": "Put the cup on the left table"}
    result = client.post(f"{scene_with_mug(client, {'hall.glb': two_tables_glb()})}/place", json=order).json()
    placing = {"order": order, "view_matrix": result["placements"][1]["view_matrix"]}
    placing |= {key: result[key] for key in ("label", "to_view")}
    path = scene_with_mug(client, {"hall.glb": two_tables_glb()})
    assert client.post(f"{path}/restore", json=placing | {"view_matrix": [[1]]}).status_code == 422
    assert client.post(f"{path}/restore", json=placing).json()["things"]["mug"] == "cup"
    assert b'"stowly_label":"cup"' in client.get(f"{path}/kept.glb").content


def test_a_scene_in_centimetres_is_refused_until_its_units_are_given(client):
    files = {"hall.glb": two_tables().scaled(100).export(file_type="glb")}
    assert "units" in upload(client, "scenes", files).json()["detail"]
    path = scene_with_mug(client, files, scale="0.01")
    order = {"text": "on the left table", "eye": [0, 1.6, -4], "look_at": [0, 0.7, 0]}
    assert client.post(f"{path}/place", json=order).json()["placements"][0]["matrix"][0][3] > 50


@pytest.mark.parametrize("way_up", ["", "../" * 12])
def test_a_model_cannot_link_to_a_file_outside_its_upload(client, tmp_path, way_up):
    def link(name):
        return way_up + (tmp_path / name).as_posix().removeprefix("/" if way_up else "")

    text, buffer = gltf_with_buffer_at(link("private.bin"))
    (tmp_path / "private.bin").write_bytes(buffer)
    (tmp_path / "private.mtl").write_text("newmtl private\nKd 1 0 0\n")
    (tmp_path / "private.usda").write_text('#usda 1.0\ndef Cube "Private" {}\n')
    models = {
        "hall.gltf": text,
        "hall.obj": f"mtllib {link('private.mtl')}\nusemtl private\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
        "hall.usda": f"#usda 1.0\n(subLayers = [@{link('private.usda')}@])\n",
    }
    for path in ("scenes", f"scenes/{client.post('scenes/example').json()['id']}/object"):
        for name, content in models.items():
            answer = upload(client, path, {name: content})
            assert answer.status_code == 422
            assert "outside its folder" in answer.json()["detail"]


@pytest.mark.parametrize("name", ["../hall.glb", "a/../../hall.glb", "{folder}/hall.glb", "C:hall.glb"])
def test_a_file_name_cannot_lead_out_of_the_upload(client, tmp_path, name):
    answer = upload(client, "scenes", {name.format(folder=tmp_path): two_tables_glb()})
    assert "is not allowed" in answer.json()["detail"]
    assert list(tmp_path.iterdir()) == []


def test_a_refusal_does_not_show_where_uploads_are_kept(client):
    detail = upload(client, "scenes", {"hall.gltf": gltf_with_buffer_at("hall.bin")[0]}).json()["detail"]
    assert "hall.bin" in detail
    assert tempfile.gettempdir() not in detail


def test_old_scenes_are_forgotten_with_their_files(client, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    names = [upload(client, "scenes", {"hall.glb": two_tables_glb()}).json()["id"] for _ in range(8)]
    assert upload(client, "scenes", {"hall.glb": b"cut off"}).status_code == 422
    assert client.get(f"scenes/{names[0]}/scene.glb").status_code == 404
    assert len(list(tmp_path.iterdir())) == 6
