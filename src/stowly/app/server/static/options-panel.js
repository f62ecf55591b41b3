// Several plans for the same cargo, side by side.
import { counted, element, number, section } from "viewer/dom.js";
import { Studio } from "viewer/step-pictures.js";

const COMPARED = ["Fill", "Loading metres", "Load height"];
const pictures = new WeakMap();
let studio;

function pictureOf(view, container) {
  studio ??= new Studio();
  if (!pictures.has(view)) pictures.set(view, studio.picture(view, { container, bare: true }));
  return pictures.get(view);
}

export function optionsSection(work) {
  const results = work.present.choices.map((id) => work.attachment(id));
  if (results.length < 2) return null;
  const option = ({ id, plan, view }, index) => {
    const { containers, rules, unplaced } = view;
    const last = (plan.containers.length || containers.length) - 1;
    const facts = containers[last]?.facts ?? {};
    const lines = [
      [
        plan.containers.length > 0 && counted(plan.containers.length, "container"),
        plan.pallets && counted(plan.pallets.length, "pallet"),
        plan.cost !== undefined && `costing ${number(plan.cost)}`,
        unplaced.length > 0 && `${unplaced.reduce((sum, left) => sum + left.quantity, 0)} left out`,
      ],
      ...COMPARED.filter((label) => facts[label]).map((label) => [`${label} ${facts[label]}`]),
      [rules.length > 0 && `${rules.filter(({ met }) => met).length} of ${counted(rules.length, "rule")} met`],
    ].map((parts) => element("span", {}, parts.filter(Boolean).join(", ")));
    const words = element("span", {}, element("b", {}, `Option ${index + 1}`), lines);
    const properties = {
      id: `option-${index}`,
      "aria-pressed": id === work.present.result,
      onclick: () => work.change({ result: id }),
    };
    return element(
      "li",
      {},
      element("button.option", properties, containers.length > 0 && pictureOf(view, last), words),
    );
  };
  const several = results.some(({ view }) => view.containers.length > 1);
  return section(
    "Options, best first",
    element("ul.plain", {}, results.map(option)),
    several && element("p.hint", {}, "Pictures and figures are of the last container."),
  );
}
