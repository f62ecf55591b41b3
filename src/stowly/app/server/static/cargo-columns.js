// The cargo grid's columns. Each shows a line as text, and reads text into the fields that it changes.
import { kindOf } from "./amounts.js";
import { Refusal } from "./api.js";
import { labelOf } from "./words.js";

const AS_MANY = "fill";
const SYNONYMS = { y: "yes", true: "yes", x: "yes", 1: "yes", n: "no", false: "no", 0: "no" };
const UPRIGHT = { rotation: "upright", vertical: undefined };

/** `meanings` gives the fields for each word that a cell may hold. The first is what an empty cell means. */
function choice(title, meanings, show) {
  const values = Object.keys(meanings);
  const read = (text) => {
    const word = text.trim().toLowerCase();
    const meaning =
      meanings[values.find((value) => value === (SYNONYMS[word] ?? word))] ?? (!word && meanings[values[0]]);
    if (!meaning) throw new Refusal({ detail: `“${text.trim()}” is not one of: ${values.join(", ")}.` });
    return meaning;
  };
  return { title, values, show, read };
}

function flag(title, field, usual) {
  const word = (value) => (value ? "yes" : "no");
  const meanings = { [word(usual)]: { [field]: usual }, [word(!usual)]: { [field]: !usual } };
  return choice(title, meanings, (line) => word(line[field] ?? usual));
}

/** Any set of edges that may point up can be shown, and so copied to another line. */
function standing() {
  const edges = [["length"], ["width"], ["length", "width"], ["length", "height"], ["width", "height"]];
  const words = (vertical) => `${vertical.join(" or ")} up`;
  const meanings = {
    upright: UPRIGHT,
    "any way": { ...UPRIGHT, rotation: "any" },
    "as listed": { ...UPRIGHT, rotation: "none" },
    ...Object.fromEntries(edges.map((vertical) => [words(vertical), { ...UPRIGHT, vertical }])),
  };
  const show = ({ rotation, vertical }) => {
    const up = ["length", "width", "height"].filter((edge) => vertical?.includes(edge));
    if (up.length && up.length < 3) return String(up) === "height" ? "upright" : words(up);
    return up.length || rotation === "any" ? "any way" : rotation === "none" ? "as listed" : "upright";
  };
  return choice("Stands", meanings, show);
}

export function cargoColumns(amounts, attributes) {
  const measure = (field, words = labelOf(field), kind = kindOf(field)) => ({
    title: amounts.label(words, kind),
    isFigure: true,
    show: (line) => amounts.show(line[field], kind),
    read(text, line) {
      const value = amounts.read(text, kind);
      if (value < 0 || (value === 0 && kind === "length")) throw new Refusal({ detail: "It must be above 0." });
      const isDiameter = line.shape === "cylinder" && ["length", "width"].includes(field);
      return isDiameter ? { length: value, width: value } : { [field]: value };
    },
  });
  const whole = (field, usual) => ({
    title: labelOf(field),
    isFigure: true,
    show: (line) => (line[field] === usual ? "" : String(line[field] ?? "")),
    read: (text) => ({ [field]: amounts.readWhole(text) }),
  });
  const attribute = (key) => ({
    title: key,
    show: (line) => String(line.attributes?.[key] ?? ""),
    read(text, line) {
      const value = /^-?(0|[1-9]\d{0,8})(\.\d+)?$/.test(text.trim()) ? Number(text) : text.trim() || undefined;
      return { attributes: { ...line.attributes, [key]: value } };
    },
  });
  const means = {
    "by weight": { loaded_by: undefined },
    hand: { loaded_by: "hand" },
    forklift: { loaded_by: "forklift" },
  };
  return [
    {
      title: "Name",
      width: 190,
      show: (line) => line.name,
      read: (text, line) => ({ name: text.trim() || line.name }),
    },
    {
      title: "Boxes",
      isFigure: true,
      show: (line) => String(line.quantity ?? AS_MANY),
      read: (text) => ({
        quantity: /^\s*(fill|max|as many.*)\s*$/i.test(text) ? null : (amounts.readWhole(text) ?? 1),
      }),
    },
    ...["length", "width", "height"].map((edge) => measure(edge)),
    measure("weight", "Each weighs"),
    standing(),
    flag("Stackable", "stackable", true),
    measure("max_load"),
    whole("stop"),
    whole("priority", 0),
    choice("Loaded by", means, (line) => line.loaded_by ?? "by weight"),
    {
      title: "Tags",
      show: (line) => line.tags?.join(", ") ?? "",
      read: (text) => ({
        tags: text
          .split(/[,;]/)
          .map((tag) => tag.trim())
          .filter(Boolean),
      }),
    },
    choice("Shape", { box: { shape: undefined }, cylinder: { shape: "cylinder" } }, (line) =>
      line.shape === "cylinder" ? "cylinder" : "box",
    ),
    flag("No pallet", "loose", false),
    flag("Ships alone", "alone", false),
    ...attributes.map(attribute),
  ];
}
