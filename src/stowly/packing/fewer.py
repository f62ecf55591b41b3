"""Whether a plan might do with fewer containers, so that a batch spends its time on the orders that can gain."""

from collections import Counter
from itertools import combinations_with_replacement, islice

import numpy as np

from stowly.cargo import Plan
from stowly.core.arrays import IntArray
from stowly.packing import bounds
from stowly.packing.freight import Freight
from stowly.packing.hold import Hold
from stowly.packing.kernels.records import SLACK
from stowly.rules import Rulebook

_MOST_MIXES = 500


def might_need_fewer(plan: Plan, rulebook: Rulebook) -> bool:
    """False only if no mix of one container less can take the cargo."""
    if plan.optimal or len(plan.containers) < 2:
        return False
    freight = Freight(rulebook.problem, [rulebook.terms(container) for container in rulebook.problem.containers])
    cargo = bounds.loadable(freight)
    mixes = list(islice(combinations_with_replacement(freight.holds, len(plan.containers) - 1), _MOST_MIXES))
    return len(mixes) == _MOST_MIXES or any(_might_take(Counter(mix), freight, cargo) for mix in mixes)


def _might_take(mix: Counter[Hold], freight: Freight, cargo: IntArray) -> bool:
    takers = np.sum([hold.takes for hold in mix], axis=0)
    return bool(
        takers[cargo > 0].all()
        and cargo @ freight.volume <= SLACK * sum(hold.volume * count for hold, count in mix.items())
        and cargo @ freight.weight <= SLACK * sum(hold.payload * count for hold, count in mix.items())
        # What only one type takes has to fit in those of that type.
        and all(
            bounds.fewest_holds(hold, cargo * (hold.takes & (takers == 1))) <= count <= hold.stock
            for hold, count in mix.items()
        )
    )
