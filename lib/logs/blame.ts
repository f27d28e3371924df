/** Ties Terraform's errors to the 404s that they repeat. */
import { groupBy } from "../base/data";
import { belongsTo, type Address } from "./address";
import { dialectOf } from "./dialects";
import type { LoggedError } from "./errors";
import { pathOf } from "./exchange";
import type { Miss } from "./history";

export const SOUNDS_LIKE_404 = /not ?found|\b404\b|could not (?:find|be found)|not exist|non-existent|no \w+ found/i;
const VANISHED_AFTER_APPLY = "inconsistent result after apply";
/** Errors times 404s. Past this the errors that are left are tied to nothing. */
const MAX_COMPARISONS = 20_000_000;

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

/** How surely an error is about a 404: 3 by its URL, 2 by its object's name, 1 by its words, else 0. */
function scorer(miss: Miss): (error: LoggedError) => number {
  const { request, response, place } = miss;
  const dialect = dialectOf(request.provider);
  const echo = dialect.echo(response);
  const path = pathOf(request);
  const { name, parent } = place;
  const quoted = (text: string, word: string): boolean => mentions(text, word, `"'/[(`);
  return ({ address, phase, text }) => {
    if (phase !== undefined && request.at.phase !== undefined && phase !== request.at.phase) return 0;
    if (address && !belongsTo(address, request.provider)) return 0;
    if (path.length > 1 && mentions(text, path, "")) return 3;
    if (address && dialect.fits(address.type, request, place) === false) return 0;
    if (text.includes(VANISHED_AFTER_APPLY)) return Number(miss.before === "written" && !miss.foundLater);
    if (name && name !== parent && quoted(text, name)) return parent && quoted(text, parent) ? 2.5 : 2;
    if (echo && text.includes(echo)) return 1;
    return Number(
      parent !== undefined && echo?.includes(parent) === true && !echo.includes(name ?? "\n") && quoted(text, parent),
    );
  };
}

const urlOf = ({ request }: Miss): string => `${request.headers.host}${pathOf(request)}`;

export function blame(misses: readonly Miss[], all: readonly LoggedError[]): Blame {
  const scorers = misses.map(scorer);
  const fitting = all.filter(({ text }) => SOUNDS_LIKE_404.test(text) || text.includes(VANISHED_AFTER_APPLY));
  const errors = new Map<Miss, LoggedError[]>();
  /** The URLs that each address may have asked for. */
  const claims = new Map<string, Set<string>>();
  for (const error of fitting.slice(0, MAX_COMPARISONS / Math.max(1, misses.length))) {
    const scores = scorers.map((score) => score(error));
    const best = scores.reduce((a, b) => Math.max(a, b), 0);
    for (const miss of best > 0 ? misses.filter((_, index) => scores[index] === best) : []) {
      errors
        .set(miss, errors.get(miss) ?? [])
        .get(miss)!
        .push(error);
      const address = error.address?.text;
      if (address) claims.set(address, (claims.get(address) ?? new Set()).add(urlOf(miss)));
    }
  }

  const addressesOf = (group: readonly Miss[]): Address[] => {
    const named = group.flatMap((miss) => errors.get(miss)!.flatMap(({ address }) => (address ? [address] : [])));
    return [...new Map(named.map((address) => [address.text, address])).values()];
  };
  const addresses = new Map<Miss, Address[]>();
  for (const group of groupBy(errors.keys(), (miss) => `${miss.request.method} ${urlOf(miss)}`).values()) {
    const named = addressesOf(group);
    if (named.some(({ text }) => claims.get(text)!.size > 1)) continue;
    const objects = new Set(group.map(({ place }) => place.key)).size;
    const requests = group.reduce((sum, { count }) => sum + count, 0);
    if (named.length !== objects && named.length !== requests) continue;
    for (const miss of group) {
      const own = addressesOf([miss]);
      addresses.set(miss, own.length === 1 ? own : named);
    }
  }
  return { errors, addresses };
}
