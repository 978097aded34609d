import { resolve } from "node:path";
import { UsageError } from "../../core/errors.js";
import type { Host } from "../../core/host.js";

const DEFAULT_FILE = "vouch-registry.db";

/** `label` names the database in messages and logs, and holds no credentials. */
export type DatabaseAddress =
  | { kind: "sqlite"; label: string; path: string }
  | { kind: "postgres"; label: string; url: string; passwords: string[] };

/** Signs of a connection string. Taken as a file's name, it would put its password on the disk and in logs. */
const NOT_A_FILE = /:\/\/|^postgres(ql)?:|\b(password|host|dbname)\s*=|:[^\\/]*@/i;

/** No message repeats the value, since a mistaken one may hold a password. */
export function databaseAddress(db: string | undefined, host: Pick<Host, "env" | "cwd">): DatabaseAddress {
  const text = (db ?? (host.env.VOUCH_DB || DEFAULT_FILE)).trim();
  const origin = db === undefined ? "VOUCH_DB" : "--db";
  if (/^postgres(ql)?:\/\//i.test(text)) return postgresAddress(text, origin);
  if (text === "" || text === ":memory:" || NOT_A_FILE.test(text)) {
    throw new UsageError(`${origin} must be a file's path, or a URL such as postgres://user@host/database.`);
  }
  return { kind: "sqlite", label: text, path: resolve(host.cwd, text) };
}

function postgresAddress(text: string, origin: string): DatabaseAddress {
  // PostgreSQL allows a user with no host, for a Unix socket, and the URL standard does not.
  const standard = text.replace(/^([^/]+\/\/[^/]*@)\//, "$1localhost/");
  const url = URL.canParse(standard) ? new URL(standard) : undefined;
  // An @ after the host means that a sign in the password ended the login early.
  if (!url || `${url.pathname}${url.search}${url.hash}`.includes("@")) {
    throw new UsageError(
      `${origin} is not a valid PostgreSQL URL. Percent-encode any @, /, ? or # in its user and password.`,
    );
  }
  const decoded = new URLSearchParams(`password=${url.password.replace(/[+&]/g, encodeURIComponent)}`);
  const passwords = [url.password, ...decoded.values(), ...url.searchParams.getAll("password")];
  return {
    kind: "postgres",
    label: `postgres://${url.host}${url.pathname}`,
    url: text,
    passwords: passwords.filter((password) => password !== ""),
  };
}
