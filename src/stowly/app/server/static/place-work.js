// All that the user has done in the placing tab, as one document. The server's scene can be made again from it.
import { KeptHistory, copyOf } from "./kept-history.js";

const FRESH = {
  /** The ids of uploads; null is the example's. */
  scene: null,
  object: null,
  /** Corrections to the files, as their fields have them. */
  sceneScale: "",
  sceneUp: "",
  front: "",
  up: "",
  scale: "",
  /** The objects that are in the scene, in order: { object, placing }. The server's /restore takes `placing`. */
  kept: [],
  /** Null until the user or the example has given one. */
  sentence: null,
  asSeen: false,
  /** The thing that the user pointed at, by phrase. */
  answers: {},
};

const wordsOf = (text) => text.toLowerCase().match(/\p{L}+/gu) ?? [];

export class PlaceWork extends KeptHistory {
  /** The work as the user left it, or fresh work if there is none or the browser keeps nothing. */
  static async open() {
    const work = new PlaceWork(FRESH, ({ scene, object, kept }) => [scene, object, ...kept.map((one) => one.object)]);
    await work.load("stowly-placing", FRESH);
    return work;
  }

  async chooseScene(form) {
    this.change({ scene: await this.#take(form), sceneScale: "", sceneUp: "", kept: [], answers: {} });
  }

  async chooseObject(form) {
    this.change({ object: await this.#take(form), front: "", up: "", scale: "" });
  }

  keep(placing) {
    const { kept, object } = this.present;
    this.change({ kept: [...kept, { object, placing }] });
  }

  /** With no name, the answer is forgotten. */
  answer(phrase, name) {
    const others = Object.entries(this.present.answers).filter(([said]) => said !== phrase);
    this.change({ answers: Object.fromEntries(name ? [...others, [phrase, name]] : others) });
  }

  /** The answers that the sentence still has a use for, as [phrase, name]. */
  get answersInUse() {
    const said = ["the", ...wordsOf(this.present.sentence ?? "")];
    return Object.entries(this.present.answers).filter(([phrase]) => wordsOf(phrase).every((w) => said.includes(w)));
  }

  nameOf(id) {
    return this.attachment(id)?.main;
  }

  /** An upload as the server takes it. */
  form(id) {
    const { main, files } = this.attachment(id);
    const form = new FormData();
    for (const file of files) form.append("files", file);
    form.append("main", main);
    return form;
  }

  async #take(form) {
    return this.attach({ main: form.get("main"), files: await Promise.all(form.getAll("files").map(copyOf)) });
  }
}
