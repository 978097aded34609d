import { formatDuration } from "../core/duration.js";
import type { Paint } from "../output/colour.js";
import { count, printable, truncate } from "../output/text.js";
import type { Finding, ToolScore } from "../scores/format.js";
import type { Trial } from "./evidence.js";
import type { Reason } from "./reasons.js";
import { isSkipped, type ServerRun } from "./run.js";
import { describeReason, fails, runSummary, serverSummary } from "./wording.js";

const MAX_NAME_WIDTH = 36;
const DETAIL_LENGTH = 110;
/** Past this, only the lowest scores are listed. */
const MAX_ROWS = 60;

const NEXT_STEPS: Partial<Record<Reason, string>> = {
  "not-safe":
    "Only tools that declare readOnlyHint are called outside the sealed sandbox. --allow-writes calls the rest.",
  network: "--setup starts a service inside the sandbox, and --allow-network lets the server out.",
  timeout: "--timeout allows a call more time.",
  "no-working-input": "--cases supplies calls that are known to be good.",
};

export function measureText(runs: ServerRun[], threshold: number, paint: Paint): string {
  const tools = runs.flatMap(({ measured }) => measured?.measurement.tools ?? []);
  const reasons = new Set(tools.map((tool) => tool.verdict === "unmeasured" && tool.reason));
  const steps = Object.entries(NEXT_STEPS).flatMap(([reason, step]) =>
    reasons.has(reason) ? [paint("dim", step)] : [],
  );
  const blocks = [
    ...runs.map((run) => serverLines(run, threshold, paint)),
    [runSummary(runs, threshold), ...steps],
  ];
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function serverLines(run: ServerRun, threshold: number, paint: Paint): string[] {
  const key = paint("bold", printable(run.key));
  if (!run.measured) {
    return [
      isSkipped(run)
        ? `– ${key}  ${printable(serverSummary(run))}`
        : `${paint("yellow", "!")} ${key}  not measured`,
    ];
  }
  const { measurement, evidence } = run.measured;
  const { tools, name, version, environment } = measurement;
  let mark = tools.some(({ score }) => score !== null) ? paint("green", "✓") : "–";
  if (tools.some((tool) => fails(tool, threshold))) mark = paint("red", "✗");
  const what = printable([name === run.key ? "" : name, version ?? ""].join(" ").trim());
  const where = printable([environment?.mode, environment?.runtime].filter(Boolean).join("; "));

  const shown = tools.length <= MAX_ROWS ? tools : tools.toSorted(worstFirst).slice(0, MAX_ROWS);
  const width = Math.min(MAX_NAME_WIDTH, Math.max(0, ...shown.map((tool) => printable(tool.name).length)));
  const trialsOf = new Map(evidence.tools.map((tool) => [tool.name, tool.trials]));
  const hidden = tools.length - shown.length;
  return [
    `${mark} ${[key, what, serverSummary(run), paint("dim", `(${where})`)].filter(Boolean).join("  ")}`,
    ...shown.flatMap((tool) => toolLines(tool, trialsOf.get(tool.name) ?? [], { width, threshold, paint })),
    ...(hidden > 0 ? [`    … and ${count(hidden, "more tool")}. --json lists them all.`] : []),
  ];
}

function worstFirst(a: ToolScore, b: ToolScore): number {
  return (a.score ?? 101) - (b.score ?? 101);
}

interface Layout {
  width: number;
  threshold: number;
  paint: Paint;
}

function toolLines(tool: ToolScore, trials: Trial[], { width, threshold, paint }: Layout): string[] {
  const name = `    ${printable(tool.name).padEnd(width)}`;
  const findings = tool.findings.flatMap((finding) => findingLines(finding, trials, paint));
  if (tool.verdict === "unmeasured") {
    const valid = trials.filter((trial) => trial.excerpt && trial.purpose !== "invalid");
    const telling = valid.find(({ outcome }) => outcome.kind === "excused" && outcome.reason === tool.reason);
    const excerpt = (telling ?? valid[0])?.excerpt;
    return [
      `${name}    –  ${describeReason(tool)}`,
      ...(excerpt ? [detail("said", excerpt, paint)] : []),
      ...findings,
    ];
  }
  const { score, successes, interval = [0, 100], latencyMs } = tool;
  const figures = `${successes} of ${count(tool.trials ?? 0, "call")} succeeded (${interval.join("–")}%), ${formatDuration(latencyMs?.median ?? 0)}`;
  const painted = paint(fails(tool, threshold) ? "red" : "green", String(score).padStart(3));
  return [`${name}  ${painted}  ${paint("dim", figures)}`, ...findings];
}

function findingLines(finding: Finding, trials: Trial[], paint: Paint): string[] {
  const call = finding.arguments && JSON.stringify(finding.arguments);
  const sameCall = trials.filter((trial) => trial.excerpt && JSON.stringify(trial.arguments) === call);
  const showsIt = ({ outcome, notes }: Trial): boolean =>
    (outcome.kind === "fault" && outcome.code === finding.code) ||
    notes.some((note) => note === finding.code);
  const said = (sameCall.find(showsIt) ?? sameCall[0])?.excerpt;
  return [
    `      ${printable(finding.message)} ${paint("dim", `[${finding.code}]`)}`,
    ...(finding.after ? [detail("after", finding.after.join(", "), paint)] : []),
    ...(call ? [detail("call", call, paint, Infinity)] : []),
    ...(said ? [detail("said", said, paint)] : []),
    ...(finding.remedy ? [detail("fix", finding.remedy, paint)] : []),
  ];
}

function detail(label: string, text: string, paint: Paint, length = DETAIL_LENGTH): string {
  return paint("dim", `        ${`${label}:`.padEnd(6)} ${printable(truncate(text, length))}`);
}
