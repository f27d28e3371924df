/** The kinds that have a resource of their own in the Kubernetes provider, and their manifests in its terms. */
import { camelCase, isMap, isUnknown, own, snakeCase, type Json } from "../base";
import type { KubeObject } from "../kube/manifest";

/** Any other kind goes through `kubernetes_manifest` or `kubectl_manifest`. */
export const TYPED: Readonly<Record<string, string>> = {
  Service: "kubernetes_service_v1",
  Namespace: "kubernetes_namespace_v1",
  ConfigMap: "kubernetes_config_map_v1",
  Deployment: "kubernetes_deployment_v1",
  PodDisruptionBudget: "kubernetes_pod_disruption_budget_v1",
  NetworkPolicy: "kubernetes_network_policy_v1",
};

/** The lists whose blocks the provider names in the singular, by the field that holds them. */
const SINGULAR: Readonly<Record<string, readonly string[]>> = {
  spec: ["containers", "volumes", "topologySpreadConstraints"],
  containers: ["ports", "volumeMounts"],
};

/** The fields whose keys are the user's, not the schema's. */
const MAPS = ["labels", "annotations", "matchLabels", "data", "requests", "limits"];

function blockOf(value: unknown, field: string): unknown {
  if (isUnknown(value) || MAPS.includes(field)) return value;
  if (Array.isArray(value)) return value.map((item) => blockOf(item, field));
  if (!isMap(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    const name = own(SINGULAR, field)?.includes(key) ? key.slice(0, -1) : key;
    return [snakeCase(name), blockOf(item, key)];
  });
  return Object.fromEntries(entries);
}

/** The body of an object's resource. It knows the fields that a gateway and a network policy have. */
export function resourceBody({ apiVersion, kind, ...fields }: KubeObject): Json {
  return blockOf(fields, "") as Json;
}

function fieldOf(value: unknown, field: string): unknown {
  if (MAPS.includes(field)) return value;
  if (Array.isArray(value)) return value.map((item) => fieldOf(item, field));
  if (!isMap(value)) return value;
  const entries = Object.entries(value).map(([block, item]) => {
    const key = own(SINGULAR, field)?.find((plural) => plural === `${camelCase(block)}s`) ?? camelCase(block);
    return [key, fieldOf(item, key)];
  });
  return Object.fromEntries(entries);
}

const API_VERSIONS = { Deployment: "apps/v1", PodDisruptionBudget: "policy/v1", NetworkPolicy: "networking.k8s.io/v1" };

/** The reverse of {@link resourceBody} for those three kinds, and so right only for what that has made. */
export function manifestOfBody(type: string, { metadata, spec }: Json): KubeObject | undefined {
  const [kind, apiVersion] = Object.entries(API_VERSIONS).find(([one]) => TYPED[one] === type) ?? [];
  return kind && isMap(metadata) ? (fieldOf({ apiVersion, kind, metadata, spec }, "") as KubeObject) : undefined;
}
