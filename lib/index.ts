export { FleetStack, type FleetStackProps } from "../stacks/fleet-stack";
export { addFleet } from "../stacks/fleet-stacks";
export type { Access, AccessError, AllowRule } from "./azure/access";
export type { AksOptions } from "./azure/aks-options";
export type { AzureBudget } from "./azure/capacity";
export type { Finding, FindingCode } from "./azure/codes";
export type { PredictOptions } from "./azure/examine";
export { predictAzure, type AzurePrediction } from "./azure/model";
export type { AzureOptions, PrivateLinkOptions, ProbeOptions } from "./azure/options";
export type { Probe, ProbeMode } from "./azure/probes";
export type { Rule } from "./azure/rules";
export { TenantgateError } from "./base/errors";
export { TenantControlPlane, type TenantControlPlaneProps } from "./constructs/tenant-control-plane";
export { TenantService, type TenantServiceProps, type TerraformProps } from "./constructs/tenant-service";
export type { AzurermBackendOptions, BackendOptions } from "./fleet/backend";
export { loadFleet, parseFleet } from "./fleet/fleet";
export { guardFleet, type GuardOptions } from "./fleet/guard";
export type { Fleet, FleetTenant, TenantGroup } from "./fleet/model";
export { containerPorts, type ContainerPort } from "./service/container-ports";
export type { AddonOptions, ControlPlaneOptions } from "./service/control-plane-options";
export type { KubeObject, Protocol, ServiceManifest, ServicePort, ServiceSpec } from "./service/manifest";
export type {
  ClusterIpOptions,
  ControlPlanePortOptions,
  LoadBalancerOptions,
  NodePortOptions,
  PortOptions,
} from "./service/options";
