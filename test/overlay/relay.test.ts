import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/files.js";
import { eventually, isRunning, overlayArgs, RAW, readLog, serve } from "./support.js";

const HIDE = { original_name: "secret", hidden: true };
const callOf = (name: unknown, id?: unknown) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name },
});
const called = (overlay) =>
  overlay.seen().flatMap(({ method, params }) => (method === "tools/call" ? [params.name] : []));

describe("a plan", () => {
  test("changes names and descriptions on every page, and nothing else", async () => {
    const overlay = serve({
      overrides: [HIDE, { original_name: "leak", new_name: "drip", new_description: "New." }],
    });
    await overlay.start();
    const tools = await overlay.list();
    expect(tools.map(({ name }) => name)).toEqual(["a", "b", "grow", "hang", "exit", "drip", "flood"]);
    expect(tools[5]).toEqual({
      name: "drip",
      description: "New.",
      inputSchema: { type: "object" },
      extra: "leak",
    });
  });

  test("keeps hidden tools and old names from the server, however they are asked for", async () => {
    const overlay = serve({ overrides: [HIDE, { original_name: "a", new_name: "first" }] });
    expect(await overlay.call("secret")).toBe("Unknown tool: secret");
    await overlay.start();
    expect(await overlay.call("a")).toBe("Unknown tool: a. It is called first here.");
    expect(await overlay.call("SECRET")).toBe("Unknown tool: SECRET");
    expect(await overlay.call(["secret"])).toBe("A call needs the name of a tool.");
    overlay.write(callOf("secret"));
    overlay.write({ ...callOf("secret", "listed"), method: ["tools/call"] });
    overlay.write([callOf("secret", "x"), callOf("first", "y"), [callOf("secret", "z")], callOf("secret")]);

    const batch = await overlay.next(Array.isArray);
    expect(batch.map(({ id, error }) => [id, error?.code])).toEqual([
      ["x", -32602],
      [null, -32600],
      ["y", undefined],
    ]);
    expect(called(overlay)).toEqual(["a"]);
  });

  test("can swap two names, or give a hidden tool's name to another", async () => {
    const swap = [
      { original_name: "a", new_name: "b" },
      { original_name: "b", new_name: "a" },
    ];
    const overlay = serve({ overrides: [...swap, HIDE, { original_name: "grow", new_name: "secret" }] });
    await overlay.start();
    expect(await overlay.call("a")).toBe("ran b");
    expect(await overlay.call("b")).toBe("ran a");
    expect(await overlay.call("secret", { name: "c" })).toBe("ran grow");
  });

  test("applies to tools that come later, which cannot take a planned name", async () => {
    const later = { original_name: "later", hidden: true, optional: true };
    const overlay = serve({ overrides: [later, { original_name: "a", new_name: "taken" }] });
    await overlay.start();
    for (const name of ["later", "taken", "fresh"]) await overlay.call("grow", { name });
    await overlay.next(({ method }) => method === "notifications/tools/list_changed");
    const tools = await overlay.list();
    expect(tools.filter(({ name }) => /later|taken|fresh/.test(name)).map(({ extra }) => extra)).toEqual([
      "a",
      "fresh",
    ]);
    expect(await overlay.call("later")).toBe("Unknown tool: later");
    expect(await overlay.call("taken")).toBe("ran a");
    expect(overlay.output.stderr).toContain('new tool "taken" is left out');
  });

  test("with hide_unlisted shows only its own tools, even after a change", async () => {
    const overlay = serve({ hide_unlisted: true, overrides: [{ original_name: "grow" }] });
    await overlay.start();
    await overlay.call("grow", { name: "fresh" });
    expect((await overlay.list()).map(({ name }) => name)).toEqual(["grow"]);
    expect(await overlay.call("fresh")).toBe("Unknown tool: fresh");
  });

  test.each([
    [{ original_name: "Secret", hidden: true }, 'The server has no tool "Secret". Did you mean "secret"?'],
    [{ original_name: "a", new_name: "flood" }, '"flood" and "a" would both be shown as "flood"'],
  ])("that does not fit is refused before any call: %j", async (override, cause) => {
    const overlay = serve({ overrides: [override] });
    await overlay.start();
    expect(await overlay.call("secret")).toContain(cause);
    expect(await overlay.exit).toBe(2);
    expect(overlay.output.stderr).toContain(`plan.yaml, line 3: ${cause}`);
    expect(called(overlay)).toEqual([]);
  });

  test.each([
    ["secret", 0],
    ["missing", 2],
  ])("is checked even when no client comes: hiding %s exits %i", async (name, code) => {
    const overlay = serve({ overrides: [{ original_name: name, hidden: true }] });
    overlay.stdin.end();
    expect(await overlay.exit).toBe(code);
    expect(overlay.received).toEqual([]);
  });
});

describe("the relay", () => {
  test("passes ids, capabilities, _meta and unknown methods on as they are, to one process", async () => {
    const overlay = serve({ overrides: [{ original_name: "a", new_name: "first" }] });
    const params = { protocolVersion: "2024-11-05", capabilities: { roots: {}, own: { x: 1 } } };
    const call = (name: string) => ({ ...callOf(name, 0), params: { name, _meta: { progressToken: "p" } } });
    const messages = [
      { jsonrpc: "2.0", id: "one", method: "initialize", params },
      { jsonrpc: "2.0", method: "notifications/initialized" },
      { jsonrpc: "2.0", id: 1, method: "own/method", params: { name: "first" } },
    ];
    for (const message of [...messages, call("first")]) overlay.write(message);
    overlay.stdin.end();

    expect(await overlay.exit).toBe(0);
    expect(overlay.received.map(({ id }) => id)).toEqual(["one", 1, 0]);
    const [start, ...seen] = overlay.seen().filter(({ method }) => method !== "tools/list");
    expect(seen).toEqual([...messages, call("a")]);
    expect(isRunning(start.pid)).toBe(false);
  });

  test("keeps a cancellation behind its call, and still answers the rest of the batch", async () => {
    const overlay = serve({ overrides: [HIDE] });
    await overlay.start();
    overlay.write([callOf("hang", "slow"), callOf("a", "quick")]);
    overlay.write({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "slow" } });
    expect(await overlay.next(Array.isArray)).toMatchObject([{ id: "quick" }]);
    await overlay.request("ping");
    const methods = overlay.seen().map(({ method }) => method);
    expect(methods.slice(-4)).toEqual(["tools/call", "tools/call", "notifications/cancelled", "ping"]);
  });

  test("filters a listing that was cancelled", async () => {
    const overlay = serve({ overrides: [HIDE] });
    await overlay.start();
    overlay.write({ jsonrpc: "2.0", id: "list", method: "tools/list", params: { cursor: "2" } });
    overlay.write({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "list" } });
    expect((await overlay.next(({ id }) => id === "list")).result.tools).toMatchObject([{ name: "grow" }]);
  });

  test("answers a line that is not a message, and goes on", async () => {
    const overlay = serve({});
    for (const line of ["{oops", "7", "[]", ""]) overlay.write(line);
    expect(await overlay.call("a")).toBe("ran a");
    expect(overlay.received.slice(0, -1).map(({ error }) => error.code)).toEqual([-32700, -32600, -32600]);
  });

  test("masks the server's log and keeps stray output off the protocol", async () => {
    const server = ["--env", "DATABASE", "--", process.execPath, RAW];
    const overlay = serve({}, server, { DATABASE: "hunter2-of-the-db" });
    await overlay.call("leak");
    await eventually(() => expect(overlay.output.stderr).toContain("connecting to ***\n"));
    expect(overlay.output.stderr).toContain("stray ***\n");
    expect(overlay.received).toHaveLength(1);
  });

  test("lets a server send more than 64 MiB to a client that takes it", async () => {
    const overlay = serve({});
    expect(await overlay.call("flood")).toBe("ran flood");
    expect(overlay.received).toHaveLength(81);
  });
});

describe("the overlay ends", () => {
  test("when the server does, and tells the client why", async () => {
    const overlay = serve({});
    expect(await overlay.call("exit")).toBe("vouch overlay: The server exited with code 7.");
    expect(await overlay.exit).toBe(3);
  });

  test("when the server cannot be run", async () => {
    const overlay = serve({}, ["--", "no-such-program", "argument"]);
    expect(await overlay.exit).toBe(3);
    expect(overlay.output.stderr).toContain("its command was not found");
  });

  test.each(["input", "SIGTERM", "SIGKILL", "server"])("on %s, and leaves no process", async (ending) => {
    const log = join(tempFolder(), "log");
    const child = spawn(process.execPath, overlayArgs({}, "--", process.execPath, RAW), {
      env: { LOG: log },
    });
    const closed = once(child, "close");
    child.stdin.write(`${JSON.stringify(callOf("a", 1))}\n`);
    await once(child.stdout, "data");
    const [{ pid }] = readLog(log);

    if (ending === "input") child.stdin.end();
    else if (ending === "server") process.kill(pid);
    else child.kill(ending as NodeJS.Signals);
    const [code, signal] = await closed;
    expect(code ?? signal).toBe({ input: 0, server: 3 }[ending] ?? ending);
    await eventually(() => expect(isRunning(pid)).toBe(false));
  });
});
