import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runCli } from "../../src/cli/program.js";
import type { Host } from "../../src/core/host.js";
import { RAW } from "../overlay/support.js";
import { tempFolder } from "../support/files.js";
import { testHost } from "../support/host.js";

export const RAW_TOOLS = ["a", "b", "secret", "grow", "hang", "exit", "leak", "flood"];

/** An entry for the small server that lists `RAW_TOOLS`. */
export function raw(fields = {}) {
  return { command: process.execPath, args: [RAW], ...fields };
}

export function project(mcpServers: unknown, files = {}) {
  return tempFolder({ ".mcp.json": { mcpServers }, ...files });
}

export async function slim(cwd: string, args: string[] = [], overrides: Partial<Host> = {}) {
  const host = testHost({ cwd, ...overrides });
  const code = await runCli(["slim", ...args], host);
  return { code, ...host.output, json: () => JSON.parse(host.output.stdout) };
}

/** Each server's tools that the trim leaves. */
export function shown(report) {
  return Object.fromEntries(
    report.servers.map(({ key, tools }) => [
      key,
      tools.filter(({ hidden }) => !hidden).map(({ name }) => name),
    ]),
  );
}

export function read(...path: string[]) {
  return readFileSync(join(...path), "utf8");
}
