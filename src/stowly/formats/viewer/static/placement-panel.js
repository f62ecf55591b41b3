// Beside a scene: the poses to choose among, how well each fits, and how the sentence was read.
import { element, fill, labelled, number, press, section } from "viewer/dom.js";

export const describe = ({ name, label }) => (label && label !== name ? `${label} (${name})` : name);

/** `onChoose` is called with the index of each pose that the user chooses. */
export function placementSections(result, viewer, onChoose = () => {}) {
  const { placements, outline, anchors, surfaces, notes, reason } = result;
  const residuals = element("div", {}, placements.length > 0 && fit(placements[0]));
  const choose = (index) => {
    press(poses, poses.children[index]);
    fill(residuals, fit(placements[index]));
    viewer.setPose(placements[index]);
    onChoose(index);
  };
  const button = (_, index) =>
    element("button", { "aria-pressed": index === 0, onclick: () => choose(index) }, `Pose ${index + 1}`);
  const poses = element("div.chips", { role: "group", "aria-label": "Poses" }, placements.map(button));
  const part = (title, rows) => rows.length > 0 && section(title, labelled(rows, "long-labels"));
  const room = ({ free_height: free, normal }) => {
    if (free) return `${number(Number(free.toFixed(2)))} m free above`;
    return normal[1] > 0.5 ? "nothing above" : "touched";
  };
  return [
    placements.length > 0 ? section("Poses, best first", poses, residuals) : element("p.notice", {}, reason),
    notes.map((note) => element("p.notice", {}, note)),
    part(
      "How it was read",
      outline.map(({ words, plainly }) => [words ? `“${words}”` : "Always", plainly]),
    ),
    part(
      "Anchors, in blue",
      anchors.map((anchor) => [`“${anchor.phrase}”`, describe(anchor)]),
    ),
    part(
      "Surfaces, in green",
      surfaces.map((surface) => [surface.anchor, room(surface)]),
    ),
  ];
}

function fit({ residuals, plausibility }) {
  const missed = (residual, unit) =>
    residual < 5e-4 ? "met" : `off by ${number(Number(residual.toFixed(3)))} ${unit}`;
  const rows = residuals.map(({ words, residual, unit }) => [words, missed(residual, unit)]);
  return labelled([...rows, ["Plausibility", plausibility && `${number(plausibility)} of 4`]], "long-labels");
}
