"""What the terms suggest about how to build: which box types go first, and which need care in placing."""

import numpy as np

from stowly.core.arrays import BoolArray, FloatArray, IntArray
from stowly.packing.engine.kernels.records import BoxType
from stowly.packing.instance.box_types import ranks
from stowly.packing.instance.constraints import Constraint, Op
from stowly.packing.instance.records import Records
from stowly.packing.instance.scale import FAR
from stowly.rules.terms import Compare, Relation

_STACKING = (Relation.ON, Relation.OVER, Relation.BLOCKING)
_KEEPS_AWAY = (Relation.NEAR, Relation.PAST, Relation.CROWDING, Relation.TOUCHING, Relation.BESIDE)


def _earliness(row: Constraint) -> FloatArray:
    """For pairs that may not stand one over the other: the share of box types that each goes before, less after."""
    first, second = row.keys[:, 0], row.keys[:, 1]
    if row.fields["compare"] != Compare.GREATER:
        return np.zeros(len(first))
    firsts, seconds = np.sort(first[~np.isnan(first)]), np.sort(second[~np.isnan(second)])
    before = np.where(np.isnan(first), 0, np.searchsorted(seconds, first))
    after = np.where(np.isnan(second), 0, len(firsts) - np.searchsorted(firsts, second, "right"))
    return (before - after) / len(first)


def _bound_axes(row: Constraint) -> BoolArray:
    """Which of a region term's (low_min, low_max, high_min, high_max) by (x, y, z) say anything."""
    return (np.abs(np.array(row.regions).reshape(-1, 4, 3)) < FAR).any(0)


def movable(rows: list[Constraint], axis: int) -> bool:
    """Whether sliding the whole load along the axis leaves every other term as it was."""
    for row in rows:
        if row.op == Op.WITHIN and _bound_axes(row)[:, axis].any():
            return False
        if row.op == Op.PULL and row.keys[:, axis].any():
            return False
    return True


def describe(box_types: Records[BoxType], rows: list[Constraint], groups: IntArray) -> None:
    """Set the box types' hints for building. Those with one number in `groups` (from 0; -1 is none) belong together."""
    count = len(box_types)
    depth, tier, lead = np.zeros(count), np.zeros(count), np.zeros(count)
    guided, alone, bare = np.zeros(count, bool), np.zeros(count, bool), box_types["stackable"] == 0
    pulls = np.zeros((count, 3))
    groupings = [groups] if (groups >= 0).any() else []
    for row in rows:
        first, second = ~np.isnan(row.keys[:, 0]), ~np.isnan(row.keys[:, 1])
        if row.op == Op.FORBID:
            if row.relation in (Relation.BLOCKING, Relation.PAST):
                depth -= _earliness(row)
            elif row.relation in _STACKING:
                lead += _earliness(row)
                if row.hard and row.fields["compare"] == Compare.GREATER:
                    bare |= (row.keys[:, :1] > np.nanmax(row.keys[:, 1], initial=-np.inf)).mean() > 0.5 and second
            elif row.relation == Relation.UNDER:
                lead -= _earliness(row)
            if row.relation in _KEEPS_AWAY:
                guided |= first | second
                tier -= min(first, second, key=np.count_nonzero)
        elif row.op == Op.WITHIN:
            bound = _bound_axes(row)
            alone |= first
            guided |= first & bound[:, :2].any()
            tier -= 2 * (first & (bound[:, :2].any() or bound[1::2, 2].any()))
            lead -= first & bound[::2, 2].any()
        elif row.op in (Op.REQUIRE, Op.ALIGNED):
            guided |= first
            alone |= second
            tier -= first | second
        elif row.op == Op.CLUSTER:
            guided |= first
            groupings.append(np.nan_to_num(row.keys[:, 0], nan=-1).astype(np.int64))
        elif row.op == Op.ATTRACT:
            guided |= first
        elif row.op == Op.PULL:
            guided |= (row.keys[:, :2] != 0).any(1)
            pulls += 0 if row.regions else row.weight * row.keys
            slopes = row.keys[:, 0] + row.keys[:, 2]
            lead += 0 if row.regions else slopes / (np.abs(slopes).max() or 1)
        elif row.op == Op.COUNT:
            tier -= first & ~first.all()  # Each container should take its share, or the last ones go out nearly empty.
        elif row.op == Op.LAYERS:
            alone |= first
    _after_partners(tier, rows)
    box_types["guided"], box_types["bare"], box_types["alone"] = guided, bare, alone | guided | bare
    box_types["pull_x"], box_types["pull_y"], box_types["pull_z"] = pulls.T / (np.abs(pulls).sum(1).max() or 1)
    lead -= bare
    box_types["lead"] = (lead - lead.min()) / np.ptp(lead) if np.ptp(lead) else 1.0
    if depth.any() or tier.any() or groupings:
        box_types["phase"] = ranks(depth, *(np.where(labels < 0, count, labels) for labels in groupings), tier)


def _after_partners(tier: FloatArray, rows: list[Constraint]) -> None:
    """Move each box type that needs a partner to just after the partners' tier."""
    needs = [row for row in rows if row.op == Op.REQUIRE and not row.fields.get("late")]
    for _ in needs:
        for row in needs:
            first, second = ~np.isnan(row.keys[:, 0]), ~np.isnan(row.keys[:, 1])
            if second.any():
                tier[first] = np.maximum(tier[first], tier[second].max() + 0.01)
