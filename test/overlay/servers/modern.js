// A server on version 2 of the SDK. Run as a program, it speaks only the revision with no handshake.
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

export function createServer(onCancelled = () => {}) {
  const server = new McpServer({ name: "modern", version: "1.0.0" });
  const text = (value) => ({ content: [{ type: "text", text: value }] });
  const inputSchema = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
  server.registerTool("locate", { description: "Names a region.", inputSchema }, ({ region }) =>
    text(region),
  );
  server.registerTool("secret", { description: "Tells all." }, () => text("told"));
  server.registerTool("wait", { description: "Never ends." }, async ({ mcpReq }) => {
    mcpReq.signal.addEventListener("abort", onCancelled);
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1 };
    await mcpReq.notify({ method: "notifications/progress", params });
    return new Promise(() => {});
  });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  serveStdio(() => createServer(), { legacy: "reject" });
