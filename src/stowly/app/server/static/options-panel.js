// Several plans for the same cargo, side by side.
import { counted, element, press, section } from "viewer/dom.js";
import { Studio } from "viewer/step-pictures.js";

const COMPARED = ["Fill", "Loading metres", "Load height"];
let studio;

/** `onChoose` is called with the result that the user picks. */
export function optionsSection(results, onChoose) {
  if (results.length < 2) return null;
  studio ??= new Studio();
  const option = (result, index) => {
    const { containers, rules, unplaced } = result.view;
    const facts = containers.at(-1)?.facts ?? {};
    const lines = [
      [
        counted(containers.length, "container"),
        unplaced.length > 0 && `${unplaced.reduce((sum, left) => sum + left.quantity, 0)} left out`,
      ],
      ...COMPARED.filter((label) => facts[label]).map((label) => [`${label} ${facts[label]}`]),
      [rules.length > 0 && `${rules.filter(({ met }) => met).length} of ${counted(rules.length, "rule")} met`],
    ].map((parts) => element("span", {}, parts.filter(Boolean).join(", ")));
    const onclick = () => {
      press(list, button);
      onChoose(result);
    };
    const picture =
      containers.length > 0 && studio.picture(result.view, { container: containers.length - 1, bare: true });
    const words = element("span", {}, element("b", {}, `Option ${index + 1}`), lines);
    const button = element("button.option", { "aria-pressed": index === 0, onclick }, picture, words);
    return element("li", {}, button);
  };
  const list = element("ul.plain", {}, results.map(option));
  const several = results.some(({ view }) => view.containers.length > 1);
  return section(
    "Options, best first",
    list,
    several && element("p.hint", {}, "Pictures and figures are of the last container."),
  );
}
