// The plan on show: its 3D view, and beside it the faults, options, figures and downloads.
import { byId, element, fill, labelled, number, section } from "viewer/dom.js";
import { Highlights, loadSections } from "viewer/plan-panel.js";
import { PlanViewer } from "viewer/plan-viewer.js";
import { inPageWords } from "./advice.js";
import { download, reporting } from "./api.js";
import { offerBoxActions } from "./box-actions.js";
import { allowDragging } from "./dragging.js";
import { HandMoves } from "./hand-moves.js";
import { optionsSection } from "./options-panel.js";

const OTHER_FORMATS = { xlsx: "Excel", csv: "CSV", png: "Picture", glb: "3D model" };

export class PlanPane {
  viewer = new PlanViewer(byId("plan-viewer"));
  highlights = new Highlights(this.viewer);
  #work;
  #packer;
  #moves;
  #shown = null;
  #couldMove = null;

  constructor(work, packer, projects, makeRule) {
    [this.#work, this.#packer] = [work, packer];
    this.#moves = new HandMoves(work, packer, this.viewer);
    allowDragging(work, this.viewer, this.#moves);
    offerBoxActions(work, this.viewer, this.#moves, makeRule);
    this.viewer.onContainer = () => (this.#moves.reset(), this.#drawPanel());
    // Where there is room beside the view, the selected box's card goes there and hides nothing.
    const [wide, scene] = [matchMedia("(width > 1150px)"), this.viewer.card.parentNode];
    wide.onchange = () => (wide.matches ? byId("plan-panel").before(this.viewer.card) : scene.append(this.viewer.card));
    wide.onchange();
    const button = (selector, label, format) => {
      const save = () => download(`${projects.name} plan.${format}`, `plans/${format}`, work.result.plan);
      return element(selector, { onclick: () => reporting(byId("pack-error"), save) }, label);
    };
    const others = Object.entries(OTHER_FORMATS).map(([format, label]) => button("button.link", label, format));
    fill(
      byId("plan-downloads"),
      button("button", "Download report", "html"),
      button("button", "Save plan", "json"),
      element("div.actions", {}, others),
    );
  }

  draw() {
    const { result } = this.#work;
    const canMove = !this.#packer.search && !this.#work.outdated.length;
    byId("plan-viewer").hidden = byId("plan-downloads").hidden = !result;
    byId("no-plan").hidden = Boolean(result);
    if (result !== this.#shown) {
      this.#show(result);
    } else if (result && canMove !== this.#couldMove) {
      this.viewer.select(this.viewer.selected);
      this.#drawPanel();
    }
    this.#couldMove = canMove;
  }

  #show(result) {
    // A rule's boxes stay lit while one search improves the plan.
    const isImproved = result && result.basis === this.#shown?.basis && this.#packer.search;
    this.#shown = result;
    if (!result) return fill(byId("plan-panel"));
    const [pinned, isFaulty] = [new Set(result.pinned.map(String)), result.faults?.length > 0];
    this.viewer.isPinned = (container, box) => pinned.has(`${container},${box}`);
    // Securing means nothing for a load that cannot be built.
    const containers = result.view.containers.map((container) =>
      isFaulty ? { ...container, securing: [] } : container,
    );
    this.viewer.show({ ...result.view, containers });
    if (!isImproved) this.highlights.set(null);
    for (const button of byId("plan-downloads").querySelectorAll("button")) button.disabled = isFaulty;
  }

  /** A button that takes the boxes which were left out off the list, so that the next pack does not bring them back. */
  #striking({ item, quantity }) {
    const work = this.#work;
    const fewer = (line) =>
      line.name === item && line.quantity ? { ...line, quantity: line.quantity - quantity } : line;
    const onclick = () => work.change({ lines: work.present.lines.map(fewer), reread: true });
    return !work.outdated.length && element("button.link", { onclick }, "Take off the list");
  }

  #drawPanel() {
    const { faults = [], plan } = this.#shown;
    const fault = ({ words, boxes }, index) => {
      const places = new Set(boxes.map(String));
      const isConcerned = (container, box) => places.has(`${container},${box}`);
      return element("li", {}, this.highlights.button("button.row", `fault ${index}`, isConcerned, inPageWords(words)));
    };
    const focused = document.activeElement.id;
    fill(
      byId("plan-panel"),
      faults.length > 0 && element("div.faults", {}, section("Faults", element("ul.plain", {}, faults.map(fault)))),
      optionsSection(this.#work),
      (plan.containers.length > 1 || plan.pallets) && wholePlan(plan, this.#shown.view),
      loadSections(this.viewer, this.highlights, (left) =>
        element("div.actions", {}, this.#moves.putIn(left.item), this.#striking(left)),
      ),
    );
    if (focused) byId(focused)?.focus({ preventScroll: true });
  }
}

function wholePlan({ containers, pallets, cost }, { units, factors }) {
  const weight = (containers.length ? containers : pallets).reduce((sum, holder) => sum + (holder.weight ?? 0), 0);
  const facts = {
    "Total cost": cost !== undefined && number(cost),
    Containers: containers.length > 0 && number(containers.length),
    Pallets: pallets && number(pallets.length),
    Weight: weight > 0 && `${number(Number((weight * factors.weight).toFixed(1)))} ${units.weight}`,
  };
  return section("The whole plan", labelled(facts, "long-labels"));
}
