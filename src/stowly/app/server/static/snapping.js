// Where a dragged piece comes to rest. A cuboid here is [x, y, z, length, width, height], as in a plan.
import { exact } from "./amounts.js";

const PULL = 0.25; // Of the piece's shorter side: how near a face must be to draw it.
const HAIR = 1e-9;

export function around(cuboids) {
  const extreme = (pick, part) =>
    [0, 1, 2].map((axis) => cuboids.reduce((best, one) => pick(best, part(one, axis)), part(cuboids[0], axis)));
  const [low, high] = [
    extreme(Math.min, (one, axis) => one[axis]),
    extreme(Math.max, (one, axis) => one[axis] + one[axis + 3]),
  ];
  return [...low, ...high.map((end, axis) => exact(end - low[axis]))];
}

const meets = (one, other, axis, margin = -HAIR) =>
  one[axis] < other[axis] + other[axis + 3] + margin && other[axis] < one[axis] + one[axis + 3] + margin;

export const inside = (piece, size) =>
  piece.map((value, axis) => (axis < 3 ? Math.max(0, Math.min(value, exact(size[axis] - piece[axis + 3]))) : value));

/** Drawn to the walls and to the faces of the `others`, and then let down. */
export function settled(wanted, others, size) {
  const piece = inside(wanted, size);
  const pull = Math.min(PULL * Math.min(piece[3], piece[4]), size[1] / 10);
  const near = others.filter((other) => meets(piece, other, 0, pull) && meets(piece, other, 1, pull));
  const grain = 10 ** (Math.floor(Math.log10(Math.max(...size))) - 3);
  for (const axis of [0, 1]) {
    const [at, edge] = [piece[axis], piece[axis + 3]];
    const faces = [0, size[axis], ...near.flatMap((other) => [other[axis], other[axis] + other[axis + 3]])];
    const places = faces
      .flatMap((face) => [face, face - edge])
      .filter((place) => place >= 0 && place + edge <= size[axis] + HAIR);
    const nearest = places.reduce(
      (best, place) => (Math.abs(place - at) < Math.abs(best - at) ? place : best),
      Infinity,
    );
    piece[axis] = exact(Math.abs(nearest - at) <= pull ? nearest : Math.floor(at / grain) * grain);
  }
  return letDown(piece, near, size);
}

/** At the lowest level that has room for it. Where none has, it takes the floor, and what is there must make way. */
export function letDown(wanted, others, size) {
  const piece = wanted.with(2, 0);
  const column = others.filter((other) => meets(piece, other, 0) && meets(piece, other, 1)).sort((a, b) => a[2] - b[2]);
  for (const other of column) if (meets(piece, other, 2)) piece[2] = exact(other[2] + other[5]);
  return piece[2] + piece[5] > size[2] + HAIR ? piece.with(2, 0) : piece;
}

/** Whether it overlaps nothing and has most of its base supported. The verifier has the last word. */
export function looksSound(piece, others, leastSupport) {
  const column = others.filter((other) => meets(piece, other, 0) && meets(piece, other, 1));
  const shared = (other, axis) =>
    Math.min(piece[axis] + piece[axis + 3], other[axis] + other[axis + 3]) - Math.max(piece[axis], other[axis]);
  const carriers = column.filter((other) => Math.abs(other[2] + other[5] - piece[2]) < HAIR);
  const area = carriers.reduce((sum, other) => sum + shared(other, 0) * shared(other, 1), 0);
  return (
    !column.some((other) => meets(piece, other, 2)) && (!piece[2] || area >= leastSupport * piece[3] * piece[4] - HAIR)
  );
}
