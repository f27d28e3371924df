import type { Construct } from "constructs";
import type { Fleet } from "../lib/fleet/model";
import { FleetStack } from "./fleet-stack";
import type { PortableStack } from "./portable-stack";

/** Makes every stack of a fleet. With an `aks` block that includes the cluster's, which needs the azurerm bindings. */
export function addFleet(scope: Construct, fleet: Fleet): PortableStack[] {
  return fleet.stacks.map(({ name }) => new FleetStack(scope, name, { fleet, stack: name }));
}
