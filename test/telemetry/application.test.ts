import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { recorder } from "./support.js";

/** Runs Node in the checkout, where the built package can be imported by its name. */
function node(args: string[], env = {}) {
  return promisify(execFile)(process.execPath, args, {
    cwd: ROOT,
    env: { PATH: process.env.PATH, HOME: tempFolder(), ...env },
  });
}

const script = (ending = "") => [
  "--input-type=module",
  "--eval",
  `import { wrapClient } from "@vouch-tools/cli";
   const open = (key) => wrapClient({ callTool: async () => ({}), close: async () => {} }, { report: true, server: { key } });
   const client = await open("memory");
   await client.callTool({ name: "read_graph" });
   ${ending}`,
];

test("a script that never closes its client reports before it exits", async () => {
  const { api, batches } = await recorder();
  expect(await node(script(), { VOUCH_API: api })).toEqual({ stdout: "", stderr: "" });
  expect(batches()).toMatchObject([{ tools: [{ name: "read_graph", outcomes: { success: 1 } }] }]);
});

test("a registry that hangs is waited for once, and the script ends quietly", async () => {
  const { api, requests } = await recorder(() => undefined);
  const ending =
    'await client.close(); const other = await open("other"); await other.callTool({ name: "a" }); await other.close();';
  expect(await node(script(ending), { VOUCH_API: api })).toEqual({ stdout: "", stderr: "" });
  expect(requests).toHaveLength(1);
});

test("reporting leaves signals and the global dispatcher alone", async () => {
  const { api, requests } = await recorder();
  const ending = `await client.close();
    const globals = Object.getOwnPropertySymbols(globalThis).map(String).filter((name) => name.includes("undici"));
    console.log(JSON.stringify([...globals, ...process.eventNames().filter((name) => /^SIG/.test(String(name)))]));`;
  expect((await node(script(ending), { VOUCH_API: api })).stdout).toBe("[]\n");
  expect(requests).toHaveLength(1);
});

test("processes that start together in a new home are one reporter", async () => {
  const { api, batches } = await recorder();
  const HOME = tempFolder();
  await Promise.all(Array.from({ length: 6 }, () => node(script(), { VOUCH_API: api, HOME })));
  expect(batches()).toHaveLength(6);
  expect(new Set(batches().map(({ reporter }) => reporter)).size).toBe(1);
  expect(readdirSync(join(HOME, ".vouch"))).toEqual(["reporter-id"]);
});

test("the example runs as written", async () => {
  const { stdout, stderr } = await node(["examples/telemetry/report.mjs"]);
  expect(stdout).toContain("entities");
  expect(JSON.parse(stderr)).toMatchObject({ server: { key: "memory" }, tools: [{ name: "read_graph" }] });
});
