// Moving boxes by hand: drag, turn, take out, put in and pin. The server checks each move and puts the load in order.
import { byId, element } from "viewer/dom.js";
import { exact } from "./amounts.js";
import { ask, reporting } from "./api.js";
import { PINS, pinsOf } from "./entries.js";
import { amountField } from "./form.js";
import { FaultMarkers, PieceInHand } from "./markers.js";
import { heldPlaces } from "./project-files.js";
import { around, inside, letDown, looksSound, settled } from "./snapping.js";
import { labelOf } from "./words.js";

const FIELDS = ["x", "y", "z", "length", "width", "height"];
const USUAL_SUPPORT = 0.7;
const MOST_FAULTS_MARKED = 60;
const LEAST_SLOPE = 0.2; // Below this the floor is seen edge on, and a box is dragged sideways only.

const cuboidOf = (box) => FIELDS.map((field) => box[field]);
const placed = (box, cuboid) => ({
  ...box,
  ...Object.fromEntries(FIELDS.map((field, at) => [field, exact(cuboid[at])])),
});

export class HandMoves {
  #work;
  #packer;
  #viewer;
  #inHand;
  #atFault = new FaultMarkers();
  /** Whether the selected box brings the rest of its loading step along. */
  #asBlock = false;
  /** The boxes that were last moved together. In their new place they may be in several steps. */
  #lastMoved = [];
  #isWaiting = false;

  /** `makeRule(name)` opens the rule form for an item. */
  constructor(work, packer, viewer, makeRule) {
    [this.#work, this.#packer, this.#viewer, this.makeRule] = [work, packer, viewer, makeRule];
    this.#inHand = new PieceInHand(viewer);
    viewer.model.add(this.#atFault);
    viewer.boxActions = (container, box) => this.#actions(container, box);
    viewer.companions = (box) => this.#piece(box);
    viewer.stage.onGrab = (raycaster) => this.#grab(raycaster);
    viewer.stage.canvas.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (viewer.selected === null || this.#hindrance(viewer.selected) || ctrlKey || metaKey) return;
      if (key === "r") this.#swap(0, 1);
      if (key === "Delete") this.#takeOut();
    });
  }

  /** Follow the viewer to another plan or container. */
  reset() {
    const { faults = [], plan } = this.#work.result;
    const here = faults
      .flatMap(({ boxes }) => (boxes.length > MOST_FAULTS_MARKED ? [] : boxes))
      .filter(([at]) => at === this.#viewer.index);
    this.#atFault.show(here.map(([container, box]) => cuboidOf(plan.containers[container].boxes[box])));
    this.#lastMoved = [];
  }

  get #boxes() {
    return this.#work.result.plan.containers[this.#viewer.index].boxes;
  }

  /** Why nothing can be moved just now, if so. */
  #hindrance(box) {
    if (this.#packer.search) return "Stop the search to move or pin boxes.";
    if (this.#work.outdated.length) return "Update the plan to move or pin boxes.";
    const isIn = ({ rule }) =>
      rule.rule === "loaded" &&
      !rule.pinned &&
      rule.boxes.some((one) => String(cuboidOf(one)) === String(cuboidOf(this.#boxes[box])));
    if (box !== undefined && this.#viewer.isPinned(this.#viewer.index, box) && this.#work.result.plan.rules.some(isIn))
      return "This box is loaded already.";
  }

  #block(box) {
    if (this.#lastMoved.length > 1 && this.#lastMoved.includes(box)) return this.#lastMoved;
    const { start, stop } = this.#viewer.container.steps.find((step) => box < step.stop);
    return Array.from({ length: stop - start }, (_, offset) => start + offset);
  }

  #piece(box = this.#viewer.selected) {
    return this.#asBlock ? this.#block(box) : [box];
  }

  #bounds(piece = this.#piece()) {
    return around(piece.map((box) => cuboidOf(this.#boxes[box])));
  }

  #others(piece) {
    const moving = new Set(piece);
    const obstacles = this.#viewer.container.obstacles.map(([low, high]) => [
      ...low,
      ...high.map((end, axis) => end - low[axis]),
    ]);
    return [...this.#boxes.filter((_, box) => !moving.has(box)).map(cuboidOf), ...obstacles];
  }

  #actions(container, box) {
    const name = this.#boxes[box].item;
    const line = this.#work.present.lines.find((one) => one.name === name);
    const button = (label, onclick, more) => element("button", { onclick, ...more }, label);
    const rule = line && button("Make a rule", () => this.makeRule(name));
    const hindrance = this.#hindrance(box);
    if (hindrance) return [element("p.hint", {}, hindrance), element("div.chips", {}, rule)];
    const held = heldPlaces(this.#work);
    const isHeld = held.some((place) => String(place) === `${container},${box}`);
    const block = this.#block(box).length;
    const onchange = () => ((this.#asBlock = !this.#asBlock), this.#viewer.select(box));
    const bounds = this.#bounds();
    const field = (axis) =>
      amountField(
        labelOf(FIELDS[axis]).replace("From the ", "From "),
        bounds[axis],
        "length",
        this.#work.amounts,
        (at) => {
          this.#moveTo(bounds.with(axis, at ?? 0));
        },
      );
    return [
      block > 1 &&
        element(
          "label.check",
          {},
          element("input", { type: "checkbox", checked: this.#asBlock, onchange }),
          `With its block of ${block}`,
        ),
      element(
        "div.chips",
        {},
        button("Turn", () => this.#swap(0, 1)),
        (line?.rotation === "any" || line?.vertical) && button("Tip", () => this.#swap(0, 2)),
        button("Take out", () => this.#takeOut()),
        button(isHeld ? "Unpin" : "Pin here", () => this.#pin(held, !isHeld)),
        rule,
      ),
      element(
        "details",
        {},
        element("summary", {}, "Drag it, or type its place"),
        element("div.fields", {}, [0, 1, 2].map(field)),
      ),
    ];
  }

  /** The drag that begins under the pointer: { move, drop, cancel }. Null leaves the pointer to the camera. */
  #grab(raycaster) {
    const { model, selected, container } = this.#viewer;
    if (selected === null || this.#isWaiting || this.#hindrance(selected)) return null;
    const piece = this.#piece();
    if (!piece.includes(model.pick(raycaster))) return null;
    const [start, others] = [this.#bounds(piece), this.#others(piece)];
    const pointed = onPlaneThrough(start, model, raycaster);
    const [from, support] = [pointed(raycaster), this.#work.present.limits.min_support ?? USUAL_SUPPORT];
    let at = start;
    const end = () => this.#inHand.hide();
    return {
      move: (now) => {
        const to = pointed(now);
        if (!to || !from) return;
        at = settled(
          start.map((value, axis) => (axis < 2 ? value + to[axis] - from[axis] : value)),
          others,
          container.size,
        );
        this.#inHand.show(at, looksSound(at, others, support));
      },
      drop: () => (at[0] === start[0] && at[1] === start[1] ? end() : this.#moveTo(at).finally(end)),
      cancel: end,
    };
  }

  #moveTo(target) {
    const start = this.#bounds();
    return this.#replace((box) =>
      placed(
        box,
        cuboidOf(box).map((value, axis) => (axis < 3 ? value - start[axis] + target[axis] : value)),
      ),
    );
  }

  /** Turn the piece where it stands, so that two of its axes change places. */
  #swap(first, second) {
    const other = (axis) => (axis === first ? second : axis === second ? first : axis);
    const start = this.#bounds();
    const corner = inside(
      start.map((value, at) => (at < 3 ? value : start[3 + other(at - 3)])),
      this.#viewer.container.size,
    );
    return this.#replace((box) => {
      const was = cuboidOf(box);
      const cuboid = was.map((_, at) =>
        at < 3 ? corner[at] + was[other(at)] - start[other(at)] : was[3 + other(at - 3)],
      );
      return { ...placed(box, cuboid), axis: box.axis && "xyz"[other("xyz".indexOf(box.axis))] };
    });
  }

  #replace(changed) {
    const remove = this.#piece();
    return this.#edit({ remove, add: remove.map((box) => changed(this.#boxes[box])) });
  }

  #takeOut() {
    return this.#edit({ remove: this.#piece() });
  }

  #pin(held, isPinned) {
    const places = this.#piece().map((box) => [this.#viewer.index, box]);
    const keys = new Set(places.map(String));
    return this.#edit(
      { held: [...held.filter((place) => !keys.has(String(place))), ...(isPinned ? places : [])] },
      this.#viewer.selected,
    );
  }

  /** A button that puts one box of an item that was left out into the open container, by the door. */
  putIn(name) {
    const line = this.#work.present.lines.find((one) => one.name === name);
    const onclick = () => {
      const { size } = this.#viewer.container;
      const cuboid = letDown(
        inside([size[0], 0, 0, line.length, line.width, line.height], size),
        this.#others([]),
        size,
      );
      this.#edit({ add: [placed({ item: name, axis: line.shape === "cylinder" ? "z" : undefined }, cuboid)] });
    };
    return (
      line && this.#viewer.container && !this.#hindrance() && element("button.link", { onclick }, "Put one in by hand")
    );
  }

  /** One move at a time, since each renumbers the boxes. */
  async #edit(move, reselected = null) {
    if (this.#isWaiting) return;
    const [work, viewer] = [this.#work, this.#viewer];
    const before = work.result;
    this.#isWaiting = true;
    const asked = { plan: before.plan, container: viewer.index, held: heldPlaces(work), ...move };
    const answer = await reporting(byId("pack-error"), () => ask("edit", asked)).finally(
      () => (this.#isWaiting = false),
    );
    if (!answer || work.result !== before || this.#hindrance()) return;
    const held = answer.held.map(([container, box]) => answer.plan.containers[container].boxes[box]);
    const entries = [...work.present.entries.filter(({ id }) => id !== PINS), ...pinsOf(answer.plan, held)];
    work.change({ entries, result: work.attach({ ...answer, basis: work.basis({ entries }), method: before.method }) });
    this.#lastMoved = answer.added.map(([, box]) => box);
    viewer.select(this.#lastMoved[0] ?? reselected);
    viewer.stage.canvas.focus({ preventScroll: true });
  }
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
