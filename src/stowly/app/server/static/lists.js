// Reading a packing list into the workspace. Its `list` is { upload, name, answers, columns, notes }, with
// `refusal` and perhaps `question` until it is read, and `read`: the lines and rules as the file last gave them.
import { inPageWords } from "./advice.js";
import { Refusal, ask } from "./api.js";
import { newEntry, same } from "./entries.js";
import { options } from "./options.js";

const NOTHING = { lines: [], rules: [] };
let turn = 0;

export function askToOpen(file, answers = {}) {
  const form = new FormData();
  form.append("file", file);
  form.append("columns", JSON.stringify(answers));
  form.append("ask_units", true);
  return ask("open", form);
}

/** What lists from one source have in common. It is the key under which this browser keeps their answers. */
export function layoutOf({ columns = [] }) {
  const headers = columns.map(({ header }) => header).filter(Boolean);
  return headers.length ? `answers: ${headers.join(" | ")}` : columns.length ? `${columns.length} columns` : "";
}

/** The answers that hold for other files with the same headers too. */
export const lasting = (answers) =>
  Object.fromEntries(Object.entries(answers).filter(([key]) => !options.one_file_only.includes(key)));

/** Take the cargo from a new file. Containers and preferences stay, and so do the answers if its headers are the same. */
export function openList(work, file) {
  const before = work.present.list;
  const earlier = before && { layout: layoutOf(before), answers: lasting(before.answers) };
  const read = { ...NOTHING, rules: before?.read.rules ?? [] };
  return readList(work, file, { name: file.name, answers: {}, earlier, read });
}

/** Read the same file with other answers. What was changed in the grid stays changed. */
export function correctList(work, answers) {
  const { list } = work.present;
  return readList(work, work.attachment(list.upload).file, { ...list, answers });
}

async function readList(work, file, list) {
  const [own, epoch] = [++turn, work.epoch];
  const answer = await askToOpen(file, list.answers).catch((error) => {
    // A refusal that can be put right here is kept. Any other leaves the earlier cargo as it was.
    if (!(error instanceof Refusal && (error.more.columns?.length || error.more.question))) throw error;
    return { ...error.more, refusal: inPageWords(error.more.question?.text ?? error.message) };
  });
  if (own !== turn || epoch !== work.epoch) return;
  const layout = layoutOf(answer);
  if (layout && !list.hasInherited) {
    const isSequel = list.earlier?.layout === layout;
    const inherited = isSequel ? list.earlier.answers : JSON.parse(localStorage.getItem(layout) ?? "{}");
    list = { ...list, hasInherited: true, isSequel, isRemembered: Object.keys(inherited).length > 0 };
    if (list.isRemembered) return readList(work, file, { ...list, answers: { ...inherited, ...list.answers } });
  }
  adopt(work, file, list, answer);
}

function adopt(work, file, list, { problem, columns, notes = [], written_in, refusal, question }) {
  const isNew = !list.upload;
  const { entries, shownIn } = work.present;
  const changes = { lines: isNew ? [] : work.present.lines, reread: true };
  list = { ...list, upload: list.upload ?? work.attach({ file }), columns, notes, refusal, question };
  if (isNew && !list.isSequel) {
    work.epoch++;
    Object.assign(changes, { result: null, choices: [], film: null });
  }
  if (problem) {
    const read = { lines: problem.items.map((item) => ({ ...item, id: item.name })), rules: problem.rules };
    const ownUnit = (kind) => (written_in[kind].length === 1 ? written_in[kind][0] : shownIn[kind]);
    changes.lines = mergedLines(list.read.lines, changes.lines, read.lines);
    changes.entries = mergedEntries(list.read.rules, entries, read.rules);
    changes.shownIn = { length: ownUnit("length"), weight: ownUnit("weight") };
    list.read = read;
  }
  work.change({ ...changes, list });
}

/** The lines as they are now `read`, with what the user has added, deleted or changed since they were read `before`. */
function mergedLines(before, own, read) {
  const [was, kept] = [before, own].map((lines) => new Map(lines.map((line) => [line.id, line])));
  const merged = (line) => {
    const [old, mine] = [was.get(line.id), kept.get(line.id)];
    if (!old) return [line];
    if (!mine) return [];
    const changed = Object.keys({ ...old, ...mine }).filter((field) => !same(old[field], mine[field]));
    return [{ ...line, ...Object.fromEntries(changed.map((field) => [field, mine[field]])) }];
  };
  return [...read.flatMap(merged), ...own.filter(({ id }) => !was.has(id))];
}

/** The same for the rules that the list's columns make. `listed` is such a rule as it was read, in JSON. */
function mergedEntries(before, entries, read) {
  const [was, now] = [before, read].map((rules) => new Set(rules.map((rule) => JSON.stringify(rule))));
  const added = [...now].filter((listed) => !was.has(listed));
  return [
    ...entries.filter(({ listed }) => !listed || now.has(listed)),
    ...added.map((listed) => newEntry({ rules: [JSON.parse(listed)], listed })),
  ];
}
