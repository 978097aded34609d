import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
  sql,
} from "kysely";
import type Libsql from "libsql";
import { systemCodeOf, VouchError } from "../../core/errors.js";
import { describeFileError } from "../../core/read-text.js";
import type { Engine } from "./engine.js";
import type { Tables } from "./tables.js";

const BUSY_TIMEOUT_MS = 10_000;
const MAX_CACHED_STATEMENTS = 256;

/** A transaction that takes the write lock late fails when it is busy, where one that starts with it waits. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }
}

export async function openSqlite(path: string, label: string): Promise<Engine> {
  const Database = await loadLibsql();
  ensureFile(path, label);
  const file = new Database(path);
  file.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
  const config = { database: withStatementCache(file) };
  const dialect = Object.assign(new SqliteDialect(config), {
    createDriver: (): Driver => new ImmediateDriver(config),
  });
  const queries = new Kysely<Tables>({ dialect });
  return {
    reader: queries,
    writer: queries,
    sortedText: sql`text`,
    hasTable: async (name) =>
      (await sql`select 1 from sqlite_master where name = ${name}`.execute(queries)).rows.length > 0,
    prepare: () => useWriteAheadLog(file),
    // `begin immediate` has taken it.
    lock: async () => {},
    close: () => queries.destroy(),
  };
}

async function loadLibsql(): Promise<typeof Libsql> {
  try {
    return (await import("libsql")).default;
  } catch {
    throw new VouchError(
      "sqlite-unavailable",
      "SQLite needs the optional package libsql, which is missing or has no build for this platform.\n" +
        "Install vouch again without --omit=optional, or use PostgreSQL with --db postgres://user@host/database.",
    );
  }
}

function ensureFile(path: string, label: string): void {
  try {
    if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
    // The scores of a private registry are for holders of a token, and not for every user of the machine.
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (systemCodeOf(error) !== "EEXIST")
      throw new VouchError("unwritable-file", `Cannot create ${label}: ${describeFileError(error)}.`);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile())
      throw new VouchError("unreadable-file", `${label} is not a file. Give --db the database file's path.`);
  }
}

async function useWriteAheadLog(file: Libsql.Database): Promise<void> {
  const deadline = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      // `full` puts a commit on the disk before it is acknowledged.
      file.exec("pragma journal_mode = wal; pragma synchronous = full; pragma journal_size_limit = 16777216");
      return;
    } catch (error) {
      // A change of journal mode does not wait for another process that is making the same change.
      if (!systemCodeOf(error)?.startsWith("SQLITE_BUSY") || performance.now() > deadline) throw error;
      await sleep(20);
    }
  }
}

/** A statement holds native memory that the garbage collector cannot see, so each is prepared once. */
function withStatementCache(file: Libsql.Database): SqliteDatabase {
  const statements = new Map<string, SqliteStatement>();
  return {
    get inTransaction() {
      return file.inTransaction;
    },
    prepare(text) {
      const statement = statements.get(text) ?? (file.prepare(text) as SqliteStatement);
      if (statements.size === MAX_CACHED_STATEMENTS) statements.clear();
      statements.set(text, statement);
      return statement;
    },
    close() {
      // libsql closes the file only once its statements are collected. This leaves it whole without its log.
      try {
        file.exec("pragma busy_timeout = 0; pragma wal_checkpoint(truncate)");
      } catch {
        // Another process has the file, or it is no database. The log stays, and is read at the next start.
      }
      file.close();
    },
  };
}
