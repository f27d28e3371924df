import { formatPath, type Path } from "./data";
import { TenantgateError } from "./errors";
import { printable } from "./text";

/** Something wrong with the options that a user gave. */
export interface Problem {
  /** An error refuses the options. A warning is only shown. */
  readonly severity: "error" | "warning";
  /** The option at fault, such as `["ports", 0, "name"]`. */
  readonly path: Path;
  /** What is wrong, with the bad value: a clause with no capital and no full stop. */
  readonly cause: string;
  /** How to mend it: a whole sentence. */
  readonly remedy: string;
}

export function error(path: Path, cause: string, remedy: string): Problem {
  return { severity: "error", path, cause, remedy };
}

export function warning(path: Path, cause: string, remedy: string): Problem {
  return { severity: "warning", path, cause, remedy };
}

export function isError(problem: Pick<Problem, "severity">): boolean {
  return problem.severity === "error";
}

/** The same problems, seen from the map that holds their options under `prefix`. */
export function under(prefix: Path, problems: readonly Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, path: [...prefix, ...problem.path] }));
}

/** One line: the option, the cause and the remedy. */
export function formatProblem({ path, cause, remedy }: Problem): string {
  return printable(`${path.length > 0 ? `${formatPath(path)}: ` : ""}${cause}. ${remedy}`);
}

/** Throws if any problem is an error, listing them all under the name of what was being made. */
export function refuseErrors(subject: string, problems: readonly Problem[]): void {
  const lines = problems.filter(isError).map((problem) => `  ${formatProblem(problem)}`);
  if (lines.length > 0) throw new TenantgateError([`${printable(subject)} has bad options:`, ...lines].join("\n"));
}
