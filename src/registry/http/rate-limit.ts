const MINUTE_MS = 60_000;
/** Past this many clients in a minute, the oldest are forgotten early, so that memory stays bounded. */
const MAX_CLIENTS = 100_000;

/** Takes `cost` requests from a client's allowance. Returns 0, or the seconds to wait if it has too few. */
export type RateLimit = (client: string, cost: number) => number;

interface Allowance {
  left: number;
  at: number;
}

/** A client may use a minute's requests at once, and gets them back evenly over a minute. */
export function createRateLimit(perMinute: number, now: () => Date): RateLimit {
  if (perMinute === 0) return () => 0;
  // After a minute an allowance is full again, so a client that is in neither map need not be known.
  let [recent, older] = [new Map<string, Allowance>(), new Map<string, Allowance>()];
  let rotatedAt = now().getTime();

  return (client, cost) => {
    const at = now().getTime();
    if (Math.abs(at - rotatedAt) >= MINUTE_MS || recent.size >= MAX_CLIENTS) {
      [recent, older, rotatedAt] = [new Map(), recent, at];
    }
    const before = recent.get(client) ?? older.get(client) ?? { left: perMinute, at };
    const regained = (Math.max(0, at - before.at) * perMinute) / MINUTE_MS;
    const left = Math.min(perMinute, before.left + regained);
    const needed = Math.min(cost, perMinute);
    recent.set(client, { left: left >= needed ? left - needed : left, at });
    return left >= needed ? 0 : Math.ceil(((needed - left) * 60) / perMinute);
  };
}
