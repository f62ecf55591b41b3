"""Layer patterns, staggered cylinders and two-stage loads, on published cases and on seeded ones.

python benchmarks/pallets.py [layers] [cylinders] [shipments]
"""

import math
import sys
import time
from collections import Counter

import numpy as np

import stowly
from stowly.api.pack import warmup
from stowly.cargo.layers import interlocked_share
from stowly.cargo.load import loads_in
from stowly.packing.engine.layers import Floor, bonds, layers_on

# Pallet, carton and the best known count, from the literature on the manufacturer's pallet loading problem.
PUBLISHED = [
    (57, 44, 12, 5, 41), (56, 52, 12, 5, 48), (43, 26, 7, 3, 53), (42, 39, 9, 4, 45), (124, 81, 21, 10, 47),
    (40, 25, 7, 3, 47), (52, 33, 9, 4, 47), (86, 82, 15, 11, 42), (87, 47, 7, 6, 97), (153, 100, 24, 7, 90),
    (74, 46, 7, 5, 97), (86, 52, 9, 5, 99), (95, 92, 11, 8, 99),
]  # fmt: skip
FLOORS = {"20ft": (5898, 2352), "40hc": (12032, 2350), "eur-pallet": (1200, 800)}


def timed_layer(*sizes):
    """The count, the share of it that can interlock, and the seconds of CPU for both."""
    began = time.process_time()
    layers = layers_on(Floor(*sizes, True), math.inf)
    bonded = bonds(tuple(layer for layer in layers if layer.count == layers[0].count))
    return layers[0].count, bonded[0].bridging if bonded else 0, time.process_time() - began


def layers():
    found = [timed_layer(*case[:4]) for case in PUBLISHED]
    reached = sum(count >= case[4] for (count, _, _), case in zip(found, PUBLISHED, strict=True))
    print(f"Published: {reached} of {len(found)} reached; at most {max(each[2] for each in found):.2f} s")
    sizes = np.sort(np.random.default_rng(7).integers(80, 600, (500, 2)))[:, ::-1].tolist()
    counts, shares, seconds = np.transpose([timed_layer(1200, 800, *each) for each in sizes])
    for name, chosen in (("under 30", counts < 30), ("30 to 100", (counts >= 30) & (counts <= 100))):
        median, most = 1000 * np.median(seconds[chosen]), 1000 * seconds[chosen].max()
        print(f"{chosen.sum()} of {name}: {median:.1f} ms, at most {most:.0f}; interlock {shares[chosen].mean():.2f}")


def best_staggered(length, width, diameter):
    """Lanes at equal distances, either way round."""
    best = (length // diameter) * (width // diameter)
    for along, across in ((length, width), (width, length)):
        for lanes in range(across // diameter + 1, 2 * (across - diameter) // diameter + 2):
            offset = math.sqrt(diameter**2 - ((across - diameter) / (lanes - 1)) ** 2)
            counts = [(along - diameter - start) // max(diameter, 2 * offset) + 1 for start in (0, offset)]
            best = max(best, (lanes + 1) // 2 * counts[0] + lanes // 2 * counts[1])
    return best


def cylinders():
    rng, outcomes = np.random.default_rng(11), Counter()
    for name, floor in FLOORS.items():
        for diameter in rng.integers(*((70, 400) if name == "eur-pallet" else (250, 1500)), 15).tolist():
            plan = stowly.fit(f"d{diameter}x1500mm", name, weight="5kg" if diameter < 600 else "150kg")
            assert stowly.check(plan) == []
            outcomes[
                ("fewer", "as many", "more")[int(np.sign(plan.box_count - best_staggered(*floor, diameter))) + 1]
            ] += 1
    print("Beside the best staggered count:", dict(outcomes))


def shipments():
    print("| Products | Cartons | 40hc | Pallets | Of one product | Height | Interlock | Spread | Seconds |")
    for seed, products in enumerate((5, 15, 40, 120)):
        rows = np.random.default_rng(seed).integers(
            [30, 20, 18, 10, 2], [60, 40, 40, 3000 // products, 20], (products, 5)
        )
        fields = ("length", "width", "height", "quantity", "weight")
        items = [
            dict(zip(fields, row, strict=True), name=f"p{n}", max_load=12 * row[4])
            for n, row in enumerate(rows.tolist())
        ]
        began = time.perf_counter()
        plan = stowly.pack(
            {"units": {"length": "cm", "weight": "kg"}, "items": items}, pallets="eur-pallet", containers="40hc"
        )
        seconds, loads = time.perf_counter() - began, loads_in(plan.problem, plan.pallets)
        assert stowly.check(plan) == [] and not plan.unplaced
        single = [interlocked_share(load) for load in loads if not np.ptp(load.kinds)]
        spread = Counter(kind for load in loads if np.ptp(load.kinds) for kind in set(load.kinds.tolist()))
        height = max(load.high[:, 2].max() for load in loads)
        cells = (products, f"{plan.box_count:,}", len(plan.containers), len(loads), len(single), f"{height:g} cm")
        cells += (f"{np.mean(single):.2f}" if single else "", max(spread.values(), default=0), f"{seconds:.1f}")
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    warmup()
    for part in (layers, cylinders, shipments):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
