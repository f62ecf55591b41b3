"""One container of the incumbent, whose boxes are being rearranged."""

from stowly.packing.instance import Packing
from stowly.packing.objective import RuleCosts, Solution, compaction_axes
from stowly.packing.search import bounds
from stowly.packing.search.incumbent import Incumbent


class Arrangement:
    """Whatever is better for this container is offered to the incumbent, in place of every copy of its load."""

    def __init__(self, packing: Packing, incumbent: Incumbent) -> None:
        self.bin_type, self.cargo, self.axes = packing.bin_type, packing.counts, compaction_axes(packing.bin_type)
        self.instance = incumbent.instance
        self._incumbent, self._floors = incumbent, dict[tuple[int, ...], float]()
        self._best = Solution(incumbent.instance, [packing], partial=True)

    @property
    def packing(self) -> Packing:
        return self._best.packings[0]

    @property
    def rule_costs(self) -> RuleCosts:
        return self._best.rule_costs

    @property
    def proved(self) -> bool:
        """Whether no arrangement of these boxes is better."""
        packing = self.packing
        flawless = not (any(self.rule_costs) or self._best.effort)
        return flawless and all(packing.reach[axis] <= self.floor(packing, axis) for axis in self.axes)

    def consider(self, packing: Packing) -> bool:
        solution = Solution(self.instance, [packing], partial=True)
        if (packing.counts != self.cargo).any() or not solution < self._best:
            return False
        whole = [packing if other is self.packing else other for other in self._incumbent.best.packings]
        if better := self._incumbent.offer(whole):
            self._best = solution
        return better

    def envelope(self, packing: Packing, settled: int | None = None) -> list[int]:
        """The bin, cut to the load along the axes that should be short, or along the first `settled` of them."""
        return [packing.reach[a] if a in self.axes[:settled] else self.bin_type.extent[a] for a in range(3)]

    def floor(self, packing: Packing, axis: int) -> float:
        """The least reach along an axis, given this packing's along the more important ones."""
        envelope = self.envelope(packing, self.axes.index(axis))
        if (key := (axis, *envelope)) not in self._floors:
            self._floors[key] = bounds.least_reach(self.bin_type, self.cargo, axis, envelope)
        return self._floors[key]
