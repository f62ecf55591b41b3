"""Terms about which boxes share a container, met by choosing what each container is offered."""

import numpy as np

from stowly.core.arrays import IntArray
from stowly.packing.instance import BinType, Instance, Packing


class Groups:
    """The instance's hard groupings, and its soft ones too if `soft`."""

    def __init__(self, instance: Instance, soft: bool) -> None:
        self.instance = instance
        self.sets = [grouping.values for grouping in instance.boxes.sets if grouping.hard or soft]
        self.labels = _joined([grouping.values for grouping in instance.boxes.together if grouping.hard or soft])

    def offer(self, bin_type: BinType, cargo: IntArray, rng: np.random.Generator) -> IntArray:
        """Whole groups, largest first, as far as the bin's volume and payload might go, and all ungrouped cargo."""
        labels, instance = self.labels, self.instance
        if labels is None:
            return cargo
        count = labels.max() + 2
        volume, weight = (
            np.bincount(labels + 1, cargo * each, count) for each in (instance.boxes.volume, instance.boxes.weight)
        )
        begun_here = np.bincount(labels + 1, bin_type.fixed_counts, count) > 0
        begun = np.bincount(labels + 1, instance.boxes.quantity - instance.loose, count) > 0
        barred = np.bincount(labels + 1, cargo * ~bin_type.takes, count) > 0
        order = np.lexsort([-volume * rng.uniform(0.6, 1, count), barred, ~begun_here])
        chosen, room, payload = np.zeros(count, bool), bin_type.volume * rng.uniform(0.75, 1), bin_type.payload
        for group in order[(order > 0) & (volume[order] > 0) & (begun_here | ~begun)[order]]:
            if not chosen.any() or (volume[group] <= room and weight[group] <= payload and not barred[group]):
                chosen[group], room, payload = True, room - volume[group], payload - weight[group]
        chosen[0] = True
        return cargo * chosen[labels + 1]

    def trimmed(self, packing: Packing, offered: IntArray) -> IntArray | None:
        """A smaller offer, if the load splits a group or a set; otherwise None."""
        placed, fixed, smaller = packing.counts, packing.bin_type.fixed_counts, offered.copy()
        for amounts in self.sets:
            member = amounts > 0
            whole = ((placed + fixed)[member] // amounts[member]).min()
            if ((placed + fixed)[member] != whole * amounts[member]).any():
                possible = ((offered + fixed)[member] // amounts[member]).min()
                exact = ((offered + fixed)[member] == possible * amounts[member]).all()
                share = (
                    (placed + fixed)[member]
                    @ self.instance.boxes.volume[member]
                    / (amounts @ self.instance.boxes.volume)
                )
                sets = min(int(share), possible - exact)
                smaller[member] = np.clip(sets * amounts[member] - fixed[member], 0, offered[member])
        if (labels := self.labels) is not None:
            got, wanted, begun = (np.bincount(labels + 1, each)[1:] for each in (placed, offered, fixed))
            short = (got < wanted) & (begun == 0)
            if (short & (got > 0)).any():
                if not ((got > 0) & ~short).any():  # One group alone may be cut short: the rest of it is left out.
                    short[np.argmax(got / np.maximum(wanted, 1))] = False
                smaller[(labels >= 0) & short[labels]] = 0
        return smaller if (smaller < offered).any() else None

    def remaining(self, cargo: IntArray, packing: Packing) -> IntArray:
        """What may go in later containers."""
        cargo = cargo - packing.counts
        if (labels := self.labels) is not None:
            here = labels[(packing.counts + packing.bin_type.fixed_counts > 0) & (labels >= 0)]
            cargo[np.isin(labels, here)] = 0
        return cargo


def _joined(groupings: list[IntArray]) -> IntArray | None:
    """One labelling in which box types are together if any grouping, or a chain of them, puts them so."""
    if not groupings or (grouped := np.max(groupings, axis=0) >= 0).sum() == 0:
        return None
    labels, before = np.arange(len(grouped)), None
    while before is None or (labels != before).any():
        before = labels.copy()
        for grouping in groupings:
            member = grouping >= 0
            lowest = np.full(grouping.max() + 1, len(labels))
            np.minimum.at(lowest, grouping[member], labels[member])
            labels[member] = lowest[grouping[member]]
    return np.where(grouped, labels, -1)
