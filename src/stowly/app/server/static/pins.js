// Boxes that the user wants to stay where they are.
import { element } from "viewer/dom.js";

export class Pins {
  /** [container, box] pairs of the plan on show, which the next pack will turn into rules. */
  waiting = [];
  /** While the plan is still changing, there is nothing to pin to. */
  locked = false;
  #settled = new Set();

  constructor(viewer, onChange) {
    const isWaiting = (container, box) => this.waiting.some((pin) => pin[0] === container && pin[1] === box);
    const isSettled = (container, box) => this.#settled.has(`${container},${box}`);
    viewer.isPinned = (container, box) => isSettled(container, box) || isWaiting(container, box);
    viewer.boxActions = (container, box) => {
      if (isSettled(container, box)) return element("p.hint", {}, "Pinned. Remove its rule in step 3 to free it.");
      if (this.locked) return element("p.hint", {}, "Stop the search to pin this box.");
      const pinned = isWaiting(container, box);
      const onclick = () => {
        this.waiting = pinned
          ? this.waiting.filter((pin) => String(pin) !== `${container},${box}`)
          : [...this.waiting, [container, box]];
        viewer.select(box);
        viewer.card.querySelector("button").focus();
        onChange();
      };
      return element("button", { onclick }, pinned ? "Unpin" : "Pin here");
    };
  }

  /** Start again for another plan, whose rules already pin the boxes in `settled`. */
  reset(settled) {
    this.waiting = [];
    this.#settled = new Set(settled.map(String));
  }
}
