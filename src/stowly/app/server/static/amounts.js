// Numbers as people type them. The workspace holds them in the problem's units, and shows them in the list's own.
import { Refusal } from "./api.js";
import { options } from "./options.js";

const FIELDS = {
  length:
    "length width height x y z front_x rear_x deck overhang padding reach lift play at_least at_most distance overlap within at",
  weight: "weight max_weight max_load tare front_most rear_most hand_weight total_weight most",
};
const OWN_MARK = (0.5).toLocaleString().includes(",") ? "," : ".";
const UNGROUPED = new Intl.NumberFormat("en", { useGrouping: false, maximumFractionDigits: 9 });
const TYPED = /^[$€£]?\s*(-?[\d.,\s']*\d[.,]?)\s*([a-z]*|")$/i;

/** "length" or "weight", for a field of any document that holds one. */
export const kindOf = (field) => Object.keys(FIELDS).find((kind) => FIELDS[kind].split(" ").includes(field));

const plain = (value) => UNGROUPED.format(value).replace(".", OWN_MARK);

/** Without the noise of binary fractions. */
export const exact = (value) => Number(value.toPrecision(12));

const converted = (value, from, to) =>
  from && to ? exact((value * options.factors[from]) / options.factors[to]) : value;

/** A document in other units. */
export function inUnits(document, from, to) {
  const entry = ([field, value]) => {
    if (typeof value === "number") return [field, converted(value, from[kindOf(field)], to[kindOf(field)])];
    return [field, value?.constructor === Object ? inUnits(value, from, to) : value];
  };
  return Object.fromEntries(Object.entries(document).map(entry));
}

/** The value of `digits` if `mark` is the decimal mark, or else undefined. */
function valueBy(mark, digits) {
  const [whole, fraction = "", ...more] = digits.split(mark);
  const isSound = /^-?(\d*|[1-9]\d{0,2}([.,\s']\d{3})+)$/.test(whole) && /^\d*$/.test(fraction) && !more.length;
  return isSound ? Number(`${whole.replace(/[^-\d]/g, "")}.${fraction}`) : undefined;
}

function valueOf(digits) {
  const [own, other] = [OWN_MARK, OWN_MARK === "." ? "," : "."].map((mark) => valueBy(mark, digits));
  if (own === undefined || other === undefined || digits.includes(OWN_MARK) || own === other) return own ?? other;
  throw new Refusal({ detail: `Is “${digits}” ${own} or ${plain(other)}? Type the one that you mean.` });
}

export class Amounts {
  /** Each is { length, weight }, and lacks a kind that has no unit. */
  constructor(kept = {}, shown = {}) {
    Object.assign(this, { kept, shown });
  }

  unit(kind) {
    return this.kept[kind] && (this.shown[kind] ?? this.kept[kind]);
  }

  /** Such as "Length, cm". */
  label(words, kind) {
    return this.unit(kind) ? `${words}, ${this.unit(kind)}` : words;
  }

  asShown(value, kind) {
    const unit = this.unit(kind);
    if (unit === this.kept[kind]) return value;
    return Number(converted(value, this.kept[kind], unit).toFixed(unit === "t" ? 6 : 4));
  }

  /** As a field holds it. */
  show(value, kind) {
    return value == null ? "" : plain(this.asShown(value, kind));
  }

  /** With its unit. */
  say(value, kind) {
    return value == null ? "" : `${this.show(value, kind)} ${this.unit(kind) ?? ""}`.trim();
  }

  size({ length, width, height }) {
    if (!(length && width && height)) return "No sizes yet";
    return `${this.show(length, "length")} × ${this.show(width, "length")} × ${this.say(height, "length")}`;
  }

  /** Undefined for no text. A unit may follow the number. */
  read(text, kind) {
    if (!text.trim()) return undefined;
    const [, digits, suffix] = TYPED.exec(text.trim()) ?? [];
    const unit = suffix?.toLowerCase().replace('"', "in").replace(/s$/, "");
    const value = digits && valueOf(digits.trim());
    if (!Number.isFinite(value) || (unit && !(this.kept[kind] && options.units[kind].includes(unit))))
      throw new Refusal({ detail: `“${text.trim()}” is not a ${this.kept[kind] ? kind : "number"}.` });
    return converted(value, unit || this.unit(kind), this.kept[kind]);
  }

  readWhole(text) {
    const value = this.read(text);
    if (value === undefined || Number.isInteger(value)) return value;
    throw new Refusal({ detail: `“${text.trim()}” is not a whole number.` });
  }
}
