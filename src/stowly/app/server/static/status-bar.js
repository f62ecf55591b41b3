// Over the view: what the plan is, what the search is doing, and what to do next.
import { byId, counted } from "viewer/dom.js";
import { inPageWords } from "./advice.js";
import { capital } from "./words.js";

const LIST = new Intl.ListFormat("en-GB");

export class StatusBar {
  #work;
  #packer;
  #shown = [];

  constructor(work, packer) {
    [this.#work, this.#packer] = [work, packer];
    for (const id of ["start", "update", "pack-around"]) byId(id).onclick = () => packer.pack();
    byId("compare").onclick = () => packer.compare();
    byId("stop").onclick = () => packer.stop();
  }

  draw() {
    const { result, outdated, present } = this.#work;
    const { search } = this.#packer;
    const faults = result?.faults ?? [];
    const isByHand = Boolean(result?.held) && (result.held.length > 0 || result.plan.method === "by hand");
    const focused = document.activeElement;
    byId("pack").classList.toggle("working", Boolean(search));
    byId("stop").hidden = !search;
    byId("pack-around").hidden = search || !isByHand || outdated.length > 0;
    byId("compare").hidden = search || isByHand || !result?.view.containers.length;
    byId("watch").hidden = search || !present.film;
    byId("pack-prompt").hidden = search || !outdated.length;
    byId("outdated").textContent = `Changed since this plan was made: the ${LIST.format(outdated)}.`;
    byId("start").textContent = result ? "Pack again" : "Pack";
    byId("headline").className = faults.length ? "faulty" : result?.view.unplaced.length ? "incomplete" : "";
    setText(
      "headline",
      faults.length
        ? `${counted(faults.length, "fault")}: this cannot be loaded`
        : (result?.view.headline ?? (search ? "Packing…" : "No plan yet")),
    );
    setText("progress", search ? progressOf(search) : this.#remark(faults, isByHand));
    const invitation = present.lines.length
      ? "Press Pack to load this cargo."
      : "Bring a packing list, or press Edit to type one.";
    byId("no-plan").lastChild.textContent = search ? "Looking for a first plan…" : invitation;
    if (focused.matches("#pack .view button") && focused.closest("[hidden]"))
      byId(search ? "stop" : "start").focus({ preventScroll: true });
    if (search) this.#drawSearch(search);
  }

  #remark(faults, isByHand) {
    if (faults.length) return capital(inPageWords(faults[0].words).replace(/^Container \d+: /, ""));
    if (isByHand) return "Checked: it can be loaded as it stands.";
    return this.#packer.foundNoOther ? "No different plan was found." : (this.#work.result?.view.provenance ?? "");
  }

  #drawSearch(search) {
    // On a phone the view is below the inputs.
    const shown = [search, Boolean(this.#work.result)];
    if (shown.some((part, at) => part !== this.#shown[at]))
      byId("headline").closest(".view").scrollIntoView({ block: "nearest" });
    this.#shown = shown;
    // Without a set time, the bar nears the end and never reaches it.
    const elapsed = (performance.now() - search.began) / 1000;
    byId("pack").style.setProperty("--done", `${100 * Math.min(1, elapsed / (search.seconds ?? elapsed + 3))}%`);
  }
}

/** A screen reader repeats a status whenever it is set. */
function setText(id, words) {
  if (byId(id).textContent !== words) byId(id).textContent = words;
}

function progressOf({ isUnreachable, warming }) {
  if (isUnreachable) return "The server does not answer. The search goes on once it does.";
  if (warming) return "Getting ready. The first start after installing takes about half a minute.";
  return "Improving the load. Stop keeps the best so far.";
}
