// The peer for synthesis: bare two-port Services in plain CDKTF, with the bindings' root import.
const { provider, serviceV1 } = require("@cdktf/provider-kubernetes");
const { App, TerraformStack } = require("cdktf");

const [outdir, tenants] = process.argv.slice(2);
const app = new App({ outdir });
const stack = new TerraformStack(app, "plain");
new provider.KubernetesProvider(stack, "kubernetes", {});
for (let n = 0; n < Number(tenants); n++) {
  new serviceV1.ServiceV1(stack, `t${n}`, {
    metadata: { name: `t${n}-gate`, namespace: "tenants" },
    spec: {
      type: "LoadBalancer",
      selector: { "kamaji.clastix.io/name": `t${n}` },
      loadBalancerSourceRanges: [`10.${n >> 8}.${n & 255}.0/24`],
      port: [
        { name: "kube-apiserver", port: 6443 },
        { name: "konnectivity-server", port: 8132 },
      ],
    },
  });
}
app.synth();
