import pLimit from "p-limit";
import { messageOf, systemCodeOf, VouchError } from "../../core/errors.js";
import type { DatabaseAddress } from "./address.js";
import type { Engine } from "./engine.js";
import { inLockedTransaction, migrate, schemaVersion } from "./migrations.js";
import type { Queries } from "./tables.js";

/** The database could not be reached, or could not do the work. The message holds no password. */
export class DatabaseError extends VouchError {
  override name = "DatabaseError";
}

export interface Database {
  readonly label: string;
  read<Result>(work: (queries: Queries) => Promise<Result>): Promise<Result>;
  /** One transaction, while no other writer runs in any replica. Inside it, use only `transaction`. */
  write<Result>(work: (transaction: Queries) => Promise<Result>): Promise<Result>;
  /** Where the engine can, removes the last traces of deleted rows from its files. */
  eraseDeleted(): void;
  close(): Promise<void>;
}

/** Opens a database, and creates or migrates its tables. */
export async function openDatabase(address: DatabaseAddress): Promise<Database> {
  const { label } = address;
  const fail = (error: unknown): never => {
    throw explained(error, address);
  };
  const engine = await openEngine(address).catch(fail);
  try {
    await migrate(engine, label);
  } catch (error) {
    await engine.close();
    fail(error);
  }

  const inTurn = pLimit(1);
  return {
    label,
    read: (work) => work(engine.reader).catch(fail),
    write: (work) =>
      inTurn(() =>
        inLockedTransaction(engine, async (transaction) => {
          // During an upgrade, an old replica must not write rows in a form that is out of date.
          await schemaVersion(transaction, label);
          return work(transaction);
        }),
      ).catch(fail),
    eraseDeleted: () => engine.eraseDeleted?.(),
    close: () => engine.close(),
  };
}

async function openEngine(address: DatabaseAddress): Promise<Engine> {
  if (address.kind === "sqlite") return (await import("./sqlite.js")).openSqlite(address.path, address.label);
  return (await import("./postgres.js")).openPostgres(address.url, address.label);
}

function explained(error: unknown, address: DatabaseAddress): VouchError {
  if (error instanceof VouchError) {
    return error.code === "newer-database" ? new DatabaseError(error.code, error.message) : error;
  }
  const passwords = address.kind === "postgres" ? address.passwords : [];
  // A refusal at each of a host's addresses has a code and no message.
  const said = messageOf(error) || (systemCodeOf(error) ?? "it did not answer");
  const cause = passwords.reduce((text, password) => text.replaceAll(password, "***"), said);
  return new DatabaseError("database-error", `Cannot use ${address.label}: ${cause.replace(/\.$/, "")}.`);
}
