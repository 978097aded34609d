import type { TaskResult } from "./summary.js";

export const SIGNIFICANCE = 0.05;
/** With fewer tasks that change, even a clean sweep could be chance. */
export const FEWEST_CHANGES = Math.ceil(1 - Math.log2(SIGNIFICANCE));

export interface PairedResult {
  /** Task ids, by how their share of hits moved. A task that either side did not score is in none. */
  better: string[];
  worse: string[];
  same: string[];
  /** Two-sided. */
  pValue: number;
  conclusion: "gain" | "loss" | "inconclusive";
}

/** The exact sign test over tasks. With one attempt a task, it is McNemar's exact test. */
export function pairedTest(before: TaskResult[], after: TaskResult[]): PairedResult {
  const earlier = new Map(before.map((task) => [task.id, task]));
  const better: string[] = [];
  const worse: string[] = [];
  const same: string[] = [];
  for (const { id, hits, scored } of after) {
    const old = earlier.get(id);
    if (!old || old.scored === 0 || scored === 0) continue;
    const change = hits * old.scored - old.hits * scored;
    (change > 0 ? better : change < 0 ? worse : same).push(id);
  }
  const pValue = signTest(better.length, worse.length);
  const direction = better.length > worse.length ? "gain" : "loss";
  return { better, worse, same, pValue, conclusion: pValue < SIGNIFICANCE ? direction : "inconclusive" };
}

/** The chance that fair coins split at least this unevenly. Whole numbers keep it exact for any count. */
export function signTest(better: number, worse: number): number {
  const flips = BigInt(better + worse);
  let ways = 1n;
  let tail = 0n;
  for (let heads = 0n; heads <= BigInt(Math.min(better, worse)); heads++) {
    tail += ways;
    ways = (ways * (flips - heads)) / (heads + 1n);
  }
  // Both numbers may be too large for a float, so the same low bits are dropped from each.
  const dropped = Math.max(0, tail.toString(2).length - 64);
  return Math.min(1, Number(tail >> BigInt(dropped)) * 2 ** (1 + dropped - Number(flips)));
}
