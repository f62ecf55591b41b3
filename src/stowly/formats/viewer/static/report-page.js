// The saved HTML report of a plan.
import { byId, element, fill, section } from "viewer/dom.js";
import { Highlights, loadSections, ruleEntry } from "viewer/plan-panel.js";
import { PlanViewer } from "viewer/plan-viewer.js";
import { drawStepPictures } from "viewer/step-pictures.js";

const view = JSON.parse(byId("data").textContent);
document.body.classList.add("live");
byId("workspace").hidden = byId("print").hidden = false;
byId("print").onclick = () => print();

const viewer = new PlanViewer(byId("viewer"));
const highlights = new Highlights(viewer);
const load = element("div");
const rules = element(
  "ol.rules",
  {},
  view.rules.map((rule, index) => ruleEntry(rule, index, highlights)),
);
fill(byId("panel"), load, view.rules.length > 0 && section("Rules", rules));
viewer.onContainer = () => fill(load, loadSections(viewer, highlights));
viewer.show(view);
drawStepPictures(view, [...document.querySelectorAll("figure[data-container]")]);
