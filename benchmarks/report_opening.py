"""How long each output of a 5,000-box plan takes to write, and the HTML report to open in Chromium.

    python benchmarks/report_opening.py [--boxes 5000] [--runs 5]

Opening is timed from navigation until a screenshot of the first drawn frame is back, in a new browser context each
time. WebGL is drawn in software, so a machine with a graphics card is quicker.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import stowly
from stowly.formats.outputs import PLAN_SUFFIXES, write_plan

HOLD = {"name": "40hc", "length": 12032, "width": 2350, "height": 2695, "door": {"width": 2338, "height": 2580}}
KINDS = 25
FILL = 0.75
FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]


def cargo(boxes: int) -> dict:
    random = np.random.default_rng(0)
    sizes = random.uniform(0.6, 1.5, (KINDS, 3))
    sizes *= (FILL * HOLD["length"] * HOLD["width"] * HOLD["height"] / boxes / sizes.prod(1).mean()) ** (1 / 3)
    items = [
        {"name": f"carton {kind + 1}", "length": length, "width": width, "height": height}
        | {"weight": 3, "quantity": boxes // KINDS, "rotation": "any"}
        for kind, (length, width, height) in enumerate(sizes.astype(int).tolist())
    ]
    return {"units": {"length": "mm", "weight": "kg"}, "containers": [HOLD], "items": items}


def opening_seconds(report: Path, runs: int) -> list[float]:
    seconds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for _ in range(runs):
            page = browser.new_page(viewport={"width": 1280, "height": 760})
            start = time.perf_counter()
            page.goto(report.as_uri())
            stage = page.wait_for_selector(".stage[data-triangles]:not([data-triangles='0'])")
            page.screenshot(type="jpeg")
            seconds.append(time.perf_counter() - start)
            calls, triangles = (stage.get_attribute(f"data-{name}") for name in ("calls", "triangles"))
            page.close()
    print(f"{calls} draw calls for {triangles} triangles")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--boxes", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    plan = stowly.pack(cargo(arguments.boxes), seconds=2)
    print(f"{plan.box_count} boxes placed")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in PLAN_SUFFIXES:
            path, start = Path(folder, f"plan{suffix}"), time.perf_counter()
            write_plan(plan, path)
            print(f"write {suffix:5} {time.perf_counter() - start:5.2f} s  {path.stat().st_size / 1e6:5.2f} MB")
        seconds = opening_seconds(Path(folder, "plan.html"), arguments.runs)
    print(f"open: first {seconds[0]:.2f} s, median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
