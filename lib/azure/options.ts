import { z } from "zod";
import { ipAddress } from "../service/addresses";
import { integer, portNumber, text } from "../service/fields";

/** Azure's health probe for one port. */
export interface ProbeOptions {
  /** @default "tcp" */
  readonly protocol?: "tcp" | "http" | "https";
  /** Required for HTTP and HTTPS. */
  readonly path?: string;
  /** @default the port's own node port */
  readonly port?: number | string;
  /** @default 5 */
  readonly intervalSeconds?: number;
  /** @default 2 */
  readonly threshold?: number;
}

/** Azure's load balancer in front of the Service. */
export interface AzureOptions {
  /** @default true */
  readonly internal?: boolean;
  /** @default the nodes' subnet */
  readonly subnet?: string;
  /** @default chosen by Azure */
  readonly ipv4?: string;
  /** @default chosen by Azure */
  readonly ipv6?: string;
  /** @default true for an internal load balancer while it has ranges */
  readonly denyAllExceptSourceRanges?: boolean;
}

export const probeSchema = z.strictObject({
  protocol: z.enum(["tcp", "http", "https"]).optional(),
  path: text.optional(),
  port: z.union([portNumber, text]).optional(),
  intervalSeconds: integer(5, 59).optional(),
  threshold: integer(2, 23).optional(),
} satisfies Record<keyof ProbeOptions, z.ZodType>);

export const azureSchema = z.strictObject({
  internal: z.boolean().optional(),
  subnet: text.optional(),
  ipv4: ipAddress("IPv4").optional(),
  ipv6: ipAddress("IPv6").optional(),
  denyAllExceptSourceRanges: z.boolean().optional(),
} satisfies Record<keyof AzureOptions, z.ZodType>);
