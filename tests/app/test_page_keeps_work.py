"""Ways in which a planner's work could be lost or spoilt, each tried in a real browser."""

import io
from pathlib import Path

import numpy as np
import pytest
from browser import wait_until_drawn, watched_page
from pack_page import (
    LIST,
    PHONE,
    add_container,
    button,
    downloaded,
    editing,
    enter,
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
from PIL import Image, ImageColor
from playwright.sync_api import expect
from served import served

import stowly
from stowly.formats.colours import item_colour
from stowly.packing.objective import best_first
from stowly.rules import Rulebook


@pytest.fixture
def page(bench):
    return bench


@pytest.fixture
def searching(browser):
    """The example in a search of two minutes, on a server that has room for only one."""
    with served(jobs=1) as address, watched_page(browser) as page:
        page.goto(address)
        expect(page.locator("#cargo-summary")).to_contain_text("Example")
        page.get_by_label("Time to search").select_option("120")
        page.locator("#start").click()
        expect(page.locator("#headline")).to_contain_text("boxes loaded")
        yield page


def stop(page):
    page.locator("#stop").click()
    expect(page.locator("#stop")).to_be_hidden()


def own_rules(plan):
    return [report.rule["rule"] for report in plan.rules if report.origin != "good practice"]


def test_work_goes_on_from_a_saved_plan(page):
    open_list(page)
    prefer(page, "nothing on the glassware")
    upload(page, "kept plan.json", downloaded(page, "Save plan").read_bytes())
    expect(page.locator("#project-title")).to_have_text("kept")
    expect(page.locator("#pack-prompt")).to_be_hidden()
    pack(page)
    prefer(page, "towels on the floor")
    packing(page, button(page, "Remove: nothing on the glassware").click)
    packing(page, page.locator("#compare").click)
    plan = saved_plan(page)
    assert (own_rules(plan), plan.box_count, stowly.check(plan)) == (["on_floor"], 12, [])


def test_everything_is_there_after_a_reload_even_if_only_a_picture_was_downloaded(page):
    open_list(page)
    page.locator("#containers summary").first.click()
    enter(page.get_by_label("Cost of one"), "900")
    prefer(page, "nothing on the glassware")
    before = saved_plan(page)
    downloaded(page, "Picture")
    reload(page)
    expect(page.locator("#headline")).to_contain_text("at a cost of 900")
    expect(page.locator("#containers summary").first).to_contain_text("900 each")
    assert saved_plan(page) == before
    page.locator("#check-reading").click()
    page.get_by_label("Read Qty as").select_option("stop")  # The file itself was kept too.
    expect(page.locator("#cargo-summary")).not_to_contain_text("12 boxes")
    page.keyboard.press("Escape")
    button(page, "Undo").click()
    button(page, "Undo").click()
    expect(page.locator("#headline")).to_have_text("No plan yet")


def test_stopping_early_keeps_the_better_plan_and_offers_it(searching):
    page = searching
    stop(page)
    for again in ("#start", "#compare"):
        before = saved_plan(page)
        with page.expect_response("**/api/jobs"):
            page.locator(again).click()
        stop(page)
        offered = [after := saved_plan(page)]
        for option in page.locator(".option").all()[1:]:
            option.click()
            offered.append(saved_plan(page))
        assert len(after.containers) <= len(before.containers)
        assert layout(best_first([after, before], Rulebook.from_plan(after))[0]) == layout(after)
        assert layout(before) in map(layout, offered)


def layout(plan):
    return [set(container.boxes) for container in plan.containers]


def test_a_search_goes_on_through_a_lost_connection_and_a_refused_sentence(searching):
    page = searching
    page.context.set_offline(True)
    expect(page.locator("#progress")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.locator("#progress")).to_contain_text("Improving")
    enter(page.locator("#preference"), "frobnicate the glassware")
    expect(page.locator("#preference-error")).to_contain_text("frobnicate")
    with page.expect_response("**/api/jobs/*") as asked:
        pass
    assert not asked.value.json()["done"]

    page.context.set_offline(True)
    expect(page.locator("#progress")).to_contain_text("does not answer")
    stop(page)
    page.context.set_offline(False)
    with page.expect_response("**/api/jobs") as started:
        page.locator("#start").click()
    assert started.value.status == 202  # The search that was stopped offline has given its turn back.


def test_a_correction_and_the_preferences_outlast_a_new_version_of_the_list(page):
    open_list(page)
    page.locator("#check-reading").click()
    page.get_by_label("Read Weight each kg as").select_option("total_weight")
    expect(page.locator("#cargo-summary")).to_contain_text("12 boxes, 99.5 kg")
    button(page, "Done").click()
    prefer(page, "nothing on the glassware")
    paste_list(page, LIST.replace(";", "\t").replace("\t90\t", "\t100\t"))
    expect(page.locator("#cargo-summary")).to_contain_text("12 boxes, 109.5 kg, with your earlier answers")
    packing(page, button(page, "Update the plan").click)
    assert own_rules(saved_plan(page)) == ["nothing_on"]


def test_correcting_a_column_keeps_a_pin_and_does_not_bring_back_a_removed_rule(page):
    header = "Item,Length cm,Width cm,Height cm,Qty,Weight kg each,Max layers,Bay"
    open_list(page, f"{header}\nPump,80,60,50,2,30,2,1\nCloth,40,40,30,3,5,,1")
    pack(page)
    pinned = saved_plan(page).containers[0].boxes[-1]
    select_last_box(page)
    editing(page, button(page, "Pin here").click)
    packing(page, page.locator(".entry", has_text="From the list").get_by_text("Remove").click)
    page.locator("#check-reading").click()
    page.get_by_label("Read Bay as").select_option("stop")
    expect(page.locator("#pack-prompt")).to_contain_text("the cargo")
    button(page, "Done").click()
    pack(page)
    plan = saved_plan(page)
    assert own_rules(plan) == ["loaded"]
    assert pinned in plan.containers[0].boxes
    assert plan.problem.items[0].stop == 1


def test_undo_is_one_step_back_and_a_stray_paste_does_nothing(page):
    open_list(page)
    pack(page)
    add_container(page, "box van")
    expect(page.locator("#containers b")).to_have_text(["20ft", "box-van"])
    page.keyboard.press("Control+z")
    expect(page.locator("#containers b")).to_have_text(["20ft"])
    expect(page.locator("#headline")).to_contain_text("12 boxes")
    button(page, "Redo").click()
    expect(page.locator("#containers b")).to_have_count(2)

    page.evaluate("(text) => navigator.clipboard.writeText(text)", LIST.replace("Towels", "Nails"))
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.locator("#headline").click()
    page.keyboard.press("Control+v")
    pack(page)
    assert not [url for url in asked if url.endswith("/open")]
    expect(page.locator("#cargo-summary")).to_contain_text("order.csv")


def test_workbooks_from_libreoffice_with_two_sheets_offer_a_choice(page):
    for suffix, choice, totals in (("xlsx", "Only Hamburg", "8 boxes, 205.5 kg"), ("ods", "All of them", "13 boxes")):
        page.set_input_files("#list-file", Path(__file__).with_name(f"two-ports.{suffix}"))
        page.get_by_role("button", name=choice).click()
        expect(page.locator("#cargo-summary")).to_contain_text(totals)
        button(page, "Done").click()


def test_a_column_can_be_read_otherwise_after_its_question_was_answered(page):
    upload(page, "monday.csv", "Goods,Pallets,Size (cm),Weight (kg)\nWater,2,120x80x150,1500")
    page.get_by_role("button", name="of the whole line").click()
    expect(page.locator("#cargo-summary")).to_contain_text("2 boxes, 1,500 kg")
    page.get_by_label("Read Weight (kg) as").select_option("weight")
    expect(page.locator("#cargo-summary")).to_contain_text("2 boxes, 3,000 kg")
    assert "--" not in page.locator("body").inner_text()


def test_a_loading_step_is_shown_whole_with_its_handling(page):
    plan = slab_under_cubes()
    plan["problem"]["items"][0]["name"] = plan["containers"][0]["boxes"][0]["item"] = "slab of polished granite " * 3
    open_plan(page, plan)
    page.get_by_label("Loading step").fill("1")
    caption = page.locator("#pack .caption")
    for size in ({"width": 1280, "height": 760}, PHONE):
        page.set_viewport_size(size)
        caption.scroll_into_view_if_needed()
        expect(caption).to_contain_text("at the front wall, at the left, 20 cm up on slab")
        expect(caption.get_by_text("keep upright, keep dry")).to_be_in_viewport(ratio=0.99)
        assert caption.evaluate("(it) => it.scrollHeight <= it.clientHeight && it.scrollWidth <= it.clientWidth")


def test_buried_boxes_show_in_their_own_colour_when_lit(page):
    open_plan(page, slab_under_cubes())
    button(page, "Top").click()
    page.locator(".legend").get_by_text("slab").click()
    wait_until_drawn(page, "#pack")
    pixels = np.asarray(Image.open(io.BytesIO(page.locator("#pack .stage").screenshot())).convert("RGB"), int)
    own_colour = np.abs(pixels - ImageColor.getrgb(item_colour(0))).max(2) < 35
    assert own_colour.mean() > 0.1  # Seen from above, the slab lies wholly under the cubes.


def test_removing_an_entry_removes_all_of_it_and_nothing_else(page):
    open_list(page)
    for sentence in ("nothing on the glassware", "towels and pumps on the floor, nothing on the towels"):
        prefer(page, sentence)
    prefer(page, "do not stack anything on the glassware")
    assert len(own_rules(saved_plan(page))) >= 4
    for sentence in ("towels and pumps on the floor, nothing on the towels", "do not stack anything on the glassware"):
        packing(page, button(page, f"Remove: {sentence}").click)
    assert [rule.sentence for rule in saved_plan(page).rules if rule.sentence] == ["nothing on the glassware"]


def test_figures_are_read_as_typed_and_own_sizes_show_their_unit(page):
    upload(page, "bare.csv", "name,length,width,height\ncrate,60,40,30")
    expect(page.locator("#reading .asked")).to_contain_text("no unit")
    page.keyboard.press("Escape")
    button(page, "Remove 20ft").click()
    add_container(page, "My own sizes")
    for field, text in {
        "Length, mm": "3.1 m",
        "Width, mm": "1 700",
        "Height, mm": "1800",
        "Cost of one": "1,250",
    }.items():
        enter(page.get_by_label(field, exact=True), text)
    expect(page.locator(".fault:visible")).to_contain_text("Is “1,250” 1250 or 1.25?")
    page.locator("#start").click()
    expect(page.locator("#pack-error")).to_contain_text("Cost of one")
    enter(page.get_by_label("Cost of one"), "1250,50")
    enter(page.get_by_label("Door width, mm"), "1600")
    page.locator("#check-reading").click()
    page.get_by_label("Sizes are in").select_option("in")
    expect(page.locator("#reading")).to_contain_text("60 × 40 × 30 in")
    button(page, "Done").click()
    page.locator("#start").click()
    expect(page.locator("#pack-error")).to_have_text("Container 1 (My container): door height is missing.")
    enter(page.get_by_label("Door height, in"), "170cm")
    pack(page)
    (van,) = saved_plan(page).problem.containers
    assert (*van.size, van.door.height, van.cost) == (3100, 1700, 1800, 1700, 1250.5)


def test_a_list_can_be_corrected_after_its_file_has_changed_on_disk(page, tmp_path):
    file = tmp_path / "bare.csv"
    file.write_text("name,length,width,height\ncrate,60,40,30")
    page.set_input_files("#list-file", file)
    expect(page.locator("#reading .asked")).to_contain_text("no unit")
    file.write_text("something else altogether, and longer than it was")
    page.get_by_label("Sizes are in").select_option("cm")
    expect(page.locator("#reading")).to_contain_text("60 × 40 × 30 cm")
