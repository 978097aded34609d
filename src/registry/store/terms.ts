import { MAX_QUERY_LENGTH } from "../../scores/api-paths.js";
import { foldTerm, type KnownServer, searchTermsOf } from "../../scores/servers.js";

/** The most that a query can come to: each of its characters escaped in six bytes. */
const MAX_TERM_BYTES = MAX_QUERY_LENGTH * 6;

/** A name or a query as the index holds it: folded, and with JSON's escapes. */
export function storedTerm(text: string): string {
  return JSON.stringify(foldTerm(text)).slice(1, -1);
}

/** A term that is longer than any query is left out. */
export function storedTermsOf(server: KnownServer): string[] {
  const terms = new Set([server.id, ...searchTermsOf(server)].map(storedTerm));
  return [...terms].filter((term) => Buffer.byteLength(term) <= MAX_TERM_BYTES);
}
