const js = require("@eslint/js");
const ts = require("typescript-eslint");

// Each folder, with the folders that it may import. docs/architecture.md draws the same picture.
const PURE = ["base", "service", "azure"];
const LAYERS = {
  "lib/base": [],
  "lib/service": PURE,
  "lib/azure": PURE,
  "lib/fleet": PURE,
  "lib/live": PURE,
  "lib/logs": ["base"],
  "lib/trace": ["base", "live"],
  "lib/constructs": PURE,
  stacks: [...PURE, "constructs", "fleet"],
  "lib/cli": [...PURE, "constructs", "fleet", "live", "logs", "trace", "stacks"],
};
const folderName = (path) => path.split("/").pop();

function importRules([path, allowed]) {
  const name = folderName(path);
  const barred = Object.keys(LAYERS)
    .map(folderName)
    .filter((other) => other !== name && !allowed.includes(other));
  const patterns = [
    { regex: "^@cdktf/provider-[a-z]+$", message: "A root import takes seconds. Import the one resource from /lib/." },
  ];
  if (barred.length > 0) {
    patterns.push({ regex: `^(\\.\\./)+(lib/)?(${barred.join("|")})(/|$)`, message: "Imports point one way." });
  }
  if (!["constructs", "stacks"].includes(name)) {
    patterns.push({ regex: "^(cdktf|constructs|@cdktf/.*)$", message: "Only constructs and stacks load CDKTF." });
  }
  if (PURE.includes(name)) {
    patterns.push({ regex: "^node:", message: "This folder is pure: it does no I/O." });
  }
  return { files: [`${path}/**/*.ts`], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

module.exports = ts.config(
  { ignores: ["dist", "cdktf.out", "out", ".tools"] },
  js.configs.recommended,
  ts.configs.recommended,
  { rules: { eqeqeq: "error", "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  {
    files: ["main.ts", "lib/**/*.ts", "stacks/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  ...Object.entries(LAYERS).map(importRules),
  {
    files: ["**/*.js"],
    languageOptions: {
      sourceType: "commonjs",
      globals: { process: "readonly", console: "readonly", __dirname: "readonly" },
    },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
);
