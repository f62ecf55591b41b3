import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/vendor/**"] },
  js.configs.recommended,
  { files: ["src/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tools/**/*.mjs"], languageOptions: { globals: globals.node } },
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error", "no-eval": "error" } },
];
