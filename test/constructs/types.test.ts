import { compileErrors } from "../support/compile";

const GOOD = [
  `sourceRanges: ["10.0.0.0/8"], azure: {}, allocateNodePorts: false, apiServer: { probe: { protocol: "tcp" } }`,
  `type: "NodePort", externalTrafficPolicy: "Local", apiServer: { nodePort: 30443 }`,
  `type: "ClusterIP", sourceRanges: [], azure: false, allocateNodePorts: true, externalTrafficPolicy: "Cluster"`,
  `ports: [{ name: "dns", port: 53, protocols: ["TCP", "UDP"] }]`,
];
const BAD = [
  `type: "NodePort", sourceRanges: ["10.0.0.0/8"]`,
  `type: "ClusterIP", sourceRanges: ["10.0.0.0/8"]`,
  `type: "NodePort", azure: {}`,
  `type: "NodePort", allocateNodePorts: false`,
  `type: "NodePort", loadBalancerClass: "a"`,
  `type: "NodePort", waitForLoadBalancer: true`,
  `type: "NodePort", apiServer: { probe: { protocol: "tcp" } }`,
  `type: "ClusterIP", externalTrafficPolicy: "Local"`,
  `type: "ClusterIP", apiServer: { nodePort: 30443 }`,
  `type: "ClusterIP", ports: [{ name: "dns", port: 53, nodePort: 30053 }]`,
  `type: "ExternalName"`,
  `ports: [{ name: "dns", port: 53, protocols: ["ICMP"] }]`,
  `sourceRange: []`,
];

const program = (options) => `
  import { TenantControlPlane, TenantService } from "cdktf-tenantgate";
  declare const scope: import("constructs").Construct;
  new TenantService(scope, "a", { tenant: "a", namespace: "n", ${options} });
  new TenantControlPlane(scope, "a", { tenant: "a", namespace: "n", version: "v1.33.2", ${options} });`;

test("an option that the type cannot have does not compile, in either construct", () => {
  const all = [...GOOD, ...BAD];
  const errors = compileErrors(all.map(program));
  expect(all.map((options, n) => [options, errors[n].length])).toEqual(
    all.map((options) => [options, BAD.includes(options) ? 2 : 0]),
  );
});
