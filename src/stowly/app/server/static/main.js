// The page's two tabs. Each is set up when it is first shown.
import { byId } from "viewer/dom.js";
import { ask, reporting } from "./api.js";
import { options } from "./options.js";
import { PackTab } from "./pack-tab.js";
import { PlaceTab } from "./place-tab.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
let placing;

function select(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  byId("project").hidden = chosen.id !== "pack-tab";
  chosen.focus();
  if (chosen.id === "place-tab") placing ??= new PlaceTab();
}

for (const [index, tab] of tabs.entries()) {
  tab.onclick = () => select(tab);
  tab.onkeydown = ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") select(tabs[1 - index]);
  };
}
// A file dropped beside its target must not replace the page, and the work on it.
for (const type of ["dragover", "drop"])
  addEventListener(type, (event) => event.target.matches?.("input, textarea") || event.preventDefault());

await reporting(byId("pack-error"), async () => {
  Object.assign(options, await ask("options"));
  await new PackTab().start();
  byId("pack").inert = false;
});
