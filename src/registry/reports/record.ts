import { sum } from "../../core/statistics.js";
import { type Batch, type CallOutcome, reportedName, type ToolCounts } from "../../telemetry/batch.js";
import type { Database } from "../db/database.js";
import type { Queries } from "../db/tables.js";
import type { Listed } from "./listed.js";

/** Adds a batch to its reporter's week, leaving out the tools that the registry does not list. */
export async function recordBatch(
  database: Database,
  batch: Batch,
  listed: Listed,
  maxCalls: number,
): Promise<void> {
  const tools = batch.tools.filter(({ name }) => listed.tools.has(name));
  if (tools.length === 0) return;
  const { week, reporter, id } = batch;
  const place = { week, server: listed.id, reporter };

  await database.write(async (transaction) => {
    const calls = sum(tools.flatMap(({ latency }) => latency));
    const admitted = Math.min(calls, await callsLeft(transaction, batch, maxCalls));
    if (admitted <= 0) return;
    await transaction
      .insertInto("vouch_report_batches")
      .values({ week, reporter, id, calls: admitted })
      .execute();

    const stored = await transaction
      .selectFrom("vouch_report_counts")
      .select("tools")
      .where((where) => where.and(place))
      .executeTakeFirst();
    // A batch that crosses the cap is scaled down whole, which keeps its rates.
    const merged = JSON.stringify(addCounts(JSON.parse(stored?.tools ?? "[]"), tools, admitted / calls));
    await transaction
      .insertInto("vouch_report_counts")
      .values({ ...place, name: reportedName(batch.server), tools: merged })
      .onConflict((conflict) =>
        conflict.columns(["week", "server", "reporter"]).doUpdateSet({ tools: merged }),
      )
      .execute();
  });
}

/** None for a batch that has been seen, or for a week that a replica with an earlier clock has published. */
async function callsLeft(
  transaction: Queries,
  { week, reporter, id }: Batch,
  maxCalls: number,
): Promise<number> {
  const published = await transaction
    .selectFrom("vouch_published_weeks")
    .select("week")
    .where("week", "=", week)
    .execute();
  const earlier = transaction
    .selectFrom("vouch_report_batches")
    .where((where) => where.and({ week, reporter }));
  const seen = await earlier.select("id").where("id", "=", id).execute();
  if (published.length > 0 || seen.length > 0) return 0;
  const { used } = await earlier.select(({ fn }) => fn.sum("calls").as("used")).executeTakeFirstOrThrow();
  return maxCalls - Number(used ?? 0);
}

function addCounts(stored: ToolCounts[], added: ToolCounts[], weight: number): ToolCounts[] {
  const byName = new Map(stored.map((counts) => [counts.name, counts]));
  for (const { name, outcomes, latency } of added) {
    const total = byName.get(name) ?? { name, outcomes: {}, latency: [] };
    for (const [outcome, calls] of Object.entries(outcomes) as [CallOutcome, number][]) {
      total.outcomes[outcome] = (total.outcomes[outcome] ?? 0) + calls * weight;
    }
    total.latency = latency.map((calls, bucket) => (total.latency[bucket] ?? 0) + calls * weight);
    byName.set(name, total);
  }
  return [...byName.values()];
}
