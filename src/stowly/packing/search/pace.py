"""Building wall by wall for a crew: how far the beam looks ahead, and how much room it spends on order.

Rolling every move out to the door of a long container is slow, and drowns what the move itself does in noise. So
rollouts stop at a horizon a little ahead of the work, and are judged by the cargo before it and the crew's effort.
"""

import numpy as np

from stowly.packing.engine import Knapsack, Move
from stowly.packing.instance.records import Records

# By the share of the room that is left which the rest of the cargo must fill. Lengths are in the width of a container.
# Tuned on random loads of 8 to 40 products; see benchmarks/crew.py.
_NEED = (0.78, 0.90, 0.95)
_PRICE = (17, 2.5, 1)  # Of the crew's effort, as a multiple of the least.
_AHEAD = (0.34, 0.34, 0.6)
_MIXES_FROM = 0.92  # With less room to spare, products are broken off wherever another fits better.
_LAST_STRETCH = 1.5  # In looks ahead. From there on, rollouts go to the end.
_USUAL_FILL = 0.85
_RECENT_MOVES = 6
_TRUST = 0.3  # A first guess counts as much as this share of a load.


class Pace:
    def __init__(self, knapsack: Knapsack) -> None:
        self._knapsack, self._job = knapsack, knapsack.job
        self._bulk = float(knapsack.cargo @ knapsack.bin_type.boxes.volume)
        self._done = 0.0

    def follow(self, paths: Records[Move]) -> None:
        """Set the knapsack up for the next move after these paths, (paths, moves), best first."""
        job, knapsack = self._job, self._knapsack
        section, starts, ends = float(job.y) * (job.ceiling or job.z), paths["x0"], paths["x1"]
        placed = float(knapsack.block_list.blocks["volume"][paths["block"][0]].sum())
        self._done = placed / min(self._bulk, section * job.x * _USUAL_FILL + placed * (1 - _USUAL_FILL))
        front = (starts + ends)[0, -_RECENT_MOVES:].mean() / 2 if starts.size else 0
        need = (self._bulk - placed) / max(1.0, section * job.x - max(section * front, placed))
        reached, ahead = int(starts.max(initial=0)), np.interp(need, _NEED, _AHEAD) * job.y
        to_go = (self._bulk - placed) / section / _USUAL_FILL
        # A pull along the length can only be judged once everything is in.
        at_the_end = min(job.x - reached, to_go) < _LAST_STRETCH * ahead or job.smooth
        knapsack.look_to(None if at_the_end else reached + int(ahead))
        # What a rollout to the end leaves out is lost, and no tidiness makes up for that.
        price = 1.0 if at_the_end else np.exp(np.interp(need, _NEED, np.log(_PRICE)))
        knapsack.build_for_crew(price, mixing=need > _MIXES_FROM)

    def levels_left(self, level: int, guess: int) -> float:
        """Moves to come after the last `follow`, given a `guess` of their total. It learns from those so far."""
        return max(0.0, 1 - self._done) * (_TRUST * guess + level) / (_TRUST + self._done) + _RECENT_MOVES / 2
