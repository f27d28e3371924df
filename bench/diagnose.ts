/** `tenantgate diagnose` on a large log, against a bare Node line reader. */
import * as fs from "node:fs";
import * as path from "node:path";
import { EXPECTED, readLog } from "../test/support/logs";
import { CLI } from "../test/support/process";
import { node, report, reportRatio, scratch } from "./measure";

const LINE_READER = `let lines = 0;
  readline.createInterface({ input: fs.createReadStream(process.argv[1]), crlfDelay: Infinity })
    .on("line", () => lines++).on("close", () => console.log(lines))`;

/** Every test log in turn. They are trimmed to their requests, so this is denser work than a real log of the size. */
function writeLog(file: string) {
  const logs = Object.keys(EXPECTED).map(readLog).join("\n");
  const fd = fs.openSync(file, "w");
  for (let round = 0, size = 0; size < 1e9; round++) {
    // Other names each time, so that repeats cannot all fold into a few findings.
    size += fs.writeSync(fd, logs.replace(/\b(orders|billing|ns-[a-d]|rg-[a-z]+)\b/g, `$1-${round}`));
  }
  fs.closeSync(fd);
}

export async function diagnose(): Promise<void> {
  const file = path.join(scratch(), "large.log");
  writeLog(file);
  const peer = await node(["-e", LINE_READER, file]);
  const ours = await node([CLI, "diagnose", file], { status: 1 });
  fs.rmSync(file);
  if (!ours.stdout.includes("parent-missing")) throw new Error("diagnose missed the log's 404s.");
  reportRatio("diagnose of a 1 GB log / a line reader", ours.seconds, peer.seconds, 5);
  report("diagnose of a 1 GB log, peak MB", ours.megabytes, 200);
}
