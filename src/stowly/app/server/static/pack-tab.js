// The packing tab: it holds the cargo and the plan, starts jobs, and keeps every part of the tab in step.
import { byId, counted, element, fill } from "viewer/dom.js";
import { Highlights, loadSections, ruleEntry } from "viewer/plan-panel.js";
import { PlanViewer } from "viewer/plan-viewer.js";
import { Refusal, download, reporting } from "./api.js";
import { CargoStep } from "./cargo-step.js";
import { ContainerStep } from "./container-step.js";
import { Job } from "./job.js";
import { optionsSection } from "./options-panel.js";
import { Pins } from "./pins.js";

const TIMES = { 1: "1 second", 10: "10 seconds", 30: "30 seconds", 120: "2 minutes" };
const OPTIONS_COMPARED = 3;
const UNDO_STEPS = 20;
const OTHER_FORMATS = { xlsx: "Excel", csv: "CSV", png: "Picture", glb: "3D model" };

export class PackTab {
  /** A problem document, perhaps without containers. Once there is a plan, the plan's own problem takes over. */
  #cargo = null;
  /** What is on show: { plan, view, pinned }. */
  #result = null;
  #saved = null;
  #earlier = [];
  #options = null;
  #containersChanged = false;
  #foundNoOther = false;
  #job = null;

  constructor(options) {
    this.viewer = new PlanViewer(byId("plan-viewer"));
    this.viewer.onContainer = () => this.#showPanel();
    this.highlights = new Highlights(this.viewer);
    this.pins = new Pins(this.viewer, () => this.#showState());
    this.cargoStep = new CargoStep(options, (answer, isCorrection) => this.#opened(answer, isCorrection));
    this.containerStep = new ContainerStep(options.presets, () => {
      this.#containersChanged = true;
      this.#showState();
    });
    const times = Object.entries(TIMES).filter(([seconds]) => seconds <= options.max_seconds);
    byId("seconds").append(...times.map(([value, label]) => element("option", { value }, label)));
    byId("start").onclick = () => this.#pack();
    byId("compare").onclick = () => this.#pack({ candidates: OPTIONS_COMPARED });
    byId("stop").onclick = () => this.#job?.stop();
    byId("undo").onclick = () => this.#undo();
    byId("preference-form").onsubmit = (event) => {
      event.preventDefault();
      const sentence = byId("preference").value;
      this.#pack({ prefer: [sentence] }, byId("preference-error"), () => this.#accepted(sentence));
    };
    addEventListener("pagehide", () => this.#job?.stop());
    addEventListener("beforeunload", (event) => {
      const hasOwnRules = this.#result?.plan.rules.some(({ origin }) => origin !== "good practice");
      if (hasOwnRules && this.#result !== this.#saved) event.preventDefault();
    });
    this.#offerDownloads();
  }

  async openExample() {
    this.containerStep.add("20ft");
    await this.cargoStep.open(
      new File([await (await fetch("static/example.csv")).blob()], "Example: café fit-out.csv"),
    );
  }

  async #opened(answer, isCorrection) {
    while (this.#job) await this.#job.stop();
    // Correcting a column keeps what the user has said; the sentences are read again at the next pack.
    const spoken = this.#result?.plan.rules
      .filter(({ origin }) => origin === "sentence")
      .map(({ sentence }) => sentence);
    const preferences = isCorrection ? [...new Set(spoken ?? this.#cargo?.preferences)] : [];
    this.#rememberForUndo();
    this.#cargo = { preferences, ...answer?.problem };
    byId("pack-error").textContent = byId("preference-error").textContent = "";
    this.#restore((this.#saved = answer?.result ?? null));
  }

  #rememberForUndo() {
    const now = { result: this.#result, cargo: this.#cargo, reading: this.cargoStep.state };
    if (this.#result) this.#earlier = [...this.#earlier.slice(1 - UNDO_STEPS), now];
  }

  #undo() {
    const { result, cargo, reading } = this.#earlier.pop();
    this.#cargo = cargo;
    this.cargoStep.show(reading);
    this.#restore(result);
  }

  #restore(result) {
    this.containerStep.adopt(result?.plan.problem ?? this.#cargo);
    this.#containersChanged = false;
    this.#options = null;
    this.#show(result);
    if (document.activeElement.hidden) byId("start").focus();
  }

  #accepted(sentence) {
    if (byId("preference").value === sentence) byId("preference").value = "";
    const { plan, view } = this.#result;
    const made = [...plan.rules.keys()].filter((index) => sentence.includes(plan.rules[index].sentence));
    if (!made.length) return;
    this.highlights.set(`rule ${made[0]}`, this.highlights.ofKinds(made.flatMap((index) => view.rules[index].kinds)));
    byId("rules").children[made.at(-1)].scrollIntoView({ block: "nearest" });
  }

  async #drop({ rule }) {
    // The rules may be renumbered by a job that is still running.
    while (this.#job) await this.#job.stop();
    const index = this.#result.plan.rules.findIndex((other) => JSON.stringify(other.rule) === JSON.stringify(rule));
    if (index >= 0) await this.#pack({ drop: [index + 1] });
  }

  /** Pack, or repack with `changes`. If that is refused, the plan on show stays as it was. */
  async #pack(changes = {}, errorPlace = byId("pack-error"), onFirstPlan = () => {}) {
    while (this.#job) await this.#job.stop();
    byId("pack-error").textContent = "";
    const before = this.#result;
    await reporting(errorPlace, async () => {
      const order = { ...this.#order(), ...changes };
      const started = performance.now();
      this.#job = new Job(order, ({ results, warming, done }) => {
        if (results) {
          const isFirst = this.#result === before;
          if (isFirst) this.#beginShowing(order);
          this.#options = optionsSection(results, (result) => this.#show(result));
          this.#show(results[0]);
          if (isFirst) onFirstPlan();
        }
        this.#showProgress(warming, (performance.now() - started) / 1000, order.seconds);
        this.#foundNoOther = done && order.candidates > 1 && !this.#options;
      });
      this.#showState();
      await this.#job.ended.finally(() => {
        const wasOnStop = document.activeElement === byId("stop");
        this.#job = null;
        this.#showState();
        if (wasOnStop) byId("start").focus();
      });
    });
  }

  #order() {
    if (!this.#cargo?.items)
      throw new Refusal({ detail: "There is no cargo yet. Choose or correct a packing list in step 1." });
    const seconds = Number(byId("seconds").value) || undefined;
    const containers = this.containerStep.documents();
    if (!this.#result) return { problem: { ...this.#cargo, containers: undefined }, containers, seconds };
    return { plan: this.#result.plan, pin: this.pins.waiting, seconds, ...(this.#containersChanged && { containers }) };
  }

  #beginShowing(order) {
    this.#rememberForUndo();
    // The containers may have been edited again while the server worked.
    if (order.containers) this.#containersChanged = !this.containerStep.equals(order.containers);
    this.highlights.set(null);
  }

  #show(result) {
    this.#result = result;
    this.#foundNoOther = false;
    this.pins.reset(result?.pinned ?? []);
    byId("plan-viewer").hidden = byId("plan-downloads").hidden = !result;
    byId("no-plan").hidden = Boolean(result);
    if (result) this.viewer.show(result.view);
    if (!result || !this.#job) this.highlights.set(null);
    this.#showPanel();
    this.#showRules();
    this.#showState();
  }

  #showPanel() {
    fill(byId("plan-panel"), this.#result && [this.#options, loadSections(this.viewer, this.highlights)]);
  }

  #showRules() {
    const remover = (words, remove) => {
      const onclick = () => (byId("preference").focus({ preventScroll: true }), remove());
      return element("button.link", { "aria-label": `Remove: ${words}`, onclick }, "Remove");
    };
    const rule = (view, index) =>
      ruleEntry(
        view,
        index,
        this.highlights,
        remover(view.reading, () => this.#drop(this.#result.plan.rules[index])),
      );
    const unread = (sentence) => {
      const forget = () => {
        this.#cargo.preferences = this.#cargo.preferences.filter((other) => other !== sentence);
        this.#showRules();
      };
      return element("li.rule", {}, element("div.actions", {}, `“${sentence}”`, remover(sentence, forget)));
    };
    fill(byId("rules"), this.#result ? this.#result.view.rules.map(rule) : this.#cargo.preferences.map(unread));
  }

  #showState() {
    const [view, working, ready] = [this.#result?.view, Boolean(this.#job), Boolean(this.#cargo?.items)];
    byId("pack").classList.toggle("working", working);
    this.pins.locked = working;
    byId("stop").hidden = !working;
    byId("compare").hidden = working || !view?.containers.length;
    byId("undo").hidden = working || !this.#earlier.length;
    byId("headline").classList.toggle("incomplete", view?.unplaced.length > 0);
    byId("start").textContent = view ? "Pack again" : "Pack";
    byId("headline").textContent = view?.headline ?? (working ? "Packing…" : "No plan yet");
    if (!working)
      byId("progress").textContent = this.#foundNoOther
        ? "No different plan as good was found."
        : (view?.provenance ?? "");
    const invitation = ready
      ? "Press Pack to try this cargo, or bring a list of your own."
      : "Choose or correct a packing list to begin.";
    byId("no-plan").lastChild.textContent = working ? "Looking for a first plan…" : invitation;
    const pinned = this.pins.waiting.length;
    const [words, action] = pinned
      ? [`${counted(pinned, "box", "boxes")} pinned, with whatever is underneath.`, "Pack the rest around"]
      : ["The containers have changed since this plan was made.", "Update the plan"];
    byId("pack-prompt").hidden = working || !view || !(pinned || this.#containersChanged);
    fill(
      byId("pack-prompt"),
      element("span", {}, words),
      element("button.primary", { onclick: () => (byId("start").focus(), this.#pack()) }, action),
    );
  }

  #showProgress(warming, elapsed, seconds) {
    const words = warming
      ? "Getting ready. The first start after installing takes up to a minute."
      : "Improving the load. Stop keeps the best so far.";
    if (byId("progress").textContent !== words) byId("progress").textContent = words;
    // Without a set time, the bar nears the end and never reaches it.
    byId("pack").style.setProperty(
      "--done",
      `${100 * Math.min(1, seconds ? elapsed / seconds : elapsed / (elapsed + 3))}%`,
    );
  }

  #offerDownloads() {
    const button = (selector, label, format) => {
      const save = async () => {
        const result = this.#result;
        await download(`${this.cargoStep.name.replace(/ plan$/, "")} plan.${format}`, `plans/${format}`, result.plan);
        this.#saved = result;
      };
      return element(selector, { onclick: () => reporting(byId("pack-error"), save) }, label);
    };
    const others = Object.entries(OTHER_FORMATS).map(([format, label]) => button("button.link", label, format));
    fill(
      byId("plan-downloads"),
      button("button", "Download report", "html"),
      button("button", "Save plan", "json"),
      element("div.actions", {}, others),
    );
  }
}
