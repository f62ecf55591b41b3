// Step 2: which containers there are. Every figure of a preset can be changed.
import { byId, element, fill, number } from "viewer/dom.js";
import { Refusal } from "./api.js";

const OWN_SIZES = "own sizes";
const EDGES = ["length", "width", "height"];

function sizeOf(container) {
  const edges = EDGES.map((edge) => container[edge]);
  return edges.every(Boolean) ? `${edges.map(number).join(" × ")} ${container.units?.length ?? ""}` : "No sizes yet";
}

export class ContainerStep {
  /** Container documents, each with the `units` that its figures are in. */
  #chosen = [];
  #cargoUnits = undefined;

  constructor(presets, onChange) {
    Object.assign(this, { presets, onChange });
    const choice = (value, title, hint) =>
      element("button", { value }, element("b", {}, title), " ", element("span.hint", {}, hint));
    const offered = presets.map(({ title, container }) => choice(container.name, title, sizeOf(container)));
    fill(byId("presets"), offered, choice(OWN_SIZES, "My own sizes", "A carton, a van, anything square"));
    const dialog = byId("equipment");
    dialog.onclose = () => dialog.returnValue && this.add(dialog.returnValue);
    byId("add-container").onclick = () => Object.assign(dialog, { returnValue: "" }).showModal();
  }

  add(name) {
    const preset = this.presets.find(({ container }) => container.name === name);
    const entry = preset
      ? structuredClone(preset.container)
      : { name: "My container", count: null, units: this.#cargoUnits };
    const [base, taken] = [entry.name, new Set(this.#chosen.map(({ name }) => name))];
    for (let copy = 2; taken.has(entry.name); copy++) entry.name = `${base} ${copy}`;
    this.#chosen.push(entry);
    byId("containers").append(this.#editor(entry, !preset));
    if (!preset) byId("containers").lastChild.querySelector("[type=number]").focus();
    this.onChange();
  }

  /** Follow a new problem: its units, and its containers if it has any. */
  adopt({ units, containers }) {
    this.#cargoUnits = units;
    if (!containers?.length) return;
    this.#chosen = containers.map((container) => ({ ...structuredClone(container), units }));
    fill(
      byId("containers"),
      this.#chosen.map((entry) => this.#editor(entry, false)),
    );
  }

  documents() {
    if (!this.#chosen.length) throw new Refusal({ detail: "Add a container in step 2." });
    const wrong = byId("containers").querySelector("input:invalid");
    if (wrong) {
      wrong.closest("details").open = true;
      wrong.focus();
      throw new Refusal({
        detail: `Check the container’s ${wrong.parentNode.textContent.toLowerCase()}. ${wrong.validationMessage}`,
      });
    }
    return structuredClone(this.#chosen);
  }

  equals(documents) {
    return JSON.stringify(documents) === JSON.stringify(this.#chosen);
  }

  #editor(entry, open) {
    const { length, weight } = entry.units ?? {};
    const summary = element("summary");
    const describe = () => {
      const count = entry.count === null ? "as many as needed" : `${number(entry.count)} available`;
      fill(
        summary,
        element("b", {}, entry.name),
        " ",
        element("small.muted", {}, count),
        element("span.hint", {}, sizeOf(entry)),
      );
    };
    const door = { ...entry.door };
    const field = (label, unit, owner, key, more) => {
      const input = element("input", { type: "number", min: 0, step: "any", value: owner[key] ?? "", ...more });
      input.oninput = () => {
        owner[key] = input.type === "text" ? input.value : input.value === "" ? null : input.valueAsNumber;
        entry.door = door.width || door.height ? door : null;
        describe();
        this.onChange();
      };
      return element(input.type === "text" ? "label.whole" : "label", {}, unit ? `${label}, ${unit}` : label, input);
    };
    const fields = [
      field("Name", null, entry, "name", { type: "text", required: true }),
      ["Length", "Width", "Height"].map((label, axis) => field(label, length, entry, EDGES[axis], { required: true })),
      field("Payload", weight, entry, "max_weight", { placeholder: "any" }),
      field("How many", null, entry, "count", { placeholder: "any", step: 1 }),
      field("Cost of one", null, entry, "cost"),
      field("Door width", length, door, "width", { placeholder: "no door" }),
      field("Door height", length, door, "height", { placeholder: "no door" }),
    ];
    const remove = () => {
      this.#chosen = this.#chosen.filter((other) => other !== entry);
      item.remove();
      byId("add-container").focus();
      this.onChange();
    };
    const details = element("details", { open }, summary, element("div.fields", {}, fields));
    const item = element(
      "li.equipment",
      {},
      details,
      element("button.quiet", { "aria-label": `Remove ${entry.name}`, onclick: remove }, "×"),
    );
    describe();
    return item;
  }
}
