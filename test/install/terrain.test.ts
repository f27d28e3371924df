import * as fs from "node:fs";
import * as path from "node:path";
import { Consumer, node24, packed, USER_APP } from "../support/consumer";
import { describeCluster } from "../support/suite";
import { Terraform } from "../support/terraform";
import { ROOT } from "../support/tools";

/** The package.json that the manual tells users to write. */
const documented = JSON.parse(
  /```json\n([^`]*)```/.exec(fs.readFileSync(path.join(ROOT, "docs/install.md"), "utf8"))[1],
);

describeCluster("under CDK Terrain, on Node 24", (cluster) => {
  test("its CLI deploys an app in which cdktf is the fork", async () => {
    const project = new Consumer(node24());
    await project.install({
      ...documented,
      dependencies: { ...documented.dependencies, "cdktf-tenantgate": await packed() },
    });
    expect(JSON.parse(project.read("node_modules/cdktf/package.json")).name).toBe("cdktn");
    const requires = `
      const { KubernetesProvider } = require("@cdktf/provider-kubernetes/lib/provider");
      const { App, TerraformStack, TerraformVariable } = require("cdktf");
      const { TenantService } = require("cdktf-tenantgate");`;
    // Tokens too, since we know them by their encoding.
    const tokens = `
      const variable = (id, value) => new TerraformVariable(stack, id, { default: value });
      new TenantService(stack, "tokens", {
        tenant: variable("name", "globex").stringValue,
        namespace: "default",
        apiServer: { port: variable("port", 7443).numberValue },
        sourceRanges: variable("ranges", ["192.0.2.0/24"]).listValue,
      });
      app.synth();`;
    project.write("app.js", requires + USER_APP.replace("app.synth();", tokens));
    project.write("cdktf.json", {
      ...JSON.parse(fs.readFileSync(path.join(ROOT, "cdktf.json"), "utf8")),
      app: "node app.js",
    });
    await project.succeed("node", ["app.js"]);
    const { env } = await new Terraform(path.join(project.folder, "cdktf.out/stacks/own"), { cluster }).init();
    await project.succeed("node_modules/.bin/cdktn", ["deploy", "--auto-approve"], env);
    expect((await cluster.service("default", "acme-gate")).spec.loadBalancerSourceRanges).toEqual(["10.20.0.0/16"]);
    expect((await cluster.service("default", "globex-gate")).spec).toMatchObject({
      loadBalancerSourceRanges: ["192.0.2.0/24"],
      ports: [{ port: 7443 }],
    });

    await project.succeed("node_modules/.bin/tenantgate", ["init"]);
    await project.succeed("node_modules/.bin/tenantgate", ["synth", "fleet.yaml", "--out", "out", "--format", "hcl"]);
    expect(project.read("out/stacks/tenants/cdk.tf")).toContain('resource "kubernetes_service_v1" "acme"');
  }, 600_000);
});
