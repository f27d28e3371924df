// Bundles the command into one file. Finding and loading the 200 files of zod and yaml takes longer than a small
// `explain` does. The library is not bundled, and neither are the peers.
const { buildSync } = require("esbuild");
const fs = require("node:fs");
const path = require("node:path");
const { bin, peerDependencies } = require("../package.json");

const { metafile } = buildSync({
  entryPoints: ["lib/cli/main.ts"],
  outfile: bin.tenantgate,
  bundle: true,
  platform: "node",
  target: "node20",
  // iconv-lite, which encoding-sniffer needs too, would bring half a megabyte of tables that are never read.
  external: [...Object.keys(peerDependencies), "encoding-sniffer", "iconv-lite"],
  minify: true,
  lineLimit: 200,
  metafile: true,
  logLevel: "error",
});

// The bundled packages' licences must travel with their code.
const packages = new Set(
  Object.keys(metafile.inputs).map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]),
);
const notices = [...packages].filter(Boolean).map((folder) => {
  const file = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence file, so it cannot be bundled.`);
  return `${folder.replace(/^.*node_modules\//, "")}\n\n${fs.readFileSync(path.join(folder, file), "utf8")}`;
});
fs.writeFileSync(`${bin.tenantgate}.LICENSES.txt`, notices.sort().join("\n\n"));
