// How the list was read: its questions, its columns and their corrections.
import { byId, counted, element, fill, section, table } from "viewer/dom.js";
import { inPageWords } from "./advice.js";
import { reporting } from "./api.js";
import { totalsOf } from "./cargo-step.js";
import { chooser } from "./form.js";
import { correctList, lasting, layoutOf } from "./lists.js";
import { options } from "./options.js";

const SAMPLES_SHOWN = 3;
const LINES_SHOWN = 8;
const UNREAD = "attribute";
const UNIT_SETTINGS = { length: "sizes_in", weight: "weights_in" };

export class ReadingDialog {
  #work;
  #onRead;
  #drawn = null;

  constructor(work, onRead) {
    [this.#work, this.#onRead] = [work, onRead];
    byId("check-reading").onclick = () => this.show();
  }

  show() {
    byId("reading-error").textContent = "";
    if (!byId("reading").open) byId("reading").showModal();
    this.draw();
  }

  draw() {
    const { list } = this.#work.present;
    byId("check-reading").hidden = !list;
    if (!list) return byId("reading").close();
    const { refusal, question, columns = [] } = list;
    // The note on which column was read as what says the same as the table of columns.
    const notes = list.notes
      .filter((note) => !note.startsWith("Read '"))
      .map((note) => element("li", {}, inPageWords(note)));
    byId("check-reading").textContent = refusal
      ? "Correct the reading"
      : `Check how it was read${notes.length ? ` (${counted(notes.length, "note")})` : ""}`;
    if (!byId("reading").open) this.#drawn = null;
    if (!byId("reading").open || list === this.#drawn) return;
    this.#drawn = list;
    const choice = ({ label, cargo, columns: answers }) =>
      element("button", { type: "button", onclick: () => this.#correct(answers) }, element("b", {}, label), cargo);
    const focused = document.activeElement.id;
    fill(
      byId("reading-body"),
      element(question ? "p.asked" : "p.error", { role: "alert" }, refusal),
      question && element("div.answers", {}, question.answers.map(choice)),
      this.#memory(list),
      columns.length > 0 && section("Columns", this.#unitFields(list), this.#columnTable(columns)),
      notes.length > 0 && section("Notes", element("ul.plain.muted", {}, notes)),
      !refusal && section(`Cargo: ${totalsOf(this.#work)}`, this.#firstLines()),
    );
    if (focused) byId(focused)?.focus();
  }

  #read(answers) {
    return reporting(byId("reading-error"), () => correctList(this.#work, answers).then(this.#onRead));
  }

  /** Later answers come last, since the server lets the last count. An empty one is taken back. */
  #correct(answers, keeps = () => true) {
    const kept = Object.entries(this.#work.present.list.answers).filter((one) => !(one[0] in answers) && keeps(one));
    return this.#read(Object.fromEntries([...kept, ...Object.entries(answers)].filter(([, value]) => value)));
  }

  /** A field that is given to another column leaves the one that had it, and answers about columns are taken back. */
  #readAs(index, field) {
    const keeps = ([key, value]) =>
      key.startsWith("#") ? value !== field || field === UNREAD : !(key in options.fields);
    return this.#correct({ [`#${index + 1}`]: field }, keeps);
  }

  #memory(list) {
    const [layout, answers] = [layoutOf(list), JSON.stringify(lasting(list.answers))];
    if (!Object.keys(list.answers).length) return undefined;
    const onchange = () => (box.checked ? localStorage.setItem(layout, answers) : localStorage.removeItem(layout));
    const box = element("input", { type: "checkbox", checked: localStorage.getItem(layout) === answers, onchange });
    const startAgain = () => (localStorage.removeItem(layout), this.#read({}));
    const canRemember = answers !== "{}" && list.columns?.some(({ header }) => header);
    return element(
      "div.chips",
      {},
      canRemember && element("label.check", {}, box, "Remember these answers for lists with the same headers"),
      element("button.link", { type: "button", onclick: startAgain }, "Forget my answers and start again"),
    );
  }

  #columnTable(columns) {
    const row = ({ index, header, samples, field, unit }) => {
      const title = header || `Column ${index + 1}`;
      const select = chooser(options.fields, field ?? UNREAD, (chosen) => this.#readAs(index, chosen));
      Object.assign(select, { id: `column-${index}`, ariaLabel: `Read ${title} as` });
      return [
        element("b", {}, title),
        element("span.muted", {}, samples.slice(0, SAMPLES_SHOWN).join(" · ")),
        select,
        unit,
      ];
    };
    return table(["In the file", "For example", "Read as", "Unit"], columns.map(row));
  }

  #unitFields({ answers }) {
    const field = (kind, label) => {
      const units = { "": "As the list says", ...Object.fromEntries(options.units[kind].map((unit) => [unit, unit])) };
      const select = chooser(units, answers[UNIT_SETTINGS[kind]], (unit) =>
        this.#correct({ [UNIT_SETTINGS[kind]]: unit }),
      );
      return element("label", {}, label, Object.assign(select, { id: `${kind}-unit` }));
    };
    return element("div.fields", {}, field("length", "Sizes are in"), field("weight", "Weights are in"));
  }

  #firstLines() {
    const { present, amounts } = this.#work;
    const row = (line) => [
      line.name,
      line.quantity ?? "as many as fit",
      amounts.size(line),
      amounts.say(line.weight, "weight"),
    ];
    const more = present.lines.length - LINES_SHOWN;
    return [
      table(["Item", "Boxes", "Length × width × height", "Each weighs"], present.lines.slice(0, LINES_SHOWN).map(row)),
      more > 0 && element("p.muted", {}, `And ${counted(more, "more line")}. “Edit” shows them all.`),
    ];
  }
}
