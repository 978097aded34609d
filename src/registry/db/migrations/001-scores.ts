import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import type { Engine } from "../engine.js";
import type { Queries } from "../tables.js";

export async function createScoreTables(transaction: Queries, { sortedText }: Engine): Promise<void> {
  const statements = [
    sql`create table vouch_state (
      revision integer not null,
      stamp text not null,
      is_seed_settled integer not null)`,
    sql`insert into vouch_state values (0, ${randomUUID()}, 0)`,

    sql`create table vouch_measurements (
      position integer primary key,
      server ${sortedText} not null,
      digest text not null unique,
      record text not null)`,
    sql`create index vouch_measurements_by_server on vouch_measurements (server, position)`,

    sql`create table vouch_usage (
      server ${sortedText} not null,
      revision integer not null,
      tools text not null,
      primary key (server, revision))`,

    sql`create table vouch_servers (
      id ${sortedText} primary key,
      status text not null,
      standing integer not null,
      tools integer not null,
      measured_tools integer not null,
      summary text not null,
      answer text not null)`,
    sql`create index vouch_servers_by_standing on vouch_servers (standing, id)`,
    sql`create index vouch_servers_by_status on vouch_servers (status, standing, id, tools, measured_tools)`,

    sql`create table vouch_terms (
      term ${sortedText} not null,
      server ${sortedText} not null,
      primary key (term, server))`,
    sql`create index vouch_terms_by_server on vouch_terms (server)`,

    sql`create table vouch_tokens (
      id text primary key,
      hash text not null unique,
      name text not null,
      can_publish integer not null,
      created_at text not null)`,
  ];
  for (const statement of statements) await statement.execute(transaction);
}
