"""The search for poses. Contact fixes height and tilt, so only a point on a patch and a yaw are left to choose."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.placing.errors import Contradiction, NoRoom
from stowly.placing.scene.body import Body
from stowly.placing.scene.patches import Patch, WallPatch, grid
from stowly.placing.scene.plan_view import PLAN, quarter_turns
from stowly.placing.scene.poses import Poses, Term
from stowly.placing.solving.physics import Physics
from stowly.placing.wording import in_words
from stowly.scenes.scene import bounds_of

_COARSE_POINTS, _FINE_POINTS = 500, 1200
_FINEST_METRES = 0.006
_PROMISING = 0.5  # Poses within this cost of the best get a finer grid, and count as alternatives.
_MOST_TRIALS = 2500
_TRIALS_TO_IMPROVE = 80
_MOST_PATCHES = 8


@dataclass(frozen=True, eq=False)
class Solution:
    patch: Patch
    pose: Poses  # of one
    cost: float

    @property
    def position(self) -> FloatArray:
        return self.pose.position[0]

    @property
    def matrix(self) -> FloatArray:
        return self.pose.body.pose(self.position, float(self.pose.yaw[0]))


@dataclass(frozen=True, eq=False)
class _Batch:
    patch: Patch
    poses: Poses
    cost: FloatArray
    violation: FloatArray  # 0 where every constraint holds
    step: float


class Solver:
    """`hints` are (k, 4) rows of a position and a yaw that are worth trying exactly."""

    def __init__(self, physics: Physics, patches: Sequence[Patch], terms: Sequence[Term], hints: FloatArray, seed: int):
        self.physics, self.patches, self.terms, self.hints = physics, patches, terms, hints
        self.body: Body = physics.body
        self.random = np.random.default_rng(seed)
        self.obstacles = Counter[int]()
        self._found = list[Solution]()
        self._batches: list[_Batch] | None = None

    def solve(self, count: int) -> list[Solution]:
        """Up to `count` valid poses that differ from each other, best first. A later call may ask for more."""
        if self._batches is None:
            self._batches = self._survey()
        while len(self._found) < count:
            limit = self._found[0].cost + _PROMISING if self._found else np.inf
            step_and_solution = self._first_valid(self._batches, limit, _MOST_TRIALS // (5 if self._found else 1))
            if step_and_solution is None:
                break
            self._found.append(self._improved(*step_and_solution))
        if not self._found:
            raise self._why_not(self._batches)
        return sorted(self._found, key=lambda solution: solution.cost)

    def residuals(self, solution: Solution) -> list[tuple[Term, float]]:
        return [(term, float(np.ravel(term.measure(solution.pose)[0])[0])) for term in self.terms if term.name]

    def allows(self, solution: Solution) -> bool:
        """Whether another solver's solution is held as these patches would hold it, and meets these terms."""
        theirs = solution.patch
        same = (p for p in self.patches if p.thing.name == theirs.thing.name and p.surface.coincides(theirs.surface))
        is_same_way_up = np.allclose(solution.pose.body.to_body, self.body.to_body)
        return is_same_way_up and any(self._score(patch, solution.pose)[1][0] == 0 for patch in same)

    def _survey(self) -> list[_Batch]:
        share = max(1, len(self.patches) // 4)
        coarse = [
            self._batch(p, *grid(p.bounds, max(_COARSE_POINTS // share, 60), _FINEST_METRES)) for p in self.patches
        ]
        coarse = [batch for batch in coarse if len(batch.poses)]
        # A coarse point may miss a constraint by up to its step and still be next to a good pose.
        scores = [batch.cost + 3 * np.maximum(batch.violation - batch.step, 0) - batch.step for batch in coarse]
        best, batches = min((score.min() for score in scores), default=0), list(coarse)
        for index in np.argsort([score.min() for score in scores])[:_MOST_PATCHES]:
            batch, score = coarse[index], scores[index]
            if score.min() > best + 2 * _PROMISING:
                break
            patch, good = batch.patch, batch.poses.position[score <= score.min() + _PROMISING]
            region = bounds_of(patch.coordinates(good, self.body)) + np.array([[-1], [1]]) * batch.step
            points, step = grid(region.clip(*patch.bounds), _FINE_POINTS, _FINEST_METRES)
            batches.append(fine := self._batch(patch, points, step))
            if len(fine.poses) and fine.violation.min() < step:  # A length or a slot may lie between its points.
                nearly = np.where(fine.violation < step, fine.cost + 3 * fine.violation, np.inf).argmin()
                around = patch.coordinates(fine.poses.position[[nearly]], self.body) + np.array([[-step], [step]])
                batches.append(self._batch(patch, *grid(around, _COARSE_POINTS, _FINEST_METRES)))
            if len(self.hints):
                batches.append(self._batch(patch, patch.coordinates(self.hints[:, :3], self.body), step))
        return batches

    def _batch(self, patch: Patch, points: FloatArray, step: float, yaw: float | None = None) -> _Batch:
        positions = patch.positions(points, self.body)
        yaws = self._yaws(patch, positions) if yaw is None else np.full((len(positions), 1), yaw)
        poses = Poses(self.body, patch.surface, np.repeat(positions, yaws.shape[1], 0), yaws.ravel())
        cost, violation = self._score(patch, poses) if len(poses) else (np.zeros(0), np.zeros(0))
        return _Batch(patch, poses, cost + 1e-4 * self.random.random(len(poses)), violation, step)

    def _yaws(self, patch: Patch, positions: FloatArray) -> FloatArray:
        if isinstance(patch, WallPatch):
            return np.full((len(positions), 1), patch.yaw)
        columns = [np.tile(quarter_turns(patch.yaw), (len(positions), 1))]
        columns += [term.yaws(positions[:, PLAN]) for term in self.terms if term.yaws and len(positions)]
        yaws = np.hstack(columns)
        _, distinct = np.unique(np.round(np.exp(1j * yaws[:: len(yaws) // 3 + 1]), 2), axis=1, return_index=True)
        return yaws[:, np.sort(distinct)] if len(yaws) else yaws

    def _score(self, patch: Patch, poses: Poses) -> tuple[FloatArray, FloatArray]:
        overhang = patch.overhang(poses)
        cost, violation = patch.cost + 2 * overhang, 0.1 * np.maximum(overhang - patch.most_overhang, 0)
        for term in self.terms:
            residual, preference = term.measure(poses)
            cost = cost + preference
            if term.name:
                violation = violation + np.maximum(residual - term.tolerance, 0)
        return cost, violation

    def _first_valid(self, batches: list[_Batch], limit: float, trials: int) -> tuple[float, Solution] | None:
        """The cheapest pose under `limit` that physics accepts, and the step of the grid that it came from."""
        rows = [np.flatnonzero((b.violation == 0) & (b.cost < limit) & self._new(b.poses)) for b in batches]
        if not sum(map(len, rows)):
            return None
        owners = np.repeat(np.arange(len(batches)), [len(chosen) for chosen in rows])
        order = np.argsort(np.concatenate([batch.cost[chosen] for batch, chosen in zip(batches, rows, strict=True)]))
        if len(order) > trials > _TRIALS_TO_IMPROVE:  # Half the trials for the best, half spread over the rest.
            others = order[trials // 2 :]
            order = np.append(
                order[: trials // 2], others[np.sort(self.random.permutation(len(others))[: trials // 2])]
            )
        for owner, row in zip(owners[order[:trials]], np.concatenate(rows)[order[:trials]], strict=True):
            batch = batches[owner]
            patch, position, yaw = batch.patch, batch.poses.position[row], float(batch.poses.yaw[row])
            rest = self.physics.settle(position, yaw, patch.towards, patch.uneven)
            if rest is None:
                self.obstacles[self.physics.obstacle] += 1
                batch.cost[row] = np.inf
                continue
            pose = Poses(self.body, patch.surface, rest[None], np.array([yaw]))
            cost, violation = self._score(patch, pose)
            if violation[0] == 0:
                # Perching on something else is valid, but the surface itself was asked for.
                return batch.step, Solution(patch, pose, float(cost[0] + abs((rest - position) @ patch.towards)))
        return None

    def _new(self, poses: Poses) -> np.ndarray:
        apart = np.ones(len(poses), bool)
        for solution in self._found:
            away = np.linalg.norm(poses.position - solution.position, axis=1)
            apart &= away > np.clip(0.5 * self.body.length, 0.08, 0.35)
        return apart

    def _improved(self, step: float, solution: Solution) -> Solution:
        while step > _FINEST_METRES:
            step /= 3
            offsets = np.stack(np.meshgrid(*[np.arange(-4, 5) * step] * 2), axis=-1).reshape(-1, 2)
            points = solution.patch.coordinates(solution.pose.position, self.body) + offsets
            batch = self._batch(solution.patch, points, step, float(solution.pose.yaw[0]))
            better = self._first_valid([batch], solution.cost - 1e-3, _TRIALS_TO_IMPROVE)
            solution = better[1] if better and better[1].cost < solution.cost else solution
        return solution

    def _why_not(self, batches: list[_Batch]) -> NoRoom:
        width, height, depth = map(in_words, self.body.size)
        size = f"The object ({width} wide, {height} high, {depth} deep)"
        if self.obstacles:
            owners = self.physics.layout.owners
            names = dict.fromkeys(owners[node].title for node, _ in self.obstacles.most_common(3) if node >= 0)
            in_the_way = f" In the way: {', '.join(names)}." if names else ""
            return NoRoom(f"{size} collides or topples wherever the words allow.{in_the_way}")
        if not (batches := [batch for batch in batches if len(batch.poses)]):
            return NoRoom(f"{size} has no open surface to touch there.")
        batch = min(batches, key=lambda batch: batch.violation.min())
        nearest, support = Solution(batch.patch, batch.poses[[int(batch.violation.argmin())]], 0), batch.patch.thing
        if broken := [f'"{t.words}"' for t, residual in self.residuals(nearest) if residual > t.tolerance]:
            return Contradiction(f"No place on {support.title} is {' and '.join(dict.fromkeys(broken))}, as asked.")
        return NoRoom(f"{size} would overhang {support.title}.")
