import tseslint from "typescript-eslint";

export default tseslint.config(
  { files: ["**/*.mjs"], extends: [tseslint.configs.recommended] },
  {
    files: ["src/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // A model's names and texts must stay text.
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
);
