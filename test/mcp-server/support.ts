import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { onTestFinished } from "vitest";
import { runCli } from "../../src/cli/program.js";
import type { Host } from "../../src/core/host.js";
import { testHost } from "../support/host.js";

/** Runs `vouch mcp` in this process until the test ends, and speaks to it over its standard streams. */
export async function serve(args: string[], overrides: Partial<Host> = {}) {
  const stdin = new PassThrough();
  const stdout = new PassThrough();
  const host = testHost({ ...overrides, stdin, stdout });
  const exit = runCli(["mcp", ...args], host);
  onTestFinished(async () => {
    stdin.end();
    await exit;
  });

  const replies = createInterface({ input: stdout })[Symbol.asyncIterator]();
  let id = 0;
  async function request(method: string, params = {}) {
    stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    return JSON.parse((await replies.next()).value);
  }
  const clientInfo = { name: "test", version: "1" };
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });

  async function call(name: string, args = {}) {
    const { result } = await request("tools/call", { name, arguments: args });
    return { isError: result.isError === true, text: result.content[0].text, data: result.structuredContent };
  }

  /** Makes the call that a message suggests. */
  function follow(message: string) {
    const [, name, args] = /Call (\w+) with (\{.*\})\./.exec(message);
    return call(name, JSON.parse(args));
  }
  return { host, request, call, follow };
}
