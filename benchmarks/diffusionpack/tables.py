"""DiffusionPack's Tables 1, 2 and 3 beside the paper's figures, and a plot of UR against time.

The full setting wants a GPU and many cores. A run carries on from the scores that it finds in its folder.
"""

import argparse
import os
from pathlib import Path
from typing import NamedTuple

import preferences
import report
from results import Results, Task, batches
from trials import Model, as_published, packed, sampled

from stowly.training.instances import PAPER_SETS

PARTS = ("baselines", "diffusion", "each-step", "preferences", "time")
BASELINES = {
    "First Fit (EP)": "first-fit",
    "Best Fit (EP)": "best-fit",
    "Key Point": "key-point",
    "DBLF": "dblf",
    "BRKGA": "brkga",
    "DBLF + GA": "dblf-ga",
}
_ADJUSTABLE = ("instances", "seeds", "candidates", "steps", "each_step", "timed")
_FEW_STEPS = 16
_SEARCH_WORK = 0.05
_TO_THE_END = 60  # Enough work that a genetic algorithm runs all its generations.


class Protocol(NamedTuple):
    instances: int
    seeds: int
    candidates: int
    steps: int
    batch: int
    each_step: int
    """Instances of each seed for that row, which projects `steps` times as often as the others."""
    preferences: int
    seconds: float
    timed: int
    budgets: tuple[float, ...]


FULL = Protocol(1000, 2, 128, 250, 8, 48, 100, 2.0, 24, (0.01, 0.05, 0.25, 1.0, 2.0))
QUICK = Protocol(6, 1, 4, 25, 6, 6, 4, 0.4, 3, (0.02, 0.1, 0.4))


def curves(protocol: Protocol) -> dict[str, dict[str, dict[str, object]]]:
    """For the plot: each curve's rows, and their options."""
    timed = {
        method: {f"{method} in {seconds} s": {"method": method, "seconds": seconds} for seconds in protocol.budgets}
        for method in ("diffusion", "search", "auto")
    }
    return timed | {row: {f"{row}, timed": {"method": name, "work": _TO_THE_END}} for row, name in BASELINES.items()}


def tasks(protocol: Protocol, model: Model, others: dict[str, str]) -> dict[str, list[Task]]:
    count, seeds, candidates, steps, size = protocol[:5]
    few = f"{candidates} x {_FEW_STEPS}"
    plain = {row: {"method": name, "work": _TO_THE_END} for row, name in BASELINES.items()}
    plain["Stowly's search"] = {"method": "search", "work": _SEARCH_WORK}
    models = {"No model": None, f"Shipped model, {few}": model}
    models |= {f"{name}, {few}": Model(folder, model.device) for name, folder in others.items()}
    parts: dict[str, list[Task]] = {part: [] for part in PARTS}
    for batch in batches(PAPER_SETS, seeds, count, size):
        parts["baselines"] += [Task(row, packed, batch, (row, options)) for row, options in plain.items()]
        parts["diffusion"].append(Task(f"{candidates} x {steps}", as_published, batch, (model, candidates, steps)))
        parts["diffusion"] += [
            Task(f"{row} {candidates}", sampled, batch, (row, own, candidates, _FEW_STEPS))
            for row, own in models.items()
        ]
    for batch in batches(PAPER_SETS, seeds, count, size, protocol.each_step):
        label = f"each step {candidates} x {steps}"
        parts["each-step"].append(Task(label, as_published, batch, (model, candidates, steps, True)))
    parts["preferences"] = preferences.tasks(
        ["diffusion"], PAPER_SETS, protocol.preferences, {"seconds": protocol.seconds, "threads": 2}
    )
    for batch in batches(PAPER_SETS, 1, count, 3, protocol.timed):
        for rows in curves(protocol).values():
            parts["time"] += [Task(row, packed, batch, (row, options)) for row, options in rows.items()]
    return parts


def tables(rows: report.Rows, parts: dict[str, list[Task]]) -> str:
    ours = [task.arguments[0] for task in parts["diffusion"] + parts["baselines"] if task.trial is not as_published]
    first = list(dict.fromkeys([*report.PAPER_TABLE_1, *ours]))
    found = [
        report.table("Table 1: UR %", rows, first, report.with_error, report.PAPER_TABLE_1),
        report.table("Stable results %", rows, first, report.means("stable"), report.PAPER_STABLE),
        report.table("Volume placed %", rows, first, report.means("placed")),
        *preferences.tables(rows),
        report.table("Table 3: UR %", rows, list(report.PAPER_TABLE_3), report.with_error, report.PAPER_TABLE_3),
    ]
    return "\n".join(filter(None, found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="folder for scores.json, tables.md and ur-against-time.png")
    parser.add_argument("--quick", action="store_true", help="a few instances, candidates and steps")
    parser.add_argument("--device", default="cpu", help="where Tables 1 and 3 sample")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--model", nargs=2, action="append", default=[], metavar=("NAME", "FOLDER"), help="a further row"
    )
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    parser.add_argument("--minutes", type=float, help="start nothing new in a part after this long")
    for name in _ADJUSTABLE:
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, help=f"in place of {getattr(FULL, name)}")
    options = parser.parse_args()
    changes = {name: value for name in _ADJUSTABLE if (value := getattr(options, name))}
    protocol, path = (QUICK if options.quick else FULL)._replace(**changes), options.out / "scores.json"
    parts = tasks(protocol, Model(None, options.device), dict(options.model))
    # The parts that no clock limits run together, so that the baselines use the cores while the GPU samples.
    untimed = [task for part in PARTS[:3] if part in options.parts for task in parts[part]]
    Results(sorted(untimed, key=lambda task: task.batch.first), path).run(options.cores, options.minutes)
    for part, jobs in (("preferences", max(1, options.cores // 2)), ("time", options.cores)):
        Results(parts[part] if part in options.parts else [], path).run(jobs, options.minutes)
    rows = Results([task for part in parts.values() for task in part], path).cells()
    print(text := tables(rows, parts))
    (options.out / "tables.md").write_text(text, "utf-8")
    if any(row in rows for own in curves(protocol).values() for row in own):
        report.plot(
            rows, {name: list(own) for name, own in curves(protocol).items()}, options.out / "ur-against-time.png"
        )


if __name__ == "__main__":
    main()
