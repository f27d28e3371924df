import type { KubeObject } from "../service/manifest";

/** How Terraform's provider would find the cluster. An absent key means that the source does not say. */
export interface ClusterRef {
  /** As written: it may start with `~`. */
  readonly configPath?: string;
  readonly context?: string;
}

/** The objects of a source that go to one cluster. */
export interface SourceGroup {
  /** Undefined for plain manifests, which Terraform does not apply. */
  readonly cluster?: ClusterRef;
  /** Plain JSON. A value that only Terraform can compute is `UNKNOWN`, at any depth and of any type. */
  readonly objects: readonly KubeObject[];
}

export interface Source {
  readonly kind: "fleet" | "manifests" | "terraform";
  readonly groups: readonly SourceGroup[];
}
