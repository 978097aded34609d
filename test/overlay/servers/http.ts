import { randomUUID } from "node:crypto";
import { getRequestListener } from "@hono/node-server";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { listen } from "../../support/registry.js";
import { createServer } from "./modern.js";

/** A loopback server that wants this `Authorization` header, and speaks both eras of the protocol. */
export async function listenModern(authorization: string, onCancelled?: () => void) {
  const handler = createMcpHandler(() => createServer(onCancelled));
  const respond = (request: Request) =>
    request.headers.get("authorization") === authorization
      ? handler.fetch(request)
      : new Response(null, { status: 401 });
  return (await listen(getRequestListener(respond, { overrideGlobalObjects: false }))).url;
}

/** A loopback server with one session, on version 1 of the SDK. */
export async function listenLegacy(kind: "http" | "sse") {
  const server = new McpServer({ name: "legacy", version: "1.0.0" });
  for (const name of ["open", "secret"]) {
    server.registerTool(name, {}, () => ({ content: [{ type: "text", text: `ran ${name}` }] }));
  }
  const streamable = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  if (kind === "http") await server.connect(streamable);
  let events: SSEServerTransport;
  const versions: unknown[] = [];
  const { url } = await listen((request, response) => {
    versions.push(request.headers["mcp-protocol-version"]);
    if (kind === "http") return streamable.handleRequest(request, response);
    if (request.url.startsWith("/messages")) return events.handlePostMessage(request, response);
    if (request.method !== "GET") return response.writeHead(405).end();
    events = new SSEServerTransport("/messages", response);
    return server.connect(events);
  });
  return { url, versions, endSession: () => server.close() };
}
