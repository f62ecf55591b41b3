// Named projects. Each is a workspace in a database of its own, and has a line in localStorage: { name, changed }.
import { newId } from "./kept-history.js";
import { Storage } from "./storage.js";
import { FRESH } from "./workspace.js";

const PREFIX = "stowly-project ";
const UNNAMED = "Untitled";

export class Projects {
  /** Called when the names or the state of saving have changed. */
  onChange = () => {};
  /** "saving", "saved" or "failed". */
  state = "saved";
  key = null;
  #work;
  #latestSave = null;
  #isFollowing = false;

  constructor(work) {
    this.#work = work;
    // Two windows on one project would otherwise overwrite each other's work.
    addEventListener("storage", ({ key, newValue }) => key === this.key && newValue && this.open(key));
    addEventListener("beforeunload", (event) => {
      document.activeElement.blur(); // What is being typed counts too.
      if (this.state !== "saved") event.preventDefault();
    });
  }

  /** [{ key, name, changed }], the latest first. */
  get all() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => ({ key, ...JSON.parse(localStorage[key]) })).sort((a, b) => b.changed - a.changed);
  }

  /** The user's name for it, or else that of its list. */
  get name() {
    return this.#line.ownName || this.#listName;
  }

  set name(ownName) {
    this.#note(ownName.trim());
  }

  /** Open the project that this window had, or the latest. False if there is none. */
  async resume() {
    const { all } = this;
    const last = all.find(({ key }) => key === sessionStorage.project) ?? all[0];
    if (last) await this.open(last.key);
    return Boolean(last);
  }

  async open(key) {
    await this.#work.load(key, FRESH);
    this.key = sessionStorage.project = key;
    this.#isFollowing = true;
    this.#work.onChange();
    this.#isFollowing = false;
  }

  /** Open a new project. `contents()` gives its fields, and may attach things to the workspace. */
  async create(ownName, contents) {
    await this.open(PREFIX + newId());
    this.name = ownName;
    this.#work.amend(contents());
  }

  remove(key) {
    localStorage.removeItem(key);
    Storage.remove(key);
    this.onChange();
  }

  async save() {
    if (this.#isFollowing) return;
    const { key } = this;
    this.#work.tidy();
    const saving = (this.#latestSave = this.#work.save());
    this.state = "saving";
    const outcome = await saving.then(
      () => "saved",
      () => "failed",
    );
    if (saving !== this.#latestSave) return;
    this.state = outcome;
    if (key === this.key && outcome === "saved") this.#note(this.#line.ownName);
    else this.onChange();
  }

  get #line() {
    return JSON.parse(localStorage[this.key] ?? "{}");
  }

  get #listName() {
    return this.#work.present.list?.name.replace(/\.\w+$/, "") || UNNAMED;
  }

  #note(ownName) {
    localStorage[this.key] = JSON.stringify({ ownName, name: ownName || this.#listName, changed: Date.now() });
    this.onChange();
  }
}
