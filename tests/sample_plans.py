"""Plans laid out by hand, so that the writers and the viewer are tested without the packer."""

from itertools import product

from stowly.cargo import Plan

AWKWARD = '=1+1 </script><img src=x onerror="window.hacked=1"> [bold]\x1b[31m é'


def grid(item, corner, size, counts):
    """Boxes wall by wall, each wall from the floor up."""
    cells = product(range(counts[0]), range(counts[2]), range(counts[1]))
    place = [[start + edge * i for start, edge, i in zip(corner, size, (x, y, z), strict=True)] for x, z, y in cells]
    fields = ("x", "y", "z", "length", "width", "height")
    return [{"item": item, **dict(zip(fields, (*low, *size), strict=True))} for low in place]


def van_plan(name="glassware", handling=False):
    """Two vans, a piano left out, a rule that is met and one that gave way."""
    van = {"name": "van", "length": 310, "width": 170, "height": 180}
    first = [
        *grid("pump", (0, 0, 0), (120, 80, 95), (1, 2, 1)),
        *grid("towels", (0, 0, 95), (58, 42, 38), (2, 3, 2)),
        *grid(name, (120, 0, 0), (60, 40, 35.5), (1, 4, 1)),
    ]
    items = [
        {"name": "pump", "length": 120, "width": 80, "height": 95, "weight": 400, "quantity": 2},
        {"name": "towels", "length": 58, "width": 38, "height": 42, "weight": 10, "quantity": 14, "rotation": "any"},
        {"name": name, "length": 60, "width": 40, "height": 35.5, "weight": 9.75, "quantity": 4, "stackable": False},
        {"name": "piano", "length": 400, "width": 150, "height": 100, "weight": 300},
    ]
    rules = [
        {"rule": {}, "reading": f"Nothing rests on {name}", "hard": True, "origin": "sentence", "items": [name]}
        | {"sentence": "please, nothing on the glass", "set_aside": ["please"]},
        {"rule": {}, "reading": "Towels stay low", "hard": False, "items": ["towels"], "met": False, "score": 0.996}
        | {"offenders": [[0, 5]]},
    ]
    problem = {
        "units": {"length": "cm", "weight": "kg"},
        "containers": [{**van, "max_weight": 1100, "count": 2, "door": {"width": 160, "height": 172}}],
        "items": items,
        "handling": handling,
    }
    containers = [
        {**van, "boxes": first, "loading_metres": 1.8},
        {**van, "boxes": grid("towels", (0, 0, 0), (58, 38, 42), (1, 2, 1)), "loading_metres": 0.58},
    ]
    unplaced = [{"item": "piano", "quantity": 1, "reason": "longer than every container"}]
    plan = {"containers": containers, "unplaced": unplaced, "rules": rules, "method": "search", "problem": problem}
    return Plan.from_dict(plan)
