import { useOwnTempFolder } from "./process";
import { ALL_TOOLS, howToGet, NO_CALLS_HOME, provideTools } from "./tools";

export default function setup() {
  const { missing } = provideTools(ALL_TOOLS);
  if (missing.length > 0 && process.env.CI === "true") {
    throw new Error(`With CI=true no test may be skipped.\n${howToGet(missing)}`);
  }
  // No test may reach the machine's own cluster or cloud account, or pick up its Terraform settings.
  for (const name of Object.keys(process.env)) {
    if (/^(KUBE|ARM_|AZURE_|AAD_|TF_|CDKTF_|SYNTH_HCL_OUTPUT)/.test(name)) delete process.env[name];
  }
  Object.assign(process.env, NO_CALLS_HOME, { KUBECONFIG: "/dev/null" });
  useOwnTempFolder();
}
