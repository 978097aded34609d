const BUCKET_SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, Number.POSITIVE_INFINITY];

interface RouteCounts {
  byStatus: Map<number, number>;
  buckets: { limit: number; requests: number }[];
  seconds: number;
}

/** Labels come from the table of routes, never from a request, so they are few and name no server. */
export interface Metrics {
  count(route: string, status: number, seconds: number): void;
  /** In Prometheus's text format. */
  text(): string;
}

type Sample = [labelsOrSuffix: string, value: number];

export function metricFamily(name: string, type: string, help: string, samples: Sample[]): string {
  const lines = samples.map(([rest, value]) => `${name}${rest} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}

export function createMetrics(): Metrics {
  const routes = new Map<string, RouteCounts>();
  return {
    count(route, status, seconds) {
      const counts = routes.get(route) ?? noCounts();
      routes.set(route, counts);
      counts.byStatus.set(status, (counts.byStatus.get(status) ?? 0) + 1);
      counts.seconds += seconds;
      for (const bucket of counts.buckets) if (seconds <= bucket.limit) bucket.requests++;
    },
    text() {
      const requests = [...routes].flatMap(([route, { byStatus }]) =>
        [...byStatus].map(([status, amount]): Sample => [`{route="${route}",status="${status}"}`, amount]),
      );
      const durations = [...routes].flatMap(([route, counts]) => histogram(route, counts));
      return (
        metricFamily("vouch_http_requests_total", "counter", "Requests answered.", requests) +
        metricFamily("vouch_http_request_duration_seconds", "histogram", "Time to answer.", durations)
      );
    },
  };
}

function noCounts(): RouteCounts {
  return {
    byStatus: new Map(),
    buckets: BUCKET_SECONDS.map((limit) => ({ limit, requests: 0 })),
    seconds: 0,
  };
}

function histogram(route: string, { buckets, seconds }: RouteCounts): Sample[] {
  return [
    ...buckets.map(({ limit, requests }): Sample => {
      return [`_bucket{route="${route}",le="${Number.isFinite(limit) ? limit : "+Inf"}"}`, requests];
    }),
    [`_sum{route="${route}"}`, seconds],
    [`_count{route="${route}"}`, buckets.at(-1)?.requests ?? 0],
  ];
}
