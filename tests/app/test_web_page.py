"""The packing tab's tools, driven in a real browser against a real server."""

import json
from urllib.parse import urlsplit

import pytest
from browser import wait_until_drawn, watched_page
from pack_page import (
    LIST,
    PHONE,
    button,
    downloaded,
    editing,
    enter,
    laid_out,
    open_list,
    open_plan,
    pack,
    packing,
    paste_list,
    prefer,
    reload,
    saved_plan,
    select_last_box,
    slab_under_cubes,
    upload,
)
from playwright.sync_api import expect
from sample_plans import AWKWARD, grid
from served import served

import stowly


@pytest.fixture
def page(bench):
    return bench


def cell(page, line, column):
    return page.locator(".tabulator-row").nth(line).locator(f"[tabulator-field='{column}']")


def paste(page, text):
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


def drag_from_above(page, size, start, end):
    """From one point of the floor plan to another, roughly: the container's length fills most of the view."""
    button(page, "Top").click()
    wait_until_drawn(page, "#pack")
    view = page.locator("#pack .stage canvas").bounding_box()
    scale = 0.85 * view["width"] / size[0]
    for step, (x, y) in enumerate((start, end)):
        middle = view["x"] + view["width"] / 2, view["y"] + view["height"] / 2
        page.mouse.move(
            middle[0] - scale * (x - size[0] / 2), middle[1] + scale * (y - size[1] / 2), steps=1 + 2 * step
        )
        if not step:
            page.mouse.down()
    editing(page, page.mouse.up)


def test_a_job_from_the_list_to_the_printed_report(page, tmp_path):
    upload(page, "order.csv", LIST.replace("Qty", "Zq"))
    expect(page.locator("#reading .asked")).to_contain_text("how many packages")
    page.get_by_label("Read Zq as").select_option("quantity")
    expect(page.locator("#cargo-summary")).to_contain_text("3 lines, 12 boxes, 226 kg")
    button(page, "Done").click()
    prefer(page, "nothing on the glassware")
    expect(page.locator("#headline")).to_have_text("All 12 boxes loaded in 1 × 20ft")
    expect(page.locator("#rules [aria-pressed=true]")).to_contain_text("Glassware")
    report = tmp_path / "report.html"
    report.write_bytes(downloaded(page, "Download report").read_bytes())

    button(page, "Remove 20ft").click()
    page.locator("#start").click()
    expect(page.locator("#pack-error")).to_have_text("Add a container in step 2.")
    with watched_page(page.context.browser) as printed:
        printed.goto(report.as_uri())
        assert printed.pdf().startswith(b"%PDF")
        printed.emulate_media(media="print")
        expect(printed.locator(".wall figure canvas").first).to_be_visible()
        expect(printed.locator(".wall").get_by_text("Glassware").first).to_be_visible()


def test_the_grid_edits_lines_in_the_lists_own_units(page):
    open_list(page, "Item,Length in,Width in,Height in,Weight each lb,Qty\nPump,30,20,10,100,2\nMat,9,9,1,0.1,3")
    prefer(page, "nothing on the pump")
    page.locator("#edit-cargo").click()
    expect(page.locator(".tabulator-row").first).to_contain_text("Pump2302010100upright")
    cell(page, 0, 0).click()
    for text in ("Big pump", "3", "12,5"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    cell(page, 0, 6).dblclick()
    page.locator(".tabulator-edit-list-item", has_text="as listed").click()
    cell(page, 0, 7).click()
    page.keyboard.type("n\n")
    cell(page, 2, 0).click()
    paste(page, "Drum\t2\t20\t20\twide\r\n")
    expect(page.locator("#grid-error")).to_contain_text("Line 3, “Height, in”: “wide” is not a length")
    paste(page, 'Drum\t2\t20\t20\t30\t50\r\n"<b>""Tin""</b>"\t1\t5\t5\t5\t1\r\n')
    expect(cell(page, 3, 0)).to_have_text('<b>"Tin"</b>')
    cell(page, 1, 0).click()
    button(page, "Delete selected lines").click()
    expect(page.locator("#grid-totals")).to_have_text("3 lines, 6 boxes, 401 lb")
    button(page, "Done").click()

    page.locator("#check-reading").click()  # A correction leaves the edits as they are.
    page.get_by_label("Weights are in").select_option("lb")
    expect(page.get_by_text("Forget my answers")).to_be_visible()
    button(page, "Done").click()
    pack(page)
    plan = saved_plan(page)
    pump, drum, _ = plan.problem.items
    assert (pump.name, pump.quantity, pump.length, pump.stackable) == ("Big pump", 3, 317.5, False)
    assert (pump.rotation, drum.size) == ("none", (508, 508, 762))
    assert plan.rules[0].items == ("Big pump",)


def test_boxes_are_dragged_turned_and_taken_out_and_the_rest_is_packed_around(page):
    open_plan(page, slab_under_cubes())
    select_last_box(page)
    drag_from_above(page, (200, 80), (60, 60), (103, 58))
    moved = stowly.cargo.Box(item="cube", x=80, y=40, z=0, length=40, width=40, height=40)
    assert moved in saved_plan(page).containers[0].boxes  # It has snapped to the slab and the wall, and come down.

    page.get_by_text("type its place").click()
    editing(page, lambda: enter(page.get_by_label("From front wall, cm"), "60"))
    expect(page.locator(".faults")).to_contain_text("overlaps")
    expect(button(page, "Save plan")).to_be_disabled()
    reload(page)
    packing(page, button(page, "Pack the rest around").click)
    plan = saved_plan(page)
    assert moved.model_copy(update={"x": 60}) in plan.containers[0].boxes
    assert (plan.box_count, stowly.check(plan)) == (5, [])

    select_last_box(page)
    editing(page, button(page, "Take out").click)
    expect(page.locator(".left-out")).to_contain_text("taken out by hand")
    editing(page, button(page, "Put one in by hand").click)
    expect(page.locator(".left-out")).to_be_hidden()
    button(page, "Undo").click()
    button(page, "Take off the list").click()
    expect(page.locator("#cargo-summary")).to_contain_text("4 boxes")


def test_a_block_is_moved_and_turned_as_one(page):
    items = [{"name": "bar", "length": 30, "width": 10, "height": 10, "quantity": 8}]
    open_plan(page, laid_out((200, 80, 100), items, grid("bar", (0, 0, 0), (30, 10, 10), (1, 4, 2))))
    select_last_box(page)
    page.get_by_label("With its block of 8").check()
    drag_from_above(page, (200, 80), (15, 20), (199, 20))
    editing(page, button(page, "Turn").click)
    boxes = saved_plan(page).containers[0].boxes
    assert {(box.x, box.y, box.z, box.length) for box in boxes} == {
        (x, 0, z, 10) for x in (160, 170, 180, 190) for z in (0, 10)
    }


def test_rules_are_made_from_forms_and_from_a_box(page):
    open_list(page)
    pack(page)
    select_last_box(page)
    name = page.locator(".box-card h3").text_content()
    button(page, "Make a rule").click()
    expect(page.locator("#rule-reading")).to_contain_text(f"nothing on top of {name}")
    for kind in page.locator("#rule-kind option").evaluate_all("(all) => all.map((one) => one.value)"):
        page.locator("#rule-kind").evaluate("(it, kind) => ((it.value = kind), it.onchange())", kind)
    page.get_by_label("Kind of rule").select_option("zone")
    page.get_by_label("Towels").first.check()
    button(page, "Add the rule").click()
    expect(page.locator("#rule-error")).to_have_text("“Measured from” is missing.")
    page.get_by_label("Measured from").select_option("front")
    page.get_by_label("At least, cm").fill("150")
    packing(page, button(page, "Add the rule").click)
    assert min(box.x for box in saved_plan(page).containers[0].boxes if box.item == "Towels") >= 1500

    page.locator("#rules").get_by_text("Change").click()
    expect(page.get_by_label("At least, cm")).to_have_value("150")
    page.get_by_label("It holds").select_option("if possible")
    packing(page, button(page, "Change it").click)
    assert [report.hard for report in saved_plan(page).rules if report.rule["rule"] == "zone"] == [False]

    open_list(page, "Item,Length cm,Width cm,Height cm,Qty\nNails,10,10,10,2", "other.csv")
    expect(page.locator(".entry .error:visible")).to_contain_text("No item is called")
    assert "'zone'" not in page.locator("#rules").inner_text()


def test_drums_are_built_on_pallets_which_are_moved_and_opened(page):
    page.locator("#edit-cargo").click()
    cell(page, 0, 0).click()
    paste(page, "Drum\t6\t590\t590\t880\t200" + "\t" * 8 + "cylinder")
    button(page, "Done").click()
    page.locator("#add-pallets").click()
    page.locator("#presets").get_by_role("button", name="EUR 2 pallet").click()
    page.locator("#pallets summary").first.click()
    enter(page.locator("#pallets").get_by_label("Load height, mm"), "900")
    pack(page)
    plan = saved_plan(page)
    assert {box.axis for pallet in plan.pallets for box in pallet.boxes} == {"z"}

    select_last_box(page)
    page.get_by_text("type its place").click()
    editing(page, lambda: enter(page.get_by_label("From front wall, mm"), "4600"))
    packing(page, button(page, "Pack the rest around").click)
    assert 4600 in [box.x for box in saved_plan(page).containers[0].boxes if box.pallet is not None]
    select_last_box(page)
    editing(page, button(page, "Take out").click)
    fewer = saved_plan(page)
    assert (len(fewer.pallets), stowly.check(fewer)) == (len(plan.pallets) - 1, [])
    select_last_box(page)
    button(page, "Open the pallet").click()
    expect(page.locator("section", has_text="Layers").last).to_contain_text("× Drum")


def test_the_readers_other_readings_are_offered(page):
    open_list(page)
    enter(page.locator("#preference"), "towels first")
    packing(page, button(page, "Towels: loaded before everything else").click)
    first = saved_plan(page).rules[0]
    assert (first.sentence, first.rule["rule"]) == ("towels first", "load_order")


def test_projects_outlive_the_server_and_travel_as_files(browser):
    with watched_page(browser) as page:
        with served(max_seconds=0.15) as address:
            page.goto(address)
            expect(page.locator("#cargo-summary")).to_contain_text("Example")
            open_list(page)
            prefer(page, "nothing on the glassware")
            plan = saved_plan(page)
            page.locator("#show-projects").click()
            page.get_by_label("Name of this project").fill("Hotel")
            file = downloaded(page, "Save as a file").read_bytes()
            button(page, "New project").click()
            expect(page.locator("#cargo-summary")).to_have_text("No cargo yet")
        with served(port=urlsplit(address).port):
            reload(page)
            page.locator("#show-projects").click()
            page.get_by_role("button", name="Hotel").first.click()
            expect(page.locator("#rules")).to_contain_text("nothing on the glassware")

            upload(page, "broken.json", json.dumps({**json.loads(file), "workspace": {"lines": 3}}))
            expect(page.locator("#cargo-error")).to_contain_text("damaged")
            upload(page, "any.json", json.dumps({**json.loads(file), "name": "Copy"}))
            expect(page.locator("#project-title")).to_have_text("Copy")
            assert saved_plan(page).containers == plan.containers
            expect(page.locator("#pack-prompt")).to_be_hidden()
            page.locator("#check-reading").click()
            page.get_by_label("Read Qty as").select_option("stop")
            expect(page.locator("#cargo-summary")).not_to_contain_text("12 boxes")


def test_two_windows_on_one_project_follow_each_other(browser, address):
    with browser.new_context() as context:
        first, second = context.new_page(), context.new_page()
        for window in (first, second):
            window.goto(address)
            expect(window.locator("#cargo-summary")).to_contain_text("Example")
            expect(window.locator("#saved")).to_have_text("Saved")
        open_list(first)
        expect(second.locator("#cargo-summary")).to_contain_text("order.csv")
        button(second, "Remove 20ft").click()
        expect(first.locator("#containers li")).to_have_count(0)


def test_the_denoising_and_the_projection_can_be_watched(page):
    open_list(page)
    page.get_by_label("Method").select_option("diffusion")
    pack(page)
    expect(page.locator("#progress")).to_contain_text("diffusion")
    button(page, "Watch the model").click()
    for key, words in (("Home", "Denoising, step 1 of"), ("End", "Projection")):
        page.get_by_label("Position").press(key)
        expect(page.locator("#film-caption")).to_contain_text(words)
    assert wait_until_drawn(page, "#film")[1] > 12


def test_names_stay_text_and_a_bad_file_changes_nothing(page):
    name = AWKWARD.replace("\x1b", "").replace('"', "'")
    paste_list(page, f"name\tlength cm\twidth cm\theight cm\t<i>note</i>\n{name}\t60\t40\t30\t{name}\n")
    pack(page)
    expect(page.locator(".legend .name")).to_have_text(name)
    upload(page, "empty.csv", "")
    expect(page.locator("#cargo-error")).not_to_be_empty()
    expect(page.locator("#headline")).to_have_text("1 box loaded in 1 × 20ft")
    page.locator("#edit-cargo").click()
    expect(cell(page, 0, 0)).to_have_text(name)
    assert page.locator("#grid :is(i, img)").count() == 0
    assert page.evaluate("window.hacked") is None


def test_answers_are_remembered_for_other_projects(page):
    header = "Goods,Pallets,Size (cm),Weight (kg)\n"
    upload(page, "monday.csv", f"{header}Water,2,120x80x150,1500")
    page.get_by_role("button", name="of the whole line 2 boxes, 1.5 t").click()
    page.get_by_label("Remember these answers").check()
    button(page, "Done").click()
    page.locator("#show-projects").click()
    button(page, "New project").click()
    expect(page.locator("#cargo-summary")).to_have_text("No cargo yet")
    upload(page, "tuesday.csv", f"{header}Soap,3,120x80x120,900")
    expect(page.locator("#cargo-summary")).to_contain_text("3 boxes, 900 kg, with your earlier answers")
    page.locator("#check-reading").click()
    page.get_by_role("button", name="Forget my answers").click()
    expect(page.locator("#reading .asked")).to_contain_text("Weight (kg)")


def test_a_phone_is_asked_for_the_token_and_is_shown_the_result(browser):
    phone = {"viewport": PHONE, "has_touch": True, "is_mobile": True}
    with served(token="open-sesame", max_seconds=0.15) as address, watched_page(browser, **phone) as page:
        page.goto(address)
        page.get_by_label("Token", exact=True).fill("open-sesame")
        button(page, "Continue").tap()
        expect(page.locator("#cargo-summary")).to_contain_text("Example")
        packing(page, page.locator("#start").tap)
        expect(page.locator("#headline")).to_be_in_viewport()
        expect(page.locator("#pack .stage")).to_be_in_viewport(ratio=0.99)
        wait_until_drawn(page, "#pack")
        page.locator("#pack .stage canvas").tap()
        expect(button(page, "Pin here")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
