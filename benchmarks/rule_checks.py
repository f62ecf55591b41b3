"""CPU time to check rules and to read a sentence, on small and large inputs: python benchmarks/rule_checks.py"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from stowly.cargo import Problem
from stowly.cargo.load import Load
from stowly.language.preferences import read_preferences
from stowly.rules import Rulebook, Statement, read_rules

FIRST, LAST = "part 0", "part 9"
RULES = [
    {"rule": "against", "items": FIRST, "wall": "left"},
    {"rule": "orientation", "way": "upright"},
    {"rule": "nothing_on", "items": FIRST},
    {"rule": "max_load", "items": FIRST, "most": 50},
    {"rule": "max_layers", "most": 3},
    {"rule": "apart", "items": FIRST, "others": LAST, "distance": 500},
    {"rule": "near", "items": {}, "others": LAST, "distance": 100},
    {"rule": "clearance", "items": FIRST, "distance": 5},
    {"rule": "together", "by": "name"},
    {"rule": "unmixed", "by": "name"},
    {"rule": "unload_in_turn", "by": "name", "overlap": 100},
    {"rule": "graded"},
    {"rule": "formula", "cost": "weight * z"},
    {"rule": "formula", "cost": "distance", "items": FIRST, "others": LAST},
]


def cargo(kinds: int, quantity: int) -> Problem:
    edges = {"length": 10, "width": 10, "height": 10}
    items = [
        {"name": f"part {k}", **edges, "weight": 1 + k, "quantity": quantity, "tags": ["fragile"][: k == 0]}
        for k in range(kinds)
    ]
    return Problem.from_dict(
        {"containers": [{"name": "bin", "length": 1000, "width": 100, "height": 100}], "items": items}
    )


def check(problem: Problem, statements: list[Statement]) -> None:
    """Builds the rulebook and judges a solid load, with one item after another along the length."""
    kinds = np.repeat(np.arange(len(problem.items)), problem.items[0].quantity)
    low = 10.0 * np.column_stack(np.unravel_index(np.arange(len(kinds)), (100, 10, 10)))
    loads = [Load(problem, problem.containers[0], kinds, low, np.full(low.shape, 10.0))]
    rulebook = Rulebook(problem, statements)
    rulebook.broken(loads)
    rulebook.cost(loads)


def report(name: str, work: Callable[[], object], repeats: int) -> None:
    work()
    start = time.process_time()
    for _ in range(repeats):
        work()
    print(f"{name:50} {1e3 * (time.process_time() - start) / repeats:8.2f} ms")


def main() -> None:
    report("good practice, 10 boxes", partial(check, cargo(10, 1), []), 500)
    large = cargo(10, 1000)
    report("good practice, 10,000 boxes", partial(check, large, []), 2)
    for rule in read_rules(RULES):
        report(f"good practice and {rule.rule}, 10,000 boxes", partial(check, large, [Statement(rule)]), 2)
    for kinds in (10, 1000, 20_000):
        sentence = "nothing on the fragile stuff, and keep part 7 on the floor"
        report(f"a sentence about {kinds:,} items", partial(read_preferences, [sentence], cargo(kinds, 1)), 1)


if __name__ == "__main__":
    main()
