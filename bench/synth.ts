/** Synthesis, whole process: against plain CDKTF, and from 1,000 tenants to 10,000. */
import * as fs from "node:fs";
import * as path from "node:path";
import { CLI, tempFolder } from "../test/support/process";
import { ROOT } from "../test/support/tools";
import { fleetFile, node, race, report, reportRatio, type Measured } from "./measure";

function command(tenants: number, format: string): Promise<Measured> {
  return node([CLI, "synth", fleetFile(tenants), "--out", tempFolder(), "--format", format]);
}

function app(tenants: number): Promise<Measured> {
  const cwd = tempFolder();
  fs.copyFileSync(fleetFile(tenants), path.join(cwd, "fleet.yaml"));
  return node([path.join(ROOT, "dist/main.js")], { cwd });
}

export async function synth(): Promise<void> {
  const ways = Object.entries({
    "synth as JSON": (tenants: number) => command(tenants, "json"),
    "synth as HCL": (tenants: number) => command(tenants, "hcl"),
    "main.ts": app,
  });
  const plain = (): Promise<Measured> => node([path.join(__dirname, "plain-cdktf.js"), tempFolder(), "1000"]);
  const [peer = NaN, ...times] = await race(5, [
    plain,
    ...ways.map(
      ([, way]) =>
        () =>
          way(1000),
    ),
  ]);
  for (const [index, [name, way]] of ways.entries()) {
    const small = times[index] ?? NaN;
    reportRatio(`${name}, 1,000 tenants / plain CDKTF`, small, peer, 1);
    const large = await way(10_000);
    reportRatio(`${name}, 10,000 tenants / 1,000`, large.seconds, small, 12);
    report(`${name}, 10,000 tenants, peak MB`, large.megabytes, 1000);
  }
}
