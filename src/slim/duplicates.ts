import { resolve } from "node:path";
import type { Target } from "../connect/target.js";
import { isRecord } from "../core/validation.js";
import { findDuplicates } from "../surface/similarity.js";
import type { BilledTool, ListedServer } from "./bill.js";

export interface Offer {
  server: ListedServer;
  tool: BilledTool;
}

export interface Duplicates {
  /** Copies are sure to do one job. Similar tools only read alike. */
  kind: "copy" | "similar";
  /** In config order. */
  offers: Offer[];
  similarity: number;
}

/**
 * Equal definitions do not make a copy: two servers with one `query` tool may reach two databases. A copy is
 * the same definition from the same program with the same settings.
 */
export function duplicatesAcross(servers: ListedServer[]): Duplicates[] {
  const byJob = new Map<string, [Offer, ...Offer[]]>();
  for (const server of servers) {
    const service = canonical(serviceOf(server.target));
    const names = new Set<string>();
    for (const tool of server.tools) {
      const { name, description, inputSchema, outputSchema, annotations } = tool.definition;
      // A plan goes by name, so a name that one server lists twice is one tool.
      if (names.has(name)) continue;
      names.add(name);
      const job = service + canonical([name, description, inputSchema, outputSchema, annotations]);
      const earlier = byJob.get(job);
      if (earlier) earlier.push({ server, tool });
      else byJob.set(job, [{ server, tool }]);
    }
  }

  const jobs = [...byJob.values()];
  const copies = jobs.filter((offers) => offers.length > 1);
  const distinct = jobs.map(([offer]) => ({ ...offer.tool.definition, offer }));
  const similar = findDuplicates(distinct, (first, other) => first.offer.server !== other.offer.server);
  return [
    ...copies.map((offers): Duplicates => ({ kind: "copy", offers, similarity: 1 })),
    ...similar.map(
      ({ tools, similarity }): Duplicates => ({
        kind: "similar",
        offers: tools.map(({ offer }) => offer),
        similarity,
      }),
    ),
  ];
}

/** All that decides what a server's tools act on. The launcher and the version do not. */
function serviceOf({ launch, start, identity, projectFolder }: Target): unknown {
  if (launch.kind === "remote") return [launch.url, launch.headers];
  const surroundings = [launch.env, resolve(projectFolder, launch.cwd ?? ".")];
  if ((start.kind === "npm" || start.kind === "pypi") && identity.name !== null) {
    const { program, args, env, cwd, installFlags, specs } = start;
    return [
      identity.type,
      identity.name,
      specs.slice(1),
      program,
      args,
      env,
      cwd,
      installFlags,
      surroundings,
    ];
  }
  return [launch.command, launch.args, surroundings];
}

/** JSON in which the order of keys makes no difference. */
function canonical(value: unknown): string {
  return JSON.stringify(value, (_, inner) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
}
