import { UsageError } from "../core/errors.js";
import { isPublicHost } from "../identity/names.js";
import { MAX_NAME_LENGTH } from "./batch.js";
import type { ReportedServer } from "./options.js";

const FORMS: Record<keyof ReportedServer, [pattern: RegExp, description: string]> = {
  key: [/^(?!.*:\/\/)[^\p{C}=?$]+$/u, "a name, and not a URL"],
  package: [/^([a-z]+:)?@?\w[\w./-]*$/, "a package's name, without its version"],
  host: [/^\S+$/, "a hostname"],
  version: [/^[\w.+:!-]+$/, "an exact version"],
};

/**
 * Checks the `server` option, by hand because loading zod would slow every application's start. It returns
 * undefined for a private host, which must not be sent, and whose key alone might match a public server.
 */
export function readServerOption(option: unknown): ReportedServer | undefined {
  const given = Object.entries(typeof option === "object" && option !== null ? option : {});
  const server: ReportedServer = {};
  for (const [field, value] of given.filter(([, each]) => each !== undefined && each !== null)) {
    if (!Object.hasOwn(FORMS, field)) throw new UsageError(`wrapClient: server.${field} is not an option.`);
    const [pattern, description] = FORMS[field as keyof ReportedServer];
    const text = field === "host" && typeof value === "string" ? hostnameOf(value) : value;
    if (typeof text !== "string" || text.length > MAX_NAME_LENGTH || !pattern.test(text)) {
      throw new UsageError(`wrapClient: server.${field} must be ${description}.`);
    }
    server[field as keyof ReportedServer] = text;
  }
  if (!(server.key ?? server.package ?? server.host)) {
    throw new UsageError("wrapClient: server needs a key, a package or a host.");
  }
  if (server.package && server.host)
    throw new UsageError("wrapClient: give server a package or a host, not both.");
  return server.host === undefined || isPublicHost(server.host) ? server : undefined;
}

function hostnameOf(text: string): string {
  const url = text.includes("://") ? text : `https://${text}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, "") : "";
}
