"""UR on the paper's four sets within a wall-clock limit, through `stowly.pack`."""

import argparse
from pathlib import Path

import report
from results import Results, Task, batches
from trials import packed

from stowly.training.instances import PAPER_SETS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", nargs="+", default=["diffusion"])
    parser.add_argument("--sets", nargs="+", choices=PAPER_SETS, default=PAPER_SETS)
    parser.add_argument("--count", type=int, default=200, help="instances of each set")
    parser.add_argument("--seconds", type=float, default=2.0)
    parser.add_argument("--threads", type=int, default=2, help="for each call")
    parser.add_argument("--jobs", type=int, default=1, help="calls at once; each needs its threads' cores")
    parser.add_argument("--weights", help="a folder that `stowly train` wrote")
    parser.add_argument("--save", type=Path, help="a file of scores to keep and to carry on from")
    options = parser.parse_args()
    shared = {"seconds": options.seconds, "threads": options.threads, "weights": options.weights}
    tasks = [
        Task(f"{method} {shared}", packed, batch, (method, shared | {"method": method}))
        for batch in batches(options.sets, 1, options.count, 5)
        for method in options.method
    ]
    results = Results(tasks, options.save)
    results.run(options.jobs)
    rows, paper = results.cells(), {"diffusion": report.PAPER_TABLE_1["Diffusion-EMS"]}
    print(report.table(f"UR % in {options.seconds:g} s", rows, options.method, report.with_error, paper))
    print(report.table("Volume placed % / mean seconds", rows, options.method, report.means("placed", "seconds")))


if __name__ == "__main__":
    main()
