import { execFileSync } from "node:child_process";
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/files.js";
import { serve } from "./support.js";

const CONFIG = { mcpServers: { memory: { command: "npx", args: ["@modelcontextprotocol/server-memory"] } } };
const SURFACE = { tools: [{ name: "do_thing", description: "Does it.", inputSchema: { type: "object" } }] };

const OTHER_FILES = {
  ".env": "PRIVATE_ONE=private\nPRIVATE_TWO=private words\n",
  "twice.env": 'PRIVATE="a"\nPRIVATE="b"\n',
  "twice.json": '{"private": 1, "private": 2}',
  "notes.txt": "private words\nand more private words\n",
  "key.pem": "-----BEGIN PRIVATE-----\nprivate\n",
  "people.json": [{ name: "private name", description: "private" }],
  "inventory.json": { tools: [{ name: "private hammer" }], package: "private" },
  "hosts.yaml": "servers:\n  private-host:\n    password: private\n",
  "settings.json": { format: 1, servers: [{ private: "private" }] },
};

test.for(["check_config", "grade_surface"])(
  "%s repeats nothing from a file of another kind",
  async (name) => {
    const { call } = await serve(["--offline"], { cwd: tempFolder(OTHER_FILES) });
    for (const path of Object.keys(OTHER_FILES)) {
      const { isError, text } = await call(name, { path });
      expect(isError, path).toBe(true);
      expect(text.replaceAll(/\/private\/(var|tmp)/g, ""), path).not.toMatch(/private/i);
    }
  },
);

test("a path must stay in the working folder, a --root or a client's own file", async () => {
  const files = { "mcp.json": CONFIG, "tools.json": SURFACE };
  const [cwd, elsewhere, root] = [tempFolder(), tempFolder(files), tempFolder(files)];
  const home = tempFolder({ ".cursor/mcp.json": CONFIG, "other.json": CONFIG });
  symlinkSync(elsewhere, join(cwd, "link"));
  symlinkSync(join(elsewhere, "mcp.json"), join(cwd, ".mcp.json"));
  symlinkSync(`link/../${basename(elsewhere)}/mcp.json`, join(cwd, "roundabout.json"));
  cpSync(elsewhere, join(cwd, basename(elsewhere)), { recursive: true });
  const { call } = await serve(["--offline", "--root", root], { cwd, home });

  for (const [name, path] of [
    ["check_config", join(elsewhere, "mcp.json")],
    ["check_config", join(elsewhere, "absent.json")],
    ["check_config", "link/mcp.json"],
    ["check_config", "roundabout.json"],
    ["check_config", "~/other.json"],
    ["check_config", undefined],
    ["grade_surface", "link/tools.json"],
    ["list_guidance", ".."],
    ["list_guidance", "link"],
  ]) {
    expect((await call(name, { path })).text, path).toMatch(/leads outside.*\nNext: .*--root/);
  }
  expect((await call("check_config", { path: "~/.cursor/mcp.json" })).data.status).toBe("pass");
  expect((await call("check_config", { path: join(root, "mcp.json") })).data.status).toBe("pass");
  expect((await call("grade_surface", { path: join(root, "tools.json") })).isError).toBe(false);
});

test("a dash or a pipe does not hang the server", async () => {
  const { call, host } = await serve(["--offline"]);
  execFileSync("mkfifo", [join(host.cwd, "pipe")]);
  for (const name of ["check_config", "grade_surface"]) {
    expect((await call(name, { path: "-" })).text).toContain("does not exist");
    expect((await call(name, { path: "pipe" })).text).toContain("is not a file");
  }
});

test("a surface gets one grade, inline or by path", async () => {
  const { call } = await serve(["--offline"], { cwd: tempFolder({ "tools.json": SURFACE }) });
  const { data } = await call("grade_surface", { content: JSON.stringify(SURFACE) });
  expect(data.servers[0].grade).not.toBe("A");
  expect(data.servers[0].findings).toContainEqual(
    expect.objectContaining({ code: "cryptic-name", tool: "do_thing" }),
  );
  expect((await call("grade_surface", { path: "tools.json" })).data).toEqual(data);
});

test("nothing that a caller names is started", async () => {
  const { call, host } = await serve(["--offline"]);
  const marker = join(host.cwd, "started");
  const content = JSON.stringify({ mcpServers: { probe: { command: "touch", args: [marker] } } });
  expect((await call("check_config", { content })).data.servers).toHaveLength(1);
  expect((await call("get_trial_command", { server: `touch ${marker}`, task: "Go." })).isError).toBe(false);
  expect(existsSync(marker)).toBe(false);
});

test("a repository's guidance is listed, with the orders that its server does not tell", async () => {
  const tools = ["open_note", "edit_note"].map((name) => ({ name, inputSchema: { type: "object" } }));
  const cwd = tempFolder({
    "repo/README.md": "Always call `open_note` before `edit_note`.\n",
    "tools.json": { tools },
  });
  const { call } = await serve(["--offline"], { cwd });
  expect((await call("list_guidance")).data.files).toMatchObject([{ path: "repo/README.md", served: null }]);
  expect((await call("list_guidance", { path: "repo", surface: "tools.json" })).data.files).toMatchObject([
    { path: "README.md", served: [], orders: [{ tools: ["open_note", "edit_note"], served: false }] },
  ]);
});
