import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { runCli } from "../../src/cli/program.js";
import { CLI, ROOT, vouch } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { testHost } from "../support/host.js";
import { needSandbox } from "../support/sandbox.js";
import { measure } from "../support/servers.js";
import { serve } from "./support.js";

const SERVER = { command: process.execPath, args: [CLI, "mcp", "--offline"] };
const TARGET = ["--", SERVER.command, ...SERVER.args];
const TOOLS = ["get_score", "check_config", "grade_surface", "list_guidance", "get_trial_command"];
const ME = { name: "test", version: "1" };

test.for([
  ["SDK 1", () => new OldClient(ME), OldTransport, undefined],
  ["SDK 2, old era", () => new Client(ME), StdioClientTransport, "2025-11-25"],
  [
    "SDK 2, new era",
    () => new Client(ME, { versionNegotiation: { mode: "auto" } }),
    StdioClientTransport,
    "2026-07-28",
  ],
] as const)("serves a client of %s", async ([, create, Transport, revision]) => {
  const client = create() as Client;
  onTestFinished(() => client.close());
  await client.connect(new Transport({ ...SERVER, cwd: tempFolder() }) as StdioClientTransport);
  expect(client.getNegotiatedProtocolVersion?.()).toBe(revision);
  expect(client.getInstructions()).toContain("Start with get_score");
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(TOOLS);

  const name = "npm:@modelcontextprotocol/server-filesystem";
  const result = await client.callTool({ name: "get_score", arguments: { name, version: "2025.11.25" } });
  expect(result.structuredContent).toMatchObject({ status: "fail", match: { id: name } });
  expect((await client.callTool({ name: "get_score", arguments: {} })).isError).toBe(true);

  const folder = join(ROOT, "docs/methodology");
  const { resources } = await client.listResources();
  const served = await Promise.all(resources.map(({ uri }) => client.readResource({ uri })));
  expect(served.map(({ contents }) => (contents[0] as { text: string }).text)).toEqual(
    readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8")),
  );
});

test("gets an A with no findings", async () => {
  const [server] = (await vouch(["grade", "--json", ...TARGET])).json().servers;
  expect(server).toMatchObject({ grade: "A", findings: [] });
  expect(server.tools).toHaveLength(TOOLS.length);
});

test("has every tool measured at 90 or more", async (context) => {
  needSandbox(context);
  const { tools } = await measure(TARGET);
  expect(Object.keys(tools)).toEqual(TOOLS);
  for (const name of TOOLS) expect(tools[name].score, name).toBeGreaterThanOrEqual(90);
});

test.for([
  ["get_score", {}],
  ["get_score", { package: "memory" }],
  ["get_score", { name: "npx -y some-server" }],
  ["get_score", { name: "memory", tool: "read_grap" }],
  ["check_config", {}],
  ["check_config", { content: { mcpServers: {} } }],
  ["check_config", { content: '{"mcpServers": {' }],
  ["check_config", { content: '{"mcpServers": {"a": {}}}' }],
  ["check_config", { content: "" }],
  ["check_config", { content: "{}", path: "absent.json" }],
  ["check_config", { path: "absent.json" }],
  ["grade_surface", {}],
  ["grade_surface", { content: '{"mcpServers": {}}' }],
  ["grade_surface", { path: "." }],
  ["list_guidance", { path: "absent" }],
  ["list_guidance", { surface: "absent.json" }],
  ["get_trial_command", { server: "node 'a.js", task: "Go." }],
  ["get_trial_command", { server: "node a.js", task: " " }],
  ["get_trial_command", { server: "node a.js", task: "Go.", model: "gpt" }],
  ["get_trial_command", { server: "node a.js", task: "Go.", model: "openai-compatible:m" }],
] as const)("%s with %j is refused with a call that works", async ([name, args]) => {
  const { call, follow } = await serve(["--offline"]);
  const { isError, text } = await call(name, args);
  expect(isError).toBe(true);
  expect((await follow(text.split("\nNext: ")[1])).isError).toBe(false);
});

test("an unknown tool or resource is answered with those that there are", async () => {
  const { request } = await serve(["--offline"]);
  expect((await request("tools/call", { name: "score" })).error.message).toContain(TOOLS.join(", "));
  const { error } = await request("resources/read", { uri: "vouch://methodology/../../package.json" });
  expect(error.message).toMatch(/Next: read one of .*vouch:\/\/methodology\/trial/);
});

test("a shell reads the trial's command back as the words that were meant", async () => {
  const { call } = await serve(["--offline"]);
  const pieces = fc.constantFrom(
    "'",
    "''",
    '"',
    "$(echo x)",
    "`echo x`",
    "\\",
    "\n",
    " ",
    "-",
    "*",
    "~",
    "!",
    "é",
    ";",
  );
  const texts = fc.array(pieces, { maxLength: 6 }).map((parts) => `${parts.join("")}x${parts.join("")}`);
  for (const text of fc.sample(texts, { seed: 1, numRuns: 40 })) {
    const { data } = await call("get_trial_command", {
      server: "node 'my server.js'",
      task: text,
      state: text,
    });
    const words = execFileSync("sh", ["-c", `vouch() { printf '%s\\0' vouch "$@"; }; ${data.command}`]);
    expect(words.toString().split("\0").slice(0, -1)).toEqual(data.argv);
    expect(data.argv).toContain(text.startsWith("-") ? `--task=${text}` : text);
  }
});

test.for([
  [["--offline", "--root", "absent"], 2],
  [["--api", "registry"], 2],
  [["--offline", "--scores", "absent.json"], 3],
  [["--offline"], 0],
] as const)("mcp %j ends with %i and prints nothing", async ([args, code]) => {
  const host = testHost();
  expect(await runCli(["mcp", ...args], host)).toBe(code);
  expect(host.output.stdout).toBe("");
});

test("a message past the limit ends the server with a reason", async () => {
  const { code, stderr } = await vouch(["mcp", "--offline"], { input: "x".repeat(11_000_000) });
  expect([code, stderr]).toEqual([3, expect.stringContaining("over 10 MB")]);
});
