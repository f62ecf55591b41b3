// Any rule without a sentence: a form drawn from its schema, with its reading shown as it is filled in.
import { byId, element, fill } from "viewer/dom.js";
import { Amounts, kindOf } from "./amounts.js";
import { reporting } from "./api.js";
import { newEntry, reviewed } from "./entries.js";
import { Form, requireSound } from "./form.js";
import { options } from "./options.js";
import { capital, labelOf, spaced } from "./words.js";

/** A rule that is in no group here is listed under "Other", by its own name. */
const GROUPS = {
  Stacking: {
    nothing_on: "Nothing on top",
    max_load: "Most weight on top",
    max_layers: "Most layers",
    no_heavier_on_lighter: "No heavier on lighter",
    stack_alike: "Stack only on their like",
    min_support: "Least support",
    orientation: "Which way they stand",
    pattern: "Interlocked, or in columns",
    allow: "Allow tipping or stacking",
  },
  Place: {
    on_floor: "On the floor",
    off_floor: "Off the floor",
    against: "Against a wall",
    in_corner: "In a corner",
    towards: "As far as can be one way",
    zone: "At a distance from a wall",
    further: "Further one way than others",
    graded: "Graded, such as heavy low",
    keep_clear: "Keep a space clear",
  },
  Neighbours: {
    together: "Together",
    near: "Near others",
    apart: "Apart from others",
    relative: "On, under or beside others",
    never: "Never on, under or beside others",
    clearance: "Free space around",
    aligned: "In a line",
  },
  Order: {
    load_order: "Load before or after",
    unload_before: "Unload before",
    unload_in_turn: "Unload group by group",
    priority: "First in, if not all fits",
  },
  Containers: {
    only_in: "Only in some containers",
    same_container: "In the same container",
    unmixed: "Groups do not mix",
    per_container: "Most in one container",
    complete_sets: "Complete sets",
    alone: "Each ships alone",
    loose: "Without a pallet",
  },
  "Whole load": {
    centre_of_gravity: "Centre of gravity",
    axle_loads: "Axle loads",
    even_weights: "Containers weigh the same",
    load_shape: "Low or short",
    good_practice: "Good practice",
  },
};
/** Pins are made in the view, and the other asks for nothing. */
const WITHOUT_FORM = ["loaded", "as_usual"];
const COLUMNS = [
  "name",
  "weight",
  "length",
  "width",
  "height",
  "volume",
  "footprint",
  "density",
  "size",
  "base",
  "stop",
];

const FORM = { skip: ["rule", "hard"], unitless: ["weight"], labels: { weight: "Importance, if a wish" } };

export const hasForm = ({ rule }) => rule in options.rules && !WITHOUT_FORM.includes(rule);

export class RuleForm {
  #work;
  #rule = null;
  #id = null;

  /** `add(entry)` puts it in the workspace, or refuses it. */
  constructor(work, add) {
    this.#work = work;
    const titles = Object.assign({}, ...Object.values(GROUPS));
    const others = Object.keys(options.rules).filter((rule) => !(rule in titles) && hasForm({ rule }));
    const groups = { ...GROUPS, Other: Object.fromEntries(others.map((rule) => [rule, capital(spaced(rule))])) };
    const option = ([value, title]) => element("option", { value }, title);
    fill(
      byId("rule-kind"),
      Object.entries(groups)
        .filter(([, rules]) => Object.keys(rules).length)
        .map(([label, rules]) => element("optgroup", { label }, Object.entries(rules).map(option))),
    );
    byId("rule-kind").onchange = () => this.#show({ rule: byId("rule-kind").value, items: this.#rule.items });
    byId("rule-strength").onchange = () => this.#preview();
    byId("rule-cancel").onclick = () => byId("rule").close();
    byId("rule").onsubmit = (event) => {
      event.preventDefault();
      reporting(byId("rule-error"), async () => {
        requireSound(byId("rule"));
        await add(this.#entry);
        byId("rule").close();
      });
    };
  }

  /** Begin with `rule`. With the `id` of an entry, the result takes its place. */
  open(rule = { rule: "nothing_on" }, id = null) {
    this.#id = id;
    byId("rule-title").textContent = id ? "Change the rule" : "Make a rule";
    byId("rule-add").textContent = id ? "Change it" : "Add the rule";
    byId("rule").showModal();
    this.#show(rule);
  }

  get #schema() {
    return options.rules[this.#rule.rule];
  }

  get #entry() {
    const { properties, required = [] } = this.#schema;
    const everything = required.filter((name) => properties[name].$ref).map((name) => [name, {}]);
    const given = Object.entries(this.#rule).filter(([name, value]) => name in properties && value !== undefined);
    const rule = { ...Object.fromEntries([...everything, ...given]), hard: byId("rule-strength").value === "must" };
    return newEntry({ rules: [rule], ...(this.#id && { id: this.#id }) });
  }

  #show(rule) {
    this.#rule = rule;
    const { description, properties } = this.#schema;
    byId("rule-kind").value = rule.rule;
    byId("rule-about").textContent = description.replace(/`(\w+)`/g, (_, name) => `“${labelOf(name)}”`);
    byId("rule-strength").value = (rule.hard ?? properties.hard.default) ? "must" : "wish";
    byId("rule-strength").disabled = "const" in properties.hard;
    const first = Object.keys(properties).filter((name) => name !== "weight");
    const form = new Form(this.#schema, { ...FORM, first, choices: this.#choices }, (changed) => {
      const isRescaled = Boolean(changed.shares) !== Boolean(this.#rule.shares);
      this.#rule = changed;
      if (!isRescaled) return this.#preview();
      // A length is no share, and a share no length.
      this.#show(
        Object.fromEntries(Object.entries(this.#entry.rules[0]).filter(([name]) => kindOf(name) !== "length")),
      );
    });
    form.draw(rule, rule.shares ? new Amounts() : this.#work.amounts);
    fill(byId("rule-fields"), form.root);
    this.#preview();
  }

  get #choices() {
    const { lines, containers, pallets } = this.#work.present;
    const all = (part) => [...new Set(lines.flatMap(part))];
    const [names, tags] = [all(({ name }) => name), all(({ tags = [] }) => tags)];
    const column = [...COLUMNS, ...all(({ attributes = {} }) => Object.keys(attributes))];
    const container = [...containers, ...pallets].map(({ name }) => name);
    const ofItems = { names, except_names: names, tags, except_tags: tags };
    return { ...ofItems, column, by: column, most: column, least: column, container, containers: container };
  }

  async #preview() {
    const entry = (this.latest = this.#entry);
    const [{ readings, fault }] = await reviewed(this.#work, [entry]).catch((error) => [{ fault: error.message }]);
    if (entry !== this.latest) return;
    byId("rule-error").textContent = "";
    byId("rule-reading").textContent = fault ?? `It will read: ${readings[0]}`;
  }
}
