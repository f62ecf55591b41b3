"""Every feature through every interface that offers it, at a usual size and at ten times that.

    python benchmarks/timing.py [--office SCENE | --largest]

Packing jobs get no time to search, so each figure is the cost of a first verified plan. Python is a call in a warm
process; the command and a batch of one order are whole processes; HTTP is a request to a server on loopback.
SCENE, if given, is a large scene to load and place in. --largest times only the largest problems, in Python.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import httpx
import numpy as np
import trimesh
import xlsxwriter

import stowly
from stowly.api.pack import open_source, rulebook_for, warmup
from stowly.formats.outputs import write_plan
from stowly.scenes.example import write_example

HEADER = ["name", "length_mm", "width_mm", "height_mm", "weight_kg", "quantity", "customer", "order"]
BOXES = (500, 5000)
A, B, C = ({"names": [f"article {number}"]} for number in range(3))
RULES = {
    "position": [{"rule": "on_floor", "items": A}, {"rule": "zone", "items": A, "of": "door", "at_most": 3000}],
    "stacking": [{"rule": "nothing_on", "items": A}, {"rule": "no_heavier_on_lighter"}],
    "load limits": [{"rule": "max_load", "items": {}, "most": 40}],
    "neighbours": [
        {"rule": "relative", "relation": "on", "items": A, "others": B},
        {"rule": "apart", "items": B, "others": C, "distance": 500},
    ],
    "grouping": [{"rule": "together", "by": "customer"}],
    "unloading": [{"rule": "unload_in_turn", "by": "customer"}],
    "balance": [{"rule": "centre_of_gravity", "axis": "x", "within": 200}],
    "wishes and formulas": [{"rule": "graded"}, {"rule": "formula", "items": A, "cost": "z", "hard": False}],
}


def seconds(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def command(*arguments):
    done = subprocess.run([sys.executable, "-m", "stowly", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode in (0, 3), done.stderr


def write_list(path, lines, each):
    """Cartons that fill about two thirds of a 40 ft high cube at 5,000 boxes."""
    rng = np.random.default_rng(lines * each)
    rows = [HEADER] + [
        [f"article {n}", *rng.integers(140, 300, 3).tolist(), int(rng.integers(1, 5)), each, "abcde"[n % 5], "one"]
        for n in range(lines)
    ]
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    else:
        with open(path, "w", newline="") as file:
            csv.writer(file).writerows(rows)
    return path


class Table:
    def __init__(self, folder, client):
        self.folder, self.client = folder, client
        print("| Seconds | Sizes | Python | Command | HTTP | Batch |\n|---|---|---|---|---|---|")

    def row(self, feature, sizes, measure):
        """`measure(size)` gives seconds for each interface, None where it does not offer the feature."""
        cells = [
            " / ".join(f"{t:.3f}" if t < 0.1 else f"{t:.2f}" for t in column) if column[0] else ""
            for column in zip(*map(measure, sizes), strict=True)
        ]
        print(f"| {feature} | {' / '.join(f'{size:,}' for size in sizes)} | {' | '.join(cells)} |", flush=True)

    def post(self, route, **request):
        return seconds(lambda: self.client.post(route, **request).raise_for_status())

    def reading(self, suffix):
        def measure(lines):
            path = write_list(self.folder / f"list{suffix}", lines, 1)
            upload = {"file": (path.name, path.read_bytes())}
            return seconds(open_source, path, ["40hc"]), None, self.post("/api/open", files=upload), None

        self.row(f"Read a {suffix} list (lines)", (1000, 10_000), measure)

    def sentences(self):
        def measure(lines):
            problem, _ = open_source(write_list(self.folder / "list.csv", lines, 1), ["40hc"])
            sentence = "nothing on article 1, article 2 on the floor by the door, keep each customer together"
            return seconds(rulebook_for, problem, sentence), None, None, None

        measure(5)
        self.row("Read three clauses (lines)", (50, 500), measure)

    def packing(self, feature, sizes=BOXES, method="auto", rules=(), lines=50, pallets=()):
        def measure(boxes):
            count = lines or boxes
            path, rules_file = write_list(self.folder / "list.csv", count, boxes // count), self.folder / "rules.json"
            rules_file.write_text(json.dumps(list(rules)))
            document = {**open_source(path, ["40hc"], pallets=pallets)[0].to_dict(), "rules": list(rules)}
            options = ["--seconds", 0, "--method", method, *(["--rules", rules_file] if rules else [])]
            options += [f"--pallet={pallet}" for pallet in pallets]
            out = self.folder / "plans.jsonl"
            out.unlink(missing_ok=True)
            return (
                seconds(stowly.pack, document, seconds=0, method=method),
                seconds(command, "pack", path, "--container", "40hc", *options),
                self.post("/api/pack", json=document, params={"seconds": 0.001, "method": method}),
                seconds(command, "batch", path, "--by", "order", "--containers", "40hc", "--out", out, *options),
            )

        self.row(feature, sizes, measure)

    def special_cargo(self):
        def drums(count):
            lines = [
                {"name": f"drum {n}", "length": 150 + 9 * n, "width": 150 + 9 * n, "height": 240, "shape": "cylinder"}
                for n in range(10)
            ]
            return [{**line, "quantity": count // 10} for line in lines], "40hc"

        def parcel(count):
            sizes = np.random.default_rng(count).integers(30, 120, (count, 3)).tolist()
            lines = [{"name": f"{n}", "length": x, "width": y, "height": z} for n, (x, y, z) in enumerate(sizes)]
            return lines, "800x600x600mm,shrink,padding=10mm,divisor=5000"

        for feature, sizes, cargo in (("Cylinders", BOXES, drums), ("A carton that shrinks", (10, 100), parcel)):

            def measure(count, cargo=cargo):
                items, container = cargo(count)
                listed = {"units": {"length": "mm", "weight": "kg"}, "items": items}
                document = open_source(listed, [container])[0].to_dict()
                (path := self.folder / "problem.json").write_text(json.dumps(document))
                return (
                    seconds(stowly.pack, document, seconds=0),
                    seconds(command, "pack", path, "--seconds", 0),
                    self.post("/api/pack", json=document, params={"seconds": 0.001}),
                    None,
                )

            self.row(f"{feature} (boxes)", sizes, measure)

        def fitting(count):
            edge = round((12032 * 2350 * 2695 / count) ** (1 / 3))
            size = f"{edge + 20}x{edge - 20}x{edge}mm"
            python = seconds(stowly.fit, size, "40hc", seconds=0)
            return python, seconds(command, "fit", size, "--container", "40hc", "--seconds", 0), None, None

        self.row("`fit` (about so many boxes)", BOXES, fitting)

    def finished_plans(self):
        plans = {
            boxes: stowly.pack(write_list(self.folder / "list.csv", 50, boxes // 50), containers="40hc", seconds=0)
            for boxes in (1000, 10_000)
        }

        def verifying(boxes):
            write_plan(plans[boxes], path := self.folder / "plan.json")
            return seconds(stowly.check, plans[boxes]), seconds(command, "check", path), None, None

        self.row("Verify (boxes)", list(plans), verifying)
        for suffix in ("json", "csv", "xlsx", "glb", "png", "html"):

            def writing(boxes, suffix=suffix):
                python = seconds(write_plan, plans[boxes], self.folder / f"out.{suffix}")
                return python, None, self.post(f"/api/plans/{suffix}", json=plans[boxes].to_dict()), None

            self.row(f"Write .{suffix} (boxes)", list(plans), writing)

    def placing(self, office):
        scene, books, sentence = write_example(self.folder / "room")
        stowly.place(scene, books, sentence)
        scenes = {}
        for finer in (4, 6):
            room = trimesh.load(scene)
            for geometry in room.geometry.values():
                geometry.vertices, geometry.faces = subdivided(geometry, finer)
            room.export(path := self.folder / f"room-{finer}.glb")
            scenes[sum(len(geometry.faces) for geometry in room.geometry.values())] = path
        self.row(
            "Load a scene and place (triangles)", list(scenes), lambda size: self.place(scenes[size], books, sentence)
        )
        if office:
            self.row("Load the office and place", [1], lambda _: self.place(office, books, "on the floor"))

    def place(self, scene, thing, text):
        return seconds(stowly.place, scene, thing, text), seconds(command, "place", scene, thing, text), None, None


def subdivided(mesh, times):
    vertices, faces = mesh.vertices, mesh.faces
    for _ in range(times - 2):
        vertices, faces = trimesh.remesh.subdivide(vertices, faces)
    mesh.visual = trimesh.visual.ColorVisuals(mesh)
    return vertices, faces


def largest(folder):
    warmup()
    for lines, budget in ((1250, 0), (2500, 0), (5000, 0), (10_000, 0), (20_000, 2)):
        path = write_list(folder / "list.csv", lines, 1)
        taken = seconds(stowly.pack, path, containers="40hc", seconds=budget)
        print(f"{lines:,} different boxes, with {budget} s to search: {taken:.1f} s", flush=True)
    items = [
        {"name": f"{n}", "length": 60 + n, "width": 62, "height": 58 + 2 * n, "weight": 0.05, "quantity": 40_000}
        for n in range(5)
    ]
    problem, began = {"units": {"length": "mm", "weight": "kg"}, "items": items}, time.perf_counter()
    plan = stowly.pack(problem, containers="40hc", seconds=0)
    print(f"200,000 boxes: {time.perf_counter() - began:.1f} s; verifying alone {seconds(stowly.check, plan):.1f} s")
    tracemalloc.start()
    stowly.check(plan)
    print(f"Verifying them takes {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--office", type=Path)
    parser.add_argument("--largest", action="store_true")
    options = parser.parse_args()
    if options.largest:
        with tempfile.TemporaryDirectory() as folder:
            largest(Path(folder))
        return
    serve = [sys.executable, "-m", "stowly", "serve", "--port", "0"]
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline().decode())[0]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                warm = open_source(write_list(Path(folder, "list.csv"), 4, 1), ["40hc"])[0].to_dict()
                for method in ("diffusion", "dblf"):
                    stowly.pack(warm, seconds=0, method=method)
                    client.post("/api/pack", json=warm, params={"seconds": 0.001, "method": method}).raise_for_status()
                table = Table(Path(folder), client)
                for suffix in (".csv", ".xlsx"):
                    table.reading(suffix)
                table.sentences()
                table.packing("`auto`, 50 kinds (boxes)")
                table.packing("`auto`, all different (boxes)", lines=None)
                table.packing("`diffusion` (boxes)", method="diffusion")
                table.packing("`dblf` (boxes)", (100, 1000), method="dblf")
                table.packing("On pallets (boxes)", pallets=["eur-pallet"])
                table.special_cargo()
                for family, rules in RULES.items():
                    table.packing(f"Rules: {family} (boxes)", rules=rules)
                table.finished_plans()
                table.placing(options.office)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
