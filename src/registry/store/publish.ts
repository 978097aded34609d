import { createHash } from "node:crypto";
import { isRecord } from "../../core/validation.js";
import type { PublishReply } from "../../scores/api.js";
import { bundledScores } from "../../scores/bundled.js";
import { type Measurement, parseScores } from "../../scores/format.js";
import type { Database } from "../db/database.js";
import type { Queries } from "../db/tables.js";
import { inBatches } from "./batches.js";
import { refreshServers } from "./refresh.js";
import { nextRevision } from "./state.js";

type ByDigest = Map<string, Measurement>;

/** Stores all of the measurements or none. One that is stored already is left as it is. */
export async function publish(database: Database, measurements: Measurement[]): Promise<PublishReply> {
  const distinct = byDigest(measurements);
  const added = await database.write((transaction) => addNew(transaction, distinct));
  return { added, unchanged: measurements.length - added };
}

/** The first `serve` on a database decides whether it starts with the bundled scores. Returns how many it added. */
export function settleSeed(database: Database, wantsSeed: boolean): Promise<number> {
  return database.write(async (transaction) => {
    const state = await transaction.selectFrom("vouch_state").selectAll().executeTakeFirstOrThrow();
    if (state.is_seed_settled) return 0;
    await transaction.updateTable("vouch_state").set({ is_seed_settled: 1 }).execute();
    // Parsing gives the records the form, and so the digests, that publishing them would.
    const seed = wantsSeed ? parseScores(bundledScores(), "The bundled scores").servers : [];
    return addNew(transaction, byDigest(seed));
  });
}

async function addNew(transaction: Queries, measurements: ByDigest): Promise<number> {
  const lastStored = await transaction
    .selectFrom("vouch_measurements")
    .select(({ fn }) => fn.max<number | null>("position").as("position"))
    .executeTakeFirstOrThrow();
  const start = lastStored.position ?? 0;
  const changed = new Set<string>();
  let added = 0;

  for (const batch of inBatches([...measurements])) {
    const digests = batch.map(([digest]) => digest);
    const stored = await transaction
      .selectFrom("vouch_measurements")
      .select("digest")
      .where("digest", "in", digests)
      .execute();
    const known = new Set(stored.map(({ digest }) => digest));
    const rows = batch
      .filter(([digest]) => !known.has(digest))
      .map(([digest, measurement], index) => ({
        position: start + added + index + 1,
        server: measurement.id,
        digest,
        record: JSON.stringify(measurement),
      }));
    if (rows.length === 0) continue;
    await transaction.insertInto("vouch_measurements").values(rows).execute();
    for (const { server } of rows) changed.add(server);
    added += rows.length;
  }

  if (added > 0) {
    await refreshServers(transaction, changed);
    await nextRevision(transaction);
  }
  return added;
}

function byDigest(measurements: Measurement[]): ByDigest {
  const distinct: ByDigest = new Map();
  for (const measurement of measurements) {
    const digest = digestOf(measurement);
    // A repeat takes the later place, since the later of two equally new records wins in a file.
    distinct.delete(digest);
    distinct.set(digest, measurement);
  }
  return distinct;
}

/** Neither the order of keys nor usage, which an export adds, makes a measurement a different one. */
function digestOf(measurement: Measurement): string {
  const tools = measurement.tools.map((tool) => ({ ...tool, usage: undefined }));
  const canonical = JSON.stringify({ ...measurement, tools }, (_, value: unknown) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
  return createHash("sha256").update(canonical).digest("base64url");
}
