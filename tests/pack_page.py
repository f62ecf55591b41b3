"""What a user does in the packing tab, for the browser tests."""

import json

from browser import PATIENCE
from playwright.sync_api import expect
from sample_plans import grid

import stowly

expect.set_options(timeout=PATIENCE)

LIST = (
    "Item;Length cm;Width cm;Height cm;Weight each kg;Qty\n"
    "Pump crate;80;60;50;90;2\n"
    "Glassware;40;30;25;5,5;4\n"
    "Towels;40;40;30;4;6\n"
)
PHONE = {"width": 390, "height": 800}


def upload(page, name, content):
    buffer = content if isinstance(content, bytes) else content.encode()
    page.set_input_files("#list-file", {"name": name, "mimeType": "application/octet-stream", "buffer": buffer})


def open_list(page, content=LIST, name="order.csv"):
    upload(page, name, content)
    expect(page.locator("#cargo-summary")).to_contain_text(name)


def paste_list(page, text):
    page.locator("#paste-list").click()
    page.get_by_label("Rows of the list").fill(text)
    button(page, "Read the list").click()
    expect(page.locator("#cargo-summary")).to_contain_text("Pasted list")


def open_plan(page, plan):
    upload(page, "made plan.json", json.dumps(plan))
    expect(page.locator("#headline")).to_contain_text("loaded")


def laid_out(size, items, boxes, **problem):
    """A plan of one open bin, in cm."""
    holder = {"name": "bin", **dict(zip(("length", "width", "height"), size, strict=True))}
    problem |= {"units": {"length": "cm", "weight": "kg"}, "containers": [holder], "items": items}
    return {"containers": [{**holder, "boxes": boxes}], "problem": problem}


def slab_under_cubes():
    items = [
        {"name": "slab", "length": 80, "width": 80, "height": 20},
        {"name": "cube", "length": 40, "width": 40, "height": 40, "quantity": 4, "tags": ["keep dry"]},
    ]
    boxes = [*grid("slab", (0, 0, 0), (80, 80, 20), (1, 1, 1)), *grid("cube", (0, 0, 20), (40, 40, 40), (2, 2, 1))]
    return laid_out((200, 80, 100), items, boxes)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).last


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def packing(page, start):
    """Do `start`, and wait for the job that it begins to end."""
    with page.expect_response("**/api/jobs"):
        start()
    expect(page.locator("#stop")).to_be_hidden()
    assert page.locator("#pack-error").text_content() == ""


def pack(page):
    packing(page, page.locator("#start").click)


def prefer(page, sentence):
    packing(page, lambda: enter(page.locator("#preference"), sentence))


def editing(page, move):
    """Do `move`, and wait until the checked plan shows."""
    with page.expect_response("**/api/edit"):
        move()
    expect(page.locator("#pack-around")).to_be_visible()
    expect(page.locator("#saved")).to_have_text("Saved")


def select_last_box(page):
    page.locator("#pack .stage canvas").press("p")


def add_container(page, title):
    page.locator("#add-containers").click()
    page.locator("#presets").get_by_role("button", name=title).click()


def downloaded(page, label):
    with page.expect_download() as download:
        button(page, label).click()
    return download.value.path()


def saved_plan(page):
    return stowly.Plan.from_file(downloaded(page, "Save plan"))


def reload(page):
    expect(page.locator("#saved")).to_have_text("Saved")
    page.reload()
