import { runCli } from "../../src/cli/program.js";
import type { Host } from "../../src/core/host.js";
import { tempFolder } from "../support/files.js";
import { testHost } from "../support/host.js";
import { measurement, scoresFile, tool } from "../support/scores.js";

export const npx = (spec: string, ...args: string[]) => ({ command: "npx", args: ["-y", spec, ...args] });
export const script = { command: "node", args: ["server.js"] };

/** `move` is broken in 1.2.0 and works in 1.3.0. */
export const FILES = [
  measurement({ aliases: ["files"], tools: [tool("read", 95), tool("move", 20), tool("sync", null)] }),
  measurement({ aliases: ["files"], version: "1.3.0", tools: [tool("read", 95), tool("move", 100)] }),
];
export const BROKEN = npx("@example/files@1.2.0");
export const HEALTHY = npx("@example/files@1.3.0");

/** A project's files: `.mcp.json` with these servers, and `scores.json`. */
export function project(mcpServers: object, scores = FILES, others: Record<string, unknown> = {}) {
  return { ".mcp.json": { mcpServers }, "scores.json": scoresFile(...scores), ...others };
}

export const OFFLINE = ["--offline", "--scores", "scores.json"];

/** Runs `vouch check` in this process, in a new folder that holds `files`. */
export async function run(files: Record<string, unknown>, flags: string[], overrides: Partial<Host> = {}) {
  const host = testHost({ cwd: tempFolder(files), ...overrides });
  const code = await runCli(["check", ...flags], host);
  return { code, ...host.output, cwd: host.cwd, json: () => JSON.parse(host.output.stdout) };
}

/** The JSON report of an offline run against the project's `scores.json`. */
export async function reportOf(files: Record<string, unknown>, ...flags: string[]) {
  const { code, json, stderr } = await run(files, [...OFFLINE, "--json", ...flags]);
  if (code === 2) throw new Error(stderr);
  const report = json();
  if (report.exitCode !== code)
    throw new Error(`The report says ${report.exitCode}, but the exit code is ${code}.`);
  return report;
}
