// Every report carries the libraries' code, so it carries their licences too.
import { build } from "esbuild";
import { readFileSync } from "node:fs";

const notices = ["@dagrejs/dagre", "@dagrejs/graphlib", "uplot"].map(
  (name) => `${name}\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`,
);
await build({
  entryPoints: { page: "src/main.ts" },
  outdir: ".",
  bundle: true,
  minify: true,
  target: "es2020",
  footer: { js: `/*\n${notices.join("\n")}*/` },
});
