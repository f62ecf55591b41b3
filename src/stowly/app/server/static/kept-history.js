// A history that the browser keeps. What is large, such as an upload, is attached once and named by its id.
import { History } from "./history.js";
import { Storage } from "./storage.js";

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** A browser refuses to read a file again once it has changed on disk, but a copy stays. */
export const copyOf = async (file) => new File([await file.arrayBuffer()], file.name);

export class KeptHistory extends History {
  #storage;
  #attached = new Map();
  #idsIn;

  /** `idsIn(document)` lists the attachments that a document names. */
  constructor(fresh, idsIn) {
    super({ present: fresh });
    this.#idsIn = idsIn;
  }

  /** Take up the work kept under `name`, or else begin with `fresh`. */
  async load(name, fresh) {
    const storage = new Storage(name);
    const { document, uploads } = await storage.load().catch(() => ({ uploads: new Map() }));
    this.#storage?.close();
    [this.#storage, this.#attached] = [storage, uploads];
    Object.assign(this, document ?? { past: [], present: fresh, future: [] });
  }

  save() {
    const { past, present, future } = this;
    return this.#storage.save(
      { past, present, future },
      [...this.#named].map((id) => this.attachment(id)),
    );
  }

  attach(thing) {
    const id = newId();
    this.#attached.set(id, { ...thing, id });
    return id;
  }

  attachment(id) {
    return this.#attached.get(id);
  }

  /** Free the attachments that no step names any more. */
  tidy() {
    const named = this.#named;
    for (const id of this.#attached.keys()) if (!named.has(id)) this.#attached.delete(id);
  }

  get #named() {
    return new Set([...this.past, this.present, ...this.future].flatMap(this.#idsIn).filter(Boolean));
  }
}
