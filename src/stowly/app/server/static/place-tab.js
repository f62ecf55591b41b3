// The placing tab: a scene, an object and a sentence go in, and poses to choose among come out.
import { byId, counted, element, fill } from "viewer/dom.js";
import { describe, placementSections } from "viewer/placement-panel.js";
import { SceneViewer, membersOf } from "viewer/scene-viewer.js";
import { Refusal, ask, download, reporting, request } from "./api.js";
import { ModelPicker } from "./model-picker.js";

const SCENE_SUFFIXES = [".glb", ".gltf", ".obj", ".usd", ".usda", ".usdc", ".usdz"];
const AXES = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"];
const METRES = { m: 1, cm: 0.01, mm: 0.001, inches: 0.0254, feet: 0.3048 };
const OTHER_FORMATS = { html: "Report", png: "Picture", json: "Poses as JSON" };

export class PlaceTab {
  /** The server's session: { id, scene, object, things: { name: label } }. */
  #scene = null;
  #sceneForm = null;
  #objectForm = null;
  #anchors = {};
  #pose = 0;
  #queue = Promise.resolve();

  constructor() {
    this.viewer = new SceneViewer(byId("scene-viewer"));
    this.scenePicker = new ModelPicker(byId("scene-drop"), {
      what: "scene",
      suffixes: SCENE_SUFFIXES,
      hint: "Or drop it here: glTF, USD or OBJ, with any files that it needs.",
      onUpload: (form) => {
        byId("scene-scale").value = byId("scene-up").value = "";
        this.#uploadScene(form);
      },
    });
    this.objectPicker = new ModelPicker(byId("object-drop"), {
      what: "object",
      suffixes: [...SCENE_SUFFIXES, ".stl", ".ply"],
      hint: "Or drop it here: glTF, USD, OBJ, STL or PLY.",
      onUpload: (form) => {
        byId("front").value = byId("up").value = byId("scale").value = "";
        this.#work("Uploading the object…", "object-error", () => this.#openObject(form));
      },
    });
    for (const id of ["front", "up", "scene-up"]) byId(id).append(...AXES.map((axis) => element("option", {}, axis)));
    byId("scene-scale").append(...Object.entries(METRES).map(([unit, value]) => element("option", { value }, unit)));
    byId("scene-frame").onchange = () => this.#uploadScene(this.#sceneForm);
    byId("place-form").onsubmit = (event) => {
      event.preventDefault();
      this.#anchors = {};
      this.#place();
    };
    byId("sentence").onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      byId("place-form").requestSubmit();
    };
    byId("keep").onclick = () => this.#work("Adding it to the scene…", "place-error", () => this.#keep());
    this.#offerDownloads();
    this.#work("Opening the example…", "scene-error", () => this.#openScene("scenes/example", {}));
  }

  /** One thing at a time, in the order asked. */
  #work(words, errorPlace, work) {
    const run = async () => {
      byId("place").classList.add("working");
      byId("place-progress").textContent = words;
      await reporting(byId(errorPlace), work).catch(reportError);
      byId("place").classList.remove("working");
      byId("place-progress").textContent = "";
    };
    this.#queue = this.#queue.then(run);
  }

  async #bytes(name) {
    return (await request(`scenes/${this.#scene.id}/${name}`)).arrayBuffer();
  }

  #uploadScene(form) {
    this.#sceneForm = form;
    byId("scene-frame").hidden = false;
    for (const field of ["scale", "up"]) form.set(field, byId(`scene-${field}`).value);
    this.#work("Opening the scene…", "scene-error", () => this.#openScene("scenes", form));
  }

  async #openScene(path, body) {
    this.#adopt(await ask(path, body));
    if (this.#scene.sentence) byId("sentence").value ||= this.#scene.sentence;
    await this.viewer.setScene(await this.#bytes("scene.glb"));
    if (this.#objectForm) await this.#openObject(this.#objectForm);
  }

  async #openObject(form) {
    if (this.#scene) this.#adopt(await ask(`scenes/${this.#scene.id}/object`, form));
    this.#objectForm = form;
  }

  async #keep() {
    this.#adopt(await ask(`scenes/${this.#scene.id}/keep?pose=${this.#pose}`, {}));
    await this.viewer.setScene(await this.#bytes("scene.glb"));
    byId("sentence").select();
  }

  #adopt(scene) {
    this.#scene = scene;
    this.scenePicker.label.textContent = scene.scene;
    this.objectPicker.label.textContent = scene.object ?? "No object yet";
    byId("place-error").textContent = "";
    this.#show(null, scene.object ? "Say where it goes, then press Place" : "Choose an object to place");
  }

  #place() {
    this.#work("Looking for poses…", "place-error", async () => {
      if (!this.#scene) throw new Refusal({ detail: "Choose a scene in step 1." });
      const order = {
        text: byId("sentence").value,
        anchors: this.#anchors,
        front: byId("front").value || null,
        up: byId("up").value || null,
        scale: byId("scale").valueAsNumber || null,
        ...(byId("from-here").checked && this.viewer.viewpoint()),
      };
      this.#show(null, "Not placed yet");
      try {
        const result = await ask(`scenes/${this.#scene.id}/place`, order);
        await this.viewer.setObject(await this.#bytes("object.glb"));
        const count = result.placements.length;
        this.#show(result, count ? `${counted(count, "pose")} found` : "It does not fit there");
      } catch (error) {
        if (!error.more?.phrase) throw error;
        this.#askWhich(error.more);
      }
    });
  }

  #show(result, headline) {
    const placed = result?.placements.length > 0;
    this.#pose = 0;
    this.viewer.onPick = () => {};
    this.viewer.show(result);
    byId("place-headline").textContent = headline;
    byId("question").hidden = true;
    byId("keep").hidden = !placed;
    byId("place-downloads").hidden = !placed;
    fill(byId("place-panel"), result && placementSections(result, this.viewer, (index) => (this.#pose = index)));
  }

  /** The sentence names something that fits several things, or none: the user points at the one that they mean. */
  #askWhich({ phrase, candidates }) {
    const { things } = this.#scene;
    const answer = (name) => {
      if (!name) return;
      this.#anchors = { ...this.#anchors, [phrase]: name };
      byId("place-start").focus();
      this.#place();
    };
    const choice = (thing, index) =>
      element("button", { onclick: () => answer(thing.name) }, `${index + 1}. ${describe(thing)}`);
    const listed = Object.entries(things).map(([name, label]) =>
      element("option", { value: name }, describe({ name, label })),
    );
    const list = element("select", { "aria-label": "Things in the scene" }, listed);
    const choices = candidates.length
      ? candidates.map(choice)
      : [list, element("button", { onclick: () => answer(list.value) }, "Use this")];
    const words = candidates.length
      ? `More than one thing could be “${phrase}”.`
      : `Nothing here is known as “${phrase}”.`;
    fill(byId("question"), element("span", {}, `${words} Click the one that you mean.`), choices);
    byId("question").hidden = false;
    byId("question").querySelector("button, select").focus();
    byId("place-headline").textContent = "Which one?";
    this.viewer.pointOut(candidates);
    this.viewer.onPick = (names) => {
      const offered = candidates.find((candidate) => membersOf(candidate).some((name) => names.includes(name)));
      const known = names.filter((name) => Object.hasOwn(things, name));
      answer(offered?.name ?? known.find((name) => things[name]) ?? known[0]); // A labelled whole before its parts.
    };
  }

  #offerDownloads() {
    const button = (selector, label, format) => {
      const name = () =>
        `${this.#scene.scene
          .split("/")
          .at(-1)
          .replace(/\.\w+$/, "")} placed.${format}`;
      const save = () => download(name(), `scenes/${this.#scene.id}/result/${format}?pose=${this.#pose}`);
      return element(selector, { onclick: () => this.#work("Writing the file…", "place-error", save) }, label);
    };
    const others = Object.entries(OTHER_FORMATS).map(([format, label]) => button("button.link", label, format));
    fill(byId("place-downloads"), button("button", "Download the scene", "glb"), element("div.actions", {}, others));
  }
}
