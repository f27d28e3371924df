import { PrivateDnsARecord } from "@cdktf/provider-azurerm/lib/private-dns-a-record";
import { PrivateDnsAaaaRecord } from "@cdktf/provider-azurerm/lib/private-dns-aaaa-record";
import { PrivateDnsZone } from "@cdktf/provider-azurerm/lib/private-dns-zone";
import { PrivateDnsZoneVirtualNetworkLink } from "@cdktf/provider-azurerm/lib/private-dns-zone-virtual-network-link";
import type { Construct } from "constructs";
import type { Shared } from "./aks-network";
import type { AksTenant } from "./aks-props";

const TTL_SECONDS = 300;

export interface TenantZoneProps {
  readonly zoneName: string;
  readonly virtualNetworkId: string;
  readonly tenants: readonly AksTenant[];
}

/** A private zone that the cluster's network resolves, with a record for each fixed address. */
export function tenantZone(scope: Construct, shared: Shared, props: TenantZoneProps): PrivateDnsZone {
  const common = { resourceGroupName: shared.resourceGroupName, tags: shared.tags };
  const zone = new PrivateDnsZone(scope, "zone", { ...common, name: props.zoneName });
  new PrivateDnsZoneVirtualNetworkLink(scope, "zone_link", {
    ...common,
    name: shared.name,
    privateDnsZoneName: zone.name,
    virtualNetworkId: props.virtualNetworkId,
  });
  for (const { tenant, ipv4, ipv6 } of props.tenants) {
    const record = { ...common, name: tenant, zoneName: zone.name, ttl: TTL_SECONDS };
    if (ipv4) new PrivateDnsARecord(scope, `a_${tenant}`, { ...record, records: [ipv4] }).overrideLogicalId(tenant);
    if (ipv6) {
      new PrivateDnsAaaaRecord(scope, `aaaa_${tenant}`, { ...record, records: [ipv6] }).overrideLogicalId(tenant);
    }
  }
  return zone;
}
