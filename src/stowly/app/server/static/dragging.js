// Dragging the selected box, or its block, in the 3D view.
import { PieceInHand } from "./markers.js";
import { looksSound, settled } from "./snapping.js";

const USUAL_SUPPORT = 0.7;
const LEAST_SLOPE = 0.2; // Below this the floor is seen edge on, and a box is dragged sideways only.

export function allowDragging(work, viewer, moves) {
  const inHand = new PieceInHand(viewer);
  viewer.stage.onGrab = (raycaster) => {
    const { model, selected, container } = viewer;
    if (selected === null || moves.isWaiting || moves.hindrance(selected)) return null;
    if (!moves.piece().includes(model.pick(raycaster))) return null;
    const [start, others] = [moves.bounds(), moves.others(moves.piece())];
    const pointed = onPlaneThrough(start, model, raycaster);
    const [from, support] = [pointed(raycaster), work.present.limits.min_support ?? USUAL_SUPPORT];
    let at = start;
    return {
      move(now) {
        const to = pointed(now);
        if (!to || !from) return;
        const wanted = start.map((value, axis) => (axis < 2 ? value + to[axis] - from[axis] : value));
        at = settled(wanted, others, container.size);
        inHand.show(at, looksSound(at, others, support));
      },
      async drop() {
        if ((at[0] !== start[0] || at[1] !== start[1]) && viewer.selected === selected) await moves.moveTo(at);
        inHand.hide();
      },
      cancel: () => inHand.hide(),
    };
  };
}

/** A function from a raycaster to the point of the plan that it meets, on a plane through the top of `cuboid`. */
function onPlaneThrough(cuboid, model, first) {
  const toPlan = model.matrixWorld.clone().invert();
  const rayOf = ({ ray }) => ["origin", "direction"].map((part) => ray.clone().applyMatrix4(toPlan)[part].toArray());
  const slopes = rayOf(first)[1].map(Math.abs);
  const axis = slopes[2] > LEAST_SLOPE ? 2 : slopes[0] > slopes[1] ? 0 : 1;
  return (raycaster) => {
    const [origin, direction] = rayOf(raycaster);
    const distance = (cuboid[axis] + cuboid[axis + 3] - origin[axis]) / direction[axis];
    return distance > 0 ? origin.map((start, at) => start + distance * direction[at]) : null;
  };
}
