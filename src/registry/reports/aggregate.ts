import { formatDuration } from "../../core/duration.js";
import { sum } from "../../core/statistics.js";
import type { Usage } from "../../scores/format.js";
import { ERROR_CLASSES, LATENCY_BOUNDS_MS, type ToolCounts } from "../../telemetry/batch.js";

/** The lower end of each band. An exact figure would show what one reporter added to it. */
export const SUCCESS_BANDS = [0, 50, 75, 90, 95, 99] as const;
export const REPORTER_BANDS = [5, 10, 25, 100, 1000] as const;

/** Keeps a mean of exactly 90% from falling short by a rounding error. */
const SLACK = 1e-9;

/**
 * What may be published of one tool's week, given each distinct reporter's counts: nothing, with fewer than
 * `k` of them. Each reporter weighs the same, however many calls it made.
 */
export function aggregate(week: string, reporters: ToolCounts[], k: number): Usage | undefined {
  if (reporters.length < k) return undefined;
  const meanShare = (part: (counts: ToolCounts) => number): number =>
    sum(reporters.map((counts) => part(counts) / sum(counts.latency))) / reporters.length + SLACK;
  const success = 100 * meanShare(({ outcomes }) => outcomes.success ?? 0);
  const medianBucket = LATENCY_BOUNDS_MS.findIndex(
    (_, bucket) => meanShare(({ latency }) => sum(latency.slice(0, bucket + 1))) >= 0.5,
  );
  return {
    week,
    reporters: reporterBand(reporters.length),
    successRate: successBand(success),
    medianLatency: latencyBand(medianBucket < 0 ? LATENCY_BOUNDS_MS.length : medianBucket),
    errorClasses: ERROR_CLASSES.filter(
      (name) => reporters.filter(({ outcomes }) => outcomes[name]).length >= k,
    ),
  };
}

function successBand(percent: number): string {
  const band = SUCCESS_BANDS.findLastIndex((low) => percent >= low);
  return `${SUCCESS_BANDS[band]}–${SUCCESS_BANDS[band + 1] ?? 100}%`;
}

function reporterBand(reporters: number): string {
  const band = REPORTER_BANDS.findLastIndex((low) => reporters >= low);
  const next = REPORTER_BANDS[band + 1];
  return next ? `${REPORTER_BANDS[band]}–${next - 1}` : `${REPORTER_BANDS[band]}+`;
}

function latencyBand(bucket: number): string {
  const [low, high] = [bucket - 1, bucket].map((index) => LATENCY_BOUNDS_MS[index]);
  if (high === undefined) return `over ${formatDuration(low ?? 0)}`;
  return low === undefined
    ? `under ${formatDuration(high)}`
    : `${formatDuration(low)}–${formatDuration(high)}`;
}
