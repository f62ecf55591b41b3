// One run of the packer on the server, followed until it ends.
import { Refusal, ask, request } from "./api.js";

const FIRST_WAIT = 40;
const LONGEST_WAIT = 350;
const WAIT_WHEN_UNREACHABLE = 700;

export class Job {
  #name;
  #onNews;
  #mustStop = false;

  /** `onNews(state)` is called with each answer; its `results` are there only when they have changed. */
  constructor(order, onNews) {
    this.#name = ask("jobs", order).then(({ id }) => id);
    this.#onNews = onNews;
    this.ended = this.#follow();
  }

  /** Ask for the best plan so far. The request survives the page closing, and is repeated if it does not arrive. */
  async stop() {
    try {
      await request(`jobs/${await this.#name}/stop`, {}, { keepalive: true });
      this.#mustStop = false;
    } catch {
      this.#mustStop = true;
    }
  }

  /** Stop it, and hear no more of it. */
  abandon() {
    this.#onNews = () => {};
    return this.stop();
  }

  async film() {
    return ask(`jobs/${await this.#name}/film`);
  }

  async #follow() {
    const name = await this.#name;
    for (let seen = 0, wait = FIRST_WAIT; ;) {
      await new Promise((waited) => setTimeout(waited, wait));
      const state = await ask(`jobs/${name}?seen=${seen}`).catch((error) => {
        if (!error.more?.isUnreachable) throw error;
        return { version: seen, isUnreachable: true };
      });
      seen = state.version;
      wait = state.isUnreachable ? WAIT_WHEN_UNREACHABLE : Math.min(1.5 * wait, LONGEST_WAIT);
      if (state.error) throw new Refusal({ detail: state.error });
      this.#onNews(state);
      if (state.done) return;
      if (this.#mustStop) await this.stop();
    }
  }
}
