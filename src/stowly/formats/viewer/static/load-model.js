// One loaded container in 3D. Inside it, coordinates are the plan's: x towards the door, y to the right, z up.
import { BackSide, Box3, BoxGeometry, BufferGeometry, EdgesGeometry, Group } from "viewer/vendor/three.js";
import { LineBasicMaterial, LineLoop, LineSegments, Mesh, MeshBasicMaterial, Vector3 } from "viewer/vendor/three.js";
import { Boxes, firstHit } from "viewer/boxes.js";

const GREY = [0.86, 0.88, 0.91];
// In the order of a BoxGeometry's faces: door end, front wall, right, left, roof, floor.
const WALLS = [0xeef1f5, 0xe8ecf1, 0xf5f7fa, 0xf5f7fa, 0xf5f7fa, 0xd9e0e8];

const UNIT_CUBE = new BoxGeometry().translate(0.5, 0.5, 0.5);
const UNIT_EDGES = new EdgesGeometry(UNIT_CUBE);
const OBSTACLE = new MeshBasicMaterial({ color: 0x6b7786 });
const [DECK, DECK_EDGES] = [new MeshBasicMaterial({ color: 0xc9a66b }), new LineBasicMaterial({ color: 0x6b5530 })];
// Voids lie inside the load, so their outlines show through it.
const TO_SECURE = new LineBasicMaterial({ color: 0xd9480f, depthTest: false, transparent: true });

function spanning(shape, [low, high]) {
  shape.position.set(...low);
  shape.scale.set(...high.map((end, axis) => end - low[axis]));
  return shape;
}

const channels = (colour) => [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16) / 255);

export class LoadModel extends Group {
  #boxes;
  #shell = new Group();
  #door = new LineLoop(new BufferGeometry(), new LineBasicMaterial({ color: 0x1d2733 }));
  #fittings = new Group();
  #outlines = new Group();
  #solid = [];

  /** Grey boxes are nearly clear by default, so that lit ones show their own shape through them. */
  constructor(ghostOpacity = 0.14) {
    super();
    this.#boxes = new Boxes(ghostOpacity);
    // A hair larger than the inside, or boxes against a wall would flicker through it.
    const cube = new BoxGeometry(1.001, 1.001, 1.001).translate(0.5, 0.5, 0.5);
    this.#shell.add(
      new Mesh(
        cube,
        WALLS.map((color) => new MeshBasicMaterial({ color, side: BackSide, depthWrite: false })),
      ),
      new LineSegments(new EdgesGeometry(cube), new LineBasicMaterial({ color: 0x8593a3 })),
      this.#door,
    );
    this.add(this.#shell, this.#boxes, this.#fittings, this.#outlines);
    this.rotateX(-Math.PI / 2).updateMatrixWorld(true); // three.js has Y up.
  }

  setContainer(container, items) {
    this.container = container;
    this.tints = items.map((item) => channels(item.colour));
    this.#shell.scale.set(...container.size);
    this.#fittings.clear();
    for (const bounds of container.obstacles) this.#fittings.add(spanning(new Mesh(UNIT_CUBE, OBSTACLE), bounds));
    this.#shell.visible = container.deck === null;
    if (container.deck) this.#addDeck(container);
    this.#door.visible = Boolean(container.door);
    if (!container.door) return;
    const [width, height] = container.door.map((edge, index) => Math.min(1, edge / container.size[index + 1]));
    const corners = [
      [-1, 0],
      [1, 0],
      [1, 1],
      [-1, 1],
    ].map(([y, z]) => new Vector3(1.001, (1 + y * width) / 2, z * height));
    this.#door.geometry.setFromPoints(corners);
  }

  #addDeck({ size: [length, width], deck, overhang }) {
    const bounds = [
      [overhang, overhang, -deck],
      [length - overhang, width - overhang, 0],
    ];
    this.#fittings.add(spanning(new Mesh(UNIT_CUBE, DECK), bounds), spanning(new LineSegments(UNIT_EDGES, DECK_EDGES), bounds));
  }

  /** Draw the first `count` boxes. Those that `isLit` refuses are grey and see-through. */
  paint({ count = this.container.kinds.length, isLit = () => true, isBold = () => false, isHatched = () => false }) {
    const [solid, ghosts] = [[], []];
    // Last loaded first: those are usually nearest, so the pixels that they hide are never shaded.
    for (let box = count - 1; box >= 0; box--) {
      const lit = isLit(box);
      const tint = lit ? this.tints[this.container.kinds[box]] : GREY;
      (lit ? solid : ghosts).push({ box, tint, bold: isBold(box), hatched: isHatched(box) });
    }
    this.#boxes.show(this.container.boxes, solid, ghosts, this.container.axes);
    this.#solid = solid.map(({ box }) => box);
    this.ghosts = ghosts.map(({ box }) => box);
  }

  /** Outline these entries of the securing list. Returns their labels: [{ text, point }]. */
  outline(securing) {
    this.#outlines.clear();
    return securing.map(({ label, bounds: [low, high] }) => {
      this.#outlines.add(spanning(new LineSegments(UNIT_EDGES, TO_SECURE), [low, high]));
      return { text: label, point: this.point(low.map((start, axis) => (start + high[axis]) / 2)) };
    });
  }

  /** The box under a ray: a coloured one if there is any, since those show through the grey. */
  pick(raycaster) {
    const ray = raycaster.ray.clone().applyMatrix4(this.matrixWorld.clone().invert());
    return firstHit(this.container.boxes, this.#solid, ray) ?? firstHit(this.container.boxes, this.ghosts, ray);
  }

  /** A point or a direction of the plan, in three.js's frame. */
  point(coordinates) {
    return this.localToWorld(new Vector3(...coordinates));
  }

  bounds(low = [0, 0, -(this.container.deck ?? 0)], high = this.container.size) {
    return new Box3().setFromPoints([this.point(low), this.point(high)]);
  }

  /** The low and the high corner around boxes `start` up to `stop`. */
  around(start, stop) {
    const [low, high] = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
    for (let at = 6 * start; at < 6 * stop; at += 6) {
      for (let axis = 0; axis < 3; axis++) {
        low[axis] = Math.min(low[axis], this.container.boxes[at + axis]);
        high[axis] = Math.max(high[axis], this.container.boxes[at + axis] + this.container.boxes[at + 3 + axis]);
      }
    }
    return [low, high];
  }

  /** Words that tell the two ends apart: [{ text, point }]. */
  landmarks() {
    if (this.container.deck !== null) return [];
    const [length, width, height] = this.container.size;
    const door = this.container.door ? [{ text: "Door", point: this.point([length, width / 2, 0]) }] : [];
    return [{ text: "Front wall", point: this.point([0, width / 2, 1.05 * height]) }, ...door];
  }
}
