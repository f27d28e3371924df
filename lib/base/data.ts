/** Where a value stands in a document: map keys and list positions. */
export type Path = readonly (string | number)[];

/** True for a plain map, as JSON and YAML give them. */
export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export type Json = Readonly<Record<string, unknown>>;

export const mapOf = (value: unknown): Json => (isMap(value) ? value : {});
export const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const isAbsent = (value: unknown): value is null | undefined => value === undefined || value === null;

/** Reads a key that a user chose, which may well be `constructor`. */
export function own<T>(map: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return !isAbsent(map) && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Sets a key that a user chose, which may well be `__proto__`. */
export function setOwn<T>(map: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The value at `path`, or undefined if the way there is missing. */
export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const step of path) {
    if (typeof value !== "object" || value === null) return undefined;
    value = own(value as Record<string, unknown>, String(step));
  }
  return value;
}

/** `ports[0].name`, `annotations["example.com/a"]`. */
export function formatPath(path: Path): string {
  return path
    .map((step, index) => {
      if (typeof step === "number") return `[${step}]`;
      if (!/^[A-Za-z_][\w-]*$/.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join("");
}

/** A copy without the keys whose value is undefined. */
export function defined<T extends object>(map: T): T {
  const copy: Record<string, unknown> = {};
  for (const key in map) if (map[key] !== undefined) setOwn(copy, key, map[key]);
  return copy as T;
}

/** The items under each key, both in the order of first appearance. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** `compute`, but called only once for each key. The answers last as long as the function that is returned. */
export function remembering<K, V>(compute: (key: K) => V): (key: K) => V {
  const answers = new Map<K, V>();
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(key));
    return answers.get(key)!;
  };
}

/** Orders text the same way on every machine, which `localeCompare` does not. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** A copy of `root` with another value at `path`, or with none if `value` is undefined. */
export function withValue(root: unknown, path: Path, value: unknown): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  const copy = (Array.isArray(root) ? [...root] : { ...(root as object) }) as Record<string, unknown>;
  const inner = withValue(own(copy, String(step)), rest, value);
  if (inner === undefined) delete copy[step];
  else setOwn(copy, String(step), inner);
  return copy;
}

/** Maps merge key by key; lists and scalars replace. */
export function merge(base: unknown, over: unknown): unknown {
  if (over === undefined) return base;
  if (!isMap(base) || !isMap(over)) return over;
  const merged = { ...base };
  for (const [key, value] of Object.entries(over)) setOwn(merged, key, merge(own(base, key), value));
  return merged;
}

/** Every value that is neither a map nor a list, with its path. */
export function* leaves(value: unknown, path: Path = []): Generator<[Path, unknown]> {
  if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* leaves(item, [...path, index]);
  else if (isMap(value)) for (const [key, item] of Object.entries(value)) yield* leaves(item, [...path, key]);
  else yield [path, value];
}

/** The list or map, or undefined if it has nothing in it. */
export function unlessEmpty<T extends object>(collection: T | undefined): T | undefined {
  return collection && Object.keys(collection).length > 0 ? collection : undefined;
}

/** Undefined for text that is not JSON. The parser's message would quote the text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A setting that is text and not empty. */
export function setting(settings: unknown, key: string): string | undefined {
  const value = isMap(settings) ? settings[key] : undefined;
  return typeof value === "string" && value !== "" ? value : undefined;
}
