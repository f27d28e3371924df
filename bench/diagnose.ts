/** `tenantgate diagnose` on a large log, against a bare Node line reader. An argument sets the size in megabytes. */
import * as fs from "node:fs";
import * as path from "node:path";
import { EXPECTED, readLog } from "../test/support/logs";
import { CLI, run, tempFolder, useOwnTempFolder } from "../test/support/process";

const MEGABYTES = Number(process.argv[2] ?? 1000);
const TARGET = { ratio: 5, megabytes: 200 };
const LINE_READER = `let lines = 0;
  readline.createInterface({ input: fs.createReadStream(process.argv[1]), crlfDelay: Infinity })
    .on("line", () => lines++).on("close", () => console.log(lines))`;

/** Every test log in turn. They are trimmed to their requests, so this is denser work than a real log of the size. */
function writeLog(file: string) {
  const logs = Object.keys(EXPECTED).map(readLog).join("\n");
  const fd = fs.openSync(file, "w");
  for (let round = 0, size = 0; size < MEGABYTES * 1e6; round++) {
    // Other names each time, so that repeats cannot all fold into a few findings.
    size += fs.writeSync(fd, logs.replace(/\b(orders|billing|ns-[a-d]|rg-[a-z]+)\b/g, `$1-${round}`));
  }
  fs.closeSync(fd);
}

async function measure(folder: string, args: string[]) {
  const hook = path.join(folder, "peak.js");
  fs.writeFileSync(hook, 'process.on("exit", () => console.error(process.resourceUsage().maxRSS));');
  const start = performance.now();
  const { status, stdout, stderr } = await run(process.execPath, ["--require", hook, ...args]);
  return { status, stdout, seconds: (performance.now() - start) / 1000, megabytes: (Number(stderr) * 1024) / 1e6 };
}

async function main() {
  useOwnTempFolder();
  const folder = tempFolder();
  const file = path.join(folder, "large.log");
  writeLog(file);
  const peer = await measure(folder, ["-e", LINE_READER, file]);
  const ours = await measure(folder, [CLI, "diagnose", file]);
  if (ours.status !== 1 || !ours.stdout.includes("parent-missing")) throw new Error("diagnose missed the log's 404s");
  const ratio = ours.seconds / peer.seconds;
  console.log(
    `diagnose, ${MEGABYTES} MB log: ${ours.seconds.toFixed(1)} s against a line reader's ${peer.seconds.toFixed(1)} s, ` +
      `ratio ${ratio.toFixed(2)} (target ${TARGET.ratio}); peak memory ${ours.megabytes.toFixed(0)} MB (target ${TARGET.megabytes})`,
  );
  if (!(ratio <= TARGET.ratio && ours.megabytes < TARGET.megabytes)) process.exitCode = 1;
}

void main();
