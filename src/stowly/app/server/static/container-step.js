// Step 2: which containers there are, and which pallets the cargo is built on first.
import { byId, element, fill, number } from "viewer/dom.js";
import { inUnits } from "./amounts.js";
import { Refusal, reporting } from "./api.js";
import { renamed } from "./entries.js";
import { Form } from "./form.js";
import { newId } from "./kept-history.js";
import { options } from "./options.js";
import { METRIC } from "./workspace.js";

const FIGURES = ["name", "length", "width", "height", "max_weight", "count"];
const BLANK = { count: "any", max_weight: "any", door: "leave empty if it has none" };
const NOT_OF_PALLETS = ["door", "opens", "axles", "obstacles", "outside", "padding", "shrink", "tariff"];
const KINDS = {
  containers: {
    title: "Add a container",
    own: { name: "My container", hint: "A carton, a van, anything square" },
    form: { first: [...FIGURES, "cost", "door"], blank: BLANK, labels: { cost: "Cost of one" } },
  },
  pallets: {
    title: "Build the cargo on pallets first",
    own: { name: "My pallet", hint: "Any deck" },
    form: {
      first: [...FIGURES, "deck", "tare", "overhang", "pattern"],
      blank: BLANK,
      skip: NOT_OF_PALLETS,
      labels: { height: "Load height", cost: "Cost of one" },
    },
  },
};

/** A preset's document, for a workspace in these units. */
export function fromPreset(container, units) {
  if (!units.length || !units.weight)
    throw new Refusal({
      detail: "This cargo has no units, so a preset cannot be measured against it. Use your own sizes.",
    });
  return { ...inUnits(container, METRIC, units), units: undefined, id: newId() };
}

export class EquipmentList {
  #work;
  #kind;
  /** By id: { item, summary, form, remove }. */
  #editors = new Map();

  /** `kind` is "containers" or "pallets". */
  constructor(work, kind) {
    [this.#work, this.#kind] = [work, kind];
    byId(`add-${kind}`).onclick = () => this.#offer();
  }

  get #all() {
    return this.#work.present[this.#kind];
  }

  draw() {
    const { amounts } = this.#work;
    this.#editors = new Map(this.#all.map(({ id }) => [id, this.#editors.get(id) ?? this.#editor(id)]));
    for (const equipment of this.#all) {
      const { summary, form, remove } = this.#editors.get(equipment.id);
      const count = equipment.count == null ? "as many as needed" : `${number(equipment.count)} available`;
      const facts = [amounts.size(equipment), equipment.cost != null && `${number(equipment.cost)} each`];
      const hint = element("span.hint", {}, facts.filter(Boolean).join(", "));
      fill(summary, element("b", {}, equipment.name), " ", element("small.muted", {}, count), hint);
      remove.ariaLabel = `Remove ${equipment.name}`;
      form.draw(equipment, amounts);
    }
    const [list, items] = [byId(this.#kind), [...this.#editors.values()].map(({ item }) => item)];
    if (items.length !== list.children.length || items.some((item, at) => item !== list.children[at]))
      fill(list, items);
  }

  #offer() {
    const { title, own } = KINDS[this.#kind];
    const { amounts, present } = this.#work;
    const choice = (label, hint, make) => {
      const onclick = () => setTimeout(reporting, 0, byId("container-error"), () => this.#add(make()));
      return element("button", { onclick }, element("b", {}, label), " ", element("span.hint", {}, hint));
    };
    const preset = ({ title, container }) =>
      choice(title, present.units.length && amounts.size(inUnits(container, METRIC, present.units)), () =>
        fromPreset(container, present.units),
      );
    byId("equipment-title").textContent = title;
    fill(
      byId("presets"),
      options[this.#kind === "pallets" ? "pallets" : "presets"].map(preset),
      choice("My own sizes", own.hint, () => ({ id: newId(), name: own.name })),
    );
    byId("equipment").showModal();
  }

  #add(equipment) {
    const taken = new Set(this.#all.map(({ name }) => name));
    let { name } = equipment;
    for (let copy = 2; taken.has(name); copy++) name = `${equipment.name} ${copy}`;
    this.#work.change({ [this.#kind]: [...this.#all, { ...equipment, name }] });
    if (equipment.length) return;
    const { item } = this.#editors.get(equipment.id);
    item.querySelector("details").open = true;
    item.querySelector("[inputmode]").focus();
  }

  #editor(id) {
    const [work, kind] = [this.#work, this.#kind];
    const form = new Form(options.schemas[kind], KINDS[kind].form, (changed) => {
      const at = this.#all.findIndex((equipment) => equipment.id === id);
      const entries = renamed(
        work.present.entries,
        "containers",
        this.#all[at].name,
        changed.name ?? this.#all[at].name,
      );
      work.change({ [kind]: this.#all.with(at, changed), entries });
    });
    const onclick = () => {
      byId(`add-${kind}`).focus();
      work.change({ [kind]: this.#all.filter((equipment) => equipment.id !== id) });
    };
    const [summary, remove] = [element("summary"), element("button.quiet", { onclick }, "×")];
    return {
      summary,
      form,
      remove,
      item: element("li.equipment", {}, element("details", {}, summary, form.root), remove),
    };
  }
}
