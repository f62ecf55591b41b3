"""Seeded problems that use every field of the document, and rules of every family."""

import numpy as np

RELATIONS = ["on", "under", "in_front", "behind", "left", "right", "beside", "touching", "over", "with"]
WALLS = ["front", "door", "left", "right", "side", "any wall"]


def random_problem(seed, most_quantity=12, rules=0):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    def size(low, high):
        return {edge: round(rng.uniform(low, high) / step) * step for edge in ("length", "width", "height")}

    step, weighed, stops = pick(1, 5, 10, 0.1, 0.25), rng.random() < 0.7, rng.random() < 0.25
    items = [
        {
            "name": f"item {index}",
            **size(10, 45),
            "quantity": int(rng.integers(1, most_quantity + 1)),
            "weight": round(rng.uniform(0.1, 30), 2) if weighed else None,
            "rotation": pick("any", "upright", "upright", "none"),
            "stackable": rng.random() > 0.12,
            "max_load": round(rng.uniform(0, 60), 1) if weighed and rng.random() < 0.2 else None,
            "stop": int(rng.integers(1, 4)) if stops else None,
            "priority": pick(0, 0, 0, 0, 1),
            "tags": pick([], [], [], ["fragile"]),
            "attributes": {"customer": pick("north", "south", "east")},
        }
        for index in range(rng.integers(3, 8))
    ]
    costed, containers = rng.random() < 0.3, []
    for index in range(pick(1, 1, 2, 3)):
        inside = size(60, 160)
        containers.append({
            "name": f"hold {index}",
            **inside,
            "count": pick(1, 2, None),
            "max_weight": pick(None, round(rng.uniform(60, 900))) if weighed else None,
            "cost": int(rng.integers(1, 20)) if costed else None,
            "door": pick(None, {"width": inside["width"], "height": round(inside["height"] * 0.6)}),
        })  # fmt: skip
    problem = {"containers": containers, "items": items, "min_support": pick(None, None, None, 0, 0.5, 1)}
    return {**problem, "rules": [_random_rule(rng, pick, items, weighed) for _ in range(rules)]}


def random_shipment(seed, rules=0):
    """The same, with cylinders, open quantities and patterns, and with pallets or as parcels."""
    problem, rng = random_problem(seed, 12 if seed % 3 else 70, rules), np.random.default_rng([seed, 1])

    def pick(*options):
        return options[rng.integers(len(options))]

    for item in problem["items"]:
        if rng.random() < 0.3:
            item |= {"shape": "cylinder", "width": item["length"], "height": pick(item["height"], 55, item["length"])}
            item["vertical"] = pick(None, None, ["length", "width"])
        item |= {"alone": item["quantity"] < 3 and rng.random() < 0.3, "loose": rng.random() < 0.1}
    if rng.random() < 0.2:
        problem["items"][0] |= {"quantity": None, "alone": False}
    if rng.random() < 0.3:
        problem["rules"].append({"rule": "pattern", "pattern": pick("interlock", "column"), "hard": rng.random() < 0.8})
    problem["units"] = {"length": "cm", "weight": "kg"}
    if seed % 2:
        pallet = {"name": "pallet", "length": 100, "width": 80, "height": 90, "deck": 12, "tare": 10}
        pallet |= {
            "overhang": pick(None, 3),
            "pattern": pick(None, None, None, "interlock"),
            "count": pick(None, None, 4),
        }
        truck = {"name": "truck", "length": 420, "width": 210, "height": 220, "count": pick(1, None)}
        truck["door"] = {"width": 205, "height": 210}
        return problem | {"pallets": [pallet], "containers": pick([truck], [truck], [])}
    tariff = pick(None, None, {"divisor": 5000, "step": 0.5})
    for container in problem["containers"]:
        container |= {"tariff": tariff, "tare": 0.4}
        if not container["door"]:
            container |= pick(
                {}, {"shrink": True}, {"padding": 1.5}, {"shrink": True, "padding": 2}, {"deck": 14, "overhang": 2}
            )
    return problem


def _random_rule(rng, pick, items, weighed):
    first, second = ({"names": [items[index]["name"]]} for index in rng.permutation(len(items))[:2])
    one, two = {"items": first}, {"items": first, "others": second}
    options = [
        {"rule": "on_floor", **one},
        {"rule": "off_floor", **one},
        {"rule": "against", **one, "wall": pick(*WALLS)},
        {"rule": "in_corner", **one},
        {"rule": "zone", **one, "of": pick("front", "door", "floor", "ceiling"), "at_most": 50},
        {"rule": "keep_clear", "x": 10, "y": 10, "z": pick(0, 20), "length": 22.5, "width": 20, "height": 30},
        {"rule": "further", **one, "direction": pick("floor", "door"), "than": second},
        {"rule": "nothing_on", **one},
        {"rule": "stack_alike", "by": "customer"},
        {"rule": "max_layers", **one, "most": pick(1, 2)},
        {"rule": "min_support", **one, "share": 0.9},
        {"rule": "relative", **two, "relation": pick(*RELATIONS)},
        {"rule": "relative", **two, "relation": pick(*RELATIONS)},
        {"rule": "never", **two, "relation": pick(*RELATIONS)},
        {"rule": "near", **two, "distance": 15},
        {"rule": "apart", **two, "distance": pick(0, 12.5)},
        {"rule": "clearance", **one, "distance": 4},
        {"rule": "aligned", **one, "axes": [pick("x", "y", "z")]},
        {"rule": "together", "by": "customer"},
        {"rule": "same_container", "by": "customer"},
        {"rule": "unmixed", "by": "customer", "containers": pick(True, False)},
        {"rule": "per_container", **one, "count": 3},
        {"rule": "complete_sets", "items": {"names": first["names"] + second["names"]}},
        {"rule": "unload_before", **two},
        {"rule": "unload_in_turn", "by": "priority", "overlap": 20},
        {"rule": "orientation", **one, "way": pick("upright", "lengthwise")},
        {"rule": "formula", **one, "cost": "max(0, z - 30)"},
    ]
    by_weight = [
        {"rule": "no_heavier_on_lighter"},
        {"rule": "max_load", **one, "most": 20},
        {"rule": "centre_of_gravity", "axis": pick("x", "y"), "within": 3},
        {"rule": "axle_loads", "front_x": 0, "rear_x": 55, "front_most": 60, "rear_most": 150},
    ]
    wishes = [
        {"rule": "towards", **one, "direction": pick("door", "middle", "ceiling")},
        {"rule": "load_shape", "goal": "short"},
    ]
    if rng.random() < 0.06:
        return pick(*wishes)
    return {**pick(*options, *(by_weight if weighed else ())), "hard": rng.random() < 0.7}
