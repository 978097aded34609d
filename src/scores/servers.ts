import type { Measurement } from "./format.js";
import { currentMeasurements } from "./history.js";
import { canonicalName } from "./names.js";

/** The records that share one `id`. */
export interface KnownServer {
  id: string;
  type: string;
  name: string;
  /** Those of all its versions. */
  aliases: string[];
  /** One for each version. */
  measurements: Measurement[];
}

export interface ServerIndex {
  /** The servers whose name or alias is exactly `term`, in any case. */
  named(term: string): KnownServer[];
  withId(id: string): KnownServer | undefined;
}

export function groupServers(records: Iterable<Measurement>): KnownServer[] {
  const servers = new Map<string, KnownServer>();
  for (const measurement of currentMeasurements(records)) {
    const { id, type, name, aliases } = measurement;
    const server = servers.get(id) ?? { id, type, name, aliases: [], measurements: [] };
    server.aliases = [...new Set([...server.aliases, ...aliases])];
    server.measurements.push(measurement);
    servers.set(id, server);
  }
  return [...servers.values()];
}

/** The form in which a query and a server's terms are compared. */
export function foldTerm(term: string): string {
  return term.toLowerCase();
}

/** The folded terms that find a server. */
export function searchTermsOf({
  type,
  name,
  aliases,
}: Pick<KnownServer, "type" | "name" | "aliases">): string[] {
  return [...new Set([name, canonicalName(type, name), ...aliases].map(foldTerm))];
}

export function indexServers(records: Iterable<Measurement>): ServerIndex {
  const byId = new Map<string, KnownServer>();
  const byTerm = new Map<string, KnownServer[]>();
  for (const server of groupServers(records)) {
    byId.set(server.id, server);
    for (const term of searchTermsOf(server)) {
      const others = byTerm.get(term);
      if (others) others.push(server);
      else byTerm.set(term, [server]);
    }
  }
  return { named: (term) => byTerm.get(foldTerm(term)) ?? [], withId: (id) => byId.get(id) };
}
