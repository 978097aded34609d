import { join } from "node:path";
import { expect, test } from "vitest";
import { discoverConfigs, projectFolderOf } from "../../src/config/discover.js";
import { tempFolder } from "../support/files.js";
import { testHost } from "../support/host.js";

const folderWith = (...names: string[]) =>
  tempFolder(Object.fromEntries(names.map((name) => [name, { mcpServers: {} }])));

test("the default is .mcp.json, else mcp.json", () => {
  const discover = (cwd: string) => discoverConfigs({ paths: [] }, testHost({ cwd }));
  expect(discover(folderWith("mcp.json", ".mcp.json", ".cursor/mcp.json"))).toEqual([".mcp.json"]);
  expect(discover(folderWith("mcp.json"))).toEqual(["mcp.json"]);
});

test("named files replace the default, and each is read once", () => {
  const host = testHost({ cwd: folderWith(".mcp.json") });
  expect(discoverConfigs({ paths: ["a.json", "-", "./a.json", "-"] }, host)).toEqual(["a.json", "-"]);
});

test("all finds every client's project files, but not settings that never mention MCP", () => {
  const cwd = tempFolder({
    ".mcp.json": "{}",
    ".vscode/settings.json": '{ "editor.tabSize": 2',
    ".codex/config.toml": Buffer.from("[mcp_servers]", "utf16le"),
    ".continue/mcpServers/b.yaml": "mcpServers: []",
    ".continue/mcpServers/notes.txt": "mcp",
  });
  expect(discoverConfigs({ paths: [], all: true }, testHost({ cwd }))).toEqual([
    ".mcp.json",
    ".codex/config.toml",
    ".continue/mcpServers/b.yaml",
  ]);
});

test.each([
  ["linux", ".config"],
  ["darwin", "Library/Application Support"],
  ["win32", "AppData/Roaming"],
] as const)("user adds the user-level files on %s", (platform, appData) => {
  const files = [".claude.json", `${appData}/Claude/claude_desktop_config.json`];
  const host = testHost({ platform, cwd: folderWith(".mcp.json"), home: folderWith(...files) });
  expect(discoverConfigs({ paths: [], user: true }, host)).toEqual([
    ".mcp.json",
    ...files.map((file) => join(host.home, file)),
  ]);
});

test("variables that move a client's folder are followed", () => {
  const moved = folderWith("config.toml", "zed/settings.json");
  const host = testHost({ env: { CODEX_HOME: moved, XDG_CONFIG_HOME: moved } });
  expect(discoverConfigs({ paths: [], user: true }, host)).toEqual([
    join(moved, "config.toml"),
    join(moved, "zed/settings.json"),
  ]);
});

test.each([
  [
    { cwd: folderWith(".cursor/mcp.json") },
    "Found .cursor/mcp.json: pass --config .cursor/mcp.json, or --all.",
  ],
  [{ home: folderWith(".claude.json") }, "or pass --user to read"],
  [{}, "There is no .mcp.json or mcp.json in this folder. Name a config with --config <path>."],
])("with no config, the error names the next step (%#)", (overrides, message) => {
  expect(() => discoverConfigs({ paths: [] }, testHost(overrides))).toThrow(
    expect.objectContaining({ code: "no-config", message: expect.stringContaining(message) }),
  );
});

test.each([
  ["app/.mcp.json", "app"],
  ["app/.vscode/mcp.json", "app"],
  ["app/.kiro/settings/mcp.json", "app"],
  ["app/.continue/mcpServers/a.yaml", "app"],
  ["app/my.cursor/mcp.json", "app/my.cursor"],
  ["-", "."],
])("the project of %s is %s", (path, folder) => {
  const host = testHost();
  expect(projectFolderOf(path, host)).toBe(join(host.cwd, folder));
});

test("the project of a user-level file is the current folder", () => {
  const host = testHost();
  expect(projectFolderOf(join(host.home, ".cursor/mcp.json"), host)).toBe(host.cwd);
});
