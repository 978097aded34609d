import { healthSchema } from "../../scores/api.js";
import { metricFamily } from "../http/metrics.js";
import { jsonReply } from "../http/reply.js";
import type { Route } from "../http/route.js";
import { readTotals } from "../store/list.js";
import { readStamp } from "../store/state.js";

const health: Route = {
  method: "GET",
  path: "/healthz",
  access: "open",
  // A load balancer's probe must not be taken for a flood.
  cost: 0,
  operation: { id: "health", summary: "Whether the registry can read its database", reply: healthSchema },
  async handle(_, { database }) {
    await readStamp(database);
    return { ...jsonReply({ status: "ok" }), maxAge: null };
  },
};

const metrics: Route = {
  method: "GET",
  path: "/metrics",
  access: "read",
  operation: { id: "metrics", summary: "This replica's metrics, for Prometheus", reply: "text/plain" },
  async handle(_, registry) {
    // An outage is when metrics matter most, so it is reported and not an error.
    const totals = await readTotals(registry.database).catch(() => undefined);
    const servers = Object.entries(totals?.servers ?? {});
    const families = [
      registry.metrics.text(),
      metricFamily("vouch_database_up", "gauge", "Whether the database answers.", [["", totals ? 1 : 0]]),
      metricFamily(
        "vouch_servers",
        "gauge",
        "Servers listed.",
        servers.map(([status, amount]) => [`{status="${status}"}`, amount]),
      ),
      metricFamily("process_resident_memory_bytes", "gauge", "Memory in use.", [
        ["", process.memoryUsage.rss()],
      ]),
    ];
    return { type: "text/plain; version=0.0.4; charset=utf-8", body: families.join(""), maxAge: null };
  },
};

export const OPERATION_ROUTES: Route[] = [health, metrics];
