import { createServer, type IncomingHttpHeaders, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { getResponse, HttpResponse, http, type RequestHandler } from "msw";
import { onTestFinished } from "vitest";
import type { Measurement } from "../../src/scores/format.js";
import { scoresFile } from "./scores.js";

/** A server on loopback that lasts until the test ends. */
export async function listen(listener: RequestListener) {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Serves msw handlers on loopback, since msw does not intercept undici. A network error drops the socket. */
export async function serveHandlers(...handlers: RequestHandler[]) {
  const requests: { url: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const { url } = await listen(async (incoming, outgoing) => {
    const body = (await buffer(incoming)).toString();
    requests.push({ url: incoming.url, headers: incoming.headers, body });
    const request = new Request(new URL(incoming.url, url), {
      method: incoming.method,
      headers: incoming.headers as Record<string, string>,
      body: body || undefined,
    });
    const response = (await getResponse(handlers, request)) ?? new Response(null, { status: 404 });
    if (response.type === "error") return incoming.socket.destroy();
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    outgoing.end(Buffer.from(await response.arrayBuffer()));
  });
  const queries = () => requests.map((request) => new URL(request.url, url).searchParams.get("q"));
  return { url, requests, queries };
}

/** `GET /v1/search` over some measurements. */
export function searchHandler(...servers: Measurement[]) {
  return http.get("*/v1/search", ({ request }) => {
    const q = new URL(request.url).searchParams.get("q").toLowerCase();
    const found = servers.filter(({ name, aliases }) =>
      [name, ...aliases].some((term) => term.toLowerCase() === q),
    );
    return HttpResponse.json(scoresFile(...found));
  });
}
