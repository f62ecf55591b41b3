"""UR on the paper's four sets within a wall-clock limit, through `stowly.pack`."""

import argparse

import report
from limits import add_limits, budget_of
from results import Results, Task, batches
from trials import packed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", nargs="+", default=["diffusion"])
    parser.add_argument("--weights", help="a folder that `stowly train` wrote")
    add_limits(parser, count=200)
    options = parser.parse_args()
    shared = budget_of(options) | {"weights": options.weights}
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
