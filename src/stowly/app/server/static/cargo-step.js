// Step 1: a packing list comes in by file, drop or paste, and its reading can be checked and corrected.
import { byId, counted, element, fill, number, section, swatch } from "viewer/dom.js";
import { Refusal, ask, reporting } from "./api.js";
import { withoutOptions } from "./advice.js";
import { acceptChoices, acceptDrops } from "./dropping.js";

const ROWS_SHOWN = 200;
const SAMPLES_SHOWN = 3;
const UNREAD = "attribute";
const UNIT_SETTINGS = { length: "sizes_in", weight: "weights_in" };

export class CargoStep {
  /** The file with the user's corrections, and the server's answer: { source, answer }. */
  state = null;
  #turn = 0;

  /** `onOpen(answer, isCorrection)` gets what the server made of a file, or null for a list that it refused. */
  constructor(options, onOpen) {
    Object.assign(this, { options, onOpen });
    const open = ([file]) => this.open(file);
    const openText = (text) => this.open(new File([text], "Pasted list.csv"));
    byId("choose-list").onclick = () => byId("list-file").click();
    acceptChoices(byId("list-file"), open);
    acceptDrops(byId("pack"), open);
    byId("check-reading").onclick = () => byId("reading").showModal();
    byId("paste-list").onclick = () => byId("pasting").showModal();
    byId("pasting").onsubmit = ({ submitter }) => {
      if (submitter.value) setTimeout(openText, 0, byId("pasted").value);
    };
    addEventListener("paste", ({ target, clipboardData }) => {
      const text = clipboardData.getData("text");
      if (!byId("pack").hidden && !target.matches?.("input, textarea") && text.trim().includes("\n")) openText(text);
    });
  }

  /** The file's name without its extension. */
  get name() {
    return this.state.source.file.name.replace(/\.\w+$/, "");
  }

  open(file) {
    return this.#read({ file, columns: {} });
  }

  async #read(source, isCorrection = false) {
    const turn = ++this.#turn;
    const form = new FormData();
    form.append("file", source.file);
    form.append("columns", JSON.stringify(source.columns));
    await reporting(byId("cargo-error"), async () => {
      const answer = await ask("open", form).catch((error) => {
        // A refusal that lists the columns can be put right here. Any other leaves the earlier cargo as it was.
        if (!(error instanceof Refusal && (error.more.columns?.length || error.more.question || isCorrection))) throw error;
        const refusal = error.more.question?.text ?? error.message;
        return { columns: this.state?.answer.columns, ...error.more, refusal: withoutOptions(refusal) };
      });
      if (turn !== this.#turn) return;
      const saved = !isCorrection && !source.isRemembered && localStorage.getItem(layoutOf(answer));
      if (saved) return this.#read({ ...source, columns: JSON.parse(saved), isRemembered: true });
      answer.refusal ??= missingUnit(answer);
      await this.onOpen(answer.refusal ? null : answer, isCorrection);
      this.show({ source, answer });
      if (answer.refusal && !byId("reading").open) byId("reading").showModal();
    });
  }

  /** Later entries come last, since the server lets the last count. An empty one is taken back. */
  #correct(entries, keeps = () => true) {
    const { source } = this.state;
    const kept = Object.entries(source.columns).filter((entry) => !(entry[0] in entries) && keeps(entry));
    const columns = Object.fromEntries([...kept, ...Object.entries(entries)].filter(([, value]) => value));
    return this.#read({ ...source, columns }, true);
  }

  /** A field that is given to another column leaves the one that had it, and answers about columns are taken back. */
  #readAs(index, field) {
    const keeps = ([key, value]) =>
      key.startsWith("#") ? value !== field || field === UNREAD : !(key in this.options.fields);
    return this.#correct({ [`#${index + 1}`]: field }, keeps);
  }

  #memory() {
    const { source, answer } = this.state;
    const layout = layoutOf(answer);
    const lasting = Object.entries(source.columns).filter(([key]) => !this.options.one_file_only.includes(key));
    if (!layout || !lasting.length) return undefined;
    const entries = JSON.stringify(Object.fromEntries(lasting));
    const onchange = () => (box.checked ? localStorage.setItem(layout, entries) : localStorage.removeItem(layout));
    const box = element("input", { type: "checkbox", checked: localStorage.getItem(layout) === entries, onchange });
    const startAgain = () => {
      localStorage.removeItem(layout);
      this.#read({ file: source.file, columns: {} }, true);
    };
    return element(
      "div.chips",
      {},
      element("label.check", {}, box, "Remember these answers for lists with the same headers"),
      element("button.link", { type: "button", onclick: startAgain }, "Forget them and start again"),
    );
  }

  show(state) {
    this.state = state;
    const { refusal, question, columns = [], items = [], totals } = state.answer;
    // The note on which column was read as what says the same as the table of columns.
    const notes = (state.answer.notes ?? []).filter((note) => !note.startsWith("Read '")).map(withoutOptions);
    const remembered = state.source.isRemembered ? ", with your saved answers" : "";
    const words = refusal ? "Not read yet" : totals + remembered;
    fill(byId("cargo-summary"), element("b", {}, state.source.file.name), element("p.muted", {}, words));
    byId("cargo-error").textContent = refusal ?? "";
    byId("check-reading").hidden = false;
    byId("check-reading").textContent = refusal
      ? "Correct the reading"
      : `Check how it was read${notes.length ? ` (${counted(notes.length, "note")})` : ""}`;
    const choice = ({ label, cargo, columns: entries }) =>
      element("button", { type: "button", onclick: () => this.#correct(entries) }, element("b", {}, label), cargo);
    const focused = document.activeElement.id;
    fill(
      byId("reading-body"),
      element(question ? "p.asked" : "p.error", { role: "alert" }, refusal),
      question && element("div.answers", {}, question.answers.map(choice)),
      this.#memory(),
      columns.length > 0 && section("Columns", this.#unitFields(), this.#columnTable(columns)),
      notes.length > 0 &&
        section(
          "Notes",
          element(
            "ul.plain.muted",
            {},
            notes.map((note) => element("li", {}, note)),
          ),
        ),
      items.length > 0 && !refusal && section(`Cargo: ${totals}`, itemTable(items)),
    );
    if (focused) byId(focused)?.focus();
  }

  #columnTable(columns) {
    const row = ({ index, header, samples, field, unit }) => {
      const title = header || `Column ${index + 1}`;
      const onchange = () => this.#readAs(index, chooser.value);
      const chooser = choose(this.options.fields, field ?? UNREAD);
      Object.assign(chooser, { id: `column-${index}`, ariaLabel: `Read ${title} as`, onchange });
      return [
        element("b", {}, title),
        element("span.muted", {}, samples.slice(0, SAMPLES_SHOWN).join(" · ")),
        chooser,
        unit,
      ];
    };
    return table(["In the file", "For example", "Read as", "Unit"], columns.map(row));
  }

  #unitFields() {
    const field = (kind, label) => {
      const units = Object.fromEntries(this.options.units[kind].map((unit) => [unit, unit]));
      const chooser = choose({ "": "As the list says", ...units }, this.state.source.columns[UNIT_SETTINGS[kind]]);
      Object.assign(chooser, {
        id: `${kind}-unit`,
        onchange: () => this.#correct({ [UNIT_SETTINGS[kind]]: chooser.value }),
      });
      return element("label", {}, label, chooser);
    };
    return element("div.fields", {}, field("length", "Sizes are in"), field("weight", "Weights are in"));
  }
}

/** The key under which this browser keeps the answers for a list's headers. Empty if it has none. */
function layoutOf({ columns = [] }) {
  const headers = columns.map(({ header }) => header).filter(Boolean);
  return headers.length ? `answers: ${headers.join(" | ")}` : "";
}

/** Containers here always have units, so a list's numbers need them too. */
function missingUnit({ columns, problem }) {
  if (!columns) return undefined;
  if (!problem.units?.length) return "The sizes in this list have no unit. Choose the one that they are in.";
  const isWeighed = problem.items.some((item) => item.weight || item.max_load);
  return isWeighed && !problem.units.weight
    ? "The weights in this list have no unit. Choose the one that they are in."
    : undefined;
}

function choose(labels, chosen) {
  const option = ([value, label]) => element("option", { value, selected: value === chosen }, label);
  return element("select", {}, Object.entries(labels).map(option));
}

function itemTable(items) {
  const row = (item) => [
    [swatch(item.colour), item.name],
    number(item.quantity),
    item.size,
    item.weight,
    item.handling,
  ];
  return [
    table(["Item", "Boxes", "Length × width × height", "Each weighs", "Handling"], items.slice(0, ROWS_SHOWN).map(row)),
    items.length > ROWS_SHOWN && element("p.muted", {}, `And ${counted(items.length - ROWS_SHOWN, "more line")}.`),
  ];
}

function table(header, rows) {
  const line = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, cell)),
    );
  return element(
    "table.table",
    {},
    element("thead", {}, line("th", header)),
    element(
      "tbody",
      {},
      rows.map((cells) => line("td", cells)),
    ),
  );
}
