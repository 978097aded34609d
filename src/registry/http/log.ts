import type { Host } from "../../core/host.js";

const FLUSH_MS = 50;
/** In an outage every request fails in the same way, and one line in this time says so. */
const REPEAT_MS = 5000;

type Fields = Record<string, string | number | boolean>;

/** One JSON object a line, on stderr. No line may hold a client's address, a query or a token. */
export interface Log {
  info(event: string, fields?: Fields): void;
  error(event: string, message: string): void;
  flush(): void;
}

export function createLog(host: Pick<Host, "stderr" | "now">): Log {
  let pending = "";
  let timer: NodeJS.Timeout | undefined;
  let lastError = { message: "", at: 0 };

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (pending !== "") host.stderr.write(pending);
    pending = "";
  }

  function add(level: string, event: string, fields?: Fields): void {
    pending += `${JSON.stringify({ time: host.now().toISOString(), level, event, ...fields })}\n`;
    // A write for each request would take longer than most requests do.
    timer ??= setTimeout(flush, FLUSH_MS);
  }

  return {
    info: (event, fields) => add("info", event, fields),
    error(event, message) {
      if (message === lastError.message && performance.now() - lastError.at < REPEAT_MS) return;
      lastError = { message, at: performance.now() };
      add("error", event, { message });
      flush();
    },
    flush,
  };
}
