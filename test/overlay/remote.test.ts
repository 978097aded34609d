import { expect, test, vi } from "vitest";
import { vouch } from "../support/cli.js";
import { listen } from "../support/registry.js";
import { listenLegacy, listenModern } from "./servers/http.js";
import { connect, eventually, overlayArgs, serve } from "./support.js";

const HIDE = { original_name: "secret", hidden: true };

test.each(["http", "sse"] as const)("serves a session over %s, and ends with it", async (kind) => {
  const origin = await listenLegacy(kind);
  const overlay = serve({ overrides: [HIDE, { original_name: "open", new_name: "shown" }] }, [origin.url]);
  await overlay.start();
  expect(await overlay.list()).toMatchObject([{ name: "shown" }]);
  expect(await overlay.call("shown")).toBe("ran open");
  expect(origin.versions.at(-1)).toBe("2025-03-26");

  await origin.endSession();
  overlay.write({ jsonrpc: "2.0", id: "last", method: "ping" });
  expect(await overlay.exit).toBe(3);
});

test("a client that tries the modern revision first still reaches an older server", async () => {
  const { url } = await listenLegacy("http");
  const client = await connect(
    { command: process.execPath, args: overlayArgs({ overrides: [HIDE] }, url) },
    { versionNegotiation: { mode: "auto" } },
  );
  expect((await client.listTools()).tools).toMatchObject([{ name: "open" }]);
});

test("the modern revision gets its headers, progress and cancellation, with secrets from variables", async () => {
  const onCancelled = vi.fn();
  const url = await listenModern("Bearer t0ken-for-tests", onCancelled);
  const plan = { overrides: [{ original_name: "locate", new_name: "where" }] };
  const client = await connect(
    {
      command: process.execPath,
      args: overlayArgs(plan, "--url-from", "URL", "--header-from", "Authorization=AUTH"),
      env: { URL: url, AUTH: "Bearer ${TOKEN}", TOKEN: "t0ken-for-tests" },
    },
    { versionNegotiation: { mode: "auto" } },
  );
  expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  const located = await client.callTool({ name: "where", arguments: { region: "nörth" } });
  expect(located.content).toEqual([{ type: "text", text: "nörth" }]);

  const cancel = new AbortController();
  const options = { signal: cancel.signal, onprogress: () => cancel.abort() };
  await expect(client.callTool({ name: "wait" }, options)).rejects.toThrow();
  await eventually(() => expect(onCancelled).toHaveBeenCalled());
});

test("a server that closes each connection draws no warning from Node", async () => {
  const { url } = await listen(async (request, response) => {
    const { id } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    response.writeHead(200, { "content-type": "application/json", connection: "close" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
  });
  const pings = Array.from({ length: 15 }, (_, id) => JSON.stringify({ jsonrpc: "2.0", id, method: "ping" }));
  const { stdout, stderr } = await vouch(overlayArgs({}, url).slice(1), { input: pings.join("\n") });
  expect([stdout.trim().split("\n").length, stderr]).toEqual([15, ""]);
});

test("a server that wants credentials ends the overlay with that cause", async () => {
  const overlay = serve({}, [
    await listenModern("Bearer right"),
    "--header",
    "Authorization: Bearer wrong-t0ken",
  ]);
  expect((await overlay.start()).error.message).toContain("wants credentials (HTTP 401)");
  expect(await overlay.exit).toBe(3);
  expect(overlay.output.stderr).not.toContain("wrong-t0ken");
});
