// Writes the bundle and its licence into the Python package, so that installing Stowly needs no Node.
import { copyFileSync, readFileSync } from "node:fs";
import { buildSync } from "esbuild";

const vendor = "../../src/stowly/formats/viewer/static/vendor";
const { version } = JSON.parse(readFileSync("node_modules/three/package.json"));

buildSync({
  entryPoints: ["exports.js"],
  outfile: `${vendor}/three.js`,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2020",
  legalComments: "none",
  banner: { js: `/* three.js ${version}, built by tools/three.\n\n${readFileSync("node_modules/three/LICENSE")}*/` },
});
copyFileSync("node_modules/three/LICENSE", `${vendor}/three.LICENSE.txt`);
