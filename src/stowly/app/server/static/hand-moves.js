// Moving boxes by hand: move, turn, take out, put in and pin. The server checks each move and puts the load in order.
import { byId, element } from "viewer/dom.js";
import { exact } from "./amounts.js";
import { ask, reporting } from "./api.js";
import { PINS, heldPlaces, pinsOf } from "./entries.js";
import { FaultMarkers } from "./markers.js";
import { around, inside, letDown } from "./snapping.js";

const FIELDS = ["x", "y", "z", "length", "width", "height"];
const MOST_FAULTS_MARKED = 60;

const cuboidOf = (box) => FIELDS.map((field) => box[field]);
const placed = (box, cuboid) => ({
  ...box,
  ...Object.fromEntries(FIELDS.map((field, at) => [field, exact(cuboid[at])])),
});

const shifted = (box, by, sign) =>
  placed(
    box,
    cuboidOf(box).map((value, at) => value + sign * (by[at] ?? 0)),
  );

export class HandMoves {
  #work;
  #packer;
  #viewer;
  #atFault = new FaultMarkers();
  /** Whether the selected box brings the rest of its loading step along. */
  asBlock = false;
  /** The boxes that were last moved together. In their new place they may be in several steps. */
  #lastMoved = [];
  #boxes = null;
  isWaiting = false;

  constructor(work, packer, viewer) {
    [this.#work, this.#packer, this.#viewer] = [work, packer, viewer];
    viewer.model.add(this.#atFault);
    viewer.companions = (box) => this.piece(box);
  }

  /** Follow the viewer to another plan or container. */
  reset() {
    [this.#boxes, this.#lastMoved] = [null, []];
    const { faults = [] } = this.#work.result;
    const here = faults
      .flatMap(({ boxes }) => (boxes.length > MOST_FAULTS_MARKED ? [] : boxes))
      .filter(([at]) => at === this.#viewer.index);
    this.#atFault.show(here.map(([, box]) => cuboidOf(this.boxes[box])));
  }

  /** The open container's, at their places in the view. Those differ from the plan's by any padding or overhang. */
  get boxes() {
    return (this.#boxes ??= this.#asPlanned.map((box) => shifted(box, this.#inset, -1)));
  }

  /** None for a pallet, which the view shows after the containers. */
  get #asPlanned() {
    return this.#work.result.plan.containers[this.#viewer.index]?.boxes ?? [];
  }

  get #inset() {
    return cuboidOf(this.#asPlanned[0])
      .slice(0, 3)
      .map((at, axis) => at - this.#viewer.container.boxes[axis]);
  }

  /** Why nothing can be moved just now, if so. */
  hindrance(box) {
    if (!this.#asPlanned.length) return "Pallets are built by the packer. To change how, make a rule.";
    if (this.#packer.search) return "Stop the search to move or pin boxes.";
    if (this.#work.outdated.length) return "Update the plan to move or pin boxes.";
    const isIn = ({ rule }) =>
      rule.rule === "loaded" &&
      !rule.pinned &&
      rule.boxes.some((one) => String(cuboidOf(one)) === String(cuboidOf(this.#asPlanned[box])));
    if (box !== undefined && this.#viewer.isPinned(this.#viewer.index, box) && this.#work.result.plan.rules.some(isIn))
      return "This box is loaded already.";
  }

  block(box) {
    if (this.#lastMoved.length > 1 && this.#lastMoved.includes(box)) return this.#lastMoved;
    const { start, stop } = this.#viewer.container.steps.find((step) => box < step.stop);
    return Array.from({ length: stop - start }, (_, offset) => start + offset);
  }

  piece(box = this.#viewer.selected) {
    return this.asBlock ? this.block(box) : [box];
  }

  bounds(piece = this.piece()) {
    return around(piece.map((box) => cuboidOf(this.boxes[box])));
  }

  others(piece) {
    const moving = new Set(piece);
    const obstacles = this.#viewer.container.obstacles.map(([low, high]) => [
      ...low,
      ...high.map((end, axis) => end - low[axis]),
    ]);
    return [...this.boxes.filter((_, box) => !moving.has(box)).map(cuboidOf), ...obstacles];
  }

  moveTo(target) {
    const start = this.bounds();
    return this.#replace((box) =>
      placed(
        box,
        cuboidOf(box).map((value, axis) => (axis < 3 ? value - start[axis] + target[axis] : value)),
      ),
    );
  }

  /** Turn the piece where it stands, so that two of its axes change places. */
  swap(first, second) {
    const other = (axis) => (axis === first ? second : axis === second ? first : axis);
    const start = this.bounds();
    const corner = inside(
      start.map((value, at) => (at < 3 ? value : start[3 + other(at - 3)])),
      this.#viewer.container.size,
    );
    return this.#replace((box) => {
      const was = cuboidOf(box);
      const cuboid = was.map((_, at) =>
        at < 3 ? corner[at] + was[other(at)] - start[other(at)] : was[3 + other(at - 3)],
      );
      return { ...placed(box, cuboid), axis: undefined };
    });
  }

  #replace(changed) {
    const remove = this.piece();
    return this.#edit({ remove, add: remove.map((box) => changed(this.boxes[box])) });
  }

  takeOut() {
    return this.#edit({ remove: this.piece() });
  }

  pin(isPinned) {
    const held = heldPlaces(this.#work);
    const places = this.piece().map((box) => [this.#viewer.index, box]);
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
        this.others([]),
        size,
      );
      this.#edit({ add: [placed({ item: name }, cuboid)] });
    };
    return (
      line && this.#viewer.container && !this.hindrance() && element("button.link", { onclick }, "Put one in by hand")
    );
  }

  /** One move at a time, since each renumbers the boxes. */
  async #edit(move, reselected = null) {
    if (this.isWaiting) return;
    const [work, viewer] = [this.#work, this.#viewer];
    const before = work.result;
    this.isWaiting = true;
    const asked = { plan: before.plan, container: viewer.index, held: heldPlaces(work), ...move };
    asked.add &&= asked.add.map((box) => shifted(box, this.#inset, 1));
    const answer = await reporting(byId("pack-error"), () => ask("edit", asked)).finally(
      () => (this.isWaiting = false),
    );
    if (!answer || work.result !== before || this.hindrance()) return;
    const held = answer.held.map(([container, box]) => answer.plan.containers[container].boxes[box]);
    const entries = [...work.present.entries.filter(({ id }) => id !== PINS), ...pinsOf(answer.plan, held)];
    work.change({ entries, result: work.attach({ ...answer, basis: work.basis({ entries }), method: before.method }) });
    this.#lastMoved = answer.added.map(([, box]) => box);
    viewer.select(this.#lastMoved[0] ?? reselected);
    viewer.stage.canvas.focus({ preventScroll: true });
  }
}
