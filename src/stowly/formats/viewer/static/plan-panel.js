// Beside the 3D view: the open container's figures, the legend, what was left out, and the rules.
import { counted, element, labelled, number, section, swatch } from "viewer/dom.js";

const SECURING_SHOWN = 3;
const HEADLINE_FIGURES = ["Fill", "Boxes", "Loading metres"];

/** One highlight at a time for a viewer: pressing a button lights its boxes, and pressing it again lights all. */
export class Highlights {
  #key = null;

  constructor(viewer) {
    this.viewer = viewer;
    viewer.onUnlight = () => this.set(null);
  }

  button(selector, key, test, ...children) {
    const onclick = () => this.set(this.#key === key ? null : key, test);
    return element(selector, { "aria-pressed": this.#key === key, "data-highlight": key, onclick }, children);
  }

  set(key, test) {
    this.#key = key;
    this.viewer.light(key === null ? null : test);
    // Lighting may have opened another container, and so rebuilt the buttons.
    for (const button of document.querySelectorAll("[data-highlight]")) {
      button.setAttribute("aria-pressed", button.dataset.highlight === key);
    }
  }

  ofKinds(kinds) {
    const wanted = new Set(kinds);
    return (container, box) => wanted.has(this.viewer.view.containers[container].kinds[box]);
  }
}

/** `leftOutActions({ item, quantity })` go under each item that was left out. */
export function loadSections(viewer, highlights, leftOutActions = () => []) {
  const { view, container } = viewer;
  const entry = ([kind, count]) => {
    const { colour, name } = view.items[kind];
    const parts = [swatch(colour), element("span.name", {}, name), element("span.muted", {}, number(count))];
    return element("li", {}, highlights.button("button.row", `item ${kind}`, highlights.ofKinds([kind]), parts));
  };
  const layer = ({ title, what, boxes }, at) => {
    const [index, own] = [viewer.index, new Set(boxes)];
    const parts = [element("span.name", {}, title), element("span.muted", {}, what)];
    const isIn = (container, box) => container === index && own.has(box);
    return element("li", {}, highlights.button("button.row", `layer ${index} ${at}`, isIn, parts));
  };
  const left = ({ item, quantity, reason }) =>
    element(
      "li",
      {},
      element("b", {}, `${number(quantity)} × ${item}`),
      " ",
      reason,
      leftOutActions({ item, quantity }),
    );
  return [
    view.unplaced.length > 0 &&
      element("div.left-out", {}, section("Left out", element("ul", {}, view.unplaced.map(left)))),
    container && section(container.title, figures(container.facts)),
    container?.securing.length > 0 && section("To secure", securing(viewer)),
    container?.layers && section("Layers", element("ul.legend", {}, container.layers.map(layer))),
    container && section("In this load", element("ul.legend", {}, container.contents.map(entry))),
  ];
}

function securing(viewer) {
  const onchange = () => (viewer.showsSecuring = shown.checked);
  const shown = element("input", { type: "checkbox", checked: viewer.showsSecuring, onchange });
  const entry = ({ label, what, remedy }) => element("li", {}, element("b", {}, label), ` ${what}. ${remedy}.`);
  const { securing: work } = viewer.container;
  const summary = element("summary", {}, counted(work.length, "place"));
  return [
    element("label.check", {}, shown, "Show in the view"),
    element("details", { open: work.length <= SECURING_SHOWN }, summary, element("ul.to-secure", {}, work.map(entry))),
  ];
}

function figures(facts) {
  const tile = (label) => facts[label] && element("div", {}, element("dt", {}, label), element("dd", {}, facts[label]));
  const rest = Object.entries(facts).filter(([label]) => !HEADLINE_FIGURES.includes(label));
  const byLine = ([label, value]) => [label, value.replaceAll(", ", "\n")];
  return [element("dl.tiles", {}, HEADLINE_FIGURES.map(tile)), labelled(rest.map(byLine))];
}

/** One rule as a list item. `actions` go at its end. */
export function ruleEntry(rule, index, highlights, actions = []) {
  const gaveWay = new Set(rule.offenders.map(String));
  const isOffender = (container, box) => gaveWay.has(`${container},${box}`);
  const outcome = element(`span.badge.${rule.met ? "good" : "warn"}`, {}, rule.outcome);
  const reading = [
    element("span.name", {}, `${index + 1}. ${rule.reading} `, element("small.muted", {}, rule.kind)),
    outcome,
  ];
  return element(
    rule.met && rule.kind.startsWith("good practice") ? "li.rule.routine" : "li.rule",
    {},
    highlights.button("button.row", `rule ${index}`, highlights.ofKinds(rule.kinds), reading),
    labelled(rule.details),
    element(
      "div.actions",
      {},
      gaveWay.size > 0 && highlights.button("button.link", `gave way ${index}`, isOffender, "Show where it gave way"),
      actions,
    ),
  );
}
