"""The placing tab, driven in a real browser against a real server."""

import io
import json

import httpx
import numpy as np
import pytest
import trimesh
from browser import PATIENCE, wait_until_drawn, watched_page
from PIL import Image
from playwright.sync_api import expect
from upload_scenes import block, mug_glb, two_tables, two_tables_glb

expect.set_options(timeout=PATIENCE)


@pytest.fixture
def page(page):
    open_tab(page)
    return page


def open_tab(page):
    page.get_by_role("tab", name="Pack cargo").press("ArrowRight")
    expect(page.locator("#place-headline")).to_contain_text("Say where it goes")
    wait_until_drawn(page, "#place")


def upload(page, name, content, field):
    buffer = content if isinstance(content, bytes) else content.encode()
    page.set_input_files(field, {"name": name, "mimeType": "application/octet-stream", "buffer": buffer})
    expect(page.locator(field.replace("files", "drop"))).to_contain_text(name)


def hall_with_mug(page, mug=None):
    upload(page, "hall.glb", two_tables_glb(), "#scene-files")
    upload(page, "mug.glb", mug or mug_glb(), "#object-files")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click()
    return download.value.path()


def place(page, sentence, headline="found"):
    """The order that the page sent."""
    page.get_by_label("Where it goes").fill(sentence)
    with page.expect_response(lambda response: response.url.endswith("/place") and response.status != 404) as answer:
        page.locator("#place-start").click()
    expect(page.locator("#place-headline")).to_contain_text(headline)
    return answer.value.request.post_data_json


def keep(page):
    page.get_by_role("button", name="Keep it and place another").click()
    expect(page.locator("#place-headline")).to_contain_text("Say where it goes")


def mugs(page):
    """The bounds of the small things in the downloaded scene: the highest first, then from the left."""
    scene = trimesh.load(downloaded(page, "Download the scene"), "glb")
    small = [mesh.bounds for mesh in scene.dump() if mesh.extents.max() < 0.2]
    return np.array(sorted(small, key=lambda bounds: (-round(bounds[0, 1], 2), bounds[0, 0])))


def mark(page):
    wait_until_drawn(page, "#place")
    return page.locator("#place .labels span").bounding_box()


def test_placing_from_upload_to_download(page):
    expect(page.get_by_label("Where it goes")).not_to_have_value("")  # The example's sentence.
    upload(page, "notes.glb", "not a model", "#scene-files")
    expect(page.locator("#scene-error")).to_contain_text("notes.glb")
    upload(page, "hall.glb", two_tables_glb(), "#scene-files")
    upload(page, "mug.glb", mug_glb(), "#object-files")
    expect(page.locator("#object-drop")).to_contain_text("mug.glb")

    page.get_by_label("Where it goes").fill("on the table")
    page.get_by_label("Where it goes").press("Enter")
    expect(page.locator("#question")).to_contain_text("More than one thing could be “the table”")
    wait_until_drawn(page, "#place")
    marks = [mark.bounding_box() for mark in page.locator("#place .labels span").all()]
    right = max(marks, key=lambda mark: mark["x"])
    page.mouse.click(right["x"] + right["width"] / 2, right["y"] + right["height"] / 2)
    expect(page.locator("#place-panel")).to_contain_text("Table_2")

    poses = json.loads(downloaded(page, "Poses as JSON").read_bytes())["placements"]
    page.get_by_role("button", name="Pose 2").click()
    scene = trimesh.load(downloaded(page, "Download the scene"), "glb")
    (mug,) = (mesh for mesh in scene.dump() if mesh.extents.max() < 0.2)
    np.testing.assert_allclose(mug.bounds.mean(0), (np.array(poses[1]["matrix"]) @ (0, 0, 0, 1))[:3], atol=1e-4)
    assert mug.bounds[0, 0] > 0.5
    assert mug.bounds[0, 1] == pytest.approx(0.7, abs=0.005)

    report = downloaded(page, "Report").read_text("utf-8")
    page.get_by_role("button", name="Keep it and place another").click()
    expect(page.locator("#place-headline")).to_contain_text("Say where it goes")
    with watched_page(page.context.browser, offline=True) as saved:
        saved.set_content(report)
        expect(saved.locator("#panel")).to_contain_text("Table_2")
        expect(saved.get_by_role("button", name="Close up")).to_be_visible()
        assert wait_until_drawn(saved)[1] >= 2 * 12  # The table and the mug.


def test_only_the_user_moves_the_camera(page):
    hall_with_mug(page)
    page.get_by_label("Left and right are as I see them now").check()
    orders = [place(page, "on the table", "Which one?"), place(page, "on the left table")]
    page.get_by_role("button", name="Pose 2").click()
    keep(page)
    orders.append(place(page, "on the right table"))
    np.testing.assert_allclose([order["eye"] for order in orders], [orders[0]["eye"]] * 3)
    page.get_by_role("button", name="Close up").click()
    assert place(page, "on the right table")["eye"] != pytest.approx(orders[0]["eye"])


@pytest.mark.parametrize("presses", [0, 18])
def test_left_is_the_screens_even_for_furniture_at_a_wall(page, presses):
    page.get_by_label("Left and right are as I see them now").check()
    for _ in range(presses):  # Half a turn: the desk is then seen from behind, over its wall.
        page.locator("#place canvas").press("ArrowLeft")
    across = []
    for side in ("left", "right"):
        place(page, f"on the desk, {side} of the laptop")
        across.append(mark(page)["x"])
    assert across[0] < across[1]


def test_kept_objects_outlive_a_reload_and_the_servers_memory_and_can_be_undone(page, address):
    hall_with_mug(page)
    for side in ("left", "right"):
        place(page, f"on the {side} table")
        page.get_by_role("button", name="Pose 2").click()
        keep(page)
    kept = mugs(page)
    assert len(kept) == 2
    page.reload()
    open_tab(page)
    expect(page.get_by_label("Where it goes")).to_have_value("on the right table")
    np.testing.assert_allclose(mugs(page), kept, atol=1e-6)

    place(page, "on the floor")
    for _ in range(7):
        httpx.post(f"{address}/api/scenes/example", trust_env=False, timeout=120).raise_for_status()
    np.testing.assert_allclose(mugs(page)[:2], kept, atol=1e-6)

    page.locator("#place-undo").click()
    np.testing.assert_allclose(mugs(page), kept[:1], atol=1e-6)
    page.locator("#place-redo").click()
    upload(page, "other.glb", two_tables_glb(), "#scene-files")
    page.locator("#place-undo").click()
    np.testing.assert_allclose(mugs(page), kept, atol=1e-6)


def test_kept_objects_are_placed_anew_when_the_units_change(page):
    upload(page, "hall.glb", two_tables().scaled(3).export(file_type="glb"), "#scene-files")
    upload(page, "mug.glb", mug_glb(), "#object-files")
    place(page, "on the left table")
    keep(page)
    first = mugs(page)
    page.locator("#scene-frame summary").click()
    page.get_by_label("Its units").select_option(label="feet")
    scene = trimesh.load(downloaded(page, "Download the scene"), "glb")
    mug = min(scene.dump(), key=lambda mesh: mesh.area)
    assert mug.bounds[:, 1] == pytest.approx([2.1, 2.1 + 0.1 / 0.3048], abs=0.005)
    page.get_by_label("Its units").select_option(label="mm")
    expect(page.locator("#place-panel")).to_contain_text("mug.glb has no place")
    page.get_by_label("Its units").select_option(label="As filed")
    np.testing.assert_allclose(mugs(page), first, atol=1e-6)


def test_an_answer_holds_while_the_sentence_is_refined_until_it_is_taken_back(page):
    hall_with_mug(page)
    place(page, "on the table", "Which one?")
    page.get_by_role("button", name="Table_2").click()
    expect(page.locator("#place-headline")).to_contain_text("found")
    assert place(page, "on the table, at the left end")["anchors"] == {"the table": "Table_2"}
    assert place(page, "on the floor")["anchors"] == {}
    page.get_by_label("Where it goes").fill("on the table")
    page.locator("#answers button").click()
    place(page, "on the table", "Which one?")


def test_the_object_shows_in_its_own_colour_and_messages_are_plain(page):
    crate = block((0.6, 0.6, 0.6), (0, 0, 0))
    crate.visual = trimesh.visual.TextureVisuals(
        material=trimesh.visual.material.PBRMaterial(baseColorFactor=(0, 0, 255))
    )
    hall_with_mug(page, crate.export(file_type="glb"))
    place(page, "in the middle of the left table")
    spot = mark(page)
    picture = Image.open(io.BytesIO(page.screenshot()))
    red, green, blue = picture.getpixel((spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] + 12))[:3]
    assert max(red, green) < 30 and blue > 120
    expect(page.locator("#place-panel")).to_contain_text("does not overhang")
    assert "()" not in page.locator("#place-panel").inner_text()

    upload(page, "huge.glb", block((1180, 20, 30), (0, 0, 0)).export(file_type="glb"), "#object-files")
    page.locator("#place-start").click()
    expect(page.locator("#place-error")).to_contain_text("1,180 m")


def test_a_sentence_that_is_unsure_offers_its_reading(page):
    hall_with_mug(page)
    place(page, "table", "What did you mean?")
    with page.expect_request(lambda request: request.url.endswith("/place")) as again:
        page.locator("#question").get_by_role("button", name="on table").click()
    assert again.value.post_data_json["text"] == "table => on {table}"
