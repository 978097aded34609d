import type { Identity } from "../identity/identity.js";
import { canonicalName } from "./names.js";
import type { KnownServer } from "./servers.js";

export type MatchedBy = "key" | "package" | "host" | "policy";

export interface WantedServer {
  key: string;
  identity: Pick<Identity, "type" | "name">;
  /** The server that the user says it is. It replaces the search by key and name. */
  id?: string;
}

export type Match =
  | { kind: "match"; server: KnownServer; by: MatchedBy }
  | { kind: "ambiguous"; candidates: KnownServer[] }
  | { kind: "not-found" };

/** The servers whose name or alias is exactly `term`, in any case. */
export type FindServers = (term: string) => KnownServer[] | Promise<KnownServer[]>;

/** Searches by the config key and then, if that leaves nothing, by the package name or host. */
export async function matchServer({ key, identity, id }: WantedServer, find: FindServers): Promise<Match> {
  if (id !== undefined) {
    const named = (await find(nameInId(id))).filter((server) => server.id === id);
    return decide(named, "policy");
  }
  const { type, name } = identity;
  if (name === null) {
    const named = await find(key);
    // A measurement of the entry itself leaves no doubt, whichever packages also go by its key.
    const own = named.filter((server) => server.type === "local" && server.name === key);
    return decide(own.length > 0 ? own : named, "key");
  }

  // People give one key to different servers, and one name can exist in several ecosystems.
  const isLaunched = (server: KnownServer): boolean =>
    server.type === type && canonicalName(type, server.name) === canonicalName(type, name);
  const byKey = (await find(key)).filter(isLaunched);
  if (byKey.length > 0) return decide(byKey, "key");
  return decide((await find(name)).filter(isLaunched), type === "remote" ? "host" : "package");
}

/** An id is `type:name`, with something after the name where one host or repository carries several servers. */
export function nameInId(id: string): string {
  const name = id.slice(id.indexOf(":") + 1);
  if (id.startsWith("remote:")) return name.replace(/[^\w.-].*/s, "");
  return id.startsWith("git:") ? name.replace(/#.*/s, "") : name;
}

function decide(candidates: KnownServer[], by: MatchedBy): Match {
  const [server, another] = candidates;
  if (!server) return { kind: "not-found" };
  return another ? { kind: "ambiguous", candidates } : { kind: "match", server, by };
}
