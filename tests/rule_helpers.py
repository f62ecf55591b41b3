"""A small cargo, and hand-placed loads of it."""

import numpy as np

from stowly.cargo import Problem
from stowly.cargo.load import Load
from stowly.language.preferences import read_preferences
from stowly.rules import Rulebook, Statement, read_rules


def _item(name, size, weight, quantity, customer, **more):
    sizes = dict(zip(("length", "width", "height"), size, strict=True))
    return {"name": name, **sizes, "weight": weight, "quantity": quantity, "attributes": {"customer": customer}, **more}


FREIGHT = Problem.from_dict(
    {
        "units": {"length": "cm", "weight": "kg"},
        "containers": [
            {"name": "truck", "length": 600, "width": 240, "height": 220, "count": 2},
            {"name": "van", "length": 300, "width": 170, "height": 180},
        ],
        "items": [
            _item("glassware", (40, 30, 30), 5, 6, "Acme", tags=["fragile"], stop=1),
            _item("battery", (30, 20, 20), 15, 8, "Acme", tags=["hazmat"], stop=1),
            _item("machine", (120, 80, 100), 400, 1, "Bolt", stop=2),
            _item("pump", (60, 50, 50), 40, 2, "Bolt", stop=2),
            _item("oil drum", (60, 60, 90), 180, 4, "Cole", tags=["hazmat"], rotation="any", stop=3),
            _item("towels", (50, 40, 30), 3, 10, "Cole", stop=3),
        ],
    }
)


def read(sentence, problem=FREIGHT):
    """The rules of a sentence, as a rules file would hold them."""
    statements = read_preferences([sentence], problem)
    Rulebook(problem, statements)
    return [statement.rule.to_dict() for statement in statements]


def cubes(**changes):
    """Items a, b and c, of 2 x 2 x 2 and weighing 9, 3 and 1, for two containers of 10 x 10 x 10."""
    items = [
        {"name": name, "length": 2, "width": 2, "height": 2, "weight": weight, "quantity": 4, **changes.pop(name, {})}
        for name, weight in zip("abc", (9, 3, 1), strict=True)
    ]
    containers = [{"name": "bin", "length": 10, "width": 10, "height": 10, "count": 2}]
    return Problem.from_dict({"containers": containers, "items": items, "good_practice": False, **changes})


def placed(problem, text):
    """Loads from such as "a000 b002 | c400": an item and its corner for each box, and a bar between containers."""
    loads = []
    for part in text.split("|"):
        kinds = np.array(["abc".index(box[0]) for box in part.split()])
        low = np.array([[float(digit) for digit in box[1:]] for box in part.split()])
        size = np.array([problem.items[kind].size for kind in kinds], float)
        loads.append(Load(problem, problem.containers[0], kinds, low, size))
    return loads


def book(problem, *rules, **options):
    return Rulebook(problem, map(Statement, read_rules(rules)), **options)
