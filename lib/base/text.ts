import { closest, distance } from "fastest-levenshtein";

// Control characters, line separators, and the marks that reorder text on screen.
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Writes one UTF-16 unit as `\uXXXX`, which JSON, YAML and HCL all read. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Makes a value safe for one line of a terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, unicodeEscape);
}

/** Like {@link printable}, for text whose line breaks are meant. */
export function printableLines(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (character === "\n" ? character : unicodeEscape(character)));
}

/** Shows a user's value in a message: quoted, on one line, and cut if it is long. */
export function show(value: unknown): string {
  const text = typeof value === "number" ? String(value) : (JSON.stringify(value) ?? String(value));
  return printable(text.length > 120 ? `${text.slice(0, 117)}...` : text);
}

/** Quotes one argument of a command that the user will paste into a POSIX shell. */
export function shellQuote(argument: string): string {
  return /^[\w@%+=:,./-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", "'\\''")}'`;
}

/** The candidate that `word` is most likely a misspelling of, if any is near enough. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0 || word.length > 400) return undefined;
  const lower = word.toLowerCase();
  const folded = candidates.map((candidate) => candidate.toLowerCase());
  const best = closest(lower, folded);
  return distance(lower, best) <= Math.max(2, Math.floor(best.length / 4))
    ? candidates[folded.indexOf(best)]
    : undefined;
}

/** `1 tenant`, `2 tenants`. */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** `a, b, c and 2 more`. */
export function firstFew(items: readonly string[], most: number = 3): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

/** `load_balancer_ip` as `loadBalancerIp`. */
export function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
}

/** `loadBalancerIp` as `load_balancer_ip`. */
export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
