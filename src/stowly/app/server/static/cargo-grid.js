// The cargo in a grid. Tabulator shows and edits text; every change goes to the workspace, and comes back from there.
import { byId, element, fill } from "viewer/dom.js";
import { Refusal, reporting } from "./api.js";
import { cargoColumns } from "./cargo-columns.js";
import { totalsOf } from "./cargo-step.js";
import { renamed, same } from "./entries.js";
import { chooser } from "./form.js";
import { newId } from "./kept-history.js";
import { options } from "./options.js";

const CELL = /(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r?\n|$)/g;
const TYPE_OR_CHOOSE = {
  autocomplete: true,
  freetext: true,
  allowEmpty: true,
  listOnEmpty: true,
  filterFunc: () => true,
};
const MOST_ROWS_IN_PLACE = 50;
const asText = (text) => element("span", {}, text);

/** Rows of cells, from what a spreadsheet puts on the clipboard. */
function pastedRows(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.replace(/[\r\n]+$/, "").matchAll(CELL)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (!end) break;
    if (end !== "\t") rows.push([]);
  }
  return rows;
}

export class CargoGrid {
  #work;
  #table = null;
  #columns = [];
  /** The text of each row on show, and of each line that has been shown. */
  #rows = [];
  #cells;
  #drawn = null;

  constructor(work, onDone) {
    this.#work = work;
    const dialog = byId("cargo");
    const onGrid = (handle) => (event) => {
      if (event.target.matches?.("input, select") || !this.#selection) return;
      handle(event);
    };
    byId("edit-cargo").onclick = () => reporting(byId("cargo-error"), () => this.#open());
    byId("add-line").onclick = () => this.#addLine();
    byId("delete-lines").onclick = () => this.#deleteLines();
    dialog.onclose = onDone;
    dialog.addEventListener(
      "paste",
      onGrid((event) => this.#paste(event)),
    );
    dialog.addEventListener(
      "copy",
      onGrid((event) => this.#copy(event)),
    );
    byId("grid").addEventListener(
      "keydown",
      onGrid((event) => this.#onKey(event)),
    );
    // In a cell, Escape ends the editing and not the dialog.
    byId("grid").addEventListener(
      "keydown",
      (event) => event.key === "Escape" && event.target.matches("input") && event.preventDefault(),
      true,
    );
  }

  async #open() {
    const { Tabulator } = await import("./vendor/tabulator.js");
    byId("cargo").showModal();
    if (!this.#table) {
      const table = new Tabulator(byId("grid"), {
        height: "100%",
        layout: "fitData",
        index: "number",
        popupContainer: true, // The page behind a dialog cannot be clicked.
        rowHeader: { field: "number", width: 52, frozen: true, hozAlign: "right", resizable: false },
        selectableRange: 1,
        selectableRangeRows: true,
        selectableRangeBlurEditOnNavigate: true,
        selectableRangeCommitEditOnNavigate: true,
        editTriggerEvent: matchMedia("(pointer: coarse)").matches ? "click" : "dblclick",
      });
      await new Promise((built) => table.on("tableBuilt", built));
      table.on("cellEdited", (cell) => this.#edited(cell));
      this.#table = table;
    }
    byId("grid-error").textContent = "";
    this.draw();
  }

  draw() {
    if (!this.#table || !byId("cargo").open) return;
    const { present, amounts } = this.#work;
    if (this.#drawn?.lines === present.lines && this.#drawn.shownIn === present.shownIn) return;
    this.#drawn = present;
    byId("grid-totals").textContent = totalsOf(this.#work);
    const attributes = new Set(present.lines.flatMap((line) => Object.keys(line.attributes ?? {})));
    const columns = cargoColumns(amounts, [...attributes]);
    const isNewLayout = !same(columns, this.#columns);
    this.#columns = columns;
    if (isNewLayout) {
      this.#cells = new WeakMap();
      this.#table.setColumns(columns.map(definition));
      this.#drawUnits();
    }
    // The last row is empty, to type or paste new lines into.
    this.#showRows([...present.lines.map((line) => this.#cellsOf(line)), columns.map(() => "")], isNewLayout);
  }

  #cellsOf(line) {
    if (!this.#cells.has(line))
      this.#cells.set(
        line,
        this.#columns.map((column) => column.show(line)),
      );
    return this.#cells.get(line);
  }

  /** Changing rows in place keeps the selection and the scroll position. */
  #showRows(rows, anew) {
    const before = this.#rows;
    this.#rows = rows;
    const indices = [...rows.keys()];
    const changed = indices.filter((index) => index < before.length && rows[index] !== before[index]);
    const isMany = changed.length + rows.length - before.length > MOST_ROWS_IN_PLACE;
    if (anew || isMany || rows.length < before.length) return void this.#table.replaceData(this.#data(indices));
    this.#table.updateData(this.#data(changed));
    if (rows.length > before.length) this.#table.addData(this.#data(indices.slice(before.length)));
  }

  #data(indices) {
    return indices.map((index) => ({ number: index + 1, ...this.#rows[index] }));
  }

  #drawUnits() {
    const work = this.#work;
    const field = (kind, label) => {
      const units = Object.fromEntries(options.units[kind].map((unit) => [unit, unit]));
      const show = (unit) => work.change({ shownIn: { ...work.present.shownIn, [kind]: unit } });
      return (
        work.amounts.unit(kind) && element("label.check", {}, label, chooser(units, work.amounts.unit(kind), show))
      );
    };
    fill(byId("grid-units"), field("length", "Sizes in"), field("weight", "Weights in"));
  }

  /** The selected cells: { top, left, height, width }, counting lines and columns from 0. */
  get #selection() {
    const range = this.#table?.getRanges()[0];
    const [rows, columns] = [range?.getRows(), range?.getColumns().filter((column) => column.getField() !== "number")];
    if (!rows?.length || !columns.length) return null;
    return { top: rows[0].getIndex() - 1, left: +columns[0].getField(), height: rows.length, width: columns.length };
  }

  /** Put rows of text into the lines from `top` on, adding lines as needed. All of it is taken, or none. */
  #write(top, left, rows) {
    return reporting(byId("grid-error"), () => {
      let { entries } = this.#work.present;
      const lines = [...this.#work.present.lines];
      rows.forEach((cells, offset) => {
        const index = Math.min(top + offset, lines.length);
        if (index === lines.length && !cells.some((text) => text.trim())) return;
        const before = lines[index];
        lines[index] = this.#lineFrom(
          before ?? { id: newId(), name: `Line ${index + 1}`, quantity: 1 },
          index,
          left,
          cells,
        );
        if (before) entries = renamed(entries, "lines", before.name, lines[index].name);
      });
      const twins = [...Map.groupBy(lines, ({ name }) => name)].find(([, alike]) => alike.length > 1);
      if (twins) throw new Refusal({ detail: `Two lines would be called “${twins[0]}”. Give each a name of its own.` });
      if (lines.some((line, index) => line !== this.#work.present.lines[index]))
        this.#work.change({ lines, entries, reread: true });
    });
  }

  #lineFrom(line, index, left, cells) {
    if (cells.slice(this.#columns.length - left).some((text) => text.trim()))
      throw new Refusal({ detail: "These cells run past the last column. Start further to the left." });
    for (const [offset, column] of this.#columns.slice(left, left + cells.length).entries()) {
      try {
        // A figure is shown rounded, so text that has not changed must not be read back.
        if (cells[offset] !== column.show(line)) line = { ...line, ...column.read(cells[offset], line) };
      } catch (error) {
        throw new Refusal({ detail: `Line ${index + 1}, “${column.title}”: ${error.message} Nothing was changed.` });
      }
    }
    return line.shape === "cylinder" ? { ...line, width: line.length } : line;
  }

  #edited(cell) {
    const [index, field] = [cell.getRow().getIndex() - 1, cell.getField()];
    this.#write(index, +field, [[cell.getValue() ?? ""]]);
    // The cell shows what the workspace holds, also when the text was refused or meant the same.
    this.#table.updateData(this.#data([index]));
  }

  #paste(event) {
    event.preventDefault();
    const [{ top, left, height }, rows] = [this.#selection, pastedRows(event.clipboardData.getData("text"))];
    const lines = Math.min(height, this.#work.present.lines.length - top);
    this.#write(top, left, rows.length === 1 && lines > 1 ? Array(lines).fill(rows[0]) : rows);
  }

  #copy(event) {
    event.preventDefault();
    const { top, left, height, width } = this.#selection;
    const quoted = (text) => (/["\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
    const line = (row) => Array.from({ length: width }, (_, offset) => quoted(row[left + offset])).join("\t");
    event.clipboardData.setData(
      "text/plain",
      this.#rows
        .slice(top, top + height)
        .map(line)
        .join("\n"),
    );
  }

  #onKey(event) {
    const { top, left, height, width } = this.#selection;
    if (event.key === "Delete" || event.key === "Backspace") {
      if (width === this.#columns.length) this.#deleteLines();
      else this.#write(top, left, Array(height).fill(Array(width).fill("")));
    } else if (event.key.length === 1 && !event.ctrlKey && !event.metaKey) {
      this.#table
        .getRow(top + 1)
        .getCell(String(left))
        .edit();
      document.activeElement.select?.(); // The key then replaces what the cell held.
    }
  }

  async #addLine() {
    const row = this.#table.getRow(this.#rows.length);
    await row.scrollTo("bottom", false).catch(() => {});
    row.getCell("0").edit();
  }

  #deleteLines() {
    const { top, height } = this.#selection ?? { top: 0, height: 0 };
    const { lines } = this.#work.present;
    if (height && top < lines.length) this.#work.change({ lines: lines.toSpliced(top, height), reread: true });
  }
}

function definition({ title, width, isFigure, values }, index) {
  return {
    field: String(index),
    title,
    width,
    minWidth: values ? 92 : 70,
    hozAlign: isFigure ? "right" : "left",
    // Tabulator would read a string as markup.
    titleFormatter: () => asText(title),
    formatter: (cell) => asText(cell.getValue()),
    editor: values ? "list" : "input",
    editorParams: values
      ? { values, ...TYPE_OR_CHOOSE }
      : { selectContents: true, elementAttributes: { "aria-label": title } },
  };
}
