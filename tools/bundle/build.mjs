// Writes the bundles and their licences into the Python package, so that installing Stowly needs no Node.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const BUNDLES = [
  { name: "three", library: "three", vendor: "../../src/stowly/formats/viewer/static/vendor" },
  { name: "tabulator", library: "tabulator-tables", vendor: "../../src/stowly/app/server/static/vendor" },
];

for (const { name, library, vendor } of BUNDLES) {
  const { version } = JSON.parse(readFileSync(`node_modules/${library}/package.json`));
  const licence = readFileSync(`node_modules/${library}/LICENSE`);
  buildSync({
    entryPoints: [`${name}.js`],
    outfile: `${vendor}/${name}.js`,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2020",
    legalComments: "none",
    banner: { js: `/* ${library} ${version}, built by tools/bundle.\n\n${licence}*/` },
  });
  writeFileSync(`${vendor}/${name}.LICENSE.txt`, licence);
}
