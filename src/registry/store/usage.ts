import type { Queries } from "../db/tables.js";
import { inBatches } from "./batches.js";
import type { ToolUsage } from "./histories.js";
import { refreshServers } from "./refresh.js";
import { nextRevision } from "./state.js";

/**
 * Replaces the usage of some servers, by id, in every search, page and export of every replica.
 * With no servers nothing changes, not even an ETag.
 */
export async function setUsage(transaction: Queries, byServer: Map<string, ToolUsage>): Promise<void> {
  if (byServer.size === 0) return;
  const revision = await nextRevision(transaction);
  const rows = [...byServer].map(([server, usage]) => ({
    server,
    revision,
    tools: JSON.stringify([...usage]),
  }));
  for (const batch of inBatches(rows)) await transaction.insertInto("vouch_usage").values(batch).execute();
  await refreshServers(transaction, byServer.keys());
}
