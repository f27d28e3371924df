import { ALL_TOOLS, hasTool, howToGet } from "./tools";

export default function teardown() {
  const missing = ALL_TOOLS.filter((name) => !hasTool(name));
  if (missing.length === 0) return;
  const bar = "!".repeat(100);
  const skipped = "SKIPPED: the tests on a real API server and with real Terraform that need these tools.";
  console.error(`\n${bar}\n${skipped}\n${howToGet(missing)}\n${bar}`);
}
