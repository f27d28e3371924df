import { apiPath, connect } from "../../lib/live/client";
import { installKamajiCrd, KAMAJI_API } from "../support/kamaji";
import { describeCluster } from "../support/suite";
import { startWebhook } from "../support/webhook";

describeCluster("the client on a real API server", (cluster) => {
  const client = (context?: string) => connect({ kubeconfig: cluster.kubeconfig, context });

  test("reads, and tells an absent object from a refusal", async () => {
    const path = (name: string) => apiPath("v1", "services", "default", name);
    expect(await client().get(path("kubernetes"))).toMatchObject({ kind: "Service" });
    expect(await client().find(path("absent"))).toBeUndefined();
    await expect(client("limited").find(path("absent"))).rejects.toThrow(/403 Forbidden.*"limited" cannot get/);
  });

  test("lists a custom kind, and gets a webhook's patch back from a dry run", async () => {
    await installKamajiCrd(cluster);
    expect(await client().list(`${KAMAJI_API}/tenantcontrolplanes`)).toEqual([]);
    const webhook = await startWebhook(cluster, {
      name: "fill.example.com",
      rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["configmaps"] }],
      handler: (object) => void (object.data["a.b"] = "filled"),
    });
    const options = { query: { dryRun: "All" }, body: { metadata: { name: "a" }, data: { c: "d" }, odd: 1 } };
    const reply = await client().send("POST", apiPath("v1", "configmaps", "default"), options);
    await webhook.stop();
    expect(reply).toMatchObject({
      status: 201,
      body: { data: { "a.b": "filled" } },
      warnings: ['unknown field "odd"'],
    });
  });
});
