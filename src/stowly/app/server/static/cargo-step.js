// Step 1: a packing list comes in by file, drop or paste, and its reading can be checked and corrected.
import { byId, counted, element, fill, number, section, swatch } from "viewer/dom.js";
import { Refusal, ask, reporting } from "./api.js";
import { withoutOptions } from "./advice.js";
import { acceptChoices, acceptDrops } from "./dropping.js";

const ROWS_SHOWN = 200;
const SAMPLES_SHOWN = 3;
const UNREAD = "attribute";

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
    return this.#read({ file, units: { length: "", weight: "" }, columns: {} });
  }

  async #read(source, isCorrection = false) {
    const turn = ++this.#turn;
    const form = new FormData();
    form.append("file", source.file);
    form.append("units", Object.values(source.units).filter(Boolean).join(","));
    form.append("columns", JSON.stringify(source.columns));
    await reporting(byId("cargo-error"), async () => {
      const answer = await ask("open", form).catch((error) => {
        // A refusal that lists the columns can be put right here. Any other leaves the earlier cargo as it was.
        if (!(error instanceof Refusal && (error.more.columns?.length || isCorrection))) throw error;
        return { columns: this.state?.answer.columns, ...error.more, refusal: error.message };
      });
      if (turn !== this.#turn) return;
      answer.refusal ??= missingUnit(answer);
      await this.onOpen(answer.refusal ? null : answer, isCorrection);
      this.show({ source, answer });
      if (answer.refusal && !byId("reading").open) byId("reading").showModal();
    });
  }

  #correct({ units, columns = {} }) {
    const { source } = this.state;
    // A field that is given to another column leaves the one that had it.
    const moved = ([key, field]) => key.startsWith("#") && field !== UNREAD && Object.values(columns).includes(field);
    const kept = Object.fromEntries(Object.entries(source.columns).filter((entry) => !moved(entry)));
    return this.#read({ ...source, units: { ...source.units, ...units }, columns: { ...kept, ...columns } }, true);
  }

  show(state) {
    this.state = state;
    const { refusal, choices = {}, columns = [], items = [], totals } = state.answer;
    // The note on which column was read as what says the same as the table of columns.
    const notes = (state.answer.notes ?? []).filter((note) => !note.startsWith("Read '")).map(withoutOptions);
    const words = refusal ? "Not read yet" : totals;
    fill(byId("cargo-summary"), element("b", {}, state.source.file.name), element("p.muted", {}, words));
    byId("cargo-error").textContent = refusal ?? "";
    byId("check-reading").hidden = false;
    byId("check-reading").textContent = refusal
      ? "Correct the reading"
      : `Check how it was read${notes.length ? ` (${counted(notes.length, "note")})` : ""}`;
    const choice = ([label, settled]) =>
      element("button", { type: "button", onclick: () => this.#correct({ columns: settled }) }, label);
    const focused = document.activeElement.id;
    fill(
      byId("reading-body"),
      element("p.error", { role: "alert" }, refusal),
      Object.keys(choices).length > 0 && element("div.chips", {}, Object.entries(choices).map(choice)),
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
      const onchange = () => this.#correct({ columns: { [`#${index + 1}`]: chooser.value } });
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
      const chooser = choose({ "": "Not set", ...units }, this.state.source.units[kind]);
      Object.assign(chooser, {
        id: `${kind}-unit`,
        onchange: () => this.#correct({ units: { [kind]: chooser.value } }),
      });
      return element("label", {}, label, chooser);
    };
    return element(
      "div.fields",
      {},
      field("length", "Sizes with no unit are in"),
      field("weight", "Weights with no unit are in"),
    );
  }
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
