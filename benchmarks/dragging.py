"""How smoothly a box is dragged in the web page, in a load of 2,000.

    python benchmarks/dragging.py [--boxes 2000]

Everything is drawn in software, so a machine with a graphics card is quicker.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import time

from playwright.sync_api import Page, sync_playwright
from report_opening import FLAGS, cargo

import stowly

MOVES = 60
# Around the page's own listeners: the first is the window's as the event goes down, and the last as it comes back.
STOPWATCH = """
  window.moves = [];
  let began;
  addEventListener("pointermove", () => (began = performance.now()), true);
  addEventListener("pointermove", ({ buttons }) => buttons && moves.push(performance.now() - began));
"""


def drag(page: Page, what: str) -> None:
    view = page.locator("#pack .stage canvas").bounding_box()
    assert view
    x, y = view["x"] + view["width"] / 2, view["y"] + view["height"] / 2
    page.mouse.click(x, y)
    page.screenshot()  # The selection has been drawn.
    page.evaluate("moves = []")
    page.mouse.down()
    start = time.perf_counter()
    for move in range(MOVES):  # Chromium delivers one move a frame.
        page.mouse.move(x - 10 - 3 * move, y + move)
    frame, start = (time.perf_counter() - start) / MOVES, time.perf_counter()
    page.mouse.up()
    page.wait_for_selector("#pack-around:not([hidden])")
    checked, moves = time.perf_counter() - start, page.evaluate("moves")
    print(f"{what}: script {statistics.median(moves):.1f} ms a move, at worst {max(moves):.1f}; ", end="")
    print(f"{1000 * frame:.0f} ms a frame; checked {checked:.2f} s after the drop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boxes", type=int, default=2000)
    plan = stowly.pack(cargo(parser.parse_args().boxes), seconds=3)
    command = [sys.executable, "-m", "stowly", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
            page = browser.new_page(viewport={"width": 1280, "height": 760})
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            page.get_by_text("7 lines").wait_for()
            file = {"name": "plan.json", "mimeType": "application/json", "buffer": json.dumps(plan.to_dict()).encode()}
            page.set_input_files("#list-file", file)
            page.wait_for_selector(".stage[data-triangles]:not([data-triangles='0'])")
            page.evaluate(STOPWATCH)
            drag(page, f"{plan.box_count:,} boxes")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
