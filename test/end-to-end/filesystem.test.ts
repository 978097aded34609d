import { expect, test } from "vitest";
import { vouch } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { needSandbox } from "../support/sandbox.js";

const PACKAGE = "@modelcontextprotocol/server-filesystem";
const BROKEN = ["directory_tree", "list_directory_with_sizes", "move_file", "read_media_file"];

const project = (spec: string) =>
  tempFolder({ ".mcp.json": { mcpServers: { filesystem: { command: "npx", args: ["-y", spec, "."] } } } });
const failing = (server) =>
  server.tools
    .filter(({ status }) => status === "fail")
    .map(({ name }) => name)
    .sort();

test("the bundled scores fail a pin on a broken release, and name the release that fixes it", async () => {
  const run = await vouch(["check", "--offline", "--json"], { cwd: project(`${PACKAGE}@2025.11.25`) });
  expect(run.code).toBe(1);
  expect(failing(run.json().servers[0])).toEqual(BROKEN);
  expect(run.json().servers[0].fixedIn).toBe("2026.8.31");
});

test("the bundled scores pass the same config unpinned", async () => {
  const run = await vouch(["check", "--offline", "--json"], { cwd: project(PACKAGE) });
  expect(run.code).toBe(0);
  expect(run.json().servers[0]).toMatchObject({ status: "pass", match: { version: "2026.8.31" } });
});

test("measuring the real package finds its broken tools, and check fails on the result", async (context) => {
  needSandbox(context);
  // npm needs the user's own settings to reach its registry.
  const options = { cwd: project(`${PACKAGE}@2025.11.25`), env: process.env };
  const measured = await vouch(["measure", "--config", ".mcp.json", "--out", "scores.json"], options);
  expect(measured.code, measured.stderr).toBe(1);

  const checked = await vouch(["check", "--offline", "--scores", "scores.json", "--json"], options);
  const [server] = checked.json().servers;
  expect(checked.code).toBe(1);
  expect(server.match).toMatchObject({ source: "file", version: "2025.11.25" });
  expect(failing(server)).toEqual(BROKEN);
  expect(server.tools.filter(({ status }) => status === "pass")).toHaveLength(10);
});
