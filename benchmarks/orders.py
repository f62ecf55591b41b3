"""`stowly batch` on BoxPacker's 4,288 orders, with free rotation and kept flat, timed as a whole process.

    python benchmarks/orders.py DATA [--every N] [--rotation any|upright] [--dask] [--keep FOLDER]

DATA holds boxpacker_orders/ (Doug Wright's test data, MIT). Every plan is verified and compared with its order.
With --dask it runs on a local scheduler with two worker processes, and kills one of them halfway.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, nullcontext
from pathlib import Path

import stowly
from stowly.packing.search.fleets import might_need_fewer
from stowly.rules import Rulebook

# The column of expected.csv with BoxPacker's own number of cartons.
PEER_COLUMN = {"any": 4, "upright": 1}


def read(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


def write(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


@contextmanager
def failing_cluster(out, halfway):
    """The options that send a batch to two workers, one of which dies once `out` has so many lines."""
    from distributed import LocalCluster

    def kill_one():
        while not (out.exists() and out.read_bytes().count(b"\n") >= halfway):
            time.sleep(0.5)
        workers[0].kill()

    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=0, **options) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads", "1"]
        command += ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            threading.Thread(target=kill_one, daemon=True).start()
            yield ["--scheduler", cluster.scheduler_address]
            print(f"Workers alive at the end: {sum(worker.poll() is None for worker in workers)} of 2")
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def run(data, folder, rotation, every, dask, extra):
    peer = {row[0]: int(row[PEER_COLUMN[rotation]]) for row in read(data / "expected.csv")[::every]}
    items = [row for row in read(data / "items.csv") if row[0] in peer]
    orders = write(
        folder / f"orders-{rotation}.csv",
        "order,quantity,sku,width_mm,length_mm,height_mm,weight_g,rotation",
        ([*row, rotation] for row in items),
    )
    cartons = write(
        folder / "cartons.csv",
        "name,width_mm,length_mm,height_mm,payload_g",
        ([row[0], *row[5:8], int(row[8]) - int(row[4])] for row in read(data / "boxes.csv")),
    )
    out = folder / f"plans-{rotation}.jsonl"
    out.unlink(missing_ok=True)
    command = [sys.executable, "-m", "stowly", "batch", orders, "--by", "order", "--containers", cartons, "--out", out]
    before = os.times()
    with failing_cluster(out, len(peer) // 2) if dask else nullcontext([]) as cluster:
        began = time.perf_counter()
        subprocess.run([*command, *cluster, *extra], check=True, capture_output=True)
        wall = time.perf_counter() - began
    cpu = sum(os.times()[2:4]) - sum(before[2:4])

    used, bound = verified(out, items)
    against = Counter((used[order] > peer[order]) - (used[order] < peer[order]) for order in peer)
    print(
        f"rotation {rotation}: {len(used):,} orders in {used.total():,} cartons (BoxPacker {sum(peer.values()):,}); "
        f"fewer in {against[-1]} orders, more in {against[1]}; no packing has under {bound:,}; "
        f"{wall:.1f} s, {1000 * cpu / len(used):.1f} ms of CPU an order"
    )


def verified(out, items):
    """Cartons by order, and a lower bound on their sum."""
    wanted = defaultdict(Counter)
    for order, quantity, _, *sizes, _ in items:
        wanted[order][tuple(sorted(map(int, sizes)))] += int(quantity)
    used, bound = Counter(), 0
    for line in out.read_text().splitlines():
        plan = json.loads(line)
        order = plan["order"]
        boxes = [box for container in plan["containers"] for box in container["boxes"]]
        placed = Counter(tuple(sorted((box["length"], box["width"], box["height"]))) for box in boxes)
        if order in used or placed != wanted[order] or stowly.check(plan):
            raise SystemExit(f"The plan of order {order} is doubled, incomplete or invalid.")
        used[order] = len(plan["containers"])
        bound += fewest(stowly.Plan.from_dict(plan)) if used[order] > 1 else 1
    if used.keys() != wanted.keys():
        raise SystemExit("An order is missing from the output.")
    return used, bound


def fewest(plan):
    rulebook = Rulebook.from_plan(plan)
    while might_need_fewer(plan, rulebook):
        plan = plan.model_copy(update={"containers": plan.containers[1:]})
    return len(plan.containers)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth order")
    parser.add_argument("--rotation", choices=PEER_COLUMN)
    parser.add_argument("--dask", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder for the lists and plans")
    options, extra = parser.parse_known_args()  # Further options go to stowly batch.
    subprocess.run([sys.executable, "-m", "stowly", "warmup"], check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as scratch:
        for rotation in [options.rotation] if options.rotation else PEER_COLUMN:
            run(
                options.data / "boxpacker_orders",
                options.keep or Path(scratch),
                rotation,
                options.every,
                options.dask,
                extra,
            )


if __name__ == "__main__":
    main()
