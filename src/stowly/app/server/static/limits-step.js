// What the crew can do, and how the search is run.
import { byId, element, fill } from "viewer/dom.js";
import { Form, amountField } from "./form.js";
import { options } from "./options.js";
import { labelOf } from "./words.js";

const TIMES = { 1: "1 second", 10: "10 seconds", 30: "30 seconds", 120: "2 minutes" };
const METHODS = { auto: "auto: the best", search: "search: no model", diffusion: "diffusion: watch the model" };
const USUAL = { reach: "usual", lift: "usual", play: "usual", overhang: "usual", hand_weight: "usual" };

export class LimitsStep {
  #work;
  #crew;
  #drawn = null;

  constructor(work) {
    this.#work = work;
    const times = Object.entries(TIMES).filter(([seconds]) => seconds <= options.max_seconds);
    byId("seconds").append(...times.map(([value, label]) => element("option", { value }, label)));
    byId("method").append(
      ...options.methods.map((value) => element("option", { value }, METHODS[value] ?? `${value}: a baseline`)),
    );
    for (const field of ["seconds", "method"]) byId(field).onchange = () => work.change({ [field]: byId(field).value });
    byId("crewed").onchange = () => this.#set({ handling: byId("crewed").checked ? undefined : false }, true);
    this.#crew = new Form(options.schemas.handling, { blank: USUAL }, (handling) =>
      this.#set({ handling: Object.keys(handling).length ? handling : undefined }),
    );
    fill(byId("crew"), this.#crew.root);
  }

  #set(changes, redraw = false) {
    const { limits, shownIn } = this.#work.present;
    const changed = { ...limits, ...changes };
    if (!redraw) this.#drawn = { limits: changed, shownIn };
    this.#work.change({ limits: changed });
  }

  draw() {
    const { present, amounts } = this.#work;
    const { limits, shownIn } = present;
    for (const field of ["seconds", "method"]) byId(field).value = present[field];
    if (limits === this.#drawn?.limits && shownIn === this.#drawn.shownIn) return;
    this.#drawn = { limits, shownIn };
    byId("crewed").checked = limits.handling !== false;
    byId("crew").hidden = limits.handling === false;
    this.#crew.draw({ ...limits.handling }, amounts);
    const set = (min_support) => this.#set({ min_support });
    fill(
      byId("support"),
      amountField(labelOf("min_support"), limits.min_support, undefined, amounts, set, { placeholder: "over 0.7" }),
    );
  }
}
