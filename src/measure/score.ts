import { percentile, wilsonInterval } from "../core/statistics.js";
import type { Finding, Measurement, ToolScore } from "../scores/format.js";
import type { ServerEvidence, ToolEvidence, Trial } from "./evidence.js";
import { FINDINGS, type FindingCode, LESSER_FINDINGS } from "./findings.js";
import { judge, reasonFor } from "./judge.js";

export const METHODOLOGY = "0.2";

export const SCORING = {
  /** A broken tool that never succeeded, and the limit for one that nearly always did. */
  brokenLowest: 20,
  brokenHighest: 40,
  /** Lesser findings take no score below this. */
  lesserFloor: 70,
} as const;

/** The same evidence always gives the same measurement. */
export function scoreServer(server: ServerEvidence): Measurement {
  const { environment, ...record } = server.record;
  return {
    ...record,
    methodology: METHODOLOGY,
    environment,
    tools: server.tools.map((tool) => scoreTool(tool, server)),
  };
}

function scoreTool(tool: ToolEvidence, server: ServerEvidence): ToolScore {
  const { name } = tool;
  const { successes, confirmed, relapses, lesser } = judge(tool, server);
  const findings = [
    ...[...confirmed].map(([code, trials]) => finding(code, trials)),
    ...(relapses.length > 0 ? [finding("intermittent-failure", relapses)] : []),
    ...[...lesser].map(([code, trials]) => finding(code, trials)),
  ];
  const judged = [...successes, ...[...confirmed.values()].flat(), ...relapses];
  if (judged.length === 0)
    return { name, verdict: "unmeasured", score: null, reason: reasonFor(tool, server), findings };

  const share = successes.length / judged.length;
  const points = [...lesser.keys()].reduce((sum, code) => sum + LESSER_FINDINGS[code].points, 0);
  const [low, high] = wilsonInterval(successes.length, judged.length);
  const times = judged.map(({ ms }) => ms);
  return {
    name,
    verdict: confirmed.size > 0 ? "broken" : "works",
    score: confirmed.size > 0 ? brokenScore(share) : workingScore(share, points),
    trials: judged.length,
    successes: successes.length,
    interval: [Math.round(low * 100), Math.round(high * 100)],
    latencyMs: { median: percentile(times, 0.5), p95: percentile(times, 0.95) },
    findings,
  };
}

function brokenScore(share: number): number {
  const { brokenLowest, brokenHighest } = SCORING;
  return Math.round(brokenLowest + (brokenHighest - brokenLowest) * share);
}

function workingScore(share: number, points: number): number {
  const start = Math.round(100 * share);
  return Math.max(start - points, Math.min(start, SCORING.lesserFloor));
}

function finding(code: FindingCode, trials: Trial[]): Finding {
  const { message, remedy } = FINDINGS[code];
  const smallest = smallestOf(trials);
  if (!smallest) return { code, message, remedy };
  const { outcome } = smallest;
  const detail =
    outcome.kind === "fault" && outcome.code === code && outcome.detail ? ` (${outcome.detail})` : "";
  const after = trials.find((trial) => trial.input === smallest.input && trial.after)?.after;
  return {
    code,
    message: `${message}${detail}`,
    remedy,
    arguments: smallest.arguments,
    ...(after && { after }),
  };
}

export function smallestOf(trials: Trial[]): Trial | undefined {
  const size = (trial: Trial): number => JSON.stringify(trial.arguments).length;
  return trials.toSorted((a, b) => size(a) - size(b))[0];
}
