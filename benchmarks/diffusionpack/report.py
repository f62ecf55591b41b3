"""Results as Markdown tables beside the paper's figures, and as a plot."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from results import Cell

from stowly.training.instances import PAPER_SETS

Rows = Mapping[str, Mapping[str, Cell]]

# In the order of PAPER_SETS.
PAPER_TABLE_1 = {
    "First Fit (EP)": (56.5, 48.2, 44.0, 44.7),
    "Best Fit (EP)": (55.0, 54.4, 58.6, 67.3),
    "Key Point": (60.7, 60.1, 63.0, 79.9),
    "DBLF": (59.1, 58.6, 61.1, 69.1),
    "BRKGA": (52.6, 51.2, 67.4, 71.1),
    "DBLF + GA": (61.3, 56.4, 68.5, 77.5),
    "Diffusion-CP": (86.2, 70.8, 65.5, 75.7),
    "Diffusion-EP": (89.3, 79.2, 65.5, 79.7),
    "Diffusion-EMS": (89.3, 80.2, 69.0, 81.0),
}
PAPER_STABLE = {
    "Diffusion-CP": (99.7, 99.6, 98.6, 99.6),
    "Diffusion-EP": (99.8, 98.9, 99.3, 98.8),
    "Diffusion-EMS": (99.1, 99.8, 99.9, 99.3),
}
PAPER_SUCCESS = (81, 76, 72, 68)
PAPER_PREFERRED_UR = (70.4, 69.6, 61.2, 52.3)
PAPER_TABLE_3 = {
    "Diffusion-EMS": (87.3, 70.8, 64.9, 75.5),
    "Last 2 steps": (83.2, 60.6, 64.3, 74.2),
    "Last 5 steps": (70.4, 51.4, 62.3, 69.3),
    "Last 10 steps": (61.1, 44.3, 58.2, 63.2),
    "Each step": (51.0, 41.0, 54.1, 59.5),
}


def title(name: str) -> str:
    return f"{name[:3].upper()}-{name[3:]}"


def means(*measures: str) -> Callable[[Cell], str]:
    return lambda cell: " / ".join(f"{cell.mean(measure):.1f}" for measure in measures)


def with_error(cell: Cell) -> str:
    return f"{cell.mean('ur'):.1f} ± {cell.error('ur'):.1f}"


def table(
    heading: str,
    rows: Rows,
    chosen: Sequence[str],
    show: Callable[[Cell], str],
    paper: Mapping[str, Sequence[object]] | None = None,
) -> str:
    """The paper's figures stand in brackets. `n` is the fewest instances behind a cell of the row."""
    chosen = [row for row in chosen if row in rows]
    names = [name for name in PAPER_SETS if any(name in rows[row] for row in chosen)]
    lines = [[heading, *map(title, names), "n"], ["---"] * (len(names) + 2)]
    for row in chosen:
        published = dict(zip(PAPER_SETS, (paper or {}).get(row, ()), strict=False))
        cells = [show(rows[row][name]) if name in rows[row] else "" for name in names]
        cells = [f"{text} ({published[name]})" if published else text for text, name in zip(cells, names, strict=True)]
        lines.append([row, *cells, f"{min(map(len, rows[row].values())):,}"])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) if chosen else ""


def plot(rows: Rows, curves: Mapping[str, Sequence[str]], path: Path) -> None:
    """UR against the mean time of a call, a panel for each set. Each curve joins some rows."""
    from matplotlib.figure import Figure

    names = [name for name in PAPER_SETS if any(name in rows.get(row, ()) for own in curves.values() for row in own)]
    figure = Figure((3.2 * len(names), 4), layout="constrained")
    panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for panel, name in zip(panels, names, strict=True):
        for label, own in curves.items():
            cells = [rows[row][name] for row in own if name in rows.get(row, ())]
            points = [[cell.mean(measure) for cell in cells] for measure in ("seconds", "ur")]
            panel.plot(*points, "o-" if len(own) > 1 else "D", markersize=4, label=label)
        published = PAPER_TABLE_1["Diffusion-EMS"][PAPER_SETS.index(name)]
        panel.axhline(published, color="grey", linestyle="--", linewidth=1, label="the paper's Diffusion-EMS")
        panel.set(title=title(name), xscale="log", xlabel="seconds on one core")
        panel.grid(alpha=0.25)
    panels[0].set_ylabel("UR %")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=100)
