// The packing tab: one workspace, and the panels that draw it and change it.
import { byId } from "viewer/dom.js";
import { CargoGrid } from "./cargo-grid.js";
import { CargoStep } from "./cargo-step.js";
import { EquipmentList, fromPreset } from "./container-step.js";
import { review } from "./entries.js";
import { FilmDialog } from "./film.js";
import { copyOf } from "./kept-history.js";
import { LimitsStep } from "./limits-step.js";
import { openList } from "./lists.js";
import { options } from "./options.js";
import { Packer } from "./packer.js";
import { PlanPane } from "./plan-pane.js";
import { ProjectBar } from "./project-bar.js";
import { openAsProject } from "./project-files.js";
import { Projects } from "./projects.js";
import { ReadingDialog } from "./reading-dialog.js";
import { RulesStep } from "./rules-step.js";
import { StatusBar } from "./status-bar.js";
import { METRIC, Workspace } from "./workspace.js";

const EXAMPLE = "Example: café fit-out.csv";
const PASSING_MESSAGES = ["pack-error", "cargo-error", "container-error", "preference-error", "grid-error", "readings"];

export class PackTab {
  #work = new Workspace();
  #projects = new Projects(this.#work);
  #reading;

  constructor() {
    const [work, projects] = [this.#work, this.#projects];
    const packer = new Packer(work);
    const pane = new PlanPane(work, packer, projects, (name) =>
      rules.form.open({ rule: "nothing_on", items: { names: [name] } }),
    );
    const rules = new RulesStep(work, packer, pane.highlights);
    const status = new StatusBar(work, packer);
    this.#reading = new ReadingDialog(work, () => this.#review());
    new FilmDialog(work);
    const panels = [
      packer,
      new ProjectBar(work, projects, () => this.#begin()),
      new CargoStep(work, (file) => this.#open(file)),
      this.#reading,
      new CargoGrid(work, () => this.#review()),
      new EquipmentList(work, "containers"),
      new EquipmentList(work, "pallets"),
      new LimitsStep(work),
      pane,
      rules,
      status,
    ];
    let epoch = work.epoch;
    work.onChange = () => {
      projects.save();
      if (epoch !== work.epoch) for (const id of PASSING_MESSAGES) byId(id).textContent = "";
      epoch = work.epoch;
      for (const panel of panels) panel.draw();
      for (const [action, steps] of Object.entries({ undo: work.past, redo: work.future }))
        for (const button of document.querySelectorAll(`[data-action=${action}]`))
          Object.assign(button, { disabled: !steps.length, onclick: () => work[action]() });
    };
    packer.onChange = () => (pane.draw(), status.draw());
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Take up the user's last project or, on a first visit, the example. */
  async start() {
    if (await this.#projects.resume()) return;
    const example = new File([await (await fetch("static/example.csv")).blob()], EXAMPLE);
    await this.#begin();
    await openList(this.#work, example);
    this.#work.past = [];
    this.#work.onChange();
  }

  #begin() {
    return this.#projects.create("", () => ({ containers: [fromPreset(options.presets[0].container, METRIC)] }));
  }

  async #open(chosen) {
    const [work, file] = [this.#work, await copyOf(chosen)];
    if (/\.json$/i.test(file.name)) {
      await openAsProject(work, this.#projects, file);
    } else {
      // Lists are read into mm and kg.
      if (Object.keys(METRIC).some((kind) => work.present.units[kind] !== METRIC[kind])) await this.#begin();
      await openList(work, file);
      if (work.present.list?.refusal) this.#reading.show();
    }
    await this.#review();
  }

  /** Mark the preferences that the cargo no longer fits. Whatever else is amiss is said on packing. */
  #review() {
    return review(this.#work).catch(() => {});
  }

  #onKey(event) {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    const isElsewhere = byId("pack").hidden || document.querySelector("dialog[open]:not(#cargo)");
    if (!["z", "y"].includes(key) || isElsewhere || event.target.matches("[type=text], textarea")) return;
    event.preventDefault();
    this.#work[key === "y" || event.shiftKey ? "redo" : "undo"]();
  }
}
