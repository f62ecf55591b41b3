// A form drawn from a JSON Schema, for containers, rules and limits alike.
import { element, fill } from "viewer/dom.js";
import { kindOf } from "./amounts.js";
import { Refusal } from "./api.js";
import { VALUES, labelOf, spaced } from "./words.js";

export function chooser(labels, chosen, onChoose) {
  const option = ([value, label]) => element("option", { value, selected: value === chosen }, label);
  const select = element("select", { onchange: () => onChoose(select.value) }, Object.entries(labels).map(option));
  return select;
}

/** A text field whose text counts once `take(text)` accepts it. Until then it is invalid, and says why. */
export function textField(label, text, take, properties = {}) {
  const fault = element("span.fault", { role: "alert" });
  const onchange = () => {
    try {
      input.value = take(input.value) ?? input.value;
      fault.textContent = "";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fault.textContent = error.message;
    }
    input.setCustomValidity(fault.textContent);
  };
  const input = element("input", {
    type: "text",
    value: text,
    "aria-label": label,
    autocomplete: "off",
    onchange,
    ...properties,
  });
  return element("label", {}, label, input, fault);
}

export function amountField(label, value, kind, amounts, set, properties = {}) {
  const take = (text) => {
    const read = kind === "whole" ? amounts.readWhole(text) : amounts.read(text, kind);
    set(read);
    return amounts.show(read, kind);
  };
  return textField(amounts.label(label, kind), amounts.show(value, kind), take, {
    inputMode: "decimal",
    ...properties,
  });
}

/** Refuse to go on while a field under `root` holds text that was not taken. */
export function requireSound(root) {
  const input = [...root.querySelectorAll("input")].find(({ validity }) => validity.customError);
  if (!input) return;
  for (const details of root.querySelectorAll("details")) details.open ||= details.contains(input);
  input.focus();
  throw new Refusal({ detail: `${input.ariaLabel}: ${input.validationMessage}` });
}

export class Form {
  root = element("div.fields");
  value = null;
  #schema;

  /**
   * Of `settings`, each by the name of a field: `choices` lists the values that it can have, `blank` says what it means
   * when empty and `labels` renames it; `skip` lists those to leave out, `unitless` those that only sound like a
   * length or a weight, and `first` those that do not go under "More".
   */
  constructor(schema, settings, onChange) {
    this.#schema = schema;
    Object.assign(this, {
      choices: {},
      blank: {},
      labels: {},
      skip: [],
      unitless: [],
      first: null,
      ...settings,
      onChange,
    });
  }

  /** The fields are built again only for a value that did not come from them, so typing is never disturbed. */
  draw(value, amounts) {
    const units = JSON.stringify([amounts.unit("length"), amounts.unit("weight")]);
    if (value === this.value && units === this.units) return;
    Object.assign(this, { value, amounts, units });
    const set = (changed) => this.onChange((this.value = changed ?? {}));
    const wasOpen = this.root.querySelector(":scope > details[open]");
    fill(this.root, this.#fields(this.#schema, value, set, "", this.first, this.skip));
    if (wasOpen) this.root.lastChild.open = true;
  }

  #fields(schema, value, set, prefix, first, skip = []) {
    let held = { ...value };
    const field = (name) => {
      const put = (changed) => {
        held = Object.fromEntries(
          Object.entries({ ...held, [name]: changed }).filter(([, kept]) => kept !== undefined),
        );
        set(Object.keys(held).length ? held : undefined);
      };
      const own = (!prefix && this.labels[name]) || labelOf(name, schema.title);
      const control = this.#control(
        { name, label: own, prefix, isRequired: schema.required?.includes(name) },
        schema.properties[name],
        held[name],
        put,
        () => held,
      );
      return Object.assign(control, { title: schema.properties[name].description ?? "" });
    };
    const names = Object.keys(schema.properties).filter((name) => !skip.includes(name));
    const more = first ? names.filter((name) => !first.includes(name)) : [];
    const isUsed = schema.title === "Selection" && more.some((name) => held[name]?.length);
    return [
      (first?.filter((name) => names.includes(name)) ?? names).map(field),
      more.length > 0 &&
        element(
          "details.whole",
          { open: isUsed },
          element("summary", {}, "More"),
          element("div.fields", {}, more.map(field)),
        ),
    ];
  }

  /** Without references, and without the choice of null. */
  #resolved({ $ref, anyOf, ...rest }) {
    if ($ref) return { ...rest, ...this.#schema.$defs[$ref.split("/").at(-1)] };
    const kinds = anyOf?.filter(({ type }) => type !== "null");
    return kinds?.length === 1 ? { ...rest, ...this.#resolved(kinds[0]) } : rest;
  }

  #control(about, given, value, set, siblings) {
    const [schema, { name, label, prefix, isRequired }] = [this.#resolved(given), about];
    const values = schema.enum ?? this.choices[name];
    if (schema.type === "object") return this.#group(about, schema, value, set);
    if (schema.type === "array") return this.#several(about, this.#resolved(schema.items), value ?? [], set);
    if (schema.type === "boolean") {
      const box = element("input", {
        type: "checkbox",
        checked: value ?? schema.default,
        onchange: () => set(box.checked),
      });
      return element("label.check.whole", {}, box, label);
    }
    if (schema.type === "string" && values) {
      const known = [...new Set([...values, value ?? []].flat())];
      const labels = known.map((one) => [one, schema.enum ? (VALUES[one] ?? spaced(one)) : one]);
      const none = schema.default ? [] : [["", isRequired ? "Choose…" : (this.blank[name] ?? "–")]];
      const select = chooser(Object.fromEntries([...none, ...labels]), value ?? schema.default, (one) =>
        set(one || undefined),
      );
      return element(
        labels.some(([, words]) => words.length > 16) ? "label.double" : "label",
        {},
        label,
        Object.assign(select, { ariaLabel: label }),
      );
    }
    if (schema.type === "string") {
      const field = textField(label, value ?? "", (text) => void set(text.trim() || undefined));
      return Object.assign(field, { className: "whole" });
    }
    if (!schema.type) return this.#comparand(label, value, set, siblings);
    const kind = schema.type === "integer" ? "whole" : !this.unitless.includes(name) && kindOf(name);
    const placeholder = (!prefix && this.blank[name]) || this.amounts.show(schema.default, kind);
    const field = amountField(label, value, kind, this.amounts, set, { placeholder });
    if (prefix) field.querySelector("input").ariaLabel = this.amounts.label(`${prefix} ${label.toLowerCase()}`, kind);
    return field;
  }

  #group({ name, label, isRequired }, schema, value, set) {
    const isSelection = schema.title === "Selection";
    const fields = this.#fields(schema, value, set, label, isSelection ? ["names", "tags"] : null);
    const hint = isSelection && (isRequired || schema.default) ? "none ticked is all" : this.blank[name];
    const legend = element("legend", {}, label, " ", hint && element("span.hint", {}, hint));
    return element("fieldset.whole", {}, legend, element("div.fields", {}, fields));
  }

  #several(about, schema, values, set) {
    if (schema.type === "object") return this.#rows(about, schema, values, set);
    if (schema.prefixItems) {
      const row = { title: about.name, properties: { ...schema.prefixItems } };
      return this.#rows(about, row, values, (rows) =>
        set(rows?.map((one) => schema.prefixItems.map((_, at) => one[at]))),
      );
    }
    const known = [...new Set([...(schema.enum ?? this.choices[about.name] ?? []), ...values])];
    const onchange = () => {
      const ticked = known.filter((_, index) => boxes[index].checked);
      set(ticked.length ? ticked : undefined);
    };
    const boxes = known.map((one) => element("input", { type: "checkbox", checked: values.includes(one), onchange }));
    const ticks = known.map((one, index) =>
      element("label.check", {}, boxes[index], (schema.enum && VALUES[one]) || one),
    );
    const legend = about.name !== "names" && element("legend", {}, about.label);
    return element("fieldset.whole.bare", { hidden: !known.length }, legend, element("div.ticks", {}, ticks));
  }

  #rows({ label }, schema, values, set) {
    const [root, rows] = [element("fieldset.whole.bare"), [...values]];
    const report = () => set(rows.some(Boolean) ? rows.filter(Boolean) : undefined);
    const button = (words, change) =>
      element("button.link", { type: "button", onclick: () => (change(), report(), draw()) }, words);
    const row = (value, index) => {
      const fields = this.#fields(schema, value, (changed) => ((rows[index] = changed), report()), label);
      return element(
        "div.fields",
        {},
        fields,
        button("Remove", () => rows.splice(index, 1)),
      );
    };
    const draw = () =>
      fill(
        root,
        element("legend", {}, label),
        rows.map(row),
        button("Add one", () => rows.push(undefined)),
      );
    return draw();
  }

  /** What a column is compared with: a length or a weight if the column holds those, and otherwise any text. */
  #comparand(label, value, set, siblings) {
    const kind = () => kindOf(siblings().column);
    const shown = (held) => (kind() && typeof held === "number" ? this.amounts.say(held, kind()) : String(held ?? ""));
    return textField(label, shown(value), (text) => {
      const isFigure = kind() || /^[\d.,\s]+$/.test(text);
      const read = isFigure ? this.amounts.read(text, kind()) : text.trim() || undefined;
      set(read);
      return shown(read);
    });
  }
}
