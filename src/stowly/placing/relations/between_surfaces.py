"""FirePlace's constraints between one surface of the object and one of an anchor, as a vision model chose them."""

from dataclasses import replace

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.placing.outline import Constraint
from stowly.placing.scene.plan_view import PLAN, quarter_turns, yaw_of
from stowly.placing.scene.poses import Poses, Scores, Term, everywhere, excess
from stowly.placing.wording import plainly
from stowly.scenes.surfaces import Surface

PAPER_KINDS = ("close_to", "far_from", "above", "parallel", "in_front_plane")


def surface_term(constraint: Constraint, ours: Surface, theirs: Surface) -> Term:
    """`ours` is in the body's frame and `theirs` in view coordinates."""
    low, high = ours.flat_bounds
    own = ours.lift(np.array([low + (high - low) * (u, v) for u in (0, 0.5, 1) for v in (0, 0.5, 1)]))
    targets = np.vstack([theirs.faces.sample(60), *theirs.rings()])[:120]
    middle = theirs.faces.centroid

    def points(poses: Poses) -> FloatArray:
        plan = poses.in_plan(own[:, PLAN])
        return np.stack([plan[..., 0], poses.bottom[:, None] + own[:, 1], plan[..., 1]], axis=-1)

    def distance(poses: Poses) -> FloatArray:
        near, far = (points(poses) - middle).astype("f4"), (targets - middle).astype("f4")
        squared = [((far**2).sum(1) - 2 * point @ far.T).min(1) + (point**2).sum(1) for point in near.swapaxes(0, 1)]
        return np.sqrt(excess(np.min(squared, axis=0)))

    def measure(poses: Poses) -> Scores:
        pull = 0.2 * np.linalg.norm(points(poses).mean(1) - middle, axis=1)
        if constraint.kind == "above":
            return excess(targets[:, 1].max() - points(poses)[..., 1].min(1)), pull
        if constraint.kind == "in_front_plane":
            return excess(theirs.offset - (points(poses) @ theirs.normal).min(1)), pull
        if constraint.kind == "parallel":
            plan = ours.normal[0] * poses.right + ours.normal[2] * poses.front
            angle = np.arccos(abs(plan @ theirs.normal[PLAN] + ours.normal[1] * theirs.normal[1]).clip(0, 1))
            return angle, angle
        miss = distance(poses) - (constraint.distance or 0)
        if constraint.kind == "far_from":
            return excess(-miss), 0.0
        return abs(miss) if constraint.bound == "about" else excess(miss), pull

    term = Term(measure, name=constraint.meaning(), words=plainly(constraint))
    turns = everywhere(quarter_turns(float(yaw_of(theirs.normal[PLAN]))))
    return replace(term, unit="degrees", tolerance=0.05, yaws=turns) if constraint.kind == "parallel" else term
