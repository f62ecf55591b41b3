// Choosing a 3D model to upload: one file, several that belong together, or a whole folder.
import { element, fill } from "viewer/dom.js";
import { acceptChoices, acceptDrops } from "./dropping.js";

const pathOf = (file) => file.webkitRelativePath || file.name;
const depthOf = (path) => path.split("/").length;

export class ModelPicker {
  /** `onUpload(form)` gets the files, and under "main" the one to open. */
  constructor(root, { what, suffixes, hint, onUpload }) {
    Object.assign(this, { suffixes, onUpload });
    this.label = element("b");
    this.chooser = element("select", { hidden: true, "aria-label": `Which file is the ${what}` });
    const input = (more) => {
      const made = element("input", { type: "file", multiple: true, hidden: true, ...more });
      acceptChoices(made, (files) => this.#take(files));
      return made;
    };
    const [files, folder] = [input({ id: `${what}-files` }), input({ webkitdirectory: true })];
    const button = (label, target) =>
      element(
        "button",
        { type: "button", "aria-label": `${label} for the ${what}`, onclick: () => target.click() },
        label,
      );
    const buttons = element("div.chips", {}, button("Choose files", files), button("Choose a folder", folder));
    fill(root, this.label, this.chooser, buttons, element("p.hint", {}, hint), files, folder);
    acceptDrops(root, (dropped) => this.#take(dropped));
  }

  #take(files) {
    const isModel = (path) => this.suffixes.some((suffix) => path.toLowerCase().endsWith(suffix));
    const models = files
      .map(pathOf)
      .filter(isModel)
      .sort((a, b) => depthOf(a) - depthOf(b));
    const send = (main) => {
      const form = new FormData();
      for (const file of files) form.append("files", file, pathOf(file));
      form.append("main", main);
      this.onUpload(form);
    };
    fill(
      this.chooser,
      models.map((path) => element("option", {}, path)),
    );
    this.chooser.hidden = models.length < 2;
    this.chooser.onchange = () => send(this.chooser.value);
    send(models[0] ?? pathOf(files[0]));
  }
}
