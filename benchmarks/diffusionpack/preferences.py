"""The paper's Table 2, and what guidance and inpainting each add. Every call gets the same wall time."""

import argparse
from collections.abc import Sequence

import report
from limits import add_limits, budget_of
from results import Results, Task, batches
from trials import preferred

from stowly.packing.settings import DiffusionSettings

VARIANTS = {
    "auto": {"method": "auto"},
    "search": {"method": "search"},
    "diffusion": {"method": "diffusion"},
    "guidance-only": {"method": "diffusion", "diffusion": DiffusionSettings(inpaint=False)},
    "inpainting-only": {"method": "diffusion", "diffusion": DiffusionSettings(guidance=0)},
    "projection-only": {"method": "diffusion", "diffusion": DiffusionSettings(guidance=0, inpaint=False)},
}
_MIXED, _SOFT = "{} with preferences", "{} with wishes"


def tasks(
    methods: Sequence[str], sets: Sequence[str], count: int, budget: dict[str, float], soft: bool = False
) -> list[Task]:
    rows = {(_SOFT if soft else _MIXED).format(m): m for m in methods}
    return [
        Task(f"{row} {budget}", preferred, batch, (row, VARIANTS[method] | budget, soft))
        for batch in batches(sets, 1, count, 4)
        for row, method in rows.items()
    ]


def tables(rows: report.Rows) -> list[str]:
    mixed, soft = ([pattern.format(method) for method in VARIANTS] for pattern in (_MIXED, _SOFT))
    published = [f"{rate} / {ur}" for rate, ur in zip(report.PAPER_SUCCESS, report.PAPER_PREFERRED_UR, strict=True)]
    paper = {_MIXED.format("diffusion"): published}
    return [
        report.table("Table 2: success % / UR %", rows, mixed, report.means("success", "ur"), paper),
        report.table("Volume placed % / score of the soft preference", rows, mixed, report.means("placed", "soft")),
        report.table("All soft: mean score / UR % / volume placed %", rows, soft, report.means("soft", "ur", "placed")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", nargs="+", choices=VARIANTS, default=["diffusion"])
    parser.add_argument("--soft", action="store_true", help="make every preference soft")
    add_limits(parser, count=100)
    options = parser.parse_args()
    chosen = tasks(options.method, options.sets, options.count, budget_of(options), options.soft)
    results = Results(chosen, options.save)
    results.run(options.jobs)
    print("\n".join(filter(None, tables(results.cells()))))


if __name__ == "__main__":
    main()
