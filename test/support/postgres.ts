import { execFile } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import type { TestContext } from "vitest";
import { oncePerFile } from "./cleanup.js";
import { need } from "./needs.js";

/** Debian keeps the server's programs off PATH. */
const DEBIAN_FOLDER = "/usr/lib/postgresql";
/** PostgreSQL refuses to run as root. */
const NOBODY = 65_534;
/** It has signs that a URL must encode, and is easy to search output for. */
export const POSTGRES_PASSWORD = "pg/s3cret#p@ss";

const versions = existsSync(DEBIAN_FOLDER) ? readdirSync(DEBIAN_FOLDER).sort().reverse() : [];
const programs = [
  ...versions.map((version) => join(DEBIAN_FOLDER, version, "bin")),
  ...(process.env.PATH ?? "").split(delimiter),
].find((folder) => existsSync(join(folder, "initdb")));

const sharedCluster = oncePerFile(startCluster, (cluster) => cluster.remove());

/** A throwaway cluster on loopback. It starts on first use, and lasts until the test file ends. */
export function postgresCluster(context: TestContext) {
  need(context, "PostgreSQL", programs !== undefined);
  return sharedCluster();
}

async function startCluster() {
  const folder = mkdtempSync(join(tmpdir(), "vouch-test-"));
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(programs, program), ["-D", "data", ...args], { cwd: folder, ...user });

  writeFileSync(join(folder, "password"), POSTGRES_PASSWORD);
  await run(
    "initdb",
    "-U",
    "vouch",
    "-A",
    "password",
    "--pwfile=password",
    "-E",
    "UTF8",
    "--no-locale",
    "-N",
  );
  const port = await freePort();
  const options = `-F -h 127.0.0.1 -p ${port} -c unix_socket_directories=`;
  const start = () => run("pg_ctl", "start", "-w", "-l", "log", "-o", options);
  /** As in a crash: connections are cut, and the next start recovers from the log. */
  const stop = () => run("pg_ctl", "stop", "-w", "-m", "immediate");
  await start();

  const urlOf = (name: string) =>
    `postgres://vouch:${encodeURIComponent(POSTGRES_PASSWORD)}@127.0.0.1:${port}/${name}`;
  let databases = 0;
  return {
    port,
    start,
    stop,
    /** The URL of an empty database. By default it sorts as English does, which is not how SQLite does. */
    async createDatabase(settings = "locale_provider icu icu_locale 'en'") {
      const name = `test${++databases}`;
      const client = new pg.Client(urlOf("postgres"));
      await client.connect();
      await client
        .query(`create database ${name} template template0 ${settings}`)
        .finally(() => client.end());
      return urlOf(name);
    },
    async remove() {
      await stop().catch(() => {});
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

async function freePort() {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}
