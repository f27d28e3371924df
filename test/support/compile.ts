import * as path from "node:path";
import ts from "typescript";
import { ROOT } from "./tools";

/** Type-checks programs as a user's would be, against the built package. Gives each one's errors. */
export function compileErrors(sources: string[]): string[][] {
  const options = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types: ["node"],
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.Node16,
  };
  const files = new Map(sources.map((source, n) => [path.join(ROOT, `example-${n}.ts`), source]));
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => files.get(name) ?? ts.sys.readFile(name);
  const program = ts.createProgram([...files.keys()], options, host);
  return [...files.keys()].map((name) =>
    ts
      .getPreEmitDiagnostics(program, program.getSourceFile(name))
      .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n")),
  );
}
