// All that the user has done in the packing tab, as one document. Every panel draws from it and keeps nothing of it.
import { Amounts } from "./amounts.js";
import { Refusal } from "./api.js";
import { KeptHistory } from "./kept-history.js";

export const METRIC = { length: "mm", weight: "kg" };

/** A plan is put in these words where the cargo is shown in such units. */
const IMPERIAL = { in: "in", ft: "in", lb: "lb", oz: "lb" };

export const FRESH = {
  /** What every figure here is in. It stays the same for the life of a project. */
  units: METRIC,
  /** What figures are shown and typed in. */
  shownIn: {},
  /** The file that the cargo came from, and how it was read. See lists.js. */
  list: null,
  /** Items, containers and pallets as a problem document has them, each with an `id`. */
  lines: [],
  containers: [],
  pallets: [],
  /** The rest of the problem: `handling`, `min_support` and `good_practice`. */
  limits: {},
  /** Preferences. See entries.js. */
  entries: [],
  /** Whether the cargo has changed since the sentences were read. */
  reread: false,
  seconds: "",
  method: "auto",
  /** Ids of attachments: the result on show, those that it can be compared with, and the model at work. */
  result: null,
  choices: [],
  film: null,
};

const withoutId = (thing) => ({ ...thing, id: undefined });
const asEquipment = (container) => ({ ...withoutId(container), count: container.count ?? null });

export class Workspace extends KeptHistory {
  /** Counts the breaks in the work, such as an undo. An answer that was asked for before one is not wanted after it. */
  epoch = 0;
  mostSteps = 100;

  constructor() {
    super(FRESH, ({ list, result, choices, film }) => [list?.upload, result, film, ...choices]);
  }

  async load(name, fresh) {
    await super.load(name, fresh);
    this.present = { ...FRESH, ...this.present };
    this.epoch++;
  }

  undo() {
    this.epoch++;
    super.undo();
  }

  redo() {
    this.epoch++;
    super.redo();
  }

  get amounts() {
    return new Amounts(this.present.units, this.present.shownIn);
  }

  /** { plan, view, pinned, basis, method } and, after a move by hand, its `faults`. */
  get result() {
    return this.attachment(this.present.result);
  }

  /** The problem document, less the preferences. */
  get problem() {
    const { units, shownIn, list, lines, containers, pallets, limits } = this.present;
    if (list?.refusal)
      throw new Refusal({ detail: "The list is not read yet. Press “Correct the reading” in step 1." });
    if (!lines.length) throw new Refusal({ detail: "There is no cargo yet. Bring a list, or add lines, in step 1." });
    if (!containers.length && !pallets.length) throw new Refusal({ detail: "Add a container in step 2." });
    return {
      ...limits,
      units: Object.keys(units).length ? units : undefined,
      shown_in: { length: IMPERIAL[shownIn.length], weight: IMPERIAL[shownIn.weight] },
      items: lines.map(withoutId),
      containers: containers.map(asEquipment),
      pallets: pallets.length ? pallets.map(asEquipment) : undefined,
    };
  }

  /** All that a plan depends on, by what the user calls it. `changes` are about to be made. */
  basis(changes = {}) {
    const { lines, containers, pallets, limits, entries } = { ...this.present, ...changes };
    return {
      cargo: JSON.stringify(lines.map(withoutId)),
      containers: JSON.stringify([containers, pallets]),
      preferences: JSON.stringify([entries.map(({ rules }) => rules), limits.good_practice]),
      limits: JSON.stringify([limits.handling, limits.min_support]),
    };
  }

  /** The parts that have changed since the plan on show was made. */
  get outdated() {
    const [then, now] = [this.result?.basis, this.basis()];
    return then ? Object.keys(now).filter((part) => then[part] !== now[part]) : [];
  }
}
