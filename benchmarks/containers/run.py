"""Stowly beside PackingSolver and py3dbp, with every plan checked.

    python benchmarks/containers/run.py DATA [PART...] [--instances 51,52,53] [--peer-python PATH]

DATA holds br/, br_best_known.csv, ivancic.txt and bed_bpp/. PATH is a Python 3.12 with packingsolver and py3dbp
installed; without it the peers are left out. One-thread runs go two at a time, each pinned to a core (Linux).
"""

import argparse
import json
import os
import resource
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Queue
from pathlib import Path
from statistics import mean

import cargo_sets
import numpy as np

import stowly
from stowly.api.pack import rulebook_for, warmup
from stowly.cargo.load import Load, loads_of
from stowly.packing.check.verify import faults
from stowly.packing.engine import Knapsack
from stowly.packing.instance import Instance
from stowly.packing.search.beam import Beam
from stowly.packing.search.clock import Clock

BR_SETS = range(1, 16)
PEERS = ("packingsolver", "packingsolver-stable", "py3dbp")


def solve(solver, problem, seconds, threads=1, peer_python=None):
    """(loads, wall seconds). Our plans must be valid; a peer's must at least not overlap or stick out."""
    if solver not in PEERS:
        began = time.perf_counter()
        plan = stowly.pack(problem, method=solver, seconds=seconds, threads=threads)
        wall = time.perf_counter() - began
        assert not stowly.check(plan), stowly.check(plan)
        return loads_of(plan), wall
    command = [peer_python, Path(__file__).with_name("peers.py"), solver, str(seconds)]
    answer = json.loads(
        subprocess.run(command, input=json.dumps(problem.to_dict()), capture_output=True, check=True, text=True).stdout
    )
    tables = [np.array(rows, float).reshape(-1, 7) for rows in answer["loads"]]
    loads = [Load(problem, problem.containers[0], rows[:, 0].astype(int), rows[:, 1:4], rows[:, 4:]) for rows in tables]
    geometry = ("overlap", "outside") + ("orientation",) * (solver != "py3dbp")
    assert not [fault for fault in faults(loads) if fault.kind in geometry], faults(loads)
    return loads, answer["seconds"]


def figures(job):
    loads, wall = solve(*job)
    loads = [load for load in loads if len(load)]
    volume = sum(load.size.prod(1).sum() for load in loads)
    return {
        "fill": 100 * volume / job[1].containers[0].volume,
        "UR": 100 * volume / sum(load.extent[:2].prod() * load.high[:, 2].max() for load in loads) if loads else 0,
        "hanging": 100 * np.concatenate([load.support <= 0.7 for load in loads]).mean() if loads else 0,
        "containers": len(loads),
        "left": job[1].box_count - sum(map(len, loads)),
        "wall": wall,
    }


def pin(cores):
    os.sched_setaffinity(0, {cores.get()})


def side_by_side(jobs):
    cores = Queue()
    for core in sorted(os.sched_getaffinity(0))[:2]:
        cores.put(core)
    with ProcessPoolExecutor(2, initializer=pin, initargs=(cores,)) as pool:
        return list(pool.map(figures, jobs))


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def average(results, key):
    return float(mean(result[key] for result in results))


def br_rows(options, runs):
    cases = [(number, instance) for number in BR_SETS for instance in options.instances]
    row("Solver", "min_support", "Seconds", "BR1-15", "BR1-7", "BR8-15", "% of boxes hanging", "Wall s")
    runs = [run for run in runs if options.peer_python or run[0] not in PEERS]
    for solver, support, seconds in runs:
        problems = [cargo_sets.br(options.data, *case, min_support=support) for case in cases]
        results = side_by_side([(solver, problem, seconds, 1, options.peer_python) for problem in problems])
        weak = 7 * len(options.instances)
        fills = (average(part, "fill") for part in (results, results[:weak], results[weak:]))
        row(solver, support, seconds, *fills, average(results, "hanging"), average(results, "wall"))
    known = [100 * cargo_sets.br_best_known(options.data, *case) / problems[0].containers[0].volume for case in cases]
    row("best known", 0, "", mean(known), mean(known[:weak]), mean(known[weak:]), "", "")


def br(options):
    ours = [("auto", None, 5), ("auto", None, 1), ("auto", 1, 5), ("auto", 0, 1)]
    br_rows(options, [*ours, ("packingsolver", 0, 5), ("packingsolver", 0, 1)])


def others(options):
    br_rows(options, [("packingsolver-stable", 0, 5), ("py3dbp", 0, 5)])


def first(options):
    br_rows(options, [("auto", None, 0), ("auto", None, 0.05)])


def threads(options):
    problems = [cargo_sets.br(options.data, number, instance) for number in BR_SETS for instance in options.instances]
    row("Threads", "Seconds", "BR1-15")
    row(1, 2, average(side_by_side([("auto", problem, 2) for problem in problems]), "fill"))
    row(2, 1.2, average([figures(("auto", problem, 1.2, 2)) for problem in problems], "fill"))


def ivancic(options):
    problems = [cargo_sets.ivancic(options.data, instance) for instance in range(1, 48)]
    row("Solver", "Containers", "Instances unsolved", "% of boxes hanging", "Wall s")
    for solver in ("auto", "packingsolver")[: 1 + bool(options.peer_python)]:
        results = side_by_side([(solver, problem, 1, 1, options.peer_python) for problem in problems])
        unsolved = sum(result["left"] > 0 for result in results)
        row(
            solver,
            sum(r["containers"] for r in results),
            unsolved,
            average(results, "hanging"),
            average(results, "wall"),
        )


def large(options):
    loads, wall = solve("auto", cargo_sets.cartons(200, 50, (200, 600), seed=2027), 10, 2)
    fills = " ".join(f"{100 * load.size.prod(1).sum() / load.extent.prod():.1f}" for load in loads)
    row("Boxes", "Fills %", "Wall s", "Peak MB")
    row(sum(map(len, loads)), fills, wall, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)


def methods(options):
    families = {
        name.upper(): list(cargo_sets.paper(name, options.count)) for name in ("csd16", "csd32", "rsd16", "rsd32")
    }
    families["24 cartons on a pallet"] = cargo_sets.pallets(8)
    families["BED-BPP"] = list(cargo_sets.bed_bpp(options.data))
    families["BR1, 4, 7, 10, 15"] = [cargo_sets.br(options.data, n, options.instances[0]) for n in (1, 4, 7, 10, 15)]
    row("UR %, 1 s, two threads", "Instances", *options.methods, "Boxes left out", "Mean wall s")
    for name, problems in families.items():
        results = [[figures((method, problem, 1, 2)) for problem in problems] for method in options.methods]
        left, walls = (" / ".join(f"{average(each, key):.2f}" for each in results) for key in ("left", "wall"))
        row(name, len(problems), *(average(each, "UR") for each in results), left, walls)


def rules(options):
    """The speed of the beam with three ordinary hard rules and without."""
    one, two, three = ({"names": [f"type {number}"]} for number in (1, 2, 3))
    sets = {
        "none": [],
        "nothing on, on the floor, two high": [
            {"rule": "nothing_on", "items": one},
            {"rule": "on_floor", "items": two},
            {"rule": "max_layers", "items": three, "most": 2},
        ],
        "nothing on, by the door, apart": [
            {"rule": "nothing_on", "items": one},
            {"rule": "zone", "items": two, "of": "door", "at_most": 250},
            {"rule": "apart", "items": one, "others": three, "distance": 30},
        ],
    }
    row("Rules", "Rollouts a second", "Of no rules", "Fill after 0.5 s")
    plain = None
    for name, own in sets.items():
        speeds, fills = [], []
        for number in BR_SETS:
            rulebook = rulebook_for(cargo_sets.br(options.data, number, options.instances[0], rules=own))
            instance = Instance(rulebook)
            beam, clock = Beam(Knapsack(instance.bin_types[0], instance.loose), 1), Clock.start(0.5)
            beam.greedy(clock)
            beam.sweep(clock)
            speeds.append(beam.rollouts / clock.now)
            fills.append(100 * beam.knapsack.best.value / instance.bin_types[0].volume)
        speed = float(np.exp(np.log(speeds).mean()))
        plain = plain or speed
        row(name, round(speed), speed / plain, float(mean(fills)))


PARTS = {part.__name__: part for part in (large, br, others, first, threads, ivancic, methods, rules)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS) + "; by default all")
    parser.add_argument("--instances", type=lambda text: list(map(int, text.split(","))), default=range(51, 57))
    parser.add_argument("--count", type=int, default=50, help="instances of each of the paper's sets")
    parser.add_argument("--methods", type=lambda text: text.split(","), default=["diffusion", "search", "auto"])
    parser.add_argument("--peer-python")
    options = parser.parse_args()
    warmup()
    for name in options.parts or PARTS:
        print(f"\n{name}")
        PARTS[name](options)


if __name__ == "__main__":
    main()
