// Beside a scene: the poses to choose among, how well each fits, and how the sentence was read.
import { element, fill, labelled, press, section } from "viewer/dom.js";

/** `onChoose` is called with the index of each pose that the user chooses. */
export function placementSections(view, viewer, onChoose = () => {}) {
  const residuals = element("div", {}, labelled(view.poses[0]?.residuals ?? []));
  const choose = (index) => {
    press(poses, poses.children[index]);
    fill(residuals, labelled(view.poses[index].residuals));
    viewer.setPose(view.poses[index]);
    onChoose(index);
  };
  const button = (_, index) =>
    element("button", { "aria-pressed": index === 0, onclick: () => choose(index) }, index ? `Pose ${index + 1}` : "Best");
  const poses = element("div.chips", { role: "group", "aria-label": "Poses" }, view.poses.map(button));
  const list = (title, lines) =>
    lines.length > 0 && section(title, element("ul.plain", {}, lines.map((line) => element("li", {}, line))));
  return [
    view.poses.length > 0 ? section("Poses", poses, residuals) : element("p.notice", {}, "No valid pose exists."),
    list("Notes", view.notes),
    list("How it was read", view.outline),
    list("Anchors, in blue", view.anchors),
    list("Surfaces, outlined in green", view.surfaces.map(({ label }) => label)),
  ];
}
