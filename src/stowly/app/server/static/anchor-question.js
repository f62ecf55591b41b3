// The sentence names something that fits several things, or none for sure: the user points at the one that they mean.
import { element, fill } from "viewer/dom.js";
import { describe } from "viewer/placement-panel.js";
import { membersOf } from "viewer/scene-viewer.js";

function opening(phrase, count) {
  if (count === 0) return `Nothing here is known as “${phrase}”.`;
  return count === 1 ? `It is not certain what “${phrase}” is.` : `More than one thing could be “${phrase}”.`;
}

/** Ask in `root`. `things` maps every name in the scene to its label; `onAnswer` gets one of the names. */
export function askWhich(root, viewer, { phrase, candidates }, things, onAnswer) {
  const choices = candidates.map((thing, index) =>
    element("button", { onclick: () => onAnswer(thing.name) }, `${index + 1}. ${describe(thing)}`),
  );
  const listed = Object.entries(things).map(([name, label]) =>
    element("option", { value: name }, describe({ name, label })),
  );
  const list = element("select", { "aria-label": "Things in the scene" }, listed);
  const use = element("button", { onclick: () => onAnswer(list.value) }, "Use this");
  const words = `${opening(phrase, candidates.length)} Click the one that you mean.`;
  fill(root, element("span", {}, words), choices, list, use).hidden = false;
  root.querySelector("button, select").focus();
  viewer.pointOut(candidates);
  viewer.onPick = (names) => {
    const offered = candidates.find((candidate) => membersOf(candidate).some((name) => names.includes(name)));
    const known = names.filter((name) => Object.hasOwn(things, name));
    const name = offered?.name ?? known.find((name) => things[name]) ?? known[0]; // A labelled whole before its parts.
    if (name) onAnswer(name);
  };
}
