import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { App, TerraformStack, Testing } from "cdktf";
import * as fs from "node:fs";
import * as path from "node:path";
import { tempFolder } from "./process";

/** A user's own stack, with nothing of ours in it. */
export function plainStack(app = Testing.app({ outdir: tempFolder() })) {
  const stack = new TerraformStack(app, "own");
  new KubernetesProvider(stack, "kubernetes", {});
  return stack;
}

/** The stack's JSON, with its validations run. */
export function synthJson(stack) {
  return JSON.parse(Testing.synth(stack, true));
}

export function warningsOf(stack): string[] {
  return stack.node
    .findAll()
    .flatMap(({ node }) => node.metadata.filter(({ type }) => type === "@cdktf/warn").map(({ data }) => data));
}

/** Synthesizes a user's own stack into `folder` as `cdktf synth` would, and gives the stack's folder. */
export function synthOwnApp(folder: string, format: "json" | "hcl", build: (stack) => void): string {
  process.env.SYNTH_HCL_OUTPUT = String(format === "hcl");
  try {
    const app = new App({ outdir: folder });
    const stack = plainStack(app);
    stack.addOverride("terraform.backend.local.path", "terraform.tfstate");
    build(stack);
    app.synth();
  } finally {
    delete process.env.SYNTH_HCL_OUTPUT;
  }
  const stackFolder = path.join(folder, "stacks/own");
  expect(fs.existsSync(path.join(stackFolder, format === "hcl" ? "cdk.tf" : "cdk.tf.json"))).toBe(true);
  return stackFolder;
}
