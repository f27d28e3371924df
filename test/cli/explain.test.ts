import { writeFileSync } from "node:fs";
import * as path from "node:path";
import { stringify } from "yaml";
import { API, DNS, internal, loadBalancer, providerCases } from "../support/azure";
import { tempFolder, tenantgate } from "../support/process";

const FLEET = `
defaults: { namespace: tenants, konnectivity: true }
tenants:
  acme: { sourceRanges: [10.20.0.0/16], azure: {} }
  globex: { type: ClusterIP }
`;

const list = (...items: object[]) =>
  stringify({ apiVersion: "v1", kind: "List", items }, { aliasDuplicateObjects: false });
const explain = (input: string, ...flags: string[]) => tenantgate(["explain", "-", ...flags], { input });

async function json(input: string, ...flags: string[]) {
  const { status, stdout } = await explain(input, "--json", ...flags);
  return { status, ...JSON.parse(stdout) };
}

test("a fleet gives a table, the use of the limits and notes", async () => {
  const { status, stdout, stderr } = await explain(FLEET);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(
    /acme-gate +internal +6443 +TCP +HTTPS \/readyz on the node port of kube-apiserver.* 10.20.0.0\/16/,
  );
  expect(stdout).toContain("2 of 300 rules");
  expect(stdout).toContain("set allocateNodePorts");
  expect(stdout).toContain("2 Services, 1 with no load balancer: 0 errors, 0 warnings");
  expect(stdout).toMatchSnapshot();
});

test("its cdk.tf.json gives the same rules and access", async () => {
  const out = tempFolder();
  writeFileSync(path.join(out, "fleet.yaml"), FLEET);
  await tenantgate(["synth", "fleet.yaml", "--out", "."], { cwd: out });
  const synthesized = await tenantgate(["explain", "stacks/tenants/cdk.tf.json", "--json"], { cwd: out });
  const { services } = await json(FLEET);
  expect(services[0].rules).toHaveLength(2);
  const expected = services.map(({ findings, ...rest }: { findings: unknown }) => rest);
  expect(JSON.parse(synthesized.stdout).services).toMatchObject(expected);
});

test.each(["service", "shared"])("the JSON agrees with the provider in %s mode", async (mode) => {
  const cases = providerCases("lb").filter(({ probeMode }) => probeMode === mode);
  const { services } = await json(JSON.stringify(cases.map(({ service }) => service)), "--probe-mode", mode);
  expect(Object.keys(services[0])).toEqual(["namespace", "name", "rules", "access", "error", "findings"]);
  const results = services.map(({ rules, error }: { rules: unknown; error?: { annotation: string } }) =>
    error ? { error: true, annotation: error.annotation } : { rules },
  );
  expect(results).toEqual(cases.map(({ expected }) => expected));
});

test("warnings exit 0 and errors 1, and one bad Service hides no other", async () => {
  expect((await explain(list(loadBalancer()))).status).toBe(0);
  const broken = [
    { ...internal(), spec: null },
    { ...internal(), metadata: { annotations: [1] } },
    internal({}, { ports: [7] }),
  ];
  const input = list(...broken, { apiVersion: "v1", kind: "ConfigMap" }, internal({}, {}, "good"));
  const { status, services } = await json(input);
  expect(status).toBe(1);
  expect(services.map(({ error }: { error: unknown }) => error !== null)).toEqual([true, true, true, false]);
  expect(services[3]).toMatchObject({ name: "good", rules: [{ frontendPort: 6443 }] });
  expect((await explain(input)).stdout).toMatch(/tenants\/good +internal[^]*4 Services: 3 errors/);
});

test("the table says who may connect", async () => {
  const ranges = { loadBalancerSourceRanges: ["10.20.0.0/16"] };
  const deny = { "azure-deny-all-except-load-balancer-source-ranges": "true" };
  const { stdout } = await explain(
    list(
      loadBalancer(),
      internal(),
      internal({}, ranges),
      internal({ "azure-allowed-ip-ranges": "192.0.2.0/24" }),
      internal(deny, { ...ranges, ipFamilies: ["IPv4", "IPv6"] }),
      internal({ "azure-allowed-ip-ranges": "192.0.2.0/24" }, ranges),
    ),
  );
  const rows = stdout.split("\n\n")[0]?.split("\n").slice(1);
  expect(rows?.map((row) => row.split("  ").at(-1)?.trim())).toEqual([
    "Internet",
    "the virtual network",
    "10.20.0.0/16 (by kube-proxy alone)",
    "the virtual network, 192.0.2.0/24",
    "10.20.0.0/16",
    "nobody",
    "no security rules: see the error",
  ]);
});

test("a fleet over its budget is explained, and exits 1", async () => {
  const { status, findings, capacity } = await json(`${FLEET}azureBudget: { rules: 1 }\n`);
  expect({ status, findings }).toMatchObject({ status: 1, findings: [{ code: "capacity-exceeded" }] });
  expect(capacity[0]).toEqual({ loadBalancer: "kubernetes", resource: "rules", used: 2, limit: 1 });
});

test("Services may share an address, but not a port of it", async () => {
  const at = (name: string, port: object) => internal({ "LB-ipv4": "10.0.0.4" }, { ports: [port] }, name);
  const { findings } = await json(list(at("a", API), at("b", DNS), at("c", API)));
  expect(findings).toEqual([
    { code: "address-clash", severity: "error", message: expect.stringContaining("tenants/a and tenants/c") },
  ]);
});

test("a Service's text cannot steer the terminal, or forge a line", async () => {
  const text = "x\u001b[2J\nerror forged";
  const { stdout } = await explain(
    list(internal({ [`azure-${text}`]: "1" }, { ports: [{ ...API, name: text }] }, text)),
  );
  expect(stdout).not.toContain("\u001b");
  expect(stdout).not.toMatch(/^error/m);
});

test("an empty list is fine; a missing file or an unknown mode exits 2", async () => {
  expect(await explain(list())).toMatchObject({ status: 0, stdout: expect.stringContaining("0 Services") });
  expect(await tenantgate(["explain", "none.yaml"])).toMatchObject({ status: 2, stdout: "" });
  expect(await explain(FLEET, "--probe-mode", "own")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("shared"),
  });
});

test("a Service whose kind is misspelt is not skipped in silence", async () => {
  const input = "apiVersion: v1\nkind: service\nmetadata: { name: a }";
  expect((await tenantgate(["explain", "-"], { input })).stderr).toContain("Skipped: 1 service (v1).");
});
