"""The problems of the container benchmarks: public ones from the data folder, and seeded ones."""

import csv
import json

import numpy as np

from stowly import Problem
from stowly.formats.problems import read_problem
from stowly.training.instances import paper_instances

EDGES = ("length", "width", "height")
BED_TARGETS = {"euro-pallet": (1200, 800, 2000), "rollcontainer": (800, 700, 2000)}


def sized(edges, **fields):
    return {**dict(zip(EDGES, map(int, edges), strict=True)), **fields}


def br(data, number, instance, **changes):
    return Problem.from_dict({**read_problem(f"{data}/br/BR{number}.txt#{instance}").problem.to_dict(), **changes})


def br_best_known(data, number, instance):
    with open(data / "br_best_known.csv", newline="") as file:
        return next(int(row[1]) for row in csv.reader(file) if row[0].endswith(f"/BR{number}.txt_{instance}"))


def ivancic(data, instance):
    document = read_problem(f"{data}/ivancic.txt#{instance}").problem.to_dict()
    return Problem.from_dict({**document, "containers": [{**document["containers"][0], "count": None}]})


def bed_bpp(data):
    """Geometry alone, like the published figures: upright boxes, no weights."""
    for order in json.loads((data / "bed_bpp" / "5_bed-bpp.json").read_text()).values():
        boxes = order["item_sequence"]
        items = [sized((box[f"{edge}/mm"] for edge in EDGES), name=key) for key, box in boxes.items()]
        container = sized(BED_TARGETS[order["properties"]["target"]], name="target")
        yield Problem.from_dict({"containers": [container], "items": items})


def paper(name, count, seed=2027):
    for sizes in paper_instances(name, count, seed):
        items = [sized(size, name=str(index), rotation="none") for index, size in enumerate(sizes)]
        yield Problem.from_dict({"containers": [sized((10, 10, 10), name="bin")], "items": items})


def cartons(types, each, edges, seed, container=None):
    """Upright cartons with edges in this range of millimetres, into 40 ft high cubes unless told otherwise."""
    rng = np.random.default_rng(seed)
    items = [sized(rng.integers(*edges, 3, endpoint=True), name=str(index), quantity=each) for index in range(types)]
    high_cube = sized((12032, 2350, 2695), name="40hc", count=None, door={"width": 2338, "height": 2580})
    return Problem.from_dict({"units": {"length": "mm"}, "containers": [container or high_cube], "items": items})


def pallets(count):
    return [cartons(24, 1, (200, 500), seed, sized((1200, 800, 2000), name="pallet")) for seed in range(count)]
