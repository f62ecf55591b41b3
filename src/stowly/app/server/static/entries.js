// The workspace's preferences. An entry is what the user added at once, and is removed at once:
// { id, sentence, rules, readings, set_aside }, with `fault` while it does not fit the cargo. One that the list made is
// `listed`; one whose reading is not to be worked out again is `settled`; the pins have the boxes that are `held`.
import { inPageWords } from "./advice.js";
import { Refusal, ask } from "./api.js";
import { newId } from "./kept-history.js";

export const PINS = "pins";
const NAMING = { lines: ["names", "except_names", "item"], containers: ["container", "containers"] };

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
export const newEntry = (fields) => ({ id: newId(), rules: [], readings: [], ...fields });
export const asSent = ({ sentence, rules, set_aside }) => ({ sentence, rules, set_aside });

export const isPin = ({ rule, pinned }) => rule === "loaded" && pinned;
const fromReports = (reports) => ({
  rules: reports.map(({ rule }) => rule),
  readings: reports.map(({ reading }) => reading),
});

/** The entry for a plan's pins, in a list that is empty if it has none. */
export function pinsOf(plan, held) {
  const reports = plan.rules.filter(({ rule }) => isPin(rule));
  held ??= reports.flatMap(({ rule }) => rule.boxes);
  return reports.length ? [{ id: PINS, ...fromReports(reports), held }] : [];
}

/** The [container, box] pairs of the plan on show that the user has pinned, without those that only carry them. */
export function heldPlaces({ present, result }) {
  const held = new Set(present.entries.flatMap((entry) => entry.held ?? []).map((box) => JSON.stringify(box)));
  return result.pinned.filter(([container, box]) =>
    held.has(JSON.stringify(result.plan.containers[container].boxes[box])),
  );
}

export function entriesOf(plan) {
  const own = plan.rules.filter(({ origin, rule }) => origin !== "good practice" && !isPin(rule));
  const entry = (reports) =>
    newEntry({ ...fromReports(reports), sentence: reports[0].sentence, set_aside: reports[0].set_aside });
  return [...[...Map.groupBy(own, (report) => report.sentence ?? report).values()].map(entry), ...pinsOf(plan)];
}

/** The entries, after one of the "lines" or "containers" has changed its name. */
export function renamed(entries, what, before, after) {
  const follow = (name) => (name === before ? after : name);
  const reviver = (key, value) => {
    if (!NAMING[what].includes(key)) return value;
    return Array.isArray(value) ? value.map(follow) : follow(value);
  };
  return before === after ? entries : JSON.parse(JSON.stringify(entries), reviver);
}

/** `entries` as the server reads them for the present cargo. A refused one has a `fault`, and perhaps `choices`. */
export async function reviewed(work, entries) {
  // "Steps 1 to 5 are loaded" meant the plan of that time.
  const isDue = ({ settled, rules }) =>
    !rules.length || (work.present.reread && !settled && rules[0].rule !== "loaded");
  const speaksOfPlan = entries.some(({ rules }) => !rules.length) && !work.outdated.includes("cargo");
  const answer = await ask("rules", {
    problem: work.problem,
    entries: entries.map((entry) => ({ ...asSent(entry), read: isDue(entry) })),
    plan: speaksOfPlan ? work.result?.plan : undefined,
  });
  return answer.entries.map(({ detail, choices, ...read }, index) => ({
    ...entries[index],
    ...(!detail && read),
    fault: detail && inPageWords(detail),
    choices,
  }));
}

/** Bring the entries up to date with the cargo and the containers. */
export async function review(work) {
  const { entries, lines } = work.present;
  const read = entries.length ? await reviewed(work, entries) : [];
  if (work.present.entries === entries && work.present.lines === lines) work.amend({ entries: read, reread: false });
}

/** Add an entry, or replace the one with its id. If it is refused, nothing changes. */
export async function put(work, entry) {
  const epoch = work.epoch;
  const others = work.present.entries.filter(({ id, fault }) => id !== entry.id && !fault);
  const read = (await reviewed(work, [...others, entry])).at(-1);
  if (read.fault) throw new Refusal({ detail: read.fault, choices: read.choices });
  if (epoch !== work.epoch) throw new Refusal({ detail: "The work changed meanwhile. Add it again." });
  const { entries } = work.present;
  const at = entries.findIndex(({ id }) => id === entry.id);
  work.change({ entries: at < 0 ? [...entries, read] : entries.with(at, read) });
}
