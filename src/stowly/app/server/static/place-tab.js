// The placing tab: a scene, an object and a sentence go in, and poses to choose among come out.
import { byId, counted, element, fill, labelled, section } from "viewer/dom.js";
import { placementSections } from "viewer/placement-panel.js";
import { SceneViewer } from "viewer/scene-viewer.js";
import { askWhich } from "./anchor-question.js";
import { download, reporting, request } from "./api.js";
import { PlaceInputs } from "./place-inputs.js";
import { PlaceWork } from "./place-work.js";
import { SceneLink, frameOf } from "./scene-link.js";

const OTHER_FORMATS = { html: "Report", png: "Picture", json: "Poses as JSON" };
const UNSAVED = "This browser cannot keep your work, so it will be lost on a reload. Download the scene first.";

const contentsOf = (state) => JSON.stringify([frameOf(state), state.kept]);
/** All that poses depend on, but for the words: they stay in view while the sentence is refined. */
const basisOf = (state) => JSON.stringify([contentsOf(state), state.object, state.front, state.up, state.scale]);

export class PlaceTab {
  #viewer = new SceneViewer(byId("scene-viewer"));
  #queue;
  #work;
  #link;
  #inputs;
  #basis = null;
  /** The state whose scene is in the viewer. */
  #drawn = null;
  /** The poses on show: { state, order, result, pose }. */
  #found = null;

  constructor() {
    this.#queue = PlaceWork.open().then((work) => {
      this.#work = work;
      this.#link = new SceneLink(work);
      this.#inputs = new PlaceInputs(work);
      work.onChange = () => {
        work.save().catch(() => (byId("place-error").textContent = UNSAVED));
        this.#follow();
      };
      this.#follow();
    });
    byId("place-form").onsubmit = (event) => {
      event.preventDefault();
      this.#place();
    };
    byId("keep").onclick = () => this.#keep();
  }

  /** One thing at a time, in the order asked. */
  #inTurn(words, errorPlace, task) {
    this.#queue = this.#queue.then(async () => {
      byId("place").classList.add("working");
      byId("place-progress").textContent = words;
      await reporting(byId(errorPlace), task).catch(reportError);
      byId("place").classList.remove("working");
      byId("place-progress").textContent = "";
    });
  }

  /** Bring the form, the server and the view into step with the work. */
  #follow() {
    const state = this.#work.present;
    this.#inputs.draw(this.#link.scene);
    if (this.#basis === basisOf(state)) return;
    this.#basis = basisOf(state);
    this.#show(null, "");
    this.#inTurn("Opening the scene…", "scene-error", () => this.#drawScene(state));
    this.#inTurn("Opening the object…", "object-error", async () => {
      if (!this.#link.scene) return;
      await this.#link.withScene(state, () => this.#link.sendObject(state.object));
      this.#inputs.draw(this.#link.scene);
      this.#show(null, this.#link.scene.object ? "Say where it goes, then press Place" : "Choose an object to place");
    });
  }

  async #drawScene(state) {
    byId("place-error").textContent = "";
    const before = this.#drawn;
    try {
      await this.#link.withScene(state, async () => {
        if (before && contentsOf(before) === contentsOf(state)) return;
        await this.#viewer.setScene(await this.#bytes("scene.glb"));
      });
    } catch (error) {
      this.#drawn = null;
      await this.#viewer.setScene(null);
      this.#show(null, "The scene is not open");
      throw error;
    }
    this.#drawn = state;
    if (!before || frameOf(before) !== frameOf(state)) this.#viewer.overview();
    if (this.#work.present.sentence === null) this.#work.amend({ sentence: this.#link.scene.sentence });
  }

  async #bytes(name) {
    return (await request(this.#link.path(name))).arrayBuffer();
  }

  #place() {
    this.#inTurn("Looking for poses…", "place-error", async () => {
      const state = this.#work.present;
      if (!this.#drawn) await this.#drawScene(state);
      const view = this.#viewer.holdView();
      const { things } = this.#link.scene;
      const inScene = ([, name]) => name.split(" + ").some((part) => part in things) || name in things;
      const order = {
        text: state.sentence ?? "",
        anchors: Object.fromEntries(this.#work.answersInUse.filter(inScene)),
        front: state.front || null,
        up: state.up || null,
        scale: Number(state.scale) || null,
        ...(state.asSeen && { ...view, as_seen: true }),
      };
      this.#show(null, "Not placed yet");
      try {
        await this.#link.withScene(state, () => this.#findPoses(state, order));
      } catch (error) {
        if (error.more?.phrase) this.#askWhich(error.more);
        else if (error.more?.choices) this.#askMeaning(error.more);
        else throw error;
      }
    });
  }

  async #findPoses(state, order) {
    const result = await this.#link.place(state.object, order);
    await this.#viewer.setObject(await this.#bytes("object.glb"));
    if (this.#basis !== basisOf(state)) return;
    const count = result.placements.length;
    this.#show({ state, order, result, pose: 0 }, count ? `${counted(count, "pose")} found` : "It does not fit there");
  }

  #askWhich(question) {
    byId("place-headline").textContent = "Which one?";
    askWhich(byId("question"), this.#viewer, question, this.#link.scene.things, (name) => {
      this.#work.answer(question.phrase, name);
      byId("place-start").focus();
      this.#place();
    });
  }

  #askMeaning({ sentence, choices }) {
    const choose = (text) => {
      this.#work.change({ sentence: text });
      byId("place-start").focus();
      this.#place();
    };
    const buttons = choices.map(({ words, text }) => element("button", { onclick: () => choose(text) }, words));
    byId("place-headline").textContent = "What did you mean?";
    fill(byId("question"), element("span", {}, `Which did you mean by “${sentence}”?`), buttons).hidden = false;
    buttons[0].focus();
  }

  #keep() {
    const { order, result, pose } = this.#found;
    const { view_matrix } = result.placements[pose];
    this.#work.keep({ order, view_matrix, label: result.label, to_view: result.to_view });
    byId("sentence").select();
  }

  #show(found, headline) {
    const placed = found?.result.placements.length > 0;
    const kept = this.#work.present.kept.map(({ object, placing }) => [
      this.#work.nameOf(object) ?? "The example’s object",
      placing.order.text,
    ]);
    this.#found = found;
    this.#viewer.onPick = () => {};
    this.#viewer.show(found?.result);
    byId("place-headline").textContent = headline;
    byId("question").hidden = true;
    byId("keep").hidden = !placed;
    fill(
      byId("place-panel"),
      this.#link.misfits.map((words) => element("p.notice", {}, words)),
      found && placementSections(found.result, this.#viewer, (index) => (found.pose = index)),
      kept.length > 0 && section("Kept", labelled(kept, "long-labels")),
    );
    const others = Object.entries(placed ? OTHER_FORMATS : {}).map(([format, label]) =>
      element("button.link", { onclick: () => this.#download(format) }, label),
    );
    const scene = element("button", { onclick: () => this.#download("glb") }, "Download the scene");
    fill(byId("place-downloads"), scene, placed && element("div.actions", {}, others));
    byId("place-downloads").hidden = !placed && !kept.length;
  }

  /** The scene as it shows: with what was kept, and with the pose on show if there is one. */
  #download(format) {
    const found = this.#found?.result.placements.length ? this.#found : null;
    const state = found?.state ?? this.#work.present;
    const save = async () => {
      if (found) await this.#link.recall(state.object, found.order);
      const name = `${this.#link.scene.scene.replace(/\.\w+$/, "")} placed.${format}`;
      await download(name, this.#link.path(found ? `result/${format}?pose=${found.pose}` : "kept.glb"));
    };
    this.#inTurn("Writing the file…", "place-error", () => this.#link.withScene(state, save));
  }
}
