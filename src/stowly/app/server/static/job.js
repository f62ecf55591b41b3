// One run of the packer on the server, followed until it ends.
import { Refusal, ask, request } from "./api.js";

const FIRST_WAIT = 40;
const LONGEST_WAIT = 350;

export class Job {
  #name;

  /** `onNews(state)` is called with each answer; its `results` are there only when they have changed. */
  constructor(order, onNews) {
    this.#name = ask("jobs", order).then(({ id }) => id);
    this.ended = this.#follow(onNews);
  }

  /** Ask for the best plan so far. It survives the page closing, so an abandoned job does not hold the server. */
  async stop() {
    await this.#name.then((name) => request(`jobs/${name}/stop`, {}, { keepalive: true })).catch(() => {});
    await this.ended.catch(() => {}); // Whoever started the job reports its faults.
  }

  async #follow(onNews) {
    const name = await this.#name;
    for (let seen = 0, wait = FIRST_WAIT; ; wait = Math.min(1.5 * wait, LONGEST_WAIT)) {
      await new Promise((waited) => setTimeout(waited, wait));
      const state = await ask(`jobs/${name}?seen=${seen}`);
      seen = state.version;
      if (state.error) throw new Refusal({ detail: state.error });
      onNews(state);
      if (state.done) return;
    }
  }
}
