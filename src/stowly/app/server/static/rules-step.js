// Step 3: the preferences, each with how the plan on show fares under it.
import { byId, element, fill } from "viewer/dom.js";
import { ruleEntry } from "viewer/plan-panel.js";
import { reporting } from "./api.js";
import { PINS, newEntry, put } from "./entries.js";
import { options } from "./options.js";
import { RuleForm, hasForm } from "./rule-form.js";

const link = (words, label, onclick) => element("button.link", { "aria-label": `${words}: ${label}`, onclick }, words);

export class RulesStep {
  #work;
  #packer;
  #highlights;
  #drawn = [];
  /** The id of a new entry, whose boxes are lit once a plan has its rules. */
  #toLight = null;

  constructor(work, packer, highlights) {
    [this.#work, this.#packer, this.#highlights] = [work, packer, highlights];
    this.form = new RuleForm(work, (entry) => this.#add(entry));
    byId("make-rule").onclick = () => this.form.open();
    byId("preference-form").onsubmit = (event) => {
      event.preventDefault();
      this.#say({ sentence: byId("preference").value.trim() });
    };
    byId("preference").oninput = () => fill(byId("readings"));
  }

  /** A search that is running goes on until the entry has been accepted. */
  async #add(entry) {
    await put(this.#work, entry);
    this.#toLight = entry.id;
    this.#packer.repack();
  }

  #say(fields) {
    fill(byId("readings"));
    return reporting(byId("preference-error"), async () => {
      try {
        await this.#add(newEntry(fields));
      } catch (error) {
        if (!error.more?.choices?.length) throw error;
        return this.#offer(fields.sentence, error.more.choices);
      }
      if (byId("preference").value.trim() === fields.sentence) byId("preference").value = "";
    });
  }

  #offer(sentence, choices) {
    const choice = ({ words, rules }) =>
      element("button", { onclick: () => this.#say({ sentence, rules, settled: true }) }, words);
    fill(
      byId("readings"),
      element("p", {}, `Which did you mean by “${sentence}”?`),
      choices.map(choice),
      element("p.hint", {}, "If none, reword it or use a form."),
    );
  }

  #change(fields) {
    byId("preference").focus({ preventScroll: true });
    this.#work.change(fields);
    if (this.#work.result && !this.#work.present.entries.some(({ fault }) => fault)) this.#packer.repack();
  }

  draw() {
    const { present, result } = this.#work;
    const parts = [present.entries, present.limits, result];
    if (parts.every((part, index) => part === this.#drawn[index])) return;
    this.#drawn = parts;
    const reports = result?.plan.rules ?? [];
    const indexOf = new Map(reports.map(({ rule, sentence }, index) => [JSON.stringify([rule, sentence]), index]));
    const indices = ({ rules, sentence }) => rules.map((rule) => indexOf.get(JSON.stringify([rule, sentence])));
    const unfit = present.entries.filter(({ fault }) => fault);
    const removeUnfit = () => this.#change({ entries: present.entries.filter(({ fault }) => !fault) });
    fill(
      byId("rules"),
      unfit.length > 1 &&
        element("li", {}, element("button", { onclick: removeUnfit }, `Remove the ${unfit.length} that do not fit`)),
      present.entries.map((entry) => this.#entry(entry, indices(entry))),
      reports.map(({ origin, rule }, index) => origin === "good practice" && this.#practice(rule, index)),
    );
    const fresh = present.entries.find(({ id }) => id === this.#toLight);
    if (fresh && !indices(fresh).includes(undefined)) this.#light(indices(fresh));
  }

  #light(indices) {
    this.#toLight = null;
    const kinds = indices.flatMap((index) => this.#work.result.view.rules[index].kinds);
    this.#highlights.set(`rule ${indices[0]}`, this.#highlights.ofKinds(kinds));
  }

  #entry(entry, indices) {
    const { id, sentence, rules, readings, fault, listed } = entry;
    const label = sentence ?? readings[0] ?? "a rule from the list";
    const row = (index, at) => {
      if (index === undefined || fault) return element("li.rule.waiting", {}, readings[at]);
      const { details, ...view } = this.#work.result.view.rules[index];
      return ruleEntry({ ...view, details: { ...details, "You said": null } }, index, this.#highlights);
    };
    const remove = () => this.#change({ entries: this.#work.present.entries.filter((other) => other.id !== id) });
    const heading = sentence ? `“${sentence}”` : id === PINS ? "Pinned boxes" : listed && "From the list";
    return element(
      "li.entry",
      {},
      heading && element("p.said", {}, heading),
      element("ol.rules", {}, indices.map(row)),
      element("p.error", {}, fault),
      element(
        "div.actions",
        {},
        rules.length === 1 && hasForm(rules[0]) && link("Change", label, () => this.form.open(rules[0], id)),
        link("Remove", label, remove),
      ),
    );
  }

  #practice({ name }, index) {
    const { limits } = this.#work.present;
    const kept = Array.isArray(limits.good_practice)
      ? limits.good_practice
      : options.rules.good_practice.properties.name.enum;
    const view = this.#work.result.view.rules[index];
    const actions = [
      link("Make it a must", view.reading, () => this.form.open({ rule: "good_practice", name, hard: true })),
      link("Remove", view.reading, () =>
        this.#change({ limits: { ...limits, good_practice: kept.filter((one) => one !== name) } }),
      ),
    ];
    return (
      kept.includes(name) &&
      element("li.entry", {}, element("ol.rules", {}, ruleEntry(view, index, this.#highlights, actions)))
    );
  }
}
