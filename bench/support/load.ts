import { connect } from "node:net";
import { percentile } from "../../src/core/statistics.js";

export interface Load {
  perSecond: number;
  medianMs: number;
}

/**
 * Asks for each path once, over connections that each wait for a reply before the next request.
 * It speaks on bare sockets: an HTTP client is slower than a bare server, and would flatter any other.
 */
export async function load(url: string, paths: string[], connections: number): Promise<Load> {
  const { hostname, port, host } = new URL(url);
  const times: number[] = [];
  let next = 0;

  function work(): Promise<void> {
    return new Promise((resolve, reject) => {
      const socket = connect({ host: hostname, port: Number(port), noDelay: true });
      let [received, sentAt] = ["", 0];
      function ask(): void {
        const path = paths[next++];
        if (path === undefined) return void socket.end(resolve);
        [received, sentAt] = ["", performance.now()];
        socket.write(`GET ${path} HTTP/1.1\r\nhost: ${host}\r\naccept-encoding: gzip\r\n\r\n`);
      }
      socket.on("connect", ask).on("error", reject);
      socket.on("data", (chunk) => {
        received += chunk.toString("latin1");
        const headEnd = received.indexOf("\r\n\r\n");
        if (headEnd < 0) return;
        // An empty result is too short to be packed, so this also shows that the search found its server.
        if (!received.startsWith("HTTP/1.1 200") || !received.includes("content-encoding: gzip"))
          socket.destroy(new Error(`A search got:\n${received}`));
        else if (received.length >= headEnd + 4 + Number(/content-length: (\d+)/.exec(received)?.[1])) {
          times.push(performance.now() - sentAt);
          ask();
        }
      });
    });
  }

  const startedAt = performance.now();
  await Promise.all(Array.from({ length: connections }, work));
  return {
    perSecond: (1000 * times.length) / (performance.now() - startedAt),
    medianMs: percentile(times, 0.5),
  };
}
