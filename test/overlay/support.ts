import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { Client, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished, vi } from "vitest";
import { runCli } from "../../src/cli/program.js";
import { CLI, ROOT } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { testHost } from "../support/host.js";

export const RAW = join(ROOT, "test/overlay/servers/raw.js");
export const MODERN = join(ROOT, "test/overlay/servers/modern.js");

export function referenceServer(name: string) {
  return join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
}

export function eventually<T>(check: () => T) {
  return vi.waitFor(check, { timeout: 60_000, interval: 10 });
}

/** Node's arguments for the built overlay, in front of a server. */
export function overlayArgs(plan: unknown, ...server: string[]) {
  return [CLI, "overlay", "serve", "--plan", join(tempFolder({ "plan.yaml": plan }), "plan.yaml"), ...server];
}

export async function connect(
  launch: ConstructorParameters<typeof StdioClientTransport>[0],
  options?: ClientOptions,
) {
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ stderr: "ignore", ...launch }));
  return client;
}

/** The overlay in this process, with a client that writes raw lines. By default it serves the raw server. */
export function serve(plan: unknown, server = ["--", process.execPath, RAW], env = {}) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const cwd = tempFolder({ "plan.yaml": plan });
  const log = join(cwd, "log");
  const host = testHost({ stdin, stdout, cwd, env: { LOG: log, ...env } });
  const [lines, received] = [[], []];
  createInterface({ input: stdout }).on("line", (line) => {
    lines.push(line);
    received.push(JSON.parse(line));
  });
  const exit = runCli(["overlay", "serve", "--plan", "plan.yaml", ...server], host);
  onTestFinished(async () => {
    stdin.end();
    await exit;
  });

  let nextId = 1;
  const write = (value: unknown) =>
    stdin.write(`${typeof value === "string" ? value : JSON.stringify(value)}\n`);
  const next = (matches) => eventually(() => received.find(matches) ?? fail("no such message yet"));
  const request = (method: string, params?: unknown) => {
    const id = nextId++;
    write({ jsonrpc: "2.0", id, method, params });
    return next((message) => message.id === id && !message.method);
  };
  return {
    exit,
    stdin,
    output: host.output,
    lines,
    received,
    write,
    next,
    request,
    async start() {
      const clientInfo = { name: "test", version: "1" };
      const reply = await request("initialize", {
        protocolVersion: "2025-03-26",
        capabilities: {},
        clientInfo,
      });
      write({ jsonrpc: "2.0", method: "notifications/initialized" });
      return reply;
    },
    /** The text of the result, or the message of the error. */
    async call(name: unknown, args = {}) {
      const { result, error } = await request("tools/call", { name, arguments: args });
      return error?.message ?? result.content[0]?.text;
    },
    async list() {
      const tools = [];
      let cursor: string | undefined;
      do {
        const { result } = await request("tools/list", { cursor });
        tools.push(...result.tools);
        cursor = result.nextCursor;
      } while (cursor);
      return tools;
    },
    /** What reached the raw server, after one record of each start. */
    seen: () => readLog(log),
  };
}

export function readLog(path: string) {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function fail(message: string): never {
  throw new Error(message);
}
