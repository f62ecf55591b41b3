// Step 1: cargo comes in by file, drop or paste.
import { byId, counted, element, fill, number } from "viewer/dom.js";
import { reporting } from "./api.js";
import { acceptChoices, acceptDrops } from "./dropping.js";

export function totalsOf({ present: { lines }, amounts }) {
  const sum = (amount) => lines.reduce((total, line) => total + amount(line) * (line.quantity ?? 0), 0);
  const weight = amounts.asShown(
    sum((line) => line.weight ?? 0),
    "weight",
  );
  const parts = [
    counted(lines.length, "line"),
    counted(
      sum(() => 1),
      "box",
      "boxes",
    ) + (lines.some((line) => line.quantity === null) ? " and as many more as fit" : ""),
    weight && `${number(Number(weight.toFixed(weight < 100 ? 3 : 1)))} ${amounts.unit("weight") ?? ""}`.trim(),
  ];
  return parts.filter(Boolean).join(", ");
}

export class CargoStep {
  #work;

  /** `open(file)` takes whatever the user brings. */
  constructor(work, open) {
    this.#work = work;
    const take = ([file]) => reporting(byId("cargo-error"), () => open(file));
    byId("choose-list").onclick = () => byId("list-file").click();
    acceptChoices(byId("list-file"), take);
    acceptDrops(byId("pack"), take);
    byId("paste-list").onclick = () => (byId("pasting").showModal(), byId("pasted").select());
    byId("pasting").onsubmit = ({ submitter }) => {
      if (submitter.value) setTimeout(take, 0, [new File([byId("pasted").value], "Pasted list.csv")]);
    };
  }

  draw() {
    const { list, lines } = this.#work.present;
    const totals = totalsOf(this.#work) + (list?.isRemembered ? ", with your earlier answers" : "");
    const words = list?.refusal ? "Not read yet" : lines.length ? totals : "No cargo yet";
    fill(byId("cargo-summary"), list && element("b", {}, list.name), element("p.muted", {}, words));
    byId("list-refusal").textContent = list?.refusal ?? "";
    byId("edit-cargo").disabled = Boolean(list?.refusal);
  }
}
