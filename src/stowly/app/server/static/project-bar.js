// The project's name and whether it is saved, and the dialog that lists the others.
import { byId, element, fill } from "viewer/dom.js";
import { reporting, saveAs } from "./api.js";
import { projectFile } from "./project-files.js";

const STATES = { saving: "Saving…", saved: "Saved", failed: "Not saved: this browser has no room. Save it as a file." };

export class ProjectBar {
  #projects;

  /** `begin()` opens an empty project. */
  constructor(work, projects, begin) {
    this.#projects = projects;
    const dialog = byId("projects");
    projects.onChange = () => this.draw();
    byId("show-projects").onclick = () => (dialog.showModal(), this.draw());
    byId("project-name").onchange = () => (projects.name = byId("project-name").value);
    byId("new-project").onclick = () => (dialog.close(), begin());
    byId("open-project").onclick = () => (dialog.close(), byId("list-file").click());
    byId("save-project").onclick = () =>
      reporting(byId("pack-error"), async () =>
        saveAs(`${projects.name} project.json`, await projectFile(work, projects.name)),
      );
  }

  draw() {
    const projects = this.#projects;
    byId("project-title").textContent = projects.name;
    byId("saved").textContent = STATES[projects.state];
    byId("saved").className = projects.state;
    if (!byId("projects").open) return;
    if (!byId("project-name").matches(":focus")) byId("project-name").value = projects.name;
    const others = projects.all.filter(({ key }) => key !== projects.key);
    const listed = JSON.stringify(others);
    if (listed !== this.listed)
      fill(
        byId("other-projects"),
        others.map((project) => this.#row(project)),
      );
    this.listed = listed;
  }

  #row({ key, name, changed }) {
    const open = () => (byId("projects").close(), this.#projects.open(key));
    const remove = () => confirm(`Delete “${name}” for good?`) && this.#projects.remove(key);
    const when = new Date(changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return element(
      "li.joined",
      {},
      element(
        "button.row",
        { type: "button", onclick: open },
        element("b.name", {}, name),
        element("span.hint", {}, when),
      ),
      element("button.quiet", { type: "button", "aria-label": `Delete ${name}`, onclick: remove }, "×"),
    );
  }
}
