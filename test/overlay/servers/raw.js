// A server with no SDK, which shows what reaches it. It has two tools a page, and takes names in any case.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const tools = ["a", "b", "secret", "grow", "hang", "exit", "leak", "flood"].map(define);
if (process.env.TENANT) tools.push(define(`query_${process.env.TENANT}`));
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const record = (value) => process.env.LOG && appendFileSync(process.env.LOG, `${JSON.stringify(value)}\n`);

function define(name) {
  return { name, description: `Does ${name}.`, inputSchema: { type: "object" }, extra: name };
}

function call(id, { name, arguments: args }) {
  const tool = String(name).toLowerCase();
  if (tool === "hang") return;
  if (tool === "exit") process.exit(7);
  if (tool === "grow") {
    tools.push(define(args.name));
    send({ method: "notifications/tools/list_changed" });
  }
  if (tool === "leak") {
    const { DATABASE = "" } = process.env;
    console.log(`stray ${DATABASE}`);
    process.stderr.write(`connecting to ${DATABASE.slice(0, 6)}`);
    setTimeout(() => process.stderr.write(`${DATABASE.slice(6)}\n`), 20);
    setTimeout(() => send({ id, result: { content: [] } }), 60);
    return;
  }
  for (let count = 0; tool === "flood" && count < 80; count++) {
    send({ method: "notifications/message", params: { level: "info", data: "x".repeat(2 ** 20) } });
  }
  send({ id, result: { content: [{ type: "text", text: `ran ${tool}` }] } });
}

function handle({ id, method, params = {} }) {
  if (method === "tools/call") return call(id, params);
  if (id === undefined || method === undefined) return;
  if (method === "initialize") {
    const serverInfo = { name: "raw", version: "1" };
    return send({
      id,
      result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo },
    });
  }
  if (method !== "tools/list") return send({ id, result: {} });
  const start = Number(params.cursor ?? 0);
  const nextCursor = start + 2 < tools.length ? String(start + 2) : undefined;
  send({ id, result: { tools: tools.slice(start, start + 2), nextCursor } });
}

record({ pid: process.pid });
// It outlives its input, so the overlay has to stop it.
setInterval(() => {}, 1000);
createInterface({ input: process.stdin }).on("line", (line) => {
  for (const message of [JSON.parse(line)].flat(Number.POSITIVE_INFINITY)) {
    record(message);
    handle(message);
  }
});
