// Building elements. Strings always become text nodes, so nothing that a user wrote is ever read as markup.

/** `element("button.primary", { onclick }, "Pack")`. Children may be nested in arrays; false and null are skipped. */
export function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  return fill(made, children);
}

export function fill(parent, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

export const byId = (id) => document.getElementById(id);

export function swatch(colour) {
  const made = element("span.swatch");
  made.style.background = colour;
  return made;
}

/** A definition list of the labels that have a value. */
export function labelled(values, style = "") {
  const pairs = Array.isArray(values) ? values : Object.entries(values);
  const rows = pairs.filter(([, value]) => value);
  return element(
    "dl",
    { className: `facts ${style}` },
    rows.map(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]),
  );
}

export const section = (title, ...children) => element("section", {}, element("h2", {}, title), children);

export function table(header, rows) {
  const line = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, cell)),
    );
  const body = rows.map((cells) => line("td", cells));
  return element("table.table", {}, element("thead", {}, line("th", header)), element("tbody", {}, body));
}

/** Of the buttons under `parent`, mark `chosen` as pressed and no other. */
export function press(parent, chosen) {
  for (const button of parent.querySelectorAll("[aria-pressed]"))
    button.setAttribute("aria-pressed", button === chosen);
}

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 4 });
export const number = (value) => numbers.format(value);
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
