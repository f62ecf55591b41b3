"""Terms as the sampler needs them: a gradient to follow (the paper's equation 5), and positions to impose (equation 3).

Steering only makes a proposal likelier to meet the rules; the projection enforces them. Terms that do not depend on
where boxes stand, such as counts, orientations and priorities, are left to it.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.rules import steering_costs as costs
from stowly.rules.steering_costs import Partners, Slope, Zone
from stowly.rules.steering_zones import forbidden_zones, wanted_zones
from stowly.rules.terms import (
    Aligned,
    Attract,
    Axles,
    Balance,
    Cluster,
    Compact,
    Custom,
    Fixed,
    Forbid,
    KeepClear,
    LayerLimit,
    LoadLimit,
    Pairs,
    Pull,
    Region,
    Relation,
    Require,
    Term,
    Within,
)

# What is left of a hard term after inpainting guides too, and outweighs a usual soft one.
_HARD_WEIGHT = 4.0
_NEGLIGIBLE = 1e-4


class Steering:
    """For boxes of `kinds` (n,) and `sizes` (batch, n, 3) in a container of `extent`; `weights` (k,) are by kind.

    Centres are (batch, n, 3), in the problem's units. Each `Fixed` term takes the first free box of its kind.
    """

    def __init__(
        self, terms: Iterable[Term], kinds: IntArray, sizes: FloatArray, extent: FloatArray, weights: FloatArray
    ) -> None:
        self._kinds, self._sizes = np.asarray(kinds), np.asarray(sizes, float)
        self._diagonal = float(np.linalg.norm(extent))
        self._extent, self._halves = self._scaled(extent), self._scaled(sizes) / 2
        self._weights = np.nan_to_num(np.asarray(weights, float))[self._kinds]
        self._costs: list[tuple[float, Callable[[FloatArray], Slope]]] = []
        self._moves: list[Callable[[FloatArray], None]] = []
        self._customs: list[Custom] = []
        self._fixed = np.zeros(len(self._kinds), bool)
        # Boxes go to their regions first, then others follow them; nothing may shift what is already loaded.
        for term in sorted(terms, key=lambda term: {Require: 1, Fixed: 2}.get(type(term), 0)):
            self._add(term)

    @property
    def guides(self) -> bool:
        return bool(self._costs) or any(term.gradient for term in self._customs)

    @property
    def inpaints(self) -> bool:
        return bool(self._moves) or any(term.inpaint for term in self._customs)

    def cost(self, centres: FloatArray) -> FloatArray:
        """(batch,): the smooth stand-in for the terms, of which `gradient` is the slope."""
        scaled = self._scaled(centres)
        total = sum((weight * cost(scaled)[0] for weight, cost in self._costs), np.zeros(len(centres)))
        for term in self._customs:
            if term.cost and term.gradient:
                total += _weight(term) * term.cost(centres, self._sizes, self._kinds).sum(1)
        return total

    def gradient(self, centres: FloatArray) -> FloatArray | None:
        """None where no term depends on these boxes' positions."""
        if not self.guides:
            return None
        scaled = self._scaled(centres)
        total = np.zeros_like(scaled)
        for weight, cost in self._costs:
            slope = cost(scaled)[1]
            # The sampler scales any gradient to full strength, even the rounding error of a term that is met.
            total += weight * self._scaled(slope) * (np.abs(slope).max((1, 2), keepdims=True) > _NEGLIGIBLE)
        for term in self._customs:
            if term.gradient:
                # A formula may have no slope at a point, as a root has none at 0.
                slope = term.gradient(centres, self._sizes, self._kinds)
                total += _weight(term) * np.nan_to_num(slope, posinf=0, neginf=0)
        return total

    def inpaint(self, centres: FloatArray) -> FloatArray:
        """The centres, with the boxes that hard terms name moved the least way to where those hold."""
        if self._moves:
            scaled = self._scaled(centres)
            for move in self._moves:
                move(scaled)
            centres = scaled * self._diagonal
        for term in self._customs:
            if term.inpaint:
                moved = term.inpaint(centres.copy(), self._sizes, self._kinds)
                centres = np.where(np.isfinite(moved), moved, centres)
        return centres

    def _add(self, term: Term) -> None:
        match term:
            case Within(kinds, regions) if regions and len(boxes := self._boxes(kinds)):
                self._confine(term, boxes, [self._zone(region, boxes) for region in regions])
            case Fixed(kind, low, size):
                boxes = np.flatnonzero((self._kinds == kind) & ~self._fixed)[:1]
                self._fixed[boxes] = True
                centre = self._scaled(low) + self._scaled(size) / 2
                self._confine(term, boxes, [Zone(centre, centre)])
            case KeepClear(low, high):
                self._keep_clear(term, self._scaled(low) - self._halves, self._scaled(high) + self._halves)
            case Require(pairs, relation, distance):
                self._require(term, Partners.of(self._table(pairs)), relation, distance / self._diagonal)
            case Forbid(pairs, relation, distance):
                self._forbid(term, self._table(pairs), relation, distance / self._diagonal)
            case LoadLimit(kinds, most):
                burden = self._weights / np.maximum(np.maximum(self._weights, most), 1e-300)
                self._forbid(term, np.outer(burden, kinds[self._kinds]), Relation.OVER)
            case LayerLimit(kinds, most):
                self._forbid(term, self._table(Pairs.between(kinds, kinds)) / max(most, 1) ** 2, Relation.OVER)
            case Aligned(kinds, axis) if len(boxes := self._boxes(kinds)) > 1:
                self._align(term, boxes, axis)
            case Attract(pairs, sign):
                self._attract(term, self._table(pairs), sign)
            case Cluster(labels):
                own = labels[self._kinds]
                self._attract(term, ((own[:, None] == own) & (own >= 0)).astype(float), 1.0)
            case Pull(slopes, target) if slopes[self._kinds].any():
                point = None if target is None else np.multiply(target, self._extent)
                self._guide(term, costs.linear, slopes=slopes[self._kinds] / self._extent, target=point)
            case Compact("short"):
                self._guide(term, costs.linear, slopes=np.array([1 / self._extent[0], 0, 0]), target=None)
            case Balance(axis, low, high):
                self._balance(term, axis, low, high)
            case Axles(front_x, rear_x, front_most, rear_most) if self._weights.any():
                lever = (rear_x - front_x) / self._weights.sum()
                self._balance(term, 0, *sorted((rear_x - front_most * lever, front_x + rear_most * lever)))
            case Custom():
                self._customs.append(term)

    def _guide(self, term: Term, cost: Callable[..., Slope], sign: float = 1.0, **settings: object) -> None:
        self._costs.append((sign * _weight(term), partial(cost, **settings)))

    def _confine(self, term: Term, boxes: IntArray, zones: Sequence[Zone]) -> None:
        def move(centres: FloatArray) -> None:
            centres[:, boxes] -= costs.excess(centres[:, boxes], zones)

        self._guide(term, costs.outside, boxes=boxes, zones=zones)
        if term.hard:
            self._moves.append(move)

    def _keep_clear(self, term: Term, low: FloatArray, high: FloatArray) -> None:
        """No centre may lie between `low` and `high`, so each is confined to one of the six sides."""
        first, last = self._halves, self._extent - self._halves
        zones = []
        for axis in np.eye(3, dtype=bool):
            zones += [Zone(first, np.where(axis, low, last)), Zone(np.where(axis, high, first), last)]
        self._confine(term, np.arange(len(self._kinds)), zones)

    def _require(self, term: Term, partners: Partners, relation: Relation, distance: float) -> None:
        first, second = self._halves[:, partners.first, None], self._halves[:, None, partners.second]
        zones = wanted_zones(relation, distance, first + second, np.abs(first - second))
        if not zones or not len(partners.first):
            return

        def move(centres: FloatArray) -> None:
            centres[:, partners.first] -= costs.nearest_partner(centres, partners, zones)[1]

        self._guide(term, costs.unrelated, partners=partners, zones=zones)
        if term.hard:
            self._moves.append(move)

    def _forbid(self, term: Term, table: FloatArray, relation: Relation, distance: float = 0.0) -> None:
        partners = Partners.of(table)
        reach = self._halves[:, partners.first, None] + self._halves[:, None, partners.second]
        for zone in forbidden_zones(relation, distance, reach) if len(partners.first) else ():
            self._guide(term, costs.related, partners=partners, zone=zone, scale=reach)

    def _align(self, term: Term, boxes: IntArray, axis: int) -> None:
        def move(centres: FloatArray) -> None:
            centres[:, boxes, axis] -= costs.misalignment(centres, boxes, axis, self._halves)

        self._guide(term, costs.unaligned, boxes=boxes, axis=axis, halves=self._halves)
        if term.hard:
            self._moves.append(move)

    def _attract(self, term: Term, table: FloatArray, sign: float) -> None:
        if len((partners := Partners.of(table)).first):
            self._guide(term, costs.mean_distance, sign, partners=partners)

    def _balance(self, term: Term, axis: int, low: float, high: float) -> None:
        if self._weights.any():
            zone = Zone(np.full(3, -np.inf), np.full(3, np.inf))
            zone.low[axis], zone.high[axis] = low / self._diagonal, high / self._diagonal
            self._guide(term, costs.off_balance, shares=self._weights / self._weights.sum(), zone=zone)

    def _zone(self, region: Region, boxes: IntArray) -> Zone:
        """Where the centres of the boxes meet the region, inside the container."""
        halves, low_min = self._halves[:, boxes], self._scaled(region.low_min)
        if low_min[2] > 0:  # Off the floor is on some other box.
            low_min[2] = max(low_min[2], min(2 * self._halves[..., 2].min(), region.low_max[2] / self._diagonal))
        low = np.maximum(np.maximum(low_min, 0) + halves, self._scaled(region.high_min) - halves)
        high_max = np.minimum(self._scaled(region.high_max), self._extent)
        return Zone(low, np.minimum(self._scaled(region.low_max) + halves, high_max - halves))

    def _boxes(self, kinds: BoolArray) -> IntArray:
        return np.flatnonzero(kinds[self._kinds])

    def _table(self, pairs: Pairs) -> FloatArray:
        return pairs.hold(self._kinds[:, None], self._kinds[None]).astype(float)

    def _scaled(self, lengths: FloatArray | Sequence[float]) -> FloatArray:
        return np.asarray(lengths, float) / self._diagonal


def _weight(term: Term) -> float:
    return _HARD_WEIGHT if term.hard else term.weight
