// The placing tab's form. It shows the work and changes it, and keeps nothing of its own.
import { byId, element, fill } from "viewer/dom.js";
import { reporting } from "./api.js";
import { ModelPicker } from "./model-picker.js";

const SCENE_SUFFIXES = [".glb", ".gltf", ".obj", ".usd", ".usda", ".usdc", ".usdz"];
const AXES = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"];
const METRES = { m: 1, cm: 0.01, mm: 0.001, inches: 0.0254, feet: 0.3048 };
const CORRECTIONS = { sceneScale: "scene-scale", sceneUp: "scene-up", front: "front", up: "up", scale: "scale" };

export class PlaceInputs {
  #work;

  constructor(work) {
    this.#work = work;
    this.scenePicker = new ModelPicker(byId("scene-drop"), {
      what: "scene",
      suffixes: SCENE_SUFFIXES,
      hint: "Or drop it here: glTF, USD or OBJ, with any files that it needs.",
      onUpload: (form) => reporting(byId("scene-error"), () => work.chooseScene(form)),
    });
    this.objectPicker = new ModelPicker(byId("object-drop"), {
      what: "object",
      suffixes: [...SCENE_SUFFIXES, ".stl", ".ply"],
      hint: "Or drop it here: glTF, USD, OBJ, STL or PLY.",
      onUpload: (form) => reporting(byId("object-error"), () => work.chooseObject(form)),
    });
    for (const id of ["front", "up", "scene-up"]) byId(id).append(...AXES.map((axis) => element("option", {}, axis)));
    byId("scene-scale").append(...Object.entries(METRES).map(([unit, value]) => element("option", { value }, unit)));
    for (const [field, id] of Object.entries(CORRECTIONS))
      byId(id).onchange = () => work.change({ [field]: byId(id).value });
    byId("from-here").onchange = () => work.amend({ asSeen: byId("from-here").checked });
    byId("sentence").oninput = () => work.amend({ sentence: byId("sentence").value });
    byId("sentence").onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      byId("place-form").requestSubmit();
    };
    byId("place-undo").onclick = () => work.undo();
    byId("place-redo").onclick = () => work.redo();
  }

  /** `scene` is the server's description, which has the names of the example's files. */
  draw(scene) {
    const work = this.#work;
    const state = work.present;
    this.scenePicker.label.textContent = work.nameOf(state.scene) ?? scene?.scene ?? "";
    this.objectPicker.label.textContent = work.nameOf(state.object) ?? scene?.object ?? "No object yet";
    for (const [field, id] of Object.entries({ ...CORRECTIONS, sentence: "sentence" }))
      if (byId(id).value !== (state[field] ?? "")) byId(id).value = state[field] ?? "";
    byId("from-here").checked = state.asSeen;
    byId("scene-frame").hidden = !state.scene;
    byId("place-undo").disabled = !work.past.length;
    byId("place-redo").disabled = !work.future.length;
    const forget = ([phrase, name]) =>
      element(
        "button",
        { type: "button", title: "Forget this answer", onclick: () => work.answer(phrase, null) },
        `“${phrase}” is ${name} ✕`,
      );
    fill(byId("answers"), work.answersInUse.map(forget));
  }
}
