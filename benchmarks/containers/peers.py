"""The peers, each run in a process of its own: python peers.py NAME SECONDS < problem.json > loads.json

It imports nothing of Stowly, because PackingSolver needs Python 3.12. Sizes must be whole numbers.
"""

import json
import sys
import time
from itertools import permutations

EDGES = ("length", "width", "height")


def allowed_orders(item):
    vertical = item.get("vertical") or (EDGES if item.get("rotation") == "any" else ["height"])
    return [order for order in permutations(range(3)) if EDGES[order[2]] in vertical]


def packingsolver(problem, seconds, stable=False):
    import packingsolver.box as box

    container, builder = problem["containers"][0], box.InstanceBuilder()
    fewest = container["count"] is None
    builder.set_objective(box.Objective.BinPacking if fewest else box.Objective.Knapsack)
    builder.set_static_stability(stable)
    copies = sum(item["quantity"] for item in problem["items"]) if fewest else 1
    builder.add_bin_type(*(container[edge] for edge in EDGES), copies=copies)
    for item in problem["items"]:
        rotations = [getattr(box.Rotation, "".join("XYZ"[axis] for axis in order)) for order in allowed_orders(item)]
        builder.add_item_type(*(item[edge] for edge in EDGES), rotations=rotations, copies=item["quantity"])
    parameters = box.OptimizeParameters()
    parameters.time_limit, parameters.verbosity_level = seconds, 0
    solution = box.optimize(builder.build(), parameters).solution
    loads = []
    for index in range(solution.number_of_different_bins()):
        loaded, rows = solution.bin(index), []
        for placed in loaded.items:
            item = problem["items"][placed.item_type_id]
            size = [item[EDGES["XYZ".index(axis)]] for axis in placed.rotation.name]
            rows.append([placed.item_type_id, placed.x, placed.y, placed.z, *size])
        loads += [rows] * loaded.copies
    return loads


def py3dbp(problem, seconds):
    """It knows nothing of orientation limits, and has no time limit. Its second axis is the vertical one."""
    from py3dbp import Bin, Item, Packer

    container, packer = problem["containers"][0], Packer()
    packer.add_bin(Bin("", container["length"], container["height"], container["width"], 1))
    for kind, item in enumerate(problem["items"]):
        for _ in range(item["quantity"]):
            packer.add_item(Item(kind, item["length"], item["height"], item["width"], 0))
    packer.pack(bigger_first=True, number_of_decimals=0)
    placed = [(item.name, item.position, item.get_dimension()) for item in packer.bins[0].items]
    return [[[kind, *(float(triple[axis]) for triple in pair for axis in (0, 2, 1))] for kind, *pair in placed]]


PEERS = {
    "packingsolver": packingsolver,
    "packingsolver-stable": lambda problem, seconds: packingsolver(problem, seconds, stable=True),
    "py3dbp": py3dbp,
}

if __name__ == "__main__":
    document, began = json.load(sys.stdin), time.perf_counter()
    found = PEERS[sys.argv[1]](document, float(sys.argv[2]))
    json.dump({"loads": found, "seconds": time.perf_counter() - began}, sys.stdout)
