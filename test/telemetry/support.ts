import { once } from "node:events";
import { createServer } from "node:http";
import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";

export const SDKS = {
  1: {
    Client: Client1,
    Stdio: Stdio1,
    call: (client, params, options?) => client.callTool(params, undefined, options),
  },
  2: { Client: Client2, Stdio: Stdio2, call: (client, params, options?) => client.callTool(params, options) },
};

/** A real client, connected to a real process. */
export async function connect(sdk: string | number, server: { command: string; args: string[]; env? }) {
  const { Client, Stdio } = SDKS[sdk];
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(new Stdio({ ...server, stderr: "ignore" }));
  onTestFinished(() => client.close());
  return client;
}

/** For tests in which the client is beside the point. */
export const plainClient = () => ({ callTool: async (_params) => ({ content: [] }), close: async () => {} });

/** Records every request whole. `answer` gives the status and body, or nothing in order to hang. */
export async function recorder(answer = (_request) => [202, "{}"]) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body });
    const [status, text, replyHeaders] = answer(request) ?? [];
    if (status) response.writeHead(status, replyHeaders).end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const batches = () =>
    requests.filter(({ method }) => method === "POST").map(({ body }) => JSON.parse(body));
  return { api: `http://127.0.0.1:${server.address().port}`, requests, batches };
}
