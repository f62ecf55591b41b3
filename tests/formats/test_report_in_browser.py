from browser import wait_until_drawn, watched_page
from playwright.sync_api import expect
from sample_plans import AWKWARD, grid, van_plan

from stowly.cargo import Plan
from stowly.formats.outputs import write_plan

TRIANGLES_IN_A_BOX = 12


def report(plan, folder):
    write_plan(plan, folder / "plan.html")
    return (folder / "plan.html").as_uri()


def test_the_report_works_offline_from_hovering_to_printing(browser, tmp_path):
    with watched_page(browser, offline=True) as page:
        page.goto(report(van_plan(AWKWARD), tmp_path))
        _, triangles = wait_until_drawn(page)
        assert triangles == TRIANGLES_IN_A_BOX * (18 + 1)
        page.locator(".stage canvas").hover()
        expect(page.locator(".tooltip")).to_contain_text("of 18")

        page.get_by_label("Loading step").press("Home")
        assert wait_until_drawn(page)[1] == TRIANGLES_IN_A_BOX * (2 + 1)
        page.get_by_label("Loading step").press("ArrowRight")
        expect(page.locator(".caption")).to_contain_text("Step 2 of 4: 6 × towels, 3 across × 2 high")

        page.get_by_role("button", name="1. Nothing rests on").click()
        assert wait_until_drawn(page)[1] == TRIANGLES_IN_A_BOX * (4 + 2 * 14 + 1)  # A grey box is drawn twice.
        page.locator(".stage canvas").press("p")
        assert page.locator(".box-card h3").text_content() == AWKWARD
        assert page.evaluate("window.hacked") is None

        page.get_by_label("Container").select_option(label="van (2 of 2)")
        expect(page.locator("#panel")).to_contain_text("20 kg of 1,100 kg")

        assert page.pdf().startswith(b"%PDF")
        assert page.locator("figure canvas").count() == 2 + 5
        page.emulate_media(media="print")
        expect(page.get_by_text("Left out: do not load")).to_be_visible()
        expect(page.locator("#viewer")).to_be_hidden()


def test_the_instructions_can_be_read_without_javascript(browser, tmp_path):
    with watched_page(browser, java_script_enabled=False) as page:
        page.goto(report(van_plan(), tmp_path))
        assert page.get_by_text("longer than every container").is_visible()
        assert page.locator(".card li").count() == 5


def test_five_thousand_boxes_take_no_more_draw_calls_than_twenty(browser, tmp_path):
    hold = {"name": "hold", "length": 50, "width": 10, "height": 10}
    cube = {"name": "cube", "length": 1, "width": 1, "height": 1, "quantity": 5000}
    loaded = {**hold, "boxes": grid("cube", (0, 0, 0), (1, 1, 1), (50, 10, 10))}
    plan = Plan.from_dict({"containers": [loaded], "problem": {"containers": [hold], "items": [cube]}})
    with watched_page(browser) as page:
        page.goto(report(plan, tmp_path))
        calls, triangles = wait_until_drawn(page)
    assert triangles == TRIANGLES_IN_A_BOX * 5001
    assert calls < 10


def test_the_crews_sheet_has_a_picture_for_each_wall_then_the_securing_and_the_weights(browser, tmp_path):
    with watched_page(browser) as page:
        page.goto(report(van_plan(AWKWARD, handling=True), tmp_path))
        wait_until_drawn(page)
        expect(page.locator(".stage").get_by_text("S1", exact=True)).to_be_visible()
        page.get_by_label("Show in the view").uncheck()
        expect(page.locator(".stage").get_by_text("S1", exact=True)).to_have_count(0)
        assert page.pdf().startswith(b"%PDF")
        first = page.locator("section.container").first
        assert first.locator("h3").all_inner_texts() == ["Wall 1 of 2", "Wall 2 of 2", "Securing", "Weights"]
        assert first.locator(".wall figure canvas").count() == 2
        expect(first.locator(".wall tbody tr").first).to_contain_text("2 × pump forklift")
        expect(first.locator(".securing")).to_contain_text("Loose face towards the door")
        assert page.evaluate("window.hacked") is None
