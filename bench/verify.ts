/** `verify` against `terraform plan` on one fleet, whole process. An argument sets the number of tenants. */
import * as fs from "node:fs";
import * as path from "node:path";
import { stringify } from "yaml";
import { inParallel } from "../lib/live/resources";
import { Cluster } from "../test/support/cluster";
import { CLI, succeed, tempFolder, useOwnTempFolder } from "../test/support/process";
import { Terraform } from "../test/support/terraform";
import { CLUSTER_TOOLS, howToGet, provideTools } from "../test/support/tools";

const TENANTS = Number(process.argv[2] ?? 1000);
const TARGET = 10;
const RUNS = 5;

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function measure(cluster: Cluster): Promise<void> {
  const folder = tempFolder();
  const fleet = path.join(folder, "fleet.yaml");
  const names = Array.from({ length: TENANTS }, (_, index) => `t${index}`);
  const tenants = names.map((name, index) => [name, { sourceRanges: [`10.${index >> 8}.${index & 255}.0/24`] }]);
  const defaults = { namespace: "tenants", konnectivity: true };
  fs.writeFileSync(fleet, stringify({ defaults, tenants: Object.fromEntries(tenants) }));
  await succeed(process.execPath, [CLI, "synth", fleet, "--out", folder]);

  await cluster.createNamespace("tenants");
  const terraform = await new Terraform(path.join(folder, "stacks/tenants"), { cluster }).init();
  await terraform.apply();
  const status = { loadBalancer: { ingress: [{ ip: "10.225.0.10" }] } };
  await inParallel(names, (name) =>
    cluster.request("PATCH", `/api/v1/namespaces/tenants/services/${name}-gate/status`, { status }),
  );

  // Both exit 0 only if they find nothing to change.
  const plan = await seconds(() => terraform.succeed("plan", "-input=false", "-detailed-exitcode"));
  const runs: number[] = [];
  while (runs.length < RUNS) {
    runs.push(
      await seconds(() => succeed(process.execPath, [CLI, "verify", fleet, "--kubeconfig", cluster.kubeconfig])),
    );
  }
  const verify = runs.sort((a, b) => a - b)[RUNS >> 1]!;
  console.log(
    `${TENANTS} Services: terraform plan ${plan.toFixed(1)} s, verify ${verify.toFixed(2)} s (median of ${RUNS})`,
  );
  console.log(`verify is ${(plan / verify).toFixed(1)} times faster than a plan (target: at least ${TARGET})`);
}

async function main(): Promise<void> {
  const { missing } = provideTools(CLUSTER_TOOLS);
  if (missing.length > 0) throw new Error(howToGet(missing));
  useOwnTempFolder();
  const cluster = await new Cluster().start();
  await measure(cluster).finally(() => cluster.stop());
}

void main();
