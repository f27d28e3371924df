import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { tempFolder } from "./process";

/** Forty numbered lines, with some replaced. A replacement may be several lines, or none. */
export function numbered(changes: Record<number, string | null> = {}): string {
  const lines = Array.from({ length: 40 }, (_, index) => (index in changes ? changes[index] : `line ${index}`));
  return `${lines.filter((line) => line !== null).join("\n")}\n`;
}

/** A real repository that owes nothing to the machine's git settings. Its clock moves a minute with each command. */
export class Repo {
  readonly folder = tempFolder();
  clock = 1_700_000_000;

  constructor(...flags: string[]) {
    this.git("init", "--initial-branch=main", ...flags);
  }

  git(...args: string[]): string {
    const date = `${(this.clock += 60)} +0000`;
    const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "Test"],
      [`GIT_${role}_EMAIL`, "test@example.com"],
      [`GIT_${role}_DATE`, date],
    ]);
    const env = {
      ...Object.fromEntries(identity),
      PATH: process.env.PATH,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_EDITOR: "true",
    };
    return execFileSync("git", args, { cwd: this.folder, env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Runs a command that makes a commit, and gives that commit. */
  make(...args: string[]): string {
    this.git(...args);
    return this.git("rev-parse", "HEAD");
  }

  /** Stages files. Null removes one. */
  write(files: Record<string, string | Buffer | null>) {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.folder, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (content === null) fs.rmSync(file);
      else fs.writeFileSync(file, content);
    }
    this.git("add", "--all");
  }

  commit(message: string, files: Parameters<Repo["write"]>[0] = {}): string {
    this.write(files);
    return this.make("commit", "--allow-empty", "-m", message);
  }
}

/** A fix between the tags v1.0.6 and v1.0.7, and its revert in v1.0.8. */
export function releasedRepo() {
  const repo = new Repo();
  const before = repo.commit("Start", { "gateway/app.txt": numbered(), "billing/app.txt": numbered() });
  repo.git("tag", "v1.0.6");
  const fix = repo.commit("Clear the ranges", { "gateway/app.txt": numbered({ 20: "fixed" }) });
  repo.git("tag", "-a", "-m", "Release", "v1.0.7");
  const later = repo.commit("Add notes", { "notes.txt": "notes\n" });
  const revert = repo.make("revert", fix);
  repo.git("tag", "v1.0.8");
  return { repo, before, fix, later, revert };
}
