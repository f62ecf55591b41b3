"""Many clients at once against a `stowly serve` that this script starts on loopback.

    python benchmarks/server_load.py [--clients 20] [--seconds 1]

Every answer must be a plan that passes `stowly.check` or a 503 that says "busy", and the page must answer meanwhile.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np

import stowly

CARTON = {"name": "carton", "length": 600, "width": 400, "height": 400, "count": None}
HOLD = {"name": "20ft", "length": 5898, "width": 2352, "height": 2393}


def problem(seed: int, container: dict, kinds: int, each: int, edges: tuple[int, int]) -> dict:
    sizes = np.random.default_rng(seed).integers(*edges, (kinds, 3)).tolist()
    items = [
        {"name": f"item {kind}", "length": length, "width": width, "height": height, "quantity": each}
        for kind, (length, width, height) in enumerate(sizes)
    ]
    return {"containers": [container], "items": items}


def burst(client: httpx.Client, title: str, problems: list[dict], options: dict) -> None:
    def ask(document: dict) -> tuple[httpx.Response, float]:
        start = time.perf_counter()
        return client.post("/api/pack", json=document, params=options), time.perf_counter() - start

    with ThreadPoolExecutor(len(problems)) as pool:
        asked, page_seconds = [pool.submit(ask, document) for document in problems], []
        while not all(answer.done() for answer in asked):
            start = time.perf_counter()
            client.get("/").raise_for_status()
            page_seconds.append(time.perf_counter() - start)
            time.sleep(0.05)
    answers, seconds = zip(*(answer.result() for answer in asked), strict=True)
    valid = sum(a.status_code == 200 and not stowly.check(stowly.Plan.from_dict(a.json())) for a in answers)
    busy = sum(a.status_code == 503 and "busy" in a.json()["detail"] for a in answers)
    print(f"{title}: {valid} valid plans, {busy} busy, {len(answers) - valid - busy} anything else")
    print(f"  answers: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    print(
        f"  the page: median {1000 * statistics.median(page_seconds):.0f} ms, slowest {1000 * max(page_seconds):.0f} ms"
    )
    if valid + busy < len(answers):
        sys.exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=1, help="search time for each container load")
    arguments = parser.parse_args()
    seeds = range(arguments.clients)
    with subprocess.Popen([sys.executable, "-m", "stowly", "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline().decode())[0]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                orders = [problem(seed, CARTON, 4, 2, (50, 300)) for seed in seeds]
                client.post("/api/pack", json=orders[0]).raise_for_status()  # Waits for the kernels.
                burst(client, "Orders of 8 boxes", orders, {})
                loads = [problem(seed, HOLD, 10, 30, (300, 700)) for seed in seeds]
                burst(client, "Container loads of 300 boxes", loads, {"seconds": arguments.seconds})
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
