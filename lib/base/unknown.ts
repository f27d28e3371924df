/**
 * Values that only Terraform can compute. The pure folders must not load CDKTF, so they know its tokens by their
 * encoding; test/base/unknown.test.ts holds that against the real ones.
 */

/** Stands for a computed value that was read from synthesized output, or for one that was already reported as bad. */
export const UNKNOWN = "${TfToken[TOKEN.unknown]}";

/** One string or number token, as it appears inside text. */
export const TOKEN_IN_TEXT = /(\$\{TfToken\[[\w:.-]+\]\}|-8\.10956\d*e\+298)/;

const COLLECTION_TOKEN = /^[#&]\{TfToken\[[\w:.-]+\]\}$/;

/**
 * True for text with a token in it, a number token, a resolvable, and a token that stands for a whole list or map. A
 * list or map that merely holds a token among its items is known: ask again for each item.
 */
export function isUnknown(value: unknown): boolean {
  if (typeof value === "string") return TOKEN_IN_TEXT.test(value) || COLLECTION_TOKEN.test(value);
  if (typeof value === "number") return value < -8.10956e298 && value > -8.10957e298;
  if (typeof value !== "object" || value === null) return false;
  if (typeof (value as { resolve?: unknown }).resolve === "function") return true;
  const parts: unknown[] = Array.isArray(value) ? value : Object.keys(value);
  return parts.length === 1 && typeof parts[0] === "string" && COLLECTION_TOKEN.test(parts[0]);
}

/** The value, unless it is a token. */
export function known<T>(value: T): T | undefined {
  return isUnknown(value) ? undefined : value;
}
