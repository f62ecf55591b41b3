"""How easy Stowly's loads are to build, on seeded random cargo, measured on the finished plan alone.

    python benchmarks/crew.py [--seed N] [--seconds S] [--handling off] [--keep FOLDER]

Seeds under 100 were used for tuning.
"""

import argparse
from pathlib import Path

import numpy as np

import stowly
from stowly.cargo.handling import SLENDER
from stowly.cargo.load import components, loads_of
from stowly.cargo.presets import PRESETS
from stowly.formats.outputs import write_plan

VOID, TOUCHING = 150, 30  # mm
# Container, products, the cargo's volume in containers, and what else there is to it.
LOADS = {
    "part load": ("40hc", 15, 0.45, {}),
    "few products": ("20ft", 5, 0.82, {}),
    "many products": ("40hc", 40, 0.78, {}),
    "with crates": ("20ft", 12, 0.5, {"crates": 3}),
    "four stops": ("53ft", 24, 0.7, {"stops": 4}),
    "three containers": ("40hc", 30, 2.5, {}),
    "nearly full": ("40hc", 25, 0.88, {}),
    "overfull": ("20ft", 15, 1.1, {"count": 1}),
}


def problem(rng, preset, products, fill, crates=0, stops=0, count=None):
    container = PRESETS[preset].container
    sizes = 5 * rng.integers((60, 44, 36), (130, 85, 89), (products, 3))
    lots = rng.choice([20, 30, 40, 60, 100, 120], products)
    lots = np.maximum(1, np.round(lots * fill * container.volume / (lots @ sizes.prod(1))))
    weights = np.round(sizes.prod(1) / 1e9 * rng.uniform(70, 270, products), 1)
    rows = np.column_stack([sizes, weights, lots]).tolist()
    rows += [[*50 * rng.integers((20, 14, 12), (32, 22, 24)), rng.integers(150, 500), 2] for _ in range(crates)]
    items = [
        {"name": f"product {n + 1}", "length": x, "width": y, "height": z, "weight": weight, "quantity": int(lot)}
        | {"stop": 1 + n % stops if stops else None}
        for n, (x, y, z, weight, lot) in enumerate(rows)
    ]
    units = {"length": "mm", "weight": "kg"}
    return {"units": units, "containers": [container.to_dict() | {"count": count}], "items": items}


def towers(load, axis, sign):
    """Stacked boxes whose top is more than SLENDER times their base above all that braces them on this side."""
    reach = np.array([VOID, VOID, load.extent[2]])
    first, second = np.hstack([pairs := np.array(load.pairs_within(reach)), pairs[::-1]])
    shared = load.shared(first, second)
    beyond = (shared[:, axis] <= 0) & (sign * (load.low[second, axis] - load.low[first, axis]) > 0)
    braces = beyond & (shared[:, 1 - axis] > 0) & (load.low[second, 2] < load.high[first, 2])
    braced = np.zeros(len(load))
    np.maximum.at(braced, first[braces], load.high[second[braces], 2])
    to_wall = load.extent[axis] - load.high[:, axis] if sign > 0 else load.low[:, axis]
    return ~load.on_floor & (to_wall > VOID) & (load.high[:, 2] - braced > SLENDER * load.size[:, axis])


def places(load):
    first, second = load.pairs_within(TOUCHING)
    joined = (load.kinds[first] == load.kinds[second]) & ((load.shared(first, second) > 0).sum(1) >= 2)
    first, second = first[joined], second[joined]
    return len(np.unique(components(len(load), np.append(first, second), np.append(second, first))))


def figures(plan):
    loads = loads_of(plan)
    products = sum(len(np.unique(load.kinds)) for load in loads)
    sides = sum((towers(load, 0, -1) | towers(load, 1, -1) | towers(load, 1, 1)).sum() for load in loads)
    return {
        "Containers": len(loads),
        "Fill %": 100 * np.mean([container.fill for container in plan.containers]),
        "Runs": sum(1 + np.count_nonzero(np.diff(load.kinds)) for load in loads) / products,
        "Places": sum(map(places, loads)) / products,
        "Towers %": 100 * sides / plan.box_count,
        "Facing the door %": 100 * sum(towers(load, 0, 1).sum() for load in loads) / plan.box_count,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--handling")
    parser.add_argument("--keep", type=Path, help="a folder for a picture of each load")
    options, rows = parser.parse_args(), {}
    rng = np.random.default_rng(options.seed)
    for name, (*arguments, more) in LOADS.items():
        plan = stowly.pack(problem(rng, *arguments, **more), seconds=options.seconds, handling=options.handling)
        assert not stowly.check(plan), stowly.check(plan)
        rows[name] = figures(plan)
        if options.keep:
            write_plan(plan, options.keep / f"{name}.png")
    columns = list(rows[name])
    rows["mean"] = {column: np.mean([row[column] for row in rows.values()]) for column in columns}
    print("| Load | " + " | ".join(columns) + " |")
    for name, row in rows.items():
        print(f"| {name} | " + " | ".join(f"{value:.3g}" for value in row.values()) + " |")


if __name__ == "__main__":
    main()
