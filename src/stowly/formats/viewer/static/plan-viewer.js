// A plan to look at: the 3D view, a choice of container and viewpoint, details of a box, and the step slider.
import { Stage } from "viewer/stage.js";
import { LoadModel } from "viewer/load-model.js";
import { counted, element, fill, labelled, number, swatch } from "viewer/dom.js";

const VIEWPOINTS = { "3D": [0.95, 1.15, 0.72], Door: [1, 0, 0.02], Side: [0, 1, 0.02], Top: [0, 0.001, 1] };
const DESCRIPTION = "The load in 3D. N and P choose the next and the previous box.";
const BOX_KEYS = { n: 1, p: -1 };

export class PlanViewer {
  view = null;
  index = 0;
  /** Hooks for a page that lets the plan be changed. Each takes the indices of a container and of a box in it. */
  isPinned = () => false;
  boxActions = () => [];
  /** The boxes of the open container that are selected along with one. */
  companions = (box) => [box];
  onContainer = () => {};
  onUnlight = () => this.light(null);
  model = new LoadModel();
  stage = new Stage({ description: DESCRIPTION, fieldOfView: 24 });
  selected = null;
  #lit = null;
  #showsSecuring = true;

  constructor(root) {
    const button = (label, onclick, more) => element("button", { onclick, ...more }, label);
    this.chooser = element("select", { "aria-label": "Container", onchange: () => this.open(+this.chooser.value) });
    this.slider = element("input", {
      type: "range",
      min: 0,
      "aria-label": "Loading step",
      oninput: () => this.#goTo(),
    });
    this.caption = element("p.caption");
    this.tooltip = element("div.tooltip", { hidden: true });
    this.card = element("div.box-card", { hidden: true, "aria-live": "polite" });
    const viewpoints = Object.keys(VIEWPOINTS).map((name) => button(name, () => this.#lookFrom(name)));
    const group = element("div.segments", { role: "group", "aria-label": "Viewpoint" }, viewpoints);
    this.unlight = button("Show all boxes", () => this.onUnlight(), { hidden: true });
    this.stage.root.append(element("div.toolbar", {}, this.chooser, this.unlight, group), this.tooltip);
    const back = button("‹", () => this.#goTo(+this.slider.value - 1), { "aria-label": "Previous step" });
    const forward = button("›", () => this.#goTo((+this.slider.value + 1) % (+this.slider.max + 1)), {
      "aria-label": "Next step",
    });
    root.classList.add("viewer");
    fill(
      root,
      element("div.scene", {}, this.stage.root, this.card),
      element("div.steps", {}, back, this.slider, forward, this.caption),
    );
    this.stage.scene.add(this.model);
    this.stage.onHover = (ray, place) => this.#hover(ray && this.container && this.model.pick(ray), place);
    this.stage.onClick = (ray) => this.container && this.select(this.model.pick(ray));
    this.stage.canvas.addEventListener("keydown", (event) => this.#onKey(event));
  }

  get container() {
    return this.view?.containers[this.index];
  }

  /** Show a plan. The camera stays where it is if the container is as large as the last one. */
  show(view) {
    this.view = view;
    fill(
      this.chooser,
      view.containers.map(({ title }, value) => element("option", { value }, title)),
    );
    this.chooser.hidden = view.containers.length < 2;
    this.open(this.index < view.containers.length ? this.index : 0);
  }

  open(index) {
    const sizeBefore = String(this.model.container?.size);
    this.index = this.chooser.value = index;
    this.model.visible = Boolean(this.container);
    this.slider.disabled = !this.container;
    this.#hover(null);
    if (this.container) {
      this.model.setContainer(this.container, this.view.items);
      if (String(this.container.size) !== sizeBefore) this.#lookFrom("3D");
      this.slider.max = this.container.steps.length;
    }
    this.#goTo(this.slider.max);
    this.onContainer();
  }

  /** Light up the boxes for which `test(container, box)` holds, or all again for null. */
  light(test) {
    this.#lit = test;
    this.unlight.hidden = !test;
    const shows = (container, index) => container.kinds.some((_, box) => test(index, box));
    if (test && this.container && !shows(this.container, this.index)) {
      const elsewhere = this.view.containers.findIndex(shows);
      if (elsewhere >= 0) return this.open(elsewhere);
    }
    this.#goTo(this.slider.max);
  }

  get showsSecuring() {
    return this.#showsSecuring;
  }

  set showsSecuring(shown) {
    this.#showsSecuring = shown;
    this.#paint();
  }

  select(box) {
    this.selected = box;
    this.card.hidden = box === null;
    if (box !== null) {
      const close = element("button.quiet.close", { "aria-label": "Close", onclick: () => this.select(null) }, "×");
      fill(this.card, this.#details(box), this.boxActions(this.index, box), close);
    }
    this.#hover(null);
    this.#paint();
  }

  /** The step that the slider is at; none at its end, where the whole load shows. */
  get #step() {
    return this.container?.steps[this.slider.value];
  }

  #goTo(position = this.slider.value) {
    this.slider.value = position;
    const [step, total] = [this.#step, this.container?.steps.length];
    if (step) {
      const what = [step.what, step.arrangement, step.means].filter(Boolean).join(", ");
      const title = element("b", {}, `Step ${+this.slider.value + 1} of ${number(total)}: ${what}`);
      const lines = [
        step.place.join(", "),
        [step.standing, this.view.items[step.kind].handling].filter(Boolean).join("; "),
      ];
      fill(
        this.caption,
        title,
        lines.map((line) => [" ", element("span", {}, line)]),
      );
    } else if (total) {
      const hint = element("span", {}, `Move the slider to go through its ${counted(total, "loading step")}.`);
      fill(this.caption, element("b", {}, "The whole load."), " ", hint);
    } else {
      fill(this.caption, "There is no load to show.");
    }
    this.slider.setAttribute("aria-valuetext", this.caption.textContent);
    this.select(null);
  }

  #paint() {
    const step = this.#step;
    if (this.container) {
      const isLit = (box) => (step ? box >= step.start : !this.#lit || this.#lit(this.index, box));
      const chosen = new Set(this.selected === null ? [] : this.companions(this.selected));
      this.model.paint({
        count: step?.stop,
        isLit: (box) => chosen.has(box) || isLit(box),
        isBold: (box) => chosen.has(box),
        isHatched: (box) => this.isPinned(this.index, box),
      });
    }
    const isOverview = !step && !this.#lit && this.selected === null;
    const centre = isOverview && this.container?.centre;
    const gravity = centre
      ? [{ text: "⊕ Centre of gravity", point: this.model.point(centre), className: "pointing" }]
      : [];
    const isDue = ({ box }) => (step ? step.start <= box && box < step.stop : this.#showsSecuring && isOverview);
    const securing = this.model.outline(this.container?.securing.filter(isDue) ?? []);
    this.stage.setLabels(this.container ? [...this.model.landmarks(), ...gravity, ...securing] : []);
    this.stage.redraw();
  }

  #lookFrom(viewpoint) {
    if (this.container) this.stage.frame(this.model.bounds(), this.model.point(VIEWPOINTS[viewpoint]));
  }

  #onKey(event) {
    if (event.key === "Escape") this.select(null);
    const move = BOX_KEYS[event.key.toLowerCase()];
    const count = this.#step?.stop ?? this.container?.kinds.length;
    if (!move || !count || event.ctrlKey || event.metaKey) return;
    const first = move > 0 ? (this.#step?.start ?? 0) : count - 1;
    this.select(this.selected === null ? first : (this.selected + move + count) % count);
  }

  #hover(box, place) {
    this.tooltip.hidden = !Number.isInteger(box) || box === this.selected;
    if (this.tooltip.hidden) return;
    fill(this.tooltip, this.#details(box));
    const { clientWidth: width, clientHeight: height } = this.stage.root;
    const left = Math.max(0, Math.min(place[0] + 16, width - this.tooltip.offsetWidth - 8));
    const below = place[1] + 16 + this.tooltip.offsetHeight < height;
    const top = below ? place[1] + 16 : Math.max(0, place[1] - 12 - this.tooltip.offsetHeight);
    Object.assign(this.tooltip.style, { left: `${left}px`, top: `${top}px` });
  }

  #details(box) {
    const { kinds, boxes, carried, steps } = this.container;
    const [item, { length, weight }, factors] = [this.view.items[kinds[box]], this.view.units, this.view.factors];
    const [x, y, z, ...size] = boxes.slice(6 * box, 6 * box + 6).map((at) => number(at * factors.length));
    return [
      element("h3", {}, swatch(item.colour), item.name),
      labelled({
        Order: `box ${number(box + 1)} of ${number(kinds.length)}, step ${steps.findIndex(({ stop }) => box < stop) + 1}`,
        Stands: `${size.join(" × ")} ${length}`,
        Place: `${x} from the front wall, ${y} from the left, ${z} up`,
        Weight: item.weight,
        "On top": carried?.[box] && `${number(Number((carried[box] * factors.weight).toPrecision(4)))} ${weight}`,
        Handling: item.handling,
      }),
    ];
  }
}
