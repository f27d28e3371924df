import { Cluster } from "./cluster";
import { CLUSTER_TOOLS, hasTool, type Tool } from "./tools";

/** `describe`, skipped where a tool is missing. The run's last lines say so, and with CI=true it never gets here. */
export function describeWith(tools: Tool[], name: string, body: () => void) {
  (tools.every(hasTool) ? describe : describe.skip)(name, body);
}

/** `describe` around a cluster of its own, which is running by the time the first test or hook does. */
export function describeCluster(name: string, body: (cluster: Cluster) => void, more: Tool[] = [], flags?: string[]) {
  describeWith([...CLUSTER_TOOLS, ...more], name, () => {
    const cluster = new Cluster();
    beforeAll(() => cluster.start(flags));
    afterAll(() => cluster.stop());
    body(cluster);
  });
}
