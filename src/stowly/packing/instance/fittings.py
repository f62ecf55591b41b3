"""What a container's own fields demand, as the terms that hard rules would give."""

from math import inf

import numpy as np

from stowly.cargo import Container, Problem
from stowly.cargo.problem import DEFAULT_SUPPORT
from stowly.rules import terms as t
from stowly.rules.palletising import pattern_term
from stowly.rules.selection import Catalogue


def fitting_terms(container: Container, cargo: Catalogue) -> list[t.Term]:
    terms: list[t.Term] = [t.KeepClear(*obstacle.bounds) for obstacle in container.obstacles or ()]
    if axles := container.axles:
        terms.append(t.Axles(*map(float, (axles.front_x, axles.rear_x, axles.front_most, axles.rear_most))))
    if container.pattern:
        terms.append(pattern_term(container.pattern, cargo.quantity > 0, cargo, container))
    return terms + _kept_on_deck(container, cargo.problem)


def _kept_on_deck(container: Container, problem: Problem) -> list[t.Term]:
    """A box may use the overhang only if enough of its base would still be on the deck, even at a corner."""
    if not (overhang := float(container.overhang or 0)):
        return []
    needed = DEFAULT_SUPPORT + 1e-6 if problem.min_support is None else float(problem.min_support)
    bases = [np.array(item.orientations(), float)[:, :2] for item in problem.items]
    small = np.array([np.maximum(1 - overhang / base, 0).prod(1).min() < needed for base in bases])
    length, width = float(container.length) + overhang, float(container.width) + overhang
    deck = t.Region(low_min=(overhang, overhang, -inf), high_max=(length, width, inf))
    return [t.Within(small, (deck,))] if small.any() else []
