import { sql } from "kysely";
import type { Engine } from "../engine.js";
import type { Queries } from "../tables.js";

export async function createReportTables(transaction: Queries, { sortedText }: Engine): Promise<void> {
  const statements = [
    sql`create table vouch_report_batches (
      week ${sortedText} not null,
      reporter text not null,
      id text not null,
      calls integer not null,
      primary key (week, reporter, id))`,

    sql`create table vouch_report_counts (
      week ${sortedText} not null,
      server ${sortedText} not null,
      reporter text not null,
      name text not null,
      tools text not null,
      primary key (week, server, reporter))`,

    sql`create table vouch_published_weeks (week ${sortedText} primary key)`,
  ];
  for (const statement of statements) await statement.execute(transaction);
}
