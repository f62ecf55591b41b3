"""Short ways to write problems in tests."""

import stowly


def item(name, length, width, height, quantity=1, **fields):
    return {"name": name, "length": length, "width": width, "height": height, "quantity": quantity, **fields}


def hold(length, width, height, name="hold", **fields):
    return {"name": name, "length": length, "width": width, "height": height, **fields}


def packed(containers, items, work=0.1, method="search", seed=0, **fields):
    """A checked plan, the same on every run."""
    problem = {"containers": containers if isinstance(containers, list) else [containers], "items": items, **fields}
    plan = stowly.pack(problem, method=method, work=work, threads=1, seed=seed)
    assert stowly.check(plan) == []
    return plan


def boxes_of(plan, name=None):
    return [box for container in plan.containers for box in container.boxes if name in (None, box.item)]
