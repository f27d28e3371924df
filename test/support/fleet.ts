import * as fs from "node:fs";
import * as path from "node:path";
import { tempFolder, tenantgate } from "./process";
import { Terraform, type TerraformOptions } from "./terraform";

/** A user's folder with a fleet file in it, worked through the built command. */
export class Project {
  readonly folder = tempFolder();
  private readonly terraforms = new Map<string, Terraform>();

  constructor(
    readonly format: "json" | "hcl" | "yaml" = "json",
    private readonly options: TerraformOptions = {},
  ) {}

  path(...parts: string[]) {
    return path.join(this.folder, ...parts);
  }

  write(fleet: object | string | Buffer) {
    const text = typeof fleet === "string" || Buffer.isBuffer(fleet) ? fleet : JSON.stringify(fleet, null, 1);
    fs.writeFileSync(this.path("fleet.yaml"), text);
    return this;
  }

  /** Runs the command in this folder. */
  run(...args: string[]) {
    return tenantgate(args, { cwd: this.folder, env: { KUBE_CONFIG_PATH: this.options.cluster?.kubeconfig } });
  }

  trySynth(...flags: string[]) {
    return this.run("synth", "fleet.yaml", "--out", "out", "--format", this.format, ...flags);
  }

  async synth(fleet: object | string, ...flags: string[]) {
    const result = await this.write(fleet).trySynth(...flags);
    if (result.status !== 0) throw new Error(`synth: exit ${result.status}\n${result.stderr}`);
    return result;
  }

  output(stack = "tenants") {
    const file = { json: "cdk.tf.json", hcl: "cdk.tf", yaml: "services.yaml" }[this.format];
    return fs.readFileSync(this.path("out/stacks", stack, file), "utf8");
  }

  async terraform(stack = "tenants") {
    if (!this.terraforms.has(stack)) {
      this.terraforms.set(stack, await new Terraform(this.path("out/stacks", stack), this.options).init());
    }
    return this.terraforms.get(stack)!;
  }

  /** Synthesizes and applies once, and gives Terraform's result. */
  async deploy(fleet: object | string, ...flags: string[]) {
    await this.synth(fleet, ...flags);
    return (await this.terraform()).apply();
  }

  async plannedChanges(stack?: string) {
    return (await this.terraform(stack)).plannedChanges();
  }
}
