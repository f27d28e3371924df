/** How long the command takes to start, against a bare `node`. */
import * as path from "node:path";
import { CLI } from "../test/support/process";
import { ROOT } from "../test/support/tools";
import { node, race, reportRatio, scratch } from "./measure";

export async function start(): Promise<void> {
  const fleet = path.join(ROOT, "fleet.yaml");
  await node([CLI, "synth", fleet, "--out", scratch(), "--format", "yaml"]);
  const commands = Object.entries({
    "--help": ["--help"],
    "explain of the example fleet": ["explain", fleet],
    "explain of its manifests": ["explain", path.join(scratch(), "stacks/tenants/services.yaml")],
  });
  // Loading extra certificates slows every start, the bare one too, and would flatter the ratio.
  const options = { env: { NODE_EXTRA_CA_CERTS: undefined } };
  const ours = commands.map(
    ([, args]) =>
      () =>
        node([CLI, ...args], options),
  );
  const [bare = NaN, ...times] = await race(21, [() => node(["-e", "0"], options), ...ours]);
  commands.forEach(([name], index) => reportRatio(`${name} / bare node`, times[index] ?? NaN, bare, 5));
}
