"""Choosing the things that a sentence's phrases mean, all together: by words, by relations, and by what is in view."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, takewhile

import numpy as np

from stowly.core.errors import InputError
from stowly.placing.errors import AmbiguousAnchor
from stowly.placing.grounding.names import (
    SIZES,
    Costs,
    confirms,
    is_guess,
    matches,
    named_exactly,
    role_of,
    room_marks,
    size_of,
)
from stowly.placing.grounding.shelves import is_one_board
from stowly.placing.grounding.viewpoint import UNSEEN, Viewpoint
from stowly.placing.outline import Constraint, Outline, Reference
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import right_of
from stowly.placing.vocabulary import describe, in_group, split_words
from stowly.scenes.transforms import unit

Binding = Mapping[Reference, SceneObject]
Chooser = Callable[[Reference, Sequence[SceneObject]], SceneObject | None]

_NOT_THAT_ONE = 0.7
_JUST_PLACED = 0.25
_TOO_NARROW = 0.8
_MOST_CANDIDATES = 24
_BEAM = 24
_DISTANT_KINDS = ("facing", "facing_away", "far_from", "opposite", "parallel", "perpendicular", "aligned")
_HOLDS = 0.75


@dataclass
class Anchors:
    """`chooser` is a vision model's choice; `always_look` asks it even where names would do.

    `recognised` has, for a noun, the names of the things that a vision model took for it, each with its doubt.
    """

    viewpoint: Viewpoint
    outline: Outline
    copies: Sequence[SceneObject]
    pinned: Mapping[str, SceneObject]
    chooser: Chooser | None = None
    always_look: bool = False
    least_width: float = 0.0  # Of the object, which must fit between two things.
    recognised: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.layout = self.viewpoint.layout
        self._named: dict[Reference, Costs] = {}

    def bindings(self) -> list[tuple[float, Binding]]:
        """The likeliest readings of all the phrases, best first. Things in one sentence are near each other."""
        uses: dict[Reference, Constraint] = {}
        for constraint in self.outline.constraints:
            for reference in constraint.references:
                if not role_of(reference) or reference.phrase.lower() in self.pinned:
                    uses.setdefault(reference, constraint)
        beam: list[tuple[float, dict[Reference, SceneObject]]] = [(0.0, {})]
        for reference, use in sorted(uses.items(), key=lambda item: _is_distant(item[1])):
            weight, grown = 0.03 if _is_distant(use) else 0.35, []
            for thing, own in self.candidates(reference, use).items():
                for cost, bound in beam:
                    apart = min((thing.gap(other) for other in bound.values()), default=0.0)
                    same = any(thing is other and self._distinct(reference, said) for said, other in bound.items())
                    added = own + weight * (min(apart, 6) + min(apart, 0.3)) + 0.5 * same
                    grown.append((cost + added, bound | {reference: thing}))
            beam = sorted(grown, key=lambda entry: entry[0])[:_BEAM]
        return sorted(((cost + self._discord(bound), bound) for cost, bound in beam), key=lambda entry: entry[0])

    def _discord(self, bound: Binding) -> float:
        """Of several windows, "the armchair by the window" means the one that the armchair is by."""
        cost = 0.0
        for c in self.outline.constraints:
            anchor, second, described = (bound.get(r) if r else None for r in (c.anchor, c.second, c.describes))
            if anchor and described:
                cost += 0.5 * min(self.misfit(described, c, anchor), 1)
            if anchor and second and c.kind == "between" and anchor.gap(second) < self.least_width:
                cost += _TOO_NARROW
        return cost

    def _distinct(self, first: Reference, second: Reference) -> bool:
        """Two phrases may be one thing ("the dining table ... facing the table"), unless one places the other."""
        pairs = [{c.anchor, other} for c in self.outline.constraints for other in (c.second, c.describes)]
        return {first, second} in pairs or "other" in f"{first.phrase} {second.phrase}".split()

    def candidates(self, reference: Reference, use: Constraint | None = None) -> Costs:
        costs = {thing: cost + self.viewpoint.obscurity(thing) for thing, cost in self.named(reference).items()}
        costs = dict(sorted(costs.items(), key=lambda item: item[1])[: 4 * _MOST_CANDIDATES])
        if reference.phrase.lower() in self.pinned:
            return costs
        costs = self._qualified(reference, costs)
        before_noun = takewhile(lambda word: word not in reference.words[-1:], split_words(reference.phrase))
        if any(in_group(word, "unoccupied") for word in before_noun):
            loads = {thing: sum(map(thing.carries, self.layout.objects)) for thing in costs}
            costs = {t: cost + _NOT_THAT_ONE * (loads[t] > min(loads.values())) for t, cost in costs.items()}
        if reference.count != 1 and use is not None and use.kind not in ("contact", "inside"):
            costs = self._groups(costs, 2 if use.kind == "between" and use.second is None else reference.count, use)
        for pick in reference.picks:
            counts_shelves = use is not None and use.shelf is not None and pick in ("up", "down", "middle")
            costs = (self._with_shelf if counts_shelves else self._picked)(costs, pick, reference.rank)
        return dict(sorted(costs.items(), key=lambda item: item[1])[:_MOST_CANDIDATES])

    def _qualified(self, reference: Reference, costs: Costs) -> Costs:
        """With the cost of not being as its qualifiers say, or as the words after it may."""
        trailing = [c for c in self.outline.constraints if c.describes == reference and len(costs) > 1]
        for qualifier in (*reference.qualifiers, *trailing):
            if qualifier.kind == "at" and qualifier.anchor is None:
                for side in qualifier.sides:
                    costs = self._picked(costs, side, 1)
                continue
            misfits = self.misfits(list(costs), qualifier)
            if qualifier not in trailing and min(misfits) > 2 * _HOLDS:
                raise AmbiguousAnchor(f'Nothing in the scene is "{reference.phrase}".', reference.phrase)
            costs = {thing: cost + misfit for (thing, cost), misfit in zip(costs.items(), misfits, strict=True)}
        return costs

    def named(self, reference: Reference) -> Costs:
        if reference not in self._named:
            self._named[reference] = self._look_up(reference)
        return self._named[reference]

    def _look_up(self, reference: Reference) -> Costs:
        if pinned := self.pinned.get(reference.phrase.lower()):
            return {pinned: 0.0}
        if exact := named_exactly(self.layout, reference):
            return dict.fromkeys(exact, 0.0)
        costs = self._by_likeness(reference) or self._by_words(reference)
        if not costs:
            raise AmbiguousAnchor(self._not_found(reference), reference.phrase)
        return {thing: cost - _JUST_PLACED * thing.just_placed for thing, cost in costs.items()}

    def _by_likeness(self, reference: Reference) -> Costs:
        """For "the others" and "the red one": things of the object's own kind."""
        asked, copies = describe(reference.words), dict.fromkeys(self.copies, 0.0)
        if reference.words and asked.head != "one":
            # "The other chair" is like this one, whatever it is named.
            is_other = "other" in reference.phrase.lower().split()
            return copies if is_other and not matches(self.layout, reference.words) else {}
        kin = matches(self.layout, split_words(describe(self.outline.subject).head)) if self.outline.subject else {}
        costs = {thing: cost + 0.1 for thing, cost in kin.items()} | copies
        return {t: cost + 0.35 * sum(not confirms(t, term) for term in asked.modifiers) for t, cost in costs.items()}

    def _by_words(self, reference: Reference) -> Costs:
        if not reference.words:
            return {}
        costs = matches(self.layout, reference.words)
        if doubts := self.recognised.get(describe(reference.words).head):
            return {thing: cost + doubts[thing.name] for thing, cost in costs.items() if thing.name in doubts}
        unsure = is_guess(self.layout, reference.words, costs)
        if self.chooser and (self.always_look or unsure):
            chosen = self.chooser(reference, [t for t in self.layout.objects if t not in self.layout.architecture])
            return {} if chosen is None else {chosen: 0.0}
        if costs and unsure:
            likeliest = sorted(costs, key=lambda thing: costs[thing] + self.viewpoint.obscurity(thing))
            candidates = [thing.to_dict() for thing in likeliest[:_MOST_CANDIDATES]]
            raise AmbiguousAnchor.among(
                reference.phrase, "is not certain from the names in the scene. Perhaps", candidates
            )
        return costs

    def _not_found(self, reference: Reference) -> str:
        kinds = list(dict.fromkeys(thing.label or thing.name for thing in self.layout.objects))
        fix = "Use one of those" if self.layout.scene.labels else "Describe the nodes with --labels or `stowly label`"
        return (
            f'Nothing in the scene is called "{reference.phrase}". It has: {", ".join(kinds[:25])}'
            f'{", ..." if len(kinds) > 25 else ""}. {fix}, or name the node with --anchor "{reference.phrase}=NODE".'
        )

    def misfits(self, things: list[SceneObject], relation: Constraint) -> list[float]:
        """For each thing, how far it is from standing in `relation` to the best candidate for the relation's anchor."""
        other, role = relation.anchor, role_of(relation.anchor)
        is_own_group = other is not None and not other.words and relation.kind == "inside"  # "the desks in this row"
        if other is None or is_own_group or role in ("floor", "ceiling") or relation.kind == "centred":
            return [0.0] * len(things)
        if role == "room":
            marks = room_marks(self.layout, describe(other.words).head)
            return [min(0.1 * min(map(thing.gap, marks), default=0), _HOLDS) for thing in things]
        if role == "wall":
            return [0.0 if self.layout.backs_onto_wall(thing) else _HOLDS for thing in things]
        terms = [*describe(other.words).heads, *describe(other.words).modifiers]
        labelled = [all(confirms(thing, term) for term in terms) for thing in things]
        if relation.kind == "with" and terms and any(labelled):
            return [0.0 if said else _NOT_THAT_ONE for said in labelled]
        try:
            others = self.candidates(other)
        except AmbiguousAnchor:
            if relation.kind in ("with", "without") or not other.words:  # A feature of which nothing is known.
                return [0.0] * len(things)
            raise
        return self._misfits_among(things, relation, others)

    def _misfits_among(self, things: list[SceneObject], relation: Constraint, others: Costs) -> list[float]:
        if relation.kind == "without":
            served = {_served_by(one, things) for one in others}
            return [1.0 * (thing in served) for thing in things]
        least = min(others.values())
        if relation.kind in ("nearest", "farthest", "far_from"):
            likely = [o for o, cost in others.items() if cost < least + 0.3]
            away = np.array([min(t.gap(o) + 0.2 * np.linalg.norm(t.centre - o.centre) for o in likely) for t in things])
            return list(self._ranked(things, away if relation.kind == "nearest" else -away, 1))
        misfits = [
            min(self.misfit(thing, relation, o) + 0.5 * (cost - least) for o, cost in others.items())
            for thing in things
        ]
        if relation.second is not None:
            further = self.misfits(things, replace(relation, anchor=relation.second, second=None))
            return [(first + second) / 2 for first, second in zip(misfits, further, strict=True)]
        return misfits

    def misfit(self, thing: SceneObject, relation: Constraint, other: SceneObject) -> float:
        if thing is other:
            return 3.0
        gap, offset = thing.gap(other), thing.centre - other.centre
        if thing.carries(other):
            return 0.0
        if relation.kind in ("above", "under"):
            higher = thing.middle > other.middle
            return min(0.5 * float(np.linalg.norm(offset)), 2) + (higher != (relation.kind == "above"))
        if relation.kind in ("side", "at") and relation.sides:
            way = self.viewpoint.direction(other, relation.sides[0])
            return min(0.3 * gap + 0.15 * abs(float(offset @ right_of(way))), 2) + float(unit(offset) @ way < 0.3)
        if relation.kind in ("facing", "opposite"):
            front = self.layout.front(thing)
            return 0.03 * gap + (0.4 if front is None else 0.6 * (1 + float(unit(offset) @ front)))
        if relation.kind in ("contact", "inside"):
            return 0.0 if other.carries(thing) else min(0.5 + gap, 2)
        next_to = relation.kind in ("close_to", "against") and not relation.loose
        return min((0.7 if next_to else 0.5) * gap + 0.4 * (relation.kind == "with"), 2)

    def describes(self, relation: Constraint, bound: Binding) -> bool:
        """Whether words such as "by the window" were about the anchor before them, not about the object."""
        assert relation.describes is not None
        if relation.anchor is None:  # "on the left" picks one out only if there is another in view.
            costs = sorted(c + self.viewpoint.obscurity(t) for t, c in self.named(relation.describes).items())
            return not relation.describes.words or (len(costs) > 1 and costs[1] < costs[0] + 0.8 * UNSEEN)
        thing, other = bound.get(relation.describes), bound.get(relation.anchor)
        if thing is None or other is None or thing.carries(other):
            return False
        is_support = any(
            c.kind in ("contact", "inside", "at") and c.anchor == relation.describes for c in self.outline.constraints
        )
        rivals = [t for t in self.named(relation.describes) if t.name != thing.name and t not in thing.members]
        ends = [bound[reference] for reference in relation.references if reference in bound]
        return (is_support or bool(rivals)) and all(self.misfit(thing, relation, end) < _HOLDS for end in ends)

    def _groups(self, costs: Costs, count: int | None, use: Constraint) -> Costs:
        things = sorted(costs, key=costs.__getitem__)[:_MOST_CANDIDATES]
        if count == 2 and len(things) > 1:
            return self._pairs({thing: costs[thing] for thing in things}, use.kind == "between")
        if len(things) < (count or 1) or (use.kind == "between" and use.second is None):
            phrase = use.anchor.phrase if use.anchor else ""
            raise InputError(f'"{phrase}" should be {count} things, but only {things[0].title} fits.')
        groups: dict[frozenset[SceneObject], float] = {}
        for first in things[:6]:
            around = sorted((t for t in things if costs[t] < costs[first] + UNSEEN / 2), key=first.gap)
            members = around[:count] if count else [t for t in around if first.gap(t) < 0.3 + 2 * first.length]
            if not count and self.layout.holder(first)[0] == "surface":  # "The books" are on one shelf.
                members = [t for t in members if abs(t.bottom - first.bottom) < 0.1]
            groups.setdefault(frozenset(members), costs[first])
        return {SceneObject.group([t for t in things if t in members]): cost for members, cost in groups.items()}

    def _pairs(self, costs: Costs, flanking: bool) -> Costs:
        """Two that flank the object need room between them, with no third of their kind in it."""
        pairs = {}
        for one, other in combinations(costs, 2):
            gap = one.gap(other)
            thirds = (third for third in costs if max(third.gap(one), third.gap(other)) < gap)
            is_tight = flanking and (gap < self.least_width or any(thirds))
            pairs[one, other] = (costs[one] + costs[other]) / 2 + 0.15 * gap + _TOO_NARROW * is_tight
        return {SceneObject.group(pair): pairs[pair] for pair in sorted(pairs, key=pairs.__getitem__)[:8]}

    def _with_shelf(self, costs: Costs, pick: str, rank: int) -> Costs:
        """ "The second shelf" is the second of several boards, or is in a unit, which counts its own."""
        boards = {thing: cost for thing, cost in costs.items() if is_one_board(thing)}
        units = {thing: cost for thing, cost in costs.items() if thing not in boards}
        return units if units and len(boards) < max(rank, 2) else units | self._picked(boards, pick, rank)

    def _picked(self, costs: Costs, pick: str, rank: int) -> Costs:
        misfits = self._ranked(list(costs), self._keys(costs, pick), rank)
        return {thing: cost + misfit for (thing, cost), misfit in zip(costs.items(), misfits, strict=True)}

    def _keys(self, costs: Costs, pick: str) -> np.ndarray:
        """For each thing, a number that is least for the one that a word such as "left" or "tallest" picks."""
        viewpoint, first = self.viewpoint, min(costs, key=costs.__getitem__)
        sign = 1 if pick in ("left", "near", "down") else -1
        if pick in SIZES:
            return -np.array([size_of(thing, SIZES[pick][0]) for thing in costs]) * SIZES[pick][1]
        if pick in ("up", "down"):
            return sign * np.array([thing.top for thing in costs])
        if viewpoint.on_screen(first, pick).any():
            return sign * 10 * np.array([viewpoint.across_picture(thing) for thing in costs])
        centres = np.array([thing.centre for thing in costs])
        if pick in ("near", "far") and viewpoint.eye is not None:
            return sign * np.linalg.norm(centres - viewpoint.eye, axis=1)
        if pick == "middle":
            seen = np.array([cost < costs[first] + UNSEEN / 2 for cost in costs.values()])
            return np.linalg.norm(centres - centres[seen].mean(0), axis=1)
        on_one_wall = self.layout.backs_onto_wall(viewpoint.frame_of(first))
        keys = -centres @ viewpoint.direction(first if on_one_wall else None, pick)  # type: ignore[arg-type]
        are_level = np.ptp(keys) < 0.1 and pick in ("left", "right")
        return -sign * centres @ right_of(viewpoint.forward) if are_level else keys

    def _ranked(self, things: list[SceneObject], keys: np.ndarray, rank: int) -> np.ndarray:
        """No cost for the thing whose key has that rank among those in view, nor for any that ties with it."""
        obscurity = np.array([self.viewpoint.obscurity(thing) for thing in things])
        rivals = np.sort(keys[obscurity < obscurity.min() + 0.8 * UNSEEN])
        if rank > len(rivals):
            raise InputError(f"There is no number {rank} among {len(rivals)} such things as {things[0].title}.")
        return np.where(abs(keys - rivals[rank - 1]) < 0.05, 0.0, _NOT_THAT_ONE)


def _is_distant(use: Constraint) -> bool:
    return use.kind in _DISTANT_KINDS or use.negated


def _served_by(one: SceneObject, things: list[SceneObject]) -> SceneObject | None:
    """The thing that has it: a plate's mat, a chair's desk."""
    nearest = min(
        things, key=lambda thing: (not thing.carries(one), thing.gap(one), np.linalg.norm(thing.centre - one.centre))
    )
    return nearest if nearest.gap(one) < 0.5 else None
