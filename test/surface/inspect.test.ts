import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { vouch } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { entry, referenceServer, run, SERVER, tool, write } from "./support.js";

test("shows a real server's handshake and listings, and its JSON grades as the server does", async () => {
  const server = ["--", process.execPath, referenceServer("everything")];
  const saved = await vouch(["inspect", "--json", ...server]);
  const input = saved.stdout;
  const { stdout, code } = await vouch(["inspect", "--surface", "-"], { input });
  expect(stdout).toMatch(/server +mcp-servers\/everything/);
  expect(stdout).toMatch(/Instructions {2}\d+ tokens\n {2}│ # Everything Server/);
  expect(stdout).toMatch(
    / {2}echo {2}\d+ tokens; schema of 2 nodes, 2 deep\n.*\n +message: string +Message to echo\n +annotations: readOnlyHint=true/,
  );
  expect(stdout).toMatch(/Resources {2}\d+[\s\S]*Resource templates {2}2[\s\S]*args-prompt\(city, state\?\)/);
  expect(code).toBe(0);
  expect(
    (await run(tempFolder(), ["grade", "--surface", "-", "--json"], { stdin: Readable.from([input]) })).json()
      .servers,
  ).toMatchObject([{ score: 4 }]);
});

test("keeps the server's order, names what is absent or malformed, and prints nothing invisible", async () => {
  const description = "Lists\u001b[2J orders\u{e0041}\u{e0100}\u3164\n::error::fake";
  const cwd = tempFolder({
    "s.json": { tools: [tool("zeta", { description }), { name: "broken" }, tool("alpha")] },
  });
  const server = ["--", process.execPath, SERVER, "s.json"];
  const { stdout } = await run(cwd, ["inspect", ...server]);
  expect(stdout).toMatch(
    /Instructions {2}none[\s\S]*zeta[\s\S]*alpha[\s\S]*broken {2}malformed: inputSchema/,
  );
  expect(stdout).toContain(String.raw`Lists\x1b[2J orders\u{e0041}\u{e0100}\u{3164}`);
  expect(stdout).not.toContain("::error::");

  const saved = await run(cwd, ["inspect", "--json", ...server]);
  expect(saved.stdout).toMatch(/^[ -~\n]*$/);
  expect(saved.json().servers[0].tools[0].description).toBe(description);
});

test("a list that fails leaves the rest shown, and a dead server stays an error in the saved surface", async () => {
  const cwd = tempFolder({
    ".mcp.json": { mcpServers: { shop: entry("s.json"), dead: entry("dead.json") } },
    "s.json": { tools: [tool("list_orders")], resources: [], failsToList: "resources/list" },
    "dead.json": { exits: "no database" },
  });
  const partial = await run(cwd, ["inspect", "--server", "shop"]);
  expect(partial).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("list_orders"),
    stderr: expect.stringContaining("The store is down"),
  });

  write(cwd, "saved.json", (await run(cwd, ["inspect", "--config", ".mcp.json", "--json"])).stdout);
  expect(await run(cwd, ["grade", "--surface", "saved.json"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("error: dead:"),
  });
});

const tools = [tool("list_orders")];

test.each([
  ["a tools/list result", { tools }, "server"],
  ["a JSON-RPC reply", { jsonrpc: "2.0", id: 1, result: { tools } }, "server"],
  ["an array", tools, "server"],
  [
    "a list beside its handshake",
    { package: "shop", args: ["x"], initialize: { protocolVersion: "2025-11-25" }, tools },
    "shop",
  ],
  [
    "UTF-16 from a Windows shell",
    Buffer.from(`\ufeff${JSON.stringify({ tools }, null, 2).replaceAll("\n", "\r\n")}`, "utf16le"),
    "server",
  ],
  [
    "a surface with fields from a later release",
    { format: 1, later: 1, servers: [{ key: "shop", later: 1, tools }] },
    "shop",
  ],
])("--surface reads %s", async (_, content, key) => {
  const { json } = await run(tempFolder({ "s.json": content }), ["grade", "--surface", "s.json", "--json"]);
  expect(json().servers).toMatchObject([{ key, score: 5, findings: [] }]);
});

test.each([
  [{ format: 2, servers: [] }, "has saved surface format 2, and this vouch reads format 1"],
  [{ format: 1, servers: [] }, "holds no server"],
  [{ mcpServers: {} }, "is not a saved surface: tools"],
  [{ tools, nextCursor: "2" }, "only one page"],
  [{ tools: Array(10_001).fill(1) }, "10000"],
  [`{"tools":${"[".repeat(300)}${"]".repeat(300)}}`, "nested"],
  ["", "is empty"],
])("--surface refuses bad file %#", async (content, message) => {
  const result = await run(tempFolder({ "s.json": content }), ["inspect", "--surface", "s.json", "--json"]);
  expect(result.json().error.message).toContain(message);
  expect(result.code).toBe(3);
});
