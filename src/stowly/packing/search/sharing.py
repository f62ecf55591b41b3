"""Terms about which boxes share a container, met by choosing what each container is offered."""

import math

import numpy as np

from stowly.core.arrays import BoolArray, IntArray
from stowly.packing.instance import BinType, Instance, Packing
from stowly.packing.instance.constraints import Op
from stowly.packing.search import bounds
from stowly.packing.search.spreading import Spreading
from stowly.rules.terms import CompleteSets, FewContainers, SameContainer


class Sharing:
    """The instance's hard terms of that sort: groups, sets, and boxes that need a partner in their container."""

    def __init__(self, instance: Instance) -> None:
        self._instance, self._boxes, first = instance, instance.boxes, instance.boxes.first_item
        terms = [term for term in instance.rulebook.terms(instance.problem.containers[0]) if term.hard]
        self._sets = [term.amounts[first] for term in terms if isinstance(term, CompleteSets)]
        self._labels = _joined([term.labels[first] for term in terms if isinstance(term, SameContainer)])
        constraints = instance.bin_types[0].constraints if instance.bin_types else []
        needs = [need.sides for need in constraints if need.hard and need.op == Op.REQUIRE]
        self._needs = [(subjects, partners) for subjects, partners in needs if not (subjects & partners).any()]
        self._some_begun = bool((instance.loose < instance.boxes.quantity).any())
        spread = [term.kinds[first] for term in instance.terms if isinstance(term, FewContainers)]
        # What a hard term ties to other boxes goes wherever they do.
        tied = [*(amounts > 0 for amounts in self._sets), *(subjects | partners for subjects, partners in needs)]
        tied += [] if self._labels is None else [self._labels >= 0]
        self.spreading = Spreading(np.any(spread, axis=0) & ~np.any(tied, axis=0)) if spread else None
        self.free = self._labels is None and not self._sets and not spread
        """Whether any load of a single container will do."""

    @property
    def has_needs(self) -> bool:
        return bool(self._needs)

    def offer(self, bin_type: BinType, cargo: IntArray, rng: np.random.Generator) -> IntArray:
        """Whole groups, largest first, as far as the bin's volume and payload might go, and all ungrouped cargo."""
        if self.spreading and not (self._needs or self._sets):
            cargo = self.spreading.offer(bin_type, cargo, rng)
        if (labels := self._labels) is None or (not self._some_begun and bounds.could_hold(bin_type, cargo)):
            return cargo
        boxes, count = self._boxes, labels.max() + 2
        volume, weight = (np.bincount(labels + 1, cargo * each, count) for each in (boxes.volume, boxes.weight))
        begun_here = np.bincount(labels + 1, bin_type.fixed_counts, count) > 0
        begun = np.bincount(labels + 1, boxes.quantity - self._instance.loose, count) > 0
        barred = np.bincount(labels + 1, cargo * ~bin_type.takes, count) > 0
        order = np.lexsort([-volume * rng.uniform(0.6, 1, count), barred, ~begun_here])
        chosen, room, payload = np.zeros(count, bool), bin_type.volume * rng.uniform(0.75, 1), bin_type.payload
        for group in order[(order > 0) & (volume[order] > 0) & (begun_here | ~begun)[order]]:
            if not chosen.any() or (volume[group] <= room and weight[group] <= payload and not barred[group]):
                chosen[group], room, payload = True, room - volume[group], payload - weight[group]
        chosen[0] = True
        return cargo * chosen[labels + 1]

    def trimmed(
        self, packing: Packing, offered: IntArray, cargo: IntArray, *, reserves: bool, last: bool
    ) -> IntArray | None:
        """A smaller offer, if the load splits a group or a set; otherwise None.

        If it `reserves`, the load may also not take partners that the rest of the `cargo` needs.
        """
        smaller = offered.copy()
        self._keep_sets_whole(packing, offered, smaller)
        self._keep_groups_whole(packing, offered, smaller, last)
        if self.spreading and not last:
            self.spreading.trim(packing, cargo, smaller)
        if reserves:
            for subjects, partners in self._needs:
                _reserve_partners(packing.counts, cargo, subjects, partners, smaller)
        return smaller if (smaller < offered).any() else None

    def _keep_sets_whole(self, packing: Packing, offered: IntArray, smaller: IntArray) -> None:
        fixed = packing.bin_type.fixed_counts
        for amounts in self._sets:
            member = amounts > 0
            placed, wanted, each = (packing.counts + fixed)[member], (offered + fixed)[member], amounts[member]
            if (placed != (placed // each).min() * each).any():
                possible, volume = (wanted // each).min(), self._boxes.volume[member]
                sets = min(int(placed @ volume / (each @ volume)), possible - (wanted == possible * each).all())
                smaller[member] = np.clip(sets * each - fixed[member], 0, offered[member])

    def _keep_groups_whole(self, packing: Packing, offered: IntArray, smaller: IntArray, last: bool) -> None:
        if (labels := self._labels) is None:
            return
        counts = (packing.counts, offered, packing.bin_type.fixed_counts)
        got, wanted, begun = (np.bincount(labels + 1, each)[1:] for each in counts)
        short = (got < wanted) & (begun == 0)
        if (short & (got > 0)).any():
            # One group alone may be cut short, if it would find no more room elsewhere. The rest of it is left out.
            if not ((got > 0) & ~short).any() and (last or not packing.bin_type.fixed_counts.any()):
                short[np.argmax(got / np.maximum(wanted, 1))] = False
            smaller[(labels >= 0) & short[labels]] = 0

    def remaining(self, cargo: IntArray, packing: Packing) -> IntArray:
        """What may go in later containers."""
        cargo = cargo - packing.counts
        if (labels := self._labels) is not None:
            here = labels[(packing.counts + packing.bin_type.fixed_counts > 0) & (labels >= 0)]
            cargo[np.isin(labels, here)] = 0
        return cargo


def _reserve_partners(
    placed: IntArray, cargo: IntArray, subjects: BoolArray, partners: BoolArray, smaller: IntArray
) -> None:
    """The boxes that are still to come keep their share of the partners, up to one each. This load keeps one too."""
    waiting, taken = (cargo - placed)[subjects].sum(), placed[partners].sum()
    share = math.ceil(waiting * min(1, cargo[partners].sum() / max(1, cargo[subjects].sum())))
    excess = min(share - (cargo - placed)[partners].sum(), taken - placed[subjects].any())
    if excess > 0:
        kept = np.clip(taken - excess - (placed[partners].cumsum() - placed[partners]), 0, placed[partners])
        smaller[partners] = np.minimum(smaller[partners], kept)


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
