/**
 * A failure that the user can mend: bad input, or something that could not be checked. Its message says where, what and
 * how to mend it. The command prints it with no stack trace and exits 2.
 */
export class TenantgateError extends Error {
  override readonly name: string = "TenantgateError";
}

const SYSTEM_CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder, not a file",
  ENOTDIR: "a part of the path is a file, not a folder",
  EEXIST: "a file is in the way",
  EACCES: "permission was denied",
  EPERM: "permission was denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
};

/** The `code` of a Node system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

/** What went wrong, in words that can end a sentence. */
export function causeOf(error: unknown): string {
  return SYSTEM_CAUSES[errorCode(error) ?? ""] ?? String((error as { message?: unknown } | null)?.message ?? error);
}
