import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["**/dist", "test-results"]),
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    // tsc finds undefined names, in the JavaScript files too.
    rules: { "no-undef": "off" },
  },
  { files: ["example/**"], extends: [reactHooks.configs.flat.recommended] },
);
