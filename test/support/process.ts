import { spawn, type SpawnOptions } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { ROOT } from "./tools";

export interface Result {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions extends SpawnOptions {
  input?: string | Buffer;
}

/** Runs a program to its end without blocking, so that servers in this process keep answering. `env` is added. */
export function run(program: string, args: string[], { input, env, ...options }: RunOptions = {}): Promise<Result> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { ...options, env: { ...process.env, ...env }, stdio: "pipe" });
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    child.stdin.on("error", () => undefined).end(input);
    child.on("error", reject).on("close", (status) => resolve({ status, ...output }));
  });
}

/** Like {@link run}, but a failure throws with all the output. */
export async function succeed(program: string, args: string[], options?: RunOptions): Promise<Result> {
  const result = await run(program, args, options);
  if (result.status === 0) return result;
  throw new Error(
    `${path.basename(program)} ${args.join(" ")}: exit ${result.status}\n${result.stdout}${result.stderr}`,
  );
}

/** The built command. `npm test` builds it first. */
export const CLI = path.join(ROOT, "dist/tenantgate.js");

export function tenantgate(args: string[], options?: RunOptions): Promise<Result> {
  return run(process.execPath, [CLI, ...args], options);
}

/** Makes one temporary folder the parent of all later ones, also in child processes, and removes it at exit. */
export function useOwnTempFolder(): void {
  const folder = tempFolder();
  process.env.TMPDIR = folder;
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
}

/** A new empty folder. It goes when the run ends: see {@link useOwnTempFolder}. */
export function tempFolder(): string {
  return realpathSync(mkdtempSync(path.join(process.env.TMPDIR ?? tmpdir(), "tg-")));
}
