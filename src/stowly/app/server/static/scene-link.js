// The server's copy of the user's scene. The server may forget it at any time; it is then made again from the work.
import { ask } from "./api.js";

const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);

/** What tells one scene from another: its files, its units and its way up. */
export const frameOf = ({ scene, sceneScale, sceneUp }) => JSON.stringify([scene, sceneScale, sceneUp]);

export class SceneLink {
  /** As the server last described it: { id, scene, object, things, to_view }. */
  scene = null;
  /** For each kept object that has no place since the scene's units changed, the reason. */
  misfits = [];
  #work;
  /** What the server has been sent: { frame, kept, object, order }. */
  #sent = null;

  constructor(work) {
    this.#work = work;
  }

  path(route) {
    return `scenes/${this.scene.id}/${route}`;
  }

  /** Do `task` once the server has the scene of `state` with its kept objects. */
  async withScene(state, task) {
    const attempt = async () => {
      await this.#catchUp(state);
      return task();
    };
    try {
      return await attempt();
    } catch (error) {
      if (!error.more?.forgotten) throw error;
      this.#sent = null;
      return attempt();
    }
  }

  async sendObject(id) {
    if (id === this.#sent.object) return;
    this.scene = await ask(this.path("object"), this.#work.form(id));
    Object.assign(this.#sent, { object: id, order: null });
  }

  async place(object, order) {
    await this.sendObject(object);
    const result = await ask(this.path("place"), order);
    this.#sent.order = order;
    return result;
  }

  /** Make sure that the server's last result is that of this order. */
  async recall(object, order) {
    if (this.#sent.order !== order) await this.place(object, order);
  }

  async #catchUp(state) {
    if (!this.#leadsTo(state)) await this.#open(state);
    for (const entry of state.kept.slice(this.#sent.kept.length)) {
      await this.sendObject(entry.object);
      const { misfit, ...scene } = await ask(this.path("restore"), entry.placing).catch((error) => {
        this.#sent = null; // It may or may not have been added.
        throw error;
      });
      this.scene = scene;
      if (misfit) this.misfits.push(`${scene.object} has no place in the scene at this size and way up. ${misfit}`);
      Object.assign(this.#sent, { kept: [...this.#sent.kept, entry], order: null });
    }
  }

  /** Whether adding to the server's scene can make that of `state`. The example's object cannot be sent again. */
  #leadsTo(state) {
    if (this.#sent?.frame !== frameOf(state)) return false;
    const { kept, object } = this.#sent;
    const wanted = [...state.kept.slice(kept.length).map((entry) => entry.object), state.object];
    return same(kept, state.kept.slice(0, kept.length)) && (object === null || !wanted.includes(null));
  }

  async #open(state) {
    Object.assign(this, { scene: null, misfits: [] });
    this.#sent = null;
    const form = state.scene && this.#work.form(state.scene);
    form?.set("scale", state.sceneScale);
    form?.set("up", state.sceneUp);
    this.scene = await ask(form ? "scenes" : "scenes/example", form ?? {});
    this.#sent = { frame: frameOf(state), kept: [], object: null, order: null };
  }
}
