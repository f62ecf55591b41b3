// What the page calls the fields of Stowly's documents. Forms and messages share it, so they name things alike.

const LABELS = {
  max_weight: "Payload",
  count: "How many",
  cost: "Cost",
  opens: "Loaded through",
  front_x: "Front axle, from the front wall",
  rear_x: "Rear axle, from the front wall",
  front_most: "Most on the front axle",
  rear_most: "Most on the rear axle",
  x: "From the front wall",
  y: "From the left",
  z: "From the floor",
  shrink: "Cut down to fit the load",
  tare: "Own weight",
  outside: "Outside sizes",
  deck: "Deck height",
  max_load: "Most on top",
  min_support: "Least share of a base supported",
  reach: "A loader’s reach",
  lift: "Forklift headroom",
  play: "Forklift side play",
  hand_weight: "Heaviest by hand",
  items: "Which cargo",
  others: "The other cargo",
  than: "Compared with",
  other_than: "Except for",
  names: "Lines",
  except_names: "But not these lines",
  except_tags: "But not these tags",
  where: "Conditions",
  of: "Measured from",
  by: "By column",
  among: "With pallets, only among",
  wholly: "The whole box keeps within it",
  shares: "Distances are shares of the container, such as 0.5",
  "bands.0": "Up to a weight of",
  "bands.1": "Price",
  "tariff.divisor": "Volume divisor",
  "tariff.step": "Rounded up to",
  "tariff.rate": "Price by weight",
  "selection.most": "Only those with the most",
  "selection.least": "Only those with the least",
  "unmixed.containers": "Never in the same container",
};

export const VALUES = {
  front: "front wall",
  x: "along the length",
  y: "across the width",
  z: "up",
};

export const spaced = (name) => String(name).replaceAll("_", " ");
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** `owner` is the kind of document that has the field, for a name that means several things. */
export const labelOf = (name, owner = "") =>
  LABELS[`${owner.toLowerCase()}.${name}`] ?? LABELS[name] ?? capital(spaced(name));
