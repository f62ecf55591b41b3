"""The page, driven in a real browser against a real server."""

import json

from browser import PATIENCE, wait_until_drawn, watched_page
from playwright.sync_api import expect
from sample_plans import AWKWARD
from served import served

import stowly

expect.set_options(timeout=PATIENCE)

LIST = (
    "Item;Length cm;Width cm;Height cm;Weight each kg;Zq\n"
    "Pump crate;80;60;50;90;2\n"
    "Glassware;40;30;25;5,5;4\n"
    "Towels;40;40;30;4;6\n"
)


def upload(page, name, content, field="#list-file"):
    buffer = content if isinstance(content, bytes) else content.encode()
    page.set_input_files(field, {"name": name, "mimeType": "application/octet-stream", "buffer": buffer})


def packing(page, start):
    """Do `start`, and wait for the job that it begins to end."""
    with page.expect_response("**/api/jobs"):
        start()
    expect(page.locator("#stop")).to_be_hidden()


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click()
    return download.value.path()


def saved_plan(page):
    return stowly.Plan.from_file(downloaded(page, "Save plan"))


def test_packing_from_upload_to_download(page):
    upload(page, "order.csv", LIST)
    expect(page.locator("#cargo-summary")).to_contain_text("order.csv")
    expect(page.locator("#reading .asked")).to_contain_text("how many packages")
    page.get_by_label("Read Zq as").select_option("quantity")
    expect(page.locator("#cargo-summary")).to_contain_text("3 lines, 12 boxes, 226 kg")
    page.get_by_role("button", name="Done").click()

    page.get_by_label("Remove 20ft").click()
    page.locator("#start").click()
    expect(page.locator("#pack-error")).to_have_text("Add a container in step 2.")
    page.locator("#add-container").click()
    page.get_by_role("button", name="My own sizes").click()
    for edge, size in (("Length", "1200"), ("Width", "800"), ("Height", "1500")):
        page.get_by_label(f"{edge}, mm", exact=True).fill(size)
    page.get_by_label("Time to search").select_option("1")
    packing(page, page.locator("#start").click)
    expect(page.locator("#headline")).to_have_text("All 12 boxes loaded in 1 × My container")
    assert wait_until_drawn(page, "#pack")[1] == 12 * (12 + 1)

    preference = page.get_by_label("Preference", exact=True)
    preference.fill("frobnicate the glassware")
    preference.press("Enter")
    expect(page.locator("#preference-error")).to_contain_text("frobnicate")
    preference.fill("nothing on the glassware")
    packing(page, lambda: preference.press("Enter"))
    expect(page.locator("#rules [aria-pressed=true]")).to_contain_text("Glassware")
    assert wait_until_drawn(page, "#pack")[1] == 12 * (4 + 2 * 8 + 1)  # The other boxes are grey, and drawn twice.

    before = saved_plan(page)
    page.locator("#pack .stage canvas").press("p")
    page.get_by_role("button", name="Pin here").press("Enter")
    packing(page, page.get_by_role("button", name="Pack the rest around").click)
    pinned = saved_plan(page)
    assert before.containers[0].boxes[-1] in pinned.containers[0].boxes
    assert [rule.rule["rule"] for rule in pinned.rules].count("loaded") == 1
    assert stowly.check(pinned) == []

    packing(page, page.locator("#rules .rule", has_text="You said").get_by_text("Remove").click)
    expect(page.locator("#rules")).not_to_contain_text("You said")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#rules")).to_contain_text("“nothing on the glassware”")
    assert "Loading My container" in downloaded(page, "Download report").read_text("utf-8")

    page.reload()
    expect(page.locator("#cargo-summary")).to_contain_text("Example")
    upload(page, "order plan.json", json.dumps(pinned.to_dict()))
    expect(page.locator("#rules")).to_contain_text("“nothing on the glassware”")
    assert saved_plan(page) == pinned
    page.get_by_label("Loading step").press("Home")
    expect(page.locator(".caption")).to_contain_text("Step 1 of")


def test_the_example_can_be_watched_stopped_and_compared(page):
    page.get_by_label("Time to search").select_option("120")
    page.locator("#start").click()
    expect(page.locator("#headline")).to_contain_text("boxes loaded")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#stop")).to_be_hidden(timeout=30_000)
    page.get_by_label("Time to search").select_option("1")
    packing(page, page.locator("#compare").click)
    first = saved_plan(page)
    page.get_by_role("button", name="Option 2").click()
    second = saved_plan(page)
    assert first.containers != second.containers
    assert stowly.check(second) == []


def test_a_pasted_list_without_units_asks_for_them_and_its_names_stay_text(page):
    name = AWKWARD.replace("\x1b", "").replace('"', "'")
    page.locator("#paste-list").click()
    page.get_by_label("Rows of the list").fill(f"name\tlength\twidth\theight\n{name}\t60\t40\t30\n")
    page.get_by_role("button", name="Read the list").click()
    expect(page.locator("#reading .error")).to_contain_text("no unit")
    page.get_by_label("Sizes are in").select_option("cm")
    expect(page.locator("#reading")).to_contain_text("600 × 400 × 300 mm")
    page.keyboard.press("Escape")
    packing(page, page.locator("#start").click)
    expect(page.locator(".legend .name")).to_have_text(name)
    assert page.evaluate("window.hacked") is None

    upload(page, "empty.csv", "")
    expect(page.locator("#cargo-error")).not_to_be_empty()
    expect(page.locator("#headline")).to_have_text("1 box loaded in 1 × 20ft")


def test_a_question_is_answered_with_a_button_and_remembered(page):
    header = "Goods,Pallets,Size (cm),Weight (kg)\n"
    upload(page, "monday.csv", f"{header}Water,2,120x80x150,1500")
    page.get_by_role("button", name="of the whole line 2 boxes, 1.5 t").click()
    expect(page.locator("#cargo-summary")).to_contain_text("2 boxes, 1,500 kg")
    page.get_by_label("Remember these answers").check()
    page.get_by_role("button", name="Done").click()

    upload(page, "tuesday.csv", f"{header}Soap,3,120x80x120,900")
    expect(page.locator("#cargo-summary")).to_contain_text("3 boxes, 900 kg, with your saved answers")
    page.locator("#check-reading").click()
    page.get_by_role("button", name="Forget them").click()
    expect(page.locator("#reading .asked")).to_contain_text("Weight (kg)")


def test_a_tablet_is_asked_for_the_token_and_fits_the_page(browser):
    tablet = {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "is_mobile": True}
    with served(token="open-sesame") as address, watched_page(browser, **tablet) as page:
        page.goto(address)
        page.get_by_label("Token", exact=True).fill("open-sesame")
        page.get_by_role("button", name="Continue").tap()
        expect(page.locator("#cargo-summary")).to_contain_text("Example")
        page.get_by_label("Time to search").select_option("1")
        packing(page, page.locator("#start").tap)
        wait_until_drawn(page, "#pack")
        page.locator("#pack .stage canvas").tap()
        expect(page.get_by_role("button", name="Pin here")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 768
