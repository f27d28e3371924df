/** A real mutating webhook: TLS on loopback, called by the test cluster's API server. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import * as https from "node:https";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { isMap } from "../../lib/base/data";
import type { Cluster } from "./cluster";

/** Any JSON, as `JSON.parse` gives it. */
export type Json = ReturnType<typeof JSON.parse>;

export interface WebhookOptions {
  /** With at least two dots, such as `defaults.example.com`. */
  name: string;
  /** `operations` is CREATE and UPDATE unless given. */
  rules: { apiGroups: string[]; apiVersions: string[]; resources: string[]; operations?: string[]; scope?: string }[];
  /**
   * Gets a copy of the object and the AdmissionReview's request. It edits the copy or returns another object, and the
   * difference goes back as a patch, as with controller-runtime. Throwing denies the request.
   */
  handler: (object: Json, request: Json) => Json;
  /** More fields of the webhook's entry, such as `namespaceSelector`. */
  settings?: object;
}

export interface Webhook {
  /** The requests that reached the handler. */
  requests: Json[];
  /** Unregisters it, and waits until the API server has noticed. Call it before the cluster stops. */
  stop(): Promise<void>;
}

const CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";

function jsonPatch(before: unknown, after: unknown, at = ""): object[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (!isMap(before) || !isMap(after)) return [{ op: "replace", path: at, value: after }];
  return Object.keys({ ...before, ...after }).flatMap((key) => {
    const pointer = `${at}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    if (after[key] === undefined) return before[key] === undefined ? [] : [{ op: "remove", path: pointer }];
    if (before[key] === undefined) return [{ op: "add", path: pointer, value: after[key] }];
    return jsonPatch(before[key], after[key], pointer);
  });
}

function respond(request: Json, handler: WebhookOptions["handler"]) {
  try {
    const copy = structuredClone(request.object);
    const patch = JSON.stringify(jsonPatch(request.object, handler(copy, request) ?? copy));
    return { allowed: true, patchType: "JSONPatch", patch: Buffer.from(patch).toString("base64") };
  } catch (error) {
    return { allowed: false, status: { message: (error as Error).message } };
  }
}

/** Resolves once the API server really calls the webhook. */
export async function startWebhook(cluster: Cluster, options: WebhookOptions): Promise<Webhook> {
  const { name, rules, handler, settings } = options;
  const requests: Json[] = [];
  let probes = 0;
  // The API server's own certificate is good for 127.0.0.1, and its file holds the authority too.
  const cert = fs.readFileSync(cluster.caFile);
  const key = fs.readFileSync(path.join(cluster.folder, "apiserver.key"));
  const server = https.createServer({ cert, key }, async (incoming, outgoing) => {
    const { apiVersion, kind, request }: Json = await json(incoming);
    const isProbe = incoming.url!.startsWith("/probe");
    if (isProbe) probes++;
    else requests.push(request);
    const response = { uid: request.uid, ...(isProbe ? { allowed: true } : respond(request, handler)) };
    outgoing.setHeader("content-type", "application/json").end(JSON.stringify({ apiVersion, kind, response }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");

  const entry = (route: string) => ({
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    clientConfig: {
      url: `https://127.0.0.1:${(server.address() as AddressInfo).port}/${route}`,
      caBundle: cert.toString("base64"),
    },
  });
  // A second entry, loaded together with the first, sees only a probe of our own: so the wait works for any rules.
  const labels = { "webhook-probe": randomBytes(8).toString("hex") };
  const probeRule = { apiGroups: [""], apiVersions: ["v1"], resources: ["podtemplates"], operations: ["CREATE"] };
  const untilCalled = async (wanted: boolean) => {
    const template = { spec: { containers: [{ name: "probe", image: "probe" }] } };
    for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(25)) {
      const before = probes;
      const probe = { metadata: { name: "probe", labels }, template };
      await cluster.request("POST", "/api/v1/namespaces/default/podtemplates?dryRun=All", probe);
      if (probes > before === wanted) return;
    }
    throw new Error(`The API server did not ${wanted ? "start" : "stop"} calling ${name}.`);
  };
  await cluster.request("POST", CONFIGURATIONS, {
    metadata: { name },
    webhooks: [
      {
        ...entry("mutate"),
        name,
        rules: rules.map((rule) => ({ operations: ["CREATE", "UPDATE"], ...rule })),
        ...settings,
      },
      { ...entry("probe"), name: `probe.${name}`, rules: [probeRule], objectSelector: { matchLabels: labels } },
    ],
  });
  await untilCalled(true);

  return {
    requests,
    async stop() {
      await cluster.request("DELETE", `${CONFIGURATIONS}/${name}`);
      await untilCalled(false);
      server.close().closeAllConnections();
    },
  };
}
