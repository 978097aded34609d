import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { check, UsageError } from "../../src/index.js";
import { CLI, ROOT, vouch } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { BROKEN, HEALTHY, OFFLINE, project, script } from "./support.js";

test("check() returns what --json prints", async () => {
  const cwd = tempFolder(project({ files: BROKEN, own: script }));
  const printed = (await vouch(["check", ...OFFLINE, "--json"], { cwd })).json();
  expect(await check({ cwd, config: ".mcp.json", offline: true, scores: ["scores.json"] })).toStrictEqual(
    printed,
  );
});

test("check() reports a missing config, and does not throw", async () => {
  expect(await check({ cwd: tempFolder(), offline: true })).toMatchObject({
    exitCode: 3,
    error: { code: "no-config" },
  });
});

test.each([
  { threshold: 101 },
  { threshold: "70" },
  { ofline: true },
  { timeout: "soon" },
  { config: 1 },
  { api: "x" },
])("check(%j) rejects", async (options) => {
  await expect(check({ cwd: tempFolder(), offline: true, ...options })).rejects.toBeInstanceOf(UsageError);
});

test("the declarations import nothing that users do not have", () => {
  const files = new Set([join(ROOT, "dist/types/index.d.ts")]);
  for (const file of files) {
    const text = readFileSync(file, "utf8");
    expect(text).not.toMatch(/NodeJS\.|<reference/);
    for (const [, path] of text.matchAll(/(?:from |import\()"([^"]+)"/g)) {
      expect(path).toMatch(/^\./);
      files.add(join(dirname(file), path.replace(/\.js$/, ".d.ts")));
    }
  }
  expect(files.size).toBeGreaterThan(3);
});

test.each([
  [["--offline"], false],
  [["--api", "http://127.0.0.1:1", "--scores", "scores.json"], false],
  [["--api", "http://127.0.0.1:1"], true],
])("check %j loads an HTTP client: %s", (flags, isLoaded) => {
  const probe =
    'process.on("exit", () => { process.exitCode = 0; console.log(process.moduleLoadList.join()); });';
  const cwd = tempFolder(project({ files: HEALTHY }, undefined, { "probe.cjs": probe }));
  const args = ["--require", "./probe.cjs", CLI, "check", ...flags];
  const loaded = execFileSync(process.execPath, args, { cwd, env: {}, encoding: "utf8", stdio: "pipe" });
  expect(loaded.includes("NativeModule _http_client")).toBe(isLoaded);
});
