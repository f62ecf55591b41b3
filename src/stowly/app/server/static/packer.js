// Runs searches for the workspace, one at a time, and puts their plans into it.
import { byId } from "viewer/dom.js";
import { Refusal, reporting } from "./api.js";
import { PINS, asSent, isPin, review } from "./entries.js";
import { requireSound } from "./form.js";
import { Job } from "./job.js";

const OPTIONS_COMPARED = 3;
const SEEDS = 2 ** 31;

/** The packer moves as little as it can for a rule that its start lacks, so pins made by hand go to it as new. */
const startFrom = ({ plan, held }) => (held ? { ...plan, rules: plan.rules.filter(({ rule }) => !isPin(rule)) } : plan);

export class Packer {
  /** Called when `search` or `foundNoOther` has changed. */
  onChange = () => {};
  /** While there is one: { began, seconds, job, warming, isUnreachable }. */
  search = null;
  foundNoOther = false;
  #work;

  constructor(work) {
    this.#work = work;
    addEventListener("pagehide", () => this.search?.job?.stop());
  }

  pack() {
    return this.#run({ candidates: 1, isNewStep: true });
  }

  compare() {
    return this.#run({ candidates: OPTIONS_COMPARED, isNewStep: true });
  }

  /** After a change that calls for a new plan. One undo then takes back both. */
  repack() {
    return this.#run({ candidates: 1, isNewStep: false });
  }

  stop() {
    if (this.search?.job && !this.search.isUnreachable) this.search.job.stop();
    else this.#become(null);
  }

  /** A search for work that has since been undone or closed is given up. */
  draw() {
    if (this.search && this.search.epoch !== this.#work.epoch) this.#become(null);
  }

  #become(search) {
    const stopped = this.search?.job?.abandon();
    [this.search, this.foundNoOther] = [search, false];
    this.onChange();
    return stopped;
  }

  #run(wanted) {
    return reporting(byId("pack-error"), async () => {
      requireSound(byId("pack"));
      const work = this.#work;
      const search = {
        ...wanted,
        began: performance.now(),
        seconds: Number(work.present.seconds) || undefined,
        epoch: work.epoch,
      };
      try {
        await this.#become(search);
        await review(work);
        if (this.search === search) await this.#follow(search);
      } catch (error) {
        if (this.search === search) throw error;
      } finally {
        if (this.search === search) {
          this.search = null;
          this.onChange();
        }
      }
    });
  }

  async #follow(search) {
    const work = this.#work;
    const { entries, method } = work.present;
    const unfit = entries.find(({ fault }) => fault);
    if (unfit) {
      const remedy = unfit.id === PINS ? "Move them, or remove the pins in step 3." : "Change or remove it in step 3.";
      throw new Refusal({
        detail: `${unfit.id === PINS ? "" : "A preference no longer fits. "}${unfit.fault} ${remedy}`,
      });
    }
    // Another method would have to beat the plan on show in order to be seen at all.
    // Pinned pallets exist only in that plan, though.
    const pinsPallets = entries.some(({ held }) => held?.some(({ pallet }) => pallet !== undefined));
    const start = work.result && (work.result.method === method || pinsPallets) ? startFrom(work.result) : undefined;
    const seed = start ? ((start.seed ?? 0) + 2 * OPTIONS_COMPARED) % SEEDS : 0;
    const { candidates, seconds } = search;
    const order = { problem: work.problem, entries: entries.map(asSent), start, method, seed, candidates, seconds };
    const made = { basis: work.basis(), method };
    search.job = new Job(order, ({ results, warming, isUnreachable, done }) => {
      Object.assign(search, { warming, isUnreachable });
      if (results) {
        const choices = results.map((result) => work.attach({ ...result, ...made }));
        work[search.isNewStep ? "change" : "amend"]({ result: choices[0], choices, film: null });
        search.isNewStep = false;
      }
      this.foundNoOther = done && candidates > 1 && work.present.choices.length < 2;
      this.onChange();
    });
    await search.job.ended;
    const film = method === "diffusion" && (await search.job.film());
    if (film && this.search === search) work.amend({ film: work.attach(film) });
  }
}
