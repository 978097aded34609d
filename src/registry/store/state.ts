import { randomUUID } from "node:crypto";
import type { Database } from "../db/database.js";
import type { Queries } from "../db/tables.js";

/** Changes whenever any answer does. Reading it also shows that the database works. */
export async function readStamp(database: Database): Promise<string> {
  const { stamp } = await database.read((queries) =>
    queries.selectFrom("vouch_state").select("stamp").executeTakeFirstOrThrow(),
  );
  return stamp;
}

/** Every write that changes an answer calls this, which ends every replica's cached replies. */
export async function nextRevision(transaction: Queries): Promise<number> {
  const state = await transaction.selectFrom("vouch_state").select("revision").executeTakeFirstOrThrow();
  const revision = state.revision + 1;
  await transaction.updateTable("vouch_state").set({ revision, stamp: randomUUID() }).execute();
  return revision;
}
