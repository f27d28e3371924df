import * as fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import type { Cluster } from "./cluster";

export const KAMAJI_API = "/apis/kamaji.clastix.io/v1alpha1";

const anything = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

/** Kamaji's names with none of its schema. */
const SMALL_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "tenantcontrolplanes.kamaji.clastix.io" },
  spec: {
    group: "kamaji.clastix.io",
    scope: "Namespaced",
    names: { kind: "TenantControlPlane", plural: "tenantcontrolplanes", shortNames: ["tcp"] },
    versions: [
      {
        name: "v1alpha1",
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: "object", properties: { spec: anything, status: anything } } },
      },
    ],
  },
};

/** Installs the CRD in the file that `KAMAJI_CRD` names, else a small one of our own, and waits until it is served. */
export async function installKamajiCrd(cluster: Cluster): Promise<void> {
  const file = process.env.KAMAJI_CRD;
  const crd = file ? parse(fs.readFileSync(file, "utf8")) : SMALL_CRD;
  // Kamaji's chart points conversion at the operator, which does not run here.
  delete crd.spec.conversion;
  await cluster.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd);
  // Clients find a kind through discovery and the OpenAPI documents, which follow a moment after the resource.
  const urls = [`${KAMAJI_API}/tenantcontrolplanes`, KAMAJI_API, `/openapi/v3${KAMAJI_API}`];
  for (const deadline = Date.now() + 60_000; ; await sleep(50)) {
    try {
      for (const url of urls) await cluster.get(url);
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
