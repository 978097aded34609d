import { type AliasableExpression, expressionBuilder } from "kysely";
import type { Measurement, Usage } from "../../scores/format.js";
import type { Queries, Tables } from "../db/tables.js";

/** A server's real usage, by tool name. */
export type ToolUsage = Map<string, Usage>;

/** The usage of a measurement's server: the newest, or the newest up to a revision. */
export function usageColumn(revision?: number): AliasableExpression<string | null> {
  const newest = expressionBuilder<Tables, "vouch_measurements">()
    .selectFrom("vouch_usage")
    .select("tools")
    .whereRef("vouch_usage.server", "=", "vouch_measurements.server")
    .orderBy("revision", "desc")
    .limit(1);
  return (revision === undefined ? newest : newest.where("revision", "<=", revision)).$asScalar();
}

/** Every answer's records pass through here, so all of them show the same usage. */
export function recordWithUsage(row: { record: string; usage: string | null }): Measurement {
  const measurement: Measurement = JSON.parse(row.record);
  const usage: ToolUsage = new Map(JSON.parse(row.usage ?? "[]"));
  for (const tool of measurement.tools) {
    if (usage.has(tool.name)) tool.usage = usage.get(tool.name);
  }
  return measurement;
}

/** The measurements of a batch of servers. Each one's are in the order of publication, which settles ties. */
export async function readHistories(queries: Queries, ids: string[]): Promise<Measurement[]> {
  const rows = await queries
    .selectFrom("vouch_measurements")
    .select(["record", usageColumn().as("usage")])
    .where("server", "in", ids)
    .orderBy("server")
    .orderBy("position")
    .execute();
  return rows.map(recordWithUsage);
}
