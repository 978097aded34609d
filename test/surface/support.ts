import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runCli } from "../../src/cli/program.js";
import type { Host } from "../../src/core/host.js";
import { parseSurfaces } from "../../src/surface/saved.js";
import type { Surface } from "../../src/surface/surface.js";
import { ROOT } from "../support/cli.js";
import { testHost } from "../support/host.js";

export const SERVER = fileURLToPath(new URL("server.mjs", import.meta.url));

export function referenceServer(name: string) {
  return join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
}

/** A config entry for the fixture server, which lists what `file` says. */
export function entry(file: string, args: string[] = [], env: Record<string, string> = {}) {
  return { command: process.execPath, args: [SERVER, file, ...args], env };
}

/** A tool with full marks and no findings. */
export function tool(name: string, overrides: Record<string, unknown> = {}) {
  return {
    name,
    description: `Returns what the shop knows, as asked for by ${name} calls.`,
    inputSchema: { type: "object", properties: { id: { type: "string", description: "The record's id" } } },
    annotations: { readOnlyHint: true },
    ...overrides,
  };
}

export function surfaceOf(tools: unknown[], instructions: string | null = "Start with list_orders.") {
  const initialize = { protocolVersion: "2025-11-25", instructions };
  return parseSurfaces({ tools, initialize }, "test").servers[0] as Surface;
}

export async function run(cwd: string, args: string[], overrides: Partial<Host> = {}) {
  const host = testHost({ cwd, ...overrides });
  const code = await runCli(args, host);
  return { code, ...host.output, json: () => JSON.parse(host.output.stdout) };
}

export function write(folder: string, name: string, content: unknown) {
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
}

export function read(folder: string, name: string) {
  return readFileSync(join(folder, name), "utf8");
}
