/** Ties Terraform's errors to the 404s that they repeat. */
import { groupBy } from "../base/data";
import { belongsTo, type Address } from "./address";
import { dialectOf } from "./dialects";
import type { Place } from "./dialects/dialect";
import type { LoggedError } from "./errors";
import { pathOf } from "./exchange";
import type { Miss } from "./history";

export const SOUNDS_LIKE_404 = /not ?found|\b404\b|could not (?:find|be found)|not exist|non-existent|no \w+ found/i;
const VANISHED_AFTER_APPLY = "inconsistent result after apply";
/** Errors times 404s. Past this the errors that are left are tied to nothing. */
const MAX_COMPARISONS = 1_500_000;
const MAX_SENTENCES = 200;

export interface Blame {
  /** The errors that fit a 404 no worse than they fit any other. */
  readonly errors: ReadonlyMap<Miss, readonly LoggedError[]>;
  /** Where that leaves no doubt: one address, or several that each made this same request. */
  readonly addresses: ReadonlyMap<Miss, readonly Address[]>;
}

function mentions(text: string, name: string, before: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const ends = !/^\.?[\w/-]/.test(text.slice(at + name.length, at + name.length + 2));
    if (ends && (before === "" || before.includes(text[at - 1] ?? " "))) return true;
  }
  return false;
}

/** How surely an error is about a 404: 3 by its URL, about 2 by its object's name, 1 by its words, else 0. */
function score({ address, phase, text }: LoggedError, miss: Miss): number {
  const { request, response, place } = miss;
  const { name, parent } = place;
  const dialect = dialectOf(request.provider);
  const quoted = (word: string | undefined): boolean => Boolean(word) && mentions(text, word!, `"'/[(`);
  if (phase !== undefined && request.at.phase !== undefined && phase !== request.at.phase) return 0;
  if (address && !belongsTo(address, request.provider)) return 0;
  if (request.target.length > 1 && mentions(text, pathOf(request), "")) return 3;
  if (address && dialect.fits(address.type, request, place) === false) return 0;
  if (text.includes(VANISHED_AFTER_APPLY)) return Number(miss.before === "written" && !miss.foundLater);
  if (name !== parent && quoted(name)) return quoted(parent) ? 2.5 : 2;
  const echo = dialect.echo(response);
  return Number(echo !== undefined && (text.includes(echo) || (isAboutParent(echo, place) && quoted(parent))));
}

function isAboutParent(echo: string, { name, parent }: Place): boolean {
  return (
    parent !== undefined && mentions(echo, parent, `"'`) && (name === parent || !mentions(echo, name ?? "\n", `"'/`))
  );
}

const wordsOf = (text: string): string[] => text.match(/[\w-]+/g) ?? [];

/** Gives the few 404s that are worth scoring for an error: those with a telling word or sentence that it has too. */
function index(misses: readonly Miss[]): (error: LoggedError) => Set<Miss> {
  const byWord = new Map<string, Miss[]>();
  const bySentence = new Map<string, Miss[]>();
  const add = (map: Map<string, Miss[]>, key: string | undefined, miss: Miss): void => {
    if (key !== undefined && !map.get(key)?.push(miss)) map.set(key, [miss]);
  };
  for (const miss of misses) {
    const { request, response, place } = miss;
    const echo = dialectOf(request.provider).echo(response);
    const parent = echo && isAboutParent(echo, place) ? place.parent : undefined;
    const words = [pathOf(request), place.name, parent].map((text) => wordsOf(text ?? "").at(-1));
    for (const word of new Set(words)) add(byWord, word, miss);
    if (echo && !wordsOf(echo).some((word) => words.includes(word))) add(bySentence, echo, miss);
    if (miss.before === "written") add(bySentence, VANISHED_AFTER_APPLY, miss);
  }
  const sentences = [...bySentence].slice(0, MAX_SENTENCES);
  return ({ text }) =>
    new Set([
      ...[...new Set(wordsOf(text))].flatMap((word) => byWord.get(word) ?? []),
      ...sentences.flatMap(([sentence, group]) => (text.includes(sentence) ? group : [])),
    ]);
}

const urlOf = ({ request }: Miss): string => `${request.headers.host}${pathOf(request)}`;

export function blame(misses: readonly Miss[], all: readonly LoggedError[]): Blame {
  const fitting = all.filter(({ text }) => SOUNDS_LIKE_404.test(text) || text.includes(VANISHED_AFTER_APPLY));
  const worthScoring = index(fitting.length > 0 ? misses : []);
  const errors = new Map<Miss, LoggedError[]>();
  /** The URL that each address asked for, or null if there are several that it may have. */
  const claims = new Map<string, string | null>();
  let comparisons = 0;
  for (const error of fitting) {
    const near = [...worthScoring(error)];
    if ((comparisons += near.length) > MAX_COMPARISONS) break;
    const scores = near.map((miss) => score(error, miss));
    const best = scores.reduce((a, b) => Math.max(a, b), 0);
    for (const miss of best > 0 ? near.filter((_, at) => scores[at] === best) : []) {
      if (!errors.get(miss)?.push(error)) errors.set(miss, [error]);
      const [address, url] = [error.address?.text, urlOf(miss)];
      if (address) claims.set(address, claims.has(address) && claims.get(address) !== url ? null : url);
    }
  }

  const addressesOf = (group: readonly Miss[]): Address[] => {
    const named = group.flatMap((miss) => errors.get(miss)!.flatMap(({ address }) => (address ? [address] : [])));
    return [...new Map(named.map((address) => [address.text, address])).values()];
  };
  const addresses = new Map<Miss, Address[]>();
  for (const group of groupBy(errors.keys(), (miss) => `${miss.request.method} ${urlOf(miss)}`).values()) {
    const named = addressesOf(group);
    if (named.some(({ text }) => claims.get(text) === null)) continue;
    const objects = new Set(group.map(({ place }) => place.key)).size;
    const requests = group.reduce((sum, { count }) => sum + count, 0);
    if (named.length !== objects && named.length !== requests) continue;
    for (const miss of group) {
      const own = errors.get(miss)!.length < named.length ? addressesOf([miss]) : named;
      addresses.set(miss, own.length === 1 ? own : named);
    }
  }
  return { errors, addresses };
}
