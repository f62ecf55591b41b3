"""What the constraints suggest about how to build: which box types go first, and which need care in placing."""

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray, IntArray, ranks
from stowly.packing.engine.kernels.records import BoxType
from stowly.packing.instance.constraints import Constraint, Op
from stowly.packing.instance.records import Records
from stowly.packing.instance.scale import FAR
from stowly.rules.terms import Compare, Relation

_KEEPS_AWAY = (Relation.NEAR, Relation.PAST, Relation.CROWDING, Relation.TOUCHING, Relation.BESIDE)


def movable(constraints: list[Constraint], axis: int) -> bool:
    """Whether sliding the whole load along the axis leaves every constraint as it was."""
    confined = any(each.op == Op.WITHIN and _bound_axes(each)[:, axis].any() for each in constraints)
    return not confined and not any(each.op == Op.PULL and each.keys[:, axis].any() for each in constraints)


def describe(box_types: Records[BoxType], constraints: list[Constraint], groups: IntArray, by_product: bool) -> None:
    """Set the box types' hints for building. Those with one number in `groups` (from 0; -1 is none) belong together.

    A build that goes `by_product` keeps a group of one box type together by itself, and is free to choose its turn.
    """
    hints = _Hints(box_types["stackable"] == 0, groups, by_product)
    for constraint in constraints:
        hints.take(constraint)
    in_pairs = hints.order_partners([each for each in constraints if each.op == Op.REQUIRE])
    box_types["guided"], box_types["bare"] = hints.guided, hints.bare
    box_types["alone"] = hints.alone | hints.guided | hints.bare
    box_types["pull_x"], box_types["pull_y"], box_types["pull_z"] = hints.pulls.T / (abs(hints.pulls).sum(1).max() or 1)
    lead = hints.lead - hints.bare
    box_types["lead"] = (lead - lead.min()) / np.ptp(lead) if np.ptp(lead) else 1.0
    if hints.depth.any() or hints.tier.any() or hints.groupings:
        keys = [hints.depth, *(np.where(labels < 0, len(box_types), labels) for labels in hints.groupings)]
        phases = ranks(*(np.tile(key, 2) for key in keys), np.append(hints.tier, in_pairs))
        box_types["phase"], box_types["opens"] = phases.reshape(2, -1)


class _Hints:
    """Arrays over box types. Phases go by `depth` from the front wall, then by group, then by `tier`."""

    def __init__(self, bare: BoolArray, groups: IntArray, by_product: bool) -> None:
        self.depth, self.tier, self.lead = np.zeros((3, len(bare)))
        self.guided, self.alone = np.zeros((2, len(bare)), bool)
        self.bare, self.pulls = bare, np.zeros((len(bare), 3))
        self._by_product = by_product
        self.groupings = [groups] if self._needs_phases(groups) else []

    def _needs_phases(self, labels: IntArray) -> bool:
        return bool(np.bincount(labels + 1)[1:].max(initial=0) > self._by_product)

    def take(self, constraint: Constraint) -> None:
        first, second = constraint.sides
        match constraint.op:
            case Op.FORBID:
                self._ban(constraint)
            case Op.WITHIN:
                self._confinement(first, _bound_axes(constraint))
            case Op.REQUIRE | Op.ALIGNED:
                self.guided |= first
                self.alone |= second
                self.tier -= first | second
            case Op.CLUSTER if self._needs_phases(labels := np.nan_to_num(constraint.keys[:, 0], nan=-1).astype(int)):
                self.guided |= first
                self.groupings.append(labels)
            case Op.ATTRACT:
                self.guided |= first
            case Op.PULL:
                self._pull(constraint)
            case Op.COUNT:  # Each container should take its share, or the last ones go out nearly empty.
                self.tier -= first & ~first.all()
            case Op.LAYERS:
                self.alone |= first

    def _ban(self, ban: Constraint) -> None:
        first, second = ban.sides
        if ban.relation in (Relation.BLOCKING, Relation.PAST):
            self.depth -= _earliness(ban)
        elif ban.relation in (Relation.ON, Relation.OVER):
            self.lead += _earliness(ban)
            if ban.hard and ban.fields["compare"] == Compare.GREATER:
                self.bare |= (ban.keys[:, :1] > np.nanmax(ban.keys[:, 1], initial=-np.inf)).mean() > 0.5 and second
        elif ban.relation == Relation.UNDER:
            self.lead -= _earliness(ban)
        if ban.relation in _KEEPS_AWAY:
            self.guided |= first | second
            self.tier -= min(first, second, key=np.count_nonzero)

    def _confinement(self, confined: BoolArray, bound: BoolArray) -> None:
        self.alone |= confined
        self.guided |= confined & bound[:, :2].any()
        self.tier -= 2 * (confined & (bound[:, :2].any() or bound[1::2, 2].any()))
        self.lead -= confined & bound[::2, 2].any()

    def _pull(self, pull: Constraint) -> None:
        self.guided |= (pull.keys[:, :2] != 0).any(1)
        if not pull.regions:
            slopes = pull.keys[:, 0] + pull.keys[:, 2]
            self.pulls += pull.weight * pull.keys
            self.lead += slopes / (np.abs(slopes).max() or 1)

    def order_partners(self, needs: list[Constraint]) -> FloatArray:
        """Pairs go in first, then partners alone, then the boxes that need them. Returns each type's tier in pairs."""
        in_pairs = np.full(len(self.tier), np.inf)
        for need in needs * len(needs):  # A chain of needs takes a round for each link.
            first, second = need.sides
            in_pairs[first | second] = np.minimum(self.tier - 0.5, in_pairs)[first | second].min(initial=np.inf)
            if second.any() and not need.fields.get("late"):
                self.tier[first] = np.maximum(self.tier[first], self.tier[second].max() + 0.01)
        return np.minimum(in_pairs, self.tier)


def _earliness(ban: Constraint) -> FloatArray:
    """For pairs that may not stand one over the other: the share of box types that each goes before, less after."""
    first, second = ban.keys[:, 0], ban.keys[:, 1]
    if ban.fields["compare"] != Compare.GREATER:
        return np.zeros(len(first))
    firsts, seconds = np.sort(first[~np.isnan(first)]), np.sort(second[~np.isnan(second)])
    before = np.where(np.isnan(first), 0, np.searchsorted(seconds, first))
    after = np.where(np.isnan(second), 0, len(firsts) - np.searchsorted(firsts, second, "right"))
    return (before - after) / len(first)


def _bound_axes(within: Constraint) -> BoolArray:
    """Which of its regions' (low_min, low_max, high_min, high_max) by (x, y, z) say anything."""
    return (np.abs(np.array(within.regions).reshape(-1, 4, 3)) < FAR).any(0)
