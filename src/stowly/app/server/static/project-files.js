// Files that open as a project of their own: a saved project, a saved plan, or a problem document.
import { Refusal, ask } from "./api.js";
import { entriesOf, heldPlaces, newEntry } from "./entries.js";
import { newId } from "./kept-history.js";
import { askToOpen } from "./lists.js";
import { FRESH } from "./workspace.js";

const VERSION = 1;

const base64Of = (file) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.readAsDataURL(file);
  });

/** The present step, with its list and its plan. */
export async function projectFile(work, name) {
  const { present, result } = work;
  const upload = present.list?.upload && (await base64Of(work.attachment(present.list.upload).file));
  const workspace = { ...present, result: null, choices: [], film: null };
  const shown = result && { plan: result.plan, basis: result.basis, method: result.method, held: heldPlaces(work) };
  return new Blob([JSON.stringify({ stowly_project: VERSION, name, workspace, upload, shown })]);
}

export async function openAsProject(work, projects, file) {
  const document = await new Response(file).json().catch(() => null); // The server says what is wrong with it.
  if (document?.stowly_project) return openProject(work, projects, document);
  const { result, problem = result.plan.problem } = await askToOpen(file);
  await projects.create(file.name.replace(/( plan)?\.\w+$/, ""), () => {
    const fields = workspaceOf(problem);
    if (!result) return fields;
    fields.entries = entriesOf(result.plan);
    return { ...fields, result: work.attach({ ...result, basis: work.basis(fields), method: FRESH.method }) };
  });
}

function workspaceOf({ units = {}, items, containers = [], pallets = [], preferences, rules, ...rest }) {
  const identified = (things) => things.map((thing) => ({ ...thing, id: newId() }));
  const isWeighed = items.some((item) => item.weight || item.max_load);
  const { handling, min_support, good_practice, shown_in = {} } = rest;
  return {
    units: units.length && !isWeighed ? { weight: "kg", ...units } : units,
    shownIn: shown_in,
    lines: identified(items),
    containers: identified(containers),
    pallets: identified(pallets),
    limits: { handling, min_support, good_practice },
    entries: [
      ...rules.map((rule) => newEntry({ rules: [rule] })),
      ...preferences.map((sentence) => newEntry({ sentence })),
    ],
  };
}

async function openProject(work, projects, { stowly_project: version, name, workspace, upload, shown }) {
  if (version !== VERSION) throw new Refusal({ detail: "This project was saved by a later version of Stowly." });
  if (!isWhole(workspace)) throw new Refusal({ detail: "This project file is damaged, so it was not opened." });
  const bytes = upload && Uint8Array.from(atob(upload), (letter) => letter.charCodeAt(0));
  // The file may have been edited, so its plan is checked again.
  const checked = shown && (await ask("edit", { plan: shown.plan, held: shown.held }));
  await projects.create(String(name ?? ""), () => ({
    ...workspace,
    list: bytes ? { ...workspace.list, upload: work.attach({ file: new File([bytes], workspace.list.name) }) } : null,
    result: checked ? work.attach({ ...checked, basis: shown.basis, method: shown.method }) : null,
    choices: [],
    film: null,
  }));
}

function isWhole(workspace) {
  const isLike = ([field, fresh]) => fresh === null || workspace?.[field]?.constructor === fresh.constructor;
  if (!Object.entries(FRESH).every(isLike)) return false;
  const { lines, containers, pallets, entries, list } = workspace;
  const hasRules = (entry) => Array.isArray(entry?.rules) && Array.isArray(entry.readings);
  const isRead = !list || (typeof list.name === "string" && list.answers && list.read && Array.isArray(list.notes));
  return isRead && [...lines, ...containers, ...pallets].every((thing) => thing?.id) && entries.every(hasRules);
}
