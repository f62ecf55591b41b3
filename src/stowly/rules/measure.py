"""Measures terms on finished loads in plain NumPy, once for each type of term and sharing nothing with the kernels."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import singledispatch

import numpy as np

from stowly.cargo.legs import axle_loads
from stowly.cargo.load import Load, components
from stowly.core.arrays import BoolArray, IntArray
from stowly.rules import terms
from stowly.rules.neighbours import related, touching_pairs

_SLACK = 1 + 1e-9  # Sums of binary fractions may pass an exact limit by a hair.


@singledispatch
def breach(term: terms.Term, load: Load) -> BoolArray | float:
    """The boxes that break the term, (n,); for a term about the whole load, how far it is off, from 0 to about 1."""
    raise TypeError(f"{type(term).__name__} is measured by its rule, across containers")


@breach.register
def _forbid(term: terms.Forbid, load: Load) -> BoolArray:
    return related(load, term.pairs, term.relation, term.distance, inclusive=False)


@breach.register
def _require(term: terms.Require, load: Load) -> BoolArray:
    bound = ~np.isnan(term.pairs.first[load.kinds])
    return bound & ~related(load, term.pairs, term.relation, term.distance, inclusive=True)


@breach.register
def _within(term: terms.Within, load: Load) -> BoolArray:
    outside = term.kinds[load.kinds]
    low, high, eps = load.low, load.high, load.eps
    for region in term.regions:
        low_min, low_max, high_min, high_max = np.array(astuple(region))
        inside = (low >= low_min - eps) & (low <= low_max + eps) & (high >= high_min - eps) & (high <= high_max + eps)
        outside &= ~inside.all(1)
    return outside


@breach.register
def _oriented(term: terms.Oriented, load: Load) -> BoolArray:
    present, index = np.unique(load.kinds, return_inverse=True)
    allowed = np.full((len(present), 6, 3), np.inf)
    for row, kind in zip(allowed, present.tolist(), strict=True):
        if sizes := term.sizes.get(kind):
            row[: len(sizes)] = sizes
    fits = (np.abs(allowed[index] - load.size[:, None]) <= load.eps).all(2).any(1)
    return np.isin(load.kinds, list(term.sizes)) & ~fits


@breach.register
def _load_limit(term: terms.LoadLimit, load: Load) -> BoolArray:
    return term.kinds[load.kinds] & (load.carried > term.most * _SLACK)


@breach.register
def _layer_limit(term: terms.LayerLimit, load: Load) -> BoolArray:
    upper, lower, _ = load.contacts
    both = term.kinds[load.kinds[upper]] & term.kinds[load.kinds[lower]]
    upper, lower = upper[both], lower[both]
    order = np.argsort(load.low[upper, 2], kind="stable")
    level = [1] * len(load)
    for above, below in zip(upper[order].tolist(), lower[order].tolist(), strict=True):
        level[above] = max(level[above], level[below] + 1)
    return np.array(level) > term.most


@breach.register
def _supported(term: terms.Supported, load: Load) -> BoolArray:
    return term.kinds[load.kinds] & (load.support * _SLACK < term.share)


@breach.register
def _count_limit(term: terms.CountLimit, load: Load) -> BoolArray:
    amounts = term.amounts[load.kinds]
    return (amounts > 0) & (amounts.cumsum() > term.most * _SLACK)


def _strays(labels: IntArray, places: IntArray) -> BoolArray:
    """The labelled entries that are not in the place where most of their label are."""
    span = int(places.max()) + 1
    keys, index, sizes = np.unique((labels + 1) * span + places, return_inverse=True, return_counts=True)
    order = np.lexsort((-sizes, keys // span))
    main = np.zeros(len(keys), bool)
    main[order[np.unique(keys[order] // span, return_index=True)[1]]] = True
    return (labels >= 0) & ~main[index]


@breach.register
def _cluster(term: terms.Cluster, load: Load) -> BoolArray:
    labels = term.labels[load.kinds]
    first, second = touching_pairs(load)
    alike = (labels[first] == labels[second]) & (labels[first] >= 0)
    return _strays(labels, components(len(load), first[alike], second[alike]))


def split_groups(term: terms.SameContainer, loads: Sequence[Load]) -> list[BoolArray]:
    """For each load, the boxes that are not in the container with most of their group."""
    counts = [len(load) for load in loads]
    if not any(counts):
        return [np.zeros(0, bool) for _ in loads]
    labels = term.labels[np.concatenate([load.kinds for load in loads])]
    return np.split(_strays(labels, np.repeat(np.arange(len(loads)), counts)), np.cumsum(counts)[:-1])


@breach.register
def _complete_sets(term: terms.CompleteSets, load: Load) -> BoolArray:
    counts, in_set = np.bincount(load.kinds, minlength=len(term.amounts)), term.amounts > 0
    whole = (counts[in_set] // term.amounts[in_set]).min()
    return (in_set & (counts > whole * term.amounts))[load.kinds]


@breach.register
def _aligned(term: terms.Aligned, load: Load) -> BoolArray:
    chosen = term.kinds[load.kinds]
    if not chosen.any():
        return chosen
    lines = [side[:, term.axis] for side in (load.low, load.high, load.centre)]
    off = np.array([chosen & (np.abs(line - np.sort(line[chosen])[chosen.sum() // 2]) > load.eps) for line in lines])
    return off[int(off.sum(1).argmin())]


@breach.register
def _loaded_before(term: terms.LoadedBefore, load: Load) -> BoolArray:
    return term.first[load.kinds] & (term.later[load.kinds].cumsum() > 0)


@breach.register
def _balance(term: terms.Balance, load: Load) -> float:
    if load.centre_of_gravity is None:
        return 0.0
    at = float(load.centre_of_gravity[term.axis])
    off = max(term.low - at, at - term.high)
    return 2 * off / float(load.extent[term.axis]) if off > 1e3 * load.eps else 0.0


@breach.register
def _axles(term: terms.Axles, load: Load) -> float:
    if load.centre_of_gravity is None:
        return 0.0
    legs = axle_loads(load, term.front_x, term.rear_x)
    excess = max(max(leg.front - term.front_most * _SLACK, leg.rear - term.rear_most * _SLACK) for leg in legs)
    return max(0.0, excess) / float(load.weight.sum())


@breach.register
def _keep_clear(term: terms.KeepClear, load: Load) -> BoolArray:
    return (np.minimum(load.high, term.high) - np.maximum(load.low, term.low)).min(1) > load.eps
