import { readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { databaseAddress } from "../../src/registry/db/address.js";
import { openDatabase } from "../../src/registry/db/database.js";
import { exportScores, takeSnapshot } from "../../src/registry/store/export.js";
import { setUsage } from "../../src/registry/store/usage.js";
import { bundledScores } from "../../src/scores/bundled.js";
import { testHost } from "../support/host.js";
import { POSTGRES_PASSWORD, postgresCluster } from "../support/postgres.js";
import { measurement, scoresFile } from "../support/scores.js";
import { cli, ENGINES, newDatabase, newFile, replicas, serve, serveCli, USAGE } from "./support.js";

const named = (length: number, prefix: string) =>
  Array.from({ length }, (_, index) => measurement({ name: `${prefix}-${index}` }));

describe.for(ENGINES)("on %s", (engine) => {
  test("processes that start together migrate and seed a database once", async (context) => {
    const db = await newDatabase(engine, context);
    const all = await Promise.all([1, 2, 3].map(() => serveCli(["--db", db])));
    for (const each of all) {
      expect((await each.get("/v1/export")).body.servers).toHaveLength(bundledScores().servers.length);
    }
    expect(all.filter(({ output }) => output.stderr.includes('"seeded"'))).toHaveLength(1);
  });

  test("the first serve decides on the seed, even after a token was made", async (context) => {
    const [seeded, empty] = [await newDatabase(engine, context), await newDatabase(engine, context)];
    await cli(["registry", "token", "create", "--db", seeded]);
    expect(await (await serve(seeded, { seed: true })).search("filesystem")).not.toEqual([]);
    await serve(empty, { seed: false });
    expect(await (await serve(empty, { seed: true })).search("filesystem")).toEqual([]);
  });

  test("an export leaves out what is published while it runs", async (context) => {
    const { reader, writer, publish } = await replicas(engine, context);
    const before = named(120, "before");
    await publish(...before);
    let text = "";
    for await (const piece of exportScores(reader.database, await takeSnapshot(reader.database))) {
      text += piece;
      await publish(measurement({ name: "before-119", version: `2.0.${text.length}` }));
      await writer.database.write((trx) =>
        setUsage(trx, new Map([["npm:before-119", new Map([["read", USAGE]])]])),
      );
    }
    expect(JSON.parse(text)).toEqual(scoresFile(...before));
  });

  test("a publish that fails at its last step leaves nothing, and the next one works", async (context) => {
    const { reader, writer, publish } = await replicas(engine, context);
    const rename = (from: string, to: string) =>
      writer.database.write((trx) => sql.raw(`alter table ${from} rename to ${to}`).execute(trx));
    await rename("vouch_terms", "away");
    expect((await publish(...named(150, "lost"))).status).toBe(503);
    await rename("away", "vouch_terms");
    expect((await reader.get("/v1/export")).body).toEqual(scoresFile());
    expect((await publish(measurement())).body).toEqual({ added: 1, unchanged: 0 });
  });

  test("a database from a newer release is refused, also by a replica that is running", async (context) => {
    const { db, writer, publish } = await replicas(engine, context);
    await writer.database.write((trx) =>
      trx.insertInto("vouch_migrations").values({ version: 99 }).execute(),
    );
    const run = await cli(["registry", "serve", "--db", db, "--port", "0"]);
    expect(run).toMatchObject({ code: 3, stderr: expect.stringMatching(/newer release.*Upgrade vouch/) });
    expect((await publish(measurement())).status).toBe(503);
  });
});

test("a file from a newer release keeps every byte", async () => {
  const path = newFile();
  const { default: Database } = await import("libsql");
  new Database(path).exec(
    "create table vouch_migrations (version integer); insert into vouch_migrations values (99)",
  );
  const before = readFileSync(path);
  await expect(openDatabase(databaseAddress(path, testHost()))).rejects.toThrow("newer release");
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("with PostgreSQL down every answer is 503, and the registry recovers by itself", async (context) => {
  const cluster = await postgresCluster(context);
  const { reader, writer, publish } = await replicas("PostgreSQL", context);
  await publish(measurement({ name: "kept" }));
  const paths = ["/v1/search?q=kept", "/v1/search?q=none", "/v1/servers", "/v1/export", "/healthz", "/"];
  const statuses = async () =>
    new Set(await Promise.all(paths.map(async (path) => (await reader.get(path)).status)));
  expect(await statuses()).toEqual(new Set([200]));

  await cluster.stop();
  try {
    expect(await statuses()).toEqual(new Set([503]));
    const refused = await publish(measurement());
    expect([refused.body.code, refused.headers.get("retry-after")]).toEqual(["database-unavailable", "1"]);
    expect((await reader.get("/metrics")).text).toContain("vouch_database_up 0");
  } finally {
    await cluster.start();
  }
  expect(await statuses()).toEqual(new Set([200]));
  expect((await publish(measurement())).status).toBe(200);
  expect(reader.logText()).toContain('"database-error"');
  expect(reader.logText() + writer.logText()).not.toContain("s3cret");
});

test("a connection that goes silent gives 503, and is not used again", async (context) => {
  const cluster = await postgresCluster(context);
  const links = [];
  const relay = createServer((client) => {
    const upstream = connect(cluster.port, "127.0.0.1");
    for (const socket of [client, upstream]) links.push(socket.on("error", () => {}));
    client.pipe(upstream).pipe(client);
  });
  await new Promise<void>((resolve) => relay.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    for (const socket of links) socket.destroy();
    relay.close();
  });
  const url = new URL(await cluster.createDatabase());
  url.port = String((relay.address() as AddressInfo).port);
  const registry = await serve(url.href);

  for (const socket of links) socket.unpipe();
  expect((await registry.get("/healthz")).status).toBe(503);
  expect((await registry.get("/healthz")).status).toBe(200);
  for (const socket of links) socket.destroy();
});

test("a PostgreSQL database that cannot be used is named without its password", async (context) => {
  const cluster = await postgresCluster(context);
  const url = await cluster.createDatabase();
  const cases = [
    [url.replace("s3cret", "s3cret2"), 3, "password authentication failed"],
    [`${url}-missing`, 3, "does not exist"],
    [url.replace(`:${cluster.port}`, ":1"), 3, "ECONNREFUSED"],
    ["postgres://vouch@127.0.0.1:1/db?password=s3cret", 3, "postgres://127.0.0.1:1/db:"],
    [await cluster.createDatabase("encoding 'LATIN1'"), 3, "not in UTF-8"],
    [url.replace(encodeURIComponent(POSTGRES_PASSWORD), POSTGRES_PASSWORD), 2, "Percent-encode"],
    ["postgres://localhost:1/s3cret@127.0.0.1/db", 2, "Percent-encode"],
    [url.replace("postgres://", "mysql://"), 2, "must be a file's path, or a URL"],
    ["host=127.0.0.1 password=s3cret", 2, "must be a file's path, or a URL"],
  ] as const;
  for (const [db, code, cause] of cases) {
    const run = await cli(["registry", "token", "list", "--db", db], { env: { VOUCH_DEBUG: "1" } });
    expect(run, cause).toMatchObject({ code, stderr: expect.stringContaining(cause) });
    expect(run.stdout + run.stderr).not.toContain("s3cret");
  }
});
