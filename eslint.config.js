import js from "@eslint/js";
import globals from "globals";

const PURE = ["app/browser/rules.js", "app/browser/positions.js"];

export default [
  js.configs.recommended,
  { files: ["app/browser/*.js"], ignores: PURE, languageOptions: { globals: { ...globals.browser, Plotly: "readonly" } } },
  { files: [...PURE, "tests/scripts/*.js"], languageOptions: { globals: { FormData: "readonly", URL: "readonly", URLSearchParams: "readonly" } } },
];
