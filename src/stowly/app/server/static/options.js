// What the server offers: presets, units, schemas and limits. It is filled in once, before the packing tab is built.
export const options = {};
