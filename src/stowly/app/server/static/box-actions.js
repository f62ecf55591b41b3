// What can be done with the selected box: the buttons on its card, and their keys.
import { element } from "viewer/dom.js";
import { heldPlaces } from "./entries.js";
import { amountField } from "./form.js";

const PLACE = ["From front wall", "From left", "From floor"];

const button = (label, onclick) => element("button", { onclick }, label);

/** `makeRule(name)` opens the rule form for an item. */
export function offerBoxActions(work, viewer, moves, makeRule) {
  const keys = { r: () => moves.swap(0, 1), Delete: () => moves.takeOut() };
  viewer.stage.canvas.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (viewer.selected !== null && !moves.hindrance(viewer.selected) && !ctrlKey && !metaKey) keys[key]?.();
  });

  function blockChoice(box) {
    const count = moves.block(box).length;
    const onchange = () => {
      moves.asBlock = !moves.asBlock;
      viewer.select(box);
      viewer.card.querySelector("input").focus();
    };
    const tick = element("input", { type: "checkbox", checked: moves.asBlock, onchange });
    return count > 1 && element("label.check", {}, tick, `With its block of ${count}`);
  }

  function placeFields() {
    const bounds = moves.bounds();
    const field = (label, axis) =>
      amountField(label, bounds[axis], "length", work.amounts, (at) => moves.moveTo(bounds.with(axis, at ?? 0)));
    const summary = element("summary", {}, "Drag it, or type its place");
    return element("details", {}, summary, element("div.fields", {}, PLACE.map(field)));
  }

  viewer.boxActions = (container, box) => {
    const { view } = viewer;
    const { name } = view.items[viewer.container.kinds[box]];
    const line = work.present.lines.find((one) => one.name === name);
    const inside = view.containers.findIndex(({ pallet }) => pallet === name);
    const more =
      inside < 0
        ? line && button("Make a rule", () => makeRule(name))
        : button("Open the pallet", () => viewer.open(inside));
    const hindrance = moves.hindrance(box);
    if (hindrance) return [element("p.hint", {}, hindrance), element("div.chips", {}, more)];
    const isHeld = heldPlaces(work).some((place) => String(place) === `${container},${box}`);
    const buttons = [
      button("Turn", keys.r),
      (line?.rotation === "any" || line?.vertical) && button("Tip", () => moves.swap(0, 2)),
      button("Take out", keys.Delete),
      button(isHeld ? "Unpin" : "Pin here", () => moves.pin(!isHeld)),
      more,
    ];
    return [blockChoice(box), element("div.chips", {}, buttons), placeFields()];
  };
}
